"""`evaluate`: how well measures match ratings, as in the paper's section IV."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import atanh, isfinite, nan, sqrt, tanh
from os import PathLike
from typing import Any

import numpy as np

from experiment.analysis.ratings import Ratings
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.results import describe_data, notes_on_data, plain
from experiment.analysis.stats.agreement import correlations_by
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.regression import Interval
from experiment.analysis.stats.sample import first_of_each, means_by, renumbered, varies
from experiment.errors import InputError
from experiment.measures.comparing import MeasureLike
from experiment.measures.measures import MEASURES, Measure, Regression, load_measure
from experiment.measures.model import Condition, Model
from experiment.measures.pair import OutOfRange
from experiment.words import counted

REFERENCE = "mongeau-sankoff"
FEWEST_PAIRS = 3  # for a correlation
PAPER_PERFORMANCE = {"vempala-russo": 0.784, REFERENCE: 0.475}  # on same-key pairs


@dataclass(frozen=True)
class Match:
    """`baseline` is the performance of always guessing 0.5. What is undefined is NaN."""

    performance: float
    mean_total_error: float
    baseline: float
    r: float
    items: int


@dataclass(frozen=True)
class Score(Match):
    r_interval: Interval | None
    published_performance: float | None
    by_mode: dict[str, Match]
    by_participant: dict[str, Match]


@dataclass(frozen=True)
class Series:
    """A condition's items, for plotting. A measure is NaN where it does not apply."""

    pair: Ints  # a pair of each item
    rating: Floats
    measures: dict[str, Floats]


@dataclass(frozen=True)
class Evaluation:
    ratings: Ratings
    conditions: dict[Condition, dict[str, Score]]
    series: dict[Condition, Series]
    notes: list[str]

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

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        result: dict[str, Any] = plain(self.conditions) | plain(
            {**describe_data(self.ratings), "notes": self.notes}
        )
        return result


def evaluate(ratings: Ratings, measures: MeasureLike | Sequence[MeasureLike] = ()) -> Evaluation:
    """Mongeau-Sankoff is always scored. By default the paper's measure is too, or, on free
    pairs, which it cannot score, the other algorithms.
    """
    if isinstance(measures, str | PathLike | Model):
        measures = [measures]
    chosen = measures or (["vempala-russo"] if ratings.are_variants else MEASURES[1:])
    loaded = _named(map(load_measure, [*chosen, REFERENCE]))
    on_measures: list[str] = []
    values = {name: _similarities(ratings, each, on_measures) for name, each in loaded.items()}
    notes = [*notes_on_data(ratings), *on_measures]
    conditions, series = {}, {}
    for condition in CONDITIONS:
        rows = np.flatnonzero(ratings.in_condition(condition)[ratings.pair])
        if len(rows):
            rows, scored = _in_common(ratings, rows, values)
            series[condition] = items = _series(ratings, rows, values)
            conditions[condition] = {
                name: _score(ratings, rows, name, items, condition) for name in scored
            }
    if (
        measures
        and len(loaded) > 1
        and not any(c.keys() - {REFERENCE} for c in conditions.values())
    ):
        raise InputError(f"{ratings.file_name} has too few pairs in range. {' '.join(on_measures)}")
    if not varies(series["all"].rating):
        raise InputError(
            f"{ratings.file_name} has too little to evaluate. It needs at least two pairs whose "
            "mean ratings differ."
        )
    result = Evaluation(ratings, conditions, series, notes)
    if any(np.isnan(s.performance) for scores in result.tabled.values() for s in scores.values()):
        notes.append("Equation 4 cannot scale a series that is constant, so some scores are empty.")
    return result


def normalised(values: Floats, group: Ints | None = None) -> Floats:
    """Equation 4, within each group. NaN in a group whose values are all alike."""
    group = np.zeros(len(values), np.intp) if group is None else group
    low, high = np.full(group.max() + 1, np.inf), np.full(group.max() + 1, -np.inf)
    np.minimum.at(low, group, values)
    np.maximum.at(high, group, values)
    return (values - low[group]) / np.where(high - low > 1e-9, high - low, nan)[group]


