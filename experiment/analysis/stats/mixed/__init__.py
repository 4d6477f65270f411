"""Linear, cumulative probit and binomial probit mixed models: arrays in, numbers out."""

from experiment.analysis.stats.mixed.engine import fit_mixed_model
from experiment.analysis.stats.mixed.estimates import Contrast, Family, JointTest, MixedFit
from experiment.analysis.stats.mixed.random_effects import INTERCEPT, Grouping

__all__ = [
    "INTERCEPT", "Contrast", "Family", "Grouping", "JointTest", "MixedFit", "fit_mixed_model",
]  # fmt: skip
