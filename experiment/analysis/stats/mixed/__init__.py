"""Linear, cumulative probit and binomial probit mixed models: arrays in, numbers out."""

from dataclasses import dataclass

from experiment.analysis.stats.mixed.engine import fit_mixed_model
from experiment.analysis.stats.mixed.estimates import Contrast, Family, JointTest, MixedFit
from experiment.analysis.stats.mixed.random_effects import INTERCEPT, Grouping
from experiment.analysis.stats.sample import Sample

__all__ = [
    "INTERCEPT", "Contrast", "Family", "Grouping", "JointTest", "MixedFit", "fit_mixed_model",
]  # fmt: skip


@dataclass(frozen=True)
class MixedModel:
    """`sd` holds the standard deviations of "item", "participant" and "residual"."""

    coefficients: dict[str, float]
    standard_errors: dict[str, float]
    sd: dict[str, float]


def fit_mixed(sample: Sample) -> MixedModel:
    """The sample's ratings on its predictors, with intercepts for items and participants."""
    fixed = {INTERCEPT: 1, **dict(zip(sample.names, sample.codes.T, strict=True))}
    random = [Grouping("item", sample.item), Grouping("participant", sample.participant)]
    found = fit_mixed_model(sample.rating, fixed, random)
    return MixedModel(found.coefficients, found.standard_errors, found.sd)
