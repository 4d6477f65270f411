"""Standards cut from a collection of tunes: at most one passage from each, chosen with a seed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest
from random import Random
from statistics import median
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from experiment.design import limits
from experiment.design.keys.fields import Position
from experiment.design.materials.items import shape
from experiment.design.sampling import shuffled
from experiment.design.section import Section
from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.key import key_fits
from experiment.music.melody import ROUNDING, Melody
from experiment.music.reading import read_tunes
from experiment.study_file.sources import CollectionFile, Source
from experiment.words import counted

PHRASE_END = 1.5  # a note this many times the tune's usual length, rest included, ends a phrase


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
    found: dict[object, tuple[Melody, str]] = {}
    read, first_error = 0, ""
    with source.collection(cut.collection) as files:
        for name, tune in _in_random_order(files, cut):
            if isinstance(tune, InputError):
                first_error = first_error or f" Some could not be read, such as {tune}"
                continue
            read += 1
            for indices, passage in _passages(tune, cut):
                if shape(passage) not in found:
                    place = f"{name}, notes {indices.start + 1} to {indices.stop}"
                    found[shape(passage)] = passage, place
                    break
            if len(found) == cut.count:
                break
    if len(found) < cut.count:
        raise InputError(
            f"Of {counted(read, 'tune')} in {cut.collection}, {len(found)} have such a passage, "
            f"and `count` is {cut.count}. Lower it or `key_fit`, or widen `length`, `range`, "
            f"`rhythm` or `mode`.{first_error}"
        )
    chosen = sorted(found.values(), key=lambda entry: entry[0].home_key.quality)
    return [
        {"notes": format_melody(passage), "key": str(passage.home_key), "source": place}
        for passage, place in chosen
    ]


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


def _passages(tune: Melody, cut: Cut) -> Iterator[tuple[range, Melody]]:
    """Those that fit. They start a phrase or a bar, and whole phrases come first."""
    key = tune.home_key
    if cut.mode not in ("any", key.quality) or len(tune) < cut.length[0]:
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
    forms = [key, replace(key, harmonic=True)] if key.mode == "minor" else [key]
    for notes in places:
        pitches, inner = tune.pitches[notes.start : notes.stop], spans[notes.start : notes.stop - 1]
        is_even = max(inner) - min(inner) < ROUNDING
        if max(pitches) - min(pitches) > cut.range or cut.rhythm == (
            "varied" if is_even else "even"
        ):
            continue
        form = next((f for f in forms if all(f.step_of(p) is not None for p in pitches)), None)
        if form:
            passage = tune.passage(notes).with_key(form)
            fits = key_fits(passage)
            fit = fits[key.on(key.tonic, key.quality)]
            if not cut.key_fit or fit >= max(cut.key_fit, *fits.values()):
                yield notes, passage
