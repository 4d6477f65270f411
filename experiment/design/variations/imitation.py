"""Tonal imitation: the whole melody on another degree of its scale (Dowling, 1978)."""

from collections import Counter
from typing import Literal

from pydantic import Field

from experiment.design.keys.fields import Steps
from experiment.design.variations.variation import Edit, Edits, Variant, Variation
from experiment.music.melody import Melody


class TonalImitation(Variation):
    """It keeps the contour and the steps, so some intervals grow or shrink by a semitone."""

    size_unit = "scale degrees"

    # It is one edit, whatever the study says of positions and changes.
    positions: tuple[Literal[1]] = Field((1,), description="It starts at the first note.")
    changes: tuple[Literal[1]] = Field((1,), description="It is one change.")
    degrees: Steps = Field((-2, -1, 1, 2), description="Scale degrees by which the melody moves.")
    same_start: bool = Field(
        False, description="Transpose it to start on the standard's first note, so in another key."
    )

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.degrees

    def describe(self, edit: Edit) -> str:
        return (
            f"{'up' if edit.size > 0 else 'down'}{abs(edit.size)}" + "_same_start" * self.same_start
        )

    def allows(self, standard: Melody, edits: Edits) -> bool:
        """An imitation in which no interval changes is only a transposition."""
        return len(set(_moves(standard, edits[0].size))) > 1

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        moves = _moves(standard, edits[0].size)
        pitches = [pitch + move for pitch, move in zip(standard.pitches, moves, strict=True)]
        melody = standard.with_pitches(pitches).transposed(-moves[0] * self.same_start)
        usual = Counter(moves).most_common(1)[0][0]
        return Variant(melody, tuple(index for index, move in enumerate(moves) if move != usual))


def _moves(standard: Melody, degrees: int) -> list[int]:
    """The semitones by which each note moves. A note outside the scale follows the one below it."""
    key, moves = standard.home_key, []
    for pitch in standard.pitches:
        while (step := key.step_of(pitch)) is None:
            pitch -= 1
        moves.append(key.pitch_at(step + degrees) - pitch)
    return moves
