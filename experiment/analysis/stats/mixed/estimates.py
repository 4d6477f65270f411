"""A fitted mixed model, and the tests and intervals that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from experiment.analysis.stats.least_squares import Floats
from experiment.words import listed

Family = Literal["linear", "ordinal", "binomial"]


class Solution(NamedTuple):
    """What a family's fitter finds, for scaled predictors. Any thresholds follow the slopes."""

    coefficients: Floats
    covariance: Floats
    covariance_errors: Floats | None  # see MixedFit
    scales: Floats
    effects: Floats  # before they are multiplied by their scales
    residual_sd: float | None
    log_likelihood: float
    converged: bool


@dataclass(frozen=True)
class Contrast:
    """An estimate with its two-sided t test and 95% interval. Infinite `df` make it a z test."""

    estimate: float
    standard_error: float
    df: float
    p_value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, estimate: float, standard_error: float, df: float = inf) -> "Contrast":
        """Work out the test and the interval."""
        margin = float(stdtrit(df, 0.975)) * standard_error
        t = abs(estimate) / standard_error if standard_error else np.nan
        p = float(2 * stdtr(df, -t))
        return cls(estimate, standard_error, df, p, (estimate - margin, estimate + margin))

    def as_row(self, **labels: object) -> dict[str, object]:
        """The figures as a row of a data frame, after these labels."""
        figures = {name: value for name, value in vars(self).items() if name != "interval"}
        return labels | figures | dict(zip(("low", "high"), self.interval, strict=True))


class JointTest(NamedTuple):
    """The test that several coefficients are all zero."""

    f: float
    df1: int
    df2: float
    p_value: float


@dataclass(frozen=True)
class MixedFit:
    """A mixed model that has converged.

    `sd` names an intercept by its grouping, as "participant", and a slope as "participant:x".
    `effects` has the same names, with each level's own deviation, in the levels' sorted order.
    `log_likelihood` is the restricted one for a linear model.
    """

    family: Family
    coefficients: dict[str, float]
    sd: dict[str, float]
    thresholds: list[float]
    threshold_standard_errors: list[float]
    log_likelihood: float
    observations: int
    levels: dict[str, int]
    covariance: Floats = field(repr=False)
    effects: dict[str, Floats] = field(repr=False)
    # How `covariance` moves with one standard error of each independent variance parameter.
    covariance_errors: Floats | None = field(repr=False)

    def contrast(self, weights: Mapping[str, float]) -> Contrast:
        """Estimate and test a weighted sum of coefficients, such as `{"up": 1, "down": -1}`."""
        names = list(self.coefficients)
        vector = np.zeros(len(names))
        vector[[names.index(name) for name in weights]] = list(weights.values())
        estimate = vector @ list(self.coefficients.values())
        error = np.sqrt(vector @ self.covariance @ vector)
        return Contrast.of(float(estimate), float(error), self._df(vector))

    def joint_test(self, names: Sequence[str]) -> JointTest:
        """Test several coefficients at once, with Fai and Cornelius's df as in lmerTest."""
        chosen = np.eye(len(self.coefficients))[[[*self.coefficients].index(n) for n in names]]
        variances, directions = np.linalg.eigh(chosen @ self.covariance @ chosen.T)
        vectors = directions.T @ chosen
        f = float(np.mean((vectors @ list(self.coefficients.values())) ** 2 / variances))
        each = np.array([self._df(vector) for vector in vectors])
        if np.isinf(each).all():
            return JointTest(f, len(names), inf, float(chdtrc(len(names), f * len(names))))
        df = float(each.min() if each.min() <= 2 else 2 + 1 / np.mean(1 / (each - 2)))
        return JointTest(f, len(names), df, float(fdtrc(len(names), df, f)))

    def _df(self, vector: Floats) -> float:
        """Satterthwaite's degrees of freedom."""
        if self.covariance_errors is None:
            return inf
        uncertainty = np.sum((self.covariance_errors @ vector @ vector) ** 2)
        variance = vector @ self.covariance @ vector
        return min(float(2 * variance**2 / (uncertainty + 1e-300)), float(self.observations))

    @cached_property
    def tests(self) -> dict[str, Contrast]:
        """Each coefficient with its test and interval."""
        return {name: self.contrast({name: 1}) for name in self.coefficients}

    @property
    def standard_errors(self) -> dict[str, float]:
        """By coefficient."""
        return {name: test.standard_error for name, test in self.tests.items()}

    @property
    def p_values(self) -> dict[str, float]:
        """By coefficient, two-sided."""
        return {name: test.p_value for name, test in self.tests.items()}

    @property
    def df(self) -> dict[str, float]:
        """By coefficient. They are infinite where the tests are z tests."""
        return {name: test.df for name, test in self.tests.items()}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """By coefficient, 95%."""
        return {name: test.interval for name, test in self.tests.items()}

    @property
    def zero_sds(self) -> list[str]:
        """The random terms whose variance is estimated as zero."""
        return [name for name, sd in self.sd.items() if not sd]

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the result."""
        if not self.zero_sds:
            return []
        return [
            f"The fit is singular: the variance of {listed(self.zero_sds)} is estimated as zero. "
            "The data cannot tell it from trial noise, and the tests treat it as absent."
        ]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values."""
        names = ["family", "observations", "levels", "coefficients", "standard_errors", "p_values"]
        names += ["sd", "log_likelihood", "warnings"]
        names += ["df"] * (self.covariance_errors is not None)
        names += ["thresholds", "threshold_standard_errors"] * bool(self.thresholds)
        figures = {name: getattr(self, name) for name in names} | {"singular": bool(self.zero_sds)}
        figures["intervals"] = {name: list(ends) for name, ends in self.intervals.items()}
        if "residual" in self.sd:
            figures["reml_criterion"] = -2 * self.log_likelihood
        return figures
