"""The instance's secrets. They live in the database, so that all servers share them."""

import secrets
from typing import Literal

from sqlalchemy import delete, insert

from experiment.store.database import db, writing
from experiment.store.models import Secret

SecretName = Literal["session_key", "pilot_token", "password"]


def secret(name: SecretName) -> str:
    """The secret of this name, which is made on first use."""
    stored = db.session.get(Secret, name)
    if stored is None:
        with writing():
            stored = db.session.get(Secret, name) or Secret(name=name, value=_new_value())
            db.session.add(stored)
    return stored.value


def reset_secret(name: SecretName) -> None:
    """Replace a secret. The old one stops working at once."""
    with writing():
        db.session.merge(Secret(name=name, value=_new_value()))


def try_writing() -> None:
    """Commit a write that leaves nothing behind. It fails if the database cannot be written."""
    name = _new_value()
    with writing(alone=False) as connection:
        # Larger than a page, so that it needs room on the disk as a crowd's ratings do.
        connection.execute(insert(Secret).values(name=name, value=secrets.token_hex(8192)))
        connection.execute(delete(Secret).filter_by(name=name))


def is_secret(name: SecretName, offered: str) -> bool:
    """Compares in constant time, so that timing gives nothing away."""
    return secrets.compare_digest(secret(name).encode(), offered.encode(errors="replace"))


def _new_value() -> str:
    return secrets.token_hex(16)
