"""The rating scale of a table: as stated, or else as the ratings show it."""

from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Table

_MANY = 100  # ratings, after which an unused point between used ones is suspicious


class Scale(NamedTuple):
    lowest: float
    highest: float
    stated: bool

    @property
    def ends(self) -> tuple[float, float]:
        return self.lowest, self.highest


PAPER_SCALE = (1.0, 5.0)


def read_scale(table: Table, rating: Floats, given: tuple[float, float] | None) -> Scale:
    """Refuses a rating that is off the scale, which is usually a code for a missing answer."""
    ends = _stated_end(table, "scale_min"), _stated_end(table, "scale_max")
    if not np.isnan(ends).any():
        if given and given != ends:
            raise table.fault(
                0, "scale_max", f"The table's scale is {ends[0]:g} to {ends[1]:g}. Drop --scale."
            )
        if ends[0] >= ends[1]:
            raise table.fault(0, "scale_max", "It must be above scale_min. Correct one of them.")
        given = ends
    if given is None:
        return _shown_by(table, rating)
    if (outside := (rating < given[0]) | (rating > given[1])).any():
        row = int(outside.argmax())
        raise table.fault(
            row,
            "rating",
            f"{rating[row]:g} is not on the scale from {given[0]:g} to {given[1]:g}. "
            "Correct it, or empty the cell if the answer is missing.",
        )
    return Scale(float(given[0]), float(given[1]), stated=True)


def _stated_end(table: Table, name: str) -> float:
    ends = table.read(name, cells.number, float)
    if table.has(name) and (differs := ends != ends[0]).any():
        raise table.fault(
            int(differs.argmax()),
            name,
            "The table mixes rating scales, and their ratings cannot be pooled. "
            f"Choose one, like this: --only {name}={np.nanmax(ends):g}.",
        )
    return float(ends[0])


def _shown_by(table: Table, rating: Floats) -> Scale:
    low, high = _bulk(rating)
    if (stray := (rating < low) | (rating > high)).any():
        row = int(stray.argmax())
        raise table.fault(
            row,
            "rating",
            f"{rating[row]:g} lies far from the other ratings, {low:g} to {high:g}. If it stands "
            "for a missing answer, empty the cell. If it is a rating, state the scale, like "
            f"this: --scale {rating.min():g} {rating.max():g}.",
        )
    # Many single ratings would reach the top of a scale; means and a few ratings need not.
    stops_short = len(rating) >= _MANY and high < PAPER_SCALE[1] and not (rating % 1).any()
    if PAPER_SCALE[0] <= low and high <= PAPER_SCALE[1] and not stops_short:
        return Scale(*PAPER_SCALE, stated=False)
    return Scale(low, high, stated=False)


def _bulk(rating: Floats) -> tuple[float, float]:
    """The range of the ratings, without a few that a wide gap parts from the rest."""
    values = np.unique(rating)
    if len(rating) >= _MANY and len(values) > 3:  # one far value, however often it is there
        if values[-1] - values[-2] >= max(4, values[-2] - values[0]):
            return _bulk(rating[rating < values[-1]])
        if values[1] - values[0] >= max(4, values[-1] - values[1]):
            return _bulk(rating[rating > values[0]])
    first, last = np.searchsorted(values, np.quantile(rating, [0.2, 0.8], method="nearest"))
    widths = 0.5 if len(rating) >= _MANY else 3.0

    def reaches(inner: int, outer: int) -> bool:
        gap = abs(values[outer] - values[inner])
        return bool(gap < max(2, widths * max(values[last] - values[first], 4)))

    while True:
        if first > 0 and reaches(first, first - 1):
            first -= 1
        elif last < len(values) - 1 and reaches(last, last + 1):
            last += 1
        else:
            return float(values[first]), float(values[last])
