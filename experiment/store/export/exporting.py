"""An export from start to end: a ratings table or a whole dataset, and the file for payment."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from experiment.errors import InputError
from experiment.store.database import snapshot
from experiment.store.export import disk
from experiment.store.export.psych_ds import dataset_files
from experiment.store.export.ratings_table import write_ratings
from experiment.store.export.selection import Selection
from experiment.store.export.tables import payments
from experiment.store.models import Source

_OTHER_FORMATS = {
    ".xlsx", ".xls", ".ods", ".tsv", ".txt", ".json", ".sav", ".rds", ".parquet", ".gz", ".tar",
}  # fmt: skip


def export_study(
    name: str,
    out: Path,
    *,
    source: Source = "participant",
    version: int | None = None,
    recruiter_ids: Path | None = None,
) -> list[str]:
    """Writes a .csv, a .zip or a folder, all from one moment. Returns what to tell the user."""
    _check_paths(out, recruiter_ids)
    target, suffix = out.resolve(), out.suffix.lower()
    with ExitStack() as stack:
        with snapshot():
            selection = Selection(name, source, version)
            messages = _messages(selection, out)
            work = stack.enter_context(disk.workspace(target))
            ready = work / "export"
            if suffix == ".csv":
                disk.write_file(ready, partial(write_ratings, selection=selection))
            else:
                manifest = disk.write_folder(ready, selection.name, dataset_files(selection))
            if recruiter_ids:
                table = payments(selection)
                private = stack.enter_context(disk.workspace(recruiter_ids.resolve())) / "ids"
                disk.write_file(private, table.write).chmod(0o600)
                people = _counted(len(list(table.rows)), "recruiter ID")
                messages.append(f"Wrote {people} to {recruiter_ids}. Do not publish that file.")

        if suffix == ".csv":
            disk.place_file(ready, target)
        elif suffix == ".zip":
            disk.place_file(disk.zip_folder(ready, work / "zip"), target)
        else:
            disk.place_folder(ready, manifest, target)
        if recruiter_ids:
            disk.place_file(private, recruiter_ids.resolve())
    return messages


def _check_paths(out: Path, recruiter_ids: Path | None) -> None:
    suffix = out.suffix.lower()
    if suffix in (".csv", ".zip"):
        _require_no_folder(out)
    elif not out.is_dir() and (out.exists() or suffix in _OTHER_FORMATS or str(out) == "-"):
        raise InputError(f"Cannot export to {out}. Name a .csv file, a .zip file or a folder.")
    if recruiter_ids is None:
        return
    if recruiter_ids.suffix.lower() != ".csv":
        raise InputError(f"{recruiter_ids}: the file of recruiter IDs must end in .csv.")
    _require_no_folder(recruiter_ids)
    private = recruiter_ids.resolve()
    if private.is_relative_to(out.resolve()) or any(
        (folder / disk.MANIFEST).exists() for folder in private.parents
    ):
        raise InputError(
            f"{recruiter_ids}: recruiter IDs must stay out of what you publish. "
            "Name a file of their own, outside the dataset."
        )


def _require_no_folder(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file that can be replaced. Choose another name.")


def _messages(selection: Selection, out: Path) -> list[str]:
    source = "" if selection.source == "participant" else f"{selection.source} "
    ratings = _counted(selection.ratings, f"{source}rating")
    raters = _counted(sum(run.rated > 0 for run in selection.runs), "participant")
    form = "" if out.suffix.lower() == ".csv" else ", as a Psych-DS dataset"
    messages = [f"Wrote {ratings} by {raters} of {selection.name} to {out}{form}."]
    if not selection.ratings:
        others = selection.ratings_by_source().items()
        found = " and ".join(f"{count:,} with --source {other}" for other, count in others)
        advice = f"There are {found}." if found else "No other source has any."
        messages.append(f"There are no {selection.source} ratings yet. {advice}")
    if len(numbers := {run.version.number for run in selection.runs if run.rated}) > 1:
        messages.append(
            f"They come from versions {', '.join(map(str, sorted(numbers)))} of the design; "
            "--study-version exports one."
        )
    return messages


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
