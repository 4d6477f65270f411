"""Solving with the sparse, positive definite matrix of a mixed model's random effects.

An exact gradient needs the inverse of that matrix where the matrix itself has entries, which
scipy's sparse solvers do not give. Two kinds of elimination cover the designs that studies have.
Effects with few neighbours, such as items that only one listener hears, go first, one by one.
What remains is small blocks, such as each listener's intercept and slopes, with a dense border.

A matrix is given as the values of its upper triangle, in the order of `rows` and `columns`.
"""

from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.sample import Unavailable

SMALL = 400  # effects, below which blocks alone are quickest
FEW_NEIGHBOURS = 32
MOST_OPERATIONS = 1e11  # in one factorisation: a few seconds


class Factor(Protocol):
    """A factorised matrix."""

    log_determinant: float

    def solve(self, right: Floats) -> Floats:
        """The inverse times the columns of `right`."""

    def inverse_entries(self) -> Floats:
        """The inverse's values in the places where the matrix has entries."""


class Pattern(NamedTuple):
    """Where a matrix has entries, and the grouping that each of its rows belongs to."""

    rows: Ints
    columns: Ints
    grouping: Ints


def plan_elimination(pattern: Pattern) -> "Pivots | Blocks":
    """Work out once how to factorise every matrix that has this pattern."""
    rows, columns, grouping = pattern
    size = len(grouping)
    if size > SMALL:
        off = rows != columns
        degree = np.bincount(np.concatenate([rows[off], columns[off]]), minlength=size)
        pivots = degree <= FEW_NEIGHBOURS
        # Pivots must not touch each other. Of two that do, the one with more neighbours waits.
        both = off & pivots[rows] & pivots[columns]
        pivots[np.where(degree[rows] > degree[columns], rows, columns)[both]] = False
        if size > pivots.sum() > size / 20:
            return Pivots(pattern, pivots)
    return Blocks(pattern)


