"""The connection, and transactions that behave alike on SQLite and PostgreSQL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import Connection

from experiment.store.models import Table

db = SQLAlchemy(metadata=Table.metadata)

WAIT_MS = 20_000  # for a lock, before a request gives up

_SQLITE_SETTINGS = f"""
    PRAGMA busy_timeout = {WAIT_MS};
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;  -- a commit is on the disk before it returns
    PRAGMA fullfsync = ON;  -- on macOS too
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
"""
_POSTGRESQL_SETTINGS = f"""
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off';
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = {WAIT_MS};
    -- A server that vanishes in the middle of a transaction soon loses its locks.
    SET tcp_keepalives_idle = 5;
    SET tcp_keepalives_interval = 2;
    SET tcp_keepalives_count = 3;
"""
_ADVISORY_LOCK = 0x6D656C6F

# SQLite's own wait for a busy database sleeps and polls; threads queue here instead.
sqlite_writer = threading.Lock()
# All but ratings queue here first, so that a rating never waits behind a crowd of them.
_turnstile = threading.Lock()


def prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.executescript(_SQLITE_SETTINGS)


def prepare_postgresql(connection: Any, _record: Any) -> None:
    connection.execute(_POSTGRESQL_SETTINGS)
    connection.commit()


def is_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def begin_writing(connection: Connection, *, alone: bool = True) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    elif alone:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")


def begin_snapshot(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


@contextmanager
def writing(*, alone: bool = True) -> Iterator[Connection]:
    """A transaction of `db.session` that commits on leaving, and sees all earlier commits.

    It runs alone across all servers, so it can decide on what it reads. With `alone=False`,
    PostgreSQL lets others run beside it, and it must lock the rows that it reads.
    """
    db.session.rollback()
    with _turnstile if alone else nullcontext(), sqlite_writer if is_sqlite() else nullcontext():
        try:
            connection = db.session.connection()
            begin_writing(connection, alone=alone)
            yield connection
            db.session.commit()
        finally:
            db.session.rollback()


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads through `db.session` see one moment, and hold up no writer."""
    db.session.rollback()
    try:
        begin_snapshot(db.session.connection())
        yield
    finally:
        db.session.rollback()
