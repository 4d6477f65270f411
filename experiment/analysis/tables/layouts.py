"""The columns by which a table shows its task, and how that task's answers are read."""

from collections.abc import Callable
from math import nan
from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Table
from experiment.errors import InputError
from experiment.words import listed


class Layout(NamedTuple):
    """`played` names the columns that say what a trial played, and `answer` that of its answer.

    `read` gives each row's answer as a number, which is NaN where it is missing. A choice is
    numbered from 1, in the order of the buttons.
    """

    task: str
    played: tuple[str, ...]
    answer: str
    read: Callable[[Table], Floats]

    @property
    def columns(self) -> list[str]:
        """All that a table must have."""
        return [*self.played, self.answer]


def _same_or_different(table: Table) -> Floats:
    def choice(text: str) -> float:
        word = cells.unpacked(text).casefold()
        if word and word not in ("same", "different"):
            raise InputError(f'"{text[:40]}" is neither same nor different. Write one of the two.')
        return {"same": 1, "different": 2}.get(word, nan)

    return table.read("response", choice, float)


def _one_melody(task: str, played: tuple[str, ...], options: str, answer: str) -> Layout:
    """A choice among the melodies of one-letter columns, by its cell or else by that letter."""

    def read(table: Table) -> Floats:
        said = table.read(answer, lambda text: cells.unpacked(text).casefold())
        by_cell = np.array([table.read(option, str.casefold) == said for option in options])
        by_letter = np.array([said == option for option in options])
        given = said != ""
        # Melodies may be named A, B and C, so the whole column is read in one way.
        fits = max(by_cell, by_letter, key=lambda each: np.sum(each.any(axis=0) & given))
        if (unknown := given & ~fits.any(axis=0)).any():
            row = int(unknown.argmax())
            raise table.fault(
                row,
                answer,
                f'"{said[row][:40]}" is none of this trial\'s melodies. In every row, repeat the '
                f"chosen cell of {listed(options, 'or')}; or in every row, give its letter.",
            )
        return np.where(given, fits.argmax(axis=0) + 1, nan)

    return Layout(task, played, answer, read)


RATING = Layout(
    "rating", ("standard", "comparison"), "rating", lambda t: t.read("rating", cells.rating, float)
)
LAYOUTS = (
    RATING,
    Layout("same-different", ("stimulus", "kind"), "response", _same_or_different),
    _one_melody("two-choice", ("standard", "a", "b"), "ab", "chosen"),
    _one_melody("triad", ("a", "b", "c"), "abc", "odd"),
)


def any_table(answer: str) -> Layout:
    """The layout of a table that is of no task, and has this column."""
    return Layout("", (), answer, lambda t: t.read(answer, lambda cell: 0 if cell else nan, float))
