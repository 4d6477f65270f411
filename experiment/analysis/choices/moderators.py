"""Tests whether a study's factors, groups and musical training change the slopes of a model."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, combinations, product
from typing import NamedTuple

import numpy as np

from experiment.analysis.choices.inference import Family, Test
from experiment.analysis.choices.regression import Wanted, tests_within_listeners
from experiment.analysis.choices.trials import Trials
from experiment.analysis.choices.weights import Weights
from experiment.analysis.factors import MOST_CROSSED, Factor, factors_of, study_of
from experiment.analysis.report.words import spoken
from experiment.analysis.results import PLANNED_TESTS
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables.responses import Responses
from experiment.words import listed

_MOST_AS_LEVELS = 3  # a column of numbers with more values than this gets a slope
_DIFFERENCE = 0.3  # that a factor makes: our own guess, for `power`


class Slopes(NamedTuple):
    """A model's `terms`, with the words and the values of each slope that a factor may change."""

    trials: Trials
    terms: Mapping[str, Floats]
    tested: Mapping[str, tuple[str, Floats]]


class _Code(NamedTuple):
    """One term of a factor, with its value in each trial: NaN for none."""

    name: str
    words: str
    values: Floats


def slopes_of(weights: Weights | None) -> list[Slopes]:
    """The weights, if there are sound ones."""
    if not weights or weights.separated:
        return []
    terms = weights.regression.terms
    tested = {name: (f"weight of {spoken(name)}", terms[name]) for name in weights.names}
    return [Slopes(weights.trials, terms, tested)]


def factor_families(
    models: Sequence[Slopes], responses: Responses, own_columns: Sequence[str], notes: list[str]
) -> list[Family]:
    """The planned tests and the exploratory ones. The task's `own_columns` are no factors."""
    if not models:
        if (study := study_of(responses)) and study.moderators:
            notes.append(f"Not tested, for want of a slope to change: {listed(study.moderators)}.")
        return []
    found, remarks = factors_of(responses, responses.table.groups(own_columns))
    notes += remarks
    factors = [each for each in found if each.name not in own_columns]
    # In order of name, so that a preregistered test keeps its name however the columns are ordered.
    crossed = sorted([each for each in factors if each.planned], key=lambda each: each.name)
    pairs = [(a, b) for a, b in combinations(crossed[:MOST_CROSSED], 2) if a.is_planned_with(b)]
    tests, planned = [], set[str]()
    for tested, slopes in product([*((each,) for each in factors), *pairs], models):
        tests += (own := _tests(slopes, tested, notes))
        planned |= {test.name for test in own if tested[0].planned}
    return by_plan(tests, planned, models[0].trials.unit)


def by_plan(tests: Sequence[Test], planned: Collection[str], unit: str) -> list[Family]:
    """The tests with the `planned` names as one family, and the rest as another."""
    named, rest = ([t for t in tests if (t.name in planned) == side] for side in (True, False))
    families = (
        Family("planned", PLANNED_TESTS, unit, "These were planned.", named),
        Family("exploratory", "Exploratory tests", unit, "These were not planned.", rest),
    )
    return [family for family in families if family.tests]


def _tests(slopes: Slopes, factors: Sequence[Factor], notes: list[str]) -> list[Test]:
    """How one factor changes each slope, or how that change differs with a second factor."""
    trials = slopes.trials
    of_each = [list(_codes(trials, factor.name)) for factor in factors]
    if not all(of_each):
        return []
    tested_codes = [_crossed(each) for each in product(*of_each)]
    codes = [*chain(*of_each), *tested_codes] if len(factors) > 1 else tested_codes
    known = ~np.isnan(codes[-1].values)
    columns = np.column_stack([np.ones(len(known)), *(code.values for code in codes)])[known]
    if len(factors) > 1 and (not known.any() or np.linalg.matrix_rank(columns) <= len(codes)):
        both = listed(factor.name for factor in factors)
        notes.append(f"The interaction of {both} was not tested: their levels do not all cross.")
        return []
    model, wanted = dict(slopes.terms), []
    for code, (name, (slope_words, values)) in product(codes, slopes.tested.items()):
        model[term := f"{code.name}:{name}"] = code.values[:, None] * values
        if any(code is each for each in tested_codes):
            spread = 1 if set(np.unique(values)) <= {-1, 0, 1} else 2 * values.std(axis=0).max()
            assumed = round(_DIFFERENCE / spread, 2) * factors[0].planned
            wanted.append(Wanted(term, f"{slope_words}, {code.words}", assumed, values[known]))
    for code in codes:  # last, so that they give way where only the lures have a label
        model |= {f"{code.name}:{n}": code.values[:, None] * v for n, v in trials.baseline.items()}
    model = {name: values[known] for name, values in model.items()}
    used = trials.where(known)
    tests = tests_within_listeners(model, used.baseline, used.chosen, used.units, wanted)
    tested = {test.name for test in tests}
    untested = [each.name for each in wanted if each.name not in tested]
    if untested and (len(factors) > 1 or not factors[0].label):
        notes.append(f"The design cannot show these effects: {listed(untested)}.")
    return tests


def _crossed(codes: Sequence[_Code]) -> _Code:
    names, words, values = zip(*codes, strict=True)
    return _Code(":".join(names), ", by ".join(words), np.prod(values, axis=0))


def _codes(trials: Trials, column: str) -> Iterator[_Code]:
    """A factor's terms, with their words: one SD of a number, or each level against the first."""
    responses, labels = trials.responses, trials.labels(column)
    levels = sorted(set(labels) - {""})
    if responses.is_numeric(column):
        values = responses.numbers(column, strict=False)[trials.rows]
        if len(np.unique(values[~np.isnan(values)])) > _MOST_AS_LEVELS:
            standardised = (values - np.nanmean(values)) / np.nanstd(values)
            yield _Code(column, f"for each SD of {spoken(column)}", standardised)
            return
        levels.sort(key=lambda level: np.nan_to_num(values[labels == level][0], nan=np.inf))
    for level in levels[1:]:
        words = f"{spoken(column)} {level} minus {levels[0]}"
        yield _Code(f"{column}={level}", words, np.where(labels == "", np.nan, labels == level))
