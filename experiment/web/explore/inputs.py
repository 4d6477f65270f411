"""The explore page's fields and uploads, read into melodies, a key, a model and a collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from experiment.errors import InputError
from experiment.measures.measures import MAX_MODEL_BYTES
from experiment.measures.model import Model
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.reading import melody_from_midi, read_limited
from experiment.web.explore.question import MAX_NOTES, Question, saved_as


class FieldError(Exception):
    """A problem that the page shows beside one field."""

    def __init__(self, field: str, message: str) -> None:
        self.field, self.message = field, message


@contextmanager
def concerning(field: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FieldError(field, str(error)) from None


class Inputs:
    def __init__(self, question: Question, folder: Path) -> None:
        self.question, self._folder = question, folder

    def uploads(self, field: str) -> list[tuple[str, Path]]:
        names = self.question.uploads.get(field, [])
        return [(name, self._folder / saved_as(field, n)) for n, name in enumerate(names)]

    def melody(self, field: str) -> Melody:
        """An uploaded file, or else note names. Typed text never names a file."""
        with concerning(field):
            if uploads := self.uploads(f"{field}_file"):
                (name, path), voice = uploads[0], getattr(self.question, f"{field}_voice")
                melody = melody_from_midi(read_limited(path), name, voice=voice.strip() or None)
            else:
                melody = parse_melody(getattr(self.question, field))
            if len(melody) > MAX_NOTES:
                raise InputError(
                    f"The melody has {len(melody):,} notes, and this page takes {MAX_NOTES:,}. "
                    f"Shorten it, or use `melodylab {self.question.task}`."
                )
            return melody

    def key(self) -> Key | None:
        with concerning("key"):
            return Key.parse(self.question.key) if self.question.key else None

    def model(self) -> Model | None:
        if not (uploads := self.uploads("model_file")):
            return None
        name, path = uploads[0]
        try:
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise InputError("It is too large to be a model file. Give the one `fit` wrote.")
            return Model.from_json(path.read_bytes())
        except InputError as error:
            raise FieldError("model", f"{name}: {error}") from None
