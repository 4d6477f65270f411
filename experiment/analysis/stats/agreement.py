"""How far listeners agree, and so how much of the item means any model could explain."""

from dataclasses import dataclass
from math import nan

import numpy as np

from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed import INTERCEPT, Grouping, fit_mixed_model
from experiment.analysis.stats.sample import Sample, Unavailable, means_by, renumbered


@dataclass(frozen=True)
class Agreement:
    """How alike the listeners rate the items."""

    icc: float  # consistency of one listener: ICC(C,1)
    r_with_others: float  # a listener's correlation with the mean of the rest, averaged
    noise_ceiling: float  # the share of the item means' variance that is not noise


def agreement(sample: Sample) -> Agreement:
    """From the variances of a mixed model with no predictors."""
    random = [Grouping("item", sample.item), Grouping("participant", sample.participant)]
    try:
        sd = fit_mixed_model(sample.rating, {INTERCEPT: 1}, random).sd
    except Unavailable as reason:
        raise Unavailable(f"Agreement comes from a mixed model. {reason}") from None
    item, listener, trial = (sd[name] ** 2 for name in ("item", "participant", "residual"))
    raters = sample.per_item
    # Where items have different raters, the raters' leniency is noise in the item means too.
    unshared = np.maximum(1 - raters / sample.participants, 0)
    noise = float(np.mean((trial + listener * unshared) / raters))
    return Agreement(item / (item + trial), _r_with_others(sample), item / (item + noise))


def _r_with_others(sample: Sample) -> float:
    _, cell = np.unique(sample.participant * sample.items + sample.item, return_inverse=True)
    others = sample.per_item[sample.item] - np.bincount(cell)[cell]
    their_sum = (sample.y * sample.per_item)[sample.item] - np.bincount(cell, sample.rating)[cell]
    shared = others > 0
    if not shared.any():
        return nan
    who = renumbered(sample.participant[shared])
    r = correlations_by(who, sample.rating[shared], their_sum[shared] / others[shared])
    return float(np.nanmean(r)) if np.isfinite(r).any() else nan


def correlations_by(group: Ints, a: Floats, b: Floats) -> Floats:
    """Pearson's r within each group; NaN where a series is constant or has under three values."""
    a, b = a - means_by(group, a)[group], b - means_by(group, b)[group]
    squares = np.bincount(group, a * a), np.bincount(group, b * b)
    defined = (np.minimum(*squares) > 1e-18) & (np.bincount(group) >= 3)
    spread = np.sqrt(np.where(defined, squares[0] * squares[1], nan))
    r: Floats = np.clip(np.bincount(group, a * b) / spread, -1, 1)
    return r
