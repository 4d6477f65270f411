"""The figures of the report on an evaluation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import stdtrit

from experiment.analysis.rating.coding import Coded
from experiment.analysis.report import drawing
from experiment.analysis.report.drawing import COLOURS, GREY, INK, MARKERS, WIDTH, shown, thinned
from experiment.analysis.report.words import CONDITIONS, bounded
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.sample import means_by, varies
from experiment.measures.model import Condition

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from experiment.analysis.rating.evaluation import Evaluation, Score

_MOST_NAMED = 30  # variants along an axis
_MOST_ITEMS = 80  # along an axis; more are thinned evenly
MOST_LINES = 3  # measures beside the ratings; the best are drawn
_PANELS_ACROSS = 3


def shares_variants(evaluation: Evaluation) -> bool:
    """Whether the paper's Figure 4, with the variants along its axis, can be drawn."""
    moves = {rated.moves for rated in evaluation.ratings.pairs}
    return all(len(each) == 1 for each in moves) and len(moves) <= _MOST_NAMED


def _look(evaluation: Evaluation, name: str) -> dict[str, Any]:
    number = list(evaluation.meanings).index(name)
    marker = MARKERS[(number + number // len(COLOURS)) % len(MARKERS)]
    return {"color": COLOURS[number % len(COLOURS)], "marker": marker}


def _measure_rows(
    evaluation: Evaluation, figure: Figure
) -> Iterator[tuple[Axes, list[Score | None]]]:
    """A panel for each condition, with a row for each measure."""
    conditions, names = evaluation.main_conditions, evaluation.meanings
    figure.set_size_inches(WIDTH, 1.1 + 0.32 * len(names))
    row = figure.subplots(1, len(conditions), sharex=True, sharey=True, squeeze=False)[0]
    for axes, condition in zip(row, conditions, strict=True):
        axes.set_title(CONDITIONS[condition])
        yield axes, [*map(evaluation.conditions[condition].get, names)]


def correlations(evaluation: Evaluation, figure: Figure) -> None:
    """Each measure's r with its interval."""
    for axes, scores in _measure_rows(evaluation, figure):
        drawing.intervals_plot(
            axes,
            [*map(evaluation.shown, evaluation.meanings)],
            [score.r if score else np.nan for score in scores],
            [score.r_interval if score and not score.in_sample else None for score in scores],
        )
        axes.set_xlabel("r with the mean ratings")


def participants(evaluation: Evaluation, figure: Figure) -> None:
    """Each measure's r with each participant's ratings."""
    for axes, scores in _measure_rows(evaluation, figure):
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
        for place, (name, score) in enumerate(zip(evaluation.meanings, scores, strict=True)):
            own = [match.r for match in score.by_participant.values()] if score else []
            drawing.strip_plot(axes, place, np.array(own), _look(evaluation, name)["color"])
        axes.set_yticks(
            range(len(scores)), [shown(evaluation.shown(n)) for n in evaluation.meanings]
        )
        axes.set(ylim=(len(scores) - 0.5, -0.5), xlabel="r with a participant's ratings")


def scatter(evaluation: Evaluation, figure: Figure) -> None:
    """A panel for each measure in each condition."""
    panels = [(c, name) for c in evaluation.main_conditions for name in evaluation.meanings]
    across = min(len(evaluation.meanings), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    figure.set_size_inches(WIDTH if across > 1 else WIDTH / 2, 0.3 + 1.9 * down)
    grid = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes, (condition, name) in zip(grid.flat, panels, strict=False):
        sample, outcome = evaluation.coded[condition].sample, "does not apply"
        if score := evaluation.conditions[condition].get(name):
            look = _look(evaluation, name) | {"ls": "", "ms": 4, "mew": 0, "alpha": 0.55}
            some = thinned(sample.items)
            axes.plot(sample.x[some, sample.names.index(name)], sample.y[some], **look)
            outcome = f"r = {bounded(score.r).replace('-', '−')}"
        axes.set_title(f"{CONDITIONS[condition]}: {outcome}", fontsize=9)
        axes.set_xlabel(shown(evaluation.shown(name)))
        axes.locator_params(axis="x", nbins=4)
    for axes in grid[:, 0]:
        axes.set_ylabel("Mean rating")


def z_scores(evaluation: Evaluation, figure: Figure) -> None:
    """The paper's Figure 4. Items that share no variants are put in order of their rating."""
    pairs, by_variant = evaluation.ratings.pairs, shares_variants(evaluation)
    panels = []
    for condition in evaluation.main_conditions:
        modes = {pairs[place].pair.home_key.mode for place in set(evaluation.coded[condition].pair)}
        panels += [(condition, mode) for mode in (sorted(modes) if by_variant else [""])]
    figure.set_size_inches(WIDTH, 0.6 + len(panels) * (2.1 if by_variant else 3.0))
    column = figure.subplots(len(panels), sharey=True, squeeze=False)[:, 0]
    for axes, (condition, mode) in zip(column, panels, strict=True):
        axes.set_ylabel("Similarity (z-score)")
        if by_variant:
            _by_variant(axes, evaluation, condition, mode)
        else:
            _by_rating(axes, evaluation, condition)
    drawing.legend_below(figure)


def _by_variant(axes: Axes, evaluation: Evaluation, condition: Condition, mode: str) -> None:
    coded = evaluation.coded[condition]
    rated = [evaluation.ratings.pairs[place] for place in coded.by_item(coded.pair)]
    items = np.flatnonzero([each.pair.home_key.mode == mode for each in rated])
    moves, at = np.unique([rated[item].moves[0] for item in items], axis=0, return_inverse=True)
    notes, firsts, note = np.unique(moves[:, 0], return_index=True, return_inverse=True)
    _lines(axes, evaluation, condition, items, at.ravel(), gaps=firsts[1:])
    places = np.arange(len(moves)) + note
    axes.set_title(f"{CONDITIONS[condition]}, {mode}")
    axes.set_xticks(places, [f"{step:+}".replace("-", "−") for step in moves[:, 1]])
    below = axes.secondary_xaxis(0)
    below.set_xticks(means_by(note, places.astype(float)), [f"\nNote {n}" for n in notes])
    below.tick_params(length=0, pad=8)


def _by_rating(axes: Axes, evaluation: Evaluation, condition: Condition) -> None:
    means = evaluation.coded[condition].sample.y
    items = np.argsort(means, kind="stable")[:: -(-len(means) // _MOST_ITEMS)]
    _lines(axes, evaluation, condition, items, np.arange(len(items)), gaps=np.zeros(0, np.intp))
    some = f" ({len(items)} of {len(means):,}, evenly spaced)" * (len(items) < len(means))
    axes.set(title=CONDITIONS[condition], xlabel=f"Pairs in order of mean rating{some}", xticks=[])


def _lines(
    axes: Axes, evaluation: Evaluation, condition: Condition, items: Ints, at: Ints, gaps: Ints
) -> None:
    """The z-scores of these items, averaged over those at one place, with gaps before some."""
    coded, scores = evaluation.coded[condition], evaluation.conditions[condition]
    sample = coded.sample
    axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
    heard = np.insert(means_by(at, _z_scores(sample.y)[items]), gaps, np.nan)
    margins = np.insert(_margins(coded, items, at), gaps, np.nan)
    axes.plot(heard, color=INK, linewidth=2, label="Ratings")
    axes.vlines(np.arange(len(heard)), heard - margins, heard + margins, color=INK, linewidth=0.9)
    line: dict[str, Any] = {"lw": 1, "ms": 4, "ls": "--" if shares_variants(evaluation) else ""}
    for name in sorted(scores, key=lambda name: -np.nan_to_num(scores[name].r))[:MOST_LINES]:
        values = means_by(at, _z_scores(sample.x[:, sample.names.index(name)])[items])
        label = f" {shown(evaluation.shown(name))}"  # matplotlib hides a label like "_a"
        axes.plot(np.insert(values, gaps, np.nan), label=label, **_look(evaluation, name) | line)


def _margins(coded: Coded, items: Ints, at: Ints) -> Floats:
    """Half the 95% interval, over listeners, of the mean z-score at each place."""
    sample, margins = coded.sample, np.full(at.max() + 1, np.nan)
    for place in range(len(margins) if varies(sample.y) else 0):
        rows = np.isin(sample.item, items[at == place])
        who = np.unique(sample.participant[rows], return_inverse=True)[1]
        if len(own := means_by(who, sample.rating[rows]) / sample.y.std(ddof=1)) > 1:
            margins[place] = stdtrit(len(own) - 1, 0.975) * own.std(ddof=1) / np.sqrt(len(own))
    return margins


def _z_scores(values: Floats) -> Floats:
    if not varies(values):
        return np.full(len(values), np.nan)
    scores: Floats = (values - values.mean()) / values.std(ddof=1)
    return scores
