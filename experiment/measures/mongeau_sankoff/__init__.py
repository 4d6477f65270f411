"""The edit distance of Mongeau and Sankoff (1990), with rests, fragmentation and consolidation.

A note is a pitch relative to its melody's tonic, and a length in sixteenths. A variant's tonic is
the standard's plus the transposition. So is that of any other comparison, unless it states its own
key. If neither key is stated, its estimated key is tried too, and the smaller distance counts.
"""

from functools import cache, partial
from heapq import heappushpop

import numpy as np

from experiment.measures.measure import Measure, Result
from experiment.measures.mongeau_sankoff.edits import (
    LENGTH_WEIGHT,
    events_of,
    heights,
    interval_weights,
    least_cost,
)
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.transposition import best_shifts, variant_shifts
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.key import SCALES, best_key
from experiment.music.melody import Melody

MAX_STEPS = 2e9  # for one pair: both lengths times the most notes that one note can split into


PARTS = {"distance": "Mongeau-Sankoff: least cost of editing one into the other."}


class MongeauSankoff(Measure):
    name = "mongeau-sankoff"
    meaning = "Edit distance on pitch and length, 0 to 1 (Mongeau and Sankoff 1990)."
    parts = PARTS
    thread_safe = True

    def compare(self, pair: Pair) -> Result:
        standard, tunes = pair.standard.with_key(pair.key), Tunes.of([pair.comparison])
        variants = {} if pair.variant_shift is None else {0: pair.variant_shift}
        similarity, found = _score(standard, tunes, variants, 1)
        if np.isnan(similarity[0]):
            raise OutOfRange("The melodies are too long to edit into each other. Use excerpts.")
        return Result(float(similarity[0]), {"distance": float(found["distance"][0])})

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        return _score(query, tunes, variant_shifts(query, tunes), len(tunes))

    def rank(self, query: Melody, tunes: Tunes, top: int) -> Floats:
        return _score(query, tunes, variant_shifts(query, tunes), top)[0]


def _score(query: Melody, tunes: Tunes, variants: dict[int, int], top: int) -> Scores:
    """Leaves out tunes whose length alone keeps them from the best `top`."""
    home = query.home_key
    tonic = home.tonic + 12 * int(np.mean(query.pitches) // 12)
    scale = SCALES.index(home.scale)
    readings = _keys_to_try(query, tonic, scale, tunes, variants)
    ours, theirs = events_of(Tunes.of([query])), tunes.derived(events_of)
    kinds, rows = np.unique(heights(ours, slice(None), tonic), return_inverse=True)
    weights = cache(partial(interval_weights, kinds, scale))
    sizes, firsts = np.diff(theirs.starts), theirs.starts[:-1]
    longest = np.maximum(np.maximum.reduceat(theirs.length, firsts), ours.length.max())
    shortest = np.minimum(np.minimum.reduceat(theirs.length, firsts), ours.length.min())
    widest = np.minimum(np.ceil(longest / shortest), np.maximum(sizes, len(rows)))
    totals = ours.length.sum(), np.add.reduceat(theirs.length, firsts)
    everything = LENGTH_WEIGHT * (totals[0] + totals[1])
    ceilings = 1 - LENGTH_WEIGHT * np.abs(totals[0] - totals[1]) / everything

    distance, leaders = np.full(len(tunes), np.nan), [-np.inf] * min(top, len(tunes))
    for number in np.argsort(-ceilings).tolist():
        if ceilings[number] < leaders[0] - 1e-9:
            break
        if sizes[number] * len(rows) * widest[number] > MAX_STEPS:
            continue
        span = slice(firsts[number], theirs.starts[number + 1])
        table = np.empty((int(min(widest[number], len(rows))) + 1, sizes[number] + 1))
        distance[number] = min(
            least_cost(
                weights(s), rows, ours.length, heights(theirs, span, t), theirs.length[span], table
            )
            for t, s in readings[number]
        )
        heappushpop(leaders, 1 - distance[number] / everything[number])
    return (1 - distance / everything).clip(0, 1).round(12), {"distance": distance.round(9)}


def _keys_to_try(
    query: Melody, tonic: int, scale: int, tunes: Tunes, variants: dict[int, int]
) -> list[set[tuple[int, int]]]:
    """For each tune, the tonics and scales in which it may be read."""
    shifts = best_shifts(query, tunes).tolist()
    readings = [{(tonic + variants.get(n, shift), scale)} for n, shift in enumerate(shifts)]
    tonics, scales, stated, means = tunes.derived(_own_keys)
    # In the octave that brings the two melodies nearest.
    octaves = np.floor((means - np.mean(query.pitches) + tonic - tonics) / 12 + 0.5001)
    own_keys = zip((tonics + 12 * octaves.astype(int)).tolist(), scales.tolist(), strict=True)
    for number, own in enumerate(own_keys):
        if number in variants:
            continue
        if stated[number]:
            readings[number] = {own}
        elif query.home_key.estimated:
            readings[number].add(own)
    return readings


def _own_keys(tunes: Tunes) -> tuple[Integers, Integers, list[bool], Floats]:
    """Each tune's tonic and scale, whether it states them, and its mean pitch."""
    owners = tunes.owners()
    lengths = np.bincount(12 * owners + tunes.pitch % 12, tunes.duration, 12 * len(tunes))
    profiles = lengths.reshape(-1, 12).astype(float).tolist()
    last_pitches = tunes.pitch[tunes.starts[1:] - 1].tolist()
    given = [tunes.key(number) for number in range(len(tunes))]
    keys = [key or best_key(profiles[n], last_pitches[n]) for n, key in enumerate(given)]
    return (
        np.array([key.tonic for key in keys]),
        np.array([SCALES.index(key.scale) for key in keys]),
        [key is not None and not key.estimated for key in given],
        np.bincount(owners, tunes.pitch) / tunes.counts,
    )
