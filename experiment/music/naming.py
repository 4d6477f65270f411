"""The names of parts and the titles of tunes, and how what a user types finds them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

FEWEST_LETTERS = 3  # that may stand for a longer word, as "sax" does
LONGEST_TITLE = 100

# What programs write when their user gave no title.
_NO_TITLE = re.compile(
    r"(untitled|unnamed|music21)( \w+)?|title|(new )?score|.+ (mid|midi|mxl|xml|musicxml|mscz)"
    r"|(control|conductor|tempo|master|track|sequence|seq|midi)( ?(track|map|out))? ?\d*"
)

T = TypeVar("T")


def plain(name: str) -> str:
    """A name without its case, accents and punctuation, as people type it."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    kept = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"\w+", kept))


def printable(name: str, limit: int) -> str:
    """A name on one line, without control characters."""
    return "".join(filter(str.isprintable, " ".join(name.split())[:limit]))


def title_from(text: str) -> str:
    """A file's text as a title, or nothing if it is a program's placeholder."""
    title = printable(text, LONGEST_TITLE)
    return "" if _NO_TITLE.fullmatch(plain(title)) else title


def called(wanted: str, things: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """Those with that name, or else with those words in it, or else with those letters."""
    if not (text := plain(wanted)):
        return []
    named = [(plain(name_of(thing)), thing) for thing in things]
    return (
        [thing for name, thing in named if name == text]
        or [thing for name, thing in named if f" {text} " in f" {name} "]
        or [thing for name, thing in named if _has_letters(name, text)]
    )


def _has_letters(name: str, text: str) -> bool:
    """The last word must be long enough, as "Violin I" is not short for "Violin II"."""
    return len(text.rpartition(" ")[2]) >= FEWEST_LETTERS and text in name
