"""Many MIDI files to packed tunes, on several cores where that pays."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from experiment.errors import InputError
from experiment.measures.tunes import Tunes
from experiment.music.reading import melody_from_midi

BATCH = 100  # files
FILES_FOR_A_WORKER = 1000  # fewer are read before it has started
MOST_WORKERS = 8


class Batch(NamedTuple):
    names: list[str]  # of the tunes, in order
    tunes: Tunes
    skipped: dict[str, str]  # why each other file has no melody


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
    melodies, skipped = {}, {}
    for name, data in files:
        try:
            melodies[name] = melody_from_midi(data, name, voice=voice)
        except InputError as error:
            skipped[name] = str(error)
    return Batch(list(melodies), Tunes.of(list(melodies.values())), skipped)
