"""Getting the bytes of erased rows out of the database's files, by rewriting them.

Deleting is not enough: PostgreSQL leaves a deleted row in place, and SQLite zeroes the row but
not the copies that it left behind when it moved between pages. Writers wait during a rewrite, so
one serves all the erasures so far, and is followed by a rest.
"""

import threading
import time

from flask import current_app
from sqlalchemy import Connection, delete, func, select, text
from sqlalchemy.exc import OperationalError

from experiment.store.database import db, is_sqlite, sqlite_writer, writing
from experiment.store.models import Erasure

REST_SECONDS = 10  # between rewrites, so that a flood of withdrawals cannot hold up ratings
_READER_WAIT_MS = 25  # an export or a backup puts the rewrite off until it is over

# Rows that an older snapshot can still see would be copied into the new files.
_OLDER_SNAPSHOTS = text("""
    SELECT count(*) FROM pg_stat_activity AS other, erasures
    WHERE erasures.id = :last AND age(other.backend_xmin) >= age(erasures.xmin)
        AND coalesce(other.datname, current_database()) = current_database()
""")
_PERSONAL_TABLES = ("runs", "trials", "superseded_tokens")
_FILES = select(*(text(f"pg_relation_filenode('{table}')") for table in _PERSONAL_TABLES))
_CAN_DROP_LOG = text("""
    SELECT current_setting('wal_recycle', true) = 'off'
        AND has_function_privilege('pg_switch_wal()', 'EXECUTE')
        AND EXISTS (SELECT FROM pg_roles
                    WHERE (rolname = 'pg_checkpoint' OR rolsuper) AND pg_has_role(oid, 'USAGE'))
""")

_rewriting = threading.Lock()


def scrub_if_due() -> None:
    """Rewrite, unless that was just done. Erasures stay noted until a rewrite succeeds."""
    if _last_erasure() is None or not _rewriting.acquire(blocking=False):
        return
    try:
        if time.monotonic() >= current_app.extensions.get("next_rewrite", 0):
            scrub()
            current_app.extensions["next_rewrite"] = time.monotonic() + REST_SECONDS
    finally:
        _rewriting.release()


def _last_erasure() -> int | None:
    last = db.session.scalar(select(func.max(Erasure.id)))
    db.session.rollback()
    return last


def scrub() -> bool:
    """Rewrites now, if there is need. Returns whether the files are clean."""
    last = _last_erasure()
    if last is None:
        return True
    try:
        with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.detach()  # its settings must not get back into the pool
            clean = _scrub_sqlite(connection) if is_sqlite() else _scrub_postgres(connection, last)
        if clean:
            with writing():
                db.session.execute(delete(Erasure).where(Erasure.id <= last))
    except OperationalError as error:
        current_app.logger.warning("Clearing erased data from the files must wait: %s", error.orig)
        return False
    return clean


def log_keeps_erased_data() -> bool:
    """Whether PostgreSQL's write-ahead log is out of this user's reach."""
    return not is_sqlite() and not db.session.scalar(_CAN_DROP_LOG)


def _scrub_sqlite(connection: Connection) -> bool:
    def empty_log() -> bool:
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy

    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
    connection.exec_driver_sql("PRAGMA temp_store = MEMORY")  # no copy in a temporary file
    with sqlite_writer:
        if not empty_log():
            return False
        connection.exec_driver_sql("VACUUM")
        return empty_log()


def _scrub_postgres(connection: Connection, last: int) -> bool:
    if connection.scalar(_OLDER_SNAPSHOTS, {"last": last}):
        return False
    # Waiting for a lock would make every rating wait too. A table that was rewritten, with its
    # indexes and TOAST, has a new file.
    before = connection.execute(_FILES).one()
    connection.exec_driver_sql(f"VACUUM (FULL, SKIP_LOCKED) {', '.join(_PERSONAL_TABLES)}")
    if set(before) & set(connection.execute(_FILES).one()):
        return False
    if connection.scalar(_CAN_DROP_LOG):
        connection.exec_driver_sql("SELECT pg_switch_wal()")
        connection.exec_driver_sql("CHECKPOINT")
    return True
