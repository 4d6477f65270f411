"""The rating scale of a table: as stated, or else as the ratings show it."""

from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Table

_MANY = 100  # ratings
# A usual scale with a code beside one of its ends, and that code.
_ONE_POINT_TOO_LONG: dict[tuple[float, float], float] = {(0, 5): 0, (0, 7): 0, (1, 8): 8}


class Scale(NamedTuple):
    """The ends of a rating scale, and whether they were stated or taken from the ratings."""

    lowest: float
    highest: float
    stated: bool

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest point."""
        return self.lowest, self.highest


PAPER_SCALE = (1.0, 5.0)


def read_scale(table: Table, rating: Floats, given: tuple[float, float] | None) -> Scale:
    """Refuses a rating that is off the scale, which is usually a code for a missing answer."""
    ends = _stated_end(table, "scale_min"), _stated_end(table, "scale_max")
    if not np.isnan(ends).any():
        if given and given != ends:
            stated = f"The table's scale is {ends[0]:g} to {ends[1]:g}."
            raise table.fault(0, "scale_max", f"{stated} Do not state another.")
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
            "The table mixes rating scales, and their ratings cannot be pooled. Choose one.",
            only=f"{name}={np.nanmax(ends):g}",
        )
    return float(ends[0])


def _shown_by(table: Table, rating: Floats) -> Scale:
    low, high, values = float(rating.min()), float(rating.max()), np.unique(rating)
    if PAPER_SCALE[0] <= low and high <= PAPER_SCALE[1]:
        # Many single ratings would reach the top of a scale; means and a few ratings need not.
        stops_short = len(rating) >= _MANY and not (values % 1).any() and high < PAPER_SCALE[1]
        return Scale(*((low, high) if stops_short else PAPER_SCALE), stated=False)
    if (code := _doubtful(values)) is not None:
        raise table.fault(
            int(np.argmax(rating == code)),
            "rating",
            f"{code:g} looks like a code for a missing answer. If it is one, empty those cells. "
            "If it is a rating, state the scale.",
            scale="LOW HIGH",  # no example, or the code would be copied into it
        )
    return Scale(low, high, stated=False)


def _doubtful(values: Floats) -> float | None:
    """The whole number at either end of the sorted values that may not be a rating at all."""
    low, high, whole = float(values[0]), float(values[-1]), values % 1 == 0
    if whole.all() and (low, high) in _ONE_POINT_TOO_LONG:
        return _ONE_POINT_TOO_LONG[low, high]
    if whole[0] and low < 0 and len(values) > 3 and values[1] >= 0:
        return low
    gaps = np.diff(values)
    for gap in np.flatnonzero(gaps >= max(2, (high - low) / 5)):
        is_high = 2 * (gap + 1) >= len(values)  # fewer values lie above the gap than below it
        apart = whole[gap + 1 :] if is_high else whole[: gap + 1]
        is_unused_point = gaps[gap] < 3 and (len(apart) > 1 or (not is_high and low > 0))
        if apart.all() and not is_unused_point:
            return high if is_high else low
    return None
