"""Named melodies to search in, and to compare with one another."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from experiment.errors import InputError
from experiment.measures.comparing import KeyLike, MelodyLike, as_key, as_melody, as_pair
from experiment.measures.loading import MeasureLike, load_measure
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.passages import Passage, SharedPassage, by_chance, find_passages
from experiment.measures.table import RECOMMENDED
from experiment.measures.tunes import Floats, Tunes
from experiment.music.archives import open_archive
from experiment.music.formats.table import FORMATS
from experiment.music.melody import Melody
from experiment.music.voices import parse_voice
from experiment.search import matrix
from experiment.search.index import Progress, index_of, read_files
from experiment.search.parsing import Contents
from experiment.search.sources import in_archive
from experiment.words import counted, listed

HOLDS = 0.8  # of a shared passage's score: a tune that matches it this well holds it too
NEARLY_HOLDS = 0.5  # and this well, in part or with changes


class Hit(NamedTuple):
    """A tune that a search found."""

    name: str
    score: float


class Standing(NamedTuple):
    """How a pair's score stands among those of its two melodies with the tunes of a collection."""

    percentile: float
    rivals: int  # tunes that score at least as high with either melody


class Collection:
    """Named melodies. Make one with `read`, `of` or `from_zip`.

    It never changes once made, so any number of threads may search it.

    Attributes:
        names: The name of each tune.
        skipped: A message for each file or tune that could not be read.
        needs_voice: Whether one of those could be read if a voice were chosen.
    """

    def __init__(self, names: Iterable[str], tunes: Tunes, files: Iterable[Contents] = ()) -> None:
        files = list(files)
        self.names = tuple(names)
        self.skipped = tuple(reason for file in files for reason in file.skipped)
        self.needs_voice = any(file.needs_voice for file in files)
        self._tunes = tunes
        self._numbers = {name: number for number, name in enumerate(self.names)}

    @classmethod
    def of(cls, melodies: Mapping[str, MelodyLike]) -> Self:
        """A collection of melodies in memory, by name.

        Raises:
            InputError: If there is none, or one cannot be read.

        >>> Collection.of({"up": "C4 D4 E4", "down": "E4 D4 C4"})
        <Collection of 2 tunes>
        """
        return cls(melodies, Tunes.of([as_melody(each) for each in melodies.values()]))._usable("")

    @classmethod
    def read(
        cls, *paths: str | PathLike[str], voice: str | None = None, progress: Progress = iter
    ) -> Self:
        """Read a collection from disk. Only files that have changed since the last time are read.

        Args:
            paths: Folders, zip archives, or files of one or several tunes.
            voice: The line to take from each file, as for `load_melody`.
            progress: Wraps the list of files that must be read, as `tqdm` does.

        Returns:
            The collection. A tune is named by its path inside its folder or archive, as in
            "book.abc#7", and by its whole path if two would otherwise share a name.

        Raises:
            InputError: If a path has no melody files, or no tune can be read.

        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     _ = Path(folder, "book.abc").write_text("X:1\\nK:G\\nGABc\\n\\nX:2\\nK:D\\ndcBA\\n")
        ...     Collection.read(folder).names
        ('book.abc#1', 'book.abc#2')
        """
        parse_voice(voice)
        sources = {Path(path).resolve(): Path(path) for path in paths}.values()
        indexes = {path: index_of(path, voice, progress) for path in sources}
        for path, index in indexes.items():
            if not index.files:
                raise InputError(f"{path}: it has no melody files. {_file_advice()}")
        uses = Counter(name for index in indexes.values() for name in index.names)
        names = [
            name if uses[name] == 1 else f"{path.as_posix()}/{name}"
            for path, index in indexes.items()
            for name in index.names
        ]
        tunes = Tunes.joined(index.tunes for index in indexes.values())
        files = [file for index in indexes.values() for file in index.files.values()]
        return cls(names, tunes, files)._usable(", ".join(map(str, sources)))

    @classmethod
    def from_zip(cls, data: bytes, name: str, *, voice: str | None = None) -> Self:
        """Like `read`, but from the bytes of a zip archive. `name` is for messages."""
        parse_voice(voice)
        with open_archive(BytesIO(data), name) as archive:
            index = read_files(in_archive(archive), voice, iter)
        return cls(index.names, index.tunes, index.files.values())._usable(name)

    def _usable(self, source: str) -> Self:
        if not self.names:
            advice = self.skipped[0] if self.skipped else _file_advice()
            raise InputError(f"{source or 'The collection'}: it has no readable melody. {advice}")
        return self

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Collection of {counted(len(self), 'tune')}>"

    @cached_property
    def titles(self) -> dict[str, str]:
        """By each tune's name, the title that its file gave it, or ""."""
        return dict(zip(self.names, self._tunes.titles(), strict=True))

    def melody(self, name: str) -> Melody:
        """The tune with this name. Raises InputError if there is none."""
        if name not in self._numbers:
            raise InputError(f'The collection has no tune named "{name[:200]}".')
        return self._tunes.melody(self._numbers[name])

    def search(
        self,
        query: MelodyLike,
        *,
        measure: MeasureLike = RECOMMENDED,
        top: int = 10,
        key: KeyLike = None,
    ) -> list[Hit]:
        """Find the tunes most similar to a whole melody or to an excerpt.

        Args:
            query: The melody to look for.
            measure: What to rank by. "passage" ranks by the best shared passage.
            top: The most hits to return.
            key: The query's key, if its own is wrong.

        Returns:
            Hits with `name` and `score`, best first. Tunes out of the measure's range are left out.

        Raises:
            OutOfRange: If the measure applies to none of the tunes.

        >>> tunes = Collection.of({"up": "C4 D4 E4 G4:1", "down": "G4 E4 D4 C4:1"})
        >>> tunes.search("D4 E4 F#4 A4:1", top=1)
        [Hit(name='up', score=1.0)]
        """
        if top < 1:
            raise InputError("Ask for at least 1 tune.")
        melody, chosen = as_melody(query).with_key(as_key(key)), load_measure(measure)
        scores = chosen.rank(melody, self._tunes, top)
        best = np.argsort(-scores, kind="stable")[:top]  # NaN sorts last
        if np.isnan(scores[best[0]]):
            raise OutOfRange(f"No tune is within the range of {chosen.name}. {chosen.limits}")
        return [Hit(self.names[n], float(scores[n])) for n in best if not np.isnan(scores[n])]

    def passage(self, query: MelodyLike, name: str) -> Passage | None:
        """The passage in which a tune best matches the query, or None if no interval is shared.

        >>> tunes = Collection.of({"scale": "C4 C4 C4 C4 C4 C4 C4 C4 C4 D4 E4 F4 G4"})
        >>> passage = tunes.passage("G4 A4 B4 C5", "scale")
        >>> passage.comparison, passage.comparison_bars
        (range(8, 12), (2, 2))
        """
        found = find_passages(Pair(as_melody(query), self.melody(name)), most=1, weak=True)
        return found[0] if found else None

    def matrix(
        self, measure: MeasureLike = RECOMMENDED, *, progress: matrix.Progress = iter
    ) -> Floats:
        """The similarity of every pair of tunes.

        Args:
            measure: What to compare by. If the order of two melodies matters to it, each cell is
                the mean of both orders.
            progress: Wraps the list of rows, as `tqdm` does.

        Returns:
            A symmetric numpy array in the order of `names`, with NaN for any pair that the measure
            does not apply to.

        Raises:
            InputError: If the collection has over 5,000 tunes or 500,000 notes.

        >>> Collection.of({"a": "C4 D4 E4 F4 G4", "b": "C4 D4 E4 F4 A4"}).matrix("interval-edit")
        array([[1.  , 0.75],
               [0.75, 1.  ]])
        """
        return matrix.similarities(load_measure(measure), self._tunes, progress)

    def percentile(
        self, standard: MelodyLike, comparison: MelodyLike, *, measure: MeasureLike = RECOMMENDED
    ) -> float:
        """How unusual a pair's similarity is in this collection.

        Returns:
            The percentage of lower scores, when each of the two melodies is compared with every
            tune. A tie counts as half, and copies of the two melodies are left out.

        Raises:
            OutOfRange: If the measure does not apply to the pair, or to any of the other tunes.

        >>> tunes = Collection.of({"down": "G4 F4 E4 D4 C4", "leaps": "C4 G4 D4 A4 E4"})
        >>> tunes.percentile("C4 D4 E4 F4 G4", "C4 D4 E4 F4 A4")
        100.0
        """
        return self.standing(standard, comparison, measure=measure).percentile

    def standing(
        self, standard: MelodyLike, comparison: MelodyLike, *, measure: MeasureLike = RECOMMENDED
    ) -> Standing:
        """The pair's `percentile`, and its `rivals`: the number of tunes that score as high."""
        pair, chosen = as_pair(standard, comparison), load_measure(measure)
        similarity, others = chosen.compare(pair).similarity, self._others(pair)
        melodies = pair.standard, pair.comparison
        scores = np.array([chosen.score(each, self._tunes)[0][others] for each in melodies])
        if np.isnan(scores).all():
            raise OutOfRange(f"No other tune is within the range of {chosen.name}.")
        leads = np.sign((similarity - scores).round(9))
        return Standing(float(50 * (1 + np.nanmean(leads))), int((leads <= 0).any(axis=0).sum()))

    def holders(
        self,
        standard: MelodyLike,
        comparison: MelodyLike,
        passage: Passage,
        *,
        nearly: bool = False,
    ) -> list[str]:
        """The other tunes that hold a passage of a pair too. If many do, it is a stock phrase.

        Args:
            standard, comparison: The pair. Copies of these two are left out.
            passage: One of those that `passages` found in the pair.
            nearly: Also count tunes that hold it in part, or with a few notes changed.

        Returns:
            Their names, with the best match first.

        >>> from experiment.measures.comparing import passages
        >>> pair = "C4 D4 E4 F4 G4 A4 B4 G3", "A4 C4 D4 E4 F4 G4 A4 B4"
        >>> tunes = Collection.of({"scale": "D4 E4 F#4 G4 A4 B4 C#5 D5", "triad": "C4 E4 G4 C5"})
        >>> tunes.holders(*pair, passages(*pair)[0])
        ['scale']
        """
        pair = as_pair(standard, comparison)
        forms = pair.standard.passage(passage.standard), pair.comparison.passage(passage.comparison)
        scores = np.maximum(*(SharedPassage().score(form, self._tunes)[0] for form in forms))
        holds = scores >= HOLDS * passage.score
        if nearly:
            chance = by_chance(len(passage.standard), self._tunes.counts)
            holds |= scores >= np.maximum(NEARLY_HOLDS * passage.score, chance)
        numbers = np.flatnonzero(holds & self._others(pair))
        return [self.names[n] for n in numbers[np.argsort(-scores[numbers], kind="stable")]]

    def _others(self, pair: Pair) -> np.ndarray:
        """For each tune, whether its notes differ from those of both melodies."""
        others = np.ones(len(self), bool)
        for melody in pair.standard, pair.comparison:
            for number in np.flatnonzero(self._tunes.counts == len(melody)).tolist():
                if tuple(self._tunes.pitch[self._tunes.span(number)].tolist()) == melody.pitches:
                    others[number] &= self._tunes.melody(number).notes != melody.notes
        return others


def _file_advice() -> str:
    return f"Give files that end in {listed((each.suffixes[0] for each in FORMATS), 'or')}."
