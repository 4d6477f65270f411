"""A ratings table, read and screened: what `fit` and `evaluate` take."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np

from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.tables import cells, screening
from experiment.analysis.tables.files import STUDY_IN_DATASET, TableFile, open_table
from experiment.analysis.tables.participants import (
    PERSON_COLUMNS,
    Participants,
    describe_participants,
)
from experiment.analysis.tables.rated_pairs import PAIR_COLUMNS, RatedPair, numbered, read_pairs
from experiment.analysis.tables.scales import Scale, read_scale
from experiment.analysis.tables.table import Table, read_table
from experiment.design.quality import Exclusion
from experiment.errors import InputError
from experiment.files.rows import column_key
from experiment.measures.model import Condition

_COLUMNS = (
    *screening.ORIGIN, *PAIR_COLUMNS, *PERSON_COLUMNS,
    "participant", "completed", "excluded_reason", "transposition_set", "block", "trial",
    "trial_type", "stimulus", "variant", "rating", "response_ms", "scale_min",
    "scale_max", "check_passed",
)  # fmt: skip


@dataclass(frozen=True)
class Ratings:
    """The analysed ratings, sorted by pair and participant, with an account of the rest."""

    rating: Floats
    participant: Ints  # places in `ids`; all 0 in a table without participants
    pair: Ints  # places in `pairs`
    transposition_set: Ints | None
    ids: list[str]
    pairs: list[RatedPair]
    scale: Scale
    participants: Participants | None
    left_out: dict[str, int]  # rows, by reason
    origin: dict[str, str]  # the table's source, study and study_version, where it states them
    pooled: list[str]  # those of them that hold several values
    file_name: str
    sha256: str  # of the table's bytes
    study_text: str | None  # a dataset's study file, if it describes every row

    @property
    def simulated(self) -> bool:
        return self.origin.get("source", "").casefold() == "simulated"

    @cached_property
    def are_variants(self) -> bool:
        """Whether most pairs are a standard and a variant of it, rather than free pairs."""
        return 2 * sum(pair.changes is not None for pair in self.pairs) >= len(self.pairs)

    @cached_property
    def shifts(self) -> Ints:
        """Each pair's transposition."""
        return np.array([rated.pair.shift for rated in self.pairs])

    @cached_property
    def items(self) -> Ints:
        """Each pair's item. A variant's transpositions are one item; its same-key form another."""
        if not self.are_variants:
            return np.arange(len(self.pairs))
        return numbered([(*rated.item, rated.pair.shift != 0) for rated in self.pairs])

    @cached_property
    def standards(self) -> Ints:
        """Each pair's standard."""
        return numbered([rated.standard for rated in self.pairs])

    def in_condition(self, condition: Condition) -> Bools:
        """For each pair, whether it belongs."""
        belongs: Bools = (condition == "all") | ((self.shifts != 0) == (condition == "transposed"))
        return belongs


def read_ratings(
    path: str | PathLike[str],
    *,
    only: Mapping[str, str] | None = None,
    pool: bool = False,
    scale: tuple[float, float] | None = None,
) -> Ratings:
    """Reads a CSV, TSV or xlsx table, or an exported dataset's folder or zip.

    `only` keeps the rows with those values. `pool` allows several studies in one analysis.
    `scale` states the rating scale's ends, for a table that does not.
    """
    if scale and not -cells.LARGEST < scale[0] < scale[1] < cells.LARGEST:
        raise InputError("A scale needs its lowest rating, then its highest: --scale 1 7.")
    file, known = open_table(Path(path)), {column_key(name): name for name in _COLUMNS}
    only = {known.get(column_key(name), name): value for name, value in (only or {}).items()}
    whole = read_table(file, [*_COLUMNS, *only])
    if not len(whole):
        raise InputError(f"{file.name} has a header but no ratings. Collect or add some first.")
    table = screening.narrowed(whole, only)
    screening.check_origin(table, pool)
    rating = table.read("rating", cells.number, float)
    ids, who = screening.participants_of(table)
    reasons, reason = screening.reasons_to_leave_out(table, rating)

    left_out = Counter({"not chosen by --only": len(whole) - len(table)})
    left_out.update(dict(zip(reasons[1:], np.bincount(reason)[1:].tolist(), strict=False)))
    if not (used := reason == 0).any():
        counts = "; ".join(f"{why}: {count:,}" for why, count in (+left_out).items())
        raise InputError(
            f"{file.name} has no rating to analyse yet. It takes the main trials of a completed "
            f"run that is not excluded. Rows left out: {counts}."
        )
    kept = table if used.all() else table.where(used)
    pairs, pair = read_pairs(kept, file.folder)
    order = np.lexsort((rating[used], who[used], pair))
    return Ratings(
        rating=rating[used][order],
        participant=who[used][order],
        pair=pair[order],
        transposition_set=_sets(kept, who[used])[order] if kept.has("transposition_set") else None,
        ids=ids,
        pairs=pairs,
        scale=read_scale(kept, rating[used], scale),
        participants=(
            describe_participants(table, ids, who, rating, (reasons, reason), _exclusion(file))
            if ids
            else None
        ),
        left_out=dict(+left_out),
        origin={name: _origin(table, name) for name in screening.ORIGIN if table.has(name)},
        pooled=screening.mixed_origins(table),
        file_name=Path(path).resolve().name,
        sha256=sha256(file.data).hexdigest(),
        study_text=None if screening.mixed_origins(whole) else file.study,
    )


def _origin(table: Table, name: str) -> str:
    return ", ".join({text.casefold(): text for text in table[name].texts if text}.values())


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


def _exclusion(file: TableFile) -> Exclusion:
    """The study's thresholds for the flags, without the cost of loading all of it."""
    try:
        return Exclusion.model_validate(tomllib.loads(file.study or "").get("exclusion", {}))
    except (ValueError, RecursionError):
        raise InputError(
            f"The {STUDY_IN_DATASET} beside {file.name} is damaged. Export the dataset again."
        ) from None
