"""Melodies from what people give: note names, a file's name, or a file's bytes."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path, PurePath

from experiment.errors import InputError
from experiment.music.archives import open_archive
from experiment.music.extraction import melody_of
from experiment.music.formats.midi.reading import Midi
from experiment.music.formats.note_names import parse_length, parse_melody
from experiment.music.formats.table import FORMATS, MAX_BYTES, Format, format_of
from experiment.music.melody import Melody
from experiment.music.naming import called
from experiment.music.piece import Piece, Titled
from experiment.music.voices import Voice, VoiceNeeded, parse_voice, voices_of
from experiment.words import listed

Pickup = float | str | None

MOST_LISTED = 12  # tunes, in a message

_TUNE_MARK = re.compile(r"(\.\w{1,12})#(?=\s*\S)")
_TUNE_NUMBER = re.compile(r"[\d.]+")
_FILE_NAME = re.compile(r".*\.[a-z][a-z0-9]{0,7}", re.IGNORECASE)


def load_melody(
    text: str | os.PathLike[str],
    folder: Path | None = Path(),
    *,
    voice: str | None = None,
    pickup: Pickup = None,
) -> Melody:
    """Read a melody from note names, a MIDI file or a score.

    Args:
        text: Note names, or a file's path. "book.abc#7" and "book.abc#Cooley's" choose a tune by
            its number or title. A zip archive that holds one melody file stands for that file.
        folder: The folder that a path is relative to. None forbids paths, which is right for text
            from strangers.
        voice: The line to take from a file: "top", "part:2", "track:2", "channel:1" or a name.
        pickup: The quarter notes from the first note to the first bar line, in place of what the
            melody itself says.

    Returns:
        The melody. Its `remarks` and `warnings` say what was done to read it and what to check.

    Raises:
        InputError: If it cannot be read, or a voice or a tune must be chosen.

    >>> load_melody("3/4 D4:1 | G4:2 F#4:1 | G4:3").pickup
    1.0
    """
    name = os.fspath(text).strip()
    file, tune = split_tune(name)
    zipped = file.lower().endswith(".zip")
    if not (format_of(file) or zipped):
        return _with_pickup(_from_names(name, folder), pickup)
    if folder is None:
        raise InputError(f'"{name[:80]}": a file cannot be named here. Write note names instead.')
    try:
        path = folder / file
        if not path.is_file():
            path = folder / file.replace("\\", "/")  # as a table made on Windows has it
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the name and the folder.")
        member, data = _only_member(path) if zipped else (file, read_limited(path))
    except OSError as error:
        raise InputError(f"{name[:200]}: it cannot be opened ({error.strerror}).") from None
    name = f"{file}/{member}" if zipped else file
    return melody_from_bytes(data, f"{name}#{tune}" if tune else name, voice=voice, pickup=pickup)


def melody_from_bytes(
    data: bytes, name: str, *, voice: str | None = None, pickup: Pickup = None
) -> Melody:
    """Read a melody from the contents of a MIDI file or a score.

    Args:
        data: The file's bytes.
        name: The file's name. Its suffix gives the format, and "#7" or "#Title" chooses a tune.
        voice, pickup: As for `load_melody`.

    Raises:
        InputError: If it cannot be read, or a voice or a tune must be chosen.

    >>> melody_from_bytes(b"X:1\\nM:3/4\\nL:1/4\\nK:G\\nD | G2 F | G3 |]", "tune.abc").names
    ('D4', 'G4', 'F#4', 'G4')
    """
    return _melody(lambda: _one_tune(data, name), name, voice, pickup)


def melody_from_midi(
    data: bytes, name: str, *, voice: str | None = None, pickup: Pickup = None
) -> Melody:
    """Like `melody_from_bytes`, but the bytes are MIDI whatever the name, which is for messages.

    >>> from experiment import write_midi
    >>> melody_from_midi(write_midi(load_melody("C4 E4 G4:1")), "upload").pitches
    (60, 64, 67)
    """
    return _melody(lambda: _one_tune(data, name, Midi()), name, voice, pickup)


def read_tunes(
    data: bytes, name: str, *, voice: str | None = None, pickup: Pickup = None
) -> Iterator[tuple[str, Melody | InputError]]:
    """Each tune of a file with its name, or the error that says why it cannot be read.

    The names are like "book.abc#7" if the file has several tunes, and otherwise the file's.
    A tune with a single voice is read whatever `voice` names, so that one choice serves a
    collection of solo tunes and scores.
    """
    file, wanted = split_tune(name)
    try:
        with _naming(name):
            tunes = {wanted: lambda: _one_tune(data, name)} if wanted else _tunes(data, file)
    except InputError as error:
        yield name, error
        return
    for number, read in tunes.items():
        label = f"{file}#{number}" if len(tunes) > 1 else name
        try:
            yield label, _melody(read, label, voice, pickup, or_only_voice=True)
        except InputError as error:
            yield label, error


def list_tunes(data: bytes, name: str) -> list[tuple[str, str]]:
    """The number and the title of each tune in a file. A tune without a title has "".

    The notes of a file with several tunes are not read, so this is quick.

    Raises:
        InputError: If the file cannot be read.

    >>> list_tunes(b"X:4\\nT:Cooley's\\nK:Edor\\nEBBA|\\n\\nX:5\\nK:G\\nGABc|", "book.abc")
    [('4', "Cooley's"), ('5', '')]
    """
    with _naming(name):
        return _titles(_tunes(data, split_tune(name)[0]))


def list_voices(data: bytes, name: str) -> list[Voice]:
    """The voices that can be chosen from a file, from the top of the score down."""
    with _naming(name):
        return voices_of(_one_tune(data, name))


def split_tune(text: str) -> tuple[str, str | None]:
    """A file's name, and any tune's number or title after it: "book.abc", "7"."""
    marks = [] if format_of(text) else list(_TUNE_MARK.finditer(text))
    for mark in reversed(marks):
        if format_of(mark[1]) or mark[1].lower() == ".zip":
            return text[: mark.end(1)], text[mark.end() :].strip()
    return text, None


def is_melody_file(text: str) -> bool:
    """Whether text is the name of a MIDI file or a score, rather than note names."""
    return format_of(split_tune(text.strip())[0]) is not None


def read_limited(path: Path) -> bytes:
    """Enough of a file to read its melodies, or to see that it is too large."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_BYTES + 1))


