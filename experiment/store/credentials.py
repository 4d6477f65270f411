"""The instance's secrets. They live in the database, so that all servers share them."""

import secrets
from typing import Literal

from experiment.store.database import db, writing
from experiment.store.models import Secret

SecretName = Literal["session_key", "pilot_token", "password"]


def secret(name: SecretName) -> str:
    """Made on first use."""
    stored = db.session.get(Secret, name)
    if stored is None:
        with writing():
            stored = db.session.get(Secret, name) or Secret(name=name, value=_new_value())
            db.session.add(stored)
    return stored.value


def reset_secret(name: SecretName) -> None:
    with writing():
        db.session.merge(Secret(name=name, value=_new_value()))


def is_secret(name: SecretName, offered: str) -> bool:
    return secrets.compare_digest(secret(name).encode(), offered.encode(errors="replace"))


def _new_value() -> str:
    return secrets.token_hex(16)
