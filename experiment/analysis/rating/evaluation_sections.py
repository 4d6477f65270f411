"""An evaluation's results as findings, tables and figures."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import isfinite
from typing import TYPE_CHECKING

from experiment.analysis.rating import evaluation_figures
from experiment.analysis.rating.fit_sentences import on_scope
from experiment.analysis.report.document import Block, Chart, Paragraph, Rows, Section, Table
from experiment.analysis.report.words import (
    CONDITIONS,
    bounded,
    bounded_interval,
    p_is,
    p_value,
    percent,
)
from experiment.words import listed

if TYPE_CHECKING:
    from experiment.analysis.rating.evaluation import Evaluation, Score

MOST_LISTED = 40  # participants in a table
MOST_SPELLED_OUT = 2  # measures whose figures a sentence gives
METHOD = (
    "Ratings were averaged for each item, and each measure was scored by Pearson's r with those "
    "means. The 95% intervals of r and of the differences between measures come from a cluster "
    "jackknife on Fisher's z, over melodies and listeners. The differences' p values were adjusted "
    "by Holm's method for all pairs of measures. Following Vempala and Russo (2012, equation 4), "
    "ratings and measures were also scaled from 0 to 1 and compared by their mean absolute "
    "difference."
)


def findings(evaluation: Evaluation) -> Iterator[str]:
    """Which measure matches best in each condition, and which others it clearly beats."""
    for condition in evaluation.main_conditions:
        scores = evaluation.conditions[condition]
        fair = {name: score for name, score in scores.items() if not score.in_sample}
        said = [
            f"{evaluation.shown(name)} was fitted to these very ratings, so its r = "
            f"{bounded(score.r)} says nothing about new ones, and it is not tested."
            for name, score in scores.items()
            if score.in_sample
        ]
        yield f"{CONDITIONS[condition]}: {' '.join([*said, _on_best(evaluation, fair)])}"
    if any(s.r_interval and not s.in_sample for s in evaluation.conditions["all"].values()):
        scope = on_scope([evaluation.coded[condition] for condition in evaluation.main_conditions])
        others = any(score.in_sample for score in evaluation.conditions["all"].values())
        yield scope.replace("The intervals", "The other measures' intervals") if others else scope


def _ranked(scores: dict[str, Score]) -> dict[str, Score]:
    """The highest r first, and those without one last."""
    return dict(sorted(scores.items(), key=lambda s: -s[1].r if isfinite(s[1].r) else 2))


def _on_best(evaluation: Evaluation, scores: dict[str, Score]) -> str:
    best = next(iter(_ranked(scores)), None)
    if best is None or not isfinite(scores[best].r):
        return "no measure has a correlation, as there are too few different items."
    score = scores[best]
    said = f"{evaluation.shown(best)} had the highest correlation with the mean ratings, "
    if len(scores) == 1:
        said = f"{evaluation.shown(best)} correlated with the mean ratings at "
    said += f"r = {bounded(score.r)}"
    if not score.r_interval:
        return f"{said}. There are too few items for an interval."
    said += f", 95% CI {bounded_interval(score.r_interval)}"
    said += ", which includes zero." if score.r_interval[0] <= 0 <= score.r_interval[1] else "."
    for clear, opening in (True, "It did better than"), (False, "It was not clearly better than"):
        leads = {
            name: score.differences[name]
            for name in _ranked(scores)
            if name in score.differences and (score.differences[name].p_adjusted < 0.05) == clear
        }
        others = [
            evaluation.shown(name)
            + f" (r = {bounded(scores[name].r)}, adjusted p {p_is(lead.p_adjusted)})"
            * (len(leads) <= MOST_SPELLED_OUT)
            for name, lead in leads.items()
        ]
        said += f" {opening} {listed(others, 'and' if clear else 'or')}." * bool(others)
    return said


def sections(evaluation: Evaluation) -> Iterator[Section]:
    """The correlations come first, and the paper's own figure of merit follows."""
    yield Section("Correlations", list(_correlations(evaluation)))
    yield Section("The paper's performance", list(_performance(evaluation)))
    yield Section("By participant", list(_participants(evaluation)))


