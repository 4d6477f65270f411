"""Where a ratings table is: a file of its own, or an exported dataset's folder or zip."""

from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from experiment.errors import InputError
from experiment.files.workbooks import WORKBOOK_MEMBER
from experiment.files.zips import Zip, is_zip

MAX_BYTES = 1_000_000_000  # of a table, and of a dataset once unpacked
TABLE_IN_DATASET = "data/*ratings_data.csv"
STUDY_IN_DATASET = "study.toml"

_Path = TypeVar("_Path", Path, PurePosixPath)


class TableFile(NamedTuple):
    """A table's bytes, with what its dataset says about it, if it is in one."""

    name: str  # as messages show it
    data: bytes
    folder: Path | None  # where the melody files that it names are
    study: str | None = None  # the text of the study file
    people: bytes | None = None  # the table of participants


def open_table(path: Path, name: str | None = None) -> TableFile:
    """Read a table, or the one in a dataset. Messages call it `name`, or else by its path."""
    if path.is_dir():
        table = Path(_the_table(name or str(path), [*map(str, path.glob(TABLE_IN_DATASET))]))
        beside = (_read(file) if file.is_file() else None for file in _companions(table))
        return _with_companions(name or str(table), _read(table), table.parent, *beside)
    data = _read(path)
    if is_zip(data):
        with Zip(BytesIO(data), name or str(path)) as archive:
            if WORKBOOK_MEMBER not in archive.members:
                return _in_dataset(archive, name or str(path))
    return TableFile(name or str(path), data, path.parent)


def _in_dataset(archive: Zip, name: str) -> TableFile:
    if archive.unpacked_bytes > MAX_BYTES:
        raise _too_large(name)
    visible = [path for path in archive.members if "/._" not in path]
    table = _the_table(name, [path for path in visible if _matches(path, TABLE_IN_DATASET)])
    members = (archive.members.get(str(file)) for file in _companions(PurePosixPath(table)))
    beside = (archive.read(member) if member else None for member in members)
    data = archive.read(archive.members[table])
    return _with_companions(f"{name} ({table})", data, None, *beside)


def _companions(table: _Path) -> tuple[_Path, _Path]:
    """Where a dataset's study file and its table of participants are."""
    people = table.name.replace("ratings_data", "participants_data")
    return table.parents[1] / STUDY_IN_DATASET, table.with_name(people)


def _with_companions(
    name: str, data: bytes, folder: Path | None, *beside: bytes | None
) -> TableFile:
    study, people = beside
    text = None if study is None else study.decode("utf-8-sig", "replace")
    return TableFile(name, data, folder, text, people)


def _matches(name: str, pattern: str) -> bool:
    return PurePosixPath(name).match(pattern)


def _the_table(dataset: str, found: list[str]) -> str:
    if len(found) != 1:
        raise InputError(
            f"{dataset} holds {len(found)} files named like {TABLE_IN_DATASET}. Give a CSV, TSV "
            "or xlsx table, or one dataset as it was exported."
        )
    return found[0]


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise _too_large(str(path))
        with path.open("rb") as file:
            data = file.read(path.stat().st_size or MAX_BYTES + 1)  # a pipe states no size
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name.") from None
    if len(data) > MAX_BYTES:
        raise _too_large(str(path))
    return data


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} holds over {MAX_BYTES // 10**6} MB, which is the limit. "
        "Delete the columns that the analysis does not use."
    )
