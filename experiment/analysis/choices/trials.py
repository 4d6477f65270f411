"""The trials of any choice task, as options that each stand for a pair of melodies.

A listener picks the pair that is most alike: the standard with one of two comparisons, or the two
melodies that stay together in a triad. "Same" is the choice of a trial's pair over no pair at all.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from experiment.analysis.choices.inference import Units
from experiment.analysis.factors import MOST_LEVELS
from experiment.analysis.stats.jackknife import FEWEST_STANDARDS
from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.sample import renumbered
from experiment.analysis.tables.rated_pairs import RatedPair
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tables.variables import pair_values
from experiment.design.columns import TABLE_PREDICTORS
from experiment.errors import InputError
from experiment.files.rows import column_key
from experiment.measures.measure import Measure
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import (
    FREE_PAIR_PREDICTORS,
    MULTI_CHANGE_PREDICTORS,
    PAPER_PREDICTORS,
    PREDICTORS,
    check_predictors,
)
from experiment.measures.regression import Regression
from experiment.words import listed

MOST_TERMS = 20
_MOST_UNCODED = 0.1  # the share of pairs that the paper's predictors may leave out, by default


def sampled(listener: Ints, melodies: Ints, trial: Ints, pairs: Ints, noun: str) -> Units:
    """The units of some trials. With too few melodies, the distinct trials stand in for them."""
    if len(np.unique(melodies)) >= FEWEST_STANDARDS:
        return Units(listener, melodies, pairs, noun, general=True)
    return Units(listener, trial, pairs, "trials", general=False)


def has_values(values: Floats) -> Bools:
    """Which trials have every value, of an array by trial, option and predictor."""
    return np.asarray(~np.isnan(values).any(axis=(1, 2)))


@dataclass(frozen=True)
class Trials:
    """Some of a table's rows. Arrays have a row for each, and most a column for each option.

    `pairs` is empty if the table has no notes. `baseline` has the terms that every model holds,
    such as a liking for the first option. Each option that is a pair has a prefix, with which
    the names of the columns about it begin.
    """

    responses: Responses
    rows: Ints
    chosen: Ints
    units: Units
    pairs: Sequence[RatedPair]
    prefixes: tuple[str, ...]
    baseline: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, kept: Bools) -> Self:
        """These of the trials."""
        return replace(
            self,
            rows=self.rows[kept],
            chosen=self.chosen[kept],
            units=self.units.where(kept),
            baseline={name: values[kept] for name, values in self.baseline.items()},
        )

    @property
    def unit(self) -> str:
        """The scale of a regression on these trials."""
        return "probits" if self.units.pairs.shape[1] == 2 else "log odds"

    @property
    def heard(self) -> list[RatedPair]:
        """The distinct pairs of these trials."""
        places = np.unique(self.units.pairs[:, : len(self.prefixes)]).tolist()
        return [self.pairs[place] for place in places if self.pairs]

    def default_predictors(self) -> list[str]:
        """The paper's predictors if they describe the pairs, and else the parts of alignment."""
        if not (pairs := self.heard):
            return []
        uncoded = [
            not rated.changes or np.isnan(pair_values([rated], "pitch_distance")[0])
            for rated in pairs
        ]
        if np.mean(uncoded) > _MOST_UNCODED:
            return list(FREE_PAIR_PREDICTORS)
        several = any(len(rated.changes.places) > 1 for rated in pairs if rated.changes)
        return [*PAPER_PREDICTORS, *MULTI_CHANGE_PREDICTORS * several]

    def terms(self, names: Sequence[str]) -> tuple[dict[str, Floats], list[str]]:
        """The values of these predictors, with NaN for none, and which terms come from columns.

        A column of text gives a term such as "kind=rhythm" for each level but the first.
        """
        known = {column_key(name): name for name in PREDICTORS}
        terms: dict[str, Floats] = {}
        from_columns: list[str] = []
        for given in names:
            name = known.get(column_key(given), given)
            if (columns := self._columns(name)) and not (name in TABLE_PREDICTORS and self.pairs):
                own = self._of_columns(name, columns)
                terms |= own
                from_columns += own
            else:
                self._check_predictor(name)
                terms[name] = self._by_option(pair_values(self.heard, name))
        if len(terms) > MOST_TERMS:
            raise InputError(f"That is over {MOST_TERMS} predictors, the limit. Name fewer.")
        return terms, from_columns

    def similarity(self, measure: Measure) -> Floats:
        """What a measure gives for each option, with NaN where it does not apply."""
        if not self.pairs:
            raise InputError(_no_notes(self.responses, "A measure"))
        names = measure.model.columns if isinstance(measure, Regression) else ()
        columns = [self._term(name)[:, : len(self.prefixes)] for name in names]
        cases = np.stack([self.units.pairs[:, : len(self.prefixes)], *columns], axis=2)
        distinct, place = np.unique(cases.reshape(-1, cases.shape[2]), axis=0, return_inverse=True)
        values = np.full(len(distinct), np.nan)
        for number, (pair, *own) in enumerate(distinct.tolist()):
            given = [dict(zip(names, own, strict=True))] * bool(names)
            with suppress(OutOfRange):
                values[number] = measure.compare(self.pairs[int(pair)].pair, *given).similarity
        return self._padded(values[place].reshape(len(self), -1))

    def _term(self, term: str) -> Floats:
        """One term of a model that was fitted on columns."""
        name, _, level = term.partition("=")
        if not (columns := self._columns(name)):
            needed = listed(f"{prefix}{name}" for prefix in self.prefixes)
            raise InputError(f"The model needs {needed}, which {self.responses.file_name} lacks.")
        if not level:
            return self._padded(np.column_stack([self._numbers(column) for column in columns]))
        labels = np.column_stack([self.labels(column) for column in columns])
        return self._padded(np.where(labels == "", np.nan, labels == level))

    def labels(self, column: str) -> np.ndarray:
        """Each trial's text in a column."""
        texts, codes = self.responses.levels(column)
        labels: np.ndarray = np.array(texts, object)[codes[self.rows]]
        return labels

    def _numbers(self, column: str) -> Floats:
        return self.responses.numbers(column)[self.rows]

    def _columns(self, name: str) -> list[str]:
        found = [self.responses.find(f"{prefix}{name}") for prefix in self.prefixes]
        return [column for column in found if column] if all(found) else []

    def _of_columns(self, name: str, columns: list[str]) -> dict[str, Floats]:
        if all(map(self.responses.is_numeric, columns)):
            return {name: self._term(name)}
        levels = sorted({label for column in columns for label in self.labels(column)} - {""})
        if not 2 <= len(levels) <= MOST_LEVELS:
            raise InputError(
                f"As a predictor, {name} needs numbers, or 2 to {MOST_LEVELS} different texts."
            )
        return {f"{name}={level}": self._term(f"{name}={level}") for level in levels[1:]}

    def _check_predictor(self, name: str) -> None:
        try:
            check_predictors([name])
        except InputError as error:
            columns = listed(f"{prefix}{name[:40]}" for prefix in self.prefixes)
            raise InputError(f"{error} Or give its values in the table, as {columns}.") from None
        if not self.pairs:
            raise InputError(_no_notes(self.responses, name))

    def _by_option(self, of_heard: Floats) -> Floats:
        pairs = self.units.pairs[:, : len(self.prefixes)]
        return self._padded(of_heard[renumbered(pairs.ravel())].reshape(pairs.shape))

    def _padded(self, values: Floats) -> Floats:
        """With zeros for an option that is no pair."""
        return np.pad(values, [(0, 0), (0, self.units.pairs.shape[1] - values.shape[1])])


def _no_notes(responses: Responses, what: str) -> str:
    return (
        f"{what} is worked out from the melodies, and {responses.file_name} has only their names. "
        "Give each melody as note names or a file: in standard and comparison, or in a column such "
        "as a_notes beside a."
    )
