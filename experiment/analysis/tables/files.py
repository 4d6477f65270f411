"""Where a ratings table is: a file of its own, or an exported dataset's folder or zip."""

from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from experiment.errors import InputError
from experiment.files.workbooks import WORKBOOK_MEMBER
from experiment.files.zips import Zip, is_zip

MAX_BYTES = 1_000_000_000  # of a table, and of a dataset once unpacked
TABLE_IN_DATASET = "data/*ratings_data.csv"
STUDY_IN_DATASET = "study.toml"


class TableFile(NamedTuple):
    name: str  # as messages show it
    data: bytes
    folder: Path | None  # where the MIDI files that it names are
    study: str | None = None  # the text of a dataset's study file


def open_table(path: Path) -> TableFile:
    if path.is_dir():
        table = _the_table(str(path), [str(found) for found in path.glob(TABLE_IN_DATASET)])
        study = path / STUDY_IN_DATASET
        text = _read(study).decode("utf-8-sig", "replace") if study.is_file() else None
        return TableFile(table, _read(Path(table)), Path(table).parent, text)
    data = _read(path)
    if is_zip(data):
        with Zip(BytesIO(data), str(path)) as archive:
            if WORKBOOK_MEMBER not in archive.members:
                return _in_dataset(archive, str(path))
    return TableFile(str(path), data, path.parent)


def _in_dataset(archive: Zip, name: str) -> TableFile:
    if archive.unpacked_bytes > MAX_BYTES:
        raise _too_large(name)
    visible = [path for path in archive.members if "/._" not in path]
    table = _the_table(name, [path for path in visible if _matches(path, TABLE_IN_DATASET)])
    study = archive.members.get(str(PurePosixPath(table).parents[1] / STUDY_IN_DATASET))
    text = archive.read(study).decode("utf-8-sig", "replace") if study else None
    return TableFile(f"{name} ({table})", archive.read(archive.members[table]), None, text)


def _matches(name: str, pattern: str) -> bool:
    return PurePosixPath(name).match(pattern)


def _the_table(dataset: str, found: list[str]) -> str:
    if len(found) != 1:
        raise InputError(
            f"{dataset} holds {len(found)} files named like {TABLE_IN_DATASET}. Give a CSV, TSV "
            "or xlsx table, or one dataset as `melodylab export` wrote it."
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
