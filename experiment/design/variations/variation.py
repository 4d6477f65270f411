"""What every kind of variation has in common, and how a standard's variants are sampled."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice, product
from math import comb
from random import Random
from typing import ClassVar, NamedTuple

from pydantic import Field

from experiment.design.keys import limits
from experiment.design.keys.fields import Positions, Section
from experiment.design.sampling import pick, shuffled
from experiment.music.melody import Melody

CANDIDATES = 8  # looked at for each variant of a sample
DRAWS = 20  # for each candidate, before a standard is taken to allow no more


class Edit(NamedTuple):
    """One change to a standard. The kind of variation says what its size is a number of."""

    position: int  # the note, counted from 1
    size: int


Edits = tuple[Edit, ...]


class Variant(NamedTuple):
    """A changed melody, with the indices of the notes to mark in its notation."""

    melody: Melody
    marked: tuple[int, ...]


class Variation(Section):
    """A way to change a standard. A subclass's fields are its keys in the study file.

    A variant is made of edits at different positions. A subclass gives their `sizes`, says which
    edits it `allows`, and can `apply` them.
    """

    size_unit: ClassVar[str]  # for the codebook

    kind: str = Field(description="The kind of variation.")
    positions: Positions | None = Field(None, description="The notes to change, for this kind.")
    changes: Positions | None = Field(None, description="Changes in a variant, for this kind.")
    variants: int | None = Field(
        None, strict=True, ge=1, le=limits.STIMULI, description="Variants of this kind."
    )

    @property
    @abstractmethod
    def sizes(self) -> tuple[int, ...]:
        """The sizes that an edit may have."""

    @abstractmethod
    def allows(self, standard: Melody, edits: Edits) -> bool:
        """Whether these edits make a variant of this kind."""

    @abstractmethod
    def apply(self, standard: Melody, edits: Edits) -> Variant:
        """Make the variant. The standard has its key."""

    def describe(self, edit: Edit) -> str:
        """An edit as it stands in a variant's name."""
        return f"note{edit.position}_{'up' if edit.size > 0 else 'down'}{abs(edit.size)}"

    def name(self, edits: Edits) -> str:
        """The variant's name, which the tables show."""
        return "_".join([self.kind, *map(self.describe, edits)])

    def problem(self, standard: Melody, position: int) -> str | None:
        """Why a note that the study file asks for cannot be changed, if that is a mistake."""
        return None

    def counts(self) -> dict[int, int]:
        """For each number of edits, the most variants that there can be. It makes none."""
        counts = {edits: self._possible(edits) for edits in self.changes or ()}
        if self.variants is not None:
            left = self.variants
            for done, edits in enumerate(sorted(counts, key=counts.__getitem__)):
                counts[edits] = min(counts[edits], left // (len(counts) - done))
                left -= counts[edits]
        return counts

    def sample(self, standard: Melody, rng: Random) -> Iterator[Edits]:
        """The edits of each variant: all, or a sample that is the same for the same generator."""
        for edits, count in self.counts().items():
            yield from sorted(_spread(self._candidates(standard, edits, count, rng), count))

    def _possible(self, edits: int) -> int:
        return comb(len(self.positions or ()), edits) * int(len(self.sizes) ** edits)

    def _candidates(self, standard: Melody, edits: int, count: int, rng: Random) -> list[Edits]:
        positions, wanted = self.positions or (), CANDIDATES * count
        if self._possible(edits) <= 2 * wanted:
            everything = (
                tuple(map(Edit, places, sizes))
                for places in combinations(positions, edits)
                for sizes in product(self.sizes, repeat=edits)
            )
            return [each for each in shuffled(everything, rng) if self.allows(standard, each)]

        def draws() -> Iterator[Edits]:
            seen = set()
            for _ in range(DRAWS * wanted):
                free = list(positions)
                places = sorted(free.pop(int(rng.random() * len(free))) for _ in range(edits))
                drawn = tuple(Edit(place, pick(self.sizes, rng)) for place in places)
                if drawn not in seen and self.allows(standard, drawn):
                    yield drawn
                seen.add(drawn)

        return list(islice(draws(), wanted))


def _spread(candidates: list[Edits], count: int) -> Iterator[Edits]:
    """Of a few candidates at a time, take the one whose positions and sizes are least used."""
    positions: Counter[int] = Counter()
    sizes: Counter[int] = Counter()
    for turn in range(min(count, len(candidates))):
        best = min(
            candidates[turn::count],
            key=lambda edits: sum(positions[position] + sizes[size] for position, size in edits),
        )
        positions.update(edit.position for edit in best)
        sizes.update(edit.size for edit in best)
        yield best
