"""A study worked out: its stimuli, its factors, and each participant's schedule."""

from collections import defaultdict
from functools import cache, cached_property
from itertools import product
from random import Random
from typing import Self

from pydantic import TypeAdapter

from experiment.design import schedule
from experiment.design.factors.counterbalancing import BlockOrder
from experiment.design.materials.building import Materials, make_materials
from experiment.design.materials.sources import Sources
from experiment.design.schedule import Schedule
from experiment.design.stimulus import Assignment, Level, Stimulus
from experiment.design.study import Study

ANSWER_SECONDS = 1.0  # allowed for each answer
BREAK_SECONDS = 15.0
HEADPHONE_TEST_SECONDS = {"antiphase": 35.0, "huggins": 55.0}
PAGES_SECONDS = 30.0  # consent, instructions, volume
QUESTION_SECONDS = 4.0
ITEM_SECONDS = 6.0  # of a questionnaire


class Plan:
    """A study with its materials, which are derived from it unless they are given."""

    def __init__(self, study: Study, materials: Materials | None = None) -> None:
        self.study = study
        self.materials = materials = materials or make_materials(self.sources)
        self.stimuli = {stimulus.name: stimulus for stimulus in materials.stimuli}
        self.main = [stimulus for stimulus in materials.stimuli if stimulus.role == "main"]
        self.factors, self.primary_factors = materials.factors, materials.primary_factors
        self.factor_columns = materials.factor_columns
        self.stimulus_columns = materials.stimulus_columns
        self._heard: dict[tuple[object, ...], list[Stimulus]] = {}

    @cached_property
    def sources(self) -> Sources:
        """The melodies that the materials are derived from. A stored plan has no need of them."""
        return Sources(self.study)

    def to_json(self) -> str:
        """The materials, as a stored study keeps them."""
        return _json().dump_json(self.materials).decode()

    @classmethod
    def from_json(cls, study: Study, text: str) -> Self:
        """The plan of a stored study. No stimulus is derived again."""
        return cls(study, _json().validate_json(text))

    @cached_property
    def assignments(self) -> tuple[Assignment, ...]:
        """Every combination of the factors' levels."""
        return _crossed(self.factors)

    def stimuli_of(self, assignment: Assignment) -> list[Stimulus]:
        """The main stimuli that a participant with these levels hears."""
        levels = tuple(assignment[factor] for factor in self.factors)
        if levels not in self._heard:
            self._heard[levels] = [each for each in self.main if each.is_heard_by(assignment)]
        return self._heard[levels]

    @cached_property
    def shares(self) -> list[list[Stimulus]]:
        """The main stimuli of each group of participants that has its own."""
        alike = defaultdict(list)
        for stimulus in self.main:
            alike[tuple(stimulus.heard_by.items())].append(stimulus)
        sharing = {name: self.factors[name] for key in alike for name, _ in key}
        return [
            [each for group in alike.values() if group[0].is_heard_by(levels) for each in group]
            for levels in _crossed(sharing)
        ]

    def schedule(self, assignment: Assignment, seed: int) -> Schedule:
        """A participant's training and trials. The same levels and seed always give the same."""
        study, main = self.study.for_assignment(assignment), self.stimuli_of(assignment)
        rng = Random(seed)
        sounds = list(dict.fromkeys(name for stimulus in main for name in stimulus.training))
        training = schedule.training_rounds(sounds, study.training, rng)
        if isinstance(study.blocks, int):
            blocks = schedule.split_at_random(main, study.blocks, rng)
        else:
            order = self.materials.block_orders[int(assignment[BlockOrder.name]) - 1]
            blocks = [[each for each in main if each.block == block] for block in order]
        own = [each for each in self._practice if each.is_heard_by(assignment)]
        trials = schedule.practice_trials(study, own, main, rng)
        trials += schedule.block_trials(study, [block for block in blocks if block], rng)
        return Schedule(training, tuple(trials))

    @cached_property
    def minutes(self) -> float:
        """About how long a run takes, from consent to thanks, at its slowest levels."""
        longest = self.assignments[0]
        for name in self.study.between:
            levels = (longest | {name: level} for level in self.factors[name])
            longest = max(levels, key=self._seconds)
        return self._seconds(longest) / 60

    def _seconds(self, assignment: Assignment) -> float:
        study, (training, trials) = self.study, self.schedule(assignment, seed=0)
        sounds = self.stimuli | {sound.name: sound for sound in self.materials.training}
        heard = [*training, *(trial.stimulus for trial in trials)]
        seconds = sum(sounds[name].seconds + study.pause for name in heard)
        seconds += ANSWER_SECONDS * len(trials) + BREAK_SECONDS * (trials[-1].block - 1)
        seconds += PAGES_SECONDS + QUESTION_SECONDS * len(study.single_questions)
        seconds += ITEM_SECONDS * sum(len(each.questions) for each in study.questionnaires)
        return seconds + sum(HEADPHONE_TEST_SECONDS[test] for test in study.headphones.tests)

    @cached_property
    def _practice(self) -> list[Stimulus]:
        return [stimulus for stimulus in self.materials.stimuli if stimulus.role == "practice"]


def _crossed(factors: dict[str, tuple[Level, ...]]) -> tuple[Assignment, ...]:
    return tuple(dict(zip(factors, levels, strict=True)) for levels in product(*factors.values()))


@cache
def _json() -> TypeAdapter[Materials]:
    return TypeAdapter(Materials)
