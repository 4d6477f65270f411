"""Melodies from what people give: note names, a MIDI file's name, or its bytes."""

import os
from bisect import bisect_left
from operator import sub
from pathlib import Path, PurePath

from experiment.errors import InputError
from experiment.music.archives import MIDI_SUFFIXES, open_archive
from experiment.music.formats.midi.chunks import MAX_BYTES
from experiment.music.formats.midi.messages import Track, read_recording
from experiment.music.formats.midi.timing import written_notes
from experiment.music.formats.midi.voices import Span, parse_voice, single_line
from experiment.music.formats.note_names import parse_melody
from experiment.music.melody import MAX_LENGTH, MAX_NOTES, Melody, Note

MAX_QUARTERS = 100_000  # from the start of a file to its last note


def is_midi_name(text: str) -> bool:
    return text.strip().lower().endswith(MIDI_SUFFIXES)


def load_melody(
    text: str | os.PathLike[str], folder: Path | None = Path(), *, voice: str | None = None
) -> Melody:
    """Read note names, or a MIDI file's path relative to `folder`. None forbids files.

    A zip archive that holds one MIDI file stands for that file.
    """
    name = os.fspath(text).strip()
    zipped = name.lower().endswith(".zip")
    if not (is_midi_name(name) or zipped):
        return _from_names(name, folder)
    if folder is None:
        raise InputError(f'"{name[:80]}": a file cannot be named here. Write note names instead.')
    try:
        path = folder / name
        if not path.is_file():
            path = folder / name.replace("\\", "/")  # as a table made on Windows has it
        if not path.is_file():
            raise InputError(f"{path}: there is no such file. Check the name and the folder.")
        data = _only_member(path) if zipped else read_limited(path)
    except OSError as error:
        raise InputError(f"{name[:200]}: it cannot be opened ({error.strerror}).") from None
    return melody_from_midi(data, name, voice=voice)


def _from_names(text: str, folder: Path | None) -> Melody:
    try:
        return parse_melody(text)
    except InputError:
        if folder is None or not (text and os.path.exists(folder / text)):  # noqa: PTH110
            raise
    raise InputError(
        f"{text}: a melody is a MIDI file named like tune.mid, or note names. "
        "Export it as MIDI, or rename it if it is."
    )


def _only_member(path: Path) -> bytes:
    with open_archive(path, str(path)) as archive:
        if len(archive.members) != 1:
            raise InputError(
                f"{path}: it holds {len(archive.members):,} MIDI files, and a melody is one. "
                "Unpack it and name the file."
            )
        return archive.read(*archive.members.values())


def read_limited(path: Path) -> bytes:
    """Enough of a file to read it as MIDI, or to see that it is too large."""
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_BYTES + 1))


def melody_from_midi(data: bytes, name: str, *, voice: str | None = None) -> Melody:
    """The melody in a MIDI file's bytes. `voice` is like "track:2", "channel:1" or "top"."""
    choice = parse_voice(voice)
    try:
        if PurePath(name).name.startswith("._"):
            raise InputError('it is macOS\'s record of another file. Use the one without "._".')
        recording = read_recording(data)
        quarter = recording.ticks_per_quarter
        if max((track.end for track in recording.tracks), default=0) > MAX_QUARTERS * quarter:
            raise InputError(f"it lasts over {MAX_QUARTERS:,} quarter notes. Export less of it.")
        line, tracks = single_line(recording, choice)
        if len(line) > MAX_NOTES:
            raise InputError(f"it has over {MAX_NOTES:,} notes. Export a shorter passage.")
        return _in_bars(line, tracks, quarter)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _in_bars(line: list[Span], tracks: list[Track], quarter: int) -> Melody:
    """Time counts from the bar line at or before the first note."""
    bar_line, metre = _main_metre(line, tracks)
    bar = 4 * metre[0] / metre[1]
    ticks = max(1, round(bar * quarter))
    notes = written_notes(line, quarter, bar_line + (line[0].start - bar_line) // ticks * ticks)
    if notes[0].onset >= bar:  # played a little before the bar line that it belongs on
        notes = tuple(Note(pitch, onset - bar, duration) for pitch, onset, duration in notes)
    times = [time for note in notes for time in (note.onset, note.end)]
    if max(map(sub, times[1:], times)) > MAX_LENGTH:
        raise InputError(f"a note or rest lasts over {MAX_LENGTH:,} quarter notes. Shorten it.")
    return Melody(notes, metre)


def _main_metre(line: list[Span], tracks: list[Track]) -> tuple[int, tuple[int, int]]:
    """The time signature under which most notes start, and the tick where it begins."""
    changes = {0: (4, 4)} | {
        tick: (beats, unit)
        for track in tracks
        for tick, (beats, unit) in track.metres
        if 0 < beats < 100 and unit <= 32
    }
    ticks = sorted(changes)
    starts = [span.start for span in line]
    firsts = [bisect_left(starts, tick) for tick in ticks] + [len(line)]
    main = max(range(len(ticks)), key=lambda place: (firsts[place + 1] - firsts[place], place))
    return ticks[main], changes[ticks[main]]
