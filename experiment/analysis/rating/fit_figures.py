"""The figures of the report on a fit. Each has a panel for each condition."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from experiment.analysis.rating.mixed_checks import MOST_POINTS
from experiment.analysis.report import drawing
from experiment.analysis.report.drawing import (
    COLOURS,
    GREY,
    INK,
    PALE,
    WIDTH,
    legend_below,
    thinned,
)
from experiment.analysis.report.words import CONDITIONS, bounded, label
from experiment.analysis.stats.least_squares import Floats, Sweep, augmented
from experiment.analysis.stats.sample import Sample, means_by

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from experiment.analysis.rating.conditions import ConditionFit
    from experiment.analysis.rating.fitting import Fit

_MOST_LEVELS = 9  # of a predictor whose means are joined by a line
_PANELS_ACROSS = 5


def _panels(
    figure: Figure, fit: Fit, height: float, **shared: Any
) -> Iterator[tuple[Axes, ConditionFit, Sample]]:
    count = len(fit.conditions)
    figure.set_size_inches(WIDTH if count > 1 else 0.7 * WIDTH, height)
    row = figure.subplots(1, count, squeeze=False, **shared)[0]
    for axes, (condition, found) in zip(row, fit.conditions.items(), strict=True):
        axes.set_title(CONDITIONS[condition])
        yield axes, found, fit.coded[condition].sample


def _varying(fit: Fit) -> list[str]:
    used = [{*found.full_model.predictors, *found.predictors} for found in fit.conditions.values()]
    return [name for name in fit.candidates if any(name in each for each in used)]


def variance_shares(fit: Fit, figure: Figure) -> None:
    """The paper's Figures 2 and 3."""
    most = max(len(found.predictors) for found in fit.conditions.values())
    for axes, found, _ in _panels(figure, fit, 1.4 + 0.42 * max(most, 2), sharex=True):
        series = {"In order of entry": found.r_squared_added, "Shapley share": found.shapley_shares}
        for (name, shares), offset, colour in zip(
            series.items(), (-0.19, 0.19), (COLOURS[0], PALE), strict=True
        ):
            if shares:
                places, widths = np.arange(len(shares)) + offset, 100 * np.array([*shares.values()])
                bars = axes.barh(places, widths, 0.36, color=colour, label=name)
                axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
        if not found.predictors:
            axes.text(0.5, 0.5, "No predictor entered", ha="center", transform=axes.transAxes)
        axes.set_yticks(range(len(found.predictors)), map(label, found.predictors))
        axes.set(ylim=(most - 0.45, -0.55), xlabel="Variance explained (%)", xmargin=0.15)
    legend_below(figure)


def coefficients(fit: Fit, figure: Figure) -> None:
    """The full model's slopes with their intervals, and the published slopes."""
    names = _varying(fit)
    for axes, found, _ in _panels(figure, fit, 1.2 + 0.3 * len(names), sharex=True, sharey=True):
        full = found.full_model
        intervals = full.bootstrap.intervals if full.bootstrap else {}
        slopes = [full.coefficients.get(name, np.nan) for name in names]
        drawing.intervals_plot(axes, [*map(label, names)], slopes, [*map(intervals.get, names)])
        if found.published:
            published = [found.published.get(name, np.nan) for name in names]
            marks: dict[str, Any] = {"color": COLOURS[1], "fillstyle": "none", "markersize": 5}
            axes.plot(published, np.arange(len(names)) + 0.28, "D", label="Published", **marks)
        axes.set_xlabel("Slope (rating points per unit)")
    legend_below(figure)


def level_means(fit: Fit, figure: Figure) -> None:
    """The mean rating at each level of each factor."""
    counts = [len(levels) for levels in fit.tests.means.values()]
    figure.set_size_inches(0.8 * WIDTH, 0.7 + sum(0.4 + 0.26 * count for count in counts))
    column = figure.subplots(len(counts), sharex=True, squeeze=False, height_ratios=counts)[:, 0]
    for axes, (name, levels) in zip(column, fit.tests.means.items(), strict=True):
        means, intervals = zip(*((m.estimate, m.interval) for m in levels.values()), strict=True)
        drawing.intervals_plot(axes, list(levels), means, intervals, zero=False)
        axes.set_title(drawing.shown(label(name)))
    column[-1].set_xlabel("Mean rating")


