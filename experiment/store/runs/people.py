"""What the experimenter can look up and decide about one participant."""

from typing import Any

from sqlalchemy import ColumnElement, Row, func, or_, select

from experiment.errors import InputError
from experiment.store.database import db, writing
from experiment.store.models import Run, Sound, Trial

MAX_REASON_LENGTH = 500


def known_as(text: str) -> ColumnElement[bool]:
    """The condition on Run for our ID, a recruiter's ID or a personal completion code."""
    names = Run.participant, Run.personal_code, func.upper(Run.recruiter_id)
    return or_(*(name == text.strip().upper() for name in names))


def require_participant(participant: str) -> Run:
    """The run with this ID of ours. Raises InputError if there is none."""
    run = db.session.scalar(select(Run).filter_by(participant=participant))
    if run is None:
        raise InputError("There is no such participant. Their data may have been erased.")
    return run


def trials_of(run: Run) -> list[Row[Any]]:
    """The run's trials in order, each with its sound."""
    query = select(Trial, Sound).join(Sound).where(Trial.run_id == run.id).order_by(Trial.number)
    return list(db.session.execute(query))


def decide_exclusion(participant: str, excluded: bool | None, reason: str) -> None:
    """True excludes and False keeps, whatever the study's rules say. None leaves it to them."""
    reason = " ".join(reason.split())
    if excluded is not None and not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise InputError(f"Give a reason, of up to {MAX_REASON_LENGTH} characters.")
    with writing():
        run = require_participant(participant)
        run.excluded, run.exclusion_note = excluded, None if excluded is None else reason
