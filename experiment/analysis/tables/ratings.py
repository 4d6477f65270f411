"""Reading a table of ratings or choices: what `fit`, `evaluate` and `mixed` take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.tables import cells
from experiment.analysis.tables.layouts import LAYOUTS, RATING, Layout
from experiment.analysis.tables.rated_pairs import RatedPair, numbered
from experiment.analysis.tables.responses import Responses, read_screened
from experiment.analysis.tables.scales import Scale, read_scale
from experiment.analysis.tables.table import Table
from experiment.errors import InputError
from experiment.measures.model import Condition


@dataclass(frozen=True, repr=False)
class Ratings(Responses):
    """Answers on a rating scale, sorted by pair and participant."""

    scale: Scale
    transposition_set: Ints | None
    _pairs: tuple[list[RatedPair], Ints]

    has_pairs = True

    @property
    def rating(self) -> Floats:
        """Each row's rating."""
        return self.answer

    def in_condition(self, condition: Condition) -> Bools:
        """For each pair, whether it belongs."""
        belongs: Bools = (condition == "all") | ((self.shifts != 0) == (condition == "transposed"))
        return belongs


def read_responses(
    path: str | PathLike[str],
    *,
    only: Mapping[str, str] | None = None,
    pool: bool = False,
    scale: tuple[float, float] | None = None,
    name: str | None = None,
    layouts: Sequence[Layout] = LAYOUTS,
) -> Responses:
    r"""Read the answers of any task, which is told from the table's columns.

    Args:
        path: A CSV, TSV or xlsx table, or an exported dataset's folder or zip.
        only: Keeps the rows that have these values in these columns.
        pool: Allows several studies or versions in one analysis.
        scale: The ends of the rating scale, for a table that does not state them.
        name: What messages and reports call the table, in place of its path.
        layouts: The kinds of table to accept.

    Returns:
        The main trials of completed runs that are not excluded. `to_frame()` gives them as a
        pandas data frame, and `left_out` counts the other rows by reason.

    Raises:
        InputError: The table cannot be read. The message names the row and the column.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "triads.csv").write_text("a,b,c,odd\nx,y,z,z\nx,y,w,NA")
    ...     read_responses(Path(folder, "triads.csv"))
    <Responses of triads.csv: 1 triad answer, 1 row left out>
    """
    if scale and not -cells.LARGEST < scale[0] < scale[1] < cells.LARGEST:
        raise InputError("A scale needs its lowest rating, then its highest, such as 1 and 7.")
    responses = read_screened(Path(path), layouts, only or {}, pool, name)
    if responses.task == RATING.task and (responses.has_pairs or layouts is LAYOUTS):
        return _as_ratings(responses, scale)
    if responses.task in (RATING.task, "") and responses.table.has("rating"):
        given = responses.table.where(responses.table.read("rating", _is_rating, bool))
        if len(given):  # the table has no melodies, but its ratings may still hold codes
            read_scale(given, given.read("rating", cells.rating, float), scale)
    return responses


def read_ratings(
    path: str | PathLike[str],
    *,
    only: Mapping[str, str] | None = None,
    pool: bool = False,
    scale: tuple[float, float] | None = None,
    name: str | None = None,
) -> Ratings:
    r"""Read a table of ratings, with the columns standard, comparison and rating.

    The parameters and errors are those of `read_responses`, which reads choices too.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "r.csv").write_text("standard,comparison,rating\nC4 D4,C4 E4,4")
    ...     read_ratings(Path(folder, "r.csv")).to_frame()["rating"].tolist()
    [4]
    """
    responses = read_responses(path, only=only, pool=pool, scale=scale, name=name)
    if not isinstance(responses, Ratings):
        raise InputError(
            f"{responses.file_name} holds the answers of a {responses.task} task, and no ratings. "
            "Read it with read_responses."
        )
    return responses


def _is_rating(text: str) -> bool:
    return not np.isnan(cells.rating(text))


def _as_ratings(responses: Responses, scale: tuple[float, float] | None) -> Ratings:
    table, rating, who = responses.table, responses.answer, responses.participant
    pairs, pair = responses.pairs, responses.pair
    order = np.lexsort((rating, who, pair))
    own: dict[str, Any] = {each.name: getattr(responses, each.name) for each in fields(Responses)}
    own |= {
        "table": table.where(order),
        "foreign": responses.foreign.where(order),
        "answer": rating[order],
        "participant": who[order],
        "_pairs": (pairs, pair[order]),
    }
    sets = _sets(table, who)[order] if table.has("transposition_set") else None
    return Ratings(**own, scale=read_scale(table, rating, scale), transposition_set=sets)


def _sets(table: Table, who: Ints) -> Ints:
    def sortable(text: str) -> str:
        if not text:
            raise InputError("The cell is empty. Fill in the set.")
        return f"{n:012.2f}" if (n := cells.number_or_nan(text)) == n else text.casefold()

    sets = numbered(table.read("transposition_set", sortable).tolist())
    own = np.zeros(who.max() + 1, np.intp)
    own[who[::-1]] = sets[::-1]
    if table.has("participant") and (differs := sets != own[who]).any():
        raise table.fault(
            int(differs.argmax()),
            "transposition_set",
            "This participant has another set in an earlier row. Give each participant one set, "
            "and different people different IDs.",
        )
    return sets
