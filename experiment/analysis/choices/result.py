"""What the results of the three choice tasks have in common."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from numpy.typing import ArrayLike

from experiment.analysis.choices.inference import Family, Test, Units
from experiment.analysis.choices.moderators import by_plan
from experiment.analysis.choices.weights import Weights
from experiment.analysis.report import drawing, words
from experiment.analysis.report.document import Block, Chart, Section, Table
from experiment.analysis.results import Result
from experiment.analysis.stats.least_squares import Ints
from experiment.analysis.stats.mixed import Grouping, MixedFit, fit_mixed_model
from experiment.analysis.stats.sample import Unavailable
from experiment.analysis.tables.responses import Responses
from experiment.errors import InputError
from experiment.measures.model import Model
from experiment.words import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED = 3  # tests in one sentence
JACKKNIFE_REFERENCE = (
    "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway "
    "clustering. Journal of Business & Economic Statistics, 29(2), 238–249."
)


@dataclass(frozen=True, repr=False)
class ChoiceFit(Result):
    """A task's own families of tests, then its weights, then the tests of its factors."""

    units: Units
    own: list[Family]
    weights: Weights | None
    factors: list[Family]

    references: ClassVar[tuple[str, ...]] = (
        JACKKNIFE_REFERENCE,
        "Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika, 80, 27–38.",
    )

    @property
    def families(self) -> list[Family]:
        """All that have a test."""
        every = [*self.own, *self._of_weights, *self.factors]
        return [family for family in every if family.tests]

    @property
    def _of_weights(self) -> list[Family]:
        return [self.weights.family, self.weights.alone] if self.weights else []

    def as_registered(self, planned: Collection[str]) -> tuple[Self, list[str]]:
        tests = [test for family in self.factors for test in family.tests]
        missing = [name for name in planned if name not in {test.name for test in tests}]
        factors = by_plan(tests, planned, self.factors[0].unit) if tests else []
        return replace(self, factors=factors), missing

    def findings(self) -> list[str]:
        sentences = [_on_weights(self.weights)] if self.weights else []
        return [
            *sentences,
            *map(_on_factors, self.factors),
            *[self.units.scope] * bool(self.families),
        ]

    def method(self) -> list[str]:
        sentences = []
        if self.weights:
            kind = "probit" if self.weights.unit == "probits" else "conditional logit"
            names = listed(map(words.spoken, self.weights.names))
            sentences.append(f"The weights of {names} were fitted by {kind} regression.")
        for family in self.factors:
            tests = counted(len(family.tests), f"{family.key} test")
            sentences.append(f"In {tests}, each factor was added alone, with its interactions.")
        if any(test.name.count(":") > 1 for family in self.factors for test in family.tests):
            sentences.append("Where two factors were crossed, both were in the model.")
        return [
            *sentences,
            f"The 95% intervals and two-sided tests come from a jackknife over listeners and "
            f"{self.units.noun}, and p values were adjusted within each table by Holm's method.",
        ]

    def sections(self) -> Iterator[Section]:
        for title, families in ("The measure", self._of_weights), ("Factors", self.factors):
            if blocks := [
                block for each in families if each.tests for block in family_blocks(each)
            ]:
                yield Section(title, blocks)

    def details(self) -> dict[str, Any]:
        tests = {family.key: family.figures() for family in self.families}
        weights = self.weights.regression.weights if self.weights else None
        return {"tests": tests, "coefficients": weights, "scope": self.units.scope}

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"family": family.key, "term": name, "unit": family.unit}
            | {key: value for key, value in figures.items() if key != "interval"}
            | dict(zip(("low", "high"), figures["interval"], strict=True))
            for family in self.families
            for name, figures in family.figures().items()
        ]

    def model(self) -> Model:
        """The weights as a measure. Raises InputError if none were fitted."""
        if not self.weights:
            raise InputError(
                f"{self.responses.file_name} gives no model, as no weights were fitted. They need "
                "enough different melodies, as note names or files, or predictors in columns."
            )
        return self.weights.model()


