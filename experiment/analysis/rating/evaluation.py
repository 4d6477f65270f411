"""`evaluate` for ratings: how well measures match them, and whether the measures differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import nan
from pathlib import PurePath
from typing import Any

import numpy as np

from experiment.analysis.rating import evaluation_sections
from experiment.analysis.rating.coding import (
    Coded,
    code,
    column_values,
    default_predictors,
    is_column,
)
from experiment.analysis.rating.result import RatingResult, notes_on_ratings
from experiment.analysis.report.document import Section
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.results import is_in_sample
from experiment.analysis.stats.agreement import correlations_by
from experiment.analysis.stats.correlation import correlations
from experiment.analysis.stats.jackknife import Estimate, holm
from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.regression import Interval
from experiment.analysis.stats.sample import means_by, renumbered, varies
from experiment.analysis.tables.ratings import Ratings
from experiment.errors import InputError
from experiment.measures.loading import MeasureLike, load_measures
from experiment.measures.measure import Measure
from experiment.measures.model import Condition
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import FREE_PAIR_PREDICTORS
from experiment.measures.regression import Regression
from experiment.measures.table import TABLE
from experiment.words import counted

# The paper set its own measure against this one, and printed these figures for same-key pairs.
REFERENCE = "mongeau-sankoff"
PAPER_PERFORMANCE = {"vempala-russo": 0.784, REFERENCE: 0.475}
FEWEST_PAIRS = 3  # for a correlation
FEWEST_FOR_INTERVAL = 5  # items


@dataclass(frozen=True)
class Match:
    """`baseline` is the performance of always guessing 0.5. What is undefined is NaN."""

    r: float
    performance: float
    mean_total_error: float
    baseline: float
    items: int


@dataclass(frozen=True)
class Difference:
    """One measure's r minus another's. `p_adjusted` allows for every such comparison."""

    difference: float
    interval: Interval
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Score(Match):
    """A measure's match in one condition. `differences` has its lead over each other measure."""

    in_sample: bool  # the measure was fitted to these very ratings, so its r is flattered
    r_interval: Interval | None
    differences: dict[str, Difference]
    published_performance: float | None
    by_mode: dict[str, Match]
    by_participant: dict[str, Match]


@dataclass(frozen=True, repr=False)
class Evaluation(RatingResult):
    """What `evaluate` finds in ratings. The predictors in `coded` are the measures' values."""

    conditions: dict[Condition, dict[str, Score]]
    coded: dict[Condition, Coded]
    meanings: dict[str, str]  # of each measure, the best first

    title = "Similarity measures against ratings"
    references = (
        "Mongeau, M., & Sankoff, D. (1990). Comparison of musical sequences. Computers and the "
        "Humanities, 24, 161–175.",
        *RatingResult.references,
    )

    @property
    def main_conditions(self) -> list[Condition]:
        """Variants are read by condition, and free pairs together."""
        apart: list[Condition] = [condition for condition in self.conditions if condition != "all"]
        return apart if self.ratings.are_variants else ["all"]

    @property
    def tabled(self) -> dict[Condition, dict[str, Score]]:
        """The scores that people are shown: those, and all pairs where that adds something."""
        main = self.main_conditions
        return {c: scores for c, scores in self.conditions.items() if c in main or len(main) > 1}

    def shown(self, name: str) -> str:
        """A measure's name for people. A report is for publishing, so folders are left out."""
        short = PurePath(name).name
        alike = [other for other in self.meanings if PurePath(other).name == short]
        return f"{short} ({alike.index(name) + 1})" if len(alike) > 1 else short

    def findings(self) -> list[str]:
        return list(evaluation_sections.findings(self))

    def method(self) -> list[str]:
        return [evaluation_sections.METHOD]

    def sections(self) -> Iterable[Section]:
        return evaluation_sections.sections(self)

    def details(self) -> dict[str, Any]:
        return {str(name): scores for name, scores in self.conditions.items()} | super().details()

    def rows(self) -> list[dict[str, Any]]:
        """Each measure's score in each condition."""
        return [
            {"condition": condition, "measure": name, "items": score.items, "r": score.r}
            | dict(zip(("low", "high"), score.r_interval or (nan, nan), strict=True))
            | {"performance": score.performance, "baseline": score.baseline}
            for condition, scores in self.conditions.items()
            for name, score in scores.items()
        ]


