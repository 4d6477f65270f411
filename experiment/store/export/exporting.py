"""An export from start to end: a ratings table or a whole dataset, and the private files."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from experiment.errors import InputError
from experiment.files.writing import FileKind
from experiment.store.database import snapshot
from experiment.store.export import disk, kinds, private, tables
from experiment.store.export.dataset import ModelsScript, dataset_files
from experiment.store.export.ratings_table import write_ratings
from experiment.store.export.selection import Selection
from experiment.store.models import Source

_OTHER_FORMATS = {
    ".xlsx", ".xls", ".ods", ".tsv", ".txt", ".json", ".sav", ".rds", ".parquet", ".gz", ".tar",
}  # fmt: skip


class Exported(NamedTuple):
    """What an export held."""

    ratings: int
    raters: int
    versions: list[int]  # those that the ratings come from
    ratings_by_source: dict[Source, int]  # of all sources, exported or not
    recruited: int  # people with a recruiter's ID
    with_typed_text: int  # runs with a typed answer or a note


class _Private(NamedTuple):
    path: Path
    kind: FileKind
    table: Callable[[Selection], tables.Table]


def export_study(
    name: str,
    out: Path,
    *,
    source: Source = "participant",
    version: int | None = None,
    recruiter_ids: Path | None = None,
    typed_text: Path | None = None,
    models_script: ModelsScript | None = None,
) -> Exported:
    """Write a study's data as it is at one moment. If anything fails, no file is changed.

    `out` is a .csv file for the ratings table, or a folder or a .zip file for the dataset.
    `recruiter_ids` and `typed_text` are .csv files for what may not be published.
    `models_script` gives the text of the dataset's R script, which the store cannot work out.
    """
    wanted = (
        (recruiter_ids, kinds.PAYMENTS, private.payments),
        (typed_text, kinds.TYPED_TEXT, private.typed_text),
    )
    private_files = [_Private(path, kind, table) for path, kind, table in wanted if path]
    _check_private(private_files, out)
    # The private files are moved into place last, when the stack unwinds.
    with ExitStack() as files, snapshot():
        selection = Selection(name, source, version)
        for path, kind, table in private_files:
            unfinished = files.enter_context(disk.writing(kind, path))
            unfinished.chmod(0o600)
            disk.write_file(unfinished, table(selection).write)
        _write(out, selection, models_script)
        return Exported(
            ratings=selection.ratings,
            raters=sum(run.rated > 0 for run in selection.runs),
            versions=sorted({run.version.number for run in selection.runs if run.rated}),
            ratings_by_source=selection.ratings_by_source(),
            recruited=len(private.recruited(selection)),
            with_typed_text=len(private.with_typed_text(selection)),
        )


def _write(out: Path, selection: Selection, models_script: ModelsScript | None) -> None:
    suffix, origin = out.suffix.lower(), kinds.Origin(selection.name, selection.source)
    if suffix == ".csv":
        with disk.writing(kinds.ratings_table(origin), out) as unfinished:
            disk.write_file(unfinished, partial(write_ratings, selection))
    elif suffix == ".zip":
        disk.write_zip(out, origin, dataset_files(selection, models_script))
    elif out.is_dir() or not (out.exists() or suffix in _OTHER_FORMATS or str(out) == "-"):
        disk.write_folder(out, origin, dataset_files(selection, models_script))
    else:
        raise InputError(f"Cannot export to {out}. Name a .csv file, a .zip file or a folder.")


def _check_private(files: list[_Private], out: Path) -> None:
    taken = [out.resolve()]
    for path, kind, _ in files:
        if path.suffix.lower() != ".csv":
            raise InputError(f"{path} is to be {kind.name}, so its name must end in .csv.")
        place = path.resolve()
        if place in taken:
            raise InputError(f"{path} is named twice. Give {kind.name} a file of its own.")
        for folder in place.parents:
            if folder == taken[0] or (folder / kinds.MANIFEST).exists():
                raise InputError(
                    f"{path} is to be {kind.name}, which must never be published. "
                    f"Name a file outside the dataset {folder}."
                )
        taken.append(place)
