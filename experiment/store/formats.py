"""The database's formats, numbered from 1. The migration format_N.py makes format N."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect

from experiment.errors import InputError
from experiment.store.database import begin_writing

MIGRATIONS = Path(__file__).with_name("migrations")
FORMAT_TABLE = "alembic_version"


def latest_format() -> int:
    """The format that this release writes."""
    return len(list((MIGRATIONS / "versions").glob("format_*.py")))


def format_of(connection: Connection, place: object) -> int:
    """A database's format, or 0 if it is empty. Raises InputError for one that is unknown."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return 0
    query = f"SELECT version_num FROM {FORMAT_TABLE}"
    found = str(FORMAT_TABLE in tables and connection.exec_driver_sql(query).scalar())
    if not found.isdecimal():
        raise InputError(
            f"The database at {place} holds another program's tables. It was left untouched. "
            "Give melodylab a database of its own."
        )
    if int(found) > latest_format():
        raise InputError(
            f"The database at {place} has format {found}, from a newer melodylab. It was left "
            "untouched. Upgrade melodylab to open it."
        )
    return int(found)


@contextmanager
def reshaping(engine: Engine) -> Iterator[Connection]:
    """One transaction, alone across all servers, in which tables may be rebuilt."""
    on_sqlite = engine.dialect.name == "sqlite"
    with engine.connect() as connection:
        connection.detach()  # its settings must not get back into the pool
        if on_sqlite:  # it alters a table by dropping it, which would cascade to the ratings
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        begin_writing(connection, wait_ms=0)
        yield connection
        if on_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").all():
            raise InputError("Some rows refer to rows that are missing, so nothing was changed.")
        connection.commit()


def upgrade(connection: Connection, format: int) -> None:
    """Run the migrations up to this format, inside the transaction that `reshaping` opened."""
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, str(format))
