"""Regression of choices on terms that describe each option.

An option's attraction is a weighted sum of its terms. With two options the model is a probit
regression on the difference between them; with more it is a conditional logit (Luce's rule).

Listeners who lean different ways, as towards "same", flatten the effects in their pooled answers.
So a model may give each listener a leaning of their own. So many parameters would bias the
others, and Firth's (1993) adjustment removes that bias.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, softmax

from experiment.analysis.choices.inference import Test, Units
from experiment.analysis.stats.jackknife import membership
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.sample import renumbered

FEWEST_FOR_A_LEANING = 8  # trials of a typical listener
# A normal prior, with an SD of 20 for each orthogonal term, keeps the weights finite under
# separation. With real data it moves them by far less than their last printed digit.
_PRIOR = 1 / 400
_WITHIN_SHARE = 0.1  # of a term's variance, which must lie within listeners


class Wanted(NamedTuple):
    """A Test to make, of the term of its `name` or else of a weighted sum of terms."""

    name: str
    words: str
    assumed: float
    slope_of: Floats
    contrast: Mapping[str, float] | None = None


def estimable(terms: Mapping[str, Floats], own_share: float = 0, after: int = 0) -> list[str]:
    """The terms that differ between options in a way that the earlier terms do not.

    A term must also have `own_share` of the variance that the first `after` terms leave it.
    """
    kept: list[str] = []
    basis: list[Floats] = []
    for name, values in terms.items():
        left = _centred(values).ravel()
        variances = [left @ left]
        for direction in basis:
            left = left - direction * (direction @ left)
            variances.append(left @ left)
        needed = own_share * variances[min(after, len(basis))] + 1e-14 * np.sum(values**2)
        if variances[-1] > needed:
            kept.append(name)
            basis.append(left / np.sqrt(variances[-1]))
    return kept


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    return centred


class _Probit:
    """`slope` is that of each trial's log likelihood in each option's attraction."""

    def __init__(self, attraction: Floats, chosen: Ints) -> None:
        self._lead = lead = attraction[:, 0] - attraction[:, 1]
        log_density = -(lead**2) / 2 - np.log(2 * np.pi) / 2
        first, second = (np.exp(log_density - log_ndtr(side)) for side in (lead, -lead))
        self.slope = np.outer(np.where(chosen == 0, first, -second), [1.0, -1.0])
        self._information = first * second + 1e-200

    def weigh(self, x: Floats) -> Floats:
        """The terms times the information between the options."""
        weighed: Floats = self._information[:, None, None] * (x - x[:, ::-1])
        return weighed

    def firth(self, squares: Floats) -> Floats:
        """What to add to `slope`, given the weighed terms' squares in the inverse information."""
        return np.outer(-squares[:, 0] / self._information * self._lead / 2, [1.0, -1.0])


class _Logit:
    """As _Probit, for any number of options."""

    def __init__(self, attraction: Floats, chosen: Ints) -> None:
        self._chance = softmax(attraction, axis=1) + 1e-200
        self.slope = np.eye(attraction.shape[1])[chosen] - self._chance

    def weigh(self, x: Floats) -> Floats:
        chance = self._chance[:, :, None]
        weighed: Floats = chance * (x - np.sum(chance * x, axis=1, keepdims=True))
        return weighed

    def firth(self, squares: Floats) -> Floats:
        leverage = squares / self._chance
        added: Floats = (leverage - self._chance * leverage.sum(axis=1, keepdims=True)) / 2
        return added


class _Leanings:
    """Terms, by trial and option, of which each group of trials has its own weights."""

    def __init__(self, terms: Floats, group: Ints) -> None:
        self.terms, self.group, self._members = terms, renumbered(group), membership(group)

    def sums(self, values: Floats) -> Floats:
        """For each group, its terms' products with these columns."""
        products = (self.terms.mT @ values).reshape(len(values), -1)
        shape = self._members.shape[0], self.terms.shape[2], values.shape[2]
        return np.asarray(self._members @ products).reshape(shape)

    def times(self, weights: Floats) -> Floats:
        """The terms times each group's columns of weights."""
        return self.terms @ weights[self.group]


class _Solution(NamedTuple):
    weights: Floats
    x: Floats  # the terms, less what the leanings explain of them
    weighed: Floats
    slope: Floats


def _solve(x: Floats, chosen: Ints, leanings: _Leanings, prior: float, firth: bool) -> _Solution:
    """Fisher scoring, with the leanings eliminated, in steps short enough not to overshoot."""
    size, width = x.shape[2], leanings.terms.shape[2]
    weights, leaning = np.zeros(size), np.zeros((leanings.group.max() + 1, width, 1))
    for turn in range(300):
        attraction = x @ weights + leanings.times(leaning)[:, :, 0]
        link = (_Probit if x.shape[1] == 2 else _Logit)(attraction, chosen)
        own = link.weigh(leanings.terms)
        own_inverse = np.linalg.inv(leanings.sums(own) + 1e-9 * np.eye(width))
        explained = own_inverse @ leanings.sums(link.weigh(x))
        left = x - leanings.times(explained)
        weighed, flat, slope = link.weigh(left), left.reshape(-1, size), link.slope
        inverse = np.linalg.inv(flat.T @ weighed.reshape(flat.shape) + prior * np.eye(size))
        if firth:
            squares = np.sum((weighed.reshape(flat.shape) @ inverse).reshape(x.shape) * weighed, 2)
            squares += np.sum(own @ own_inverse[leanings.group] * own, axis=2)
            slope = slope + link.firth(squares)
        step = inverse @ (slope.ravel() @ flat - prior * weights)
        own_step = own_inverse @ leanings.sums(slope[:, :, None]) - explained @ step[:, None]
        if max(np.abs(step).max(), np.abs(own_step).max(initial=0) / 10) < 1e-6:
            break
        share = 1 / max(1, np.abs(step).max() / (1 + np.abs(weights).max() / 2))
        share *= 0.5 if firth and turn > 8 else 1  # whole steps can circle where trials are few
        weights, leaning = weights + share * step, leaning + np.clip(share * own_step, -1, 1)
    return _Solution(weights, left, weighed, slope)


