"""Reading zip archives that strangers made. Nothing is extracted to the disk."""

import zlib
from pathlib import Path
from typing import IO, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from experiment.errors import InputError

_METHODS = (ZIP_STORED, ZIP_DEFLATED)  # others unpack without a bound, whatever size is asked for
_ERRORS = (BadZipFile, OSError, EOFError, ValueError, RuntimeError, OverflowError, zlib.error)


def is_zip(data: bytes) -> bool:
    """Whether the bytes begin as a zip archive does, which an xlsx workbook also is."""
    return data.startswith(b"PK\x03\x04")


class Zip:
    """An open archive, whose `members` are its files by path."""

    def __init__(self, source: Path | IO[bytes], name: str) -> None:
        try:
            self._file = ZipFile(source)
        except _ERRORS:
            raise InputError(
                f"{name}: it is damaged, or not a complete zip archive. Save or zip it again."
            ) from None
        self.members = {m.filename: m for m in self._file.infolist() if m.filename[-1:] != "/"}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def unpacked_bytes(self) -> int:
        """The size of all members, as the archive states it."""
        return sum(member.file_size for member in self.members.values())

    @property
    def is_ordinary(self) -> bool:
        """Whether every member is packed by a method that can be unpacked safely."""
        return all(member.compress_type in _METHODS for member in self.members.values())

    def read(self, member: ZipInfo, size: int | None = None) -> bytes:
        """The member, or its first `size` bytes; never more than the archive states."""
        try:
            if member.compress_type not in _METHODS:
                raise BadZipFile
            with self._file.open(member) as file:
                return file.read(member.file_size + 1 if size is None else size)
        except _ERRORS:
            raise InputError(
                f"{member.filename}: it is damaged, or cannot be unpacked. Zip it again, with "
                "ordinary compression and no password."
            ) from None
