"""Numbers, truth values and choices, as people and spreadsheets write them."""

import json
import re
from collections.abc import Callable, Iterable
from math import isnan, nan
from unicodedata import normalize

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables.table import Table
from experiment.errors import InputError
from experiment.files.rows import cell_text

LARGEST = 1e9

_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d{0,30})?|[.,]\d{1,30})(?:[eE][+-]?\d{1,3})?")
_GROUPED = re.compile(r"[1-9]\d?[.,' ]\d{3}")
_LABELLED = (  # "5 - Very similar", and "Very similar (5)"
    re.compile(r"[(\[]?(?P<number>[-+−]?\d{1,3})[\s.:=)\]–—(-]{1,5}(?P<label>[^\W\d_]\D*)"),
    re.compile(r"(?P<label>[^\W\d_]\D{0,200}?)[\s:=(\[]{1,5}(?P<number>[-+−]?\d{1,3})[)\]]?"),
)
_NO_ANSWER = re.compile(
    r"know|not sure|unsure|(no|not to) (answer|response|say)|applicable|missing|refused|\bn/?a\b",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>|&nbsp;")  # survey tools keep the HTML of a label
_CODE = re.compile(r"-9|-?(?:9{1,8}[789]|7{2,5}|8{2,5}|6{3,5})")  # such as -99, 998 and -777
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


def unpacked(text: str) -> str:
    """An answer without the JSON that jsPsych's surveys put around it, as in {"Q0": 3}."""
    if not text.startswith(("{", "[")):
        return text
    try:
        packed = json.loads(text)
    except (ValueError, RecursionError):
        return text
    answers = list(packed.values() if isinstance(packed, dict) else packed)
    if len(answers) > 1:
        raise InputError(
            f"It packs {len(answers)} answers as JSON. Unpack the one to analyse into this column."
        )
    return cell_text(str(answers[0])) if answers else ""


def rating(text: str) -> float:
    """A number, which may have its label beside it or be packed as JSON."""
    text = _TAG.sub("", unpacked(text)).strip()
    for pattern in _LABELLED:
        if found := pattern.fullmatch(text):
            return nan if _NO_ANSWER.search(found["label"]) else number(found["number"])
    return number(text)


def whole_number(text: str) -> float:
    """As `number`, but refuses a fraction."""
    if text and not number(text).is_integer():
        raise InputError(f'"{text[:40]}" is not a whole number. Write one like 4 or -3.')
    return number(text)


def number_or_nan(text: str) -> float:
    """For the columns that only describe participants, where "18-24" need not stop a fit."""
    try:
        return number(text)
    except InputError:
        return nan


def missing_codes(texts: Iterable[str]) -> set[str]:
    """Those of a column's texts that are usual codes for no value, and far from its other numbers.

    >>> missing_codes(["2.5", "7", "-999"]), missing_codes(["40", "99", "120"])
    ({'-999'}, set())
    """
    values = {text: value for text in texts if not isnan(value := number_or_nan(text))}
    codes = {text: value for text, value in values.items() if _CODE.fullmatch(f"{value:.12g}")}
    if not (rest := {value for text, value in values.items() if text not in codes}):
        return set()
    low, high = min(rest), max(rest)
    reach = high - low if len(rest) > 1 else 50
    return {
        text
        for text, code in codes.items()
        if code < 0 <= low or not low - reach <= code <= high + reach
    }


def measurements(table: Table, name: str, *, strict: bool = True) -> Floats:
    """A column of numbers to model. Text is refused or, if not `strict`, NaN.

    A code for a missing value is refused, since even one would swamp an effect.
    """
    if name != "transposition" and (codes := missing_codes(table[name].texts)):
        row = int(table.read(name, codes.__contains__, bool).argmax())
        raise table.fault(
            row,
            name,
            f"{table.text(name, row)} looks like a code for a missing value. If it is one, empty "
            "those cells. If it is a real value, give the column in another unit.",
        )
    if name == "response_ms":
        return milliseconds(table)
    return table.read(name, number if strict else number_or_nan, float)


def milliseconds(table: Table) -> Floats:
    """Response times. If every mark is followed by three digits, as in 1,250, it is thousands."""
    marked = [text for text in table["response_ms"].texts if text and not text.isdecimal()]
    if marked and all(map(_GROUPED.fullmatch, marked)):
        return table.read("response_ms", lambda t: number_or_nan(re.sub(r"\D", "", t)), float)
    return table.read("response_ms", number_or_nan, float)


def is_false(text: str) -> bool:
    """Whether the cell says no, as any of several programs and languages write it."""
    return text.casefold() in _FALSE


def truth(text: str) -> bool:
    """True or false. Anything else is refused."""
    if text.casefold() not in _TRUE + _FALSE:
        raise InputError(f'"{text[:40]}" is neither true nor false. Write one of the two.')
    return not is_false(text)


def failed(text: str) -> bool:
    """For a test's result, which is empty where there was no test."""
    return bool(text) and not truth(text)


def one_of(*choices: str) -> Callable[[str], str]:
    """A reader of cells that hold one of these words, in any letter case."""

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
