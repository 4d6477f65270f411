"""The chance that an effect's interval excludes zero, for any number of listeners and standards.

A simulated study draws what the interval depends on, and not each response: the estimate, and the
variances that the jackknife would find. The interval is then made as `fit` makes it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit

from experiment.analysis.stats.jackknife import FEWEST_STANDARDS, Variances

STUDIES = 4000  # simulated for each chance


@dataclass(frozen=True)
class Assumptions:
    """The sizes of effects, and the SD of each slope between listeners and between standards."""

    sizes: Mapping[str, float] = field(default_factory=dict)
    slope_sd: float = 0.1
    standard_sd: float = 0.05


@dataclass(frozen=True)
class Effect:
    """Something that `fit` will test, with its estimate's variance in one simulated study.

    The variance is split by its source. `by_items` is that of the items within a standard.
    `tests` is the number of tests that its p value is adjusted for. The two shares are the
    effective number of listeners and of standards over their actual number.
    """

    group: str
    name: str
    size: float
    by_listeners: float
    by_standards: float
    by_trials: float
    unit: str = ""
    by_items: float = 0.0
    items: int = 0
    tests: int = 1
    listener_share: float = 1.0
    standard_share: float = 1.0


@dataclass(frozen=True)
class Size:
    """The size of a study: its listeners, its standards, and its responses in all."""

    listeners: int
    standards: int
    responses: float


def chance(effect: Effect, simulated: Size, planned: Size, seed: int) -> float:
    """The power of a planned study for an effect whose variances are those of a simulated one."""
    growth = planned.standards / simulated.standards
    by_listeners = effect.by_listeners * simulated.listeners / planned.listeners
    by_trials = effect.by_trials * simulated.responses / planned.responses
    by_standards = (effect.by_standards + effect.by_items) / growth
    standards, share = float(planned.standards), effect.standard_share
    if standards < FEWEST_STANDARDS and effect.items:  # `fit` then samples items, not standards
        by_standards, standards, share = effect.by_items / growth, effect.items * growth, 1.0
    listener_df = max(planned.listeners * effect.listener_share - 1, 1)
    standard_df = max(standards * share - 1, 1)
    rng = np.random.default_rng(seed)  # anew, so that chance does not blur a comparison of sizes

    def found(variance: float, df: float) -> np.ndarray:
        return variance * rng.chisquare(df, STUDIES) / df

    errors = rng.normal(0, np.sqrt(by_listeners + by_standards + by_trials), STUDIES)
    variances = Variances(
        found(by_listeners + by_trials, listener_df),
        found(by_standards + by_trials, standard_df),
        found(by_trials, listener_df * standard_df),
        listener_df,
        standard_df,
    )
    margins = stdtrit(variances.df, 1 - 0.025 / effect.tests) * np.sqrt(variances.total)
    return float(np.mean(abs(effect.size) + errors > margins))
