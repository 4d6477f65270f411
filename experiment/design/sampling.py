"""Shuffles that a stored seed repeats exactly.

Python promises the same sequence in later versions only for `random()`, so nothing else is used.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def shuffled(items: Iterable[T], rng: Random) -> list[T]:
    """The items in a random order."""
    return sorted(items, key=lambda _: rng.random())


def pick(items: Sequence[T], rng: Random) -> T:
    """One of the items, at random."""
    return items[int(rng.random() * len(items))]


def draw_in_turn(groups: Iterable[Sequence[T]], count: int, rng: Random) -> list[T]:
    """Up to `count` different items, taken from one group after another."""
    decks = [shuffled(group, rng) for group in shuffled(groups, rng)]
    depth = min(count, max(map(len, decks), default=0))
    return [deck[turn] for turn in range(depth) for deck in decks if turn < len(deck)][:count]
