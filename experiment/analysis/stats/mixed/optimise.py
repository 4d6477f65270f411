"""Finding a likelihood's maximum, and its curvature there, from exact gradients."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats

Objective = Callable[[Floats], tuple[float, Floats]]  # a negative log likelihood and its gradient

_STEP = 1e-5  # of the differences of gradients that give the Hessian
_TOLERANCE = 1e-9  # of the gain in log likelihood that a further step promises
_FLAT = 1e-4  # a curvature below this says that the data do not fix a direction
_LONGEST_STEP = 1.0  # parameters are scaled to be of about this size
_MOST_STEPS = 60  # before the Hessian is worked out afresh
_MOST_ROUNDS = 6


class Minimum(NamedTuple):
    """Where the search ended."""

    point: Floats
    value: float
    hessian: Floats
    converged: bool

    def covariance_root(self) -> Floats:
        """A matrix whose product with its transpose inverts the Hessian, flat directions aside."""
        curvatures, directions = np.linalg.eigh(self.hessian)
        firm = curvatures > _FLAT
        root: Floats = directions[:, firm] / np.sqrt(curvatures[firm])
        return root


def minimise(objective: Objective, start: Floats, hessian: Floats | None = None) -> Minimum:
    """BFGS from a true Hessian, which is taken again at the end to confirm the minimum.

    The objective is even in each scale, so a variance of zero is no boundary to the search.
    """
    point, (value, gradient) = start, objective(start)
    if hessian is None:
        hessian = _hessian(objective, point, gradient)
    for _ in range(_MOST_ROUNDS):
        point, value, gradient = _descend(objective, point, value, gradient, hessian)
        hessian = _hessian(objective, point, gradient)
        curvatures, directions = np.linalg.eigh(hessian)
        if curvatures[0] < -0.01 - 1e-6 * curvatures[-1]:  # a saddle: a scale stuck at zero
            point = point + 0.05 * directions[:, 0]
            value, gradient = objective(point)
        elif gradient @ _inverse(hessian) @ gradient < 1000 * _TOLERANCE:
            return Minimum(point, value, hessian, converged=True)
    return Minimum(point, value, hessian, converged=False)


def _hessian(objective: Objective, point: Floats, gradient: Floats) -> Floats:
    moved = np.array([objective(point + step)[1] for step in _STEP * np.eye(len(point))])
    slopes = (moved - gradient) / _STEP
    return np.nan_to_num(slopes + slopes.T) / 2


def _inverse(hessian: Floats) -> Floats:
    """Positive definite whatever the curvature, so that each step goes downhill."""
    curvatures, directions = np.linalg.eigh(hessian)
    inverse: Floats = directions / np.maximum(np.abs(curvatures), _FLAT) @ directions.T
    return inverse


def _descend(
    objective: Objective, point: Floats, value: float, gradient: Floats, hessian: Floats
) -> tuple[Floats, float, Floats]:
    inverse = _inverse(hessian)
    rounding = 1e-13 * abs(value)
    for _ in range(_MOST_STEPS):
        step = -inverse @ gradient
        if -gradient @ step < _TOLERANCE:
            break
        step /= max(1.0, np.abs(step).max() / _LONGEST_STEP)
        for _ in range(20):
            new_value, new_gradient = objective(point + step)
            if new_value <= value + 1e-4 * gradient @ step + rounding:
                break
            step /= 3
        else:
            break
        change = new_gradient - gradient
        if (curvature := change @ step) > 0:
            turn = np.eye(len(point)) - np.outer(step, change) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature
        point, value, gradient = point + step, new_value, new_gradient
    return point, value, gradient
