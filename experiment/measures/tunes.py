"""Many melodies packed into arrays, so that a measure can score them all at once."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from experiment.music.key import Key
from experiment.music.melody import Barring, Melody, Note
from experiment.music.spelling import Spelling

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Scores = tuple[Floats, dict[str, Floats]]  # similarity and parts of each tune; NaN out of range
Derived = TypeVar("Derived")

UNSTATED = -128  # in place of a spelling


@dataclass(eq=False)
class Tunes:
    """The first four arrays have a row for each note, tune after tune; the rest, for each tune."""

    pitch: Integers
    onset: Floats
    duration: Floats
    fifths: Integers  # each spelling's place on the line of fifths
    counts: Integers  # of notes
    metres: Integers
    details: NDArray[np.object_]  # its key, title and barring, as JSON

    def __post_init__(self) -> None:
        self.starts: Integers = np.concatenate(([0], np.cumsum(self.counts)))
        self._derived: dict[object, Any] = {}

    @classmethod
    def of(cls, melodies: Sequence[Melody]) -> Self:
        """Pack melodies. Their remarks and warnings are not kept."""
        values = chain.from_iterable(chain.from_iterable(melody.notes for melody in melodies))
        pitch, onset, duration = np.fromiter(values, float).reshape(-1, 3).T
        spellings = chain.from_iterable(m.spellings or [None] * len(m) for m in melodies)
        return cls(
            pitch.astype(np.int16),
            onset.copy(),
            duration.copy(),
            np.array([each.fifths if each else UNSTATED for each in spellings], np.int8),
            np.array([len(melody) for melody in melodies], np.int64),
            np.array([melody.metre for melody in melodies], np.int16).reshape(-1, 2),
            np.array([_details(melody) for melody in melodies], object),
        )

    @classmethod
    def joined(cls, groups: Iterable[Self]) -> Self:
        """The tunes of all the groups, in order."""
        arrays = [group.arrays().values() for group in list(groups) or [cls.of([])]]
        return cls(*map(np.concatenate, zip(*arrays, strict=True)))

    def arrays(self) -> dict[str, Any]:
        """Everything that it holds. `Tunes(**arrays)` is a copy."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, numbers: Integers) -> Self:
        """The tunes with these numbers, in that order."""
        notes, arrays = runs(self.starts[numbers], self.counts[numbers]), [*self.arrays().values()]
        return type(self)(*(a[notes] for a in arrays[:4]), *(a[numbers] for a in arrays[4:]))

    def span(self, number: int) -> slice:
        """The rows of one tune's notes."""
        return slice(self.starts[number], self.starts[number + 1])

    def key(self, number: int) -> Key | None:
        """The key that one tune came with, if any."""
        name, estimated, *_ = json.loads(self.details[number])
        return replace(Key.parse(name), estimated=estimated) if name else None

    def melody(self, number: int) -> Melody:
        """Unpack one tune."""
        span = self.span(number)
        columns = (array[span].tolist() for array in (self.pitch, self.onset, self.duration))
        beats, unit = self.metres[number].tolist()
        *_, title, first_bar, changes = json.loads(self.details[number])
        fifths = self.fifths[span].tolist()
        spellings = tuple(None if n == UNSTATED else Spelling.from_fifths(n) for n in fifths)
        return Melody(
            tuple(map(Note, *columns)),
            (beats, unit),
            self.key(number),
            spellings if any(spellings) else None,
            first_bar,
            tuple(Barring(start, tuple(metre), bar) for start, metre, bar in changes),
            title=title,
        )

    def titles(self) -> list[str]:
        """Each tune's title, or ""."""
        return [json.loads(details)[2] for details in self.details]

    def melodies(self) -> list[Melody]:
        """Unpack every tune."""
        return [self.melody(number) for number in range(len(self))]

    def owners(self) -> Integers:
        """The tune that each note belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    def intervals(self) -> Integers:
        """The semitones into each note from the one before, and 0 into a tune's first note."""
        intervals = np.diff(self.pitch.astype(int), prepend=0)
        intervals[self.starts[:-1]] = 0
        return intervals

    def lengths(self) -> Floats:
        """The time from each onset to the next, and the duration of a tune's last note."""
        lengths, lasts = np.diff(self.onset, append=0), self.starts[1:] - 1
        lengths[lasts] = self.duration[lasts]
        return lengths

    def times(self) -> Floats:
        """Each onset, counted from the first of its tune."""
        return self.onset - np.repeat(self.onset[self.starts[:-1]], self.counts)

    def derived(self, prepare: Callable[[Self], Derived]) -> Derived:
        """What a measure works out once for all queries. Threads at worst repeat the work."""
        if prepare not in self._derived:
            self._derived[prepare] = prepare(self)
        result: Derived = self._derived[prepare]
        return result


def _details(melody: Melody) -> str:
    key = [str(melody.key), melody.key.estimated] if melody.key else [None, None]
    return json.dumps([*key, melody.title, melody.first_bar, melody.changes])


def runs(starts: Integers, counts: Integers) -> Integers:
    """Each start, counted up as often as its count says: [5, 0], [2, 3] gives 5 6 0 1 2."""
    indices: Integers = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return indices + np.arange(len(indices))
