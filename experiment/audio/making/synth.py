"""Single notes from a SoundFont. The one module that uses FluidSynth."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from ctypes import POINTER, byref, c_int, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from experiment.audio.files import RATE, Signal
from experiment.errors import InputError

INSTALL_ADVICE = """Making a note bank needs the FluidSynth library. Install it with:
  Debian, Ubuntu   sudo apt install libfluidsynth3
  Fedora           sudo dnf install fluidsynth-libs
  macOS            brew install fluid-synth
  Windows          choco install fluidsynth
Nothing else needs it: studies play the shipped piano without it."""

_SETTINGS = {
    "synth.reverb.active": 0,
    "synth.chorus.active": 0,
    "synth.lock-memory": 0,
    "synth.dynamic-sample-loading": 1,
}
_BEND_PER_CENT = 8192 / 200
_LOG_LEVELS = 5


class Preset(NamedTuple):
    """The place of an instrument in a SoundFont."""

    bank: int
    program: int


DRUM_KIT = Preset(128, 0)


class SoundFont:
    """Plays each note on a fresh synthesiser, as a used one does not repeat itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.read(12)
        if header[:4] + header[8:] != b"RIFFsfbk":
            raise InputError(f"{path} is not a SoundFont. Give an .sf2 or .sf3 file, unzipped.")
        if 8 + int.from_bytes(header[4:8], "little") > path.stat().st_size:
            raise InputError(f"{path} is cut short, as if by a broken download. Fetch it again.")
        with self._synth() as (synth, font):
            every = (Preset(bank, program) for bank in (0, 128) for program in range(128))
            self.presets = {preset for preset in every if _has_preset(synth, font, preset)}

    def play(
        self, preset: Preset, key: int, *, velocity: int, samples: int, cents: float = 0
    ) -> Signal:
        """The key held down for so many samples, folded to mono; silence if it has no sound."""
        left, right = np.zeros((2, samples), np.float32)
        with self._synth() as (synth, font):
            if synth.program_select(0, font, *preset) != 0:
                raise self._damaged()
            synth.pitch_bend(0, round(cents * _BEND_PER_CENT))
            synth.noteon(0, key, velocity)
            # pyfluidsynth's own get_samples dithers and clips.
            side = (c_void_p, c_int, c_int)
            write = _function("fluid_synth_write_float", c_int, c_void_p, c_int, *side, *side)
            write(synth.synth, samples, left.ctypes.data, 0, 1, right.ctypes.data, 0, 1)
        return (left.astype(np.float64) + right) / 2

    @contextmanager
    def _synth(self) -> Iterator[tuple[Any, int]]:
        synth = _library().Synth(gain=1.0, samplerate=RATE, channels=16, **_SETTINGS)
        try:
            font = _library().fluid_synth_sfload(synth.synth, os.fsencode(self.path), 0)
            if font < 0:
                raise self._damaged()
            yield synth, font
        finally:
            synth.delete()

    def _damaged(self) -> InputError:
        return InputError(f"FluidSynth cannot read {self.path}. It may be damaged: fetch it again.")


def fluidsynth_version() -> str:
    """The version of the installed library, which a bank records."""
    parts = c_int(), c_int(), c_int()
    _function("fluid_version", None, *[POINTER(c_int)] * 3)(*map(byref, parts))
    return ".".join(str(part.value) for part in parts)


def _has_preset(synth: Any, font: int, preset: Preset) -> bool:
    handle = _library().fluid_synth_get_sfont_by_id(synth.synth, font)
    return bool(_library().fluid_sfont_get_preset(handle, *preset))


@cache
def _library() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # it prints where the library is when CI is set
            import fluidsynth
    except (ImportError, OSError) as error:
        raise InputError(INSTALL_ADVICE) from error
    arguments = ("level", c_int, 1), ("function", c_void_p, 1), ("data", c_void_p, 1)
    set_log = fluidsynth.cfunc("fluid_set_log_function", c_void_p, *arguments)
    for level in range(_LOG_LEVELS):  # we report each failure once, in our own words
        set_log(level, None, None)
    return fluidsynth


@cache
def _function(name: str, result: Any, *arguments: Any) -> Any:
    """A function of libfluidsynth that pyfluidsynth does not wrap."""
    inputs = ((f"argument{place}", kind, 1) for place, kind in enumerate(arguments))
    return _library().cfunc(name, result, *inputs)