def _named(measures: Iterable[Measure]) -> dict[str, Measure]:
    """A measure given twice counts once. Models passed as objects share a name: number them."""
    named: dict[str, Measure] = {}
    for measure in measures:
        is_new = named.get(measure.name, measure) != measure
        named[f"{measure.name} {len(named) + 1}" if is_new else measure.name] = measure
    return named


def _similarities(ratings: Ratings, measure: Measure, notes: list[str]) -> Floats:
    values, faults = np.full(len(ratings.pairs), nan), []
    for place, rated in enumerate(ratings.pairs):
        try:
            values[place] = measure.compare(rated.pair).similarity
        except OutOfRange as reason:
            faults.append(str(reason))
    if faults:
        notes.append(
            f"{measure.name} does not apply to {len(faults):,} of "
            f"{counted(len(values), 'pair')}. Measures are compared on the pairs that all can "
            f"score. The first: {faults[0]}"
        )
    if isinstance(measure, Regression):
        if measure.model.simulated:
            notes.append(f"{measure.name} was fitted to simulated ratings.")
        if measure.model.about.get("data_sha256") == ratings.sha256:
            notes.append(f"{measure.name} was fitted to this very table, which flatters it.")
    return values


def _in_common(ratings: Ratings, rows: Ints, values: dict[str, Floats]) -> tuple[Ints, list[str]]:
    """The rows that every measure scores, and those measures.

    Scores on different items cannot be compared. A measure that would leave too few is left out.
    """
    fewest, scored = min(FEWEST_PAIRS, len(np.unique(ratings.pair[rows]))), []
    for name, each in values.items():
        kept = rows[~np.isnan(each[ratings.pair[rows]])]
        if len(np.unique(ratings.pair[kept])) >= fewest:
            rows = kept
            scored.append(name)
    return rows, scored


def _series(ratings: Ratings, rows: Ints, values: dict[str, Floats]) -> Series:
    pair = ratings.pair[rows]
    item = renumbered(ratings.items[pair])
    measures = {name: means_by(item, each[pair]) for name, each in values.items()}
    return Series(pair[first_of_each(item)], means_by(item, ratings.rating[rows]), measures)


def _score(ratings: Ratings, rows: Ints, name: str, series: Series, condition: Condition) -> Score:
    heard, measured = normalised(series.rating), normalised(series.measures[name])
    (overall,) = _matches(np.zeros(len(heard), np.intp), heard, measured)
    modes, mode = np.unique(
        [ratings.pairs[pair].pair.home_key.mode for pair in series.pair], return_inverse=True
    )
    as_in_paper = condition == "same_key" and ratings.are_variants
    return Score(
        **vars(overall),
        r_interval=_fisher(overall.r, overall.items),
        published_performance=PAPER_PERFORMANCE.get(name) if as_in_paper else None,
        by_mode=dict(zip(modes.tolist(), _matches(mode, heard, measured), strict=True)),
        by_participant=_by_participant(ratings, rows, measured) if ratings.ids else {},
    )


def _by_participant(ratings: Ratings, rows: Ints, measured: Floats) -> dict[str, Match]:
    """Each participant's ratings are scaled by their own lowest and highest."""
    item = renumbered(ratings.items[ratings.pair[rows]])
    cells, cell = np.unique(ratings.participant[rows] * len(measured) + item, return_inverse=True)
    who, item = np.divmod(cells, len(measured))
    group = renumbered(who)
    heard = normalised(means_by(cell, ratings.rating[rows]), group)
    ids = [ratings.ids[place] for place in np.unique(who)]
    return dict(zip(ids, _matches(group, heard, measured[item]), strict=True))


def _matches(group: Ints, heard: Floats, measured: Floats) -> list[Match]:
    columns = (
        means_by(group, np.abs(heard - measured)),
        1 - means_by(group, np.abs(heard - 0.5)),
        correlations_by(group, heard, measured),
        np.bincount(group),
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return [Match(1 - error, error, baseline, r, items) for error, baseline, r, items in rows]


def _fisher(r: float, items: int) -> Interval | None:
    if items < 4 or not isfinite(r) or abs(r) == 1:
        return None
    margin = 1.959964 / sqrt(items - 3)
    return tanh(atanh(r) - margin), tanh(atanh(r) + margin)
