"""The factors that share a study out: sets of standards and transpositions, subsets and orders."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING, TypeVar

from experiment.design.columns import Column
from experiment.design.factors.factor import Factor
from experiment.design.materials.items import Item
from experiment.design.sampling import shuffled
from experiment.design.stimulus import Level

if TYPE_CHECKING:
    from experiment.design.study import Study

T = TypeVar("T")
Unit = tuple[str, str]  # an item's group and unit

# The paper's four sets: which of its two transpositions each of four standards gets.
PAPER_SETS = ((0, 1, 1, 0), (1, 0, 0, 1), (0, 0, 1, 1), (1, 1, 0, 0))
OFFERED = 20  # items from which a subset of `melodies` chooses at each turn


class Numbered(Factor):
    """A factor whose levels are counted from 1."""

    meaning: str

    def column(self, study: "Study") -> Column:
        return Column(self.name, f"{self.meaning}, from 1.", "integer")

    def heard_by(self, item: Item, *levels: int) -> Item:
        """The item, for these levels only. Everybody hears the practice pairs."""
        if item.role != "main":
            return item
        return replace(item, heard_by={**item.heard_by, self.name: levels})


class TranspositionSet(Numbered):
    """Which transposition of each standard a participant hears, beside the same key."""

    name, meaning = "transposition_set", "The participant's set of transpositions"
    primary = True

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        return _up_to(len(transposition_sets(study)) or 1)

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterator[Item]:
        sets = list(enumerate(transposition_sets(study), start=1))
        standards = dict.fromkeys(item.group for item in items if not item.listed)
        places = {group: place for place, group in enumerate(standards)}
        for item in items:
            if sets and item.shift and not item.listed:
                hearing = (n for n, shifts in sets if shifts[places[item.group]] == item.shift)
                item = self.heard_by(item, *hearing)
            yield item


class BlockOrder(Numbered):
    """The order in which a participant takes the blocks."""

    name, meaning = "block_order", "The participant's order of blocks"

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        blocks = {_block(study, item) for item in items if item.role == "main"}
        return _up_to(len(block_orders(len(blocks))))

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterator[Item]:
        blocks: dict[Hashable, int] = {}
        for item in items:
            if item.role == "main":
                item = replace(item, block=blocks.setdefault(_block(study, item), len(blocks)))
            yield item


class StandardSet(Numbered):
    """Which standards a participant hears. Each set has its share of each mode."""

    name, meaning = "standard_set", "The participant's set of standards"
    primary = True

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        return _up_to(study.standard_sets) if study.standard_sets > 1 else ()

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterable[Item]:
        if study.standard_sets == 1:
            return items
        modes: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for item in items:
            if item.role == "main":
                modes[item.standard.melody.home_key.quality][item.group] = None
        dealt = deal(map(list, modes.values()), study.standard_sets)
        # Neighbours stay together, because they are what the transposition sets balance.
        sets: dict[str, int] = {}
        for groups in modes.values():
            sets |= dict(zip(groups, sorted(dealt[group] for group in groups), strict=True))
        return (self.heard_by(item, sets.get(item.group, 0)) for item in items)


class Subset(Numbered):
    """Which share of the items a participant hears. A variant stays with its transpositions."""

    name, meaning = "subset", "The participant's share of the trials"

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        return _up_to(study.subsets)

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterable[Item]:
        if study.subsets == 1:
            return items
        # Dealt apart, so that each participant has an even share of each right answer.
        decks = defaultdict(list)
        for item in items:
            if item.role == "main":
                decks[item.heard_by.get(StandardSet.name), item.expects].append(item)
        share = _share_by_melody if study.melodies else _share_by_standard
        dealt: dict[Unit, int] = {}
        for deck in decks.values():
            dealt |= share(deck, study.subsets)
        return (self.heard_by(item, dealt.get((item.group, item.unit), 0)) for item in items)


class OrderSet(Numbered):
    """The order of the melodies within each trial.

    A participant hears the task's orders equally often, and the sets give each item every order.
    """

    name, meaning = "order_set", "The participant's set of orders within trials"

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        return _up_to(len(study.paradigm.orders)) if study.order == "balanced" else ()

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterator[Item]:
        count = len(self.levels(study, items))
        turns: Counter[Hashable] = Counter()
        for item in items:
            if not count or item.role != "main":
                yield item
                continue
            turns[alike := (*item.heard_by.items(), item.shift, item.expects)] += 1
            for order in range(count):
                yield self.heard_by(replace(item, order=order), (order + turns[alike]) % count + 1)


def _up_to(count: int) -> tuple[Level, ...]:
    return tuple(range(1, count + 1))


def _share_by_standard(items: list[Item], subsets: int) -> dict[Unit, int]:
    groups: defaultdict[str, dict[Unit, None]] = defaultdict(dict)
    for item in items:
        groups[item.group][item.group, item.unit] = None
    return deal(map(list, groups.values()), subsets)


def _share_by_melody(items: list[Item], subsets: int) -> dict[Unit, int]:
    """The subsets take turns, each choosing an item whose melodies it has heard least."""
    units = {(item.group, item.unit): [tune.name for tune in item.tunes] for item in items}
    left = shuffled(units, Random(0))
    heard: list[Counter[str]] = [Counter() for _ in range(subsets)]
    dealt = {}
    for turn in range(len(units)):
        counts = heard[turn % subsets]
        unit = min(left[-OFFERED:], key=lambda each: sum(counts[name] for name in units[each]))
        left.remove(unit)
        counts.update(units[unit])
        dealt[unit] = turn % subsets + 1
    return dealt


def _block(study: "Study", item: Item) -> Hashable:
    """A value that the items of one block share. A number of blocks is filled at random later."""
    match study.blocks:
        case "mode":
            return item.standard.melody.home_key.quality
        case "condition":
            return item.shift != 0
        case "standard":
            return item.group
    return None


def transposition_sets(study: "Study") -> list[tuple[int, ...]]:
    """For each set, one transposition for each standard. Empty when everybody hears the same."""
    shifts = [shift for shift in study.transpositions if shift]
    if study.all_transpositions or not study.standards or len(shifts) < 2:
        return []
    patterns: Sequence[Sequence[int]]
    if study.sets:
        patterns = study.sets
    elif len(shifts) == 2:
        patterns = [[shifts[which] for which in pattern] for pattern in PAPER_SETS]
    else:
        patterns = [shifts[turn:] + shifts[:turn] for turn in range(len(shifts))]
    places = range(len(study.standards))
    return list(dict.fromkeys(tuple(p[place % len(p)] for place in places) for p in patterns))


def block_orders(count: int) -> list[tuple[int, ...]]:
    """A Williams square: each block comes in each place, and after each other, equally often."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    orders = [tuple((block + turn) % count for block in first) for turn in range(count)]
    return list(dict.fromkeys(orders + [order[::-1] for order in orders if count % 2]))


def deal(groups: Iterable[Sequence[T]], subsets: int) -> dict[T, int]:
    """Gives each item a subset from 1. Sizes differ by one at most, in all and in each group.

    Each group starts elsewhere, so that no subset gets the same variants of every standard.
    """
    dealt: dict[T, int] = {}
    uneven = 0
    for number, group in enumerate(groups):
        start = number
        if len(group) % subsets:
            start, uneven = uneven, uneven + len(group)
        dealt |= {item: (start + place) % subsets + 1 for place, item in enumerate(group)}
    return dealt
