"""The melodies of a folder, archive or file, read once and kept in the user's cache."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from experiment.errors import InputError
from experiment.files.writing import atomic_write
from experiment.measures.tunes import Tunes
from experiment.search.parsing import Contents, parse_all
from experiment.search.sources import File, files_at
from experiment.version import __version__

MAX_NOTES = 10_000_000
MOST_CACHED = 50  # collections
LAYOUT = 4  # of a cached index

Progress = Callable[[Sequence[File]], Iterable[File]]  # wraps the files that must be read


class Index(NamedTuple):
    """What each file holds, all their tunes in the same order, and each file's signature."""

    files: dict[str, Contents]
    tunes: Tunes
    signatures: dict[str, str]

    @property
    def names(self) -> list[str]:
        """The name of each tune."""
        return [name for contents in self.files.values() for name in contents.names]


def index_of(path: Path, voice: str | None, progress: Progress) -> Index:
    """The index of a path, brought up to date and saved in the cache."""
    identity = json.dumps([__version__, LAYOUT, str(path.resolve()), voice]).encode()
    cache = cache_folder() / f"index-{hashlib.sha256(identity).hexdigest()[:32]}.npz"
    known = _load(cache)
    with files_at(path) as files:
        index = read_files(files, voice, progress, known)
    if index is not known:
        with suppress(OSError):  # without a cache, search is slower but no less right
            _save(index, cache)
    return index


def cache_folder() -> Path:
    """Where the indexes are kept."""
    return Path(os.environ.get("MELODYLAB_CACHE") or user_cache_path("melodylab", appauthor=False))


def read_files(
    files: list[File], voice: str | None, progress: Progress, known: Index | None = None
) -> Index:
    """Index the files. Only those that `known` lacks, or has in an older state, are read."""
    known = known or Index({}, Tunes.of([]), {})
    signatures = {file.name: file.signature for file in files}
    if signatures == known.signatures:
        return known
    new = [file for file in files if known.signatures.get(file.name) != file.signature]
    found, groups, names = dict(known.files), [known.tunes], known.names

    def opened() -> Iterator[tuple[str, bytes]]:
        for file in progress(new) if new else ():
            try:
                yield file.name, file.read()
            except InputError as error:
                found[file.name] = Contents([], [str(error)])
            except OSError as error:
                reason = f"{file.name}: it cannot be opened ({error.strerror})."
                found[file.name], signatures[file.name] = Contents([], [reason]), "try again"

    notes = 0
    for batch in parse_all(opened(), len(new), voice):
        found |= batch.files
        names += [name for contents in batch.files.values() for name in contents.names]
        groups.append(batch.tunes)
        if (notes := notes + len(batch.tunes.pitch)) > MAX_NOTES:
            raise InputError(f"A collection may hold up to {MAX_NOTES:,} notes. Split it.")
    numbers = {name: number for number, name in enumerate(names)}  # the newest reading of each
    current = {name: found[name] for name in sorted(signatures)}
    order = [numbers[name] for contents in current.values() for name in contents.names]
    return Index(current, Tunes.joined(groups).take(np.array(order, int)), signatures)


def _load(cache: Path) -> Index | None:
    try:
        with cache.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        files, details, signatures = json.loads(arrays.pop("text").tobytes())
        tunes = Tunes(**arrays, details=np.array(details, object))
        return Index({name: Contents(*each) for name, each in files.items()}, tunes, signatures)
    except (OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError, BadZipFile):
        return None  # absent or damaged: read the files again


def _save(index: Index, cache: Path) -> None:
    arrays = index.tunes.arrays()
    text = json.dumps([index.files, arrays.pop("details").tolist(), index.signatures]).encode()
    with atomic_write(cache) as unfinished, unfinished.open("wb") as file:
        np.savez(file, text=np.frombuffer(text, np.uint8), **arrays)
    newest_first = sorted(cache.parent.glob("index-*"), key=lambda path: -path.stat().st_mtime)
    for old in newest_first[MOST_CACHED:]:
        old.unlink()
