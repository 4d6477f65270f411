"""Listed pairs from a table. Columns that melodylab does not know become the pairs' labels."""

import re
from typing import Any

from experiment.design.keys import limits
from experiment.design.keys.entries import ListedPair
from experiment.design.keys.fields import LabelValue
from experiment.design.study import READER_KEYS
from experiment.errors import InputError
from experiment.files.rows import cell_text, column_key, read_rows

KNOWN = [key for key in (*ListedPair.model_fields, *READER_KEYS[ListedPair]) if key != "labels"]
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,3})(?:[.,]0*)?", re.ASCII)
# Not a code such as 007, nor 1,200, whose comma may be a decimal point or not.
_NUMBER = re.compile(
    r"[+-]?(?![1-9]\d{0,2},\d{3}$)(?:0|[1-9]\d{0,11})([.,]\d+)?([eE][+-]?0?\d)?", re.ASCII
)


def read_pairs(data: bytes, name: str) -> dict[int, dict[str, Any]]:
    """The keys of each pair, by its row. Empty rows and repeats of the header are skipped."""
    rows = read_rows(data, name, ("standard", "comparison"))
    places = rows.places(KNOWN)
    label_places: dict[str, int] = {}
    for place, heading in enumerate(map(str.strip, rows.header)):
        if heading and place not in places.values():
            label_places[f"{heading}_{place + 1}" if heading in label_places else heading] = place
    pairs: dict[int, dict[str, Any]] = {}
    for number, row in enumerate(rows.below, start=rows.header_row + 1):
        row = rows.fitted(row, number)
        pair: dict[str, Any] = _cells(row, places)
        if not pair or column_key(pair.get("standard", "")) == "standard":
            continue
        if len(pairs) == limits.STIMULI:
            raise InputError(f"{name} has over {limits.STIMULI:,} pairs. List fewer.")
        if shift := _WHOLE_NUMBER.fullmatch(pair.get("transposition", "").replace("−", "-")):
            pair["transposition"] = int(shift[1])
        labels = {key: row[at].strip() for key, at in label_places.items() if row[at].strip()}
        pairs[number] = pair | {"labels": labels}
    if not pairs:
        raise InputError(f"{name} lists no pairs. Add a row for each below the header.")
    for label in label_places:
        _convert_numbers([pair["labels"] for pair in pairs.values()], label)
    return pairs


def _cells(row: list[str], places: dict[str, int]) -> dict[str, str]:
    return {column: cell for column, place in places.items() if (cell := cell_text(row[place]))}


def _convert_numbers(labels: list[dict[str, LabelValue]], name: str) -> None:
    """In a column of numbers, marks such as NA are empty cells. In one of text, they are text."""
    texts = [cell_text(str(each.get(name, ""))).replace("−", "-") for each in labels]
    if any(texts) and all(_NUMBER.fullmatch(text) for text in texts if text):
        for each, text in zip(labels, texts, strict=True):
            each.pop(name, None)
            if text:
                each[name] = (
                    int(text) if text.lstrip("+-").isdigit() else float(text.replace(",", "."))
                )
