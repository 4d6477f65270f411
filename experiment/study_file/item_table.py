"""A questionnaire's items from a table, which a lab can reuse from study to study."""

import re
from collections.abc import Iterator

from experiment.design.participation.questionnaires import MAX_ITEMS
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
_SEPARATORS = "[;,|\uff1b\uff0c\u3001]"  # the last three are those of Chinese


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
            yield number, _item(cells)
    if not count:
        raise InputError(f"{name} lists no items. Add a row for each below the header.")


def _item(cells: dict[str, str]) -> dict[str, object]:
    """The study's own checks judge the cells, and so list all of a table's mistakes at once."""
    subscales, choices = re.split(_SEPARATORS, cells.get("subscales", "")), cells.get("choices")
    return {
        "item": cells["item"],
        "text": cells["text"],
        "subscales": [subscale for subscale in subscales if subscale.strip()],
        "reverse": cells.get("reverse", ""),
        "choices": [label.strip() for label in choices.split("|")] if choices else [],
    }
