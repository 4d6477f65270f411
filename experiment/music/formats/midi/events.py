"""The events of a standard MIDI file.

mido refuses a whole file for one odd meta event, and loses the time before one that it does not
know. Skipping those takes a walk through the events, so that walk reads them too.
"""

import struct
from typing import NamedTuple

from experiment.errors import InputError

DAMAGED = "the MIDI data is damaged. Export or download the file again."
CUT_SHORT = "the file is cut short. Export or download it again."

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, BEND = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0
SYSTEM_EXCLUSIVE, META = 0xF0, 0xFF
TRACK_NAME, INSTRUMENT_NAME, END_OF_TRACK, TIME_SIGNATURE, KEY_SIGNATURE = 3, 4, 0x2F, 0x58, 0x59

_CHUNK = struct.Struct(">4sL")
_WRAPPED_START = 4096  # a RIFF or MacBinary wrapper ends within this many bytes
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}

# The tick, the kind, the channel from 1 (for a meta event, its type), and the data bytes.
Event = tuple[int, int, int, bytes]


class MidiFile(NamedTuple):
    """The tracks of a file, each a list of events in time order."""

    tracks: list[list[Event]]
    quarter: int  # ticks in a quarter note
    kind: int  # 0 has one track, 1 has tracks played together, and 2 has separate pieces


def read_events(data: bytes) -> MidiFile:
    """Read a file, passing over wrappers around it and foreign chunks inside it."""
    place = data.find(b"MThd\0\0\0", 0, _WRAPPED_START)
    if place < 0:
        raise InputError(f"it is {_what_else(data)}. Give a standard MIDI file (.mid).")
    _, header, place = _chunk_at(data, place)
    if len(header) < 6:
        raise InputError(DAMAGED)
    kind, promised, quarter = struct.unpack_from(">HHh", header)
    if quarter <= 0:
        raise InputError(
            "its timing is in clock time (SMPTE), not beats. Export it again with timing in beats."
        )
    tracks: list[list[Event]] = []
    last_track = data.rfind(b"MTrk")  # some writers count too few tracks in the header
    while len(tracks) < promised or place <= last_track:
        name, body, place = _chunk_at(data, place)
        if name == b"MTrk":
            try:
                tracks.append(_track_events(body))
            except IndexError:
                raise InputError(DAMAGED) from None
    return MidiFile(tracks, quarter, kind)


def _chunk_at(data: bytes, place: int) -> tuple[bytes, bytes, int]:
    if (start := place + _CHUNK.size) > len(data):
        raise InputError(CUT_SHORT)
    name, size = _CHUNK.unpack_from(data, place)
    if start + size > len(data):
        raise InputError(CUT_SHORT)
    return name, data[start : start + size], start + size


def _track_events(data: bytes) -> list[Event]:
    events: list[Event] = []
    place = tick = running = 0
    while place < len(data):
        delay, place = _number_at(data, place)
        tick += delay
        status = data[place]
        if status < 0x80:
            if not (status := running):
                raise InputError(DAMAGED)
        else:
            place += 1
        if status < SYSTEM_EXCLUSIVE:
            running, kind, number = status, status & 0xF0, (status & 0x0F) + 1
            size = 1 if kind in (PROGRAM, PRESSURE) else 2
        elif status == META:
            kind, number = META, data[place]
            size, place = _number_at(data, place + 1)
        elif status in (SYSTEM_EXCLUSIVE, 0xF7):
            kind, number = status, 0
            size, place = _number_at(data, place)
        else:
            kind, number, size = status, 0, _SYSTEM_DATA_BYTES.get(status, 0)
        events.append((tick, kind, number, data[place : place + size]))
        place += size
        if kind == META and number == END_OF_TRACK and not any(data[place : place + 8]):
            return events  # only padding follows
    if place > len(data):
        raise InputError(DAMAGED)
    return events


def _number_at(data: bytes, place: int) -> tuple[int, int]:
    """A number of up to four bytes, with seven bits in each, and the place after it."""
    value = 0
    for end in range(place, place + 4):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise InputError(DAMAGED)


def _what_else(data: bytes) -> str:
    if data.lstrip()[:1] == b"<":
        return "a web page or other markup, not MIDI"
    if data.startswith(b"PK"):
        return "a zip archive, not one MIDI file"
    return "not a MIDI file"
