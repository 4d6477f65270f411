"""A table of any task's answers, read and screened."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.tables import cells, screening
from experiment.analysis.tables.datasets import STUDY_IN_DATASET, TableFile, open_table
from experiment.analysis.tables.layouts import Layout
from experiment.analysis.tables.participants import (
    PERSON_COLUMNS,
    YEARS,
    Participants,
    describe_participants,
    people_without_answers,
    unusable_years,
)
from experiment.analysis.tables.rated_pairs import (
    FILE_SETTINGS,
    PAIR_COLUMNS,
    SIDES,
    RatedPair,
    notes_column,
    numbered,
    read_pairs,
)
from experiment.analysis.tables.table import Column, Table, read_table
from experiment.design.participation.quality import Exclusion
from experiment.errors import InputError
from experiment.files.rows import column_key, read_rows
from experiment.words import counted, listed

if TYPE_CHECKING:
    from pandas import DataFrame

_KNOWN = (
    *screening.ORIGIN, *SIDES, *PAIR_COLUMNS, *PERSON_COLUMNS,
    *(f"{side}_{setting}" for side in SIDES for setting in FILE_SETTINGS),
    "participant", "completed", "excluded", "excluded_reason", "transposition_set", "block",
    "trial", "trial_type", "stimulus", "variant", "rating", "response_ms", "scale_min",
    "scale_max", "check_passed",
)  # fmt: skip
_ALWAYS_TEXT = ("participant", "stimulus", "item", "standard", "comparison")
_RESHAPE = (
    "It needs one row for each answer, so if each participant or pair has a column of its own, "
    "reshape it from wide to long."
)


@dataclass(frozen=True, repr=False)
class Responses:
    """The answers that are analysed, one to a row, with an account of those that are not."""

    task: str
    table: Table
    answer: Floats  # a rating, or the number of a choice from 1
    participant: Ints  # places in `ids`; all 0 in a table without participants
    ids: list[str]
    participants: Participants | None
    left_out: dict[str, int]  # rows, by reason
    origin: dict[str, str]  # the table's source, study and study_version, where it states them
    pooled: list[str]  # those of them that hold several values
    file_name: str
    folder: Path | None  # where the melody files that it names are
    sha256: str  # of the table's bytes
    study_text: str | None  # a dataset's study file, if it describes every row
    only: dict[str, str]  # the values by which rows were chosen
    on_missing: list[str]  # notes on answers that are missing more in some rows than in others
    foreign: Table  # columns that have one of our names and another meaning

    def __len__(self) -> int:
        return len(self.answer)

    def __repr__(self) -> str:
        people = f" from {counted(self.participants.n, 'participant')}" if self.participants else ""
        rows = counted(len(self), f"{self.task} answer".replace("rating answer", "rating").strip())
        left_out = counted(sum(self.left_out.values()), "row")
        return f"<{type(self).__name__} of {self.file_name}: {rows}{people}, {left_out} left out>"

    @property
    def simulated(self) -> bool:
        """Whether the table says that simulated listeners gave the answers."""
        return self.origin.get("source", "").casefold() == "simulated"

    @cached_property
    def has_pairs(self) -> bool:
        """Whether each row has the melodies of a standard and a comparison, and not only names."""
        return _has_pairs(self.table)

    @property
    def notes(self) -> list[str]:
        """What a reader should know about how the table was read."""
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        for column, answers in self.participants.unusable.items() if self.participants else ():
            yield (
                f"The analysis leaves out {counted(len(answers), 'answer')} of {column}, "
                f'such as "{min(answers)[:40]}". Write each as a number of years.'
            )
        if self.only:
            yield f"Only rows with {listed(f'{n}={v}' for n, v in self.only.items())} were used."
        yield from self.on_missing
        if self.pooled:
            yield f"Pooled on request: {'; '.join(f'{n} {self.origin[n]}' for n in self.pooled)}."
        for name, (texts, _) in self.foreign.columns.items():
            if len(texts) > 1:
                values = listed(f'"{text[:40]}"' for text in texts[:4])
                yield f"The column {name} holds {values}. It did not decide which rows count."
        if self.has_pairs:
            played = (m for each in self.pairs for m in (each.pair.standard, each.pair.comparison))
            if found := list(dict.fromkeys(text for melody in played for text in melody.warnings)):
                yield f"The melodies gave {counted(len(found), 'warning')}. The first: {found[0]}"

    @cached_property
    def _pairs(self) -> tuple[list[RatedPair], Ints]:
        return read_pairs(self.table, self.folder)

    @property
    def pairs(self) -> list[RatedPair]:
        """The distinct pairs of a standard and a comparison."""
        return self._pairs[0]

    @property
    def pair(self) -> Ints:
        """Each row's place in `pairs`."""
        return self._pairs[1]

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

    @cached_property
    def _all_columns(self) -> Table:
        """The table's own columns, and `item` and `condition` unless it has such columns."""
        table = self.table
        for name, column in self.foreign.columns.items():
            table = table.with_column(name, column)
        for name in YEARS:  # if they are numbers, and not ranges such as 18-24
            texts, codes = table[name]
            if table.has(name) and _mostly_numbers(texts):
                odd = unusable_years(texts)
                table = table.with_column(
                    name, Column.of([t * (t not in odd) for t in texts], codes)
                )
        if self.ids:  # in pooled studies, one ID may stand for different people
            table = table.with_column("participant", _labelled(self.ids, self.participant))
        if self.has_pairs:
            spelling = np.empty(self.standards.max() + 1, np.intp)
            spelling[self.standards[self.pair]] = table["standard"].codes
            standard = _labelled(table["standard"].texts, spelling[self.standards[self.pair]])
            if len(standard.texts) == len(spelling):  # else a voice or key tells two apart
                table = table.with_column("standard", standard)
            if not table.find("item"):
                names = [f"item{number + 1:05}" for number in range(self.items.max() + 1)]
                table = table.with_column("item", _labelled(names, self.items[self.pair]))
            table = _with_condition(table, self.pairs, self.pair)
        return table

    @property
    def column_names(self) -> list[str]:
        """The columns that have a filled cell, with `item` and `condition` for pairs."""
        return list(filter(self._all_columns.has, self._all_columns.columns))

    def find(self, name: str) -> str | None:
        """The column that a user means by this name, in whatever letter case and spacing."""
        return self._all_columns.find(name)

    def levels(self, name: str) -> Column:
        """A column's distinct texts, sorted, and each row's place. A missing value is ""."""
        texts, codes = self._all_columns[self._found(name)]
        return Column.of([cells.typed_text(text) for text in texts], codes)

    def is_numeric(self, name: str) -> bool:
        """Whether a column is meant as numbers: most of its distinct values are numbers."""
        if (name := self._found(name)) in _ALWAYS_TEXT:
            return False
        return name == "rating" or _mostly_numbers(self._all_columns[name].texts)

    def numbers(self, name: str, *, strict: bool = True) -> Floats:
        """A column's values, NaN where missing. Text is refused or, if not `strict`, NaN too.

        A code for a missing value, such as -99, is refused.
        """
        name = self._found(name)
        if name == "rating":  # which was held against its scale when the table was read
            return self._all_columns.read(name, cells.rating, float)
        return cells.measurements(self._all_columns, name, strict=strict)

    def _found(self, name: str) -> str:
        if found := self.find(name):
            return found
        raise InputError(
            f"{self.file_name} has no filled column {name[:40]}. "
            f"It has {', '.join(self.column_names[:60])}."
        )

    def to_frame(self) -> "DataFrame":
        """The analysed rows as a pandas data frame, with every filled column.

        A table of pairs also gets the columns `item` and `condition`.
        """
        from pandas import DataFrame

        return DataFrame({name: self._values(name) for name in self.column_names})

    def _values(self, name: str) -> object:
        with suppress(InputError):
            if self.is_numeric(name):
                read = cells.rating if name == "rating" else cells.number
                numbers = self._all_columns.read(name, read, float)
                return numbers if (numbers % 1).any() else numbers.astype(int)
        texts, codes = self._all_columns[name]
        if {text.casefold() for text in texts} <= {"true", "false"}:
            return self._all_columns.read(name, cells.truth, bool)
        return np.array([cells.typed_text(text) or None for text in texts], object)[codes]


