"""Intervals for statistics of choices, which hold for new listeners and new melodies.

The method is the two-way jackknife of `stats.jackknife`, with two changes. The trial noise of a
choice is known from its chance, so it is not estimated. And a trial may have three melodies.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from experiment.analysis.stats.jackknife import (
    Estimate,
    Variances,
    effective_count,
    holm,
    membership,
)
from experiment.analysis.stats.least_squares import Bools, Floats, Ints

ALPHA = 0.05


@dataclass(frozen=True)
class Units:
    """What was sampled in each trial. The jackknife leaves out each listener and each melody.

    `melodies` has a column for each sampled melody of a trial, and `noun` says what they are.
    They are `general` if new melodies are like them, and not just new trials of the same ones.
    `pairs` numbers the pair of melodies that each option of a trial stands for, or is -1.
    """

    listener: Ints
    melodies: Ints
    pairs: Ints
    noun: str
    general: bool

    def where(self, kept: Bools) -> Self:
        """The units of these trials."""
        arrays = {name: getattr(self, name)[kept] for name in ("listener", "melodies", "pairs")}
        return replace(self, **arrays)

    @cached_property
    def members(self) -> tuple[csr_array, csr_array]:
        """The trials of each listener, and those of each melody."""
        return membership(self.listener), membership(self.melodies)

    @property
    def scope(self) -> str:
        """A sentence on what the intervals are about."""
        listeners, melodies = (each.shape[0] for each in self.members)
        whom = "new listeners" if listeners > 1 else "this one listener"
        if self.general:
            return f"The tests hold for {whom} and new {self.noun} like these {melodies:,}."
        return f"The tests hold for {whom}, but only for the melodies that were used."

    def estimate(
        self, statistic: Callable[[Floats], Floats], rows: Floats | csr_array, noise: Floats
    ) -> list[Estimate]:
        """Some statistics with their intervals.

        `statistic` takes the column sums of `rows`, which has a row for each trial, and does so
        for many such sums at once. `noise` is the variance that each trial adds to each statistic.
        """
        total = np.asarray(rows.sum(axis=0))
        values, by_trials = statistic(total[None])[0], noise.sum(axis=0) + 1e-18

        def spread(members: csr_array) -> Floats:
            own = members @ rows
            without = statistic(total - (own.toarray() if isinstance(own, csr_array) else own))
            variance: Floats = np.sum((without - values) ** 2, axis=0) * (1 - 1 / len(without))
            return variance

        def side(members: csr_array, floor: Floats) -> tuple[Floats, Floats | float]:
            """A jackknife's variance and df. It counts the `floor` once for each group that a
            trial is in, so all but one of those are taken off.
            """
            if members.shape[0] < 2:
                return floor, 1e6
            times = members.nnz / members.shape[1]
            df = np.maximum(effective_count(members @ noise / by_trials) - 1, 1)
            return floor + np.maximum(spread(members) - times * floor, 0), df

        by_sets = by_trials
        if self.melodies.ndim > 1 and self.melodies.shape[1] > 1:
            sets = np.unique(np.sort(self.melodies, axis=1), axis=0, return_inverse=True)[1]
            by_sets = side(membership(sets), by_trials)[0]
        by_listeners, listener_df = side(self.members[0], by_trials)
        by_melodies, melody_df = side(self.members[1], by_sets)
        variances = Variances(by_listeners, by_melodies, by_trials, listener_df, melody_df)
        return variances.estimates(values)


@dataclass(frozen=True)
class Test:
    """One estimate that is compared with zero, with what `power` needs to know of it.

    `words` name it in a sentence, and `assumed` is its size if the user assumes none. `moves` is
    how far it moves when an option of a trial becomes one unit more attractive, and `slope_of` is
    the term whose slope listeners and melodies may differ in.
    """

    name: str
    words: str
    estimate: Estimate
    assumed: float
    units: Units
    noise: Floats
    moves: Floats
    slope_of: Floats


@dataclass(frozen=True)
class Family:
    """Tests whose p values are adjusted together. `key` names it in JSON."""

    key: str
    title: str
    unit: str
    note: str
    tests: list[Test]

    @cached_property
    def adjusted(self) -> list[float]:
        """Holm's p values."""
        return holm([test.estimate.p for test in self.tests])

    @property
    def found(self) -> list[Test]:
        """The tests that are significant after the adjustment, the clearest first."""
        clear = (test for test, p in zip(self.tests, self.adjusted, strict=True) if p < ALPHA)
        return sorted(clear, key=lambda test: test.estimate.p)

    def figures(self) -> dict[str, dict[str, Any]]:
        """Each test as plain values."""
        pairs = zip(self.tests, self.adjusted, strict=True)
        return {test.name: vars(test.estimate) | {"p_holm": p} for test, p in pairs}


def transformed(
    estimate: Estimate, function: Callable[[float], float]
) -> tuple[float, float, float]:
    """An estimate and the ends of its interval on another scale."""
    low, high = estimate.interval
    return float(function(estimate.estimate)), float(function(low)), float(function(high))
