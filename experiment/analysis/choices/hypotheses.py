"""Families of tests: the weights of predictors, and the effects of a study's factors on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from experiment.analysis.choices.inference import Test
from experiment.analysis.choices.regression import ChoiceRegression, estimable
from experiment.analysis.choices.trials import Trials
from experiment.analysis.factors import Factor, factors_of
from experiment.analysis.report.words import spoken
from experiment.analysis.stats.jackknife import holm
from experiment.analysis.stats.least_squares import Floats
from experiment.errors import InputError
from experiment.measures.model import PUBLISHED, Equation, Model, make_model
from experiment.version import __version__
from experiment.words import counted, listed

ALPHA = 0.05
FEWEST_PAIRS_PER_TERM = 2
_MOST_AS_LEVELS = 3  # a column of numbers with more values than this gets a slope
# Our own guesses, for `power`: the effect of one SD of a predictor, and a factor's effect on that.
_WEIGHT, _DIFFERENCE = 0.3, 0.3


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


@dataclass(frozen=True)
class Weights:
    """The weights of some predictors, from the trials in which all of them have a value."""

    trials: Trials
    regression: ChoiceRegression
    names: list[str]
    from_columns: list[str]
    separated: list[str]

    @property
    def unit(self) -> str:
        """What one unit of a predictor adds to an option."""
        return _unit(self.trials)

    @cached_property
    def family(self) -> Family:
        """A test of each weight."""
        terms, published = self.regression.terms, PUBLISHED.equations["same_key"].slopes
        wanted = {
            name: (
                spoken(name),
                published.get(name, round(_WEIGHT / self.spread(name), 2)),
                terms[name],
            )
            for name in self.names
            if name not in self.separated
        }
        note = "A positive weight makes a pair count as more alike."
        tests = self.regression.tests(wanted) if wanted else []
        return Family("weights", "Weights of the predictors", self.unit, note, tests)

    def spread(self, name: str) -> float:
        """A predictor's SD."""
        return float(self._values(name).std()) or 1.0

    def _values(self, name: str) -> Floats:
        return self.regression.terms[name][:, : len(self.trials.prefixes)]

    def model(self) -> Model:
        """The weights as a measure, on which higher is more alike."""
        responses, weights = self.trials.responses, self.regression.weights
        slopes = {name: weights[name] for name in self.names}
        about: dict[str, str | int | float] = {
            **responses.origin,
            "task": responses.task,
            "unit": self.unit,
            "responses": len(self.trials),
            "data_sha256": responses.sha256,
            "melodylab": __version__,
        }
        if responses.participants:
            about["participants"] = responses.participants.n
        return make_model(
            {"all": Equation(weights.get("intercept", 0.0), slopes)},
            [rated.pair for rated in self.trials.heard],
            simulated=responses.simulated,
            about=about,
            columns=self.from_columns,
            seen={n: (self._values(n).min(), self._values(n).max()) for n in self.names},
        )


def _unit(trials: Trials) -> str:
    return "probits" if trials.units.pairs.shape[1] == 2 else "log odds"


def fit_weights(trials: Trials, predictors: Sequence[str], notes: list[str]) -> Weights | None:
    """Fit the named predictors or the default ones, and add to `notes` what was left out.

    Raises InputError if predictors were named and none can be fitted.
    """
    if not (names := list(predictors) or trials.default_predictors()):
        return None
    terms, from_columns = trials.terms(names)
    complete = ~np.isnan([*terms.values()]).any(axis=(0, 2))
    used = trials.where(complete)
    terms = used.baseline | {name: values[complete] for name, values in terms.items()}
    kept = estimable(terms) if complete.any() else []
    own = [name for name in kept if name not in used.baseline]
    pairs = len(np.unique(used.units.pairs[:, : len(used.prefixes)]))
    if not own or pairs < FEWEST_PAIRS_PER_TERM * len(own):
        reason = (
            f"No weights were fitted for {listed(names)}: too few pairs of melodies have values "
            "of them that differ. Name fewer or other predictors."
        )
        if predictors:
            raise InputError(f"{trials.responses.file_name}: {reason}")
        notes.append(reason)
        return None
    if lost := len(trials) - len(used):
        notes.append(f"Not in the weights, as a predictor has no value: {counted(lost, 'trial')}.")
    if fixed := [name for name in terms if name not in (*kept, *used.baseline)]:
        notes.append(f"No weight, as they are constant or follow from others: {listed(fixed)}.")
    regression = ChoiceRegression({name: terms[name] for name in kept}, used.chosen, used.units)
    if separated := [name for name in regression.separated if name in own]:
        notes.append(
            f"The data show separation: {listed(separated)} can predict some choices perfectly. "
            "Those weights have a direction but no sound size, and are not tested."
        )
    return Weights(used, regression, own, from_columns, separated)


def factor_families(
    trials: Trials,
    terms: Mapping[str, Floats],
    slopes: Mapping[str, tuple[str, Floats]],
    own_columns: Sequence[str],
    notes: list[str],
) -> list[Family]:
    """Tests whether the study's factors, groups and musical training change some slopes.

    `terms` is the model without them. `slopes` has the words and the values of each slope to
    test. `own_columns` are those of the task, which are no factors.
    """
    responses = trials.responses
    described = [name for name in responses.table.columns if name in own_columns]
    factors, remarks = factors_of(responses, responses.table.groups(described))
    notes += remarks
    tests: dict[bool, list[Test]] = {True: [], False: []}
    for factor in (each for each in factors if each.name not in own_columns):
        tests[factor.planned] += _factor_tests(trials, terms, slopes, factor, notes)
    unit = _unit(trials)
    families = (
        Family("planned", "Planned tests", unit, "The study file names these.", tests[True]),
        Family("exploratory", "Exploratory tests", unit, "These were not planned.", tests[False]),
    )
    return [family for family in families if family.tests]


def weight_factors(
    weights: Weights | None, own_columns: Sequence[str], notes: list[str]
) -> list[Family]:
    """Tests whether the study's factors, groups and musical training change each weight."""
    if not weights or weights.separated:
        return []
    terms = weights.regression.terms
    slopes = {name: (f"weight of {spoken(name)}", terms[name]) for name in weights.names}
    return factor_families(weights.trials, terms, slopes, own_columns, notes)


def _factor_tests(
    trials: Trials,
    terms: Mapping[str, Floats],
    slopes: Mapping[str, tuple[str, Floats]],
    factor: Factor,
    notes: list[str],
) -> list[Test]:
    if not (codes := list(_codes(trials, factor.name))):
        return []
    known = ~np.isnan(codes[0][2])
    model, wanted = dict(terms), {}
    for label, words, code in codes:
        model |= {f"{label}:{n}": code[:, None] * v for n, v in trials.baseline.items()}
        for name, (slope_words, values) in slopes.items():
            model[f"{label}:{name}"] = code[:, None] * values
            spread = 1 if set(np.unique(values)) <= {0, 1} else 2 * values.std()
            assumed = round(_DIFFERENCE / spread, 2) * factor.planned
            wanted[f"{label}:{name}"] = f"{slope_words}, {words}", assumed, values[known]
    model = {name: values[known] for name, values in model.items()}
    used = trials.where(known)
    regression = ChoiceRegression({n: model[n] for n in estimable(model)}, used.chosen, used.units)
    unsound = set(regression.separated)
    if untested := [name for name in wanted if name not in regression.terms or name in unsound]:
        notes.append(f"Not tested, as the data give no sound estimate: {listed(untested)}.")
    wanted = {name: wanted[name] for name in wanted if name not in untested}
    return regression.tests(wanted) if wanted else []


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
