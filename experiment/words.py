"""Counts and lists in words, for messages and reports."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """A count with its noun, as in "1 rating" and "1,200 ratings"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(words: Iterable[object], joint: str = "and") -> str:
    """A list as in a sentence: "a, b and c"."""
    *others, last = [str(word) for word in words] or [""]
    return f"{', '.join(others)} {joint} {last}" if others else last
