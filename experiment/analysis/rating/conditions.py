"""Everything that `fit` finds in one condition: same key, transposed, or all pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from experiment.analysis.rating import mixed_checks
from experiment.analysis.rating.coding import Coded, Scope
from experiment.analysis.rating.mixed_checks import MixedModel
from experiment.analysis.rating.replication import Verdict, published_on, replicate
from experiment.analysis.stats import jackknife, regression
from experiment.analysis.stats.agreement import Agreement, agreement
from experiment.analysis.stats.jackknife import Estimate
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.regression import Interval, Regression, Step
from experiment.analysis.stats.sample import Sample, Unavailable, by_term, renumbered, varies
from experiment.analysis.tables.ratings import Ratings
from experiment.measures.model import Condition
from experiment.words import counted, listed

MUCH_OVERLAP = 5  # a variance inflation factor

T = TypeVar("T")


@dataclass(frozen=True)
class Headline:
    """The intervals to publish, and the SD of each coefficient between listeners and standards."""

    coefficients: dict[str, float]
    standard_errors: dict[str, float]
    intervals: dict[str, Interval]
    df: dict[str, float]
    p_values: dict[str, float]
    listener_sd: dict[str, float]
    standard_sd: dict[str, float]
    generalises_over: Scope
    method: str = "jackknife"


@dataclass(frozen=True)
class FullModel(Regression):
    """Every predictor at once. No selection comes before it, so its intervals can be trusted.

    Users' scripts find those intervals under the name `bootstrap`, whatever their method.
    """

    bootstrap: Headline | None


@dataclass(frozen=True)
class UpAndDown:
    """The mean ratings of comparisons transposed up and down, and up minus down."""

    up: float
    down: float
    difference: float
    standard_error: float
    interval: Interval
    p: float


@dataclass(frozen=True)
class ConditionFit(Regression):
    """The stepwise model, and the rest. What the data do not allow is None, with a note."""

    items: int
    ratings: int
    participants: int | None
    standards: int
    steps: list[Step]
    r_squared_added: dict[str, float]
    shapley_shares: dict[str, float]
    intervals: dict[str, Interval] | None  # not corrected for the selection
    probit_coefficients: dict[str, float] | None  # the same equation, for a scale of two points
    published: dict[str, float] | None
    full_model: FullModel
    alone: dict[str, Estimate] | None  # each predictor's own regression, where they overlap much
    selection_frequency: dict[str, float] | None
    cross_validated_r_squared: float | None
    agreement: Agreement | None
    mixed_model: MixedModel | None
    random_slopes_model: MixedModel | None
    ordinal_model: MixedModel | None
    replication: dict[str, Verdict] | None
    up_and_down: UpAndDown | None
    notes: list[str]


def fit_condition(coded: Coded, condition: Condition, rule: Rule) -> ConditionFit:
    """Raises Unavailable if the ratings allow no regression at all."""
    ratings, notes = coded.ratings, list(coded.notes)

    def attempt(what: str, compute: Callable[[], T], wanted: object = True) -> T | None:
        try:
            return compute() if wanted else None
        except Unavailable as reason:
            notes.append(f"No {what}. {reason}")
            return None

    sample = varying(coded.sample, notes)
    chosen, steps = regression.stepwise(sample, rule)
    if not chosen.predictors:
        notes.append(
            f"No predictor reaches p < {rule.enter:g}, so the equation is the mean rating."
        )
    full = coded.on(names := regression.separable(sample))
    if lost := [name for name in sample.names if name not in names]:
        notes.append(
            f"Left out of the full model, as the other predictors determine them: {listed(lost)}."
        )
    headline = attempt("intervals", lambda: _headline(full))
    selected = headline and attempt("intervals", lambda: _headline(coded.on(chosen.predictors)))
    resampled = coded.by_item(coded.standard if coded.scope.standards else coded.item)
    if not coded.scope.listeners and ratings.participants and ratings.participants.n > 1:
        notes.append("Only one participant rated these pairs, so results hold for that one alone.")
    mixed = attempt(
        "mixed model or agreement",
        lambda: mixed_checks.random_intercepts(full),
        coded.scope.listeners,
    )
    slopes = attempt("random slopes", lambda: mixed_checks.random_slopes(full), mixed)
    df = headline.df if headline else {}
    ordinal = attempt("ordinal model", lambda: mixed_checks.ordinal(full, slopes, df), mixed and df)
    return ConditionFit(
        **vars(chosen),
        items=sample.items,
        ratings=len(sample.rating),
        participants=sample.participants if ratings.ids else None,
        standards=coded.standards,
        steps=steps,
        r_squared_added=regression.r_squared_added(sample, chosen.predictors),
        shapley_shares=regression.shapley_shares(sample, chosen.predictors),
        intervals=selected.intervals if selected else None,
        probit_coefficients=attempt(
            "probit equation",
            lambda: mixed_checks.probit_equation(coded.on(chosen.predictors)),
            has_two_points(ratings),
        ),
        published=published_on(ratings.scale, condition),
        full_model=FullModel(**vars(regression.regress(sample, names)), bootstrap=headline),
        alone=_alone(full) if headline else None,
        selection_frequency=(
            regression.selection_frequency(sample, resampled, rule) if headline else None
        ),
        cross_validated_r_squared=attempt(
            "cross-validated R²",
            lambda: regression.cross_validated_r_squared(
                sample, renumbered(coded.by_item(coded.standard)), rule
            ),
        ),
        agreement=attempt("agreement", lambda: agreement(replace(sample, item=coded.item)), mixed),
        mixed_model=mixed,
        random_slopes_model=slopes,
        ordinal_model=ordinal,
        replication=attempt(
            "replication table", lambda: replicate(ratings, condition), condition != "all"
        ),
        up_and_down=up_and_down(coded) if headline and condition == "transposed" else None,
        notes=notes,
    )


def has_two_points(ratings: Ratings) -> bool:
    """Whether each answer is one of two, so that a straight line could pass the scale's ends."""
    lowest, highest = ratings.scale.ends
    return highest - lowest == 1 and bool(np.isin(ratings.rating, (lowest, highest)).all())