def _correlations(evaluation: Evaluation) -> Iterator[Block]:
    def rows(scores: dict[str, Score]) -> Iterator[list[str]]:
        best = next((name for name in _ranked(scores) if not scores[name].in_sample), "")
        for name, score in _ranked(scores).items():
            row = [evaluation.shown(name), f"{score.items:,}", bounded(score.r)]
            row.append("fitted to these" if score.in_sample else bounded_interval(score.r_interval))
            if gap := score.differences.get(best):
                yield [
                    *row,
                    bounded(gap.difference),
                    bounded_interval(gap.interval),
                    p_value(gap.p_adjusted),
                ]
            else:
                yield [*row, "", "", ""]

    pooled = " Over all pairs, a measure also gains by telling the two conditions apart."
    yield Chart(
        "Each measure's correlation with the mean ratings",
        "Lines are 95% intervals. Judge whether two measures differ by the table's test.",
        partial(evaluation_figures.correlations, evaluation),
    )
    yield Table(
        "How well each measure matches the mean ratings",
        ["Measure", "Items", "r", "95% CI", "Minus the best", "95% CI", "Adjusted p"],
        {
            CONDITIONS[condition]: list(rows(scores))
            for condition, scores in evaluation.tabled.items()
        },
        "The adjusted p allows for comparing every two measures."
        + pooled * (len(evaluation.tabled) > 1),
    )
    yield Chart(
        "Mean ratings against each measure",
        "Each point is an item.",
        partial(evaluation_figures.scatter, evaluation),
    )
    meanings = [[evaluation.shown(name), meaning] for name, meaning in evaluation.meanings.items()]
    yield Table("The measures", ["Measure", "Meaning"], meanings, detail=True, prose=True)


def _performance(evaluation: Evaluation) -> Iterator[Block]:
    def rows(scores: dict[str, Score]) -> Rows:
        return [
            [evaluation.shown(name), percent(score.mean_total_error), percent(score.performance)]
            + [percent(score.baseline)]
            + [percent(score.by_mode[m].performance) if m in score.by_mode else "" for m in modes]
            + [_range(score)]
            for name, score in _ranked(scores).items()
        ]

    modes = sorted(
        {mode for score in evaluation.conditions["all"].values() for mode in score.by_mode}
    )
    yield Table(
        "Performance, as Vempala and Russo (2012) define it",
        [
            "Measure",
            "Error",
            "Performance",
            "Baseline",
            *map(str.capitalize, modes),
            "Participants",
        ],
        {CONDITIONS[condition]: rows(scores) for condition, scores in evaluation.tabled.items()},
        "Performance is 1 minus the mean absolute difference between ratings and measure, once "
        "each is scaled from 0 to 1. The baseline is that of always guessing 0.5. Performance "
        "rewards values that are spread like the ratings, and can put the best measure last: "
        "rank measures by r.",
    )
    published = [
        f"{percent(score.published_performance)} for {name}"
        for name, score in evaluation.conditions.get("same_key", {}).items()
        if score.published_performance
    ]
    if published:
        yield Paragraph(f"On its own same-key melodies, the paper reports {listed(published)}.")
    as_in_paper = (
        " As in Figure 4 of Vempala and Russo (2012), variants are named by the note changed and "
        "its move in scale steps. Where a mode has several standards, points are their means."
    )
    yield Chart(
        "Ratings and measures as z-scores",
        "Each series is standardised over the items of its condition."
        + " Error bars are 95% intervals over listeners." * evaluation.coded["all"].scope.listeners
        + " Only the best measures are drawn."
        * (len(evaluation.meanings) > evaluation_figures.MOST_LINES)
        + as_in_paper * evaluation_figures.shares_variants(evaluation),
        partial(evaluation_figures.z_scores, evaluation),
    )


def _range(score: Score) -> str:
    """From the lowest to the highest performance on one participant's ratings."""
    known = [m.performance for m in score.by_participant.values() if isfinite(m.performance)]
    return f"{percent(min(known), 0)} to {percent(max(known), 0)}" if known else ""


def _participants(evaluation: Evaluation) -> Iterator[Block]:
    def rows(scores: dict[str, Score]) -> Rows:
        ids = dict.fromkeys(id_ for score in scores.values() for id_ in score.by_participant)
        return [
            [id_]
            + [
                f"{bounded(match.r)} ({percent(match.performance, 0)})" if match else ""
                for name in evaluation.meanings
                for match in [scores[name].by_participant[id_] if name in scores else None]
            ]
            for id_ in ids
        ]

    if not (people := evaluation.ratings.participants):
        return
    yield Chart(
        "Correlation with each participant's own ratings",
        "Each point is a participant. Someone who gave one rating throughout has none.",
        partial(evaluation_figures.participants, evaluation),
    )
    if people.n <= MOST_LISTED:
        yield Table(
            "Correlation by participant",
            ["Participant", *map(evaluation.shown, evaluation.meanings)],
            {CONDITIONS[c]: rows(evaluation.conditions[c]) for c in evaluation.main_conditions},
            "Performance is in parentheses, with ratings scaled by the participant's own range.",
            detail=True,
        )
