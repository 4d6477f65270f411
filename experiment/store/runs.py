"""The steps of a run between consent and the ratings."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from flask import current_app
from sqlalchemy import Integer, and_, case, cast, func, insert, or_, select

from experiment.design.balance import Cell, choose_cell
from experiment.design.questions import Answer
from experiment.store.database import db, writing
from experiment.store.enrolment import PLACE_HELD_SECONDS, counts_as_completer, require_run
from experiment.store.models import Ending, Run, Trial, Version
from experiment.store.refusal import Refused
from experiment.store.screening import next_attempt
from experiment.store.sounds import plan_of
from experiment.store.studies import sounds_of

ALIKE_SECONDS = 10  # runs that were last seen so close together count as equally idle

Stage = Literal["questions", "headphones", "instructions", "training", "rating"] | Ending


def stage_of(run: Run) -> Stage:
    if run.ending:
        return run.ending
    if run.trial_count is not None:
        return "rating" if run.rated or run.trained >= len(run.training) else "training"
    if run.source == "simulated":  # nobody to question or to screen
        return "instructions"
    if run.answers is None and run.version.study.questionnaire:
        return "questions"
    return "headphones" if next_attempt(run) else "instructions"


@contextmanager
def changing(token: str) -> Iterator[Run]:
    with writing():
        run = require_run(token)
        run.seen_at = time.time()
        yield run


def save_answers(run: Run, answers: dict[str, Answer]) -> None:
    if run.answers is not None:
        return
    questions = run.version.study.questionnaire
    for question in questions:
        if not question.accepts(answers.get(question.name)):
            raise Refused("invalid", f"The answer to {question.name} is not one that it offers.")
    run.answers = {question.name: answers.get(question.name) for question in questions}


def assign(run: Run) -> None:
    """Give a screened run its set, and write down every trial that it will have."""
    if run.trial_count is not None or run.ending:
        return
    if stage_of(run) != "instructions":
        raise Refused("conflict", "The questions and headphone tests come first.")
    plan = plan_of(run.version)
    cell = choose_cell(plan.cells, _peers(run), random.Random(run.seed))
    schedule = plan.schedule(cell, run.seed)
    run.transposition_set, run.block_order, run.subset = cell
    run.training, run.trial_count = list(schedule.training), len(schedule.trials)

    sound_ids = _sound_ids(run.version)
    rows = [
        {
            "run_id": run.id,
            "number": number,
            "block": trial.block,
            "type": trial.type,
            "sound_id": sound_ids[trial.stimulus],
        }
        for number, trial in enumerate(schedule.trials, start=1)
    ]
    db.session.connection().execute(insert(Trial), rows)


def _sound_ids(version: Version) -> dict[str, int]:
    known: dict[int, dict[str, int]] = current_app.extensions.setdefault("sound_ids", {})
    if version.id not in known:
        known[version.id] = {name: sound.id for name, sound in sounds_of(version).items()}
    return known[version.id]


def _peers(run: Run) -> list[tuple[Cell, bool, float]]:
    """The runs to balance against: pilots and simulated listeners only among themselves."""
    now = time.time()
    under_way = and_(Run.ending.is_(None), Run.seen_at > now - PLACE_HELD_SECONDS)
    # Runs that are alike come as one row: a row for each would cost most of an enrolment.
    cell = Run.transposition_set, Run.block_order, Run.subset
    moment = case((under_way, cast(Run.seen_at / ALIKE_SECONDS, Integer))).label("moment")
    query = (
        select(*cell, moment, func.avg(Run.seen_at), func.count())
        .filter_by(version_id=run.version_id, source=run.source)
        .where(Run.trial_count.is_not(None), or_(counts_as_completer(), under_way))
        .group_by(*cell, "moment")
    )
    peers = []
    for *numbers, when, seen_at, count in db.session.execute(query):
        peers += [(Cell._make(numbers), when is None, max(0.0, now - seen_at))] * count
    return peers
