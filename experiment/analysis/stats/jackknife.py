"""Intervals that hold for new listeners and new standards: the two-way cluster jackknife.

An estimate is computed again without each standard, and without each listener. The spread of the
first set shows the error that comes from having sampled the standards, and that of the second the
error from the listeners. Both hold the trial noise, so it is taken off once (Cameron, Gelbach and
Miller, 2011; MacKinnon, Nielsen and Webb, 2024). Nothing is assumed about how slopes differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from experiment.analysis.stats.least_squares import Floats, Ints, Sweep, augmented
from experiment.analysis.stats.regression import Interval
from experiment.analysis.stats.sample import first_of_each, renumbered, with_intercept

FEWEST_STANDARDS = 4  # with fewer, an interval over standards is too wide to say anything


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, and the two-sided p value of the test that it is zero."""

    estimate: float
    standard_error: float
    df: float
    interval: Interval
    p: float

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval is above or below zero, and 0 if it holds zero."""
        return (self.interval[0] > 0) - (self.interval[1] < 0)


@dataclass(frozen=True)
class Clusters:
    """Each row's listener and standard, as numbers from 0.

    Where melodies are compared with each other, `second` numbers each row's other melody among
    the standards, so that leaving out a melody leaves out all its pairs. It is -1 for none.
    """

    listener: Ints
    standard: Ints
    second: Ints | None = None

    @cached_property
    def listeners(self) -> csr_array:
        """A row for each listener, with a 1 for each of their ratings."""
        return membership(self.listener)

    @cached_property
    def standards(self) -> csr_array:
        """A row for each standard, with a 1 for each of its ratings."""
        if self.second is None:
            return membership(self.standard)
        return membership(np.column_stack([self.standard, self.second]))

    @cached_property
    def _cell(self) -> Ints:
        both = self.listener * (self.standard.max() + 1) + self.standard
        return np.unique(both, return_inverse=True)[1]

    def trial_variance(self, influence: Floats, information: Floats) -> Floats:
        """The variance that both jackknifes count: that of listeners' cells of one standard,
        beyond what the listener and the standard explain.
        """
        cells, first = membership(self._cell), first_of_each(self._cell)
        sums, sizes = cells @ influence, cells @ information
        left, spare = sums.copy(), len(first) + 1
        for group in renumbered(self.listener[first]), renumbered(self.standard[first]):
            members = membership(group)
            left -= sizes * _ratio(members @ sums, members @ sizes)[group]
            spare -= members.shape[0]
        if spare < 1:  # one is nested in the other, so the larger variance holds the smaller
            return np.full(influence.shape[1], np.inf)
        variance: Floats = np.sum(left**2, axis=0) * len(first) / spare
        return variance


class Variances(NamedTuple):
    """The variance of some estimates by each jackknife, and the part that both of them count."""

    by_listeners: Floats
    by_standards: Floats
    by_trials: Floats
    listener_df: Floats | float
    standard_df: Floats | float

    @property
    def shared(self) -> Floats:
        """The trial variance, which cannot be more than either jackknife found."""
        return np.minimum(self.by_trials, np.minimum(self.by_listeners, self.by_standards))

    @property
    def total(self) -> Floats:
        return self.by_listeners + self.by_standards - self.shared

    @property
    def df(self) -> Floats:
        """Each side's degrees of freedom count by its variance, as in Cochran and Cox's t."""
        weighted = self.by_listeners / self.listener_df + self.by_standards / self.standard_df
        fewest = np.minimum(self.listener_df, self.standard_df)
        return np.maximum(_ratio(self.by_listeners + self.by_standards, weighted), fewest)

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% interval."""
        margin: Floats = stdtrit(self.df, 0.975) * np.sqrt(self.total)
        return margin

    def estimates(self, values: Floats) -> list[Estimate]:
        """The values that have these variances, each with its interval and p value."""
        errors, df = np.sqrt(self.total), self.df
        margins = self.margin + 1e-9  # so that rounding error is never an effect
        p = 2 * stdtr(df, -np.abs(values) / (errors + 1e-9))
        rows = zip(*(each.tolist() for each in (values, errors, df, margins, p)), strict=True)
        return [Estimate(b, e, d, (b - m, b + m), p) for b, e, d, m, p in rows]