def _mostly_numbers(texts: list[str]) -> bool:
    numbers = sum(not np.isnan(cells.number_or_nan(text)) for text in texts)
    return 2 * numbers > sum(map(bool, texts))


def _has_pairs(table: Table) -> bool:
    return all(notes_column(table, side) == side for side in SIDES)


def _labelled(labels: Sequence[str], places: Ints) -> Column:
    return Column.of(labels, places).where(np.arange(len(places)))


def _with_condition(table: Table, pairs: list[RatedPair], pair: Ints) -> Table:
    if table.find("condition"):
        return table
    transposed = np.array([rated.pair.shift != 0 for rated in pairs], np.intp)
    return table.with_column("condition", _labelled(["same_key", "transposed"], transposed[pair]))


def read_screened(
    path: Path, layouts: Sequence[Layout], only: Mapping[str, str], pool: bool, name: str | None
) -> Responses:
    """Read a table that has one of these layouts, and keep the rows that count."""
    file = open_table(path, name)
    whole, layouts = _read_whole(file, layouts)
    if "condition" in map(column_key, only) and _has_pairs(whole):
        ours = screening.without(whole, screening.foreign_columns(whole))
        whole = _with_condition(whole, *read_pairs(ours, file.folder))
    chosen = screening.narrowed(whole, only)
    screening.check_origin(chosen, pool)
    layout = next((each for each in layouts if chosen.has(each.answer)), layouts[0])
    table = screening.without(chosen, screening.foreign_columns(chosen))
    answer = layout.read(table)
    ids, who = screening.participants_of(table, list(layout.played))
    reasons, reason = screening.reasons_to_leave_out(table, answer)

    left_out = Counter({"not chosen by --only": len(whole) - len(table)})
    for why, count in zip(reasons[1:], np.bincount(reason)[1:].tolist(), strict=False):
        left_out[why] += count
    if not (used := reason == 0).any():
        counts = "; ".join(f"{why}: {count:,}" for why, count in (+left_out).items())
        raise InputError(
            f"{file.name} has no rating to analyse yet. It takes the main trials of a completed "
            f"run that is not excluded. Rows left out: {counts}."
        )
    pooled, participants = screening.mixed_origins(table), None
    if ids:
        unrated = _unrated(file, only, [*pooled, "participant"])
        participants = describe_participants(
            table, ids, who, answer, (reasons, reason), _exclusion(file), unrated
        )
    return Responses(
        task=layout.task,
        table=table if used.all() else table.where(used),
        answer=answer[used],
        participant=who[used],
        ids=ids,
        participants=participants,
        left_out=dict(+left_out),
        origin={name: _origin(table, name) for name in screening.ORIGIN if table.has(name)},
        pooled=pooled,
        file_name=name or path.resolve().name,
        folder=file.folder,
        sha256=sha256(file.data).hexdigest(),
        study_text=None if screening.mixed_origins(whole) else file.study,
        only={name: str(value) for name, value in only.items()},
        on_missing=screening.lopsided_missing(table, reason),
        foreign=screening.without(chosen, list(table.columns)).where(used),
    )


