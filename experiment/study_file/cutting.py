"""Standards cut from a collection of tunes: at most one passage from each, chosen with a seed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest
from random import Random
from statistics import median
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from experiment.design.keys import limits
from experiment.design.keys.fields import LINE_LENGTH, Position, Section
from experiment.design.sampling import shuffled
from experiment.design.variations.scales import nearest_step
from experiment.errors import InputError
from experiment.measures.strings import edit_similarity
from experiment.music.formats.note_names import format_melody
from experiment.music.key import Key, key_fits
from experiment.music.melody import ROUNDING, Melody
from experiment.music.reading import read_tunes
from experiment.study_file.sources import CollectionFile, Source
from experiment.words import counted

PHRASE_END = 1.5  # a note this many times the tune's usual length, rest included, ends a phrase
# Melodies are alike from this share of intervals in common. In Dutch folk songs of different tune
# families, about 1 pair in 200 reaches either figure.
ALIKE_PASSAGES = 0.7
ALIKE_TUNES = 0.5
LONG_TUNE = 20  # intervals; shorter tunes share half of theirs by chance


class Cut(Section):
    """The keys that stand in place of a list of `standards` or `melodies`."""

    collection: str = Field(description="A folder, a zip archive or a file of several tunes.")
    count: int = Field(8, strict=True, ge=1, le=limits.STANDARDS, description="How many to cut.")
    length: Annotated[
        tuple[Position, Position], BeforeValidator(lambda n: (n, n) if isinstance(n, int) else n)
    ] = Field((8, 16), description="The fewest and the most notes, or one number.")
    range: int = Field(12, ge=1, description="The most semitones from lowest to highest note.")
    rhythm: Literal["any", "even", "varied"] = Field(
        "any", description='"even" takes notes of one length, and "varied" of several.'
    )
    key_fit: float = Field(
        0.6, ge=0, le=1, description="The least correlation with its key, which must fit it best."
    )
    mode: Literal["any", "major", "minor"] = Field("any", description="The mode of the tunes.")
    seed: int = Field(0, strict=True, description="Another number gives another choice.")
    voice: str | None = Field(None, description="The part to take from files that have several.")

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if not 3 <= self.length[0] <= self.length[1]:
            raise ValueError("Write `length` as the fewest and the most notes, from 3: [8, 16].")
        return self


def cut_standards(cut: Cut, source: Source) -> list[dict[str, Any]]:
    """The entries of the standards, major before minor, each with its key and its source."""
    found: list[tuple[Melody, str]] = []
    tunes, passages = _Chosen(ALIKE_TUNES, LONG_TUNE), _Chosen(ALIKE_PASSAGES)
    read, first_error = 0, ""
    with source.collection(cut.collection) as files:
        for name, tune in _in_random_order(files, cut):
            if isinstance(tune, InputError):
                first_error = first_error or f" Some could not be read, such as {tune}"
                continue
            read += 1
            for indices, passage in () if tunes.resemble(tune) else _passages(tune, cut):
                if not passages.resemble(passage):
                    found.append((passage, f"{name}, notes {indices.start + 1} to {indices.stop}"))
                    tunes.add(tune)
                    passages.add(passage)
                    break
            if len(found) == cut.count:
                break
    if len(found) < cut.count:
        raise InputError(
            f"Of {counted(read, 'tune')} in {cut.collection}, {len(found)} have such a passage "
            f"in a clear key and are unlike each other, and `count` is {cut.count}. Lower it or "
            f"`key_fit`, or widen `length`, `range`, `rhythm` or `mode`.{first_error}"
        )
    return [
        {
            "notes": format_melody(passage),
            "key": str(passage.home_key),
            "key_estimated": passage.home_key.estimated or None,
            "title": title_of(passage),
            "source": place,
        }
        for passage, place in sorted(found, key=lambda entry: entry[0].home_key.quality)
    ]


def title_of(melody: Melody) -> str | None:
    """The title that a melody's file gave it, as a study keeps it."""
    return " ".join(melody.title.split())[:LINE_LENGTH] or None


class _Chosen:
    """Melodies, to be compared by the edit distance of their intervals.

    Repeated notes are left out, because the variants of a song differ most in those.
    """

    def __init__(self, alike: float, shortest: int = 0) -> None:
        self._alike, self._shortest = alike, shortest
        self._intervals: list[str] = []

    def add(self, melody: Melody) -> None:
        self._intervals.append(_intervals(melody))

    def resemble(self, melody: Melody) -> bool:
        intervals = _intervals(melody)
        if not self._intervals or len(intervals) < self._shortest:
            return False
        return bool(edit_similarity(self._intervals, [intervals])[0] >= self._alike)


def _intervals(melody: Melody) -> str:
    return "".join(chr(1000 + b - a) for a, b in pairwise(melody.pitches) if a != b)


def _in_random_order(
    files: list[CollectionFile], cut: Cut
) -> Iterator[tuple[str, Melody | InputError]]:
    """One tune from each file, then a second from each, and so on. Files are read when needed."""
    rng, others = Random(cut.seed), []
    for name, read in shuffled(sorted(files, key=lambda file: file[0]), rng):
        tunes = shuffled(read_tunes(read(), name, voice=cut.voice), rng)
        yield from tunes[:1]
        others.append(tunes[1:])
    yield from (tune for turn in zip_longest(*others) for tune in turn if tune)


def _key_of(tune: Melody) -> Key | None:
    """The whole tune's key, or None if it uses another form of some degree more than the key's.

    A tune with more C than C# is not in B minor. One with more A# than A is in its harmonic form.
    """
    key, uses = tune.home_key, Counter(pitch % 12 for pitch in tune.pitches)
    for form in _forms(key):
        if all(n <= uses[form.pitch_at(nearest_step(form, p)) % 12] for p, n in uses.items()):
            return form
    return None


def _forms(key: Key) -> list[Key]:
    """A minor key comes with either seventh."""
    return [key, replace(key, harmonic=not key.harmonic)] if key.mode == "minor" else [key]


def _passages(tune: Melody, cut: Cut) -> Iterator[tuple[range, Melody]]:
    """Those that fit. They start a phrase or a bar, and whole phrases come first."""
    key = _key_of(tune)
    if not key or cut.mode not in ("any", key.quality) or len(tune) < cut.length[0]:
        return
    onsets = [note.onset for note in tune.notes]
    spans = [after - before for before, after in pairwise(onsets)]
    long = PHRASE_END * median(spans)
    phrases = {0, len(tune), *(index + 1 for index, span in enumerate(spans) if span > long)}
    bars = {index for index in range(1, len(tune)) if tune.bar_of(index) != tune.bar_of(index - 1)}
    edges = phrases | bars
    places = [
        range(start, start + length)
        for start in sorted(edges)
        for length in range(cut.length[0], cut.length[1] + 1)
        if start + length in edges
    ]
    places.sort(key=lambda notes: (notes.stop not in phrases, notes.start not in phrases))
    for notes in places:
        pitches, inner = tune.pitches[notes.start : notes.stop], spans[notes.start : notes.stop - 1]
        is_even = max(inner) - min(inner) < ROUNDING
        if max(pitches) - min(pitches) > cut.range or cut.rhythm == (
            "varied" if is_even else "even"
        ):
            continue
        form = next(
            (f for f in _forms(key) if all(f.step_of(p) is not None for p in pitches)), None
        )
        if form:
            passage = tune.passage(notes).with_key(form)
            fits = key_fits(passage)
            fit = fits[key.on(key.tonic, key.quality)]
            if not cut.key_fit or fit >= max(cut.key_fit, *fits.values()):
                yield notes, passage
