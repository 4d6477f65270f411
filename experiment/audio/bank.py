"""A note bank: each key of an instrument held once, from which notes of any length are cut."""

import io
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from experiment.audio.bank_file import (
    CLICK_SAMPLES,
    GAIN_STEP,
    RELEASE,
    RELEASE_SAMPLES,
    damaged,
    note_file,
    read_bank,
)
from experiment.audio.files import RATE, Signal
from experiment.audio.score import STRONG_VELOCITY, WEAK_VELOCITY
from experiment.errors import InputError

SHIPPED = Path(__file__).with_name("piano.bank")
WEAK_CLICK_GAIN = WEAK_VELOCITY**2 / STRONG_VELOCITY**2  # General MIDI's velocity curve

Sound = NDArray[np.int32]  # on the 16-bit scale, with room to add


class Bank:
    """Decodes a key when it is first played. Safe to share between threads.

    Only operations that IEEE 754 defines exactly touch the samples, so they are the same anywhere.
    """

    def __init__(self, data: bytes) -> None:
        manifest, self._files = read_bank(data)
        self._gains = manifest.gains
        self.program = manifest.program
        self.about = manifest.about
        self.pitches = tuple(sorted(manifest.gains))
        self.longest_seconds = manifest.seconds
        click = self._decode("click.flac", CLICK_SAMPLES)
        self.strong_click = _rounded(click)
        self.weak_click = _rounded(click * WEAK_CLICK_GAIN)
        self._cached_cut = lru_cache(maxsize=256)(self._cut)

    def note(self, pitch: int, held: int) -> Sound:
        """A key held for so many samples, or for as long as the bank has it, and then released."""
        return self._cached_cut(pitch, min(held, self.longest_seconds * RATE))

    def _cut(self, pitch: int, held: int) -> Sound:
        if pitch not in self._gains:
            raise InputError(
                f"The note bank has no sound for MIDI note {pitch}; its keys lie between "
                f"{self.pitches[0]} and {self.pitches[-1]}. Move the melody, or use another bank."
            )
        signal = self._decode(note_file(pitch), held + RELEASE_SAMPLES)
        signal[held:] *= RELEASE
        return _rounded(signal * self._gain(pitch, held))

    def _gain(self, pitch: int, held: int) -> float:
        step, beyond = divmod(held, GAIN_STEP)
        near = self._gains[pitch][step : step + 2]
        return near[0] + (near[-1] - near[0]) * beyond / GAIN_STEP

    def _decode(self, name: str, frames: int) -> Signal:
        try:
            samples, _ = soundfile.read(io.BytesIO(self._files[name]), frames, dtype="int16")
        except soundfile.SoundFileError as error:
            raise damaged() from error
        if len(samples) != frames:
            raise damaged()
        return np.asarray(samples, np.float64)


def load_bank(data: bytes | None = None) -> Bank:
    """The bank in a file made by `melodylab bank`, or else the shipped piano."""
    return _shipped_bank() if data is None else Bank(data)


@cache
def _shipped_bank() -> Bank:
    return Bank(SHIPPED.read_bytes())


def _rounded(signal: Signal) -> Sound:
    sound = np.rint(signal).astype(np.int32)
    sound.flags.writeable = False  # it is shared
    return sound
