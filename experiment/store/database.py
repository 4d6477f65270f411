"""The connection, and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from flask import Flask, current_app
from flask_sqlalchemy import SQLAlchemy
from sqlalchemy import Connection, event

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
# A server that vanishes in the middle of a transaction soon loses its locks.
_POSTGRESQL_SETTINGS = """
    SET tcp_keepalives_idle = 5;
    SET tcp_keepalives_interval = 2;
    SET tcp_keepalives_count = 3;
"""
# Set for each transaction, because PgBouncer may run each on another connection.
_WRITER_SETTINGS = """
    SELECT set_config('lock_timeout', %s, true),
        CASE WHEN current_setting('synchronous_commit') = 'off'
            THEN set_config('synchronous_commit', 'on', true) END
"""
_ADVISORY_LOCK = 0x6D656C6F

# SQLite's own wait for a busy database sleeps and polls; threads queue here instead.
sqlite_writer = threading.Lock()
# All but ratings queue here first, so that a rating never waits behind a crowd of them.
_turnstile = threading.Lock()


class InstanceMoved(Exception):
    """The SQLite files that this process has open are no longer where the instance keeps them."""


class SqliteFiles:
    """Notices when the database is deleted, moved or replaced under a running server.

    SQLite would go on committing to the files that it has open, which nobody can open again.
    """

    def __init__(self, database: Path) -> None:
        self._paths = database, Path(f"{database}-wal")
        self._keeper: sqlite3.Connection | None = None
        self._identities: list[int | None] = []

    def opened(self, connection: Any, _record: Any) -> None:
        """Set up a new connection. The first one shows which files are ours."""
        connection.executescript(_SQLITE_SETTINGS)
        if self._keeper is None:
            # SQLite deletes its log when the last connection closes, so one is kept open.
            self._keeper = sqlite3.connect(self._paths[0], WAIT_MS / 1000, check_same_thread=False)
            self._keeper.execute("SELECT count(*) FROM sqlite_master").fetchall()
            self._identities = list(map(_identity, self._paths))

    def closed(self, *_: Any) -> None:
        """Let go of the files."""
        if self._keeper:
            self._keeper.close()
        self._keeper, self._identities = None, []

    def check(self, *_: Any) -> None:
        """Raise InstanceMoved if the files at the instance's place are not the open ones."""
        if self._identities and self._identities != list(map(_identity, self._paths)):
            raise InstanceMoved(
                f"{self._paths[0]} was moved or deleted while in use. Nothing more is saved. "
                "Stop the server, and start it with the folder where the instance is now."
            )


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def watch_connections(app: Flask) -> None:
    """Give each of the app's connections its settings, and on SQLite keep watch on the files."""
    with app.app_context():
        engine = db.engine
    if engine.dialect.name == "sqlite":
        files = app.extensions["sqlite_files"] = SqliteFiles(Path(str(engine.url.database)))
        # Many rows in one statement. Row by row, each would wait its turn at the interpreter while
        # holding the lock that ratings need.
        engine.dialect.use_insertmanyvalues_wo_returning = True
        event.listen(engine, "connect", files.opened)
        event.listen(engine, "engine_disposed", files.closed)
        event.listen(engine, "do_connect", files.check)
        event.listen(engine, "engine_connect", files.check)
    else:
        event.listen(engine, "connect", _prepare_postgresql)


def _prepare_postgresql(connection: Any, _record: Any) -> None:
    connection.execute(_POSTGRESQL_SETTINGS)
    connection.commit()


def is_sqlite() -> bool:
    """Whether the instance's database is SQLite, and not PostgreSQL."""
    return db.engine.dialect.name == "sqlite"


def begin_writing(connection: Connection, *, alone: bool = True, wait_ms: int = WAIT_MS) -> None:
    """Start a transaction as `writing` describes. With `wait_ms=0`, PostgreSQL waits for ever."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    connection.exec_driver_sql(_WRITER_SETTINGS, (str(wait_ms),))
    if alone:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")


def begin_snapshot(connection: Connection) -> None:
    """Start a transaction whose reads all see one moment."""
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
            if files := current_app.extensions.get("sqlite_files"):
                files.check()  # again, or a move during the commit would go unnoticed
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
