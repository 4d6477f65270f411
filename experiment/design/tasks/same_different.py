"""The same-different task: is the second melody the same tune, transposition aside?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from experiment.design.columns import Column
from experiment.design.materials.items import Item, Tune, shape, transposition_name
from experiment.design.materials.sources import Sources
from experiment.design.section import Section
from experiment.design.stimulus import Choice, Row, Value
from experiment.design.tasks.pairs import PairTask

if TYPE_CHECKING:
    from experiment.design.study import Study

CHOICES = {"same": 1, "different": 2}


class SameDifferentKeys(Section):
    """The keys of a study file that only this task uses."""

    same_share: float = Field(
        0.5, ge=0.1, le=0.9, description="Same-different: the share of trials that are the same."
    )


class SameDifferent(PairTask):
    """Variants are its lures. It makes identical trials in the same transpositions as those."""

    name = "same-different"
    answer = Column("response", "The answer: same or different.", "text")
    keys = (*SameDifferentKeys.model_fields, "feedback")
    is_scored = True

    def count(self, melodies: int) -> int:
        return 2 * super().count(melodies)

    def items(self, sources: Sources) -> Iterator[Item]:
        main = []
        for item in map(_scored, super().items(sources)):
            main += [item] * (item.role == "main")
            yield item
        # A lab that lists identical pairs of its own has chosen their share.
        lists_its_own = any(item.listed and item.expects == "same" for item in main)
        lures = [item for item in main if not (item.listed and lists_its_own)]
        yield from _identical(lures, sources.study.same_share)

    def choices(self, study: "Study") -> tuple[Choice, ...]:
        return tuple(Choice(value, study.words[word]) for word, value in CHOICES.items())

    def row(self, item: Item) -> Row:
        return super().row(item) | ({"kind": "same"} if item.expects == "same" else {})

    def correct(self, study: "Study", item: Item) -> tuple[int, ...]:
        return (CHOICES[str(item.expects)],)

    def cell(self, choice: int, row: Row) -> Value:
        return list(CHOICES)[choice - 1]


def _scored(item: Item) -> Item:
    standard, comparison = item.tunes
    is_same = comparison.kind == "same" or shape(comparison.melody) == shape(standard.melody)
    return replace(item, expects="same" if is_same else "different")


def _identical(lures: Iterable[Item], share: float) -> Iterator[Item]:
    """Each has the standard and the transposition of a lure, so that neither gives it away."""
    owed: defaultdict[int, float] = defaultdict(float)
    made: Counter[tuple[str, int]] = Counter()
    for lure in lures:
        owed[lure.shift] += share / (1 - share)
        while owed[lure.shift] >= 0.5:
            owed[lure.shift] -= 1
            made[lure.group, lure.shift] += 1
            unit, standard = f"same{made[lure.group, lure.shift]}", lure.standard
            copy = Tune("identical", standard.melody.transposed(lure.shift), labels=standard.labels)
            yield replace(
                lure,
                name=f"{lure.group}_{unit}_{transposition_name(lure.shift)}",
                tunes=(standard, copy),
                unit=unit,
                expects="same",
            )
