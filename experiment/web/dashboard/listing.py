"""Laying out long lists, and lists of stimuli. Jobs use it too, so it needs no request."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import Any, NamedTuple

from experiment.design.columns import STIMULUS, Column
from experiment.design.plan import Plan
from experiment.design.stimulus import Part, Stimulus
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS

_IN_HEADINGS = {STIMULUS.name, "key", "mode", "melody", "variant"}


class Page(NamedTuple):
    """One page of a long list."""

    entries: Sequence[Any]
    number: int
    last: int


def page_of(entries: Sequence[Any], size: int, number: int) -> Page:
    """The page of the list that has this number, or else the nearest that exists."""
    last = max(1, ceil(len(entries) / size))
    number = min(max(1, number), last)
    return Page(entries[(number - 1) * size : number * size], number, last)


class Family(NamedTuple):
    """Neighbouring stimuli with one standard. A task such as triads has no standard."""

    standard: Part | None
    stimuli: list[Stimulus]


def families(stimuli: Sequence[Stimulus]) -> list[Family]:
    """The stimuli in their order, gathered under their standards."""

    def standard(stimulus: Stimulus) -> Part | None:
        parts = (part for part in stimulus.melodies if part.label == "standard")
        return next((replace(part, marked=()) for part in parts), None)

    return [Family(part, list(members)) for part, members in groupby(stimuli, standard)]


def described_columns(plan: Plan) -> list[Column]:
    """The columns that tell more about a stimulus than its name and its notation do."""
    first = plan.main[0]
    notes = {part.notes for part in first.melodies}
    hidden = _IN_HEADINGS | {name for name, cell in first.row.items() if cell in notes}
    hidden |= {part.label for part in first.melodies}
    if all(stimulus.row.get("changes") in (None, 0, 1) for stimulus in plan.main):
        hidden |= set(MULTI_CHANGE_PREDICTORS)
    filled = {name for each in plan.main for name, cell in each.row.items() if cell is not None}
    return [column for column in plan.stimulus_columns if column.name in filled - hidden]


def staff(part: Part, *, marked: bool) -> str:
    """One melody of a stimulus in staff notation, as SVG."""
    # verovio is large, and few servers need it.
    from experiment.music.notation.engraving import NARROW, staff_svg

    return staff_svg(part.melody, part.key, marked=part.marked if marked else (), width=NARROW)
