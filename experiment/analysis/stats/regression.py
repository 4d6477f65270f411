"""The paper's regression on item means: its stepwise selection, and how well that holds up."""

from dataclasses import dataclass
from math import comb, inf, nan
from typing import Literal

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from experiment.analysis.stats.least_squares import NONE, Floats, Ints, Rule, Sweep, outer_products
from experiment.analysis.stats.sample import Sample, Unavailable, by_term, with_intercept

MOST_FOR_SHAPLEY = 12  # predictors; every subset of them is fitted
RESAMPLES = 2000
_SEED = 2012
_CHUNK = 500_000  # numbers drawn at once

Interval = tuple[float, float]


@dataclass(frozen=True)
class Regression:
    """Ordinary least squares. The dictionaries hold "intercept" and each predictor."""

    predictors: list[str]
    coefficients: dict[str, float]
    standard_errors: dict[str, float]
    p_values: dict[str, float]
    ordinary_intervals: dict[str, Interval]
    r_squared: float
    adjusted_r_squared: float
    f: float
    df: tuple[int, int]
    p: float


@dataclass(frozen=True)
class Step:
    """`p` is the predictor's; `r_squared` is the model's after the step."""

    action: Literal["entered", "removed"]
    predictor: str
    p: float
    r_squared: float
    coefficients: dict[str, float]


def regress(sample: Sample, names: list[str]) -> Regression:
    """The item means on the named predictors, which must be separable."""
    x, y = sample.on(names).x, sample.y
    sweep = Sweep.of(x, y).include()
    estimates, errors = sweep.coefficients[0], sweep.standard_errors[0]
    df = len(names), len(y) - len(names) - 1
    total, residual = float(sweep.total[0]), float(sweep.residual[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        p_values = 2 * stdtr(df[1], -np.abs(estimates.round(12) / errors))
    margins = stdtrit(df[1], 0.975) * errors
    low, high = by_term(names, estimates - margins), by_term(names, estimates + margins)
    f = nan if not names else (total - residual) / df[0] / (residual / df[1]) if residual else inf
    return Regression(
        predictors=names,
        coefficients=by_term(names, estimates),
        standard_errors=by_term(names, errors),
        p_values=by_term(names, p_values),
        ordinary_intervals={term: (low[term], high[term]) for term in low},
        r_squared=1 - residual / total,
        adjusted_r_squared=1 - residual / total * (len(y) - 1) / df[1],
        f=f,
        df=df,
        p=float(fdtrc(*df, f)),
    )


def stepwise(sample: Sample, rule: Rule) -> tuple[Regression, list[Step]]:
    """The selected model, with its predictors in order of entry, and each step to it."""
    model, steps = regress(sample, []), []
    for (entered,), (left,) in Sweep.of(sample.x, sample.y).select(rule):
        name = sample.names[entered]
        model = regress(sample, [*model.predictors, name])
        steps.append(_step("entered", name, model.p_values[name], model))
        if left != NONE:
            name, before = sample.names[left], model
            model = regress(sample, [other for other in model.predictors if other != name])
            steps.append(_step("removed", name, before.p_values[name], model))
    return model, steps


def _step(action: Literal["entered", "removed"], name: str, p: float, after: Regression) -> Step:
    return Step(action, name, p, after.r_squared, after.coefficients)


def separable(sample: Sample) -> list[str]:
    """The predictors that one model can hold: none is a sum of earlier ones, and items suffice."""
    inside = Sweep.of(sample.x, sample.y).include().inside[0]
    return [name for name, is_inside in zip(sample.names, inside, strict=True) if is_inside]


def largest_inflation(sample: Sample) -> float:
    """The most that overlap with the other predictors multiplies a slope's variance: the VIF."""
    inverse = Sweep.of(sample.x, sample.y).include().inverse[0].diagonal()[1:]
    return float(np.max(inverse * sample.x.var(axis=0) * sample.items, initial=1))


def r_squared_added(sample: Sample, names: list[str]) -> dict[str, float]:
    """What each predictor adds to those before it: the paper's Figures 2 and 3."""
    nested = [regress(sample, names[:count]).r_squared for count in range(len(names) + 1)]
    return dict(zip(names, np.diff(nested).tolist(), strict=True))


def shapley_shares(sample: Sample, names: list[str]) -> dict[str, float]:
    """What each predictor adds to R², averaged over every order of entry."""
    count = len(names)
    if not 0 < count <= MOST_FOR_SHAPLEY:
        return {}
    subsets = np.arange(2**count)
    members = (subsets[:, None] >> np.arange(count)) & 1 == 1
    sweep = Sweep.of(sample.on(names).x, sample.y, copies=len(subsets)).include(members)
    explained = 1 - sweep.residual / sweep.total
    weights = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
    shares = {}
    for place, name in enumerate(names):
        without = subsets[~members[:, place]]
        gains = explained[without | 1 << place] - explained[without]
        shares[name] = float(weights[members[without].sum(axis=1)] @ gains)
    return shares


def cross_validated_r_squared(sample: Sample, standard: Ints, rule: Rule) -> float:
    """Leaves out one standard at a time, and selects anew. `standard` numbers each item's."""
    if standard.max() < 1:
        raise Unavailable("Cross-validation leaves out a standard, and there is only one.")
    own = _sums_by(standard, sample)
    folds = Sweep(own.sum(axis=0) - own)
    folds.select(rule)
    predicted = np.sum(with_intercept(sample.x) * folds.coefficients[standard], axis=1)
    return float(1 - np.mean((sample.y - predicted) ** 2) / sample.y.var())


def selection_frequency(sample: Sample, cluster: Ints, rule: Rule) -> dict[str, float]:
    """How often each predictor is selected when the items' clusters are drawn with replacement."""
    own, rng = _sums_by(cluster, sample), np.random.default_rng(_SEED)
    count = len(own)
    chunks = np.array_split(np.arange(RESAMPLES), min(1 + RESAMPLES * count // _CHUNK, RESAMPLES))
    draws = (rng.multinomial(count, np.full(count, 1 / count), len(chunk)) for chunk in chunks)
    sweep = Sweep(np.concatenate([np.tensordot(drawn, own, 1) for drawn in draws]))
    sweep.select(rule)
    return dict(zip(sample.names, sweep.inside.mean(axis=0).tolist(), strict=True))


def _sums_by(cluster: Ints, sample: Sample) -> Floats:
    products = outer_products(sample.x, sample.y)
    sums = np.zeros((cluster.max() + 1, *products.shape[1:]))
    np.add.at(sums, cluster, products)
    return sums
