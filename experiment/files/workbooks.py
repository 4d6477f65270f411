"""The sheets of an xlsx workbook, with each cell as it was typed."""

import re
from collections.abc import Iterator
from io import BytesIO

from experiment.errors import InputError
from experiment.files.zips import Zip

MAX_UNPACKED_BYTES = 300_000_000
MAX_CELLS = 20_000_000  # in the rectangle that a sheet spans, empty ones included
WORKBOOK_MEMBER = "xl/workbook.xml"


def sheets(data: bytes, name: str) -> Iterator[Iterator[list[str]]]:
    """The rows of each sheet. `name` is for messages."""
    from python_calamine import CalamineError, CalamineWorkbook

    _check_extent(data, name)
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        for title in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            yield ([_as_typed(cell) for cell in row] for row in rows)
    except (CalamineError, OSError, ValueError, OverflowError):
        raise InputError(f"{name} is a damaged workbook. Save it again.") from None


def _as_typed(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _check_extent(data: bytes, name: str) -> None:
    """The reader fills a sheet's whole rectangle, so one far-off cell would exhaust the memory."""
    with Zip(BytesIO(data), name) as archive:
        if WORKBOOK_MEMBER not in archive.members:
            raise InputError(f"{name} is not an xlsx workbook. Save it as xlsx or CSV.")
        if not archive.is_ordinary:
            raise InputError(f"{name} is packed in an unusual way. Save it again.")
        if archive.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, which is the limit. "
                "Save the table as CSV."
            )
        for path, member in archive.members.items():
            if path.startswith("xl/worksheets/") and _cells(archive.read(member)) > MAX_CELLS:
                raise InputError(
                    f"{name}: A sheet spans over {MAX_CELLS:,} cells. Delete the rows and "
                    "columns beyond the table, or save it as CSV."
                )


def _cells(sheet: bytes) -> int:
    letters = set(re.findall(rb"""r=["']([A-Za-z]{1,9})\d""", sheet))
    numbers = set(re.findall(rb"""r=["'][A-Za-z]{0,9}(\d{1,12})""", sheet))
    return max(map(_column_number, letters), default=0) * max(map(int, numbers), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
