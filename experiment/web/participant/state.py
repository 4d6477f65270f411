"""What a browser is told about its run: what is left to do, and nothing that gives a trial away."""

from typing import Any

from sqlalchemy import select

from experiment.audio.headphones import SOUNDS
from experiment.design.participation.recruitment import Exit
from experiment.store.database import db
from experiment.store.models import Run, Sound, Trial
from experiment.store.runs.places import why_turned_away
from experiment.store.runs.screening import Attempt, next_attempt
from experiment.store.runs.stages import stage_of
from experiment.store.studies.sounds import playable
from experiment.store.studies.versions import plan_of, require_version


def state_of(run: Run) -> dict[str, Any]:
    """The run's stage, with what the page needs for that stage."""
    stage: str = stage_of(run)
    reason: str | None = run.screened_out_by
    if turned_away := why_turned_away(run):
        stage, reason = "turned_away", turned_away
    elif stage == "completed" and run.too_fast and run.excluded is not False:
        stage = "too_fast"  # unless the experimenter has looked, and kept the run
    state: dict[str, Any] = {
        "study": run.version.name,
        "version": run.version.number,
        "stage": stage,
        "via": run.via,
        "pilot": run.source != "participant",
        "exit": _exit(run, stage)._asdict(),
    }
    if reason:
        state["reason"] = reason
    if stage == "headphones" and (attempt := next_attempt(run)):
        state["headphones"] = _headphone_test(run, attempt)
    if stage in ("training", "rating"):
        state |= _listening(run)
    return state


def _headphone_test(run: Run, attempt: Attempt) -> dict[str, Any]:
    example = attempt.test.example
    return {
        "test": attempt.test.name,
        "attempt": attempt.number,
        "sounds": playable(run.version, attempt.sounds),
        "answers": run.headphone_answers or [],
        "example": example
        and playable(run.version, [example])[0] | {"answer": SOUNDS[example].answer},
    }


def _exit(run: Run, stage: str) -> Exit:
    """A run is completed only once all its ratings are committed, so no code comes earlier."""
    if run.source != "participant" or stage not in ("completed", "screened_out"):
        return Exit()
    recruitment = require_version(run.version.name).study.recruitment  # all versions share codes
    if stage == "completed":
        return recruitment.completed(run.via, run.recruiter_id, run.personal_code)
    return recruitment.screened_out(run.via)


def _listening(run: Run) -> dict[str, Any]:
    study, instructions = run.version.study, None
    if study.instructions_differ:
        instructions = study.for_assignment(run.assignment).words["instructions"]
    return {
        "instructions": instructions,
        "training": playable(run.version, run.training),
        "trained": run.trained,
        "replays": study.replays,
        "trials": _trials(run),
    }


def _trials(run: Run) -> list[dict[str, Any]]:
    query = select(Trial.number, Trial.block, Trial.type, Trial.response, Sound.name).join(Sound)
    rows = db.session.execute(query.where(Trial.run_id == run.id).order_by(Trial.number)).all()
    stimuli, feedback = plan_of(run.version).stimuli, run.version.study.feedback
    trials = []
    for row, sound in zip(rows, playable(run.version, (row.name for row in rows)), strict=True):
        trial = {"number": row.number, "block": row.block, "rated": row.response is not None}
        trial |= sound
        if feedback and row.type == "practice" and (correct := stimuli[row.name].correct):
            trial["correct"] = correct[0]
        trials.append(trial)
    return trials
