"""Cumulative and binomial probit mixed models, by the Laplace approximation.

A response falls in category k with the chance Φ(threshold k − η) − Φ(threshold k−1 − η), where η is
the linear predictor. A binomial model is the case of two categories and a threshold of zero.
The approximation takes the observed information for ordinal models, as R's clmm does, and the
expected information for binomial ones, as glmer does.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtri

from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed.estimates import Solution
from experiment.analysis.stats.mixed.linear import Projection
from experiment.analysis.stats.mixed.optimise import Minimum, Objective, minimise
from experiment.analysis.stats.mixed.random_effects import Precision, RandomEffects, Scaled

_FAR = 1e3  # stands for the infinite thresholds at the ends of the scale
_LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2
_MODE_TOLERANCE = 1e-9


class _Rows(NamedTuple):
    """Each row's distances to its two thresholds, and the densities there over its chance."""

    loss: float  # the negative log likelihood of all rows
    upper: Floats
    lower: Floats
    at_upper: Floats
    at_lower: Floats

    @classmethod
    def between(cls, upper: Floats, lower: Floats) -> "_Rows":
        flip = upper + lower > 0  # work in the lower tail, where nothing is lost to rounding
        near = log_ndtr(np.where(flip, -lower, upper))
        far = log_ndtr(np.where(flip, -upper, lower))
        log_chance = near + np.log(np.maximum(-np.expm1(far - near), 1e-300))
        densities = (
            np.exp(-(end**2) / 2 - _LOG_ROOT_TWO_PI - log_chance) for end in (upper, lower)
        )
        return cls(-float(log_chance.sum()), upper, lower, *densities)

    @property
    def slope(self) -> Floats:
        """Of each row's loss, in η."""
        return self.at_upper - self.at_lower

    def slope_changes(self) -> tuple[Floats, Floats]:
        """How `slope` changes with the upper distance and with the lower."""
        slope = self.slope
        return -self.at_upper * (self.upper + slope), self.at_lower * (self.lower + slope)

    def observed(self) -> Floats:
        """Each row's observed information about η."""
        return np.maximum(-np.add(*self.slope_changes()), 0)

    def observed_changes(self) -> tuple[Floats, Floats]:
        """How the observed information changes with the upper distance and with the lower."""
        _, upper, lower, at_upper, at_lower = self
        by_upper, by_lower = self.slope_changes()
        twice, shared = 2 * self.slope, upper * at_upper - lower * at_lower
        return (
            twice * by_upper + at_upper * (1 - upper**2 - shared),
            twice * by_lower - at_lower * (1 - lower**2 - shared),
        )


def _expected(distance: Floats) -> tuple[Floats, Floats]:
    """A binomial row's expected information, and its slope in the distance to the threshold."""
    log_density = -(distance**2) / 2 - _LOG_ROOT_TWO_PI
    below, above = (np.exp(log_density - log_ndtr(side)) for side in (distance, -distance))
    return below * above, below * above * (above - below - 2 * distance)


