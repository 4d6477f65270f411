"""Many melody files to packed tunes, on several cores where that pays."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from experiment.errors import InputError
from experiment.measures.tunes import Tunes
from experiment.music.reading import read_tunes
from experiment.music.voices import VoiceNeeded

BATCH = 100  # files
FILES_FOR_A_WORKER = 1000  # fewer are read before it has started
MOST_WORKERS = 8


class Contents(NamedTuple):
    """What one file was found to hold."""

    names: list[str]  # of its tunes
    skipped: list[str]  # why the file, or each other tune in it, could not be read
    needs_voice: bool = False  # True if choosing a voice would mend one of those


class Batch(NamedTuple):
    """Some files by name, and all their tunes in the same order."""

    files: dict[str, Contents]
    tunes: Tunes


def parse_all(files: Iterator[tuple[str, bytes]], count: int, voice: str | None) -> Iterable[Batch]:
    """`files` gives up to `count` names with their bytes, and is drawn on only as needed."""
    batches = iter(lambda: list(islice(files, BATCH)), [])
    if count < 2 * FILES_FOR_A_WORKER:
        return (_parse(batch, voice) for batch in batches)
    from joblib import Parallel, cpu_count, delayed

    workers = min(cpu_count(), count // FILES_FOR_A_WORKER, MOST_WORKERS)
    in_parallel = Parallel(workers, return_as="generator", batch_size=1)
    parsed: Iterable[Batch] = in_parallel(delayed(_parse)(batch, voice) for batch in batches)
    return parsed


def _parse(files: list[tuple[str, bytes]], voice: str | None) -> Batch:
    contents, melodies = {}, []
    for file, data in files:
        names, errors = [], []
        for name, tune in read_tunes(data, file, voice=voice):
            if isinstance(tune, InputError):
                errors.append(tune)
            else:
                names.append(name)
                melodies.append(tune)
        needs_voice = any(isinstance(error, VoiceNeeded) for error in errors)
        contents[file] = Contents(names, list(map(str, errors)), needs_voice)
    return Batch(contents, Tunes.of(melodies))
