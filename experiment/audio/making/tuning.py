"""How far a rendered key is from equal temperament at A4 = 440 Hz."""

import numpy as np

from experiment.audio.files import RATE, Signal

_PARTIALS = 4
_SEARCH = 2 ** (80 / 1200) - 1  # each side of a partial, as a share of its frequency
_WEAK = 0.01  # a partial with less of the note's power than this is not measured
_START_CYCLES = 45  # fewer would smear a partial wider than the search
_DRIFT = 1.0  # cents
_SIZE = 2**17
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE)


def cents_off(note: Signal, pitch: int) -> float | None:
    """The error of the lowest strong partial; None if the sound has none where the key should.

    The start of a note is all that is heard of most, so it sets the pitch, but only within a small
    drift of the body: bowed and sung notes scoop. The centre of the partial's power is measured,
    not its peak, so that beating strings and vibrato give their mean.
    """
    frequency = 440 * 2 ** ((pitch - 69) / 12)
    start = _spectrum(note, max(0.25, _START_CYCLES / frequency))
    body = _spectrum(note, 1.5)
    for partial in frequency * np.arange(1, _PARTIALS + 1):
        near = np.abs(_HERTZ / partial - 1) < _SEARCH
        if all(power[near].sum() > _WEAK * power.sum() for power in (start, body)):
            at_start, in_body = (
                1200 * np.log2(np.average(_HERTZ[near], weights=power[near]) / partial)
                for power in (start, body)
            )
            return float(np.clip(at_start, in_body - _DRIFT, in_body + _DRIFT))
    return None


def _spectrum(note: Signal, seconds: float) -> Signal:
    part = note[: round(seconds * RATE)]
    return np.abs(np.fft.rfft(part * np.hanning(len(part)), _SIZE)) ** 2
