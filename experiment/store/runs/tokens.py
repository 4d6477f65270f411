"""The secret token that opens a run. The browser makes it, and the server keeps only its hash."""

import secrets
from hashlib import sha256

from sqlalchemy import select

from experiment.store.database import db, writing
from experiment.store.models import ErasedRun, Run, SupersededToken
from experiment.store.runs.refusal import Refused


def token_hash(token: str) -> str:
    """The form in which a token is stored."""
    return sha256(token.encode()).hexdigest()


def find_run(token: str) -> Run | None:
    """The run that this token opens."""
    return db.session.scalar(select(Run).filter_by(token_sha256=token_hash(token)))


def require_run(token: str) -> Run:
    """The run that this token opens. Raises Refused, with the true reason, if there is none."""
    run = find_run(token)
    if run is None:
        raise why_no_run(token)
    return run


def why_no_run(token: str) -> Refused:
    """The refusal for a token that opens no run."""
    if db.session.get(ErasedRun, token_hash(token_hash(token))):  # not even its hash is kept
        return Refused("erased", "This run has been erased.")
    if db.session.get(SupersededToken, token_hash(token)):
        return Refused("reissued", "This run has a new private link.")
    return Refused("bad_link", "No run has this token.")


def replaced() -> Refused:
    """The refusal for a run whose participant has started afresh in another browser."""
    return Refused("replaced", "This run was started afresh elsewhere.")


def reissue_token(participant: str) -> str:
    """A new token for the run's private link. The old one stops working."""
    token = secrets.token_hex(16)
    with writing():
        run = db.session.scalars(select(Run).filter_by(participant=participant)).one()
        db.session.add(SupersededToken(token_sha256=run.token_sha256, run_id=run.id))
        run.token_sha256 = token_hash(token)
    return token
