"""An instance: the folder that holds the database and the cache of audio."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flask import Flask, current_app
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from experiment.errors import InputError
from experiment.store.backup import sqlite_file
from experiment.store.database import InstanceMoved, db, is_sqlite, watch_connections
from experiment.store.formats import format_of, latest_format
from experiment.store.migrate import expire_backups, migrate

DATABASE_FILE = "melodylab.sqlite"
CONNECTIONS = 20  # to the database, at most, from one server

# Without these, a database whose machine has vanished would hold a request for many minutes.
_TIMEOUTS = {"connect_timeout": "5", "keepalives_idle": "5", "tcp_user_timeout": "15000"}


def instance_folder() -> Path:
    """The folder of the instance that is open."""
    return Path(current_app.instance_path)


def database_url(folder: Path) -> URL:
    """The PostgreSQL database that DATABASE_URL names, or else the SQLite file in `folder`."""
    given = os.environ.get("DATABASE_URL", "").strip()
    if not given:
        return URL.create("sqlite", database=str(folder / DATABASE_FILE))
    url = None
    # After a second @, part of the password would be taken for the host, and shown in errors.
    if given.count("@") <= 1:
        with suppress(ArgumentError, ValueError):
            url = make_url(given)
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError(
            "DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE, with any @ in "
            "the user or password written as %40. Unset it to use SQLite."
        )
    return url.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **url.query})


def connect(app: Flask) -> None:
    """Give the app its instance's database."""
    url = database_url(Path(app.instance_path))
    options: dict[str, Any] = {
        "pool_size": CONNECTIONS,
        "max_overflow": 0,
        "pool_use_lifo": True,
        "hide_parameters": True,  # they hold IDs and secrets
    }
    if url.get_backend_name() != "sqlite":
        options |= {
            "pool_pre_ping": True,  # a restart of PostgreSQL leaves dead connections
            "isolation_level": "READ COMMITTED",
            "connect_args": {"prepare_threshold": None},  # PgBouncer loses prepared statements
        }
    app.config.update(SQLALCHEMY_DATABASE_URI=url, SQLALCHEMY_ENGINE_OPTIONS=options)
    try:
        db.init_app(app)
    except ImportError as error:
        raise InputError('PostgreSQL needs a driver: pip install ".[postgres]"') from error
    watch_connections(app)
    app.teardown_appcontext(_end_session)


def _end_session(_error: BaseException | None) -> None:
    """A connection that has died since its last use must not fail work that is done."""
    if db.session.registry.has():  # most ratings are saved by another thread's session
        with suppress(DBAPIError):
            db.session.close()


@contextmanager
def opened(folder: Path, *, create: bool = False) -> Iterator[None]:
    """Use an instance outside the web app. If it is up to date, opening it writes nothing."""
    with connected(folder) as place:
        folder, found = instance_folder(), stored_format(place)
        if not found and not create:
            raise InputError(
                f"There is no melodylab database at {place}. Run this where you ran "
                "`melodylab serve`, with the same instance folder or DATABASE_URL."
            )
        if create or found < latest_format():
            make_private(folder)
        if found < latest_format():
            migrate(folder, place)
        expire_backups(folder)
        yield


@contextmanager
def connected(folder: Path) -> Iterator[Path | str]:
    """Yields where the database is: its file, or a name that gives no password away."""
    app = Flask("experiment", instance_path=str(folder.resolve()))
    connect(app)
    with app.app_context():
        place = instance_folder() / DATABASE_FILE if is_sqlite() else "DATABASE_URL"
        try:
            yield place
        except DBAPIError as error:
            raise InputError(f"The database at {place} cannot be used: {error.orig}") from error
        except InstanceMoved as error:
            raise InputError(str(error)) from error
        finally:
            db.session.remove()
            db.engine.dispose()


def stored_format(place: Path | str) -> int:
    """The format of the connected database, or 0 if there is none yet."""
    if isinstance(place, Path) and not place.exists():
        return 0
    engine = sqlite_file(place) if isinstance(place, Path) else db.engine
    with engine.connect() as connection:
        return format_of(connection, place)


def make_private(folder: Path) -> None:
    """Make the instance its owner's alone, whatever permissions a copy of it came with."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = folder / DATABASE_FILE
    if is_sqlite() and not file.exists():
        file.touch(mode=0o600)  # SQLite gives its side files the same permissions
    for path in (folder, folder / "backups", *folder.glob(f"{DATABASE_FILE}*")):
        with suppress(FileNotFoundError, PermissionError):  # only its owner can change it
            mode = path.stat().st_mode
            if mode & 0o077 and not mode & stat.S_ISVTX:  # a sticky folder is everybody's
                path.chmod(mode & 0o700)
