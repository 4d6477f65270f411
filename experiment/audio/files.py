"""Samples as WAV or FLAC, and their hash."""

import hashlib
import io
from typing import Literal

import numpy as np
import soundfile
from numpy.typing import NDArray

from experiment.files.writing import FileKind

RATE = 48_000
FULL_SCALE = 32_767

WAV_FILE = FileKind("a WAV file", lambda file: file.read(12)[8:] == b"WAVE")

Samples = NDArray[np.int16]
Signal = NDArray[np.float64]


def encode(samples: Samples, format: Literal["wav", "flac"]) -> bytes:
    """A 16-bit 48 kHz file of mono samples, or of stereo ones with shape (n, 2)."""
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, subtype="PCM_16", format=format)
    return file.getvalue()


def samples_hash(samples: Samples) -> str:
    """The SHA-256 of the little-endian PCM, which unlike a file's is the same for any encoder."""
    return hashlib.sha256(np.ascontiguousarray(samples, "<i2").data).hexdigest()
