"""Finding the transposition from a standard to a comparison, or to each tune of a collection."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from experiment.measures.tunes import Floats, Integers, Tunes
from experiment.music.melody import Melody

PITCHES = 128


def variant_shift(standard: Sequence[int], comparison: Sequence[int]) -> int | None:
    """The interval by which at least half of the pitches have moved, or None if there is none."""
    if len(standard) != len(comparison):
        return None
    votes = Counter(new - old for old, new in zip(standard, comparison, strict=True))
    shift = max(votes, key=lambda shift: (votes[shift], -abs(shift), shift))
    return shift if 2 * votes[shift] >= len(standard) else None


def variant_shifts(query: Melody, tunes: Tunes) -> dict[int, int]:
    """The transposition of each tune that is a variant of the query."""
    pitches, as_long = query.pitches, np.flatnonzero(tunes.counts == len(query)).tolist()
    shifts = {n: variant_shift(pitches, tunes.pitch[tunes.span(n)].tolist()) for n in as_long}
    return {number: shift for number, shift in shifts.items() if shift is not None}


def shifts_to(query: Melody, tunes: Tunes) -> Integers:
    """The transposition of each tune: a variant's own, and otherwise the best by shared pitches."""
    shifts = best_shifts(query, tunes)
    for number, shift in variant_shifts(query, tunes).items():
        shifts[number] = shift
    return shifts


def best_shifts(query: Melody, tunes: Tunes) -> Integers:
    """For each tune, the shift of the query that overlaps most in the time spent on each pitch.

    Of shifts that do equally well, the smallest.
    """
    ours, theirs = _time_on_pitches(Tunes.of([query]))[0], tunes.derived(_time_on_pitches)
    low, high = int(tunes.pitch.min()), int(tunes.pitch.max())
    possible = range(high - min(query.pitches), low - max(query.pitches) - 1, -1)
    shifts = np.array(sorted(possible, key=abs))
    moved = np.pad(ours, 2 * PITCHES)[2 * PITCHES + np.arange(PITCHES)[:, None] - shifts]
    return np.asarray(shifts[(theirs @ moved).round(9).argmax(axis=1)])


def _time_on_pitches(tunes: Tunes) -> Floats:
    bins = PITCHES * tunes.owners() + tunes.pitch.clip(0, PITCHES - 1)
    times = np.bincount(bins, tunes.duration, PITCHES * len(tunes)).reshape(-1, PITCHES)
    return np.asarray(times / times.sum(axis=1, keepdims=True))
