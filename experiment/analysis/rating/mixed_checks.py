"""Mixed models of the single ratings, as checks on the full model."""

from dataclasses import dataclass, replace

import numpy as np

from experiment.analysis.rating.coding import Coded
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed import INTERCEPT, Family, Grouping, fit_mixed_model
from experiment.analysis.stats.regression import Interval
from experiment.analysis.stats.sample import Unavailable, means_by, varies

MOST_POINTS = 11  # of a scale that is treated as ordinal
MOST_SLOPES = 8  # with more predictors, random slopes are too many to estimate


@dataclass(frozen=True)
class MixedModel:
    """A fitted mixed model. `formula` is in lme4's notation."""

    formula: str
    coefficients: dict[str, float]
    standard_errors: dict[str, float]
    intervals: dict[str, Interval]
    p_values: dict[str, float]
    sd: dict[str, float]
    thresholds: list[float] | None
    warnings: list[str]


def random_intercepts(coded: Coded) -> MixedModel:
    """The model in which listeners and items differ only in their mean rating."""
    predictors = dict(zip(coded.sample.names, coded.sample.codes.T, strict=True))
    random = [Grouping("item", coded.item), Grouping("participant", coded.sample.participant)]
    return _fitted(coded, predictors, random, "linear")


def random_slopes(coded: Coded, family: Family) -> MixedModel:
    """The model in which listeners and standards also have slopes of their own.

    Predictors are centred, as uncorrelated slopes and intercepts depend on where zero is.
    """
    sample = coded.sample
    if len(sample.names) > MOST_SLOPES:
        raise Unavailable(f"Random slopes are fitted for up to {MOST_SLOPES} predictors.")
    if family == "ordinal" and (
        np.any(sample.rating % 1) or len(np.unique(sample.rating)) > MOST_POINTS
    ):
        raise Unavailable(f"It needs whole-number ratings with up to {MOST_POINTS} values.")
    centred = dict(zip(sample.names, (sample.codes - sample.codes.mean(axis=0)).T, strict=True))

    def with_slopes(name: str, group: Ints) -> Grouping:
        within = {n: x for n, x in centred.items() if varies(x - means_by(group, x)[group])}
        return Grouping(name, group, {INTERCEPT: 1, **within})

    random = [Grouping("item", coded.item), with_slopes("participant", sample.participant)]
    if coded.scope.standards and 2 * coded.standards <= coded.item.max() + 1:
        random.append(with_slopes("standard", coded.standard))
    found = _fitted(coded, centred, random, family)
    # With so many variances, some are always zero. The table of SDs shows which.
    return replace(found, warnings=[text for text in found.warnings if "zero" not in text])


def formula(predictors: list[str], slopes: dict[str, list[str]]) -> str:
    """In lme4's notation, given the random slopes of each grouping."""
    random = [
        f"({' + '.join(['1', *names])} {'||' if names else '|'} {group})"
        for group, names in slopes.items()
    ]
    return f"rating ~ {' + '.join([*predictors, *random])}"


def _fitted(
    coded: Coded, predictors: dict[str, Floats], random: list[Grouping], family: Family
) -> MixedModel:
    fixed = {INTERCEPT: 1, **predictors}
    found = fit_mixed_model(coded.sample.rating, fixed, random, family=family, small_sample=True)
    slopes = {each.name: [name for name in each.terms if name != INTERCEPT] for each in random}
    return MixedModel(
        formula(list(predictors), slopes),
        found.coefficients,
        found.standard_errors,
        found.intervals,
        found.p_values,
        found.sd,
        found.thresholds,
        list(found.warnings),
    )
