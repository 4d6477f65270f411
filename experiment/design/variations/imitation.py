"""Tonal imitation: the whole melody on another degree of its scale (Dowling, 1978)."""

from collections import Counter
from itertools import pairwise
from typing import Literal

from pydantic import Field

from experiment.design.keys.fields import Steps
from experiment.design.variations.scales import contour, nearest_step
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
        """If no interval changes, it is only a transposition. Chromatic runs may lose contour."""
        moves = _moves(standard, edits[0].size)
        pitches = [pitch + move for pitch, move in zip(standard.pitches, moves, strict=True)]
        return len(set(moves)) > 1 and contour(pitches) == contour(standard.pitches)

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        moves = _moves(standard, edits[0].size)
        pitches = [pitch + move for pitch, move in zip(standard.pitches, moves, strict=True)]
        melody = standard.with_pitches(pitches).transposed(-moves[0] * self.same_start)
        usual = Counter(moves).most_common(1)[0][0]
        return Variant(melody, tuple(index for index, move in enumerate(moves) if move != usual))


def _moves(standard: Melody, degrees: int) -> list[int]:
    """The semitones by which each note moves.

    A note outside the scale, such as a leading note, moves into it. If it stands beside another
    form of its own degree, as in G G# A, it stays sharp or flat, or the two would become one.
    """
    key = standard.home_key
    steps = {pitch: nearest_step(key, pitch) for pitch in standard.pitches}
    chromatic = {
        pitch
        for before, after in pairwise(standard.pitches)
        if before != after and steps[before] == steps[after]
        for pitch in (before, after)
    }
    return [
        key.pitch_at(steps[pitch] + degrees)
        - (key.pitch_at(steps[pitch]) if pitch in chromatic else pitch)
        for pitch in standard.pitches
    ]
