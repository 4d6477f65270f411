"""Mongeau and Sankoff's weights and recurrence, on notes and rests."""

from typing import NamedTuple

import numpy as np

from experiment.measures.compiling import compiled
from experiment.measures.tunes import Floats, Integers, Tunes
from experiment.music.key import SCALES

LENGTH_WEIGHT = 0.348
BY_DEGREE = np.array([0, 0.9, 0.2, 0.5, 0.1, 0.35, 0.8])
BY_SEMITONE = np.array([0.6, 2.6, 2.3, 1, 1, 1.6, 1.8, 0.8, 1.3, 1.3, 2.2, 2.5])
AGAINST_REST = 0.1

_REACH = 300  # semitones from a tonic, after any transposition
_REST = 2 * _REACH


class Events(NamedTuple):
    """Notes and rests, tune after tune."""

    pitch: Integers  # beyond reach for a rest
    length: Floats
    starts: Integers


def events_of(tunes: Tunes) -> Events:
    """The notes of the tunes, with a rest in each gap. Lengths are in sixteenths."""
    gaps = np.roll(tunes.onset, -1) - tunes.onset - tunes.duration
    gaps[tunes.starts[1:] - 1] = 0
    rests = np.flatnonzero(gaps > 1e-6)
    return Events(
        np.insert(tunes.pitch, rests + 1, 2 * _REST),
        4 * np.insert(tunes.duration, rests + 1, gaps[rests]),
        tunes.starts + np.searchsorted(rests, tunes.starts),
    )


def heights(events: Events, span: slice, tonic: int) -> Integers:
    """Pitches as places in the table of weights."""
    return np.minimum(events.pitch[span] + (_REACH - tonic), _REST)


def _scale_steps(scale: tuple[int, ...]) -> list[int | None]:
    places = (divmod(height - _REACH, 12) for height in range(_REST + 1))
    return [7 * octave + scale.index(n) if n in scale else None for octave, n in places]


_STEPS = np.array([_scale_steps(scale) for scale in SCALES], float)  # NaN outside the scale


def interval_weights(ours: Integers, our_scale: int, their_scale: int) -> Floats:
    """The weight of each of our heights against every height. A scale is a place in SCALES."""
    steps = np.abs(_STEPS[our_scale, ours, None] - _STEPS[their_scale])
    semitones = np.abs(ours[:, None] - np.arange(_REST + 1))
    by_degree = BY_DEGREE[np.nan_to_num(steps).astype(int) % 7]
    weights: Floats = np.where(np.isnan(steps), BY_SEMITONE[semitones % 12], by_degree)
    weights[semitones == 0] = 0  # or a melody with an accidental would differ from itself
    weights[:, _REST] = weights[ours == _REST] = AGAINST_REST
    weights[ours == _REST, _REST] = 0
    return np.ascontiguousarray(weights)


@compiled
def least_cost(
    weights: Floats, rows: Integers, ours: Floats, columns: Integers, theirs: Floats, table: Floats
) -> float:
    """`table` keeps the latest rows of least costs, in a ring.

    A fragment stops growing once it is as long as the whole note, as inserting the next piece
    would cost no more than adding it. That is always within the article's bound on its size.
    """
    depth, row = len(table), 0
    table[0, 0] = 0
    for j in range(len(theirs)):
        table[0, j + 1] = table[0, j] + LENGTH_WEIGHT * theirs[j]
    for i in range(len(ours)):
        above, row = row, (row + 1) % depth
        left = table[row, 0] = table[above, 0] + LENGTH_WEIGHT * ours[i]
        for j in range(len(theirs)):
            weight = weights[rows[i], columns[j]]
            excess = theirs[j] - ours[i]
            best = min(
                table[above, j + 1] + LENGTH_WEIGHT * ours[i],
                table[above, j] + weight + LENGTH_WEIGHT * abs(excess),
            )
            if excess < -1e-9:  # fragmentation
                k = j
                while excess < -1e-9 and k > 0:
                    k -= 1
                    weight += weights[rows[i], columns[k]]
                    excess += theirs[k]
                    best = min(best, table[above, k] + weight + LENGTH_WEIGHT * abs(excess))
            else:  # consolidation
                k, start = i, above
                while excess > 1e-9 and k > 0 and i - k + 2 < depth:
                    k -= 1
                    start = start - 1 if start else depth - 1
                    weight += weights[rows[k], columns[j]]
                    excess -= ours[k]
                    best = min(best, table[start, j] + weight + LENGTH_WEIGHT * abs(excess))
            left = table[row, j + 1] = min(best, left + LENGTH_WEIGHT * theirs[j])
    return float(table[row, -1])
