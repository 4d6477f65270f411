"""Many melodies packed into arrays, so that a measure can score them all at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from experiment.music.melody import Melody, Note

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Scores = tuple[Floats, dict[str, Floats]]  # similarity and parts of each tune; NaN out of range
Derived = TypeVar("Derived")

ARRAYS = ("pitch", "onset", "duration", "counts", "metres")


@dataclass(eq=False)
class Tunes:
    pitch: Integers  # of every note, tune after tune
    onset: Floats
    duration: Floats
    counts: Integers  # of notes in each tune
    metres: Integers

    def __post_init__(self) -> None:
        self.starts: Integers = np.concatenate(([0], np.cumsum(self.counts)))
        self._derived: dict[object, Any] = {}

    @classmethod
    def of(cls, melodies: Sequence[Melody]) -> Self:
        values = (value for melody in melodies for note in melody.notes for value in note)
        pitch, onset, duration = np.fromiter(values, float).reshape(-1, 3).T
        return cls(
            pitch.astype(np.int16),
            onset.copy(),
            duration.copy(),
            np.array([len(melody) for melody in melodies], np.int64),
            np.array([melody.metre for melody in melodies], np.int16).reshape(-1, 2),
        )

    @classmethod
    def joined(cls, groups: Iterable[Self]) -> Self:
        groups = list(groups) or [cls.of([])]
        return cls(*(np.concatenate([getattr(g, name) for g in groups]) for name in ARRAYS))

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, numbers: Integers) -> Self:
        notes = runs(self.starts[numbers], self.counts[numbers])
        return type(self)(
            self.pitch[notes],
            self.onset[notes],
            self.duration[notes],
            self.counts[numbers],
            self.metres[numbers],
        )

    def span(self, number: int) -> slice:
        return slice(self.starts[number], self.starts[number + 1])

    def melody(self, number: int) -> Melody:
        span = self.span(number)
        columns = (array[span].tolist() for array in (self.pitch, self.onset, self.duration))
        beats, unit = self.metres[number].tolist()
        return Melody(tuple(map(Note, *columns)), (beats, unit))

    def melodies(self) -> list[Melody]:
        return [self.melody(number) for number in range(len(self))]

    def owners(self) -> Integers:
        """The tune that each note belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    def derived(self, prepare: Callable[[Self], Derived]) -> Derived:
        """What a measure works out once for all queries. Threads at worst repeat the work."""
        if prepare not in self._derived:
            self._derived[prepare] = prepare(self)
        result: Derived = self._derived[prepare]
        return result


def runs(starts: Integers, counts: Integers) -> Integers:
    """Each start, counted up as often as its count says: [5, 0], [2, 3] gives 5 6 0 1 2."""
    indices: Integers = np.repeat(starts - (np.cumsum(counts) - counts), counts)
    return indices + np.arange(len(indices))
