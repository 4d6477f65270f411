"""The transposition from a query to each tune of a collection."""

import numpy as np

from experiment.measures.pair import Pair
from experiment.measures.tunes import Floats, Integers, Tunes
from experiment.music.melody import Melody

PITCHES = 128


def variant_shifts(query: Melody, tunes: Tunes) -> dict[int, int]:
    """The transposition of each tune that is a variant of the query."""
    as_long = np.flatnonzero(tunes.counts == len(query)).tolist()
    shifts = {number: Pair(query, tunes.melody(number)).variant_shift for number in as_long}
    return {number: shift for number, shift in shifts.items() if shift is not None}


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