@dataclass(frozen=True)
class ChoiceRegression:
    """`terms` has a value for each trial and option, and must be `estimable`.

    Each listener has their own weights for the `leanings`, which need `firth`.
    """

    terms: Mapping[str, Floats]
    chosen: Ints
    units: Units
    firth: bool = False
    leanings: Mapping[str, Floats] = field(default_factory=dict)

    def _solved(self, prior: float) -> tuple[_Solution, Floats]:
        """The solution for orthogonal terms, and the matrix that turns its weights back."""
        x = _centred(np.dstack(list(self.terms.values())))
        flat = x.reshape(-1, x.shape[2])
        back = np.asarray(np.linalg.inv(np.linalg.qr(flat, mode="r")) * np.sqrt(len(flat)), float)
        own = _Leanings(np.dstack([x[:, :, :0], *self.leanings.values()]), self.units.listener)
        return _solve(x @ back, self.chosen, own, prior, self.firth), back

    @cached_property
    def _solution(self) -> tuple[_Solution, Floats]:
        return self._solved(_PRIOR)

    @property
    def weights(self) -> dict[str, float]:
        """By term."""
        solution, back = self._solution
        return dict(zip(self.terms, (back @ solution.weights).tolist(), strict=True))

    @property
    def separated(self) -> list[str]:
        """The terms that predict some choices perfectly, so that only the prior bounds them."""
        solution, back = self._solution
        growth = self._solved(_PRIOR / 1000)[0].weights - solution.weights
        if np.linalg.norm(growth) < 0.03 + 0.03 * np.linalg.norm(solution.weights):
            return []
        moves = np.abs(back @ growth) * [np.ptp(values) for values in self.terms.values()]
        growing = moves > moves.max() / 10
        return [name for name, grows in zip(self.terms, growing, strict=True) if grows]

    def tests(self, wanted: Sequence[Wanted]) -> list[Test]:
        """Those of the wanted tests whose terms the model has."""
        sums = {each.name: each.contrast or {each.name: 1} for each in wanted}
        if not (wanted := [each for each in wanted if sums[each.name].keys() <= self.terms.keys()]):
            return []
        (weights, x, weighed, slope), back = self._solution
        contrasts = back.T @ [[sums[each.name].get(n, 0) for each in wanted] for n in self.terms]
        size, information = len(weights), x.mT @ weighed
        prior = _PRIOR * np.eye(size)
        inverse = np.linalg.solve(information.sum(axis=0) + prior, contrasts)
        moves = weighed @ inverse
        noise = np.sum(moves * (x @ inverse), axis=1)

        def one_step(sums: Floats) -> Floats:
            """The estimates without some trials, by one step from those of all trials."""
            slopes = (sums[:, :size] - _PRIOR * weights)[:, :, None]
            steps = np.linalg.solve(sums[:, size:].reshape(-1, size, size) + prior, slopes)
            moved: Floats = (weights + steps[:, :, 0]) @ contrasts
            return moved

        rows = np.hstack([np.einsum("to,tok->tk", slope, x), information.reshape(len(x), -1)])
        estimates = self.units.estimate(one_step, rows, noise)
        return [
            Test(name, words, estimates[n], assumed, self.units, noise[:, n], moves[..., n], of)
            for n, (name, words, assumed, of, _) in enumerate(wanted)
        ]


def tests_within_listeners(
    terms: Mapping[str, Floats],
    leanings: Mapping[str, Floats],
    chosen: Ints,
    units: Units,
    wanted: Sequence[Wanted],
) -> list[Test]:
    """Tests in a model that gives each listener their own weights for the `leanings`.

    Listeners share those weights if they have few trials, or if a test compares listeners in a way
    that their leanings would hide. A test that the design cannot give is left out.
    """
    every = {**leanings, **terms}
    shared = {name: every[name] for name in estimable(every)}
    tested = {name for each in wanted for name in each.contrast or [each.name] if name in shared}
    if not tested:
        return []
    own = _Leanings(_centred(np.dstack(list(leanings.values()))), units.listener)
    names = [name for name in shared if name not in leanings]
    x = _centred(np.dstack([shared[name] for name in names]))
    left = x - own.times(np.linalg.solve(own.sums(own.terms), own.sums(x)).astype(float))
    mean = x - x.mean(axis=0)
    varies = np.sum(left**2, axis=(0, 1)) > _WITHIN_SHARE * np.sum(mean**2, axis=(0, 1))
    within = estimable({name: left[:, :, n] for n, name in enumerate(names) if varies[n]})
    if tested <= set(within) and np.median(np.bincount(own.group)) >= FEWEST_FOR_A_LEANING:
        kept = {name: terms[name] for name in within}
        return ChoiceRegression(kept, chosen, units, firth=True, leanings=leanings).tests(wanted)
    return ChoiceRegression(shared, chosen, units, firth=True).tests(wanted)
