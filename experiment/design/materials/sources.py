"""The pairs that a study file gives or implies, from which each task makes its trials."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from itertools import combinations
from random import Random
from typing import TYPE_CHECKING, Literal

from experiment.design.keys.entries import ListedPair, MelodyEntry, Standard
from experiment.design.keys.fields import LabelValue
from experiment.design.materials.items import Item, Tune, transposition_name
from experiment.measures.pair import Pair
from experiment.music.key import Key
from experiment.music.melody import Melody

if TYPE_CHECKING:
    from experiment.design.study import Study

MOST_EDITS_NAMED = 8  # a variant with more gets a short name, which fits a file


class Sources:
    """A study's `standards`, `pairs` and `melodies`, as tunes and as items of two tunes."""

    def __init__(self, study: "Study") -> None:
        self.study = study
        self._numbers: dict[tuple[Melody, Key], int] = {}
        counts: Counter[str] = Counter()
        for melody in map(study.standard_of, study.entries):
            if (melody, melody.home_key) not in self._numbers:
                counts[melody.home_key.quality] += 1
                self._numbers[melody, melody.home_key] = counts[melody.home_key.quality]

    @cached_property
    def melodies(self) -> list[Tune]:
        """The study's `melodies`."""
        return [
            Tune(entry.name or f"melody{number}", self.study.standard_of(entry), labels=_own(entry))
            for number, entry in enumerate(self.study.melodies, start=1)
        ]

    @cached_property
    def variants(self) -> list[list[Tune]]:
        """The variants of each of the study's `standards`, in its own key."""
        return [self._variants_of(entry, place) for place, entry in enumerate(self.study.standards)]

    @cached_property
    def listed(self) -> list[Pair]:
        """The study's `pairs`."""
        return list(map(self.study.pair, self.study.pairs))

    @cached_property
    def estimated_keys(self) -> list[str]:
        """The names of the standards whose key nobody stated."""
        entries = (each for each in self.study.entries if each.key_estimated or not each.key)
        return list(dict.fromkeys(self.numbered(self.study.standard_of(e))[0] for e in entries))

    def pairs(self) -> Iterator[Item]:
        """Each standard with each of its variants in each transposition, then the listed pairs."""
        for standard, variants in zip(self.study.standards, self.variants, strict=True):
            yield from self._with_variants(standard, variants)
        yield from self._listed(self.study.pairs, self.listed, "main")

    def practice_pairs(self) -> Iterator[Item]:
        """The study's `practice_pairs`."""
        entries = self.study.practice_pairs
        return self._listed(entries, map(self.study.pair, entries), "practice")

    def melody_pairs(self) -> Iterator[Item]:
        """Every pair of `melodies`. Each melody is the standard in about half of its pairs."""
        for first, second in combinations(range(len(self.melodies)), 2):
            yield self.of_melodies(*((first, second) if (first + second) % 2 else (second, first)))

    def of_melodies(self, *indices: int) -> Item:
        """The item that plays these of `melodies`."""
        tunes = tuple(self.melodies[index] for index in indices)
        name = "melodies_" + "_".join(str(index + 1) for index in indices)
        group, number = self.numbered(tunes[0].melody)
        return Item(name, tunes, group, name, number, listed=True)

    def numbered(self, standard: Melody) -> tuple[str, int]:
        """A standard's name, such as "major2", and its number among those of its mode."""
        number = self._numbers[standard, standard.home_key]
        return f"{standard.home_key.quality}{number}", number

    def _variants_of(self, entry: Standard, place: int) -> list[Tune]:
        melody = self.study.standard_of(entry)
        variants: dict[tuple[str, Melody], Tune] = {}
        for variation in self.study.variations_of(entry):
            for edits in variation.sample(melody, Random(place)):
                (varied, marked), sizes = (
                    variation.apply(melody, edits),
                    tuple(e.size for e in edits),
                )
                tune = Tune(variation.name(edits), varied, variation.kind, marked, sizes)
                # Two edits may give one melody, as when either of two equal notes is left out.
                variants.setdefault((tune.kind, varied), tune)
        return list(variants.values())

    def _with_variants(self, entry: Standard, variants: list[Tune]) -> Iterator[Item]:
        melody = self.study.standard_of(entry)
        group, number = self.numbered(melody)
        standard, labels = Tune(group, melody), _own(entry, "standard_")
        for variant in variants:
            is_long = len(variant.sizes) > MOST_EDITS_NAMED
            short = f"variant{_digest(variant.name)}" if is_long else variant.name
            for shift in self.study.transpositions:
                tunes = standard, replace(variant, melody=variant.melody.transposed(shift))
                name = f"{group}_{short}_{transposition_name(shift)}"
                yield Item(name, tunes, group, variant.name, number, shift, labels=labels)

    def _listed(
        self,
        entries: tuple[ListedPair, ...],
        pairs: Iterable[Pair],
        role: Literal["main", "practice"],
    ) -> Iterator[Item]:
        standards: dict[tuple[str, str | None], Tune] = {}
        practised: dict[Melody, str] = {}
        for place, (entry, pair) in enumerate(zip(entries, pairs, strict=True), start=1):
            name, labels = f"{'pair' if role == 'main' else role}{place}", dict(entry.labels)
            number: int | None = None
            if role == "main":
                group, number = self.numbered(pair.standard)
            else:
                group = practised.setdefault(pair.standard, name)
            comparison = Tune(
                name,
                pair.comparison.with_key(pair.home_key.transposed(pair.shift)),
                kind=str(labels.pop("kind", "different")),
                marked=_changed(pair.standard, pair.comparison, pair.shift),
            )
            standard = standards.setdefault((entry.standard, entry.key), Tune(group, pair.standard))
            tunes = standard, comparison
            yield Item(name, tunes, group, name, number, pair.shift, True, role, labels=labels)


def _own(entry: MelodyEntry, prefix: str = "") -> dict[str, LabelValue]:
    title = None if entry.title == getattr(entry, "name", None) else entry.title
    known = {f"{prefix}source": entry.source, f"{prefix}title": title}
    return {name: text for name, text in known.items() if text} | entry.labels


def _changed(standard: Melody, comparison: Melody, shift: int) -> tuple[int, ...]:
    """The indices of the notes that differ, transposition aside. None if the lengths differ."""
    old, new = standard.pitches, comparison.pitches
    if len(old) != len(new):
        return ()
    return tuple(index for index in range(len(old)) if old[index] + shift != new[index])


def _digest(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:12]
