"""Backups. One is a single SQLite file, whichever database it is from or is restored to."""

import sqlite3
from contextlib import suppress
from pathlib import Path, PurePath
from typing import BinaryIO

from sqlalchemy import JSON, Connection, Engine, MetaData, NullPool, create_engine, func, select
from sqlalchemy.exc import DBAPIError, OperationalError

from experiment.errors import InputError
from experiment.files.writing import FileKind
from experiment.store.database import begin_snapshot, db, is_sqlite
from experiment.store.formats import FORMAT_TABLE, format_of, reshaping, upgrade


def _is_backup(file: BinaryIO) -> bool:
    """A live database is marked in its header as having a write-ahead log, and a backup is not."""
    header = file.read(20)
    if header.startswith(b"SQLite format 3\0") and header.endswith(b"\1\1"):
        with suppress(InputError):
            return check_backup(Path(file.name)) > 0
    return False


BACKUP = FileKind("a melodylab backup", _is_backup)


def sqlite_uri(file: PurePath) -> str:
    """SQLite refuses a host in a URI, so that of a Windows network share goes into the path."""
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def sqlite_file(file: Path, *, unchanging: bool = False) -> Engine:
    """Opens an existing file so that reading it changes nothing.

    A file that is `unchanging` is read without locks, which a network share may not offer.
    """
    # A writer would fold a leftover log into the file; a reader would leave a new one behind.
    has_log = Path(f"{file}-wal").exists()
    options = "mode=ro" if has_log else "immutable=1" if unchanging else "mode=rw"
    address = f"{sqlite_uri(file.resolve())}?{options}"
    return create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(address, uri=True), poolclass=NullPool
    )


def write_backup(out: Path) -> None:
    """The database at one moment. The file appears only once it is whole, and is private."""
    try:
        with BACKUP.writing(out) as unfinished, db.engine.connect() as source:
            unfinished.chmod(0o600)
            if is_sqlite():
                source.exec_driver_sql("VACUUM INTO ?", (str(unfinished),))
            else:
                begin_snapshot(source)
                with reshaping(sqlite_file(unfinished)) as target:
                    copy_tables(source, target, format_of(source, "DATABASE_URL"))
    except DBAPIError as error:
        raise InputError(f"The backup {out} could not be made: {error.orig}") from error


def check_backup(backup: Path) -> int:
    """The backup's format. Raises InputError if it is not a whole backup."""
    try:
        with sqlite_file(backup, unchanging=True).connect() as source:
            sound = source.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
            format = format_of(source, backup) if sound else 0
    except OperationalError as error:  # the file is out of reach, which says nothing of its state
        raise InputError(f"{backup} cannot be read: {error.orig}.") from error
    except DBAPIError:
        format = 0
    if not format:
        raise InputError(f"{backup} is damaged, or is not a file from `melodylab backup`.")
    return format


def copy_tables(source: Connection, target: Connection, format: int) -> None:
    """Fill an empty database. The format may be an earlier one, so the tables are reflected."""
    upgrade(target, format)
    tables = MetaData()
    tables.reflect(target, only=lambda name, _: name != FORMAT_TABLE)
    for table in tables.sorted_tables:
        for column in table.columns:
            kind = column.type.as_generic()
            column.type = JSON(none_as_null=True) if isinstance(kind, JSON) else kind
        query = select(table).order_by(*table.primary_key).execution_options(yield_per=5000)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if target.dialect.name == "postgresql" and "id" in table.columns:
            counter = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(counter, func.max(table.columns.id))))
