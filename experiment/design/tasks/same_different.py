"""The same-different task: is the second melody the same tune, transposition aside?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import TYPE_CHECKING

from pydantic import Field

from experiment.design.columns import Column
from experiment.design.keys.fields import Section
from experiment.design.materials.items import Item, Tune, shape, transposition_name
from experiment.design.materials.sources import Sources
from experiment.design.materials.unrelated import unrelated_to
from experiment.design.sampling import draw_in_turn
from experiment.design.stimulus import Choice, Row, Value
from experiment.design.tasks.pairs import PairTask
from experiment.music.melody import Melody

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
        for item in _identical(lures, sources.study.same_share):
            main.append(item)
            yield item
        yield from _practice(main, sources.study)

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


def _practice(main: list[Item], study: "Study") -> Iterator[Item]:
    """Trials like the main ones on other melodies, so that feedback gives no answer away.

    Both melodies have their pitches in reverse order, which keeps the key and the kind of change.
    """
    if not (count := max(each.practice for each in study.at_each_level)):
        return
    heard = {_intervals(tune.melody) for item in main for tune in item.tunes}
    answers = [[item for item in main if item.expects == answer] for answer in CHOICES]
    models = draw_in_turn(answers, count, Random(0))
    for number, model in enumerate(models, start=len(study.practice_pairs) + 1):
        standard, comparison = (
            tune.melody.with_pitches(tune.melody.pitches[::-1]) for tune in model.tunes
        )
        name, kind = f"practice{number}", model.tunes[1].kind
        if _intervals(standard) in heard:  # it is the same backwards, or is another of the tunes
            standard, kind = unrelated_to(standard), ""
            if model.expects == "same":
                comparison = standard.transposed(model.shift)
        tunes = Tune(name, standard), Tune(name, comparison, kind)
        item = Item(name, tunes, name, name, shift=model.shift, listed=True, role="practice")
        yield _scored(replace(item, drawn=True))


def _intervals(melody: Melody) -> tuple[int, ...]:
    return tuple(after - before for before, after in pairwise(melody.pitches))
