"""Where a study's files come from: a folder, or an upload that is held in memory."""

import io
import json
import posixpath
import unicodedata
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from experiment.design.keys import limits
from experiment.errors import InputError
from experiment.files.zips import Zip
from experiment.music.archives import is_tune_file, open_archive
from experiment.music.reading import is_melody_file

CollectionFile = tuple[str, Callable[[], bytes]]  # its name in the collection, and how to read it


class Source(ABC):
    """Reads no more than the limits allow, however large the files are."""

    _left = limits.TEXT_BYTES

    @abstractmethod
    def _head(self, name: str, size: int) -> bytes:
        """The file's first bytes."""

    @abstractmethod
    def collection(self, name: str) -> AbstractContextManager[list[CollectionFile]]:
        """The melody files of a folder or zip archive, or one file. Read them inside the block."""

    def read(self, name: str) -> bytes:
        """A file's bytes, which count towards the limit for all of the study's files."""
        data = self._head(name, self._left + 1)
        if len(data) > self._left:
            raise InputError(
                f'With "{name}", the study\'s files pass the limit of '
                f"{limits.TEXT_BYTES // limits.MEGABYTE} MB. Use fewer or smaller files."
            )
        self._left -= len(data)
        return data

    def text(self, name: str) -> str:
        """A text file's contents."""
        return _decoded(self.read(name), name)

    def bank(self, name: str) -> bytes:
        """A note bank's bytes, which have a limit of their own."""
        data = self._head(name, limits.BANK_BYTES + 1)
        if len(data) > limits.BANK_BYTES:
            raise InputError(
                f'"{name}" is over {limits.BANK_BYTES // limits.MEGABYTE} MB. '
                "Make the bank with shorter notes."
            )
        return data


class Folder(Source):
    """The files beside a study file on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def collection(self, name: str) -> Iterator[list[CollectionFile]]:
        from experiment.search.sources import files_at  # most studies have no collection

        with files_at(self._folder / name.replace("\\", "/")) as files:
            yield [(file.name, file.read) for file in files]

    def _head(self, name: str, size: int) -> bytes:
        path = self._folder / name.replace("\\", "/")
        try:
            if not path.is_file():
                raise InputError(f'There is no file "{path}". Check its name and its folder.')
            with path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise InputError(f'"{name[:200]}" cannot be read: {error.strerror}.') from None


class Upload(Source):
    """Names are only ever looked up among the uploaded files, so none can lead to the disk."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        readers: dict[str, Callable[[int], bytes]] = {}
        self._zips: dict[str, bytes] = {}
        for name, data in files.items():
            if name.lower().endswith(".zip"):
                self._zips[posixpath.basename(_tidy(name)).casefold()] = data
                readers |= _members(name, data)
            else:
                readers[name] = partial(_first, data)
        if len(readers) > limits.UPLOADED_FILES:
            raise InputError(f"The upload has over {limits.UPLOADED_FILES:,} files. Send fewer.")
        self._readers = {_tidy(name): read for name, read in readers.items() if _is_shown(name)}
        self._by_last_part = defaultdict(list)
        for name in self._readers:
            self._by_last_part[posixpath.basename(name).casefold()].append(name)
        self.folder = ""
        self._claims: dict[str, str] = {}  # so that a/1.mid and b/1.mid never share one 1.mid

    def study_file(self) -> str:
        """The one TOML file, or of two, the one that names the other as its wording."""
        names = [name for name in self._readers if name.lower().endswith(".toml")]
        if len(names) == 2:
            naming = [name for name, other in (names, names[::-1]) if self._quotes(name, other)]
            names = naming or names
        if len(names) != 1:
            raise InputError(
                f"The upload has {len(names)} files that end in .toml. "
                "Upload one study file, with the files that it names."
            )
        return names[0]

    @contextmanager
    def collection(self, name: str) -> Iterator[list[CollectionFile]]:
        path = _tidy(posixpath.join(self.folder, name))
        last = posixpath.basename(path)
        if last.lower().endswith(".zip"):
            data = self._zips.get(last.casefold()) or self._head(name, limits.COLLECTION_BYTES)
            with open_archive(io.BytesIO(data), name) as archive:
                members = sorted(archive.members.items())
                yield [(inside, partial(archive.read, member)) for inside, member in members]
        elif is_melody_file(last):
            yield [(last, partial(self.read, name))]
        else:
            inside = [each for each in sorted(self._readers) if each.startswith(f"{path}/")]
            if not inside:
                raise InputError(
                    f'There is no folder "{name[:200]}" in the upload. Upload a zip of the '
                    "study's folder, or zip the collection and give that name."
                )
            yield [
                (each.removeprefix(f"{path}/"), partial(self._readers[each], limits.TEXT_BYTES))
                for each in filter(is_tune_file, inside)
            ]

    def _quotes(self, name: str, other: str) -> bool:
        text, last = _decoded(self._readers[name](limits.TEXT_BYTES), name), other.split("/")[-1]
        return f'{last}"' in text or f"{last}'" in text

    def _head(self, name: str, size: int) -> bytes:
        path = _tidy(posixpath.join(self.folder, name))
        # A browser sends files without their folders.
        alike = self._by_last_part.get(posixpath.basename(path).casefold(), [])
        if path not in self._readers:
            if len(alike) != 1 or self._claims.setdefault(alike[0], path) != path:
                raise InputError(
                    f'"{name[:200]}" is not among the uploaded files. '
                    "Upload it with the study file, or upload a zip of the study's folder."
                )
            path = alike[0]
        return self._readers[path](size)


def _decoded(data: bytes, name: str) -> str:
    try:
        encoding = json.detect_encoding(data)  # UTF-8, -16 or -32, with a BOM or not
        return io.TextIOWrapper(io.BytesIO(data), encoding).read()  # with any kind of line end
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: This is not UTF-8. Save it as UTF-8.") from None


def _first(data: bytes, size: int) -> bytes:
    return data[:size]


def _tidy(name: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _is_shown(name: str) -> bool:
    """False for the resource forks that macOS adds to an archive."""
    return not posixpath.basename(name).startswith("._")


def _members(name: str, data: bytes) -> dict[str, Callable[[int], bytes]]:
    if data.count(b"PK\x01\x02") > 2 * limits.UPLOADED_FILES:  # each file's directory entry
        raise InputError(f'"{name}" has over {limits.UPLOADED_FILES:,} files. Send fewer.')
    archive = Zip(io.BytesIO(data), name)
    return {path: partial(archive.read, member) for path, member in archive.members.items()}