def _read_whole(file: TableFile, layouts: Sequence[Layout]) -> tuple[Table, list[Layout]]:
    """The table's rows of data, and the layouts that its header fits."""
    rows = read_rows(file.data, file.name, *(each.columns for each in layouts), advice=_RESHAPE)
    headings = set(map(column_key, rows.header))
    fitting = [each for each in layouts if headings.issuperset(map(column_key, each.columns))]
    fitting = [each for each in fitting if each.played] or fitting
    answers, played = [each.answer for each in fitting], fitting[0].played
    notes = [f"{name}_notes" for name in played]
    table = read_table(rows, [*_KNOWN, *answers], [*played, *notes])
    table = screening.data_rows(table, fitting[0])
    if not len(table):
        raise InputError(f"{file.name} has a header but no ratings. Collect or add some first.")
    return screening.with_exclusions(table), fitting


def _origin(table: Table, name: str) -> str:
    return ", ".join({text.casefold(): text for text in table[name].texts if text}.values())


def _unrated(file: TableFile, only: Mapping[str, str], named: list[str]) -> dict[str, str]:
    if file.people is None:
        return {}
    rows = read_rows(file.people, f"The participants beside {file.name}", ["participant", "status"])
    return people_without_answers(read_table(rows, ["participant"]), only, named)


def _exclusion(file: TableFile) -> Exclusion:
    """The study's thresholds for the flags, without the cost of loading all of it."""
    try:
        return Exclusion.model_validate(tomllib.loads(file.study or "").get("exclusion", {}))
    except (ValueError, RecursionError):
        raise InputError(
            f"The {STUDY_IN_DATASET} beside {file.name} is damaged. Export the dataset again."
        ) from None
