"""From the bytes of a CSV, TSV or xlsx file to its header and the rows below it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO, TextIOWrapper
from itertools import chain, islice, product
from typing import NamedTuple

from experiment.errors import InputError
from experiment.files.text import decode
from experiment.files.workbooks import sheets
from experiment.files.zips import is_zip
from experiment.words import listed

HEADER_WITHIN = 100  # rows
MAX_COLUMNS = 1000

# How programs mark an empty cell: R, pandas, Excel, SPSS, databases and JavaScript.
MISSING_MARKS = frozenset({
    "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "\\n", "undefined",
    "#n/a", "#nv", "#null!", "#value!", "#div/0!", "#num!",
})  # fmt: skip
# These stand for an empty cell too, but in a column of labels they may be a label.
MISSING_WORDS = frozenset({"none", "nil", "missing", "-", "--", "–", "—", ".", "?", ".a", ".b"})

_QUOTED = re.compile(r"""=?"([^"]*)"|'([^']*)'|[“„]([^“”]*)[”“]|\u2018([^\u2018’]*)’""")
_SEPARATORS = ",;\t|"
_NOT_NAME = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]")


class Rows(NamedTuple):
    """A table's header, and the rows below it, which are read as they are asked for."""

    file_name: str
    header: list[str]
    header_row: int  # counted from 1, as a spreadsheet does
    below: Iterator[list[str]]

    def places(self, wanted: Iterable[str]) -> dict[str, int]:
        """Where each wanted column is, if it is there."""
        names = {column_key(column): column for column in wanted}
        places: dict[str, int] = {}
        for place, heading in enumerate(self.header):
            column = names.get(column_key(heading))
            if column and places.setdefault(column, place) != place:
                raise InputError(
                    f"{self.file_name}, row {self.header_row}: Columns {places[column] + 1} and "
                    f"{place + 1} are both named {column}. Rename one."
                )
        return places

    def fitted(self, row: list[str], number: int) -> list[str]:
        """The row with as many cells as the header."""
        width = len(self.header)
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{self.file_name}, row {number}, column {width + 1}: This row has more cells "
                "than the header. Put quotation marks around a cell that holds the separator, "
                "such as a decimal comma."
            )
        return row[:width] + [""] * (width - len(row))


def column_key(heading: str) -> str:
    """The same for "response_ms", "Response MS" and "ResponseMs (raw)"."""
    return _NOT_NAME.sub("", heading[:200]).casefold()


def tidy_cell(cell: str) -> str:
    """A cell without stray spaces, or the quotation marks that another program left around it."""
    text = " ".join(cell.replace("\u200b", "").replace("\0", "").lstrip("\ufeff").split())
    quoted = _QUOTED.fullmatch(text)
    return "".join(quoted.groups("")).strip() if quoted else text


def cell_text(cell: str) -> str:
    """A tidy cell, which is empty if it holds a mark for a missing value.

    >>> cell_text(" 'C4  D4' "), cell_text("NA"), cell_text("#NULL!")
    ('C4 D4', '', '')
    """
    text = tidy_cell(cell)
    folded = text.casefold()
    return "" if folded in MISSING_MARKS or folded in MISSING_WORDS else text


def read_rows(data: bytes, name: str, *layouts: Sequence[str], advice: str = "") -> Rows:
    """Find the header: the first row that has all the columns of one of the layouts.

    Earlier layouts are preferred. `advice` ends the message if no row has them.
    """
    is_workbook = is_zip(data)
    found, nearest = [], (0, set[str](), layouts[0])
    for rows in sheets(data, name) if is_workbook else _texts(data, name):
        head = list(islice(rows, HEADER_WITHIN))
        keys = [set(map(column_key, row[:MAX_COLUMNS])) for row in head]
        for layout, (number, row) in product(layouts, enumerate(keys, start=1)):
            present = {column for column in layout if column_key(column) in row}
            nearest = max(nearest, (number, present, layout), key=lambda entry: len(entry[1]))
            if len(present) == len(layout):
                found.append(Rows(name, head[number - 1], number, chain(head[number:], rows)))
                break
        if found and not is_workbook:
            break
    if len(found) > 1:
        raise InputError(f"{name} has {len(found)} sheets with such a table. Keep one in the file.")
    if not found:
        number, present, layout = nearest
        absent = " or ".join(column for column in layout if column not in present)
        place = f", row {number}: The header has no column" if present else ": No row names"
        raise InputError(
            f"{name}{place} {absent}. Give a CSV, TSV or xlsx table whose header has the columns "
            f"{listed(layout)}. {advice}".strip()
        )
    if len(found[0].header) > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns. Delete the unused ones.")
    return found[0]


def _texts(data: bytes, name: str) -> Iterator[Iterator[list[str]]]:
    """The file as each separator would split it."""
    data = decode(data).encode(errors="replace")  # text in a StringIO takes four times the memory
    for separator in _SEPARATORS:
        lines = TextIOWrapper(BytesIO(data), "utf-8", newline="")
        yield _records(lines, separator, name)


def _records(lines: Iterable[str], separator: str, name: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = width = 0
    try:
        for row in reader:
            if reader.line_num > line + 1 and _swallows_rows(row, separator, width):
                raise csv.Error
            line, width = reader.line_num, len(row) or width
            yield row
    except csv.Error:
        raise InputError(
            f"{name}, line {line + 1}: A cell that starts here does not end. Close its quotation "
            "mark, or save the table again as CSV or xlsx."
        ) from None


def _swallows_rows(row: list[str], separator: str, width: int) -> bool:
    """Whether a cell holds lines that look like whole rows, which would be lost unnoticed."""
    lines = (line for cell in row for line in cell.splitlines()[1:])
    return width > 1 and any(line.count(separator) >= width - 1 for line in lines)
