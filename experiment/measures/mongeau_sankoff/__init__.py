"""The edit distance of Mongeau and Sankoff (1990), with rests, fragmentation and consolidation.

A note is a pitch relative to its melody's tonic, and a length in sixteenths. The comparison's
tonic is the standard's plus the transposition. When no key is given and the comparison is no
note-for-note variant, its own estimated key is tried too, and the smaller distance counts.
"""

from heapq import heappushpop

import numpy as np

from experiment.measures.measure import Measure, Result
from experiment.measures.mongeau_sankoff.edits import (
    LENGTH_WEIGHT,
    SCALES,
    events_of,
    heights,
    interval_weights,
    least_cost,
)
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.transposition import best_shifts, variant_shifts
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.key import Key, best_key, estimate_key
from experiment.music.melody import Melody

MAX_STEPS = 2e9  # for one pair: both lengths times the most notes that one note can split into


PARTS = {"distance": "Mongeau-Sankoff: least cost of editing one into the other."}


class MongeauSankoff(Measure):
    name = "mongeau-sankoff"
    meaning = "Edit distance on pitch and length, 0 to 1 (Mongeau and Sankoff 1990)."
    parts = PARTS

    def compare(self, pair: Pair) -> Result:
        tunes = Tunes.of([pair.comparison])
        variants = {} if pair.variant_shift is None else {0: pair.variant_shift}
        similarity, found = _score(pair.standard, pair.key, tunes, variants, 1)
        if np.isnan(similarity[0]):
            raise OutOfRange("The melodies are too long to edit into each other. Compare parts.")
        return Result(float(similarity[0]), {"distance": float(found["distance"][0])})

    def score(self, query: Melody, key: Key | None, tunes: Tunes) -> Scores:
        return _score(query, key, tunes, variant_shifts(query, tunes), len(tunes))

    def rank(self, query: Melody, key: Key | None, tunes: Tunes, top: int) -> Floats:
        return _score(query, key, tunes, variant_shifts(query, tunes), top)[0]


def _score(
    query: Melody, key: Key | None, tunes: Tunes, variants: dict[int, int], top: int
) -> Scores:
    """Leaves out tunes whose length alone keeps them from the best `top`."""
    home = key or estimate_key(query)
    mean = np.mean(query.pitches)
    tonic, scale = home.tonic + 12 * int(mean // 12), SCALES.index(home.scale)
    shifts = best_shifts(query, tunes).tolist()
    readings = [{(tonic + variants.get(n, shift), scale)} for n, shift in enumerate(shifts)]
    if key is None and len(variants) < len(tunes):
        tonics, scales, means = tunes.derived(_keys)
        # In the octave that brings the two melodies nearest.
        tonics = tonics + 12 * np.floor((means - mean + tonic - tonics) / 12 + 0.5001).astype(int)
        for number, own in enumerate(zip(tonics.tolist(), scales.tolist(), strict=True)):
            if number not in variants:
                readings[number].add(own)

    ours, theirs = events_of(Tunes.of([query])), tunes.derived(events_of)
    kinds, rows = np.unique(heights(ours, slice(None), tonic), return_inverse=True)
    weights = interval_weights(kinds, scale)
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
                weights[s], rows, ours.length, heights(theirs, span, t), theirs.length[span], table
            )
            for t, s in readings[number]
        )
        heappushpop(leaders, 1 - distance[number] / everything[number])
    return (1 - distance / everything).clip(0, 1).round(12), {"distance": distance.round(9)}


def _keys(tunes: Tunes) -> tuple[Integers, Integers, Floats]:
    """Each tune's tonic, scale and mean pitch."""
    owners = tunes.owners()
    lengths = np.bincount(12 * owners + tunes.pitch % 12, tunes.duration, 12 * len(tunes))
    last_pitches = tunes.pitch[tunes.starts[1:] - 1]
    keys = list(
        map(best_key, lengths.reshape(-1, 12).astype(float).tolist(), last_pitches.tolist())
    )
    return (
        np.array([key.tonic for key in keys]),
        np.array([SCALES.index(key.scale) for key in keys]),
        np.bincount(owners, tunes.pitch) / tunes.counts,
    )
