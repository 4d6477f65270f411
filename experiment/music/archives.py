"""The melody files in a zip archive, within stated limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZipInfo

from experiment.errors import InputError
from experiment.files.zips import Zip
from experiment.music.formats.table import MAX_BYTES, SUFFIXES

MAX_FILES = 200_000
MAX_ARCHIVE_BYTES = 200_000_000  # as stored, and of the melody files once unpacked


def is_tune_file(name: str) -> bool:
    """Whether a path in a folder or archive is a melody file, and not hidden or macOS's."""
    parts = name.replace("\\", "/").split("/")
    hidden = any(part == "__MACOSX" or (part[:1] == "." and part.strip(".")) for part in parts)
    return name.lower().endswith(SUFFIXES) and not hidden


class Archive:
    """An open zip archive. `members` holds its melody files by name."""

    def __init__(self, file: Zip) -> None:
        self._file = file
        self.members = {name: each for name, each in file.members.items() if is_tune_file(name)}

    def read(self, member: ZipInfo) -> bytes:
        """The bytes of one of `members`."""
        if member.file_size > MAX_BYTES:
            raise InputError(
                f"{member.filename}: it is larger than the limit of {MAX_BYTES // 10**6} MB. "
                "Export the melody alone."
            )
        return self._file.read(member)


@contextmanager
def open_archive(source: Path | IO[bytes], name: str) -> Iterator[Archive]:
    """Open a zip archive, or refuse it if it is past the limits. `name` is for messages."""
    too_large = InputError(
        f"{name}: an archive may hold up to {MAX_FILES:,} files and "
        f"{MAX_ARCHIVE_BYTES // 10**6} MB, packed or unpacked. Split it."
    )
    size = source.stat().st_size if isinstance(source, Path) else source.seek(0, 2)
    if size > MAX_ARCHIVE_BYTES:
        raise too_large
    with Zip(source, name) as file:
        archive = Archive(file)
        sizes = [member.file_size for member in archive.members.values()]
        if len(sizes) > MAX_FILES or sum(s for s in sizes if s <= MAX_BYTES) > MAX_ARCHIVE_BYTES:
            raise too_large
        yield archive
