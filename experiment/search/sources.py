"""The melody files of a folder or zip archive, each with a signature that changes when it does."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from experiment.errors import InputError
from experiment.music.archives import MAX_FILES, Archive, is_tune_file, open_archive
from experiment.music.reading import is_melody_file, read_limited


class File(NamedTuple):
    name: str  # inside the folder or archive
    signature: str
    read: Callable[[], bytes]


@contextmanager
def files_at(path: Path) -> Iterator[list[File]]:
    """The melody files at a path. They may be read until the block ends."""
    if path.is_dir():
        yield _in_folder(path)
    elif not path.is_file():
        raise InputError(f"{path}: there is no such folder, zip archive or file. Check the name.")
    elif is_melody_file(path.name):
        yield [_on_disk(str(path), path.name)]
    else:
        with open_archive(path, str(path)) as archive:
            yield in_archive(archive)


def count_files(paths: Iterable[Path]) -> int:
    """The number of melody files at the paths, without reading them."""
    count = 0
    for path in set(paths):
        with files_at(path) as files:
            count += len(files)
    return count


def in_archive(archive: Archive) -> list[File]:
    """The melody files of an open archive, by name."""
    return [
        File(name, f"{member.file_size} {member.CRC}", partial(archive.read, member))
        for name, member in sorted(archive.members.items())
    ]


def _in_folder(folder: Path) -> list[File]:
    files, seen = [], set()
    for root, folders, names in os.walk(folder, followlinks=True):
        inside = Path(root).relative_to(folder).as_posix() + "/"
        if (real := os.path.realpath(root)) in seen:  # links may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            if is_tune_file(relative := inside.removeprefix("./") + name):
                files.append(_on_disk(f"{root}{os.sep}{name}", relative))
        if len(files) > MAX_FILES:
            raise InputError(f"{folder}: a folder may hold up to {MAX_FILES:,} files. Split it.")
    return sorted(files, key=lambda file: file.name)


def _on_disk(path: str, name: str) -> File:
    name = os.fsencode(name).decode(errors="backslashreplace")
    try:
        facts = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call
    except OSError:
        return File(name, "", Path(path).read_bytes)  # reading will say what is wrong
    signature = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
    if not stat.S_ISREG(facts.st_mode):  # opening a pipe would wait for ever
        return File(name, signature, bytes)
    return File(name, signature, lambda: read_limited(Path(path)))
