"""Sign-ins to the dashboard, and the limit on wrong passwords. All servers share them."""

import hmac
import secrets
import time
from typing import Literal

from sqlalchemy import delete, func, select

from experiment.store.credentials import is_secret, secret
from experiment.store.database import db, writing
from experiment.store.models import SignIn, SignInFailure

WINDOW_SECONDS = 60


def attempt(password: str, allowed_failures: int) -> Literal["right", "wrong", "too_many"]:
    """Try a password, unless so many wrong ones were tried within the last minute."""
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


def start_sign_in(seconds: float) -> str:
    """The token of a new sign-in that lasts so long."""
    token, now = secrets.token_hex(16), time.time()
    row = SignIn(token_sha256=stamp(token), expires_at=now + seconds)
    with writing():
        db.session.execute(delete(SignIn).where(SignIn.expires_at <= now))
        db.session.add(row)
    return token


def is_signed_in(token: str) -> bool:
    """Whether this token's sign-in still holds."""
    found = db.session.get(SignIn, stamp(token))
    return found is not None and found.expires_at > time.time()


def end_sign_in(token: str) -> None:
    """End a sign-in, also for any copy of its cookie."""
    with writing():
        db.session.execute(delete(SignIn).filter_by(token_sha256=stamp(token)))


def stamp(text: str) -> str:
    """A hash that depends on the password, so that a reset signs everybody out."""
    return hmac.new(secret("password").encode(), text.encode(), "sha256").hexdigest()
