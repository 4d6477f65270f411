"""The explore page's fields and uploads, read into melodies, a model and a collection."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, field_validator

from experiment.errors import InputError
from experiment.measures.loading import load_measure, model_from_json
from experiment.measures.measure import Measure
from experiment.measures.table import MEASURES, RECOMMENDED
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.reading import list_tunes, list_voices, melody_from_bytes, read_limited
from experiment.music.voices import VoiceNeeded

MAX_UPLOAD_BYTES = 50_000_000
MAX_FILES = 2_000  # sent one by one; a zip may hold more
MAX_NOTES = 2_000
MAX_TEXT = 50_000

OWN_MODEL = "model"

Short = Annotated[str, Field(max_length=300)]
Menu = list[tuple[str, str]]  # each option's value and label


class Upload(NamedTuple):
    """An uploaded file. The name that it came with is only ever shown."""

    name: str
    path: Path


class FieldError(Exception):
    """A problem that the page shows beside one field."""

    def __init__(self, field: str, message: str) -> None:
        self.field, self.message = field, message


@contextmanager
def concerning(field: str) -> Iterator[None]:
    """Turn an InputError into a problem of this field."""
    try:
        yield
    except InputError as error:
        raise FieldError(field, str(error)) from None


class Given(BaseModel):
    """One melody as the form has it: an uploaded file, or else note names."""

    notes: str = Field("", max_length=MAX_TEXT)
    name: Short = ""  # of a hit or a built-in melody
    key: Short = ""
    file: Upload | None = None
    tune: Short = ""
    voice: Short = ""
    pickup: Short = ""

    @property
    def label(self) -> str:
        """What to call the melody, if it has a name."""
        if self.file is None:
            return self.name
        return f"{self.file.name}#{self.tune}" if self.tune else self.file.name

    def melody(self) -> Melody:
        """Read it. Typed text never names a file."""
        melody = self._from_file(self.file) if self.file else parse_melody(self.notes)
        if len(melody) > MAX_NOTES:
            raise InputError(
                f"The melody has {len(melody):,} notes, and this page takes {MAX_NOTES:,}. "
                "Shorten it, or use the melodylab commands."
            )
        return melody.with_key(Key.parse(self.key) if self.key else None)

    def menus(self) -> dict[str, Menu]:
        """The tunes and the voices that can be chosen from the file."""
        menus: dict[str, Menu] = {"tune": self._tunes(), "voice": []}
        with suppress(InputError):
            if self.file:
                voices = list_voices(read_limited(self.file.path), self.label)
                menus["voice"] = [("top", "The highest notes")]
                if len(voices) > 1:  # of a voice with chords, the top notes are taken
                    menus["voice"] += [(f"{voice.choice},top", str(voice)) for voice in voices]
        return menus

    def _tunes(self) -> Menu:
        with suppress(InputError):
            if (
                self.file
                and len(tunes := list_tunes(read_limited(self.file.path), self.file.name)) > 1
            ):
                return [(number, f"{number}. {title or 'Untitled'}") for number, title in tunes]
        return []

    def _from_file(self, file: Upload) -> Melody:
        if not self.tune and (tunes := self._tunes()):
            raise InputError(f"{file.name} holds {len(tunes):,} tunes. Choose one under Tune.")
        try:
            data = read_limited(file.path)
            return melody_from_bytes(data, self.label, voice=self.voice, pickup=self.pickup)
        except VoiceNeeded:
            raise InputError(
                f"{self.label} has more than one line of notes. Choose one under Voice."
            ) from None


class Question(BaseModel):
    """What the page asks, as the server hands it to the process that works out the answer."""

    task: Literal["compare", "search"]
    standard: Given
    comparison: Given
    measure: str = RECOMMENDED
    model: Upload | None = None
    collection: list[Upload] = []
    collection_voice: Literal["", "top"] = ""
    collection_hash: str = Field("", pattern=r"^([0-9a-f]{64})?$")  # of an earlier upload

    @classmethod
    def from_form(cls, form: Mapping[str, str], uploads: Mapping[str, list[Upload]]) -> Self:
        """A melody's fields are named like `standard` and `standard_voice`."""
        single = {field: next(iter(files), None) for field, files in uploads.items()}
        melodies = {
            field: {part: form.get(f"{field}_{part}", "") for part in Given.model_fields}
            | {"notes": form.get(field, ""), "file": single[field]}
            for field in ("standard", "comparison")
        }
        files = {"model": single["model"], "collection": uploads["collection"]}
        return cls.model_validate({**form, **melodies, **files})

    @field_validator("measure")
    @classmethod
    def _is_no_path(cls, measure: str) -> str:
        if measure not in (*MEASURES, OWN_MODEL):
            raise ValueError(f"Choose one of {', '.join(MEASURES)}.")
        return measure

    def own_measure(self) -> Measure | None:
        """The uploaded model, if there is one."""
        if self.model is None:
            return None
        try:
            return load_measure(model_from_json(read_limited(self.model.path)))
        except InputError as error:
            raise FieldError("model", f"{self.model.name}: {error}") from None
