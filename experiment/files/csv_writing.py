"""Writing CSV that R, pandas and spreadsheets read alike."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # the last four are their full-width forms


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Booleans become true and false, and None an empty cell. Open the file with newline=""."""
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(
        ["true" if cell is True else "false" if cell is False else cell for cell in row]
        for row in rows
    )


def csv_cell(value: object) -> str:
    """One cell as `write_csv` writes it, for `write_encoded_csv`."""
    text = io.StringIO(newline="")
    write_csv(text, [], [[value, None]])  # alone in its row, an empty cell would get quotes
    return text.getvalue().strip("\r\n").removesuffix(",")


def write_encoded_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[str]]) -> None:
    """As `write_csv`, from cells that `csv_cell` made. It is quicker where most cells recur."""
    write_csv(file, header, [])
    file.writelines(",".join(row) + csv.excel.lineterminator for row in rows)


def as_text(value: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula.

    >>> as_text("=1+1"), as_text("piano")
    ("'=1+1", 'piano')
    """
    is_risky = value.lstrip().startswith(_FORMULA_SIGNS) or value.startswith(("\t", "\r", "\n"))
    return f"'{value}" if is_risky else value
