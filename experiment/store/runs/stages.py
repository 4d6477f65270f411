"""A run's stages, and its start: the assignment and the schedule of trials."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from random import Random
from typing import Literal

from sqlalchemy import Integer, Text, case, cast, func, insert, select

from experiment.design.factors.balance import Peers, choose_assignment, idle_weight
from experiment.design.stimulus import Assignment
from experiment.store.database import db, writing
from experiment.store.models import Ending, Run, Trial, Version
from experiment.store.runs.places import holds_a_place, under_way, why_turned_away
from experiment.store.runs.refusal import Refused
from experiment.store.runs.screening import next_attempt
from experiment.store.runs.tokens import replaced, require_run
from experiment.store.studies.sounds import sound_index
from experiment.store.studies.versions import plan_of

ALIKE_SECONDS = 10  # runs that were last seen so close together count as equally idle
# Clocks differ, so a response may come early by this share of the run's whole listening time.
CLOCK_TOLERANCE = 0.1

Stage = Literal["questions", "headphones", "instructions", "training", "rating"] | Ending


def stage_of(run: Run) -> Stage:
    """What the run must do next, or how it ended."""
    if run.ending:
        return run.ending
    if run.trial_count is not None:
        return "rating" if run.rated or run.trained >= len(run.training) else "training"
    if run.source == "simulated":  # it cannot take a headphone test
        return "instructions"
    if run.answers is None and run.version.study.questionnaire:
        return "questions"
    return "headphones" if next_attempt(run) else "instructions"


@contextmanager
def changing(token: str) -> Iterator[Run]:
    """The token's run, in a transaction. Raises Refused if it may not go on."""
    with writing():
        run = require_run(token)
        if run.ending == "replaced":
            raise replaced()
        if reason := why_turned_away(run):
            raise Refused(reason, "This run was idle, and the study has no place for it now.")
        run.seen_at = time.time()
        yield run


def start(run: Run, assignment: Assignment | None = None) -> None:
    """Assign a screened run, and write down every trial that it will have.

    Only a simulated listener may bring its own `assignment`.
    """
    if run.trial_count is not None or run.ending:
        return
    if stage_of(run) != "instructions":
        raise Refused("conflict", "The questions and headphone tests come first.")
    plan = plan_of(run.version)
    if assignment is None:
        assignment = choose_assignment(
            plan.assignments, _peers(run), Random(run.seed), plan.primary_factors
        )
    elif run.source != "simulated" or assignment not in plan.assignments:
        raise Refused("invalid", "This run cannot have that assignment.")
    schedule = plan.schedule(assignment, run.seed)
    run.assignment, run.started_at = dict(assignment), time.time()
    run.training, run.trial_count = list(schedule.training), len(schedule.trials)

    index = sound_index(run.version)
    sounds = [index[trial.stimulus] for trial in schedule.trials]
    heard = list(accumulate(sound.seconds for sound in sounds))
    tolerance = CLOCK_TOLERANCE * heard[-1]
    rows = [
        {
            "run_id": run.id,
            "number": place + 1,
            "block": trial.block,
            "type": trial.type,
            "sound_id": sounds[place].id,
            "earliest_seconds": max(0.0, heard[place] - tolerance),
        }
        for place, trial in enumerate(schedule.trials)
    ]
    db.session.connection().execute(insert(Trial), rows)


def _peers(run: Run) -> list[Peers]:
    """The runs to balance against: those of the same design, group and source."""
    same_design = select(Version.id).filter_by(
        name=run.version.name, design_hash=run.version.design_hash
    )
    # Runs that are alike come as one row: a row for each would cost most of an enrolment.
    assignment = cast(Run.assignment, Text).label("levels")
    moment = case((under_way(), cast(Run.seen_at / ALIKE_SECONDS, Integer))).label("moment")
    query = (
        select(assignment, moment, func.avg(Run.seen_at), func.count())
        .where(Run.version_id.in_(same_design), Run.source == run.source, Run.group == run.group)
        .where(Run.trial_count.is_not(None), holds_a_place())
        .group_by("levels", "moment")
    )
    now = time.time()
    return [
        Peers(json.loads(levels), count * (1.0 if when is None else idle_weight(now - seen_at)))
        for levels, when, seen_at, count in db.session.execute(query)
    ]
