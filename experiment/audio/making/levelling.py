"""Equal loudness for every key at every length, so that a changed note differs in pitch alone.

Loudness is K-weighted energy (ITU-R BS.1770), without the standard's gating, which is meant for
programmes much longer than a note.
"""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import sosfilt

from experiment.audio.bank_file import GAIN_STEP, RELEASE, RELEASE_SAMPLES
from experiment.audio.files import FULL_SCALE, RATE, Signal

NOTE_LUFS = -26.0  # of a run of reference notes, in one channel; leaves room for the sharpest keys
REFERENCE_SAMPLES = RATE // 4  # the paper's note
CLICK_DB = -6.0  # a strong click's energy, beside a reference note's

_REFERENCE_ENERGY = 10 ** ((NOTE_LUFS + 0.691) / 10) * FULL_SCALE**2 * REFERENCE_SAMPLES
_K_WEIGHTING = (  # the standard's shelf and high-pass at 48 kHz
    (1.53512485958697, -2.69169618940638, 1.19839281085285, 1, -1.69065929318241, 0.73248077421585),
    (1, -2, 1, 1, -1.99004745483398, 0.99007225036621),
)


def level_click(click: Signal) -> Signal:
    """The strong click, at its level below a note of the reference length."""
    gain: float = np.sqrt(_REFERENCE_ENERGY * 10 ** (CLICK_DB / 10) / _power(click).sum())
    return click * gain


def level_notes(notes: Mapping[int, Signal]) -> tuple[dict[int, Signal], dict[int, Signal]]:
    """Each key levelled at the reference length, and its further gain for every other length.

    At each length the aim is the median key's energy. So a long note decays as the instrument
    does, where aiming at a constant power would make it start with a bang.
    """
    energies = np.array([_energy_by_length(note) for note in notes.values()])
    scales = _REFERENCE_ENERGY / energies[:, REFERENCE_SAMPLES // GAIN_STEP]
    energies *= scales[:, None]
    gains = np.sqrt(np.median(energies, axis=0) / energies)
    levelled = {p: notes[p] * scale for p, scale in zip(notes, np.sqrt(scales), strict=True)}
    return levelled, dict(zip(notes, gains, strict=True))


def _energy_by_length(note: Signal) -> Signal:
    """The energy of the note if released after 0, 1, 2... GAIN_STEPs."""
    power = _power(note)
    releases = sliding_window_view(power, RELEASE_SAMPLES)[::GAIN_STEP]
    held = np.concatenate([[0], np.cumsum(power)])[::GAIN_STEP][: len(releases)]
    energies: Signal = held + np.einsum("ij,j->i", releases, RELEASE**2)
    return energies


def _power(signal: Signal) -> Signal:
    weighted: Signal = sosfilt(_K_WEIGHTING, signal)
    return weighted**2
