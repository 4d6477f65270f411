"""The triad task: which of three melodies is the odd one out?"""

from collections.abc import Iterator
from itertools import combinations, permutations
from math import comb
from typing import TYPE_CHECKING

from experiment.design.columns import Column
from experiment.design.materials.items import Item, Tune
from experiment.design.materials.sources import Sources
from experiment.design.stimulus import Choice, Row, Value
from experiment.design.tasks.task import Task

if TYPE_CHECKING:
    from experiment.design.study import Study

_PLACES = {"a": "first", "b": "second", "c": "third"}


class Triad(Task):
    """Every three of `melodies` make a trial. Its orders put each of them in each place once."""

    name = "triad"
    answer = Column("odd", "The name of the melody that was chosen as the odd one out.", "text")
    orders = ((0, 1, 2), (1, 2, 0), (2, 0, 1))
    takes_pairs = False

    def count(self, melodies: int) -> int:
        return comb(melodies, 3)

    def items(self, sources: Sources) -> Iterator[Item]:
        for three in combinations(range(len(sources.melodies)), 3):
            # Or a melody would always be followed by one that is listed after it.
            yield sources.of_melodies(*list(permutations(three))[sum(three) % 6])

    def choices(self, study: "Study") -> tuple[Choice, ...]:
        return tuple(map(Choice, (1, 2, 3), self.melody_labels(study)))

    def columns(self, study: "Study") -> tuple[Column, ...]:
        places = _PLACES.items()
        return (
            *(Column(c, f"The name of the melody played {nth}.", "text") for c, nth in places),
            *(Column(f"{c}_notes", f"The notes played {nth}.", "text") for c, nth in places),
        )

    def row(self, item: Item) -> Row:
        row: Row = {}
        for place, tune in zip(_PLACES, self.played(item), strict=True):
            row |= {place: tune.name, f"{place}_notes": tune.notes}
        return row

    def roles(self, item: Item) -> tuple[str, ...]:
        return tuple(_PLACES)

    def check(self, standard: Tune, copy: Tune, unrelated: Tune, same: bool) -> tuple[Tune, ...]:
        return standard, copy, unrelated

    def correct(self, study: "Study", item: Item) -> tuple[int, ...]:
        return (self.orders[item.order].index(2) + 1,)  # the unrelated melody

    def cell(self, choice: int, row: Row) -> Value:
        return row[list(_PLACES)[choice - 1]]
