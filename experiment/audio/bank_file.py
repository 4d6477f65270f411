"""The file of a note bank: an uncompressed zip of a manifest and a FLAC for each sound."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Annotated, Final

import numpy as np
import soundfile
from pydantic import BaseModel, Field

from experiment.audio.files import RATE, Samples, encode
from experiment.errors import InputError
from experiment.files.writing import FileKind

VERSION: Final = 1
MAX_BYTES = 40_000_000
MAX_SECONDS = 10
GAIN_STEP = RATE // 100  # samples between the note lengths that have a gain
CLICK_SAMPLES = RATE // 5
RELEASE_SAMPLES = RATE // 2  # which each note has beyond its longest length

# How a note dies away: 120 dB a second, like FluidSynth's own note-off. A running product is
# rounded in the same way on every machine, which exp and pow are not.
_decay = np.cumprod(np.full(RELEASE_SAMPLES, 0.99971221828))
RELEASE = (_decay - _decay[-1]) / (1 - _decay[-1])  # ends on zero

_MAX_MANIFEST_BYTES = 2_000_000
_MAX_MEMBERS = 200
_REMEDY = "Make the bank again."

# The manifest is the zip's first member, and a member's name starts at byte 30.
BANK_FILE_KIND = FileKind("a note bank", lambda file: file.read(39)[30:] == b"bank.json")

Midi = Annotated[int, Field(ge=0, le=127)]
Gains = Annotated[list[Annotated[float, Field(gt=0, le=1000)]], Field(fail_fast=True)]


class Manifest(BaseModel):
    """What a bank's file says about its sounds."""

    version: int = VERSION
    program: Midi
    seconds: int = Field(ge=1, le=MAX_SECONDS)  # how long a note can be held
    about: dict[str, str]  # where the sounds came from
    gains: dict[Midi, Gains] = Field(min_length=1)  # for each key, held for 0, 1, 2... GAIN_STEPs


def note_file(pitch: int) -> str:
    """The name of a key's recording within the file."""
    return f"notes/{pitch}.flac"


def write_bank(manifest: Manifest, notes: Mapping[int, Samples], click: Samples) -> bytes:
    """The bytes of a bank's file."""
    members = {
        "bank.json": manifest.model_dump_json().encode(),
        "click.flac": encode(click, "flac"),
        **{note_file(pitch): encode(samples, "flac") for pitch, samples in notes.items()},
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so the bytes repeat
    return file.getvalue()


def read_bank(data: bytes) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and the files. Checksums and lengths are verified without decoding any sound."""
    if len(data) > MAX_BYTES:
        raise InputError(
            f"The note bank is larger than the limit of {MAX_BYTES // 10**6} MB. "
            "Make it again with shorter notes."
        )
    try:
        members = _unzip(data)
        manifest = _read_manifest(members["bank.json"])
        _check_sound(members["click.flac"], CLICK_SAMPLES)
        for pitch, gains in manifest.gains.items():
            _check_sound(members[note_file(pitch)], manifest.seconds * RATE + RELEASE_SAMPLES)
            if len(gains) != manifest.seconds * RATE // GAIN_STEP + 1:
                raise ValueError("wrong number of gains")
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise damaged() from error
    return manifest, members


def damaged() -> InputError:
    """The error for a file that cannot be read as a bank."""
    return InputError(f"The note bank is damaged, or is some other kind of file. {_REMEDY}")


def _unzip(data: bytes) -> dict[str, bytes]:
    if data.count(b"PK\x01\x02") > _MAX_MEMBERS:  # zipfile would list a million before we could ask
        raise ValueError("too many members")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in entries):
            raise ValueError("compressed members")
        if sum(entry.compress_size for entry in entries) > len(data):
            raise ValueError("overlapping members")
        return {entry.filename: archive.read(entry) for entry in entries}


def _read_manifest(text: bytes) -> Manifest:
    if len(text) > _MAX_MANIFEST_BYTES:
        raise ValueError("oversized manifest")
    match json.loads(text):
        case {"version": int(version)} if version > VERSION:
            raise InputError("The note bank was made by a newer melodylab. Upgrade melodylab.")
        case fields:
            return Manifest.model_validate(fields)


def _check_sound(flac: bytes, frames: int) -> None:
    with soundfile.SoundFile(io.BytesIO(flac)) as sound:
        found = (sound.format, sound.subtype, sound.samplerate, sound.channels, sound.frames)
    if found != ("FLAC", "PCM_16", RATE, 1, frames):
        raise ValueError("wrong kind of sound")
