"""The paper's own predictors, refitted and judged against its coefficients."""

from dataclasses import dataclass
from math import sqrt

from experiment.analysis.stats.bootstrap import Bootstrap
from experiment.analysis.stats.regression import Interval, separable
from experiment.analysis.stats.sample import Sample, Unavailable
from experiment.analysis.tables.scales import PAPER_SCALE, Scale
from experiment.measures.model import PUBLISHED, Condition
from experiment.words import listed

PAPER_ITEMS = 96
PAPER_PARTICIPANTS = 22
PAPER_R_SQUARED: dict[Condition, float] = {"same_key": 0.269, "transposed": 0.217}
# Each predictor's mean and variance over the paper's items. Distance and direction follow from its
# design. The other two depend on melodies that it does not print, and are typical of such tunes.
_MOMENTS = {
    "pitch_distance": (2.0, 2 / 3),
    "pitch_direction": (0.0, 1.0),
    "tonal_stability": (0.0, 1.0),
    "contour_change": (0.5, 0.25),
}


@dataclass(frozen=True)
class Verdict:
    """A faithful replication's estimate falls in `prediction_interval` 95 times in 100."""

    published: float
    estimate: float
    interval: Interval
    prediction_interval: Interval
    consistent: bool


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


def replicate(sample: Sample, condition: Condition, scale: Scale) -> dict[str, Verdict]:
    """`sample` is coded on the predictors of the paper's equation."""
    published = published_on(scale, condition)
    if published is None:
        raise Unavailable("The rating scale is not known. State it, like this: --scale 1 7.")
    if lost := [name for name in sample.names if name not in separable(sample)]:
        raise Unavailable(f"These items do not vary {listed(lost)} apart from the rest.")
    ours, verdicts = Bootstrap(sample).estimate(), {}
    for term, error in paper_standard_errors(condition).items():
        # A regression on item means leaves out that the paper's listeners were a sample too.
        theirs = (_stretch(scale) * error) ** 2 + ours.listener_sd[term] ** 2 / PAPER_PARTICIPANTS
        margin = ours.critical_t[term] * sqrt(theirs + ours.standard_errors[term] ** 2)
        low, high = float(published[term] - margin), float(published[term] + margin)
        estimate = ours.coefficients[term]
        verdicts[term] = Verdict(
            published[term], estimate, ours.intervals[term], (low, high), low <= estimate <= high
        )
    return verdicts


def _stretch(scale: Scale) -> float:
    return (scale.highest - scale.lowest) / (PAPER_SCALE[1] - PAPER_SCALE[0])
