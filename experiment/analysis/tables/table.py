"""A table held by column. Each distinct text is kept once, so that it is read once."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any, NamedTuple, Self, TypeVar
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from experiment.analysis.stats.least_squares import Bools, Ints
from experiment.errors import InputError
from experiment.files.rows import MISSING_MARKS, MISSING_WORDS, Rows, column_key, tidy_cell
from experiment.music.reading import is_melody_file

MAX_ROWS = 2_000_000
_MISSING = MISSING_MARKS | MISSING_WORDS
# Initials may be NA, a reason may be "n/a", and "none" may mean no training.
_MISSING_IN = {
    "participant": frozenset[str](),
    "excluded_reason": frozenset[str](),
    "music_training": _MISSING - {"none"},
}
_STARTS_AS_NUMBER = re.compile(r"[-+−]?[.,]?\d|$")
_AGAIN = " in column "  # joins a repeated heading to its place
_CHUNK = 512  # rows; a few at a time stay in the processor's cache

T = TypeVar("T")


class Column(NamedTuple):
    """A column as its distinct texts, and each row's place among them."""

    texts: list[str]  # sorted, so that nothing depends on the order of the rows
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: Sequence[str], codes: NDArray[Any] | Sequence[int]) -> Self:
        """From texts that may be unsorted or repeated, and each row's place among those."""
        places = {text: place for place, text in enumerate(sorted(set(texts)))}
        return cls(list(places), np.array([places[text] for text in texts], np.int32)[codes])

    def where(self, kept: Bools | Ints) -> "Column":
        """These rows, with only the texts that they use."""
        codes = self.codes[kept]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        texts = [self.texts[place] for place in np.flatnonzero(used)]
        return Column(texts, (np.cumsum(used, dtype=np.int32) - 1)[codes])


class NeedsSetting(InputError):
    """A table can be read only with a setting: "scale", "only" or "pool".

    `settings` has an example value for each one that would help, so that a command can name its
    option and a page its control.
    """

    def __init__(self, message: str, settings: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.settings = settings or {}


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
        """Whether the column is there and has a filled cell."""
        return name in self.columns and any(self.columns[name].texts)

    def find(self, name: str) -> str | None:
        """The filled column that a user means by this name, in whatever case and spacing."""
        filled = [column for column in self.columns if self.has(column)]
        for same in (str, _underscored, column_key):
            found = [column for column in filled if same(column.split(_AGAIN)[0]) == same(name)]
            if len(found) > 1:
                raise InputError(f"{self.name}: Several columns are named like {name}. Rename one.")
            if found:
                return found[0]
        return None

    def text(self, name: str, row: int) -> str:
        """One cell."""
        column = self.columns.get(name)
        return column.texts[column.codes[row]] if column else ""

    def where(self, kept: Bools | Ints) -> Self:
        """The table with these rows."""
        columns = {name: column.where(kept) for name, column in self.columns.items()}
        return replace(self, rows=self.rows[kept], columns=columns)

    def with_column(self, name: str, column: Column) -> Self:
        """The table with this column added or replaced."""
        return replace(self, columns=self.columns | {name: column})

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

    def fault(self, row: int, column: str, message: str, **settings: str) -> InputError:
        """An error that names a cell's place. `settings` are as in NeedsSetting."""
        message = f"{self.name}, row {self.rows[row]}, column {column}: {message}"
        return NeedsSetting(message, settings) if settings else InputError(message)


def read_table(rows: Rows, known: Iterable[str], labels: Iterable[str] = ()) -> Table:
    """Every column. The `known` ones and the `labels` get those spellings of their names.

    In a known column "none" or a dash means a missing value. In any other it does so only beside
    numbers, since it may be a label.
    """
    known = list(known)
    places = rows.places([*known, *labels])
    named = {place: name for name, place in places.items()}
    places = {}
    for place, heading in enumerate(rows.header):
        if name := named.get(place, tidy_cell(heading)):
            places[f"{name}{_AGAIN}{place + 1}" if name in places else name] = place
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
            raise InputError(f"{rows.file_name} has over {MAX_ROWS:,} rows, which is the limit.")
    columns = {
        name: Column.of(_tidied(name, seen[name], name in known), codes.pop(name))
        for name in places
    }
    return Table(rows.file_name, rows.header_row + 1 + np.arange(done), columns)


def _tidied(name: str, cells: Iterable[str], is_known: bool) -> list[str]:
    texts = [cell if cell.isalnum() else _composed(tidy_cell(cell)) for cell in cells]
    others = (text for text in texts if text.casefold() not in _MISSING)
    is_plain = is_known or (len(texts) > 2 and all(map(_STARTS_AS_NUMBER.match, others)))
    missing = _MISSING_IN.get(name, _MISSING if is_plain else MISSING_MARKS)
    return ["" if text.casefold() in missing else text for text in texts]


def _composed(text: str) -> str:
    """An accent can be typed in two ways. Only a file's name must stay as it is."""
    return text if text.isascii() or is_melody_file(text) else normalize("NFC", text)


def _underscored(heading: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))
