"""The figures of the report on an evaluation."""

from pathlib import PurePath
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from experiment.analysis.evaluation import Evaluation
from experiment.analysis.report import drawing
from experiment.analysis.report.drawing import COLOURS, GREY, INK, MARKERS, WIDTH, shown, thinned
from experiment.analysis.report.words import CONDITIONS, bounded
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.sample import means_by, varies
from experiment.measures.model import Condition
from experiment.music.reading import is_midi_name

_MOST_NAMED = 30  # items along an axis


def shares_variants(evaluation: Evaluation) -> bool:
    """Whether the paper's Figure 4, with the variants along its axis, can be drawn."""
    moves = {rated.moves for rated in evaluation.ratings.pairs}
    return all(len(each) == 1 for each in moves) and len(moves) <= _MOST_NAMED


def _look(evaluation: Evaluation, name: str) -> dict[str, Any]:
    number = list(evaluation.series["all"].measures).index(name) % len(COLOURS)
    return {"color": COLOURS[number], "marker": MARKERS[number]}


def _z_scores(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    if len(known) < 2 or not varies(known):
        return np.full(len(values), np.nan)
    scores: Floats = (values - known.mean()) / known.std(ddof=1)
    return scores


def _lines(
    axes: Axes, evaluation: Evaluation, condition: Condition, items: Ints, at: Ints, gaps: Ints
) -> None:
    """The z-scores of these items, averaged over those at one place, with gaps before some."""
    series = evaluation.series[condition]
    axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
    heard = means_by(at, _z_scores(series.rating)[items])
    joined = shares_variants(evaluation)
    axes.plot(np.insert(heard, gaps, np.nan), color=INK, linewidth=2.2, label="Ratings")
    for name in evaluation.conditions[condition]:
        scores = means_by(at, _z_scores(series.measures[name])[items])
        label = f" {shown(name)}"  # without the space, a leading "_" would hide it
        line: dict[str, Any] = {"lw": 1, "ms": 4, "ls": "--" if joined else ""}
        axes.plot(np.insert(scores, gaps, np.nan), label=label, **_look(evaluation, name) | line)


def z_scores(evaluation: Evaluation, figure: Figure) -> None:
    """The paper's Figure 4. Items that share no variants are put in order of their rating."""
    conditions, by_variant = evaluation.main_conditions, shares_variants(evaluation)
    modes = sorted({rated.pair.home_key.mode for rated in evaluation.ratings.pairs})
    columns = len(modes) if by_variant else 1
    figure.set_size_inches(WIDTH, 0.5 + len(conditions) * (2.0 if by_variant else 2.8))
    grid = figure.subplots(len(conditions), columns, sharey=True, squeeze=False)
    for row, condition in zip(grid, conditions, strict=True):
        row[0].set_ylabel("Similarity (z-score)")
        if by_variant:
            for axes, mode in zip(row, modes, strict=True):
                _by_variant(axes, evaluation, condition, mode)
        else:
            _by_rating(row[0], evaluation, condition)
    drawing.legend_below(figure)


def _by_variant(axes: Axes, evaluation: Evaluation, condition: Condition, mode: str) -> None:
    axes.set_title(f"{CONDITIONS[condition]}, {mode}")
    rated = [evaluation.ratings.pairs[place] for place in evaluation.series[condition].pair]
    items = np.flatnonzero([each.pair.home_key.mode == mode for each in rated])
    if not len(items):
        return
    moves, at = np.unique([rated[item].moves[0] for item in items], axis=0, return_inverse=True)
    notes, firsts, note = np.unique(moves[:, 0], return_index=True, return_inverse=True)
    _lines(axes, evaluation, condition, items, at.ravel(), gaps=firsts[1:])
    places = np.arange(len(moves)) + note
    steps = [f"{step:+}".replace("-", "−") for step in moves[:, 1]]
    axes.set_xticks(places, steps, fontsize=8 if len(moves) < 15 else 6)
    below = axes.secondary_xaxis(0)
    below.set_xticks(means_by(note, places.astype(float)), [f"\nNote {n}" for n in notes])
    below.tick_params(length=0, pad=8)


def _by_rating(axes: Axes, evaluation: Evaluation, condition: Condition) -> None:
    series = evaluation.series[condition]
    items = np.argsort(series.rating, kind="stable")[thinned(len(series.rating))]
    _lines(axes, evaluation, condition, items, np.arange(len(items)), gaps=np.zeros(0, np.intp))
    names = [evaluation.ratings.pairs[place].comparison_cell for place in series.pair[items]]
    named = len(items) <= _MOST_NAMED and all(map(is_midi_name, names))
    labels = [shown(PurePath(name).stem, 16) for name in names] * named
    axes.set_xticks(range(len(labels)), labels, rotation=90)
    axes.set(title=CONDITIONS[condition], xlabel="Comparisons, in order of mean rating")


def scatter(evaluation: Evaluation, figure: Figure) -> None:
    conditions = evaluation.main_conditions
    names = list(evaluation.conditions["all"])
    figure.set_size_inches(WIDTH if len(names) > 1 else WIDTH / 2, 0.3 + 1.9 * len(conditions))
    grid = figure.subplots(len(conditions), len(names), sharey="row", squeeze=False)
    for row, condition in zip(grid, conditions, strict=True):
        series = evaluation.series[condition]
        some = thinned(len(series.rating))
        row[0].set_ylabel(f"Mean rating, {CONDITIONS[condition].lower()}")
        for axes, name in zip(row, names, strict=True):
            look = _look(evaluation, name) | {"ls": "", "ms": 4, "mew": 0, "alpha": 0.55}
            axes.plot(series.measures[name][some], series.rating[some], **look)
            score = evaluation.conditions[condition].get(name)
            title = f"r = {bounded(score.r).replace('-', '−')}" if score else "Does not apply"
            axes.set_title(title, fontsize=9)
            axes.set_xlabel(shown(name))
            axes.xaxis.set_major_locator(MaxNLocator(4))


def participants(evaluation: Evaluation, figure: Figure) -> None:
    conditions, names = evaluation.main_conditions, list(evaluation.conditions["all"])
    figure.set_size_inches(WIDTH, 1.0 + 0.35 * (len(names) + 1))
    row = figure.subplots(1, len(conditions), sharex=True, sharey=True, squeeze=False)[0]
    for axes, condition in zip(row, conditions, strict=True):
        scores = evaluation.conditions[condition]
        for name, score in scores.items():
            own = [match.performance for match in score.by_participant.values()]
            _strip(axes, names.index(name), own, _look(evaluation, name))
        widest = max(scores.values(), key=lambda score: score.items)
        guessing = [match.baseline for match in widest.by_participant.values()]
        _strip(axes, len(names), guessing, {"color": GREY, "marker": "o"})
        axes.set_yticks(range(len(names) + 1), [*map(shown, names), "Baseline"])
        axes.set(ylim=(len(names) + 0.5, -0.5), xlabel="Performance for each participant (%)")
        axes.set_title(CONDITIONS[condition])


def _strip(axes: Axes, place: int, shares: list[float], look: dict[str, Any]) -> None:
    values = 100 * np.array(shares)[thinned(len(shares))]
    spread = np.linspace(-0.22, 0.22, len(values)) if len(values) > 1 else np.zeros(len(values))
    axes.plot(values, place + spread, ls="", ms=4, mew=0, alpha=0.65, **look)
