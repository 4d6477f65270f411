"""Stored values as table cells: free of secrets, and read alike by spreadsheets and programs."""

import re
import time
from collections.abc import Container, Iterable
from functools import lru_cache
from urllib.parse import parse_qs, urlsplit

from experiment.design.participation.questions import Answer
from experiment.design.participation.recruitment import Recruitment
from experiment.files.csv_writing import as_text
from experiment.store.studies.changes import REMOVED

SHORTEST_SECRET = 4  # a shorter code cannot be told from ordinary text

_TOKEN = r"[0-9a-fA-F]{32}"  # of a private link or a pilot link, or the password
_WORD = re.compile(r"[A-Za-z0-9]+")
_WHOLE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9@._+-]*[A-Za-z0-9]")
_LETTERS = re.compile(r"[^\W\d_]+")
# The words of a date or a time. Months are in the languages of western Europe, or not in ASCII.
_DATE_WORD = re.compile(
    r"[ap]m?|t|z|st|nd|rd|th|er|de|.*[^a-z].*|(jan|ene|gen|fe[bv]|ma[aegijry]|mr[tz]|a[bpv]r|ju[iln]"
    r"|giu|lug|aug|ago|aou|se[pt]|o[cktu]t|nov|de[csz]|dic).*"
)
_SECONDS = [f":{second:02}Z" for second in range(60)]
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,8}")


class Redactor:
    """Takes codes, tokens and IDs out of text that somebody may have pasted them into."""

    def __init__(self, recruitments: Iterable[Recruitment]) -> None:
        codes = {code for each in recruitments for code in _codes(each) if _is_telling(code)}
        patterns = [*map(re.escape, sorted(codes, key=len, reverse=True)), _TOKEN]
        self._secret = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(patterns)})(?![A-Za-z0-9])")

    def __call__(self, text: str, personal: Container[str] = ()) -> str:
        """`personal` holds IDs in lower case, which are taken out in any letter case."""

        def hide(word: re.Match[str]) -> str:
            return REMOVED if word[0].lower() in personal and _is_telling(word[0]) else word[0]

        return _WORD.sub(hide, _WHOLE_ID.sub(hide, self._secret.sub(REMOVED, text)))


def _codes(recruitment: Recruitment) -> list[str]:
    tokens = parse_qs(urlsplit(recruitment.sona_url or "").query).get("credit_token", [])
    return [*recruitment.secrets().values(), *tokens]


def _is_telling(code: str) -> bool:
    return len(code) >= SHORTEST_SECRET


def iso_time(seconds: float | None) -> str | None:
    """A moment in UTC, to the second. Every rating has one, so neighbours share the work.

    >>> iso_time(86400 + 3725.9)
    '1970-01-02T01:02:05Z'
    """
    return None if seconds is None else _iso_minute(seconds // 60) + _SECONDS[int(seconds % 60)]


@lru_cache(maxsize=256)
def _iso_minute(minutes: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(60 * minutes))


def text_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula, number or date.

    Taking one leading apostrophe off always gives the text back.

    >>> [text_cell(text) for text in ("=1+1", "04567", "891e3", "3 May", "'cello", "piano")]
    ["'=1+1", "'04567", "'891e3", "'3 May", "''cello", 'piano']
    """
    text = text.replace("\0", "\ufffd")  # R and pandas end a cell at a null
    return f"'{text}" if text.startswith("'") or _would_be_converted(text) else as_text(text)


def label_cell(label: str) -> str:
    """The experimenter's own value, where a whole number is meant as one."""
    return label if _INTEGER.fullmatch(label) else text_cell(label)


def answer_cell(answer: Answer) -> str | float | None:
    """An answer to a choice or number question, or a subscale's score."""
    if isinstance(answer, str):
        return label_cell(answer)
    return int(answer) if answer is not None and float(answer).is_integer() else answer


def _would_be_converted(text: str) -> bool:
    words = _LETTERS.findall(text.lower())
    if not re.search(r"\d", text):
        return words in (["true"], ["false"])
    is_number = words in ([], ["e"])
    is_short = len(words) <= 2 and not re.search(r"\d{5}", text)  # "3 May 5 pm"
    return is_number or (is_short and all(map(_DATE_WORD.fullmatch, words)))
