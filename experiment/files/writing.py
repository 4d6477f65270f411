"""The one way to write a user's file: whole or not at all, and never over another kind of file."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from experiment.errors import InputError


@dataclass(frozen=True)
class FileKind:
    """A kind of file that melodylab writes. A file may replace only another of its kind.

    `name` is for messages, as in "a model file". `recognises` is given an existing file, open at
    its start, and says whether it is of this kind.
    """

    name: str
    recognises: Callable[[BinaryIO], bool]

    def check(self, path: Path) -> None:
        """Raise InputError if writing to `path` would destroy something else.

        `writing` checks this too. Call it before slow work, so that the refusal comes at once.
        """
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        if path.name.endswith(("-wal", "-shm", "-journal")):  # SQLite's, and often empty
            raise InputError(f"{path} is named like part of a database. Choose another name.")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not self.recognises(file):
                    raise InputError(
                        f"{path} exists and is not {self.name}, so it was left as it is. "
                        "Choose another name, or move it away."
                    )

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Yield a path to write to, which becomes `path` if the block ends without an error."""
        self.check(path)
        with atomic_write(path) as unfinished:
            yield unfinished

    def write(self, path: Path, content: str | bytes) -> None:
        """Write the whole content to `path`. Text is written as UTF-8."""
        with self.writing(path) as unfinished:
            unfinished.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a path beside `path`, and move that file into place once it is whole and on disk.

    This replaces whatever is there. For a path that a user chose, use `FileKind.writing`.
    """
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    path = path.resolve()  # so that a link is written through, and not replaced
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        unfinished.touch()
        if path.exists():
            shutil.copymode(path, unfinished)
        yield unfinished
        move_into_place(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


def move_into_place(finished: Path, path: Path) -> None:
    """Flush first, or a power cut could leave an empty file under the final name."""
    with finished.open("r+b") as file:
        os.fsync(file.fileno())
    finished.replace(path)
