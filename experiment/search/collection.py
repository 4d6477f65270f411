"""Named melodies to search in."""

from collections import Counter
from collections.abc import Iterable, Mapping
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from experiment.errors import InputError
from experiment.measures.comparing import KeyLike, MeasureLike, MelodyLike, as_key, as_melody
from experiment.measures.measures import load_measure
from experiment.measures.pair import OutOfRange
from experiment.measures.tunes import Tunes
from experiment.music.archives import open_archive
from experiment.music.formats.midi.voices import parse_voice
from experiment.music.melody import Melody
from experiment.search.index import Progress, index_of, read_files
from experiment.search.sources import in_archive


class Hit(NamedTuple):
    name: str
    score: float


class Collection:
    """It never changes once made, so any number of threads may search it."""

    def __init__(self, names: Iterable[str], tunes: Tunes, skipped: Iterable[str] = ()) -> None:
        self.names = tuple(names)
        self.skipped = tuple(skipped)  # a message for each file that has no readable melody
        self._tunes = tunes
        self._numbers = {name: number for number, name in enumerate(self.names)}

    @classmethod
    def of(cls, melodies: Mapping[str, MelodyLike]) -> Self:
        """From melodies in memory, by name."""
        return cls(melodies, Tunes.of([as_melody(each) for each in melodies.values()]))._usable("")

    @classmethod
    def read(
        cls, *paths: str | PathLike[str], voice: str | None = None, progress: Progress = iter
    ) -> Self:
        """From folders and zip archives of MIDI files, through the cache.

        A tune is named by its path inside its folder or archive, and where two would then share
        a name, by its whole path.
        """
        parse_voice(voice)
        sources = {Path(path).resolve(): Path(path) for path in paths}.values()
        indexes = {path: index_of(path, voice, progress) for path in sources}
        for path, index in indexes.items():
            if not index.signatures:
                raise InputError(f"{path}: it has no MIDI files. Their names must end in .mid.")
        uses = Counter(name for index in indexes.values() for name in index.names)
        names = [
            name if uses[name] == 1 else f"{path.as_posix()}/{name}"
            for path, index in indexes.items()
            for name in index.names
        ]
        tunes = Tunes.joined(index.tunes for index in indexes.values())
        skipped = [reason for index in indexes.values() for reason in index.skipped.values()]
        return cls(names, tunes, skipped)._usable(", ".join(map(str, sources)))

    @classmethod
    def from_zip(cls, data: bytes, name: str, *, voice: str | None = None) -> Self:
        """From the bytes of a zip archive, without touching the disk."""
        parse_voice(voice)
        with open_archive(BytesIO(data), name) as archive:
            index = read_files(in_archive(archive), voice, iter)
        return cls(index.names, index.tunes, index.skipped.values())._usable(name)

    def _usable(self, source: str) -> Self:
        if not self.names:
            advice = self.skipped[0] if self.skipped else "Give MIDI files, named like tune.mid."
            raise InputError(f"{source or 'The collection'}: it has no readable melody. {advice}")
        return self

    def __len__(self) -> int:
        return len(self.names)

    def melody(self, name: str) -> Melody:
        if name not in self._numbers:
            raise InputError(f'The collection has no tune named "{name[:200]}".')
        return self._tunes.melody(self._numbers[name])

    def search(
        self,
        query: MelodyLike,
        *,
        measure: MeasureLike = "alignment",
        top: int = 10,
        key: KeyLike = None,
    ) -> list[Hit]:
        """The most similar tunes, best first. Those out of the measure's range are left out."""
        if top < 1:
            raise InputError("Ask for at least 1 tune.")
        melody, chosen = as_melody(query), load_measure(measure)
        scores = chosen.rank(melody.with_key(as_key(key)), self._tunes, top)
        best = np.argsort(-scores, kind="stable")[:top]  # NaN sorts last
        if np.isnan(scores[best[0]]):
            raise OutOfRange(f"No tune is within the range of {chosen.name}. Use another measure.")
        return [Hit(self.names[n], float(scores[n])) for n in best if not np.isnan(scores[n])]
