"""Two melodies to compare, and what relates them: a key and a transposition."""

from dataclasses import dataclass
from functools import cached_property

from experiment.errors import InputError
from experiment.measures.transposition import best_shifts, variant_shift
from experiment.measures.tunes import Tunes
from experiment.music.key import Key, estimate_key
from experiment.music.melody import Melody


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
        return self.key or estimate_key(self.standard)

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
