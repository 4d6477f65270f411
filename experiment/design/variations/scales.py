"""Contours, and the scale degrees of notes that may be outside the scale."""

from collections.abc import Sequence
from itertools import pairwise

from experiment.music.key import Key

# The degree that each semitone above the tonic is a form of: both thirds are the third, and so on.
_DEGREES = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)


def contour(pitches: Sequence[int]) -> list[int]:
    """For each interval, 1 if it rises, -1 if it falls and 0 if it repeats."""
    return [(after > before) - (after < before) for before, after in pairwise(pitches)]


def nearest_step(key: Key, pitch: int) -> int:
    """A pitch's step in the scale, or the step that it alters: in A minor, G# is a form of G."""
    octave, semitones = divmod(pitch - key.tonic, 12)
    step = key.step_of(pitch)
    return 7 * octave + _DEGREES[semitones] if step is None else step
