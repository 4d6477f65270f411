"""Setting a backup against an instance: restoring it, and checking that it may be replaced."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, select
from sqlalchemy.exc import DBAPIError

from experiment.errors import InputError
from experiment.store.backup import check_backup, copy_tables, sqlite_file
from experiment.store.database import begin_snapshot, db
from experiment.store.formats import format_of, latest_format, reshaping, upgrade
from experiment.store.instance import DATABASE_FILE, connected, make_private, stored_format
from experiment.store.models import Run, Secret, SignIn
from experiment.store.runs.erasure import erase_listed, erasure_mark, erasures_in
from experiment.store.runs.secure_erase import scrub
from experiment.words import counted


class Restored(NamedTuple):
    erased: int  # runs in the backup that were left out
    lists: list[Path]  # the other copies of this instance whose erasures were applied


def restore(folder: Path, backup: Path, later: Iterable[Path] = ()) -> Restored:
    """Fill an empty instance from a backup, wholly or not at all.

    Erasures are taken from each instance folder or backup in `later`, and from any that lie
    beside the backup, beside the new folder or in the working directory.
    """
    format = check_backup(backup)
    with sqlite_file(backup, unchanging=True).connect() as source:
        lists = _erasure_lists(source, [*later], _nearby(folder, backup))
        with connected(folder) as place:
            if stored_format(place):
                raise _occupied(place)
            make_private(folder)
            with reshaping(db.engine) as target:
                if format_of(target, place):  # another restore was first
                    raise _occupied(place)
                begin_snapshot(source)
                copy_tables(source, target, format)
                upgrade(target, latest_format())
                target.execute(delete(SignIn))  # some may have been signed out since
                erased = erase_listed(target, set().union(*lists.values()))
            scrub()
    return Restored(erased, list(lists))


def require_superseded(backup: Path) -> None:
    """Raise InputError unless the open instance has all of the backup's ratings, or erased them.

    So a backup of a new, empty instance cannot replace the last one of the real instance.
    """
    query = select(Run.participant, Run.personal_code, Run.rated).filter_by(source="participant")
    with sqlite_file(backup, unchanging=True).connect() as old:
        before = {erasure_mark(run): run.rated for run in old.execute(query)}
    now = {erasure_mark(run): run.rated for run in db.session.execute(query)}
    erased = erasures_in(db.session.connection())
    if lost := sum(now.get(run, -1) < before[run] for run in before.keys() - erased):
        raise InputError(
            f"{backup} holds data of {counted(lost, 'participant')} that this instance lacks, so "
            "it was left as it is. Check that this is the right instance, or choose another name."
        )


def _occupied(place: Path | str) -> InputError:
    return InputError(
        f"There is already a melodylab database at {place}, and it was left untouched. "
        "Restore into a new folder, or an empty PostgreSQL database."
    )


def _nearby(folder: Path, backup: Path) -> list[Path]:
    backup = backup.resolve()
    found = {backup.parent.parent / DATABASE_FILE, *backup.parent.glob(f"*{backup.suffix}")}
    for place in {Path.cwd(), folder.resolve().parent, backup.parent}:
        found |= {*place.glob("*.sqlite"), *place.glob(f"*/{DATABASE_FILE}")}
    return sorted(found - {backup})


def _erasure_lists(
    backup: Connection, named: list[Path], nearby: list[Path]
) -> dict[Path, set[str]]:
    """From the databases that are copies of the backup's instance. A named one must be."""
    identity = select(Secret.value).filter_by(name="session_key")
    ours, lists = backup.scalar(identity), {}
    named = [(path / DATABASE_FILE if path.is_dir() else path).resolve() for path in named]
    for file in dict.fromkeys(named + nearby):
        with suppress(DBAPIError, OSError):  # it holds no list, or is not ours to read
            if file.is_file():
                with sqlite_file(file).connect() as other:
                    if ours in (None, other.scalar(identity)):
                        lists[file] = erasures_in(other)
        if file in named and file not in lists:
            raise InputError(
                f"{file} holds no list of this instance's erasures, so nothing was restored. "
                "Give the old instance's folder, or a later backup of it."
            )
    return lists
