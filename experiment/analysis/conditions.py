"""Everything that `fit` finds in one condition."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.special import ndtri

from experiment.analysis.coding import Coded, code
from experiment.analysis.ratings import Ratings
from experiment.analysis.replication import Verdict, published_on, replicate
from experiment.analysis.stats import regression
from experiment.analysis.stats.agreement import Agreement, agreement
from experiment.analysis.stats.bootstrap import Bootstrap, Estimate
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.mixed import MixedModel, fit_mixed
from experiment.analysis.stats.regression import Interval, Regression, Step
from experiment.analysis.stats.sample import Sample, Unavailable, renumbered, varies
from experiment.analysis.stats.validation import cross_validated_r_squared
from experiment.measures.model import PUBLISHED, Condition
from experiment.words import counted, listed

T = TypeVar("T")


@dataclass(frozen=True)
class FullModel(Regression):
    """Every predictor at once. No selection comes before it, so its intervals can be trusted."""

    bootstrap: Estimate | None


@dataclass(frozen=True)
class UpAndDown:
    """Mean ratings of comparisons transposed up and down, and up minus down in a mixed model."""

    up: float
    down: float
    difference: float
    standard_error: float
    interval: Interval


@dataclass(frozen=True)
class ConditionFit(Regression):
    """The stepwise model, and the rest. What the data do not allow is None, with a note."""

    items: int
    ratings: int
    participants: int | None
    steps: list[Step]
    r_squared_added: dict[str, float]
    shapley_shares: dict[str, float]
    intervals: dict[str, Interval] | None  # by bootstrap; not corrected for the selection
    published: dict[str, float] | None
    full_model: FullModel
    selection_frequency: dict[str, float] | None
    cross_validated_r_squared: float | None
    agreement: Agreement | None
    mixed_model: MixedModel | None
    replication: dict[str, Verdict] | None
    up_and_down: UpAndDown | None
    notes: list[str]


def fit_condition(ratings: Ratings, condition: Condition, coded: Coded, rule: Rule) -> ConditionFit:
    notes = list(coded.notes)

    def attempt(what: str, compute: Callable[[], T], wanted: object = True) -> T | None:
        try:
            return compute() if wanted else None
        except Unavailable as reason:
            notes.append(f"No {what}. {reason}")
            return None

    sample = _usable(coded.sample, notes)
    chosen, steps = regression.stepwise(sample, rule)
    if not chosen.predictors:
        notes.append(
            f"No predictor reaches p < {rule.enter:g}, so the equation is the mean rating."
        )
    full = sample.on(regression.separable(sample))
    if lost := [name for name in sample.names if name not in full.names]:
        notes.append(
            f"Left out of the full model, as the other predictors fix them: {listed(lost)}."
        )
    bootstrap = attempt("bootstrap intervals", lambda: Bootstrap(full))
    headline = attempt("bootstrap intervals", bootstrap.estimate) if bootstrap else None
    selected = attempt(
        "intervals for the equation",
        lambda: Bootstrap(sample.on(chosen.predictors)).estimate().intervals,
        bootstrap,
    )
    standards = renumbered(ratings.standards[coded.pair_of_item])
    several = sample.participants > 1  # else the notes on the whole table say what is missing
    if not several and ratings.participants and ratings.participants.n > 1:
        notes.append("Only one participant rated these pairs, so results hold for that one alone.")
    mixed = attempt("mixed model or agreement", lambda: fit_mixed(full), several)
    return ConditionFit(
        **vars(chosen),
        items=sample.items,
        ratings=len(sample.rating),
        participants=sample.participants if ratings.ids else None,
        steps=steps,
        r_squared_added=regression.r_squared_added(sample, chosen.predictors),
        shapley_shares=regression.shapley_shares(sample, chosen.predictors),
        intervals=selected,
        published=published_on(ratings.scale, condition),
        full_model=FullModel(**vars(regression.regress(full, [*full.names])), bootstrap=headline),
        selection_frequency=bootstrap.selection(rule) if bootstrap else None,
        cross_validated_r_squared=attempt(
            "cross-validated R²", lambda: cross_validated_r_squared(sample, standards, rule)
        ),
        agreement=attempt("agreement", lambda: agreement(sample), mixed),
        mixed_model=mixed,
        replication=attempt(
            "replication table", lambda: _replication(ratings, condition), condition != "all"
        ),
        up_and_down=attempt(
            "comparison of up and down",
            lambda: _up_and_down(ratings, coded),
            mixed and condition == "transposed",
        ),
        notes=notes,
    )


def _usable(sample: Sample, notes: list[str]) -> Sample:
    """Without constant predictors. Raises Unavailable if no regression is possible."""
    varying = [name for name, x in zip(sample.names, sample.x.T, strict=True) if varies(x)]
    needed = max(len(varying), 1) + 2
    if sample.items < needed:
        raise Unavailable(
            f"It has ratings of {counted(sample.items, 'item')}, and needs at least {needed}. "
            "Have more pairs rated, or name fewer predictors with --predictors."
        )
    if not varies(sample.y):
        raise Unavailable("Every item has the same mean rating, so there is nothing to explain.")
    if constant := [name for name in sample.names if name not in varying]:
        notes.append(f"Constant over the items, so no effect can be estimated: {listed(constant)}.")
    return sample.on(varying)


def _replication(ratings: Ratings, condition: Condition) -> dict[str, Verdict]:
    steps = [[abs(step) for _, step in rated.moves] for rated in ratings.pairs]
    one_note = np.array([each in ([1], [2], [3]) for each in steps])
    chosen = one_note & ratings.in_condition(condition)
    if not chosen.any():
        raise Unavailable("The paper's equations are for one note changed by up to three steps.")
    sample = code(ratings, chosen, list(PUBLISHED.equations[condition].slopes)).sample
    return replicate(sample, condition, ratings.scale)


def _up_and_down(ratings: Ratings, coded: Coded) -> UpAndDown | None:
    sample, up = coded.sample, ratings.shifts[coded.pair] > 0
    if up.all() or not up.any():
        return None
    model = fit_mixed(replace(sample, names=("up",), codes=up[:, None].astype(float)))
    difference, error = model.coefficients["up"], model.standard_errors["up"]
    margin = float(ndtri(0.975)) * error
    means = float(sample.rating[up].mean()), float(sample.rating[~up].mean())
    return UpAndDown(*means, difference, error, (difference - margin, difference + margin))
