"""How much of one melody another accounts for, when the alignment may jump between sections.

Each note of the covered melody is paired, in order, with a note of the other, or is left out. For
a fixed cost the alignment may carry on from anywhere in the other melody. So a repeated strain, or
two swapped sections, cost one jump each and not half of the score.
"""

from typing import NamedTuple

import numpy as np

from experiment.measures.alignment.features import SKIP
from experiment.measures.alignment.kernel import PITCH, WEIGHT, Block, Term
from experiment.measures.compiling import compiled
from experiment.measures.tunes import Floats, Integers


class Rules(NamedTuple):
    """A paired note gains its weight times 1 minus its costs. The other costs are in notes."""

    terms: tuple[Term, ...]
    late_start: float  # for starting anywhere but at the other melody's first note
    jump: float


def cover(
    query: Floats, blocks: list[Block], shifts: Integers, rules: Rules, *, of_query: bool
) -> Floats:
    """For each packed tune, the best total gain of the query's notes, or else of that tune's.

    `shifts` has a row for each transposition of the query to try, and the best counts.
    """
    features, costs, reaches = np.array(rules.terms, np.float32).T.copy()
    terms = features.astype(int), costs / reaches, reaches
    leaps = np.float32(rules.late_start), np.float32(rules.jump)
    totals = np.zeros(shifts.shape[1])
    for block in blocks:
        moves = np.ascontiguousarray(shifts[:, block.places], np.float32)
        totals[block.places] = _fill(
            query, block.notes, block.counts, moves, of_query, *terms, *leaps
        )
    return totals


@compiled
def _fill(
    query: Floats,
    notes: Floats,
    counts: Integers,
    shifts: Floats,
    of_query: bool,
    features: Integers,
    slopes: Floats,
    reaches: Floats,
    late_start: np.float32,
    jump: np.float32,
) -> Floats:
    """The rows of the table are the covered melody's notes, and its columns are the other's."""
    tries, lanes = shifts.shape
    in_lanes = np.repeat(query[:, : SKIP + 1].copy(), lanes).reshape(len(query), SKIP + 1, lanes)
    rows, columns = (in_lanes, notes) if of_query else (notes, in_lanes)
    whole_query = np.full(lanes, len(query), np.int32)
    heights = whole_query if of_query else counts.astype(np.int32)
    widths = counts.astype(np.int32) if of_query else whole_query
    table = np.full((2, tries, len(columns) + 1, lanes), -late_start, np.float32)
    table[0, :, 0] = 0
    tops, floors = np.zeros((tries, lanes), np.float32), np.empty((tries, lanes), np.float32)
    gains, best = np.empty((tries, lanes), np.float32), np.empty(lanes, np.float32)
    unpitched = np.empty(lanes, np.float32)
    for row in range(len(rows)):
        before, now = table[row % 2], table[(row + 1) % 2]
        for k in range(tries):
            for lane in range(lanes):
                floors[k, lane] = tops[k, lane] - jump
                tops[k, lane] = now[k, 0, lane] = before[k, 0, lane] - rows[row, SKIP, lane]
        for column in range(len(columns)):
            i, j = (row, column) if of_query else (column, row)
            for lane in range(lanes):
                unpitched[lane] = 1
            for term in range(len(features)):
                feature, slope, reach = features[term], slopes[term], reaches[term]
                if feature != PITCH:
                    ours = query[i, feature]
                    for lane in range(lanes):
                        unpitched[lane] -= slope * min(abs(notes[j, feature, lane] - ours), reach)
            for k in range(tries):
                for lane in range(lanes):
                    gains[k, lane] = unpitched[lane]
                for term in range(len(features)):
                    if features[term] == PITCH:
                        ours, slope, reach = query[i, PITCH], slopes[term], reaches[term]
                        for lane in range(lanes):
                            apart = abs(notes[j, PITCH, lane] - shifts[k, lane] - ours)
                            gains[k, lane] -= slope * min(apart, reach)
                for lane in range(lanes):
                    paired = max(before[k, column, lane], floors[k, lane])
                    gains[k, lane] = max(
                        paired + gains[k, lane] * rows[row, WEIGHT, lane],
                        before[k, column + 1, lane] - rows[row, SKIP, lane],
                        now[k, column, lane] - columns[column, SKIP, lane],
                    )
                for lane in range(lanes):
                    cell = now[k, column + 1, lane] = gains[k, lane]
                    top = tops[k, lane]
                    tops[k, lane] = max(top, cell) if np.int32(column) < widths[lane] else top
        for lane in range(lanes):
            if heights[lane] == row + 1:
                best[lane] = tops[:, lane].max()
    return best
