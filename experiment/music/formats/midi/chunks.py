"""The container of a MIDI file: wrappers and foreign chunks, which mido does not expect."""

import re
import struct

from experiment.errors import InputError

MAX_BYTES = 1_000_000
TOO_LARGE = f"it is larger than the limit of {MAX_BYTES // 10**6} MB. Export the melody alone."
DAMAGED = "the MIDI data is damaged. Export or download the file again."
CUT_SHORT = "the file is cut short. Export or download it again."

_CHUNK = struct.Struct(">4sL")
_WRAPPED_START = 4096  # a RIFF or MacBinary wrapper ends within this many bytes
_HEADER = b"MThd\0\0\0"
# Such a run is no text or number, and mido would spend minutes reading it as one huge number.
_ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{4096}")


def plain_midi(data: bytes) -> bytes:
    """The header and the complete tracks, and nothing else."""
    if len(data) > MAX_BYTES:
        raise InputError(TOO_LARGE)
    place = data.find(_HEADER, 0, _WRAPPED_START)
    if place < 0:
        raise InputError(f"it is {_what_else(data)}. Give a standard MIDI file (.mid).")
    header, place = _chunk_at(data, place)
    if len(header) < _CHUNK.size + 6:
        raise InputError(DAMAGED)
    promised = int.from_bytes(header[10:12])
    tracks: list[bytes] = []
    last_track = data.rfind(b"MTrk")  # some writers count too few tracks in the header
    while len(tracks) < promised or place <= last_track:
        chunk, place = _chunk_at(data, place)
        if chunk.startswith(b"MTrk"):
            tracks.append(chunk)
    body = b"".join(tracks)
    if len(tracks) >= 2**15 or _ENDLESS_NUMBER.search(body):
        raise InputError(DAMAGED)
    return header[:10] + len(tracks).to_bytes(2) + header[12:] + body


def _chunk_at(data: bytes, place: int) -> tuple[bytes, int]:
    if place + _CHUNK.size > len(data):
        raise InputError(CUT_SHORT)
    end = place + _CHUNK.size + _CHUNK.unpack_from(data, place)[1]
    if end > len(data):
        raise InputError(CUT_SHORT)
    return data[place:end], end


def _what_else(data: bytes) -> str:
    if not data:
        return "empty"
    if data.lstrip()[:1] == b"<":
        return "a web page or other markup, not MIDI"
    if data.startswith(b"PK"):
        return "a zip archive, not one MIDI file"
    return "not a MIDI file"