def varying(sample: Sample, notes: list[str]) -> Sample:
    """The sample without constant predictors. Raises Unavailable if no regression is possible."""
    names = [name for name, x in zip(sample.names, sample.x.T, strict=True) if varies(x)]
    needed = max(len(names), 1) + 2
    if sample.items < needed:
        raise Unavailable(
            f"It has ratings of {counted(sample.items, 'item')}, and needs at least {needed}. "
            "Have more pairs rated, or name fewer predictors."
        )
    if not varies(sample.y):
        raise Unavailable("Every item has the same mean rating, so there is nothing to explain.")
    if constant := [name for name in sample.names if name not in names]:
        notes.append(f"Constant over the items, so no effect can be estimated: {listed(constant)}.")
    return sample.on(names)


def _headline(coded: Coded) -> Headline:
    found, names = coded.intervals(), coded.sample.names
    estimates = dict(zip(("intercept", *names), found.estimates, strict=True))
    return Headline(
        coefficients={term: each.estimate for term, each in estimates.items()},
        standard_errors={term: each.standard_error for term, each in estimates.items()},
        intervals={term: each.interval for term, each in estimates.items()},
        df={term: each.df for term, each in estimates.items()},
        p_values={term: each.p for term, each in estimates.items()},
        listener_sd=by_term(names, found.listener_sd) if coded.scope.listeners else {},
        standard_sd=by_term(names, found.standard_sd) if coded.scope.standards else {},
        generalises_over=coded.scope,
    )


def _alone(coded: Coded) -> dict[str, Estimate] | None:
    if regression.largest_inflation(coded.sample) < MUCH_OVERLAP:
        return None
    return {name: coded.on([name]).intervals().estimates[1] for name in coded.sample.names}


def up_and_down(coded: Coded) -> UpAndDown | None:
    """None unless the comparisons were transposed both ways."""
    rating, up = coded.sample.rating, coded.ratings.shifts[coded.pair] > 0
    if up.all() or not up.any():
        return None
    found = jackknife.regression(
        up[:, None].astype(float), rating, np.ones(len(up)), coded.clusters
    )
    means, step = (float(rating[up].mean()), float(rating[~up].mean())), found.estimates[1]
    return UpAndDown(*means, step.estimate, step.standard_error, step.interval, step.p)
