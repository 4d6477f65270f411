"""Trying the dashboard's password, at a rate that is limited across all servers."""

import time
from typing import Literal

from sqlalchemy import delete, func, select

from experiment.store.credentials import is_secret
from experiment.store.database import db, writing
from experiment.store.models import SignInFailure

WINDOW_SECONDS = 60


def attempt(password: str, allowed_failures: int) -> Literal["right", "wrong", "too_many"]:
    # A flood is turned away before it can queue for the lock that ratings need.
    if _recent_failures() >= allowed_failures:
        return "too_many"
    right = is_secret("password", password)
    with writing():
        if _recent_failures() >= allowed_failures:
            return "too_many"
        if right:
            return "right"
        now = time.time()
        db.session.execute(delete(SignInFailure).where(SignInFailure.at <= now - WINDOW_SECONDS))
        db.session.add(SignInFailure(at=now))
        return "wrong"


def _recent_failures() -> int:
    recent = SignInFailure.at > time.time() - WINDOW_SECONDS
    return db.session.scalars(select(func.count()).where(recent)).one()
