"""Numbers, truth values and choices, as people and spreadsheets write them."""

import re
from collections.abc import Callable
from math import nan
from unicodedata import normalize

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables.table import Table
from experiment.errors import InputError

LARGEST = 1e9

_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d{0,30})?|[.,]\d{1,30})(?:[eE][+-]?\d{1,3})?")
_GROUPED = re.compile(r"[1-9]\d?[.,' ]\d{3}")
_TRUE = ("true", "t", "yes", "y", "1", "1.0", "1,0", "wahr", "vrai", "verdadero")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux", "falso")


def number(text: str) -> float:
    """NaN for an empty cell. A comma is a decimal mark."""
    if not text:
        return nan
    plain = normalize("NFKC", text).lstrip("'").replace("−", "-").replace("–", "-")
    if not _NUMBER.fullmatch(plain) or abs(value := float(plain.replace(",", "."))) > LARGEST:
        raise InputError(
            f'"{text[:40]}" is not a usable number. Write one like 4 or 3.5, or empty the cell.'
        )
    return value


def whole_number(text: str) -> float:
    if text and not number(text).is_integer():
        raise InputError(f'"{text[:40]}" is not a whole number. Write one like 4 or -3.')
    return number(text)


def number_or_nan(text: str) -> float:
    """For the columns that only describe participants, where "18-24" need not stop a fit."""
    try:
        return number(text)
    except InputError:
        return nan


def milliseconds(table: Table) -> Floats:
    """Response times. If every mark is followed by three digits, as in 1,250, it is thousands."""
    marked = [text for text in table["response_ms"].texts if text and not text.isdecimal()]
    if marked and all(map(_GROUPED.fullmatch, marked)):
        return table.read("response_ms", lambda t: number_or_nan(re.sub(r"\D", "", t)), float)
    return table.read("response_ms", number_or_nan, float)


def is_false(text: str) -> bool:
    return text.casefold() in _FALSE


def truth(text: str) -> bool:
    if text.casefold() not in _TRUE + _FALSE:
        raise InputError(f'"{text[:40]}" is neither true nor false. Write one of the two.')
    return not is_false(text)


def failed(text: str) -> bool:
    """For a test's result, which is empty where there was no test."""
    return bool(text) and not truth(text)


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.casefold() not in choices:
            raise InputError(
                f'"{text[:40]}" is not one of {", ".join(choices)}. Correct it, or rename the '
                "column if it means something else."
            )
        return text.casefold()

    return parse


def typed_text(text: str) -> str:
    """Without the apostrophe that the export puts before text that looks like a formula."""
    return text[1:].strip() if re.match(r"' ?[=+\-@]", text) else text