def evaluate(ratings: Ratings, measures: Sequence[MeasureLike]) -> Evaluation:
    """Score the measures, or the default ones, and Mongeau-Sankoff beside them."""
    loaded = load_measures([*(measures or _default_measures(ratings)), REFERENCE])
    on_measures: list[str] = []
    values = {name: _similarities(ratings, each, on_measures) for name, each in loaded.items()}
    notes = [*notes_on_ratings(ratings), *on_measures]
    in_sample = {name for name, each in loaded.items() if is_in_sample(each, ratings)}
    conditions, samples = {}, {}
    for condition in CONDITIONS:
        if (chosen := ratings.in_condition(condition)).any():
            samples[condition] = coded = _in_common(ratings, chosen, values)
            conditions[condition] = _scores(coded, condition, in_sample)
    scored = {name for scores in conditions.values() for name in scores}
    if not conditions["all"] or (measures and len(loaded) > 1 and scored == {REFERENCE}):
        raise InputError(f"{ratings.file_name} has too few pairs in range. {' '.join(on_measures)}")
    if not varies(samples["all"].sample.y):
        raise InputError(
            f"{ratings.file_name} has too little to evaluate. It needs at least two pairs whose "
            "mean ratings differ."
        )
    r = {name: np.nan_to_num(score.r) for name, score in conditions["all"].items()}
    best_first = sorted((name for name in loaded if name in scored), key=lambda n: -r.get(n, -1))
    meanings = {name: loaded[name].meaning for name in best_first}
    result = Evaluation(ratings, notes, conditions, samples, meanings)
    if any(np.isnan(s.performance) for scores in result.tabled.values() for s in scores.values()):
        notes.append("A series that is constant cannot be scored, so some scores are empty.")
    return result


def normalised(values: Floats, group: Ints | None = None) -> Floats:
    """The paper's equation 4, within each group. NaN in a group whose values are all alike."""
    group = np.zeros(len(values), np.intp) if group is None else group
    low, high = np.full(group.max() + 1, np.inf), np.full(group.max() + 1, -np.inf)
    np.minimum.at(low, group, values)
    np.maximum.at(high, group, values)
    return (values - low[group]) / np.where(high - low > 1e-9, high - low, nan)[group]


def _default_measures(ratings: Ratings) -> list[str]:
    """Those made for variants, if they can score these. Otherwise, those that score any pair."""
    any_pair = [name for name, measure in TABLE.items() if measure.applies_to_any_pair]
    if not ratings.are_variants or default_predictors(ratings)[0] == FREE_PAIR_PREDICTORS:
        return any_pair
    scores = {n: _similarities(ratings, TABLE[n], []) for n in TABLE if n not in any_pair}
    return [
        n for n, values in scores.items() if np.isfinite(values).sum() >= FEWEST_PAIRS
    ] or any_pair


def _similarities(ratings: Ratings, measure: Measure, notes: list[str]) -> Floats:
    """The measure's value for each pair, and NaN where it does not apply."""
    name, model = PurePath(measure.name).name, getattr(measure, "model", None)
    columns = {
        term: means_by(ratings.pair, column_values(ratings, term))
        for term in (model.columns if model else ())
        if is_column(ratings, term)
    }
    values, faults = np.full(len(ratings.pairs), nan), []
    for place, rated in enumerate(ratings.pairs):
        own = {term: float(of[place]) for term, of in columns.items() if not np.isnan(of[place])}
        try:
            if isinstance(measure, Regression):
                values[place] = measure.compare(rated.pair, own).similarity
            else:
                values[place] = measure.compare(rated.pair).similarity
        except OutOfRange as reason:
            faults.append(str(reason))
    if faults:
        notes.append(
            f"{name} does not apply to {len(faults):,} of {counted(len(values), 'pair')}. Measures "
            f"are compared on the pairs that all can score. The first: {faults[0]}"
        )
    if measure.simulated:
        notes.append(f"{name} was fitted to simulated responses.")
    if is_in_sample(measure, ratings):
        notes.append(f"{name} was fitted to this very table, which flatters it.")
    return values


