"""Tests whether a study's factors, groups and musical training change the slopes of a model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from experiment.analysis.choices.inference import Family, Test
from experiment.analysis.choices.regression import Wanted, tests_within_listeners
from experiment.analysis.choices.trials import Trials
from experiment.analysis.choices.weights import Weights
from experiment.analysis.factors import Factor, factors_of
from experiment.analysis.report.words import spoken
from experiment.analysis.stats.least_squares import Floats
from experiment.words import listed

_MOST_AS_LEVELS = 3  # a column of numbers with more values than this gets a slope
_DIFFERENCE = 0.3  # that a factor makes: our own guess, for `power`


class Slopes(NamedTuple):
    """A model's `terms`, with the words and the values of each slope that a factor may change."""

    trials: Trials
    terms: Mapping[str, Floats]
    tested: Mapping[str, tuple[str, Floats]]


def slopes_of(weights: Weights | None) -> list[Slopes]:
    """The weights, if there are sound ones."""
    if not weights or weights.separated:
        return []
    terms = weights.regression.terms
    tested = {name: (f"weight of {spoken(name)}", terms[name]) for name in weights.names}
    return [Slopes(weights.trials, terms, tested)]


def factor_families(
    models: Sequence[Slopes], own_columns: Sequence[str], notes: list[str]
) -> list[Family]:
    """The planned tests and the exploratory ones. The task's `own_columns` are no factors."""
    if not models:
        return []
    responses, unit = models[0].trials.responses, models[0].trials.unit
    factors, remarks = factors_of(responses, responses.table.groups(own_columns))
    notes += remarks
    tests: dict[bool, list[Test]] = {True: [], False: []}
    for factor in (each for each in factors if each.name not in own_columns):
        for slopes in models:
            tests[factor.planned] += _tests(slopes, factor, notes)
    families = (
        Family("planned", "Planned tests", unit, "The study file names these.", tests[True]),
        Family("exploratory", "Exploratory tests", unit, "These were not planned.", tests[False]),
    )
    return [family for family in families if family.tests]


def _tests(slopes: Slopes, factor: Factor, notes: list[str]) -> list[Test]:
    trials = slopes.trials
    if not (codes := list(_codes(trials, factor.name))):
        return []
    known = ~np.isnan(codes[0][2])
    model, wanted = dict(slopes.terms), []
    for label, words, code in codes:
        for name, (slope_words, values) in slopes.tested.items():
            model[f"{label}:{name}"] = code[:, None] * values
            spread = 1 if set(np.unique(values)) <= {-1, 0, 1} else 2 * values.std(axis=0).max()
            assumed = round(_DIFFERENCE / spread, 2) * factor.planned
            said = f"{slope_words}, {words}"
            wanted.append(Wanted(f"{label}:{name}", said, assumed, values[known]))
    for label, _, code in codes:  # last, so that they give way where only the lures have a label
        model |= {f"{label}:{name}": code[:, None] * v for name, v in trials.baseline.items()}
    model = {name: values[known] for name, values in model.items()}
    used = trials.where(known)
    tests = tests_within_listeners(model, used.baseline, used.chosen, used.units, wanted)
    tested = {test.name for test in tests}
    if (untested := [each.name for each in wanted if each.name not in tested]) and not factor.label:
        notes.append(f"The design cannot show these effects: {listed(untested)}.")
    return tests


def _codes(trials: Trials, column: str) -> Iterator[tuple[str, str, Floats]]:
    """A factor's terms, with their words: one SD of a number, or each level against the first."""
    responses, labels = trials.responses, trials.labels(column)
    levels = sorted(set(labels) - {""})
    if responses.is_numeric(column):
        values = responses.numbers(column, strict=False)[trials.rows]
        if len(np.unique(values[~np.isnan(values)])) > _MOST_AS_LEVELS:
            standardised = (values - np.nanmean(values)) / np.nanstd(values)
            yield column, f"for each SD of {spoken(column)}", standardised
            return
        levels.sort(key=lambda level: np.nan_to_num(values[labels == level][0], nan=np.inf))
    for level in levels[1:]:
        words = f"{spoken(column)} {level} minus {levels[0]}"
        yield f"{column}={level}", words, np.where(labels == "", np.nan, labels == level)
