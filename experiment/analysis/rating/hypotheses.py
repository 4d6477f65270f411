"""The tests that reach across conditions: transposition, factors, groups and moderators.

Each is a contrast in a regression, with the jackknife's interval. `power` reads the same designs.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from experiment.analysis.rating.coding import Coded
from experiment.analysis.stats import jackknife
from experiment.analysis.stats.jackknife import Estimate, holm
from experiment.analysis.stats.least_squares import Floats

TRANSPOSED = "transposed"

# The second is the interactions of transposition with the predictors.
Family = Literal["transposition", "interactions", "planned", "exploratory"]


@dataclass(frozen=True)
class Hypothesis:
    """That `column` changes the ratings or, if `slope_of` names a predictor, that slope.

    `contrast` is two levels, the first minus the second. Without them it is a slope per unit.
    In the interaction of two factors, `slope_of` is the other, and `slope_contrast` its levels.
    """

    family: Family
    column: str
    contrast: tuple[str, str] | None
    slope_of: str | None
    slope_contrast: tuple[str, str] | None = field(default=None, kw_only=True)

    @property
    def name(self) -> str:
        """As in "tempo" and "transposed:contour_change"."""
        return ":".join(filter(None, [self.column, self.slope_of]))


@dataclass(frozen=True)
class Tested(Estimate, Hypothesis):
    """A hypothesis with its result. `p_adjusted` allows for all the tests of its family."""

    p_adjusted: float = 1.0

    @property
    def significant(self) -> bool:
        """Whether it stands once the number of tests is allowed for."""
        return self.p_adjusted < 0.05


@dataclass(frozen=True)
class LevelMean(Estimate):
    """A level's mean rating, and the numbers of listeners and standards that it rests on."""

    listeners: int
    standards: int


@dataclass(frozen=True)
class Design:
    """A regression, and a row of `contrasts` for each of its hypotheses.

    `varying` has the columns in whose slopes listeners and standards may differ. `means` has the
    contrast that gives the mean rating of each level of the column under test.
    """

    coded: Coded
    x: Floats
    weights: Floats
    hypotheses: list[Hypothesis]
    contrasts: Floats
    varying: Floats
    means: dict[str, Floats]


@dataclass(frozen=True)
class Tests:
    """Every test, each level's mean rating by column, and sentences on what was too small."""

    tested: list[Tested]
    means: dict[str, dict[str, LevelMean]]
    untested: Sequence[str]

    def of(self, family: Family) -> list[Tested]:
        """The tests that were adjusted together."""
        return [each for each in self.tested if each.family == family]

    @property
    def overall(self) -> dict[str, float]:
        """For each factor of over two levels, the adjusted p value that any of them differ."""
        return {
            column: min(t.p_adjusted for t in self.tested if t.name == column)
            for column, levels in self.means.items()
            if len(levels) > 2
        }

    def as_registered(self, names: Collection[str]) -> "Tests":
        """The same tests, of which only those with these names count as planned."""
        tested = [
            replace(each, family="planned" if each.name in names else "exploratory")
            if each.family in ("planned", "exploratory")
            else each
            for each in self.tested
        ]
        return replace(self, tested=_adjusted(tested))


def run_tests(designs: Sequence[Design], untested: Sequence[str] = ()) -> Tests:
    """Estimate every hypothesis, and adjust the p values within each family by Holm's method."""
    tested, means = [], {}
    for design in designs:
        contrasts = np.vstack([design.contrasts, *design.means.values()])
        rating, clusters = design.coded.sample.rating, design.coded.clusters
        found = jackknife.regression(
            design.x, rating, design.weights, clusters, contrasts
        ).estimates
        tested += [
            Tested(**vars(hypothesis), **vars(estimate))
            for hypothesis, estimate in zip(design.hypotheses, found, strict=False)
        ]
        if design.means:
            means[design.hypotheses[0].column] = _level_means(
                design, found[len(design.hypotheses) :]
            )
    return Tests(_adjusted(tested), means, untested)


def _level_means(design: Design, found: Sequence[Estimate]) -> dict[str, LevelMean]:
    groups = design.coded.sample.participant, design.coded.standard
    level = design.x[:, : len(found) - 1] @ np.arange(1, len(found))  # from the levels' columns
    counts = (
        [len(np.unique(group[level == place])) for group in groups] for place in range(len(found))
    )
    return {
        name: LevelMean(**vars(mean), listeners=listeners, standards=standards)
        for name, mean, (listeners, standards) in zip(design.means, found, counts, strict=True)
    }


def _adjusted(tested: Sequence[Tested]) -> list[Tested]:
    by_family = {
        family: iter(holm([each.p for each in tested if each.family == family]))
        for family in {each.family for each in tested}
    }
    return [replace(each, p_adjusted=next(by_family[each.family])) for each in tested]
