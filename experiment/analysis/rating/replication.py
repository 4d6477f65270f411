"""The paper's own predictors, refitted and judged against its coefficients."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from experiment.analysis.rating.coding import Coded, code
from experiment.analysis.stats.regression import Interval, separable
from experiment.analysis.stats.sample import Unavailable
from experiment.analysis.tables.ratings import Ratings
from experiment.analysis.tables.scales import PAPER_SCALE, Scale
from experiment.measures.model import PUBLISHED, Condition
from experiment.words import listed

PAPER_ITEMS = 96
PAPER_PARTICIPANTS = 22
PAPER_STANDARDS = 8
PAPER_R_SQUARED: dict[Condition, float] = {"same_key": 0.269, "transposed": 0.217}
# Each predictor's mean and variance over the paper's items. Distance and direction follow from its
# design. The other two depend on melodies that it does not print, and are typical of such tunes.
_MOMENTS = {
    "pitch_distance": (2.0, 2 / 3),
    "pitch_direction": (0.0, 1.0),
    "tonal_stability": (0.0, 1.0),
    "contour_change": (0.5, 0.25),
}

Outcome = Literal["replicated", "contradicted", "inconclusive"]


@dataclass(frozen=True)
class Verdict:
    """A faithful replication's estimate falls in `prediction_interval` 95 times in 100.

    One that falls outside it is not `consistent`, and contradicts the published value. One inside
    it replicates that value only if its own `interval` also excludes zero on the published side.
    Ratings that do not generalise over listeners and standards can do neither.
    """

    published: float
    estimate: float
    interval: Interval
    prediction_interval: Interval
    consistent: bool
    verdict: Outcome
    p: float  # that the coefficient is zero
    generalises: bool


def published_on(scale: Scale, condition: Condition) -> dict[str, float] | None:
    """The paper's coefficients, stretched to a scale. None if the scale is not known."""
    if condition not in PUBLISHED.equations or not (scale.stated or scale.ends == PAPER_SCALE):
        return None
    equation, stretch = PUBLISHED.equations[condition], _stretch(scale)
    intercept = scale.lowest + stretch * (equation.intercept - PAPER_SCALE[0])
    return {"intercept": intercept} | {n: stretch * s for n, s in equation.slopes.items()}


def paper_standard_errors(condition: Condition) -> dict[str, float]:
    """The paper prints none. These follow from its slopes and R², for uncorrelated predictors."""
    slopes, r_squared = PUBLISHED.equations[condition].slopes, PAPER_R_SQUARED[condition]
    explained = sum(slope**2 * _MOMENTS[name][1] for name, slope in slopes.items())
    of_mean = explained * (1 - r_squared) / r_squared / (PAPER_ITEMS - len(slopes) - 1)
    leverage = 1 + sum(_MOMENTS[name][0] ** 2 / _MOMENTS[name][1] for name in slopes)
    errors = {name: sqrt(of_mean / _MOMENTS[name][1]) for name in slopes}
    return {"intercept": sqrt(of_mean * leverage)} | errors


def replicate(ratings: Ratings, condition: Condition) -> dict[str, Verdict]:
    """The verdict on each published coefficient, from the pairs that are like the paper's."""
    steps = [[abs(step) for _, step in rated.moves] for rated in ratings.pairs]
    chosen = np.array([each in ([1], [2], [3]) for each in steps]) & ratings.in_condition(condition)
    if not chosen.any():
        raise Unavailable("The paper's equations are for one note changed by up to three steps.")
    return verdicts(code(ratings, chosen, list(PUBLISHED.equations[condition].slopes)), condition)


def verdicts(coded: Coded, condition: Condition) -> dict[str, Verdict]:
    """`coded` has the predictors of the paper's equation, in its order."""
    sample, scale = coded.sample, coded.ratings.scale
    published = published_on(scale, condition)
    if published is None:
        raise Unavailable("The rating scale is not known. State its lowest and highest rating.")
    if lost := [name for name in sample.names if name not in separable(sample)]:
        raise Unavailable(f"These items do not vary {listed(lost)} apart from the rest.")
    found, judged = coded.intervals(), {}
    general = coded.scope.listeners and coded.scope.standards
    for place, (term, error) in enumerate(paper_standard_errors(condition).items()):
        ours, theirs = found.estimates[place], published[term]
        # The paper's regression leaves out that its standards and listeners were samples. The
        # variance between our standards already holds that of their items.
        of_standards = found.standard_sd[place] ** 2 / PAPER_STANDARDS * coded.scope.standards
        variance = max((_stretch(scale) * error) ** 2, of_standards) + ours.standard_error**2
        variance += found.listener_sd[place] ** 2 / PAPER_PARTICIPANTS
        margin = float(stdtrit(ours.df, 0.975)) * sqrt(variance)
        consistent, shown = abs(ours.estimate - theirs) <= margin, ours.sign * theirs > 0
        judged[term] = Verdict(
            theirs,
            ours.estimate,
            ours.interval,
            (theirs - margin, theirs + margin),
            consistent,
            _verdict(consistent, shown) if general else "inconclusive",
            ours.p,
            general,
        )
    # Any intercept excludes zero, so it is replicated only as part of a replicated equation.
    intercept, *slopes = judged.values()
    if intercept.consistent:
        whole = all(each.verdict == "replicated" for each in slopes)
        judged["intercept"] = replace(intercept, verdict="replicated" if whole else "inconclusive")
    return judged


def _verdict(consistent: bool, shown: bool) -> Outcome:
    if not consistent:
        return "contradicted"
    return "replicated" if shown else "inconclusive"


def _stretch(scale: Scale) -> float:
    return (scale.highest - scale.lowest) / (PAPER_SCALE[1] - PAPER_SCALE[0])
