"""A lab's own labels, as columns of the tables."""

from collections import defaultdict
from collections.abc import Iterable

from experiment.design import columns
from experiment.design.columns import Column, Kind
from experiment.design.factors import FACTORS
from experiment.design.keys.fields import LabelValue
from experiment.design.materials.items import Item
from experiment.design.study import Study
from experiment.design.tasks import TASKS
from experiment.files.rows import column_key

PREFIX = "own_"  # for a label whose name melodylab uses itself
_MEANINGS = {
    "source": "The file and the notes that the melody was taken from.",
    "title": "The title of the tune that the melody is from.",
}


def labels_of(study: Study, item: Item) -> dict[str, LabelValue]:
    """An item's labels. Those of one of its melodies start with that melody's column."""
    task, labels = study.paradigm, dict(item.labels)
    for role, tune in zip(task.roles(item), task.played(item), strict=True):
        labels |= {f"{role}_{name}": value for name, value in tune.labels.items()}
    return labels


def label_columns(
    study: Study, labels: Iterable[dict[str, LabelValue]], taken: Iterable[Column]
) -> dict[str, Column]:
    """The column of each label, under the label's own name unless that is taken."""
    types = defaultdict(set)
    for each in labels:
        for name, value in each.items():
            types[name].add(type(value))
    used = set(map(column_key, [*_reserved(study), *(column.name for column in taken)]))
    found = {}
    for name, kinds in types.items():
        heading = name
        while column_key(heading) in used:
            heading = PREFIX + heading
        used.add(column_key(heading))
        meaning = _MEANINGS.get(name.partition("_")[2], "A label from the study file.")
        found[name] = Column(heading, meaning, _kind(kinds))
    return found


def _reserved(study: Study) -> list[str]:
    """The other columns of its table, and those by which `fit` tells another task."""
    fixed = (
        *columns.RUN_COLUMNS,
        *columns.TRIAL_COLUMNS,
        *columns.PAIR_COLUMNS,
        *columns.SCALE_COLUMNS,
        *columns.RESPONSE_COLUMNS,
        *columns.PERSON_COLUMNS,
        columns.RESPONSE_MS,
        *[columns.CORRECT] * study.paradigm.is_scored,
        *(task.answer for task in TASKS.values()),
    )
    varied = [factor.name for factor in FACTORS if factor.levels(study, [])]
    return [*(column.name for column in fixed), *varied, *study.answer_names, "group", "seconds"]


def _kind(types: set[type]) -> Kind:
    if types == {bool}:
        return "boolean"
    if types <= {int, float}:
        return "number" if float in types else "integer"
    return "text"