def with_interval(test: Test) -> str:
    """A test's estimate and interval, for a sentence."""
    return words.with_interval(test.estimate.estimate, test.estimate.interval)


def allowing_for(family: Family) -> str:
    """Words that say why a test may be unclear though its interval excludes zero."""
    return f", allowing for {len(family.tests)} tests," * (len(family.tests) > 1)


def named(tests: list[Test], most: int = MOST_NAMED) -> str:
    """The first few tests with their estimates, for a sentence."""
    shown = [f"{test.words} ({with_interval(test)})" for test in tests[:most]]
    more = f"; and {len(tests) - most} more in the table" * (len(tests) > most)
    return "; ".join(shown) + more


def _on_weights(weights: Weights) -> str:
    if weights.separated:
        names = listed(map(words.spoken, weights.separated))
        return f"Some choices follow {names} perfectly, so those weights have no sound size."
    if found := weights.family.found:
        return f"These predictors had a clear weight, in {weights.unit}: {named(found)}."
    if alone := weights.alone.found:
        return (
            "The predictors overlap, so that none had a clear weight beside the others. Taken "
            f"alone, these had one, in {weights.unit}: {named(alone)}."
        )
    return f"It is not clear{allowing_for(weights.family)} that any predictor has a weight."


def _on_factors(family: Family) -> str:
    tests = counted(len(family.tests), f"{family.key} test")
    if family.found:
        return f"Of {tests}, {len(family.found)} showed an effect: {named(family.found)}."
    return f"No effect of a factor or group was clear, allowing for {tests}."


def family_blocks(family: Family) -> Iterator[Block]:
    """A table of a family's tests, and a figure of their intervals."""
    estimates = [test.estimate for test in family.tests]
    labels = [test.words[:1].upper() + test.words[1:] for test in family.tests]
    rows = [
        [
            label,
            words.fixed(each.estimate),
            words.interval(each.interval),
            words.fixed(each.df, 1),
            words.p_value(each.p),
            words.p_value(adjusted) * (len(labels) > 1),
        ]
        for label, each, adjusted in zip(labels, estimates, family.adjusted, strict=True)
    ]
    header = [family.title, "Estimate", "95% CI", "df", "p", "Holm p"]
    yield Table(family.title, header, rows, f"Estimates are in {family.unit}. {family.note}")

    def plot(figure: "Figure") -> None:
        figure.set_size_inches(drawing.WIDTH, 1 + 0.28 * len(labels))
        axes = figure.subplots()
        values, intervals = [e.estimate for e in estimates], [e.interval for e in estimates]
        drawing.intervals_plot(axes, labels, values, intervals)
        axes.set_xlabel(f"Estimate ({family.unit})")

    if len(labels) > 1:
        yield Chart(family.title, "The lines are 95% intervals, with no adjustment.", plot)


def probit_model(
    responses: Responses, fixed: Mapping[str, ArrayLike], stimulus: Ints, notes: list[str]
) -> MixedFit | None:
    """The chance of the first choice, with random intercepts; or None, and a note on why."""
    random = [Grouping("participant", responses.participant), Grouping("stimulus", stimulus)]
    try:
        return fit_mixed_model(responses.answer == 1, fixed, random, "binomial")
    except Unavailable as reason:
        notes.append(f"No probit mixed model. {reason}")
        return None


def probit_section(model: MixedFit | None, formula: str) -> Iterator[Section]:
    """The probit mixed model as R's glmer gives it, if there is one."""
    if not model:
        return
    rows = [
        [
            re.sub("^kind", "kind: ", name),
            *(words.fixed(value, 3) for value in (test.estimate, test.standard_error)),
        ]
        for name, test in model.tests.items()
    ]
    spreads = listed(f"{words.fixed(sd)} for {name}" for name, sd in model.sd.items())
    note = (
        f"The model is {formula}, with SDs of {spreads}. It has random intercepts only, so its "
        f"errors may be too small: publish the intervals above. {' '.join(model.warnings)}"
    )
    table = Table("The probit mixed model", ["Term", "Estimate", "SE"], rows, note.strip())
    yield Section("The probit mixed model", [table])
