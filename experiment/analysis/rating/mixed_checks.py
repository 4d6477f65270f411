"""Mixed models of the single ratings, as checks on the full model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from experiment.analysis.rating.coding import Coded
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed import INTERCEPT, Contrast, Family, Grouping, fit_mixed_model
from experiment.analysis.stats.regression import Interval
from experiment.analysis.stats.sample import Unavailable, means_by, varies

MOST_POINTS = 11  # of a scale that is treated as ordinal
MOST_SLOPES = 8  # with more predictors, random slopes are too many to estimate
_NEGLIGIBLE = 0.01  # a random slope's spread of ratings, as a share of the trial noise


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
    singular: list[str]  # the random terms whose variance is estimated as zero


def random_intercepts(coded: Coded) -> MixedModel:
    """The model in which listeners and items differ only in their mean rating."""
    predictors = dict(zip(coded.sample.names, coded.sample.codes.T, strict=True))
    random = [Grouping("item", coded.item), Grouping("participant", coded.sample.participant)]
    return _fitted(coded, predictors, random, "linear")


def random_slopes(coded: Coded) -> MixedModel:
    """The model in which listeners and standards also have slopes of their own."""
    if len(coded.sample.names) > MOST_SLOPES:
        raise Unavailable(f"Random slopes are fitted for up to {MOST_SLOPES} predictors.")
    return _fitted(coded, _centred(coded), _groupings(coded), "linear")


def ordinal(coded: Coded, linear: MixedModel | None, df: Mapping[str, float]) -> MixedModel:
    """The cumulative probit model, with the random slopes that the linear one finds to vary.

    Its usual z tests are too lenient with few standards, so its intervals use t on these `df`.
    """
    rating = coded.sample.rating
    if np.any(rating % 1) or len(np.unique(rating)) > MOST_POINTS:
        raise Unavailable(f"It needs whole-number ratings with up to {MOST_POINTS} values.")
    if linear is None:
        raise Unavailable("It builds on the model with random slopes.")

    def differs(group: str, term: str, x: Any) -> bool:
        return term == INTERCEPT or linear.sd[f"{group}:{term}"] * x.std() > _NEGLIGIBLE * noise

    noise = linear.sd["residual"]
    random = [
        replace(each, terms={t: x for t, x in each.terms.items() if differs(each.name, t, x)})
        for each in _groupings(coded)
    ]
    found = _fitted(coded, _centred(coded), random, "ordinal")
    tests = {
        name: Contrast.of(slope, found.standard_errors[name], df[name])
        for name, slope in found.coefficients.items()
    }
    return replace(
        found,
        intervals={name: test.interval for name, test in tests.items()},
        p_values={name: test.p_value for name, test in tests.items()},
    )


def probit_equation(coded: Coded) -> dict[str, float]:
    """For a scale of two points: the probit of the chance that a listener gives the higher one."""
    sample, fixed = coded.sample, dict[str, Any]({INTERCEPT: 1})
    fixed |= zip(sample.names, sample.codes.T, strict=True)
    random = [Grouping("item", coded.item), Grouping("participant", sample.participant)]
    higher = sample.rating == coded.ratings.scale.highest
    found = fit_mixed_model(higher, fixed, random[: 1 + coded.scope.listeners], family="binomial")
    # Averaging over listeners and items flattens the curve by just this much.
    flattening = np.sqrt(1 + sum(sd**2 for sd in found.sd.values()))
    return {term: float(value / flattening) for term, value in found.coefficients.items()}


def _centred(coded: Coded) -> dict[str, Floats]:
    """Uncorrelated slopes and intercepts depend on where a predictor's zero is."""
    codes = coded.sample.codes
    return dict(zip(coded.sample.names, (codes - codes.mean(axis=0)).T, strict=True))


def _groupings(coded: Coded) -> list[Grouping]:
    """Listeners and standards get a slope for each predictor that varies within them."""
    centred = _centred(coded)

    def with_slopes(name: str, group: Ints) -> Grouping:
        within = {n: x for n, x in centred.items() if varies(x - means_by(group, x)[group])}
        return Grouping(name, group, {INTERCEPT: 1, **within})

    random = [Grouping("item", coded.item), with_slopes("participant", coded.sample.participant)]
    if coded.scope.standards and 2 * coded.standards <= coded.item.max() + 1:
        random.append(with_slopes("standard", coded.standard))
    return random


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
    fixed: dict[str, Any] = {INTERCEPT: 1, **predictors}
    found = fit_mixed_model(coded.sample.rating, fixed, random, family=family)
    slopes = {each.name: [name for name in each.terms if name != INTERCEPT] for each in random}
    return MixedModel(
        formula(list(predictors), slopes),
        found.coefficients,
        found.standard_errors,
        found.intervals,
        found.p_values,
        found.sd,
        found.thresholds or None,
        found.zero_sds,
    )
