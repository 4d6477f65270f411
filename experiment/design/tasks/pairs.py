"""What the tasks with two melodies share: a standard, a comparison, and the columns of both."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from math import comb
from statistics import fmean
from typing import TYPE_CHECKING

from experiment.design.columns import (
    PAIR_COLUMNS,
    TABLE_PREDICTORS,
    Column,
    kind_column,
    standard_cells,
)
from experiment.design.materials.items import Item, Tune
from experiment.design.materials.sources import Sources
from experiment.design.stimulus import Row
from experiment.design.tasks.task import Task
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS, code_pair

if TYPE_CHECKING:
    from experiment.design.study import Study

_NAMES = (
    Column("standard_name", "The standard's name among the study's melodies.", "text"),
    Column("comparison_name", "The comparison's name among the study's melodies.", "text"),
)
_ORDER = Column("order", "Which melody was played first: standard or comparison.", "text")


class PairTask(Task):
    """A task whose trials play a standard and one comparison."""

    orders = ((0, 1), (1, 0))

    def count(self, melodies: int) -> int:
        return comb(melodies, 2)

    def items(self, sources: Sources) -> Iterable[Item]:
        return chain(sources.pairs(), sources.melody_pairs(), sources.practice_pairs())

    def columns(self, study: "Study") -> tuple[Column, ...]:
        columns = list(PAIR_COLUMNS)
        if self.is_scored or study.variations or any("kind" in p.labels for p in study.pairs):
            columns.append(kind_column("kind", "the comparison"))
        if study.variations:
            units = "; ".join(f"{each.kind}: {each.size_unit}" for each in study.variations)
            columns.append(Column("edits", "How many changes made the variant.", "integer"))
            columns.append(Column("edit_size", f"Their mean size ({units}).", "number"))
        if study.melodies:
            columns += _NAMES
        if study.order == "balanced":
            columns.append(_ORDER)
        return tuple(columns)

    def row(self, item: Item) -> Row:
        standard, comparison = item.tunes
        sizes = comparison.sizes
        return {
            **standard_cells(item),
            **_predictors(
                Pair(standard.melody, comparison.melody, standard.melody.key, item.shift)
            ),
            "variant": comparison.name,
            "comparison": comparison.notes,
            "kind": comparison.kind or "different",
            "edits": len(sizes) or None,
            "edit_size": fmean(map(abs, sizes)) if sizes else None,
            "standard_name": standard.name,
            "comparison_name": comparison.name,
            "order": self.roles(item)[0],
        }

    def roles(self, item: Item) -> tuple[str, ...]:
        return tuple(("standard", "comparison")[index] for index in self.orders[item.order])

    def check(self, standard: Tune, copy: Tune, unrelated: Tune, same: bool) -> tuple[Tune, ...]:
        return standard, copy if same else unrelated


def _predictors(pair: Pair) -> Row:
    """A predictor that cannot apply is left out. An exact copy has only `changes`, which is 0."""
    for names in TABLE_PREDICTORS, MULTI_CHANGE_PREDICTORS, ("changes",):
        with suppress(OutOfRange):
            codes = code_pair(pair, names)
            return {name: int(code) if code == int(code) else code for name, code in codes.items()}
    return {}
