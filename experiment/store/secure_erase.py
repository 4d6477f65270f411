"""Getting the bytes of erased rows out of the database's files, by rewriting them.

Deleting is not enough: PostgreSQL leaves a deleted row in place, and SQLite zeroes the row but
not the copies that it left behind when it moved between pages. Writers wait during a rewrite, so
one serves all the erasures so far, and is followed by a long rest.
"""

import threading
import time
from dataclasses import dataclass, field

from flask import current_app
from sqlalchemy import Connection, delete, func, select, text
from sqlalchemy.exc import OperationalError

from experiment.store.database import db, is_sqlite, sqlite_writer, writing
from experiment.store.models import Erasure, Run

REST_FACTOR = 200  # so rewriting takes at most half a percent of the time
LEAST_REST_SECONDS = 2
QUICK_TRIALS = 50_000  # a database with more is rewritten when nobody is taking part
QUIET_SECONDS = 60
LONGEST_WAIT_SECONDS = 3600  # for such a moment
_PATIENCE_MS = 25  # for readers; an export or a backup puts the rewrite off until it is over

# Rows that an older snapshot can still see would be copied into the new files.
_OLDER_SNAPSHOTS = text("""
    SELECT count(*) FROM pg_stat_activity AS other, erasures
    WHERE erasures.id = :last AND age(other.backend_xmin) >= age(erasures.xmin)
        AND coalesce(other.datname, current_database()) = current_database()
""")
_CAN_DROP_LOG = text("""
    SELECT current_setting('wal_recycle', true) = 'off'
        AND has_function_privilege('pg_switch_wal()', 'EXECUTE')
        AND EXISTS (SELECT FROM pg_roles
                    WHERE (rolname = 'pg_checkpoint' OR rolsuper) AND pg_has_role(oid, 'USAGE'))
""")


@dataclass
class _Turn:
    taken: threading.Lock = field(default_factory=threading.Lock)
    rests_until: float = 0.0
    waiting_since: float | None = None


def scrub_if_due() -> None:
    """Erasures stay noted until a rewrite succeeds, so a later call makes up for this one."""
    turn: _Turn = current_app.extensions.setdefault("scrubbing", _Turn())
    if time.monotonic() < turn.rests_until or not turn.taken.acquire(blocking=False):
        return
    try:
        if _last_erasure() is None:
            turn.waiting_since = None
            return
        began = time.monotonic()
        turn.waiting_since = turn.waiting_since or began
        rest = 0.0
        if began - turn.waiting_since > LONGEST_WAIT_SECONDS or not _would_be_felt():
            if scrub():
                turn.waiting_since = None
            rest = (time.monotonic() - began) * REST_FACTOR
        turn.rests_until = time.monotonic() + max(rest, LEAST_REST_SECONDS)
    finally:
        turn.taken.release()


def _last_erasure() -> int | None:
    last = db.session.scalar(select(func.max(Erasure.id)))
    db.session.rollback()
    return last


def _would_be_felt() -> bool:
    trials, seen_at = db.session.execute(
        select(func.sum(Run.trial_count), func.max(Run.seen_at))
    ).one()
    db.session.rollback()
    return bool((trials or 0) > QUICK_TRIALS and seen_at > time.time() - QUIET_SECONDS)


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

    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
    connection.exec_driver_sql("PRAGMA temp_store = MEMORY")  # no copy in a temporary file
    with sqlite_writer:
        if not empty_log():
            return False
        connection.exec_driver_sql("VACUUM")
        return empty_log()


def _scrub_postgres(connection: Connection, last: int) -> bool:
    if connection.scalar(_OLDER_SNAPSHOTS, {"last": last}):
        return False
    connection.exec_driver_sql(f"SET lock_timeout = {_PATIENCE_MS * 4}")
    connection.exec_driver_sql("VACUUM FULL runs, trials")  # with their indexes and TOAST
    if connection.scalar(_CAN_DROP_LOG):
        connection.exec_driver_sql("SELECT pg_switch_wal()")
        connection.exec_driver_sql("CHECKPOINT")
    return True
