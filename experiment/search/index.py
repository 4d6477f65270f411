"""The melodies of a folder or archive, read once and kept in the user's cache."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from experiment.errors import InputError
from experiment.measures.tunes import Tunes
from experiment.search.parsing import parse_all
from experiment.search.sources import File, files_at
from experiment.version import __version__

MAX_NOTES = 10_000_000
MOST_CACHED = 50  # collections

Progress = Callable[[Sequence[File]], Iterable[File]]  # wraps the files that must be read


class Index(NamedTuple):
    names: list[str]  # of the tunes, in order
    tunes: Tunes
    skipped: dict[str, str]  # why each other file has no melody
    signatures: dict[str, str]


def index_of(path: Path, voice: str | None, progress: Progress) -> Index:
    identity = json.dumps([__version__, str(path.resolve()), voice]).encode()
    cache = cache_folder() / f"index-{hashlib.sha256(identity).hexdigest()[:32]}.npz"
    known = _load(cache)
    with files_at(path) as files:
        index = read_files(files, voice, progress, known)
    if index is not known:
        with suppress(OSError):  # without a cache, search is slower but no less right
            _save(index, cache)
    return index


def cache_folder() -> Path:
    return Path(os.environ.get("MELODYLAB_CACHE") or user_cache_path("melodylab", appauthor=False))


def read_files(
    files: list[File], voice: str | None, progress: Progress, known: Index | None = None
) -> Index:
    """Reads only the files that `known` lacks, or has in an older state."""
    known = known or Index([], Tunes.of([]), {}, {})
    signatures = {file.name: file.signature for file in files}
    if signatures == known.signatures:
        return known
    new = [file for file in files if known.signatures.get(file.name) != file.signature]
    names, groups, skipped = list(known.names), [known.tunes], dict(known.skipped)
    unchanged = signatures.keys() - {file.name for file in new}
    numbers = {name: number for number, name in enumerate(names) if name in unchanged}
    skipped = {name: reason for name, reason in skipped.items() if name in unchanged}

    def contents() -> Iterator[tuple[str, bytes]]:
        for file in progress(new) if new else ():
            try:
                yield file.name, file.read()
            except InputError as error:
                skipped[file.name] = str(error)
            except OSError as error:
                skipped[file.name] = f"{file.name}: it cannot be opened ({error.strerror})."
                signatures[file.name] = "try again"

    notes = 0
    for batch in parse_all(contents(), len(new), voice):
        numbers |= {name: number for number, name in enumerate(batch.names, start=len(names))}
        names += batch.names
        groups.append(batch.tunes)
        skipped.update(batch.skipped)
        if (notes := notes + len(batch.tunes.pitch)) > MAX_NOTES:
            raise InputError(f"A collection may hold up to {MAX_NOTES:,} notes. Split it.")
    names = sorted(numbers)
    tunes = Tunes.joined(groups).take(np.array([numbers[name] for name in names], int))
    return Index(names, tunes, dict(sorted(skipped.items())), signatures)


def _load(cache: Path) -> Index | None:
    try:
        with cache.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            names, skipped, signatures = json.loads(stored["files"].tobytes())
            return Index(
                names, Tunes(*(stored[f.name] for f in fields(Tunes))), skipped, signatures
            )
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, BadZipFile):
        return None  # absent or damaged: read the files again


def _save(index: Index, cache: Path) -> None:
    cache.parent.mkdir(parents=True, exist_ok=True)
    files = json.dumps([index.names, index.skipped, index.signatures]).encode()
    arrays = index.tunes.arrays()
    with NamedTemporaryFile(dir=cache.parent, prefix="index-", delete=False) as file:
        np.savez(file, files=np.frombuffer(files, np.uint8), **arrays)
    Path(file.name).replace(cache)  # in one step, as another process may be reading it
    newest_first = sorted(cache.parent.glob("index-*"), key=lambda path: -path.stat().st_mtime)
    for old in newest_first[MOST_CACHED:]:
        old.unlink()
