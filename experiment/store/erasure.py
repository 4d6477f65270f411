"""Erasing a person's data."""

from sqlalchemy import delete, select

from experiment.store.database import db, writing
from experiment.store.enrolment import runs_with_id
from experiment.store.models import Erasure, Run
from experiment.store.secure_erase import scrub_if_due


def erase(participant: str) -> None:
    """Remove a run with its ratings, and any start under the same ID that it replaced."""
    with writing():
        run = db.session.scalar(select(Run).filter_by(participant=participant))
        if run is None:
            return
        same_id = runs_with_id(run.version.name, run.via, run.recruiter_id)
        doomed = [run.id, *(other.id for other in same_id if other.ending == "replaced")]
        db.session.execute(delete(Run).where(Run.id.in_(doomed)))
        db.session.add(Erasure())
    scrub_if_due()