def _melody(
    read: Callable[[], Piece],
    name: str,
    voice: str | None,
    pickup: Pickup,
    *,
    or_only_voice: bool = False,
) -> Melody:
    choice = parse_voice(voice)._replace(or_only_voice=or_only_voice)
    with _naming(name):
        return _with_pickup(melody_of(read(), choice), pickup)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except VoiceNeeded as error:
        raise VoiceNeeded(f"{name}: {error.message}", error.example, error.voices) from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _tunes(data: bytes, name: str, kind: Format | None = None) -> Mapping[str, Callable[[], Piece]]:
    if not (kind := kind or format_of(name)):
        raise InputError(_other_format())
    if PurePath(name).name.startswith("._"):
        raise InputError('it is macOS\'s record of another file. Use the one without "._".')
    if len(data) > kind.max_bytes:
        raise InputError(
            f"it is larger than the limit of {kind.max_bytes // 10**6} MB for {kind.name}. "
            "Export the melody alone."
        )
    if not data.strip():
        raise InputError("it is empty. Export or download it again.")
    return kind.tunes(data)


def _one_tune(data: bytes, name: str, kind: Format | None = None) -> Piece:
    file, wanted = split_tune(name)
    tunes = _tunes(data, file, kind)
    if wanted in tunes or (not wanted and len(tunes) == 1):
        return tunes[wanted or next(iter(tunes))]()
    titles, problem = _titles(tunes), f"it holds {len(tunes):,} tunes"
    if wanted:
        found = [] if _TUNE_NUMBER.fullmatch(wanted) else called(wanted, titles, itemgetter(1))
        if len(found) == 1:
            return tunes[found[0][0]]()
        problem = f"{len(found):,} tunes are called" if found else "it has no tune"
        titles, problem = found or titles, f"{problem} {wanted[:80]}"
    shown = [f'{n} "{title}"' if title else n for n, title in titles[:MOST_LISTED]]
    if more := titles[MOST_LISTED:]:
        shown.append(f"{len(more):,} more, up to {more[-1][0]}")
    how = "number or title" if any(title for _, title in titles) else "number"
    raise InputError(
        f"{problem}. Choose one by its {how}, as in {PurePath(file).name}#{titles[0][0]}: "
        f"{listed(shown)}."
    )


def _titles(tunes: Mapping[str, Callable[[], Piece]]) -> list[tuple[str, str]]:
    return [(n, (tune if isinstance(tune, Titled) else tune()).title) for n, tune in tunes.items()]


def _with_pickup(melody: Melody, pickup: Pickup) -> Melody:
    if not isinstance(pickup, str):
        return melody if pickup is None else melody.with_pickup(pickup)
    if not pickup.strip():
        return melody
    if (quarters := parse_length(pickup.strip())) is None:
        raise InputError(
            f'"{pickup[:20]}" is not a pickup. Give the quarter notes before the first bar line, '
            "such as 1, 1.5 or 1/2."
        )
    return melody.with_pickup(float(quarters))


def _from_names(text: str, folder: Path | None) -> Melody:
    try:
        return parse_melody(text)
    except InputError:
        exists = folder is not None and text and os.path.exists(folder / text)  # noqa: PTH110
        if not (exists or _FILE_NAME.fullmatch(text[-20:])):
            raise
    raise InputError(f"{text[:200]}: {_other_format()}")


def _other_format() -> str:
    kinds = listed((f"{each.name} ({each.suffixes[0]})" for each in FORMATS), "or")
    return f"this kind of file cannot be read as a melody. Export it as {kinds}."


def _only_member(path: Path) -> tuple[str, bytes]:
    with open_archive(path, str(path)) as archive:
        if len(archive.members) != 1:
            raise InputError(
                f"{path}: it holds {len(archive.members):,} melody files, and a melody is one. "
                "Unpack it and name the file."
            )
        ((name, member),) = archive.members.items()
        return name, archive.read(member)
