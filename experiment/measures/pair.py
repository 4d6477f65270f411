"""Two melodies to compare, and what relates them: a key and a transposition."""

from dataclasses import dataclass
from functools import cached_property

from experiment.errors import InputError
from experiment.measures.transposition import best_shifts, variant_shift
from experiment.measures.tunes import Tunes
from experiment.music.key import Key
from experiment.music.melody import Melody

MAX_CELLS = 25_000_000  # the product of the numbers of notes in a pair that is aligned


class OutOfRange(InputError):
    """A measure or predictor does not apply to a pair. The message gives the reason."""


@dataclass(frozen=True)
class Pair:
    """`comparison` is as heard. `key` is the standard's. What is None is worked out."""

    standard: Melody
    comparison: Melody
    key: Key | None = None
    transposition: int | None = None

    @cached_property
    def home_key(self) -> Key:
        """The standard's key: the one given here, or its own, or else an estimate."""
        return self.key or self.standard.home_key

    @cached_property
    def comparison_key(self) -> Key:
        """The comparison's stated key; for a variant, the standard's moved; or an estimate."""
        own = self.comparison.key
        if self.variant_shift is None or (own and not own.estimated):
            return self.comparison.home_key
        return self.home_key.transposed(self.variant_shift)

    @cached_property
    def variant_shift(self) -> int | None:
        """The transposition, if it is given or at least half of the notes show it one by one."""
        if self.transposition is not None:
            return self.transposition
        return variant_shift(self.standard.pitches, self.comparison.pitches)

    @cached_property
    def shift(self) -> int:
        """Semitones from the standard to the comparison: for other tunes, by shared pitches."""
        if self.variant_shift is not None:
            return self.variant_shift
        return int(best_shifts(self.standard, Tunes.of([self.comparison]))[0])


def check_size(pair: Pair) -> None:
    """Raise OutOfRange if the pair would take too long to align."""
    if len(pair.standard) * len(pair.comparison) > MAX_CELLS:
        raise OutOfRange("Melodies of over 5,000 notes each are too long to align. Use excerpts.")