class _Laplace:
    """The objective. Its parameters are the coefficients, the thresholds, then the scales.

    Thresholds are held as the first and the logarithms of the gaps, which keeps them in order.
    """

    def __init__(self, y: Ints, x: Floats, random: RandomEffects, ordinal: bool) -> None:
        self.y, self.x, self.random, self.ordinal = y, x, random, ordinal
        self.ends = np.cumsum([x.shape[1], y.max() if ordinal else 0])
        self.effects = np.zeros(len(random.term))  # the last mode, from which the next is sought

    def start(self) -> Floats:
        cuts = ndtri(np.cumsum(np.bincount(self.y))[:-1] / len(self.y))
        spaced = [cuts[0], *np.log(np.diff(cuts))] if self.ordinal else []
        centred = ndtri((np.cumsum(np.bincount(self.y)) - np.bincount(self.y) / 2) / len(self.y))
        scores = centred[self.y] - (0 if self.ordinal else cuts[0])
        return np.concatenate(
            [self.x.T @ scores / len(self.y), spaced, np.full(len(self.random.names), 0.3)]
        )

    def thresholds(self, point: Floats) -> tuple[Floats, Floats]:
        """The thresholds, and their slopes in the parameters that hold them."""
        if not self.ordinal:
            return np.zeros(1), np.zeros((1, 0))
        first, *gaps = np.split(point, self.ends)[1]
        return np.cumsum([first, *np.exp(gaps)]), np.tri(len(gaps) + 1) * np.exp([0, *gaps])

    def mode(self, point: Floats) -> tuple[Scaled, _Rows, Precision]:
        """Moves `effects` to their most likely values, by Newton's method."""
        coefficients, _, scales = np.split(point, self.ends)
        scaled, fixed = self.random.at(scales), self.x @ coefficients
        cuts = np.array([-_FAR, *self.thresholds(point)[0], _FAR])
        upper, lower = cuts[self.y + 1] - fixed, cuts[self.y] - fixed

        def rows_at(effects: Floats) -> tuple[_Rows, float]:
            added = scaled.times(effects)
            rows = _Rows.between(upper - added, lower - added)
            return rows, rows.loss + float(effects @ effects) / 2

        rows, loss = rows_at(self.effects)
        for _ in range(50):
            precision = scaled.factorise(self.random.cross_products(rows.observed()))
            step = precision.solve(scaled.sums(rows.slope) + self.effects)
            if np.abs(step).max() < _MODE_TOLERANCE:
                break
            for _ in range(30):
                rows, new_loss = rows_at(self.effects - step)
                if new_loss <= loss * (1 + 1e-12):
                    break
                step /= 2
            self.effects, loss = self.effects - step, new_loss
        return scaled, rows, precision

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        scaled, rows, at_mode = self.mode(point)
        if self.ordinal:
            precision, changes = at_mode, rows.observed_changes()
        else:
            information, change = _expected(np.where(self.y, rows.lower, rows.upper))
            precision = scaled.factorise(self.random.cross_products(information))
            changes = change * (1 - self.y), change * self.y
        in_scales, leverage = precision.slopes(in_weights=True)
        # The mode moves with the parameters, and the determinant with the mode.
        adjoint = at_mode.solve(scaled.sums(-leverage * np.add(*changes) / 2))
        moved, slope_changes = scaled.times(adjoint), rows.slope_changes()
        by_upper = leverage * changes[0] / 2 - moved * slope_changes[0] - rows.at_upper
        by_lower = leverage * changes[1] / 2 - moved * slope_changes[1] + rows.at_lower
        by_predictor = -by_upper - by_lower
        by_threshold = np.bincount(self.y, by_upper)[:-1] + np.bincount(self.y, by_lower)[1:]
        by_effect = scaled.sums(by_predictor) * self.effects - scaled.sums(rows.slope) * adjoint
        gradient = [
            by_predictor @ self.x,
            by_threshold @ self.thresholds(point)[1],
            np.bincount(self.random.term, by_effect) / scaled.scales + in_scales / 2,
        ]
        value = rows.loss + (float(self.effects @ self.effects) + precision.log_determinant) / 2
        return value, np.concatenate(gradient)


def fit_probit(
    y: Ints, x: Floats, random: RandomEffects, *, ordinal: bool, small_sample: bool
) -> Solution:
    """Fit the model. `y` numbers the categories from 0, without gaps.

    The columns of `x` are orthogonal, each with a root mean square of 1. In an ordinal model the
    first is constant, and the thresholds take the place of its coefficient.
    """
    laplace = _Laplace(y, x[:, int(ordinal) :], random, ordinal)
    found = minimise(laplace, laplace.start())
    first_scale, errors = laplace.ends[1], None
    if small_sample and found.converged:
        projection = Projection(random, x, laplace.mode(found.point)[1].observed())
        found = minimise(_restricted(laplace, projection), found.point, found.hessian)
        errors = _covariance_errors(projection, found, first_scale)
    value, _ = laplace(found.point)

    # Flat directions keep a huge variance here, by which the caller knows of separation.
    curvatures, directions = np.linalg.eigh(found.hessian)
    root = directions[:first_scale] / np.sqrt(np.maximum(np.abs(curvatures), 1e-6))
    coefficients = found.point[: laplace.ends[0]]
    thresholds, slopes = laplace.thresholds(found.point)
    if ordinal:
        coefficients = np.concatenate([[0], coefficients, thresholds])
        own, spaced = np.split(root, laplace.ends[:1])
        root = np.vstack([np.zeros(len(found.point)), own, slopes @ spaced])
    return Solution(
        coefficients=coefficients,
        covariance=root @ root.T,
        covariance_errors=errors,
        scales=found.point[first_scale:],
        effects=laplace.effects,
        residual_sd=None,
        log_likelihood=-value,
        converged=found.converged,
    )


def _restricted(laplace: _Laplace, projection: Projection) -> Objective:
    """Adds REML's term for the coefficients, without which few levels give SDs that are too low."""

    def objective(point: Floats) -> tuple[float, Floats]:
        value, gradient = laplace(point)
        products, slopes, *_ = projection.at(point[laplace.ends[1] :])
        gradient[laplace.ends[1] :] += np.sum(slopes * np.linalg.pinv(products), axis=(1, 2)) / 2
        return value + np.linalg.slogdet(products)[1] / 2, gradient

    return objective


def _covariance_errors(projection: Projection, found: Minimum, first_scale: int) -> Floats:
    """Satterthwaite's method, applied to the linear model that approximates this one."""
    products, slopes, *_ = projection.at(found.point[first_scale:])
    inverse = np.linalg.pinv(products)
    return np.tensordot(found.covariance_root()[first_scale:].T, -inverse @ slopes @ inverse, 1)
