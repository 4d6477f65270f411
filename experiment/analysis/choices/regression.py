"""Regression of choices on terms that describe each option.

An option's attraction is a weighted sum of its terms. With two options the model is a probit
regression on the difference between them; with more it is a conditional logit (Luce's rule).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr, softmax

from experiment.analysis.choices.inference import Test, Units
from experiment.analysis.stats.jackknife import Estimate
from experiment.analysis.stats.least_squares import Floats, Ints

# A normal prior, with an SD of 20 for each orthogonal term, keeps the weights finite under
# separation. With real data it moves them by far less than their last printed digit.
_PRIOR = 1 / 400


def estimable(terms: Mapping[str, Floats], own_share: float = 0, after: int = 0) -> list[str]:
    """The terms that differ between options in a way that the earlier terms do not.

    A term must also have `own_share` of the variance that the first `after` terms leave it.
    """
    kept: list[str] = []
    basis: list[Floats] = []
    for name, values in terms.items():
        left = (values - values.mean(axis=1, keepdims=True)).ravel()
        variances = [left @ left]
        for direction in basis:
            left = left - direction * (direction @ left)
            variances.append(left @ left)
        needed = own_share * variances[min(after, len(basis))] + 1e-14 * np.sum(values**2)
        if variances[-1] > needed:
            kept.append(name)
            basis.append(left / np.sqrt(variances[-1]))
    return kept


def _derivatives(x: Floats, weights: Floats, chosen: Ints) -> tuple[Floats, Floats]:
    """For each trial, the log likelihood's slope in each option's attraction; and, for each
    option, its terms weighted by the information between the options.
    """
    attraction = x @ weights
    if x.shape[1] == 2:
        lead = attraction[:, 0] - attraction[:, 1]
        log_density = -(lead**2) / 2 - np.log(2 * np.pi) / 2
        first, second = (np.exp(log_density - log_ndtr(side)) for side in (lead, -lead))
        slope = np.outer(np.where(chosen == 0, first, -second), [1, -1])
        return slope, (first * second)[:, None, None] * (x - x[:, ::-1])
    chance = softmax(attraction, axis=1)[:, :, None]
    slope = np.eye(x.shape[1])[chosen] - chance[:, :, 0]
    return slope, chance * (x - np.sum(chance * x, axis=1, keepdims=True))


def _maximise(x: Floats, chosen: Ints, prior: float) -> Floats:
    """Fisher scoring, in steps short enough not to overshoot."""
    weights, flat = np.zeros(x.shape[2]), x.reshape(-1, x.shape[2])
    for _ in range(100):
        slope, weighted = _derivatives(x, weights, chosen)
        information = flat.T @ weighted.reshape(flat.shape) + prior * np.eye(len(weights))
        step = np.linalg.solve(information, slope.ravel() @ flat - prior * weights)
        weights += step / max(1, np.abs(step).max() / (1 + np.abs(weights).max() / 2))
        if np.abs(step).max() < 1e-7:
            break
    return weights


@dataclass(frozen=True)
class ChoiceRegression:
    """`terms` has a value for each trial and option, and must be `estimable`."""

    terms: Mapping[str, Floats]
    chosen: Ints
    units: Units

    @cached_property
    def _scaled(self) -> tuple[Floats, Floats, Floats]:
        """Orthogonal terms of unit size, the matrix that turns their weights back, and those."""
        x = np.stack(list(self.terms.values()), axis=2)
        x = x - x.mean(axis=1, keepdims=True)
        flat = x.reshape(-1, x.shape[2])
        back = np.linalg.inv(np.linalg.qr(flat, mode="r")) * np.sqrt(len(flat))
        return x @ back, back, _maximise(x @ back, self.chosen, _PRIOR)

    @property
    def weights(self) -> dict[str, float]:
        """By term."""
        _, back, weights = self._scaled
        return dict(zip(self.terms, (back @ weights).tolist(), strict=True))

    @property
    def separated(self) -> list[str]:
        """The terms that predict some choices perfectly, so that only the prior bounds them."""
        x, back, weights = self._scaled
        growth = _maximise(x, self.chosen, _PRIOR / 1000) - weights
        if np.linalg.norm(growth) < 0.03 + 0.03 * np.linalg.norm(weights):
            return []
        moves = np.abs(back @ growth) * [np.ptp(values) for values in self.terms.values()]
        return [
            name for name, move in zip(self.terms, moves, strict=True) if move > moves.max() / 10
        ]

    def tests(self, wanted: Mapping[str, tuple[str, float, Floats]]) -> list[Test]:
        """A test of each wanted term, which comes with a Test's words, assumed and slope_of."""
        x, back, weights = self._scaled
        slope, weighted = _derivatives(x, weights, self.chosen)
        size, places = len(weights), [list(self.terms).index(name) for name in wanted]
        information, prior = x.mT @ weighted, _PRIOR * np.eye(size)
        inverse = np.linalg.inv(information.sum(axis=0) + prior) @ back[places].T
        moves = weighted @ inverse
        noise = np.sum(moves * (x @ inverse), axis=1)

        def one_step(sums: Floats) -> Floats:
            """The weights without some trials, by one step from those of all trials."""
            slopes = (sums[:, :size] - _PRIOR * weights)[:, :, None]
            steps = np.linalg.solve(sums[:, size:].reshape(-1, size, size) + prior, slopes)
            moved: Floats = (weights + steps[:, :, 0]) @ back[places].T
            return moved

        rows = np.hstack([np.einsum("to,tok->tk", slope, x), information.reshape(len(x), -1)])
        estimates: list[Estimate] = self.units.estimate(one_step, rows, noise)
        return [
            Test(name, words, estimates[n], assumed, self.units, noise[:, n], moves[..., n], of)
            for n, (name, (words, assumed, of)) in enumerate(wanted.items())
        ]
