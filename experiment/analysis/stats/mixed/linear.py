"""The linear mixed model, by REML, with lme4's criterion and lmerTest's degrees of freedom."""

from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.mixed.estimates import Solution
from experiment.analysis.stats.mixed.optimise import minimise
from experiment.analysis.stats.mixed.random_effects import Precision, RandomEffects
from experiment.analysis.stats.sample import Unavailable

_NO_NOISE = "The mixed model has no solution: the responses show no trial noise."


class Projected(NamedTuple):
    """Columns of data after the random effects have explained what they can."""

    products: Floats  # of the columns with each other, as in generalised least squares
    slopes: Floats  # of `products`, in each scale
    effects: Floats  # the standardised random effects that best explain each column
    precision: Precision


class Projection:
    """Takes the random effects out of weighted columns, at a cost that rows do not add to."""

    def __init__(self, random: RandomEffects, columns: Floats, weights: Floats) -> None:
        weighted = columns * weights[:, None]
        self._random, self._cross_products = random, random.cross_products(weights)
        self._products, self._sums = columns.T @ weighted, random.matrix.T @ weighted

    def at(self, scales: Floats) -> Projected:
        """The projection at these scales."""
        scaled = self._random.at(scales)
        precision = scaled.factorise(self._cross_products)
        sums = scaled.of_effect[:, None] * self._sums
        effects = precision.solve(sums)
        squares = np.array([each.T @ each for each in self._random.by_term(effects)])
        slopes = -2 * squares / scaled.scales[:, None, None]
        return Projected(self._products - sums.T @ effects, slopes, effects, precision)


def fit_linear(y: Floats, x: Floats, random: RandomEffects) -> Solution:
    """Fit the model. The columns of `x` are orthogonal, each with a root mean square of 1."""
    rows, fixed = x.shape
    df = rows - fixed
    ordinary = x.T @ y / rows
    left = y - x @ ordinary
    if (unit := float(left.std())) <= 1e-10 * np.abs(y).max():
        raise Unavailable(_NO_NOISE)
    projection = Projection(random, np.column_stack([x, left / unit]), np.ones(rows))

    def regress(projected: Projected) -> tuple[Floats, Floats, float, Floats]:
        """The inverse products, the weights that give residuals, their sum of squares and slope."""
        inverse = np.asarray(np.linalg.inv(projected.products[:-1, :-1]), float)
        weights = np.append(-inverse @ projected.products[:-1, -1], 1)
        squares = weights @ projected.products @ weights
        if squares < 1e-8 * rows:
            raise Unavailable(_NO_NOISE)
        return inverse, weights, squares, projected.slopes @ weights @ weights

    def objective(scales: Floats) -> tuple[float, Floats]:
        projected = projection.at(scales)
        inverse, _, squares, slope = regress(projected)
        value = projected.precision.log_determinant - np.linalg.slogdet(inverse)[1]
        value += df * (1 + np.log(2 * np.pi * squares / df))
        gradient = projected.precision.slopes()[0] + df * slope / squares
        gradient += np.sum(projected.slopes[:, :-1, :-1] * inverse, axis=(1, 2))
        return value / 2, gradient / 2

    found = minimise(objective, np.full(len(random.names), 0.3))
    if np.abs(found.point).max() > 100 and not found.converged:
        raise Unavailable(_NO_NOISE)
    projected = projection.at(found.point)
    inverse, weights, squares, slope = regress(projected)
    variance = unit**2 * squares / df
    covariance = variance * inverse
    # The covariance is uncertain through the scales and, independently, the residual variance.
    slopes = covariance * (slope / squares)[:, None, None]
    slopes -= variance * inverse @ projected.slopes[:, :-1, :-1] @ inverse
    errors = [*np.tensordot(found.covariance_root().T, slopes, 1), covariance * np.sqrt(2 / df)]
    return Solution(
        coefficients=ordinary - unit * weights[:-1],
        covariance=covariance,
        covariance_errors=np.array(errors),
        scales=found.point,
        effects=unit * projected.effects @ weights,
        residual_sd=float(np.sqrt(variance)),
        log_likelihood=-found.value - df * np.log(unit),
        converged=found.converged,
    )
