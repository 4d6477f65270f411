"""The weights of predictors, from choices: their tests, and the measure that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from experiment.analysis.choices.inference import Family
from experiment.analysis.choices.regression import ChoiceRegression, Wanted, estimable
from experiment.analysis.choices.trials import Trials, has_values
from experiment.analysis.report.words import spoken
from experiment.analysis.results import about_data
from experiment.analysis.stats.least_squares import Floats
from experiment.errors import InputError
from experiment.measures.model import PUBLISHED, Equation, Model, make_model
from experiment.words import counted, listed

FEWEST_PAIRS_PER_TERM = 2
_OWN_SHARE = 0.1  # of its variance, which a default predictor needs beyond the earlier ones
_WEIGHT = 0.3  # for one SD of a predictor: our own guess, for `power`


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
        return self.trials.unit

    @cached_property
    def family(self) -> Family:
        """A test of each weight."""
        terms, published = self.regression.terms, PUBLISHED.equations["same_key"].slopes
        wanted = [
            Wanted(
                name,
                spoken(name),
                published.get(name, round(_WEIGHT / self.spread(name), 2)),
                terms[name],
            )
            for name in self.names
            if name not in self.separated
        ]
        note = "A positive weight makes a pair count as more alike."
        tests = self.regression.tests(wanted)
        return Family("weights", "Weights of the predictors", self.unit, note, tests)

    @cached_property
    def alone(self) -> Family:
        """A test of each predictor by itself, which shows those that hide behind each other."""
        tests, terms = [], self.regression.terms
        for name in self.names if len(self.names) > 1 else ():
            own = {n: terms[n] for n in terms if n == name or n not in self.names}
            regression = replace(self.regression, terms=own)
            if not regression.separated:
                tests += regression.tests([Wanted(name, spoken(name), 0.0, terms[name])])
        tests = [replace(test, name=f"{test.name} alone") for test in tests]
        note = "Each is from a model that has no other predictor."
        return Family("weights_alone", "Each predictor alone", self.unit, note, tests)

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
            **about_data(responses),
            "task": responses.task,
            "unit": self.unit,
            "responses": len(self.trials),
        }
        return make_model(
            {"all": Equation(weights.get("intercept", 0.0), slopes)},
            [rated.pair for rated in self.trials.heard],
            simulated=responses.simulated,
            about=about,
            columns=self.from_columns,
            seen={n: (self._values(n).min(), self._values(n).max()) for n in self.names},
        )


def usable_terms(
    trials: Trials, terms: dict[str, Floats], *, named: bool
) -> tuple[Trials, dict[str, Floats]]:
    """The trials in which every term has a value, and there the terms that can be estimated.

    Predictors that the user has not `named` are left out if they add little to earlier ones.
    """
    complete = has_values(np.dstack([*terms.values()]))
    used = trials.where(complete)
    terms = used.baseline | {name: values[complete] for name, values in terms.items()}
    kept = estimable(terms, 0 if named else _OWN_SHARE, len(used.baseline)) if len(used) else []
    return used, {name: terms[name] for name in kept}


def fit_weights(trials: Trials, predictors: Sequence[str], notes: list[str]) -> Weights | None:
    """Fit the named predictors or the default ones, and add to `notes` what was left out.

    Raises InputError if predictors were named and none can be fitted.
    """
    if not (names := list(predictors) or trials.default_predictors()):
        return None
    terms, from_columns = trials.terms(names)
    used, kept = usable_terms(trials, terms, named=bool(predictors))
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
    if fixed := [name for name in terms if name not in kept]:
        notes.append(f"Left out, as they hardly vary or repeat other predictors: {listed(fixed)}.")
    regression = ChoiceRegression(kept, used.chosen, used.units)
    if separated := [name for name in regression.separated if name in own]:
        notes.append(
            f"The data show separation: {listed(separated)} can predict some choices perfectly. "
            "Those weights have a direction but no sound size, and are not tested."
        )
    return Weights(used, regression, own, from_columns, separated)
