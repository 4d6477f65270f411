"""Which levels of the design's factors the next participant is assigned."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import exp
from random import Random
from typing import NamedTuple, TypeVar

IDLE_SECONDS = 300.0  # an unfinished run counts 1/e of a participant after this long in silence

Levels = TypeVar("Levels", bound=Mapping[str, object])


class Peers(NamedTuple):
    """Earlier participants who have the same assignment, and how much they count together."""

    assignment: Mapping[str, object]
    weight: float = 1.0


def idle_weight(seconds: float) -> float:
    """How much an unfinished run counts. It fades, so that a drop-out's place is filled again.

    >>> round(idle_weight(0), 2), round(idle_weight(300), 2)
    (1.0, 0.37)
    """
    return exp(-max(seconds, 0.0) / IDLE_SECONDS)


def choose_assignment(
    assignments: Sequence[Levels], peers: Iterable[Peers], rng: Random, primary: Sequence[str]
) -> Levels:
    """The assignment that keeps the design most even.

    The crossing of the `primary` factors is evened out first. Ties go to whatever evens out each
    primary factor on its own, then the other factors and their crossings, and then to chance.
    """
    varying = [name for name in assignments[0] if len({each[name] for each in assignments}) > 1]
    first = tuple(name for name in varying if name in primary)
    others = [name for name in varying if name not in primary]
    tiers: list[list[tuple[str, ...]]] = [
        [first],
        [(name,) for name in first],
        [*((name,) for name in others), *((*first, name) for name in others), tuple(varying)],
    ]
    peers = list(peers)
    counts = {factors: _counts(peers, factors) for tier in tiers for factors in tier}

    def crowding(assignment: Levels) -> tuple[float, ...]:
        crossed, singly, rest = (
            sum(counts[factors][_levels(assignment, factors)] for factors in tier) for tier in tiers
        )
        # Rounded, so that the next tier decides between assignments that are about level.
        return round(crossed, 1), round(singly, 1), round(rest, 6), rng.random()

    return min(assignments, key=crowding)


def balanced_round(
    assignments: Sequence[Levels], count: int, rng: Random, primary: Sequence[str]
) -> list[Levels]:
    """The assignments of `count` participants who all complete, in the order of their arrival."""
    chosen: list[Levels] = []
    unused = list(assignments)
    while unused and len(chosen) < count:
        chosen.append(choose_assignment(unused, map(Peers, chosen), rng, primary))
        unused.remove(chosen[-1])
    return [chosen[number % len(chosen)] for number in range(count)]


def _counts(peers: list[Peers], factors: tuple[str, ...]) -> dict[tuple[object, ...], float]:
    counts: defaultdict[tuple[object, ...], float] = defaultdict(float)
    for assignment, weight in peers:
        counts[_levels(assignment, factors)] += weight
    return counts


def _levels(assignment: Mapping[str, object], factors: tuple[str, ...]) -> tuple[object, ...]:
    return tuple(assignment[name] for name in factors)