@dataclass(frozen=True)
class Jackknife:
    """Estimates with their intervals, and the SD of each between listeners and standards."""

    estimates: list[Estimate]
    listener_sd: Floats
    standard_sd: Floats


def jackknife(
    values: Floats,
    without_listener: Floats,
    without_standard: Floats,
    influence: Floats,
    information: Floats,
    clusters: Clusters,
) -> Jackknife:
    """Intervals for any statistics. Each array has a column for each of them.

    `influence` is how far each row moves a statistic, and `information` is in proportion to the
    row's part in its variance. The `without_` arrays have a row for each cluster left out.
    """
    listeners = effective_count(clusters.listeners @ information)
    standards = effective_count(clusters.standards @ information)
    variances = Variances(
        _variance(without_listener - values),
        _variance(without_standard - values),
        clusters.trial_variance(influence, information),
        np.maximum(listeners - 1, 1),
        np.clip(standards - 1, 1, max(len(np.unique(clusters.standard)) - 1, 1)),
    )
    return Jackknife(
        variances.estimates(values),
        np.sqrt((variances.by_listeners - variances.shared) * listeners),
        np.sqrt((variances.by_standards - variances.shared) * standards),
    )


def regression(
    x: Floats, y: Floats, weights: Floats, clusters: Clusters, contrasts: Floats | None = None
) -> Jackknife:
    """Weighted least squares of `y` on an intercept and the columns of `x`.

    The result is for each coefficient, the intercept first, or for each row of `contrasts`, which
    weights them.
    """
    contrasts = np.eye(x.shape[1] + 1) if contrasts is None else contrasts
    rows = _weighted(x, y, weights)
    products = rows.T @ rows
    coefficients = Sweep(products[None]).include().coefficients[0]

    def without_each(members: csr_array) -> Floats:
        if members.shape[0] == 1:
            return np.atleast_2d(contrasts @ coefficients)
        own = (rows[places] for places in np.split(members.indices, members.indptr[1:-1]))
        others = Sweep(products - np.array([each.T @ each for each in own]))
        # A slope that the others cannot show is taken as zero, which only widens its interval.
        return others.include().coefficients @ contrasts.T

    parts = weights_in_estimates(x, weights, contrasts)
    residuals = y - with_intercept(x) @ coefficients
    return jackknife(
        contrasts @ coefficients,
        without_each(clusters.listeners),
        without_each(clusters.standards),
        parts * residuals[:, None],
        parts**2,
        clusters,
    )


def weights_in_estimates(x: Floats, weights: Floats, contrasts: Floats) -> Floats:
    """The weight of each rating (rows) in each contrast (columns) that `regression` estimates."""
    rows = _weighted(x, np.zeros(len(x)), weights)
    inverse = Sweep((rows.T @ rows)[None]).include().inverse[0]
    parts: Floats = (
        with_intercept(x) @ (inverse @ contrasts.T) * (weights / weights.mean())[:, None]
    )
    return parts


def membership(groups: Ints) -> csr_array:
    """A row for each group, with a 1 for each trial in it.

    `groups` has a row for each trial, and its groups in one or more columns, with -1 for none.
    """
    groups = groups.reshape(len(groups), -1)
    trial, column = np.nonzero(groups >= 0)
    group = renumbered(groups[trial, column])
    counts = csr_array((np.ones(len(trial)), (group, trial)), shape=(group.max() + 1, len(groups)))
    return counts.sign()  # a same trial has one melody twice


def effective_count(sizes: Floats) -> Floats:
    """How many equal clusters these (rows) are worth, where a few carry most of an estimate."""
    return _ratio(sizes.sum(axis=0) ** 2, np.sum(sizes**2, axis=0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p values: the chance of any false finding among them stays at most 5%."""
    p = np.array(p_values, float)
    order = np.argsort(p)
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    adjusted: list[float] = p.tolist()
    return adjusted


def _weighted(x: Floats, y: Floats, weights: Floats) -> Floats:
    rows: Floats = augmented(x, y) * np.sqrt(weights / weights.mean())[:, None]
    return rows


def _variance(deviations: Floats) -> Floats:
    variance: Floats = np.sum(deviations**2, axis=0) * (1 - 1 / len(deviations))
    return variance


def _ratio(above: Floats, below: Floats) -> Floats:
    return above / np.maximum(below, 1e-300)
