"""Uploaded collections, cached as zip archives under their hash so that one is indexed once."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from experiment.errors import InputError
from experiment.music.archives import is_tune_file
from experiment.search.collection import Collection
from experiment.web.explore.inputs import Upload

MOST_KEPT = 5


def keep(uploads: list[Upload], cache: Path) -> str:
    """Takes one zip, or any number of melody files, each with its name. Returns the hash."""
    zips = [path for name, path in uploads if name.lower().endswith(".zip")]
    if zips and len(uploads) > 1:
        raise InputError("Choose either one zip archive, or melody files without one.")
    archive = zips[0] if zips else _zipped(uploads)
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    cache.mkdir(mode=0o700, exist_ok=True)
    archive.replace(cache / f"{digest}.zip")
    with suppress(FileNotFoundError):  # another job is tidying too
        for old in sorted(cache.glob("*.zip"), key=os.path.getmtime, reverse=True)[MOST_KEPT:]:
            old.unlink()
    return digest


def read(archive: Path, voice: str | None) -> tuple[Collection, list[str]]:
    """The collection, and a message for each file that is not in it."""
    try:
        collection = Collection.read(archive, voice=voice)
    except InputError as error:
        raise InputError(str(error).replace(str(archive), "The collection")) from None
    os.utime(archive)  # the least recently used goes first
    with ZipFile(archive) as file:
        names = [name for name in file.namelist() if not name.endswith("/")]
    others = [
        f"{name}: it is not named like a MIDI file or a score."
        for name in names
        if not is_tune_file(name) and is_tune_file(f"{name}.mid")  # not hidden
    ]
    return collection, [*collection.skipped, *others]


def _zipped(uploads: list[Upload]) -> Path:
    """The same files always give the same bytes. Files of one name are numbered."""
    target, uses = uploads[0].path.with_name("collection.zip"), dict[str, int]()
    with ZipFile(target, "w") as archive:
        for given, path in uploads:
            name = given = ZipInfo(given).filename
            while name in uses:
                uses[given] += 1
                suffix = PurePosixPath(given).suffix
                name = f"{given.removesuffix(suffix)} ({uses[given]}){suffix}"
            uses[name] = 1
            archive.writestr(ZipInfo(name), path.read_bytes())
    return target
