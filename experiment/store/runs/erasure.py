"""Erasing a person's data, and keeping it erased when a backup is restored.

The table `erased_runs` lists hashes of random values that belonged to erased runs. They say
nothing of the person, and match nothing but that run's rows in an earlier backup or export.
"""

from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from experiment.store.database import db, writing
from experiment.store.models import ErasedRun, Erasure, Run, SupersededToken, Trial
from experiment.store.runs.enrolment import runs_with_id
from experiment.store.runs.secure_erase import scrub_if_due
from experiment.store.runs.tokens import token_hash


def erase(participant: str) -> None:
    """Remove a run with its ratings, and any start under the same ID that it replaced."""
    with writing() as connection:
        run = db.session.scalar(select(Run).filter_by(participant=participant))
        if run is None:
            return
        same_id = runs_with_id(run.version.name, run.via, run.recruiter_id)
        runs = [run, *(other for other in same_id if other.ending == "replaced")]
        ids = [run.id for run in runs]
        # The tokens, hashed once more, let a repeated withdrawal be told the truth again.
        earlier = select(SupersededToken.token_sha256).where(SupersededToken.run_id.in_(ids))
        tokens = [*(run.token_sha256 for run in runs), *connection.scalars(earlier)]
        marks = {*map(token_hash, tokens), *map(erasure_mark, runs)}
        marks |= {participant_mark(run.participant) for run in runs}
        listed = connection.scalars(select(ErasedRun.sha256).where(ErasedRun.sha256.in_(marks)))
        _remove(connection, ids, marks - set(listed))  # a simulated listener's ID can recur
    scrub_if_due()


def erasures_in(connection: Connection) -> set[str]:
    """A database's list of erasures."""
    return set(connection.scalars(select(ErasedRun.sha256)))


def erase_listed(connection: Connection, erasures: set[str]) -> int:
    """Take over another database's list of erasures. Returns how many runs that removed."""
    runs = connection.execute(select(Run.id, Run.participant, Run.personal_code))
    ids = [run.id for run in runs if erasure_mark(run) in erasures]
    _remove(connection, ids, erasures - erasures_in(connection))
    return len(ids)


def erasure_mark(run: Run | Row[*tuple[Any, ...]]) -> str:
    """What the list holds for a run. Unlike its token, these two values never change."""
    return token_hash(f"{run.participant} {run.personal_code}")


def participant_mark(participant: str) -> str:
    """What the list holds for a run's made-up ID, by which an export knows it."""
    return token_hash(f"participant {participant}")


def _remove(connection: Connection, run_ids: list[int], new_marks: set[str]) -> None:
    if run_ids:
        for table in Trial, SupersededToken:  # a restore runs with SQLite's cascades off
            connection.execute(delete(table).where(table.run_id.in_(run_ids)))
        connection.execute(delete(Run).where(Run.id.in_(run_ids)))
        connection.execute(insert(Erasure))
    if new_marks:
        connection.execute(insert(ErasedRun), [{"sha256": mark} for mark in sorted(new_marks)])
