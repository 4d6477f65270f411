"""A table held by column. Each distinct text is kept once, so that it is read once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from experiment.analysis.stats.least_squares import Bools, Ints
from experiment.analysis.tables.files import TableFile
from experiment.errors import InputError
from experiment.files.rows import column_key, read_rows

REQUIRED = ("standard", "comparison", "rating")
MAX_ROWS = 2_000_000
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "–", "—", "."})
# Initials may be NA, and "none" may mean no training.
_MISSING_IN = {"participant": frozenset[str](), "music_training": MISSING - {"none"}}
_CHUNK = 512  # rows; a few at a time stay in the processor's cache

T = TypeVar("T")


class Column(NamedTuple):
    texts: list[str]  # sorted, so that nothing depends on the order of the rows
    codes: NDArray[np.int32]  # for each row, its place in `texts`


@dataclass(frozen=True)
class Table:
    """Cells are stripped, and a missing value is "". An absent column is as an empty one."""

    name: str
    rows: Ints  # each row's number in the file
    columns: dict[str, Column]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        return self.columns.get(name) or Column([""], np.zeros(len(self), np.int32))

    def has(self, name: str) -> bool:
        return name in self.columns and any(self.columns[name].texts)

    def text(self, name: str, row: int) -> str:
        column = self.columns.get(name)
        return column.texts[column.codes[row]] if column else ""

    def where(self, kept: Bools | Ints) -> Self:
        columns = {}
        for name, (texts, codes) in self.columns.items():
            used = np.bincount(codes[kept], minlength=len(texts)) > 0
            new_codes = (np.cumsum(used, dtype=np.int32) - 1)[codes[kept]]
            columns[name] = Column([texts[place] for place in np.flatnonzero(used)], new_codes)
        return replace(self, rows=self.rows[kept], columns=columns)

    def read(self, name: str, parse: Callable[[str], T], dtype: type = object) -> NDArray[Any]:
        """Each row's value. If `parse` refuses some, the message names the first such row."""
        texts, codes = self[name]
        values: NDArray[Any] = np.empty(len(texts), dtype)
        faults = {}
        for place, text in enumerate(texts):
            try:
                values[place] = parse(text)
            except InputError as error:
                faults[place] = str(error)
        if faults:
            row = int(np.isin(codes, list(faults)).argmax())
            raise self.fault(row, name, faults[codes[row]])
        return values[codes]

    def groups(self, names: Iterable[str]) -> Ints:
        """Numbers the rows from 0, alike where they agree in all these columns."""
        group = np.zeros(len(self), np.intp)
        for texts, codes in (self[name] for name in names if self.has(name)):
            group = group * len(texts) + codes
            if group.max(initial=0) > 2**40:
                group = np.unique(group, return_inverse=True)[1]
        return np.unique(group, return_inverse=True)[1]

    def fault(self, row: int, column: str, message: str) -> InputError:
        return InputError(f"{self.name}, row {self.rows[row]}, column {column}: {message}")


def read_table(file: TableFile, wanted: Iterable[str]) -> Table:
    """The wanted columns, without empty rows and repeats of the header."""
    rows = read_rows(file.data, file.name, REQUIRED)
    places = rows.places(wanted)
    seen = {name: defaultdict[str, int](count().__next__) for name in places}
    codes: dict[str, list[int]] = {name: [] for name in places}
    width, done = len(rows.header), 0
    while chunk := list(islice(rows.below, _CHUNK)):
        if set(map(len, chunk)) != {width}:
            first = rows.header_row + 1 + done
            chunk = [rows.fitted(row, number) for number, row in enumerate(chunk, first)]
        cells = list(zip(*chunk, strict=True))
        for name, place in places.items():
            codes[name] += map(seen[name].__getitem__, cells[place])
        if (done := done + len(chunk)) > MAX_ROWS:
            raise InputError(f"{file.name} has over {MAX_ROWS:,} rows, which is the limit.")
    columns = {name: _tidied(name, list(seen[name]), codes.pop(name)) for name in places}
    table = Table(file.name, rows.header_row + 1 + np.arange(done), columns)
    filled = np.any([table.read(name, bool, bool) for name in REQUIRED], axis=0)
    is_header = table.read("standard", lambda text: column_key(text) == "standard", bool)
    return table if (kept := filled & ~is_header).all() else table.where(kept)


def _tidied(name: str, texts: list[str], codes: list[int]) -> Column:
    stripped = [" ".join(text.replace("\u200b", "").lstrip("\ufeff").split()) for text in texts]
    missing = _MISSING_IN.get(name, MISSING)
    stripped = ["" if text.casefold() in missing else text for text in stripped]
    places = {text: place for place, text in enumerate(sorted(set(stripped)))}
    return Column(list(places), np.array([places[text] for text in stripped], np.int32)[codes])
