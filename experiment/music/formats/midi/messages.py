"""MIDI bytes to timed notes, and melodies to MIDI bytes. The only module that imports mido."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import mido

from experiment.errors import InputError
from experiment.music.formats.midi.chunks import DAMAGED, plain_midi
from experiment.music.melody import FINEST_DIVISION, Melody

DRUM_CHANNEL = 10  # channels count from 1, as on instruments
VELOCITY = 80
DRUM_LENGTH = 1 / 8  # quarter notes
USUAL_DIVISION = 480

# Sequence number, channel prefix, port, tempo, SMPTE offset, key signature, short time signature.
_NEEDLESS_META = re.compile(
    rb"\xff(?:[\x00\x20\x21\x51\x54\x59](?=[\x00-\x05])|\x58(?=[\x00-\x03]))"
)
_PRIVATE_META = b"\xff\x7f"
_MIDO_ERRORS = (OSError, EOFError, ValueError, LookupError, TypeError, mido.KeySignatureError)


@dataclass(slots=True)
class Press:
    """One key going down and up, in ticks. `end` is None if it never comes up."""

    start: int
    end: int | None
    pitch: int
    channel: int


@dataclass(frozen=True)
class Track:
    number: int  # from 1
    name: str
    presses: list[Press]
    metres: list[tuple[int, tuple[int, int]]]  # each time signature, after its tick
    end: int


@dataclass(frozen=True)
class Recording:
    tracks: list[Track]
    ticks_per_quarter: int
    simultaneous: bool  # False in type 2, whose tracks are separate pieces


def read_recording(data: bytes) -> Recording:
    data = plain_midi(data)
    try:
        file = _parse(data)
    except InputError:
        # mido rejects a whole file for one bad meta event, so hide those that notes do not need.
        data = _NEEDLESS_META.sub(_PRIVATE_META, data)
        file = _parse(data)
    if unknown := {m.type_byte for t in file.tracks for m in t if m.type == "unknown_meta"}:
        # mido drops the time before a meta event that it does not know, which would move notes.
        file = _parse(re.sub(b"\xff[%s]" % re.escape(bytes(unknown)), _PRIVATE_META, data))
    if file.ticks_per_beat <= 0:
        raise InputError(
            "its timing is in clock time (SMPTE), not beats. Export it again with timing in beats."
        )
    tracks = [_read_track(number, track) for number, track in enumerate(file.tracks, start=1)]
    return Recording(tracks, file.ticks_per_beat, simultaneous=file.type != 2)


def _parse(data: bytes) -> mido.MidiFile:
    try:
        return mido.MidiFile(file=io.BytesIO(data), clip=True)
    except _MIDO_ERRORS:
        raise InputError(DAMAGED) from None


def _read_track(number: int, messages: mido.MidiTrack) -> Track:
    presses, metres, name, tick = [], [], "", 0
    keys: defaultdict[tuple[int, int], _Key] = defaultdict(_Key)
    presses_first = False  # whether a note is written before the last one's release, at one tick
    for message in messages:
        tick += message.time
        if message.type == "note_on" and message.velocity:
            presses.append(Press(tick, None, message.note, message.channel + 1))
            keys[message.channel, message.note].press(presses[-1])
        elif message.type in ("note_on", "note_off"):
            keys[message.channel, message.note].release(tick)
            if presses and presses[-1].start == tick and presses[-1].pitch != message.note:
                presses_first = True
        elif message.type == "time_signature":
            metres.append((tick, (message.numerator, message.denominator)))
        elif message.type == "track_name":
            name = name or message.name
    for key in keys.values():
        key.end_notes(presses_first or len(keys) == 1)
    return Track(number, name, presses, metres, tick)


class _Key:
    """One pitch on one channel. Its notes may overlap, and a release may be missing."""

    def __init__(self) -> None:
        self._held: list[Press] = []
        self._released: list[tuple[Press, int]] = []
        self._spare_release: int | None = None

    def press(self, press: Press) -> None:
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


def write_midi(
    melody: Melody,
    *,
    tempo: float = 120.0,
    program: int = 0,
    drums: Sequence[tuple[float, int, int]] = (),
) -> bytes:
    """A standard MIDI file. Each drum stroke is an onset in quarter notes, a key and a velocity."""
    notes = [(note.onset, note.end, note.pitch, VELOCITY) for note in melody.notes]
    strokes = [(onset, onset + DRUM_LENGTH, key, velocity) for onset, key, velocity in drums]
    ticks = (time * USUAL_DIVISION for event in notes + strokes for time in event[:2])
    usual = all(abs(tick - round(tick)) < 1e-6 for tick in ticks)
    file = mido.MidiFile(ticks_per_beat=USUAL_DIVISION if usual else FINEST_DIVISION)
    beats, unit = melody.metre
    file.add_track().extend(
        [
            mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo)),
            mido.MetaMessage("time_signature", numerator=beats, denominator=unit),
            mido.Message("program_change", program=program),
            *_messages(notes, 1, file.ticks_per_beat),
        ]
    )
    if strokes:
        file.add_track().extend(_messages(strokes, DRUM_CHANNEL, file.ticks_per_beat))
    output = io.BytesIO()
    file.save(file=output)
    return output.getvalue()


def _messages(
    notes: list[tuple[float, float, int, int]], channel: int, division: int
) -> list[mido.Message]:
    events = [(round(end * division), "note_off", key, 0) for _, end, key, _ in notes]
    events += [(round(start * division), "note_on", key, force) for start, _, key, force in notes]
    messages, now = [], 0
    for tick, kind, key, velocity in sorted(events):  # at one tick, "note_off" sorts first
        messages.append(
            mido.Message(kind, channel=channel - 1, note=key, velocity=velocity, time=tick - now)
        )
        now = tick
    return messages
