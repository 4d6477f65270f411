"""One condition's ratings as arrays: what every statistic here starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from experiment.analysis.stats.least_squares import Floats, Ints


class Unavailable(Exception):
    """The data do not allow a statistic. The message says why, and the rest is still computed."""


@dataclass(frozen=True)
class Sample:
    """Participants and items are numbered from 0, without gaps."""

    names: tuple[str, ...]  # of the predictors
    rating: Floats
    participant: Ints
    item: Ints
    codes: Floats  # one row for each rating, one column for each predictor

    @cached_property
    def per_item(self) -> Ints:
        """The number of ratings of each item."""
        return np.bincount(self.item)

    @property
    def items(self) -> int:
        """The number of items."""
        return len(self.per_item)

    @property
    def participants(self) -> int:
        """The number of participants."""
        return int(self.participant.max()) + 1

    @cached_property
    def y(self) -> Floats:
        """Each item's mean rating."""
        return means_by(self.item, self.rating)

    @cached_property
    def x(self) -> Floats:
        """Each item's predictors; their mean, where its transpositions differ in one."""
        columns = [means_by(self.item, column) for column in self.codes.T]
        return np.array(columns).reshape(len(self.names), self.items).T

    def on(self, names: tuple[str, ...] | list[str]) -> Self:
        """The same ratings with only these predictors."""
        places = [self.names.index(name) for name in names]
        return replace(self, names=tuple(names), codes=self.codes[:, places])


def means_by(group: Ints, values: Floats) -> Floats:
    """The mean of each group, for groups without gaps."""
    return np.bincount(group, values) / np.bincount(group)


def renumbered(numbers: Ints) -> Ints:
    """The same groups in the same order, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def first_of_each(group: Ints) -> Ints:
    """A row of each group, for groups without gaps."""
    return np.unique(group, return_index=True)[1]


def with_intercept(x: Floats) -> Floats:
    """The predictors after a column of ones."""
    return np.column_stack([np.ones(len(x)), x])


def varies(values: Floats) -> bool:
    """Whether the values differ by more than rounding error."""
    return bool(np.ptp(values) > 1e-9 * max(1.0, np.abs(values).max()))


def by_term(names: tuple[str, ...] | list[str], values: Floats) -> dict[str, float]:
    """Names the values of an intercept and its slopes."""
    return dict(zip(("intercept", *names), values.tolist(), strict=True))
