"""Listed pairs from a table."""

import re
from collections.abc import Iterator

from experiment.design import limits
from experiment.design.entries import ListedPair
from experiment.design.study import READER_KEYS
from experiment.errors import InputError
from experiment.files.rows import column_key, read_rows

KNOWN = (*ListedPair.model_fields, *READER_KEYS[ListedPair])
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,3})(?:[.,]0*)?", re.ASCII)


def read_pairs(data: bytes, name: str) -> Iterator[tuple[int, dict[str, str | int]]]:
    """Each pair with its row. Other columns, empty rows and repeats of the header are skipped."""
    rows = read_rows(data, name, ("standard", "comparison"))
    places, count = rows.places(KNOWN), 0
    for number, row in enumerate(rows.below, start=rows.header_row + 1):
        row = rows.fitted(row, number)
        cells = {column: cell for column, place in places.items() if (cell := row[place].strip())}
        if cells and column_key(cells.get("standard", "")) != "standard":
            if (count := count + 1) > limits.STIMULI:
                raise InputError(f"{name} has over {limits.STIMULI:,} pairs. List fewer.")
            yield number, _pair(cells)
    if not count:
        raise InputError(f"{name} lists no pairs. Add a row for each below the header.")


def _pair(cells: dict[str, str]) -> dict[str, str | int]:
    shift = _WHOLE_NUMBER.fullmatch(cells.get("transposition", "").replace("−", "-"))
    return {**cells, "transposition": int(shift[1])} if shift else {**cells}