def _places_within(group: Ints) -> Ints:
    """Numbers the members of each group from 0."""
    order = np.argsort(group, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return places


class Pivots:
    """Eliminates rows that share no entry with each other, and hands on the Schur complement."""

    def __init__(self, pattern: Pattern, pivots: Bools) -> None:
        rows, columns, grouping = pattern
        self.pivots, self.entries = pivots, len(rows)
        number = np.where(pivots, np.cumsum(pivots), np.cumsum(~pivots)) - 1
        size = int((~pivots).sum())
        diagonal = np.flatnonzero(pivots[rows] & pivots[columns])
        self.diagonal = diagonal[np.argsort(rows[diagonal])]
        self.untouched = np.flatnonzero(~pivots[rows] & ~pivots[columns])

        links = np.flatnonzero(pivots[rows] != pivots[columns])
        pivot = number[np.where(pivots[rows], rows, columns)[links]]
        neighbour = number[np.where(pivots[rows], columns, rows)[links]]
        order = np.lexsort((neighbour, pivot))
        self.links, self.pivot, self.neighbour = links[order], pivot[order], neighbour[order]
        self.shape = len(self.diagonal), size
        self.starts = np.searchsorted(self.pivot, np.arange(len(self.diagonal) + 1))

        # Each pair of one pivot's links changes the entry between their two neighbours.
        partners = self.starts[self.pivot + 1] - np.arange(len(links))
        self.first = np.repeat(np.arange(len(links)), partners)
        self.second = self.first + _places_within(self.first)
        kept = number[rows[self.untouched]] * size + number[columns[self.untouched]]
        filled = self.neighbour[self.first] * size + self.neighbour[self.second]
        keys, places = np.unique(np.concatenate([kept, filled]), return_inverse=True)
        self.kept, self.filled = places[: len(kept)], places[len(kept) :]
        self.rest = plan_elimination(Pattern(keys // size, keys % size, grouping[~pivots]))

    def factorise(self, values: Floats) -> Factor:
        """Factorise the matrix that has these values."""
        return _PivotFactor(self, values)


class _PivotFactor:
    def __init__(self, plan: Pivots, values: Floats) -> None:
        self._plan, self._diagonal = plan, values[plan.diagonal]
        links = values[plan.links]
        self._ratios = links / self._diagonal[plan.pivot]
        self._matrix = csr_array((self._ratios, plan.neighbour, plan.starts), plan.shape)
        schur = np.zeros(plan.rest.entries)
        schur[plan.kept] = values[plan.untouched]
        schur -= np.bincount(plan.filled, self._ratios[plan.first] * links[plan.second], len(schur))
        self._rest: Factor = plan.rest.factorise(schur)
        self.log_determinant = float(np.log(self._diagonal).sum()) + self._rest.log_determinant

    def solve(self, right: Floats) -> Floats:
        pivots, solved = self._plan.pivots, np.empty_like(right)
        solved[~pivots] = rest = self._rest.solve(right[~pivots] - self._matrix.T @ right[pivots])
        solved[pivots] = right[pivots] / self._diagonal[:, None] - self._matrix @ rest
        return solved

    def inverse_entries(self) -> Floats:
        plan, ratios, rest = self._plan, self._ratios, self._rest.inverse_entries()
        between = rest[plan.filled] * np.where(plan.first == plan.second, 0.5, 1)
        links = -np.bincount(plan.first, between * ratios[plan.second], len(ratios))
        links -= np.bincount(plan.second, between * ratios[plan.first], len(ratios))
        inverse = np.empty(plan.entries)
        inverse[plan.untouched], inverse[plan.links] = rest[plan.kept], links
        explained = np.bincount(plan.pivot, ratios * links, len(plan.diagonal))
        inverse[plan.diagonal] = 1 / self._diagonal - explained
        return inverse


class Blocks:
    """Lays a matrix out as unconnected blocks of one size, their border, and a dense corner."""

    def __init__(self, pattern: Pattern) -> None:
        rows, columns, grouping = pattern
        self.entries = len(rows)
        self.local, block = _cheapest_blocks(pattern)
        self.count, self.width, self.corner = _extent(self.local, block)
        self.place = np.empty(len(grouping), np.intp)  # among the blocks' rows, or the corner's
        self.place[self.local] = block * self.width + _places_within(block)
        self.place[~self.local] = np.arange(self.corner)
        self.ends = np.cumsum([self.width, self.corner]) * self.count * self.width
        self.upper, self.lower = self._slots(rows, columns), self._slots(columns, rows)

    def _slots(self, rows: Ints, columns: Ints) -> Ints:
        """Each entry's place in one array that holds the blocks, the border and the corner."""
        row, column = self.place[rows], self.place[columns]
        slots: Ints = np.select(
            [self.local[rows] & self.local[columns], self.local[rows], self.local[columns]],
            [
                row * self.width + column % self.width,
                self.ends[0] + row * self.corner + column,
                self.ends[0] + column * self.corner + row,
            ],
            self.ends[1] + row * self.corner + column,
        )
        return slots

    def factorise(self, values: Floats) -> Factor:
        """Factorise the matrix that has these values."""
        return _BlockFactor(self, values)


def _extent(local: Bools, block: Ints) -> tuple[int, int, int]:
    sizes = np.bincount(block)
    return len(sizes), int(sizes.max(initial=1)), int((~local).sum())


def _cheapest_blocks(pattern: Pattern) -> tuple[Bools, Ints]:
    """Which rows go into blocks, and the block of each. One or two groupings' rows are tried."""
    rows, columns, grouping = pattern
    graph = csr_array((np.ones(len(rows), bool), (rows, columns)), (len(grouping),) * 2)
    groupings = np.unique(grouping).tolist()
    options = []
    for chosen in (*combinations(groupings, 1), *combinations(groupings, 2), groupings):
        local = np.isin(grouping, chosen)
        block = connected_components(graph[local][:, local], directed=False)[1].astype(np.intp)
        count, width, corner = _extent(local, block)
        operations = count * width * (2 * width**2 + width * corner + corner**2) + corner**3
        options.append((operations, local, block))
    operations, local, block = min(options, key=lambda option: option[0])
    if operations > MOST_OPERATIONS:
        raise Unavailable(
            "The model has too many crossed random effects: the limit is about 3,000 besides "
            "those of the largest grouping. Leave out some random slopes."
        )
    return local, block


class _BlockFactor:
    def __init__(self, plan: Blocks, values: Floats) -> None:
        self._plan = plan
        count, width, size = plan.count, plan.width, plan.corner
        slots = np.zeros(plan.ends[1] + size**2)
        blocks, border, corner = np.split(slots, plan.ends)
        blocks = blocks.reshape(count, width, width)
        blocks[:] = np.eye(width)  # pads the blocks that are smaller
        slots[plan.upper] = slots[plan.lower] = values
        self._inverses = np.linalg.inv(blocks)
        ratios = self._inverses @ border.reshape(count, width, size)
        self._ratios = ratios.reshape(count * width, size)
        schur = corner.reshape(size, size) - border.reshape(self._ratios.shape).T @ self._ratios
        self._root = cho_factor(schur, check_finite=False)
        self.log_determinant = float(
            np.linalg.slogdet(blocks)[1].sum() + 2 * np.log(self._root[0].diagonal()).sum()
        )

    def solve(self, right: Floats) -> Floats:
        plan, solved = self._plan, np.empty_like(right)
        places = plan.place[plan.local]
        padded = np.zeros((plan.count * plan.width, right.shape[1]))
        padded[places] = right[plan.local]
        reduced = right[~plan.local] - self._ratios.T @ padded
        solved[~plan.local] = corner = cho_solve(self._root, reduced, check_finite=False)
        own = self._inverses @ padded.reshape(plan.count, plan.width, right.shape[1])
        solved[plan.local] = (own.reshape(padded.shape) - self._ratios @ corner)[places]
        return solved

    def inverse_entries(self) -> Floats:
        plan = self._plan
        corner = cho_solve(self._root, np.eye(plan.corner), check_finite=False)
        border = self._ratios @ -corner
        shape = plan.count, plan.width, plan.corner
        blocks = self._inverses - border.reshape(shape) @ self._ratios.reshape(shape).mT
        return np.concatenate([blocks.ravel(), border.ravel(), corner.ravel()])[plan.upper]
