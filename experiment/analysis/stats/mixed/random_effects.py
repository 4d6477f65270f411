"""The random part of a mixed model, in lme4's terms (Bates et al., 2015).

The random effects are `Z Λ u`, where `u` is standard normal and the diagonal `Λ` repeats one scale
for each term. Every family needs the matrix `I + Λ Z' W Z Λ`, with a weight `W` for each row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed.sparse import Pattern, plan_elimination
from experiment.analysis.stats.sample import Unavailable

INTERCEPT = "intercept"
MOST_PRODUCTS = 150_000_000  # rows times pairs of random terms: about 2 GB


@dataclass(frozen=True)
class Grouping:
    """Something sampled, such as listeners, with the terms in which its levels differ.

    `levels` has each row's level. `terms` has the values of each uncorrelated intercept or slope.
    """

    name: str
    levels: ArrayLike
    terms: Mapping[str, ArrayLike] = field(default_factory=lambda: {INTERCEPT: 1})


class RandomEffects:
    """The matrix `Z`, with each term scaled to a root mean square of 1."""

    def __init__(self, groupings: Sequence[Grouping], rows: int) -> None:
        levels = [np.unique(each.levels, return_inverse=True)[1] for each in groupings]
        self.counts = [int(level.max()) + 1 for level in levels]
        owner = [place for place, each in enumerate(groupings) for _ in each.terms]
        self.names = [
            each.name if term == INTERCEPT else f"{each.name}:{term}"
            for each in groupings
            for term in each.terms
        ]
        if rows * len(owner) * (len(owner) + 1) / 2 > MOST_PRODUCTS:
            raise Unavailable("The model has too many random slopes for so many rows. Drop some.")
        values = np.empty((len(owner), rows))
        for place, term in enumerate(term for each in groupings for term in each.terms.values()):
            values[place] = term
        self.units = np.sqrt(np.mean(values**2, axis=1))
        if not self.units.all():
            raise Unavailable(f"The slope {self.names[self.units.argmin()]} is zero in every row.")
        values /= self.units[:, None]

        sizes = [self.counts[place] for place in owner]
        self.term = np.repeat(np.arange(len(owner)), sizes)  # of each effect
        self.starts = np.cumsum([0, *sizes])
        effects = np.array([levels[place] for place in owner]) + self.starts[:-1, None]
        self.matrix = _by_rows(values, effects, len(self.term))

        self._rows, self._columns, self._products = self._entries(levels, owner, values)
        self._diagonal = self._rows == self._columns
        pattern = Pattern(self._rows, self._columns, np.array(owner)[self.term])
        self._elimination = plan_elimination(pattern)

    def _entries(
        self, levels: list[Ints], owner: list[int], values: Floats
    ) -> tuple[Ints, Ints, csr_array]:
        """Where `Z' W Z` has entries, and what each row of data adds to them at a weight of 1."""
        cells = {
            (a, b): np.unique(levels[a] * self.counts[b] + levels[b], return_inverse=True)
            for a, b in combinations_with_replacement(range(len(levels)), 2)
        }
        pairs = list(combinations_with_replacement(range(len(owner)), 2))
        products = np.empty((len(pairs), values.shape[1]))
        entry = np.empty(products.shape, np.int32)
        rows, columns, entries = [], [], 0
        for place, (a, b) in enumerate(pairs):
            keys, cell = cells[owner[a], owner[b]]
            rows.append(self.starts[a] + keys // self.counts[owner[b]])
            columns.append(self.starts[b] + keys % self.counts[owner[b]])
            products[place], entry[place] = values[a] * values[b], entries + cell
            entries += len(keys)
        return np.concatenate(rows), np.concatenate(columns), _by_rows(products, entry, entries)

    def cross_products(self, weights: Floats) -> Floats:
        """The entries of `Z' W Z`."""
        products: Floats = self._products.T @ weights
        return products

    def at(self, scales: Floats) -> "Scaled":
        """The effects at these scales, one for each term."""
        return Scaled(self, scales)

    def by_term(self, values: Floats) -> list[Floats]:
        """Splits an array with a row for each effect."""
        return np.split(values, self.starts[1:-1])


class Scaled:
    """`Z Λ` for one value of the scales."""

    def __init__(self, random: RandomEffects, scales: Floats) -> None:
        self._random = random
        self.scales = np.where(np.abs(scales) < 1e-9, 1e-9, scales)  # gradients divide by them
        self.of_effect = self.scales[random.term]
        self._of_entry = self.of_effect[random._rows] * self.of_effect[random._columns]

    def times(self, effects: Floats) -> Floats:
        """What these standardised effects add to each row."""
        added: Floats = self._random.matrix @ (self.of_effect * effects)
        return added

    def sums(self, values: Floats) -> Floats:
        """`Λ Z'` times a value for each row."""
        sums: Floats = self.of_effect * (self._random.matrix.T @ values)
        return sums

    def factorise(self, cross_products: Floats) -> "Precision":
        """Factorise `I + Λ Z' W Z Λ`."""
        return Precision(self, cross_products)


class Precision:
    """The factorised precision matrix of the standardised effects."""

    def __init__(self, scaled: Scaled, cross_products: Floats) -> None:
        self._scaled, self._random = scaled, scaled._random
        self._cross_products = cross_products
        values = cross_products * scaled._of_entry + self._random._diagonal
        self._factor = self._random._elimination.factorise(values)
        self.log_determinant = self._factor.log_determinant

    def solve(self, right: Floats) -> Floats:
        """The inverse times a vector or the columns of a matrix."""
        return self._factor.solve(right.reshape(len(right), -1)).reshape(right.shape)

    def slopes(self, *, in_weights: bool = False) -> tuple[Floats, Floats]:
        """The log determinant's slope in each scale and, if asked for, in each row's weight."""
        random, scales = self._random, self._scaled.scales
        slope = self._factor.inverse_entries() * self._scaled._of_entry * (2 - random._diagonal)
        share = slope * self._cross_products
        of_effect = np.bincount(random._rows, share) + np.bincount(random._columns, share)
        in_scales = np.bincount(random.term, of_effect) / scales
        return in_scales, random._products @ slope if in_weights else np.empty(0)


def _by_rows(values: Floats, columns: ArrayLike, width: int) -> csr_array:
    """A sparse matrix whose row `i` holds `values[:, i]` in `columns[:, i]`."""
    starts = np.arange(0, values.size + 1, len(values), dtype=np.int32)
    places = np.asarray(columns, np.int32).T.ravel()
    return csr_array((values.T.ravel(), places, starts), (values.shape[1], width))
