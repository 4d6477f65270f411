"""The two-choice task: which of two comparisons is closer to the standard?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations
from math import comb
from typing import TYPE_CHECKING

from experiment.design.columns import STANDARD_COLUMNS, Column, kind_column, standard_cells
from experiment.design.materials.items import Item, Tune, transposition_name
from experiment.design.materials.sources import Sources
from experiment.design.stimulus import Choice, Row, Value
from experiment.design.tasks.task import Task

if TYPE_CHECKING:
    from experiment.design.study import Study

_SIDES = {"a": "the first comparison", "b": "the second comparison"}


class TwoChoice(Task):
    """The standard comes first. Every two of its comparisons make a trial."""

    name = "two-choice"
    answer = Column("chosen", "The comparison that was chosen as closer: a or b.", "text")
    orders = ((0, 1, 2), (0, 2, 1))

    def count(self, melodies: int) -> int:
        return 3 * comb(melodies, 3)

    def items(self, sources: Sources) -> Iterator[Item]:
        # Variants meet only in the same transposition, so that the key decides nothing.
        families = defaultdict(list)
        for pair in chain(sources.pairs(), sources.practice_pairs()):
            families[pair.group, None if pair.listed else pair.shift].append(pair)
        for family in families.values():
            for (first, a), (second, b) in combinations(enumerate(family, start=1), 2):
                yield _listed(a, b) if a.listed else _variants(a, b, f"{first}v{second}")
        indices = range(len(sources.melodies))
        for standard in indices:
            for others in combinations((index for index in indices if index != standard), 2):
                yield sources.of_melodies(standard, *others)

    def choices(self, study: "Study") -> tuple[Choice, ...]:
        return tuple(map(Choice, (1, 2), self.melody_labels(study)[1:]))

    def melody_labels(self, study: "Study") -> tuple[str, ...]:
        return study.words["standard_label"], *super().melody_labels(study)[:2]

    def columns(self, study: "Study") -> tuple[Column, ...]:
        columns = list(STANDARD_COLUMNS)
        if study.melodies:
            columns.append(Column("standard_name", "The standard's name.", "text"))
        for side, words in _SIDES.items():
            columns += [
                Column(side, f"The notes of {words}, as heard.", "text"),
                Column(f"{side}_variant", f"The name of {words}.", "text"),
                kind_column(f"{side}_kind", words),
            ]
        return tuple(columns)

    def row(self, item: Item) -> Row:
        row = standard_cells(item) | {"standard_name": item.standard.name}
        for side, tune in zip(_SIDES, self.played(item)[1:], strict=True):
            row |= {side: tune.notes, f"{side}_variant": tune.name}
            row[f"{side}_kind"] = tune.kind or "different"
        return row

    def roles(self, item: Item) -> tuple[str, ...]:
        return "standard", *_SIDES

    def check(self, standard: Tune, copy: Tune, unrelated: Tune, same: bool) -> tuple[Tune, ...]:
        return standard, copy, unrelated

    def correct(self, study: "Study", item: Item) -> tuple[int, ...]:
        return (self.orders[item.order].index(1),)  # the copy

    def cell(self, choice: int, row: Row) -> Value:
        return list(_SIDES)[choice - 1]


def _variants(a: Item, b: Item, unit: str) -> Item:
    name = f"{a.group}_{unit}_{transposition_name(a.shift)}"
    return replace(a, name=name, tunes=(*a.tunes, b.tunes[1]), unit=unit)


def _listed(a: Item, b: Item) -> Item:
    """The labels of each pair go with its comparison."""
    tunes = a.standard, *(replace(pair.tunes[1], labels=pair.labels) for pair in (a, b))
    name, shift = f"{a.name}_{b.name}", a.shift if a.shift == b.shift else 0
    return replace(a, name=name, tunes=tunes, unit=name, shift=shift, labels={})
