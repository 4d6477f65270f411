"""What every measure provides. docs/extending.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from math import isfinite
from numbers import Real
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from experiment.errors import InputError
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.tunes import Floats, Scores, Tunes
from experiment.music.melody import Melody

# Calls a function with each tune's number, and stacks the results. It shows the progress.
EachTune = Callable[[Callable[[int], Floats]], Floats]


class _Values(NamedTuple):
    similarity: float
    parts: dict[str, float]


class Result(_Values):
    """A pair's `similarity`, and the `parts` that it was made of.

    `caution` is empty, or a sentence that says why the similarity should not be trusted.
    """

    caution = ""


class Measure(ABC):
    """A way to score the similarity of two melodies.

    A new measure needs a `name`, a `meaning` and `compare`. Search and the matrix then loop over
    `compare`, unless the measure has a faster `score`.
    """

    name: str
    meaning: str
    parts: Mapping[str, str] = MappingProxyType({})  # each part's meaning; all are predictors
    scale: tuple[float, float] | None = (0, 1)
    symmetric = False  # True if the order of the two melodies never matters
    applies_to_any_pair = True  # False if it describes only variants of a standard
    thread_safe = False  # True if several threads may call it at once
    simulated = False  # True if it was fitted on simulated ratings
    limits = "Use another measure."  # what to say of pairs that it does not apply to

    @abstractmethod
    def compare(self, pair: Pair) -> Result:
        """Score one pair. Raises OutOfRange, with the reason, if the measure does not apply."""

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        """What `compare` gives for the query and each tune, with NaN where it does not apply."""
        similarity = np.full(len(tunes), np.nan)
        parts: dict[str, Floats] = {name: similarity.copy() for name in self.parts}
        for number, tune in enumerate(tunes.derived(Tunes.melodies)):
            with suppress(OutOfRange):
                similarity[number], values = self.compare(Pair(query, tune))
                for name in parts:
                    parts[name][number] = values[name]
        return similarity, parts

    def rank(self, query: Melody, tunes: Tunes, top: int) -> Floats:
        """The scores that search sorts by. Tunes outside the best `top` may be left as NaN."""
        return self.score(query, tunes)[0]

    def search_notes(self, query: Melody, hits: Iterable[Melody]) -> list[str]:
        """What a user should know about the scores of a search that found these tunes."""
        return []

    def matrix(self, tunes: Tunes, each_tune: EachTune) -> Floats:
        """The similarity of every pair. Where order matters, it is the mean of both orders."""

        def row(number: int) -> Floats:
            with suppress(OutOfRange):
                return self.score(tunes.melody(number), tunes)[0]
            return np.full(len(tunes), np.nan)

        scores = each_tune(row)
        return (scores + scores.T) / 2


class VectorisedMeasure(Measure):
    """A measure that scores many tunes at once. One pair is then a collection of one tune."""

    thread_safe = True

    @abstractmethod
    def score(self, query: Melody, tunes: Tunes) -> Scores:
        """The similarity of the query to each tune, with NaN where the measure does not apply."""

    def compare(self, pair: Pair) -> Result:
        similarity, parts = self.score(
            pair.standard.with_key(pair.key), Tunes.of([pair.comparison])
        )
        if np.isnan(similarity[0]):
            raise OutOfRange(self.limits)
        return Result(float(similarity[0]), {name: float(v[0]) for name, v in parts.items()})


class FunctionMeasure(Measure):
    """A user's function of two melodies, which returns a number."""

    meaning = "A function of your own."
    scale = None

    def __init__(self, function: Callable[[Melody, Melody], float]) -> None:
        self.function = function
        self.name = getattr(function, "__name__", "function").strip("<>")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FunctionMeasure) and other.function == self.function

    def __hash__(self) -> int:
        return hash(self.name)

    def compare(self, pair: Pair) -> Result:
        value = self.function(pair.standard, pair.comparison)
        if not isinstance(value, Real | np.bool_):
            raise InputError(f"{self.name} returned {value!r:.60}. A measure must return a number.")
        if not isfinite(value):
            raise OutOfRange(f"It returned {value} for this pair.")
        return Result(float(value), {})
