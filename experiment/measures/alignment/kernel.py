"""Aligning one melody with many at once, by dynamic programming.

Each tune has a lane of the processor's vector unit, so one instruction works on several tunes.
"""

from typing import NamedTuple

import numpy as np

from experiment.measures.compiling import compiled
from experiment.measures.tunes import Floats, Integers, Tunes

LANES = 128
WEIGHT, PITCH = 0, 1  # the first two features of a note


class Term(NamedTuple):
    """A cost that grows with the difference in one feature, and is full at `reach`."""

    feature: int
    cost: float
    reach: float = 1.0


class Scoring(NamedTuple):
    """Two aligned notes gain their mean weight times 1 minus their costs.

    A note left out costs its weight times `gap`. Before and after the match, a tune's notes are
    free, and the query's cost `overhang`.
    """

    terms: tuple[Term, ...]
    gap: float
    overhang: float = 0.0


class Block(NamedTuple):
    """Tunes of like length, side by side."""

    places: Integers  # of each lane, among the numbers that were packed
    counts: Integers
    notes: Floats  # by position, feature and lane


def pack(tunes: Tunes, features: Floats, numbers: Integers) -> list[Block]:
    """`features` has a row for each note of `tunes`. A number may come more than once."""
    order = np.argsort(-tunes.counts[numbers], kind="stable")
    blocks = []
    while len(order):
        counts = tunes.counts[numbers[order[:LANES]]]
        counts = counts[4 * counts > counts[0]]  # so that one long tune does not widen them all
        places, order = order[: len(counts)], order[len(counts) :]
        rows = tunes.starts[numbers[places]] + np.minimum(np.arange(counts[0])[:, None], counts - 1)
        blocks.append(Block(places, counts, features.take(rows, axis=0).transpose(0, 2, 1).copy()))
    return blocks


def align(
    query: Floats, blocks: list[Block], shifts: Integers, scoring: Scoring, *, keep: int = 2
) -> tuple[Floats, Floats]:
    """The best total for each packed tune, with the query raised by that tune's shift.

    Also gives the last `keep` rows of the last block's table of totals.
    """
    features, costs, reaches = np.array(scoring.terms, np.float32).T.copy()
    rules = features.astype(int), costs / reaches / 2, reaches
    gaps = np.array([scoring.gap, scoring.overhang], np.float32)
    totals, table = np.full(len(shifts), np.nan), np.empty(0, np.float32)
    for block in blocks:
        table = np.empty((keep, len(query) + 1, len(block.counts)), np.float32)
        scratch = np.zeros((4, len(block.counts)), np.float32)
        scratch[0] = shifts[block.places]
        _fill(query, block.notes, block.counts, *rules, gaps, table, scratch)
        totals[block.places] = scratch[3]
    return totals, table


def trace(query: Floats, tune: Floats, shift: int, scoring: Scoring) -> list[tuple[int, int]]:
    """The notes that the best alignment of one pair puts together."""
    block = Block(np.zeros(1, int), np.array([len(tune)]), tune[:, :, None].copy())
    table = align(query, [block], np.array([shift]), scoring, keep=len(tune) + 1)[1][:, :, 0]
    left_over = np.append(np.cumsum(query[::-1, WEIGHT])[::-1], 0)
    j, i = len(tune), int(np.argmax(table[-1] - scoring.overhang * left_over))
    gap, pairs = np.float32(scoring.gap), []
    while i and j:
        skip = 0 if i == len(query) else gap
        if table[j, i] == table[j - 1, i] - skip * tune[j - 1, WEIGHT]:
            j -= 1
        elif table[j, i] == table[j, i - 1] - gap * query[i - 1, WEIGHT]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


@compiled
def _fill(
    query: Floats,
    notes: Floats,
    counts: Integers,
    features: Integers,
    slopes: Floats,
    reaches: Floats,
    gaps: Floats,
    table: Floats,
    scratch: Floats,
) -> None:
    """Needleman and Wunsch's recurrence. Every loop over lanes becomes vector instructions."""
    size, lanes = len(query), len(counts)
    gap, overhang = gaps[0], gaps[1]
    shifts, unshifted, gain, best = scratch[0], scratch[1], scratch[2], scratch[3]
    for lane in range(lanes):
        for j in range(len(table)):
            table[j, 0, lane] = 0
        for i in range(size):
            table[0, i + 1, lane] = table[0, i, lane] - overhang * query[i, WEIGHT]
    for j in range(len(notes)):
        before, now, weights = table[j % len(table)], table[(j + 1) % len(table)], notes[j, WEIGHT]
        for i in range(size):
            for lane in range(lanes):
                gain[lane] = 0.5
            for term in range(len(features)):
                theirs, ours = notes[j, features[term]], query[i, features[term]]
                offsets = shifts if features[term] == PITCH else unshifted
                slope, reach = slopes[term], reaches[term]
                for lane in range(lanes):
                    gain[lane] -= slope * min(abs(theirs[lane] - offsets[lane] - ours), reach)
            weight, skip = query[i, WEIGHT], np.float32(0) if i == size - 1 else gap
            diagonal, above, left, cell = before[i], before[i + 1], now[i], now[i + 1]
            for lane in range(lanes):
                cell[lane] = max(
                    diagonal[lane] + gain[lane] * (weight + weights[lane]),
                    max(above[lane] - skip * weights[lane], left[lane] - gap * weight),
                )
        for lane in range(lanes):
            if counts[lane] == j + 1:
                for i in range(size):
                    best[lane] = max(best[lane] - overhang * query[i, WEIGHT], now[i + 1, lane])
