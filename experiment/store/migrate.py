"""Bringing a database up to this release's format, with a backup in case that goes wrong."""

import time
from contextlib import suppress
from pathlib import Path

from experiment.store.backup import write_backup
from experiment.store.database import db
from experiment.store.formats import format_of, latest_format, reshaping, upgrade

BACKUP_DAYS = 30


def migrate(folder: Path, place: object) -> None:
    """Upgrade the database, whole or not at all. `place` names it in messages."""
    with reshaping(db.engine) as connection:
        found = format_of(connection, place)
        if found == latest_format():  # another server was first
            return
        if found:
            (folder / "backups").mkdir(mode=0o700, parents=True, exist_ok=True)
            stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
            write_backup(folder / "backups" / f"format-{found}-{stamp}.sqlite")
        upgrade(connection, latest_format())


def expire_backups(folder: Path) -> None:
    """Delete the old backups of migrations, as they hold people who may since have withdrawn."""
    for backup in (folder / "backups").glob("format-*Z.sqlite*"):
        with suppress(FileNotFoundError):
            if backup.stat().st_mtime < time.time() - BACKUP_DAYS * 24 * 3600:
                backup.unlink()
