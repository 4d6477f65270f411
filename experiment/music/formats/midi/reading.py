"""MIDI files as pieces: key presses become notes, with a part for each track and channel."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from experiment.files.text import decode
from experiment.music.formats.midi import events
from experiment.music.formats.midi.events import META, NOTE_OFF, NOTE_ON, Event
from experiment.music.formats.midi.instruments import DRUM_CHANNEL, Instruments
from experiment.music.formats.midi.timing import written_rhythm
from experiment.music.naming import title_from
from experiment.music.piece import Bar, Part, Piece, Signature, Span
from experiment.words import counted

STRAY = 0.001  # quarter notes: so short a note is a slip of the program
LONGEST_GRACE = 0.15  # quarter notes
WIDEST_GRACE = 5  # semitones from its main note
FEWEST_ROTATING = 5  # channels in a track whose instrument gives each note the next channel


class Midi:
    """Standard MIDI files, also in a RIFF wrapper or with karaoke lyrics."""

    name = "MIDI"
    suffixes = (".mid", ".midi", ".rmi", ".kar", ".smf")
    max_bytes = 1_000_000

    def tunes(self, data: bytes) -> dict[str, Callable[[], Piece]]:
        """A MIDI file is one tune."""
        return {"1": lambda: _read_piece(data)}


@dataclass(slots=True)
class _Press:
    """One key going down and up, in ticks. `end` is None if it never comes up."""

    start: int
    end: int | None
    pitch: int


def _read_piece(data: bytes) -> Piece:
    file = events.read_events(data)
    numbered = list(enumerate(file.tracks, start=1))
    parts, separate = [], file.kind == 2
    for sequence in [[each] for each in numbered] if separate else [numbered]:
        tracks = [track for _, track in sequence]
        instruments, bars, common = Instruments(tracks), _bars(tracks), _signature(tracks)
        for number, track in sequence:
            for part in _parts(number, track, instruments, file.quarter):
                part.bars, part.signature = bars, _signature([track]) or common
                parts.append(part)
    for number, part in enumerate((part for part in parts if not part.drums), start=1):
        part.address["part"] = number
    return Piece(parts, file.quarter, separate, written_rhythm, _title(file, parts))


def _title(file: events.MidiFile, parts: list[Part]) -> str:
    """The first track's name, unless that track is one instrument's among others."""
    names = _metas(file.tracks[:1], events.TRACK_NAME)
    is_instrument = file.kind != 0 and any(part.address["track"] == 1 for part in parts)
    return title_from(decode(names[0][1])) if names and not is_instrument else ""


def _metas(tracks: list[list[Event]], wanted: int) -> list[tuple[int, bytes]]:
    found = [
        (tick, data)
        for track in tracks
        for tick, kind, number, data in track
        if kind == META and number == wanted
    ]
    return sorted(found, key=lambda meta: meta[0])


def _bars(tracks: list[list[Event]]) -> list[Bar]:
    return [Bar(0, (4, 4))] + [
        Bar(tick, (data[0], 2 ** data[1]))
        for tick, data in _metas(tracks, events.TIME_SIGNATURE)
        if len(data) >= 2 and 0 < data[0] < 100 and data[1] <= 5
    ]


def _signature(tracks: list[list[Event]]) -> Signature | None:
    """The key at the first note. Programs write C major, and the major mode, without being told."""
    starts = (next((e[0] for e in track if e[1] == NOTE_ON), None) for track in tracks)
    first_note = min((tick for tick in starts if tick is not None), default=0)
    stated = [
        data
        for tick, data in _metas(tracks, events.KEY_SIGNATURE)
        if tick <= first_note and len(data) == 2 and data[1] < 2
    ]
    if not stated or not any(stated[-1]):
        return None
    sharps, minor = int.from_bytes(stated[-1][:1], signed=True), stated[-1][1]
    return Signature(sharps, "minor" if minor else "major", preset=not minor)


def _parts(number: int, track: list[Event], instruments: Instruments, quarter: int) -> list[Part]:
    voices: defaultdict[tuple[int, bool], list[Span]] = defaultdict(list)
    retuned = set()
    for channel, presses in _presses(track).items():
        for start, end, pitch, _ in _closed(presses, channel, instruments, track[-1][0], quarter):
            drums = instruments.plays_drums(channel, start)
            shift = (
                0 if drums or instruments.are_preset else instruments.retuning(channel, start, end)
            )
            if shift:
                retuned.add(channel)
            voices[channel, drums].append(Span(start, end, min(max(pitch + shift, 0), 127)))
    rotates = _rotates(voices)
    names = _metas([track], events.TRACK_NAME) or _metas([track], events.INSTRUMENT_NAME)
    name = decode(names[0][1]) if names and voices else ""
    parts = []
    for (channel, drums), spans in sorted(voices.items()):
        notes = spans if drums else _without_grace_notes(spans, quarter)
        remarks = ["The file retunes its notes, so they are given as they sound."] * (
            channel in retuned
        )
        if graces := len(spans) - len(notes):
            remarks.append(f"{counted(graces, 'grace note')} left out.")
        address = {"track": number, "channel": channel}
        parts.append(
            Part(address, notes, name, drums=drums and not rotates, remarks=tuple(remarks))
        )
    return parts


def _rotates(voices: dict[tuple[int, bool], list[Span]]) -> bool:
    """Whether one line takes channel after channel, and so passes through that of the drums."""
    if len(voices) < FEWEST_ROTATING or (DRUM_CHANNEL, True) not in voices:
        return False
    line = sorted(span for spans in voices.values() for span in spans)
    return all(2 * (a.end - b.start) < a.end - a.start for a, b in pairwise(line))


def _presses(track: list[Event]) -> dict[int, list[_Press]]:
    """The key presses of each channel, in time order."""
    channels: defaultdict[int, list[_Press]] = defaultdict(list)
    keys: defaultdict[tuple[int, int], _Key] = defaultdict(_Key)
    latest = None
    presses_first = False  # whether a note is written before the last one's release, at one tick
    for tick, kind, channel, data in track:
        if kind == NOTE_ON and data[1]:
            latest = _Press(tick, None, data[0])
            channels[channel].append(latest)
            keys[channel, data[0]].press(latest)
        elif kind in (NOTE_ON, NOTE_OFF):
            keys[channel, data[0]].release(tick)
            if latest and latest.start == tick and latest.pitch != data[0]:
                presses_first = True
    for key in keys.values():
        key.end_notes(presses_first or len(keys) == 1)
    return channels


def _closed(
    presses: list[_Press], channel: int, instruments: Instruments, track_end: int, quarter: int
) -> list[Span]:
    """A note that never ends stops at the next onset, or else at the end of the track."""
    presses = [p for p in presses if p.end is None or p.end - p.start > STRAY * quarter]
    stops = [press.start for press in presses]
    stops.append(track_end + quarter * (stops[-1:] == [track_end]))
    spans = []
    for press in presses:
        end = press.end or stops[bisect_right(stops, press.start)]
        spans.append(
            Span(
                press.start,
                min(end, instruments.silenced(channel, press.start) or end),
                press.pitch,
            )
        )
    return spans


def _without_grace_notes(spans: list[Span], quarter: int) -> list[Span]:
    """Some programs start a grace note together with its main note."""
    graces = set()
    for pair in pairwise(spans):
        if (
            pair[0].start == pair[1].start
            and 0 < abs(pair[0].pitch - pair[1].pitch) <= WIDEST_GRACE
        ):
            short, long = sorted(pair)
            length = short.end - short.start
            if length <= LONGEST_GRACE * quarter and 2 * length <= long.end - long.start:
                graces.add(short)
    return [span for span in spans if span not in graces] if graces else spans


class _Key:
    """One pitch on one channel. Its notes may overlap, and a release may be missing."""

    def __init__(self) -> None:
        self._held: list[_Press] = []
        self._released: list[tuple[_Press, int]] = []
        self._spare_release: int | None = None

    def press(self, press: _Press) -> None:
        if self._spare_release == press.start:  # a note of no length, with its release first
            press.end = press.start
        self._held.append(press)

    def release(self, tick: int) -> None:
        """Takes the latest, so that what is still held at the end is what was never released."""
        if self._held:
            self._released.append((self._held.pop(), tick))
        else:
            self._spare_release = tick

    def end_notes(self, presses_first: bool) -> None:
        """Notes that overlap end in the order in which they began.

        A press and a release at one tick are a stray note of no length, unless the track writes
        its repeated notes that way.
        """
        notes, ends = [], []
        for press, tick in self._released:
            if press.start == tick and not presses_first:
                press.end = tick
            else:
                notes.append(press)
                ends.append(tick)
        for press, tick in zip(sorted(notes, key=attrgetter("start")), ends, strict=True):
            press.end = tick
