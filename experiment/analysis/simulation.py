"""A whole study taken by simulated listeners, as a table like the export's."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from io import TextIOWrapper
from math import ceil, floor
from os import PathLike
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

from experiment.analysis.factors import GROUP
from experiment.analysis.listeners import Listener
from experiment.analysis.tables.ratings import read_responses
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tasks import ANALYSES
from experiment.design.columns import answer_cells, table_columns
from experiment.design.factors.balance import balanced_round
from experiment.design.participation.questions import Answer, Question
from experiment.design.plan import Plan
from experiment.design.schedule import Trial
from experiment.design.stimulus import Assignment
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.files.csv_writing import write_csv
from experiment.files.writing import FileKind
from experiment.study_file.loading import load_study
from experiment.study_file.publishing import study_toml

MAX_PARTICIPANTS = 10_000
_ADULT = 18  # the youngest simulated age
_NUMBERS = 20  # a number question gets answers up to this far above its lowest
_TRIES = 2000  # to draw answers that fit a group

Row = list[object]


class SimulatedRun(NamedTuple):
    """`seed` gives the schedule of `trials`. A response is a choice and its milliseconds."""

    group: str | None
    answers: dict[str, Answer]
    assignment: Assignment
    seed: int
    trials: Sequence[Trial]
    responses: list[tuple[int, int]]


def _is_simulated(file: BinaryIO) -> bool:
    """Every row is read, as people's ratings may have been pasted under simulated ones."""
    try:
        with TextIOWrapper(file, encoding="utf-8-sig", newline="") as text:
            rows = csv.reader(text)
            source = next(rows).index("source")
            return all(row[source] == "simulated" for row in rows if row)
    except (ValueError, IndexError, StopIteration, csv.Error):
        return False


SIMULATED_TABLE = FileKind("a table of simulated answers", _is_simulated)


def simulate(study: str | PathLike[str], participants: int = 22, seed: int = 1) -> Responses:
    """Let simulated listeners take a study, to rehearse its analysis.

    Args:
        study: A study file, or the name of a built-in study.
        participants: The number of listeners.
        seed: The same seed gives the same responses.

    Returns:
        The responses, as `read_responses` would give them from the study's dataset.

    Raises:
        InputError: If the study cannot be loaded, or the number of listeners is out of range.

    >>> len(simulate("replication", participants=2))
    384
    """
    return simulated_responses(load_study(str(study)).plan, participants, seed)


def simulated_responses(plan: Plan, participants: int, seed: int) -> Responses:
    """What `fit` would read from a dataset of simulated listeners, study file included."""
    with TemporaryDirectory() as folder:
        write_simulated(plan, participants, seed, path := Path(folder, "simulated.csv"))
        responses = read_responses(path, name=path.name)
    return replace(responses, study_text=study_toml(plan.study))