def _in_common(ratings: Ratings, chosen: Bools, values: dict[str, Floats]) -> Coded:
    """The ratings of the chosen pairs that every measure scores.

    Scores on different items cannot be compared. A measure that would leave too few is left out.
    """
    fewest, scored = min(FEWEST_PAIRS, chosen.sum()), []
    for name, each in values.items():
        if (kept := chosen & ~np.isnan(each)).sum() >= fewest:
            chosen = kept
            scored.append(name)
    coded = code(ratings, chosen, [])
    codes = np.array([values[name][coded.pair] for name in scored]).reshape(-1, len(coded.rows)).T
    return replace(coded, sample=replace(coded.sample, names=tuple(scored), codes=codes))


def _scores(coded: Coded, condition: Condition, in_sample: set[str]) -> dict[str, Score]:
    ratings, sample = coded.ratings, coded.sample
    of_r, leads = _intervals(coded, in_sample)
    heard = normalised(sample.y)
    modes, mode = np.unique(
        [ratings.pairs[pair].pair.home_key.mode for pair in coded.by_item(coded.pair)],
        return_inverse=True,
    )
    as_in_paper = condition == "same_key" and ratings.are_variants
    scores = {}
    for name, measured in zip(sample.names, map(normalised, sample.x.T), strict=True):
        (overall,) = _matches(np.zeros(len(heard), np.intp), heard, measured)
        scores[name] = Score(
            **vars(overall),
            in_sample=name in in_sample,
            r_interval=of_r[name].interval if name in of_r else None,
            differences={other: each for (own, other), each in leads.items() if own == name},
            published_performance=PAPER_PERFORMANCE.get(name) if as_in_paper else None,
            by_mode=dict(zip(modes.tolist(), _matches(mode, heard, measured), strict=True)),
            by_participant=_by_participant(coded, measured) if ratings.ids else {},
        )
    return scores


def _intervals(
    coded: Coded, in_sample: set[str]
) -> tuple[dict[str, Estimate], dict[tuple[str, str], Difference]]:
    """Each measure's r, and its lead over each other measure that can fairly be tested."""
    sample = coded.sample
    names = [name for name, x in zip(sample.names, sample.x.T, strict=True) if varies(x)]
    if sample.items < FEWEST_FOR_INTERVAL or not (names and varies(sample.y)):
        return {}, {}
    of_r, differences = correlations(sample.on(names), coded.clusters)
    differences = {two: each for two, each in differences.items() if in_sample.isdisjoint(two)}
    adjusted, leads = holm([each.p for each in differences.values()]), {}
    for ((first, second), each), p in zip(differences.items(), adjusted, strict=True):
        low, high = each.interval
        leads[first, second] = Difference(each.estimate, (low, high), each.p, p)
        leads[second, first] = Difference(-each.estimate, (-high, -low), each.p, p)
    return of_r, leads


def _by_participant(coded: Coded, measured: Floats) -> dict[str, Match]:
    """Each participant's ratings are scaled by their own lowest and highest."""
    participant = coded.ratings.participant[coded.rows]
    cells, cell = np.unique(participant * len(measured) + coded.item, return_inverse=True)
    who, item = np.divmod(cells, len(measured))
    group = renumbered(who)
    heard = normalised(means_by(cell, coded.sample.rating), group)
    ids = [coded.ratings.ids[place] for place in np.unique(who)]
    return dict(zip(ids, _matches(group, heard, measured[item]), strict=True))


def _matches(group: Ints, heard: Floats, measured: Floats) -> list[Match]:
    columns = (
        correlations_by(group, heard, measured),
        means_by(group, np.abs(heard - measured)),
        1 - means_by(group, np.abs(heard - 0.5)),
        np.bincount(group),
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [Match(r, 1 - error, error, baseline, items) for r, error, baseline, items in rows]