def distribution(fit: Fit, figure: Figure) -> None:
    """How often each point of the scale was chosen."""
    lowest, highest = fit.ratings.scale.ends
    whole = not np.any(fit.ratings.rating % 1) and highest - lowest < MOST_POINTS
    edges = np.arange(lowest - 0.5, highest + 1) if whole else np.linspace(lowest, highest, 13)
    for axes, _, sample in _panels(figure, fit, 2.1, sharey=True):
        shares = 100 * np.histogram(sample.rating, edges)[0] / len(sample.rating)
        middles = (edges[1:] + edges[:-1]) / 2
        axes.bar(middles, shares, 0.85 * np.diff(edges), color=COLOURS[0])
        if whole:
            axes.set_xticks(middles)
        axes.set(xlabel="Rating", ylabel="Ratings (%)")
        axes.label_outer()


def listener_slopes(fit: Fit, figure: Figure) -> None:
    """The full model fitted to each listener alone."""
    names = _varying(fit)
    for axes, found, sample in _panels(
        figure, fit, 1.1 + 0.4 * len(names), sharex=True, sharey=True
    ):
        full = found.full_model
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
        for name, own in zip(
            full.predictors, _own_slopes(sample.on(full.predictors)).T, strict=True
        ):
            place = names.index(name)
            drawing.strip_plot(axes, place, own[~np.isnan(own)])
            axes.plot([full.coefficients[name]] * 2, [place - 0.36, place + 0.36], color=INK)
        axes.set_yticks(range(len(names)), map(label, names))
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Slope (rating points per unit)")


def _own_slopes(sample: Sample) -> Floats:
    """A row for each listener, with NaN for a slope that their ratings cannot show."""
    rows = augmented(sample.codes, sample.rating)
    own = (
        rows[sample.participant == who]
        for who in range(sample.participants)[thinned(sample.participants)]
    )
    sweep = Sweep(np.array([each.T @ each for each in own])).include()
    return np.where(sweep.inside, sweep.coefficients[:, 1:], np.nan)


def predictions(fit: Fit, figure: Figure) -> None:
    """Each item's mean rating against the stepwise equation."""
    for axes, found, sample in _panels(figure, fit, 2.6, sharey=True):
        intercept, *slopes = found.coefficients.values()
        fitted, some = intercept + sample.on(found.predictors).x @ slopes, thinned(sample.items)
        axes.axline((sample.y.mean(),) * 2, slope=1, color=GREY, linewidth=0.8, linestyle="--")
        axes.plot(fitted[some], sample.y[some], "o", color=COLOURS[0], alpha=0.55, ms=4, mew=0)
        axes.text(0.03, 0.93, f"R² = {bounded(found.r_squared)}", transform=axes.transAxes)
        axes.set(xlabel="Predicted rating", ylabel="Mean rating of the item")
        axes.label_outer()


def item_means(fit: Fit, figure: Figure) -> None:
    """Each predictor on its own, so that a curve or an outlying item shows."""
    names = _varying(fit)
    down = -(-len(names) // _PANELS_ACROSS)
    across = -(-len(names) // down)
    figure.set_size_inches(WIDTH, 0.6 + 2.0 * down)
    grid = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes in grid.flat[len(names) :]:
        axes.remove()
    for axes, name in zip(grid.flat, names, strict=False):
        for number, (condition, coded) in enumerate(fit.coded.items()):
            x, y, colour = coded.sample.on([name]).x[:, 0], coded.sample.y, COLOURS[number]
            levels, level = np.unique(x.round(9), return_inverse=True)
            few, some = len(levels) <= _MOST_LEVELS, thinned(len(x))
            aside = (number - (len(fit.coded) - 1) / 2) * 0.07 * np.ptp(x) * few
            marks: dict[str, Any] = {"color": colour, "marker": "os"[number], "mew": 0}
            points = {"label": "" if few else CONDITIONS[condition], "alpha": 0.25 if few else 0.6}
            axes.plot(x[some] + aside, y[some], ls="", ms=3, **marks, **points)
            if few:
                marks |= {"mew": 0.6, "mec": INK, "label": CONDITIONS[condition]}
                axes.plot(levels + aside, means_by(level, y), ms=5, lw=1.2, zorder=3, **marks)
            if len(levels) <= 5 and np.all(levels % 1 == 0):
                axes.set_xticks(levels)
        axes.set(xlabel=label(name), xmargin=0.15)
    for axes in grid[:, 0]:
        axes.set_ylabel("Mean rating of the item")
    if len(fit.coded) > 1:
        legend_below(figure)