def write_simulated(plan: Plan, participants: int, seed: int, path: Path) -> None:
    """Write a CSV table of simulated answers. It replaces no other kind of file."""
    header, rows = simulate_table(plan, participants, seed)
    with (
        SIMULATED_TABLE.writing(path) as part,
        part.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv(file, header, rows)


def simulate_table(plan: Plan, participants: int, seed: int) -> tuple[list[str], Iterator[Row]]:
    """The export's header, and rows that are made as they are read.

    Columns that only a real run can fill, such as the time of an answer, are empty.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"Simulate from 1 to {MAX_PARTICIPANTS:,} listeners.")
    study = plan.study
    own = [question.name for question in study.questionnaire if question.kind != "text"]
    own += [column.name for column in study.score_columns]
    header = list(
        dict.fromkeys([*table_columns(plan), *[GROUP] * bool(study.recruitment.groups), *own])
    )
    return header, ([row.get(name) for name in header] for row in _rows(plan, participants, seed))


def answer(
    task: str,
    listener: Listener,
    columns: Mapping[str, Any],
    choices: Sequence[int],
    right: Sequence[int] | None = None,
) -> int:
    """A simulated listener's choice. `right` is given for an attention check, which they pass."""
    if right:
        return max(right) if choices[-1] in right else min(right)
    return ANALYSES[task].respond(listener, columns, choices)


def simulated_runs(plan: Plan, participants: int, seed: int) -> Iterator[SimulatedRun]:
    """Each listener's whole run. The design is balanced within each group."""
    study, rng = plan.study, Random(seed)
    choices = [choice.value for choice in study.choices]
    groups = _groups(study, participants)
    assignments = {
        group: iter(balanced_round(plan.assignments, count, rng, plan.primary_factors))
        for group, count in Counter(groups).items()
    }
    for number, group in enumerate(groups, start=1):
        listener, assignment = Listener(seed, number), next(assignments[group])
        answers = _questionnaire(study, group, Random(f"{seed} answers {number}"))
        schedule_seed, responses = rng.getrandbits(31), []
        trials = plan.schedule(assignment, schedule_seed).trials
        for trial in trials:
            stimulus = plan.stimuli[trial.stimulus]
            right = stimulus.correct if trial.type == "check" else None
            choice = answer(study.task, listener, {**assignment, **stimulus.row}, choices, right)
            responses.append((choice, listener.response_ms()))
        yield SimulatedRun(group, answers, assignment, schedule_seed, trials, responses)


def _rows(plan: Plan, participants: int, seed: int) -> Iterator[dict[str, Any]]:
    study = plan.study
    origin = {"source": "simulated", "study": study.name, "study_version": 1}
    for number, run in enumerate(simulated_runs(plan, participants, seed), start=1):
        person = {"participant": f"SIM{number:04}", "completed": True, "excluded": False, **origin}
        person |= {GROUP: run.group, **run.assignment, **run.answers, **study.scores(run.answers)}
        for place, (trial, response) in enumerate(zip(run.trials, run.responses, strict=True), 1):
            stimulus, (choice, response_ms) = plan.stimuli[trial.stimulus], response
            row = person | stimulus.row | {"block": trial.block, "trial": place}
            row |= answer_cells(study, stimulus.row, stimulus.correct, choice, trial.type)
            yield row | {"trial_type": trial.type, "response_ms": response_ms}


def _groups(study: Study, participants: int) -> list[str | None]:
    """Each listener's group, in proportion to the groups' targets."""
    groups = study.recruitment.groups
    usual = max([group.target or 1 for group in groups.values()], default=1)
    shares: dict[str | None, int] = {name: g.target or usual for name, g in groups.items()} or {
        None: 1
    }
    chosen: list[str | None] = []
    counts: Counter[str | None] = Counter()
    for _ in range(participants):
        chosen.append(min(shares, key=lambda name: counts[name] / shares[name]))
        counts[chosen[-1]] += 1
    return chosen


def _questionnaire(study: Study, group: str | None, rng: Random) -> dict[str, Answer]:
    """Random answers that put a listener in this group, and do not screen them out."""
    recruitment = study.recruitment
    rules = [*recruitment.groups.values(), *recruitment.screen_out]
    offered = {
        question.name: _possible(
            question, [n for r in rules if r.question == question.name for n in (r.min, r.max)]
        )
        for question in study.questionnaire
        if question.kind != "text"
    }
    answers = {name: rng.choice(possible) for name, possible in offered.items()}
    for _ in range(_TRIES):
        if recruitment.group_of(answers) == group and not recruitment.screens_out(answers):
            return answers
        answers |= {rule.question: rng.choice(offered[rule.question]) for rule in rules}
    whom = f'the group "{group}"' if group else "the study"
    raise InputError(f"No answers were found that admit a listener to {whom}. Check its rules.")


def _possible(question: Question, limits: list[float | None]) -> list[Answer]:
    """A question's usual answers, and those around the limits that the study's rules draw."""
    if question.kind == "choice":
        return list(question.choices)
    lowest = _ADULT if question.name == "age" and question.accepts(_ADULT) else ceil(question.min)
    near = [floor(limit) + step for limit in limits if limit is not None for step in (-1, 0, 1)]
    numbers = sorted({*range(lowest, lowest + _NUMBERS + 1), *near})
    return [number for number in numbers if question.accepts(number)] or [question.min]
