"""A questionnaire's items from a table, which a lab can reuse from study to study."""

import re
import unicodedata
from collections.abc import Iterator

from experiment.design.questionnaires import MAX_ITEMS
from experiment.errors import InputError
from experiment.files.rows import column_key, read_rows

# Other headings that people give these columns. A column that was missed would spoil the scores.
_HEADINGS = {
    "item": "item",
    "text": "text",
    **dict.fromkeys(["subscales", "subscale"], "subscales"),
    **dict.fromkeys(["reverse", "reversed", "reverse scored", "reverse coded"], "reverse"),
    "choices": "choices",
    "notes": "notes",
}
_REVERSE = {
    **dict.fromkeys(["yes", "y", "true", "1", "x", "r"], True),
    **dict.fromkeys(["no", "n", "false", "0", ""], False),
}


def read_items(data: bytes, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Each item's keys, with its row. Empty rows and repeats of the header are skipped."""
    rows = read_rows(data, name, ("item", "text"))
    places = {_HEADINGS[heading]: place for heading, place in rows.places(_HEADINGS).items()}
    unused = [h for at, h in enumerate(rows.header) if h.strip() and at not in places.values()]
    absent = [column for column in ("subscales", "reverse", "choices") if column not in places]
    if unused and absent:
        raise InputError(
            f'{name}, row {rows.header_row}: The column "{unused[0][:50]}" would not be used. '
            f"If it is {' or '.join(absent)}, name it so. If it is for your own use, name it notes."
        )
    count = 0
    for number, row in enumerate(rows.below, start=rows.header_row + 1):
        row = rows.fitted(row, number)
        cells = {column: row[place].strip() for column, place in places.items()}
        is_header = (column_key(cells["item"]), column_key(cells["text"])) == ("item", "text")
        if any(cells.values()) and not is_header:
            if (count := count + 1) > MAX_ITEMS:
                raise InputError(f"{name} has over {MAX_ITEMS} items. Split the questionnaire.")
            yield number, _item(cells, f"{name}, row {number}")
    if not count:
        raise InputError(f"{name} lists no items. Add a row for each below the header.")


def _item(cells: dict[str, str], place: str) -> dict[str, object]:
    reverse = cells.get("reverse", "")
    if reverse.casefold() not in _REVERSE:
        raise InputError(f'{place}, reverse: Write "yes" or "no", not "{reverse[:50]}".')
    subscales, choices = re.split("[;,|]", cells.get("subscales", "")), cells.get("choices")
    return {
        "item": _as_name(cells["item"]),
        "text": cells["text"],
        "subscales": [_as_name(subscale) for subscale in subscales if subscale.strip()],
        "reverse": _REVERSE[reverse.casefold()],
        "choices": [label.strip() for label in choices.split("|")] if choices else [],
    }


def _as_name(text: str) -> str:
    """Makes "Active Engagement", "AE-01" and a spreadsheet's "1.0" fit to end a column's name."""
    plain = unicodedata.normalize("NFKC", text).lower()
    return "_".join(re.findall(r"\w+", re.sub(r"^(\d+)[.,]0+$", r"\1", plain)))
