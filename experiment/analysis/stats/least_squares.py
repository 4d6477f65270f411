"""Least squares and stepwise selection for many samples at once, by the sweep operator.

One fit, the jackknife, the resampled selections and the folds of a cross-validation all use it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from experiment.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

TOLERANCE = 1e-9  # a predictor with less of its variance left than this is a sum of the others
NONE = -1


@dataclass(frozen=True)
class Rule:
    """A predictor enters with p below `enter`, and leaves with p above `remove`."""

    enter: float = 0.10
    remove: float = 0.15

    def __post_init__(self) -> None:
        if not 0 < self.enter <= self.remove <= 1:
            raise InputError(
                f"Stepwise selection cannot enter below p = {self.enter:g} and remove above "
                f"p = {self.remove:g}. Choose 0 < enter <= remove <= 1."
            )


def augmented(x: Floats, y: Floats) -> Floats:
    """Rows of [predictors, rating, 1]."""
    return np.column_stack([x, y, np.ones(len(y))])


def outer_products(x: Floats, y: Floats) -> Floats:
    """For each item, the products of its `augmented` row with itself."""
    rows = augmented(x, y)
    products: Floats = rows[:, :, None] * rows[:, None, :]
    return products


class Sweep:
    """A stack of regressions. `sums` holds, for each, the sum of its items' `outer_products`."""

    def __init__(self, sums: Floats) -> None:
        self.items = sums[:, -1, -1]
        self.means = sums[:, -1, :-1] / self.items[:, None]
        self._matrix = sums[:, :-1, :-1] - sums[:, :-1, -1:] * self.means[:, None, :]
        self.total = np.maximum(self._matrix[:, -1, -1], 0)
        self.inside = np.zeros((len(sums), sums.shape[1] - 2), bool)
        # Below these, a sum of squares is rounding error.
        self._floors = TOLERANCE * self._diagonal + 1e-13 * np.einsum("sii->si", sums)[:, :-1]

    @classmethod
    def of(cls, x: Floats, y: Floats, copies: int = 1) -> Self:
        """The regression of `y` on the columns of `x`, with no predictor entered yet."""
        rows = augmented(x, y)
        return cls(np.repeat((rows.T @ rows)[None], copies, axis=0))

    @property
    def _diagonal(self) -> Floats:
        diagonal: Floats = np.einsum("sii->si", self._matrix)
        return diagonal

    @property
    def residual(self) -> Floats:
        """The residual sum of squares. It is 0 for a fit that is exact but for rounding."""
        left = self._matrix[:, -1, -1]
        return np.where(left > self._floors[:, -1], left, 0)

    @property
    def df(self) -> Floats:
        """The residual degrees of freedom."""
        df: Floats = self.items - 1 - self.inside.sum(axis=1)
        return df

    @property
    def coefficients(self) -> Floats:
        """The intercept, then the slopes: 0 for a predictor that is not inside."""
        slopes = np.where(self.inside, self._matrix[:, :-1, -1], 0)
        intercept = self.means[:, -1] - (slopes * self.means[:, :-1]).sum(axis=1)
        return np.column_stack([intercept, slopes])

    @property
    def inverse(self) -> Floats:
        """The inverse of X'X, for the intercept and then the slopes."""
        both = self.inside[:, :, None] & self.inside[:, None, :]
        of_slopes = np.where(both, -self._matrix[:, :-1, :-1], 0)
        identity = np.broadcast_to(np.eye(self.inside.shape[1]), of_slopes.shape)
        uncentring = np.concatenate([-self.means[:, None, :-1], identity], axis=1)
        inverse: Floats = uncentring @ of_slopes @ uncentring.transpose(0, 2, 1)
        inverse[:, 0, 0] += 1 / self.items
        return inverse

    @property
    def standard_errors(self) -> Floats:
        """Those of `coefficients`, if the items are independent."""
        variances = np.einsum("sii->si", self.inverse) * (self.residual / self.df)[:, None]
        errors: Floats = np.sqrt(variances)
        return errors

    @property
    def can_enter(self) -> Bools:
        """Whether each predictor is outside, adds something new, and leaves a degree of freedom."""
        has_variance = self._diagonal[:, :-1] > self._floors[:, :-1]
        allowed: Bools = ~self.inside & has_variance & (self.df >= 2)[:, None]
        return allowed

    def include(self, wanted: Bools | bool = True) -> Self:
        """Enters the wanted predictors in turn, passing over any that adds nothing new."""
        wanted = np.broadcast_to(wanted, self.inside.shape)
        for place in range(self.inside.shape[1]):
            self._toggle(np.where(wanted[:, place] & self.can_enter[:, place], place, NONE))
        return self

    def select(self, rule: Rule) -> list[tuple[Ints, Ints]]:
        """Stepwise selection. Gives, for each round, the predictor that entered and that left."""
        rounds = []
        going = np.ones(len(self.items), bool)
        for _ in range(self.inside.shape[1] * 4):  # only p values that tie could go round for ever
            going &= self.residual > self._floors[:, -1]
            best, p = self._entry()
            going &= p < rule.enter
            if not going.any():
                break
            self._toggle(entered := np.where(going, best, NONE))
            worst, p = self._removal()
            self._toggle(left := np.where(going & (p > rule.remove), worst, NONE))
            rounds.append((entered, left))
        return rounds

    def _changes(self, among: Bools) -> Floats:
        """How much the residual sum of squares moves when each predictor enters or leaves."""
        pivots = np.where(among, np.abs(self._diagonal[:, :-1]), 1)
        return self._matrix[:, :-1, -1] ** 2 / pivots

    def _entry(self) -> tuple[Ints, Floats]:
        among = self.can_enter
        gains = np.where(among, self._changes(among), -1)
        gain = gains.max(axis=1)
        best = (gains >= gain[:, None] * (1 - TOLERANCE)).argmax(axis=1)  # of a tie, the first
        return best, np.where(gain > 0, _p_value(gain, self.residual - gain, self.df - 1), 1)

    def _removal(self) -> tuple[Ints, Floats]:
        losses = np.where(self.inside, self._changes(self.inside), np.inf)
        return losses.argmin(axis=1), _p_value(losses.min(axis=1), self.residual, self.df)

    def _toggle(self, places: Ints) -> None:
        """Moves one predictor of each regression in or out; NONE leaves a regression alone."""
        samples = np.flatnonzero(places != NONE)
        places, each = places[samples], np.arange(len(samples))
        matrix = self._matrix[samples]
        row, pivot = matrix[each, places], matrix[each, places, places]
        matrix -= row[:, :, None] * (row / pivot[:, None])[:, None, :]
        matrix[each, places] = matrix[each, :, places] = row / np.abs(pivot)[:, None]
        matrix[each, places, places] = -1 / pivot
        self._matrix[samples] = matrix
        self.inside[samples, places] ^= True


def _p_value(change: Floats, residual: Floats, df: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        p: Floats = fdtrc(1, df, change * df / np.maximum(residual, 0))
    return p
