"""What a browser is told about its run: what is left to do, and nothing that gives a trial away."""

from typing import Any

from sqlalchemy import select

from experiment.design.recruitment import Exit
from experiment.store.database import db
from experiment.store.models import Run, Sound, Trial
from experiment.store.runs import stage_of
from experiment.store.screening import next_attempt
from experiment.store.sounds import headphone_sound, plan_of, playable


def state_of(run: Run) -> dict[str, Any]:
    stage = stage_of(run)
    state: dict[str, Any] = {
        "study": run.version.name,
        "version": run.version.number,
        "stage": stage,
        "via": run.via,
        "pilot": run.source != "participant",
        "exit": _exit(run)._asdict(),
    }
    if stage == "headphones" and (attempt := next_attempt(run)):
        names = [headphone_sound(attempt.test, index) for index in attempt.sounds]
        state["headphones"] = {
            "test": attempt.test,
            "attempt": attempt.number,
            "sounds": playable(run.version, names),
        }
    if stage in ("training", "rating"):
        state["training"] = playable(run.version, run.training)
        state["trained"] = run.trained
        state["trials"] = _trials(run)
    return state


def _exit(run: Run) -> Exit:
    """A run is completed only once all its ratings are committed, so no code comes earlier."""
    recruitment = run.version.study.recruitment
    if run.source == "participant" and run.ending == "completed":
        return recruitment.completed(run.via, run.recruiter_id, run.personal_code)
    if run.source == "participant" and run.ending == "screened_out":
        return recruitment.screened_out(run.via)
    return Exit()


def _trials(run: Run) -> list[dict[str, Any]]:
    query = (
        select(Trial.number, Trial.block, Trial.rating.is_not(None).label("rated"))
        .add_columns(Sound.sha256.label("sound"), Sound.seconds)
        .join(Sound, Sound.id == Trial.sound_id)
        .where(Trial.run_id == run.id)
        .order_by(Trial.number)
    )
    if run.source != "simulated":
        return [row._asdict() for row in db.session.execute(query)]
    # A simulated listener has no ears.
    stimuli = plan_of(run.version).stimuli
    rows = db.session.execute(query.add_columns(Sound.name, Sound.columns))
    return [row._asdict() | {"expects": stimuli[row.name].expects} for row in rows]
