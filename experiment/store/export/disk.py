"""Putting an export on the disk: written aside, and moved into place only once it is whole."""

import glob
import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel, ValidationError

from experiment.errors import InputError
from experiment.files.writing import FileKind, atomic_write, move_into_place
from experiment.store.export.earlier import require_nothing_lost
from experiment.store.export.kinds import (
    MANIFEST,
    RATINGS_IN_DATASET,
    Origin,
    ratings_table,
    zipped_dataset,
)
from experiment.store.instance import instance_folder
from experiment.version import __version__

FORMAT = 1
_MADE_BY_SYSTEMS = ".DS_Store", "Thumbs.db", "desktop.ini", ".*.part"  # the last by a killed export

Content = str | bytes | Callable[[TextIO], None]  # or a function that writes it
Files = Iterable[tuple[str, Content]]  # by path within the dataset


class Listed(BaseModel, frozen=True):
    """A file that an export wrote."""

    path: str
    sha256: str


class Manifest(BaseModel):
    """Tells the files that an export wrote from those that somebody added or edited."""

    format: int = FORMAT
    software: str = f"melodylab {__version__}"
    study: str
    files: list[Listed] = []


@contextmanager
def writing(kind: FileKind, path: Path) -> Iterator[Path]:
    """As `FileKind.writing`, but no answer is lost, and a killed export's remains are deleted."""
    kind.check(path)
    require_nothing_lost(path)
    with _workspace(path) as folder:
        (unfinished := folder / "file").touch()
        yield unfinished
        move_into_place(unfinished, path.resolve())


def write_file(path: Path, content: Content) -> Path:
    """Write a file that is not yet in its final place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            content(file)
    return path


def write_zip(path: Path, origin: Origin, files: Files) -> None:
    """Write a dataset as one archive."""
    with writing(zipped_dataset(origin), path) as unfinished:
        ready = unfinished.with_name("dataset")
        _write_all(ready, origin.study, files)
        with ZipFile(unfinished, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            for file in sorted(filter(Path.is_file, ready.rglob("*"))):
                archive.write(file, file.relative_to(ready))


def write_folder(path: Path, origin: Origin, files: Files) -> None:
    """Write a dataset into a folder. It replaces an earlier export's files, and no others."""
    target = path.resolve()
    _require_own_folder(target)
    earlier = _earlier_files(target, origin.study)
    for table in target.glob(RATINGS_IN_DATASET):
        ratings_table(origin).check(table)
    require_nothing_lost(target)
    with _workspace(target) as folder:
        manifest = _write_all(ready := folder / "dataset", origin.study, files)
        if not target.exists():  # a new dataset appears all at once
            _swap_in(ready, manifest, folder / "whole", earlier)
            (folder / "whole").rename(target)
        else:
            _swap_in(ready, manifest, target, earlier)


def _require_own_folder(folder: Path) -> None:
    """A dataset is published whole, so it must not take in what happens to lie there."""
    advice = f"Export to a new folder, such as {folder / 'dataset'}."
    if instance_folder().resolve().is_relative_to(folder):
        raise InputError(f"{folder} holds the instance, which must never be published. {advice}")
    if folder.is_dir() and not (folder / MANIFEST).exists():
        for entry in sorted(folder.iterdir()):
            if not any(map(entry.match, _MADE_BY_SYSTEMS)):
                raise InputError(
                    f"{folder} holds other files, such as {entry.name}, which would be published "
                    f"with the dataset. {advice}"
                )


@contextmanager
def _workspace(path: Path) -> Iterator[Path]:
    """A private folder on the path's file system, removed on leaving."""
    target = path.resolve()
    home = target if target.is_dir() else target.parent
    prefix = f".{target.name[:50]}.melodylab-"
    home.mkdir(parents=True, exist_ok=True)
    # What a killed export left behind may hold the data of somebody since erased.
    for left in home.glob(f"{glob.escape(prefix)}*.part"):
        shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(".part", prefix, home) as folder:
        yield Path(folder)


def _write_all(folder: Path, study: str, files: Files) -> Manifest:
    listed = [Listed(path=name, sha256=_hash(write_file(folder / name, c))) for name, c in files]
    manifest = Manifest(study=study, files=listed)
    write_file(folder / MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def _swap_in(ready: Path, manifest: Manifest, target: Path, earlier: list[Listed]) -> None:
    new = {file.path for file in manifest.files}
    stale = {file.path for file in earlier} - new
    for name in sorted(new | stale):
        _require_replaceable(target, name, earlier)
    # While the files are swapped, both sets are listed, so that the next export can finish the job.
    both = manifest.model_copy(update={"files": earlier + manifest.files})
    with atomic_write(target / MANIFEST) as unfinished:
        write_file(unfinished, both.model_dump_json())
    for name in new:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        move_into_place(ready / name, target / name)
    for name in stale:
        (target / name).unlink(missing_ok=True)
        with suppress(OSError):  # it is not empty
            (target / name).parent.rmdir()
    move_into_place(ready / MANIFEST, target / MANIFEST)


def _earlier_files(folder: Path, study: str) -> list[Listed]:
    try:
        earlier = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return []
    except ValidationError:
        raise InputError(f"{folder / MANIFEST} is damaged. Export to a new folder.") from None
    if earlier.format > FORMAT:
        raise InputError(f"{folder} was written by a newer melodylab. Export to a new folder.")
    if earlier.study != study:
        raise InputError(f"{folder} holds the study {earlier.study}. Export to a new folder.")
    return [file for file in earlier.files if (folder / file.path).resolve().is_relative_to(folder)]


def _require_replaceable(folder: Path, name: str, earlier: list[Listed]) -> None:
    path = folder / name
    in_the_way = [parent for parent in path.parents if parent.is_file()]
    if path.exists() and not (path.is_file() and Listed(path=name, sha256=_hash(path)) in earlier):
        in_the_way.append(path)
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]} was edited or was not written by an export, and would be lost. "
            "Move it away, or export to a new folder. Nothing was changed."
        )


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
