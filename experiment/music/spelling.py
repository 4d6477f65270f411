"""Pitch names such as Eb or F#, without octave."""

from typing import NamedTuple, Self

LETTERS = "CDEFGAB"
NATURALS = (0, 2, 4, 5, 7, 9, 11)
PATTERN = r"[A-G](?:[b♭]{1,2}|[#♯]{1,2}|♮)?"  # match it ignoring case
_ALTERATIONS = {"b": -1, "♭": -1, "#": 1, "♯": 1, "♮": 0}


class Spelling(NamedTuple):
    """How a pitch is written: F# and Gb are two spellings of one pitch class."""

    letter: int  # C is 0, B is 6
    alteration: int  # sharps count up, flats down

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read text that matches PATTERN."""
        alteration = sum(_ALTERATIONS[sign] for sign in text[1:].lower())
        return cls(LETTERS.index(text[0].upper()), alteration)

    @classmethod
    def on_letter(cls, letter: int, pitch: int) -> Self:
        """The way to write `pitch` with the given letter."""
        return cls(letter % 7, (pitch - NATURALS[letter % 7] + 6) % 12 - 6)

    @classmethod
    def from_fifths(cls, fifths: int) -> Self:
        """The inverse of `fifths`."""
        return cls(4 * fifths % 7, (fifths + 1) // 7)

    @property
    def fifths(self) -> int:
        """Its place on the line of fifths: F is -1, C is 0, G is 1 and F# is 6."""
        return (2 * self.letter + 1) % 7 - 1 + 7 * self.alteration

    @property
    def semitones(self) -> int:
        """Height above the C of its own octave: -1 for Cb and 12 for B#."""
        return NATURALS[self.letter] + self.alteration

    def octave_of(self, pitch: int) -> int:
        """The octave number of a MIDI pitch in this spelling: 60 is C4, or B#3."""
        return (pitch - self.semitones) // 12 - 1

    def can_write(self, pitch: int) -> bool:
        """Whether it needs at most a double sharp or flat, and an octave that has a number."""
        return abs(self.alteration) <= 2 and self.octave_of(pitch) >= -1

    def __str__(self) -> str:
        return LETTERS[self.letter] + "#" * self.alteration + "b" * -self.alteration


def signature_alterations(sharps: int) -> list[int]:
    """What a key signature does to each letter, from C to B. Flats count as negative sharps."""
    return [(sharps + 5 - Spelling(letter, 0).fifths) // 7 for letter in range(7)]
