"""The rhythm-and-contour method submitted to MIREX 2013 (symbolic melodic similarity).

Taken literally, its formulas score a melody 0.8 against itself; docs/measures.md says how each is
read so that they give 1. Each melody is measured in its own beats, from its first onset.
"""

from typing import NamedTuple

import numpy as np

from experiment.measures.beat import TOLERANCE, beats_of, is_loosely_same_rhythm
from experiment.measures.measure import VectorisedMeasure
from experiment.measures.pair import OutOfRange
from experiment.measures.tunes import Floats, Integers, Scores, Tunes, runs
from experiment.music.melody import Melody

WEIGHTS = {  # Table 2
    "downbeat": 0.40,
    "passing": 0.10,
    "direction": 0.35,
    "interval": 0.10,
    "transposition_score": 0.05,
}
TRANSPOSED = 0.9
MAX_BEATS = 100  # for each note, so that a contour stays in proportion to its melody
_FLAT = 1e-6  # semitones: a smaller difference is rounding


class _Schema(NamedTuple):
    """What the method compares, tune after tune."""

    downbeats: Integers  # the number of each downbeat that has a note
    downbeat_owners: Integers
    contour: Floats  # the pitch on each beat
    beats: Integers  # in each contour; 0 for a tune out of range


PARTS = {
    "downbeat": "Rhythm-contour: share of the standard's downbeat notes that coincide.",
    "passing": "Rhythm-contour: agreement in the number of other notes, 0 to 1.",
    "direction": "Rhythm-contour: share of beats on which the contours move the same way.",
    "interval": "Rhythm-contour: agreement in the size of those moves, 0 to 1.",
    "transposition_score": "Rhythm-contour: how constant the pitch difference is, 0 to 1.",
}


class RhythmContour(VectorisedMeasure):
    name = "rhythm-contour"
    meaning = "Downbeats and pitch contour, 0 to 1 (MIREX 2013)."
    parts = PARTS
    limits = f"A contour needs at least 2 notes, and at most {MAX_BEATS} beats a note."

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        return _score(query, tunes)


def _score(query: Melody, tunes: Tunes) -> Scores:
    packed = Tunes.of([query])
    ours = _schema(packed)
    if not ours.beats[0]:
        raise OutOfRange(RhythmContour.limits)
    similarity, parts = _compare(len(query), ours, tunes, tunes.derived(_schema))
    # One late note can tip a tune's own beat, so a tune in the query's rhythm takes the query's.
    our_times, times = packed.times(), tunes.derived(Tunes.times)
    as_long = np.flatnonzero(tunes.counts == len(query)).tolist()
    if alike := [n for n in as_long if is_loosely_same_rhythm(our_times, times[tunes.span(n)])]:
        twins = tunes.take(np.array(alike))
        theirs = _schema(twins, np.tile(beats_of(packed), len(twins)))
        similarity[alike], again = _compare(len(query), ours, twins, theirs)
        for name, values in again.items():
            parts[name][alike] = values
    return similarity, parts


def _compare(notes: int, ours: _Schema, tunes: Tunes, theirs: _Schema) -> Scores:
    shared = np.isin(theirs.downbeats, ours.downbeats)
    coincidences = np.bincount(theirs.downbeat_owners[shared], minlength=len(tunes))
    passing = notes - len(ours.downbeats) - (tunes.counts - coincidences)
    found = {
        "downbeat": coincidences / len(ours.downbeats),  # equation 1
        "passing": 1 - np.minimum(1, np.abs(passing) / notes),  # equation 2
    }
    usable = theirs.beats > 0
    starts = np.cumsum(theirs.beats) - theirs.beats
    beats = np.minimum(theirs.beats[usable], ours.beats[0])
    pitch_scores = _pitch_scores(
        ours.contour[runs(0 * beats, beats)], theirs.contour[runs(starts[usable], beats)], beats
    )
    for name, values in pitch_scores.items():
        found[name] = np.full(len(tunes), np.nan)
        found[name][usable] = values.round(12)
    return np.round(sum(WEIGHTS[name] * values for name, values in found.items()), 12), found


def _pitch_scores(ours: Floats, theirs: Floats, beats: Integers) -> dict[str, Floats]:
    """Equations 3 to 6, for pairs of contours of `beats` samples each, laid end to end."""
    starts = np.cumsum(beats) - beats

    def total(values: Floats | Integers) -> Floats:
        return np.add.reduceat(values, starts, dtype=float)

    def moves(contour: Floats) -> Floats:
        differences = np.diff(contour, prepend=0)
        differences[starts] = 0
        return np.where(np.abs(differences) < _FLAT, 0, differences)

    our_moves, their_moves = moves(ours), moves(theirs)
    error, worst = total(np.abs(our_moves - their_moves)), 2 * total(np.abs(our_moves))
    difference = theirs - ours
    mean = total(difference) / beats
    deviation = np.sqrt(total((difference - np.repeat(mean, beats)) ** 2) / beats)
    steadiness = np.maximum(0, 1 - deviation / beats)
    return {
        "direction": 1 - total(np.sign(our_moves) != np.sign(their_moves)) / (beats - 1),
        "interval": 1 - np.minimum(1, error / np.maximum(worst, _FLAT)),
        "transposition_score": steadiness * np.where(_transposed(difference, beats), TRANSPOSED, 1),
    }


def _transposed(difference: Floats, beats: Integers) -> Integers:
    """Whether the median of each run of differences is other than 0, found without sorting."""
    starts = np.cumsum(beats) - beats
    above, below = difference > _FLAT, difference < -_FLAT
    ups, downs = (np.add.reduceat(side, starts, dtype=int) for side in (above, below))
    least_up = np.minimum.reduceat(np.where(above, difference, np.inf), starts)
    least_down = np.minimum.reduceat(np.where(below, -difference, np.inf), starts)
    cancel = (ups == downs) & np.isclose(least_up, least_down)  # the two middle values
    transposed: Integers = (2 * np.maximum(ups, downs) >= beats) & ~cancel
    return transposed


def _schema(tunes: Tunes, in_beats: Floats | None = None) -> _Schema:
    times, owners = beats_of(tunes) if in_beats is None else in_beats, tunes.owners()

    def on_multiples(period: int | Integers) -> Integers:
        return np.flatnonzero(np.abs(times - period * np.round(times / period)) <= TOLERANCE)

    twos, threes = (np.bincount(owners[on_multiples(n)], minlength=len(tunes)) for n in (2, 3))
    periods = np.where(threes > twos, 3, 2)[owners]
    notes = on_multiples(periods)
    numbers = np.round(times[notes] / periods[notes]).astype(np.int64)
    first = (np.diff(numbers, prepend=-1) != 0) | (np.diff(owners[notes], prepend=-1) != 0)

    beats = np.floor(times[tunes.starts[1:] - 1] + TOLERANCE).astype(np.int64) + 1
    beats[(beats < 2) | (beats > MAX_BEATS * tunes.counts)] = 0
    contours = [
        np.interp(np.arange(count), times[tunes.span(number)], tunes.pitch[tunes.span(number)])
        for number, count in enumerate(beats.tolist())
    ]
    return _Schema(numbers[first], owners[notes][first], np.concatenate(contours), beats)
