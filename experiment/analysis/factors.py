"""Which columns of a table are a study's own factors, groups and moderators."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from experiment.analysis.stats.least_squares import Ints
from experiment.analysis.tables.rated_pairs import FILE_SETTINGS, SIDES
from experiment.analysis.tables.responses import Responses
from experiment.design import columns
from experiment.design.factors import FACTORS, conditions_by_name
from experiment.design.study import Study
from experiment.words import listed

MOST_LEVELS = 12
MOST_CROSSED = 6  # planned factors whose interactions are tested
MOST_UNNAMED = 8  # columns that are explored when no study file says which matter
TRAINING = "music_training"
GROUP = "group"
_FIXED = (
    *(*columns.RUN_COLUMNS, *columns.TRIAL_COLUMNS, columns.STIMULUS, *columns.PAIR_COLUMNS),
    *(columns.RATING, *columns.SCALE_COLUMNS, columns.CORRECT, columns.RESPONSE_MS),
    *(*columns.RESPONSE_COLUMNS, *columns.PERSON_COLUMNS),
)
# Columns that identify a trial or counterbalance a design, and so are not a question to test.
BOOKKEEPING = frozenset({
    *(column.name for column in _FIXED),
    *(factor.name for factor in FACTORS if factor.name not in conditions_by_name()),
    *(f"{side}_{what}" for side in SIDES for what in ("name", "source", "title", *FILE_SETTINGS)),
    *FILE_SETTINGS, "order", "edit_size", "item",
})  # fmt: skip

Codes = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Factor:
    """A column whose effect is tested.

    It is `planned` if the study file names it, and a `moderator` if the study file plans to test
    whether it changes the slopes. A `label` describes the pair of melodies itself. `partners` are
    the columns whose interaction with it the study file names, as in "group:tempo".
    """

    name: str
    planned: bool
    moderator: bool
    label: bool
    partners: frozenset[str] = frozenset()

    def is_planned_with(self, other: "Factor") -> bool:
        """Whether the interaction of two planned columns is planned too."""
        named = self.moderator or other.moderator or other.name in self.partners
        return named or not (self.label or other.label)


def study_of(responses: Responses) -> Study | None:
    """The study, if its file came with the responses."""
    return _read_study(responses.study_text) if responses.study_text else None


@lru_cache(maxsize=2)
def _read_study(text: str) -> Study:
    from experiment.study_file.loading import read_published

    return read_published(text)


def listener_factors(study: Study) -> list[str]:
    """The columns in which the study's design makes its listeners differ."""
    return [*study.between, *[GROUP] * bool(study.recruitment.groups)]


def factors_of(responses: Responses, pair: Ints) -> tuple[list[Factor], list[str]]:
    """The columns to test, and notes. `pair` numbers the melodies that each row is about."""
    study = study_of(responses)
    entries = [
        [responses.find(side.strip()) or side.strip() for side in entry.split(":")]
        for entry in (study.moderators if study else ())
    ]
    moderators = [name for entry in entries for name in entry]
    named = {*listener_factors(study), *moderators} if study else set()
    found = []
    for name in responses.column_names:
        if name in BOOKKEEPING and name not in (TRAINING, *moderators):
            continue
        texts, codes = responses.levels(name)
        levels = len(list(filter(None, texts)))
        if levels < 2 or texts == ["same_key", "transposed"]:  # that has a test of its own
            continue
        of_listener = bool(responses.ids) and _is_fixed_by(responses.participant, codes)
        label = _is_fixed_by(pair, codes) and not of_listener
        if label and _names_the_standard(responses, codes):
            continue
        of_trial = label or (name in conditions_by_name() and not of_listener)
        planned = name in named or (bool(study) and of_trial)
        numeric = responses.is_numeric(name)
        is_score = of_listener and numeric and levels > 2 and name not in conditions_by_name()
        explored = name == TRAINING or (not study and (of_listener or of_trial) and not is_score)
        is_number = name == TRAINING or (numeric and planned)
        if (planned or explored) and (levels <= MOST_LEVELS or is_number):
            partners = {other for entry in entries if name in entry for other in entry} - {name}
            found.append(Factor(name, planned, [name] in entries, label, frozenset(partners)))
    unnamed = [each for each in found if not each.planned and each.name != TRAINING]
    notes = []
    if untested := unnamed[MOST_UNNAMED:]:
        found = [each for each in found if each not in untested]
        names = listed(each.name for each in untested)
        notes.append(f"Only {MOST_UNNAMED} further columns are explored. These were not: {names}.")
    if absent := [name for name in moderators if name not in {each.name for each in found}]:
        notes.append(f"Planned as moderators, but without values that differ: {listed(absent)}.")
    return found, notes


def _names_the_standard(responses: Responses, codes: Codes) -> bool:
    """With one standard at each level, a label's effect is only that of those melodies."""
    if not responses.find("standard"):
        return False
    standard = responses.levels("standard").codes
    return _is_fixed_by(codes, standard) and _is_fixed_by(standard, codes)


def _is_fixed_by(group: Codes, codes: Codes) -> bool:
    one_of_each = np.zeros(group.max() + 1, codes.dtype)
    one_of_each[group] = codes
    return bool(np.all(one_of_each[group] == codes))
