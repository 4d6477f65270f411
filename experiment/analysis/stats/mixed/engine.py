"""Fitting a mixed model of any family: checking and scaling its terms, and naming the result."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.mixed.estimates import Family, MixedFit, Solution
from experiment.analysis.stats.mixed.linear import fit_linear
from experiment.analysis.stats.mixed.probit import fit_probit
from experiment.analysis.stats.mixed.random_effects import INTERCEPT, Grouping, RandomEffects
from experiment.analysis.stats.sample import Unavailable
from experiment.words import counted, listed

MOST_CATEGORIES = 30
MOST_TERMS = 200
_ZERO = 3e-4  # a scale below this is a variance of zero
_ENDLESS = 30.0  # an estimate or its error, in probits for one SD, that only separation gives
_HUGE_SD = 6.0  # in probits: each level then all but always gives one answer


def fit_mixed_model(
    y: ArrayLike,
    fixed: Mapping[str, ArrayLike],
    random: Sequence[Grouping],
    family: Family = "linear",
    *,
    small_sample: bool = False,
) -> MixedFit:
    """Fit a mixed model with crossed or nested groupings and uncorrelated random terms.

    `y` holds numbers, ordered categories, or two values of which the higher is a success.
    `fixed` has each term's values, with `"intercept": 1` for an intercept. An ordinal model has
    thresholds in its place.

    The results equal those of R's lmerTest, clmm and glmer. The last two give z tests, which
    reject too often when a grouping has few levels. `small_sample` corrects that as a linear
    model does, with REML's term and Satterthwaite's degrees of freedom.

    Raises Unavailable, with the reason, if the model has no sound solution.
    """
    y = np.asarray(y, float)
    ordinal = family == "ordinal"
    fixed = {INTERCEPT: 1, **fixed} if ordinal else fixed
    _check_size(y, len(fixed), random, family)
    with _threads().limit(limits=1):  # on matrices this small, more threads only spin
        x, to_terms = _orthogonal(fixed, len(y))
        effects = RandomEffects(random, len(y))
        try:
            if family == "linear":
                solution = fit_linear(y, x, effects)
            else:
                category = np.unique(y, return_inverse=True)[1]
                solution = fit_probit(
                    category, x, effects, ordinal=ordinal, small_sample=small_sample
                )
                _check_separation(solution, fixed, to_terms, effects.names)
        except np.linalg.LinAlgError:
            solution = None
    if solution is None or not solution.converged:
        raise Unavailable(
            "The mixed model did not converge. Leave out some random slopes, or collect more data."
        )
    return _named(solution, family, list(fixed), to_terms, random, effects)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _check_size(y: Floats, terms: int, random: Sequence[Grouping], family: Family) -> None:
    if not random:
        raise Unavailable("A mixed model needs a grouping, such as several participants.")
    if not 0 < terms <= MOST_TERMS:
        raise Unavailable(f"A mixed model takes 1 to {MOST_TERMS} fixed terms, not {terms:,}.")
    if len(y) <= terms + len(random):
        raise Unavailable(f"{counted(len(y), 'response')} cannot fit so many terms.")
    for grouping in random:
        levels = len(np.unique(grouping.levels))
        if levels < 2:
            raise Unavailable(f"A mixed model needs at least two levels of {grouping.name}.")
        if levels == len(y) and family == "linear":
            raise Unavailable(
                f"Each {grouping.name} has one response, so its effect cannot be told from noise."
            )
    values = len(np.unique(y))
    if values < 2:
        raise Unavailable("Every response is the same, so there is nothing to explain.")
    if values > {"ordinal": MOST_CATEGORIES, "binomial": 2}.get(family, values):
        raise Unavailable(f"The response has {values:,} values, too many for the {family} family.")


def _orthogonal(fixed: Mapping[str, ArrayLike], rows: int) -> tuple[Floats, Floats]:
    """Orthogonal columns of unit size, and the matrix that turns their coefficients back."""
    x = np.column_stack([np.broadcast_to(np.asarray(v, float), rows) for v in fixed.values()])
    q, r = np.linalg.qr(x)
    own_share = np.abs(r.diagonal()) / np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    if (own_share < 1e-7).any():
        raise Unavailable(
            f"The term {list(fixed)[np.argmax(own_share < 1e-7)]} is constant, or follows from the "
            "terms before it, so its effect cannot be estimated. Leave it out."
        )
    return q * np.sqrt(rows), np.linalg.inv(r) * np.sqrt(rows)


def _check_separation(
    solution: Solution, fixed: Mapping[str, ArrayLike], to_terms: Floats, random: list[str]
) -> None:
    """Where a term predicts the response perfectly, its estimate grows without end."""
    size = len(fixed)
    if max(np.diag(solution.covariance).max(), *solution.coefficients**2) > _ENDLESS**2:
        errors = np.sqrt(np.diag(to_terms @ solution.covariance[:size, :size] @ to_terms.T))
        reach = errors + np.abs(to_terms @ solution.coefficients[:size])
        reach *= [np.ptp(np.asarray(values, float)) for values in fixed.values()]
        names = [name for name, far in zip(fixed, reach > _ENDLESS, strict=True) if far]
        raise Unavailable(
            f"The data show separation: {listed(names or ['a term'])} can predict some responses "
            "perfectly, so no finite estimate exists. Leave that term or those rows out."
        )
    if np.abs(solution.scales).max() > _HUGE_SD:
        raise Unavailable(
            f"The data show separation: {random[np.abs(solution.scales).argmax()]} predicts the "
            "responses almost perfectly, so its variance cannot be estimated."
        )


def _named(
    solution: Solution,
    family: Family,
    names: list[str],
    to_terms: Floats,
    random: Sequence[Grouping],
    effects: RandomEffects,
) -> MixedFit:
    terms, size = len(names), len(solution.coefficients)
    back = np.eye(size)
    back[:terms, :terms] = to_terms
    back[terms:] -= back[0]  # the thresholds take up the intercept
    estimates, covariance = back @ solution.coefficients, back @ solution.covariance @ back.T
    shown = slice(int(size > terms), terms)
    errors = solution.covariance_errors
    scales = np.where(np.abs(solution.scales) < _ZERO, 0, solution.scales) / effects.units
    sds = np.abs(scales) * (solution.residual_sd or 1)
    sd = dict(zip(effects.names, sds.tolist(), strict=True))
    log_likelihood = solution.log_likelihood
    if solution.residual_sd:
        sd["residual"] = solution.residual_sd
        log_likelihood += np.linalg.slogdet(to_terms)[1]  # REML depends on the terms' units
    own_effects = effects.by_term(solution.effects * scales[effects.term])
    return MixedFit(
        family=family,
        coefficients=dict(zip(names[shown], estimates[shown].tolist(), strict=True)),
        sd=sd,
        thresholds=estimates[terms:].tolist(),
        threshold_standard_errors=np.sqrt(np.diag(covariance)[terms:]).tolist(),
        log_likelihood=float(log_likelihood),
        observations=effects.matrix.shape[0],
        levels={each.name: count for each, count in zip(random, effects.counts, strict=True)},
        covariance=covariance[shown, shown],
        effects=dict(zip(effects.names, own_effects, strict=True)),
        covariance_errors=None if errors is None else to_terms[shown] @ errors @ to_terms[shown].T,
    )
