"""Variations that move single notes up or down, and keep the rhythm."""

from abc import abstractmethod
from dataclasses import replace

from pydantic import Field

from experiment.design.keys.fields import Steps
from experiment.design.variations.scales import contour
from experiment.design.variations.variation import Edits, Variant, Variation
from experiment.music.key import Key
from experiment.music.melody import Melody


class PitchChange(Variation):
    """Each edit gives one note another pitch."""

    @abstractmethod
    def moved(self, pitch: int, size: int, key: Key) -> int:
        """The pitch that an edit turns `pitch` into."""

    def pitches(self, standard: Melody, edits: Edits) -> list[int]:
        """The pitches of the variant."""
        pitches = list(standard.pitches)
        for position, size in edits:
            pitches[position - 1] = self.moved(pitches[position - 1], size, standard.home_key)
        return pitches

    def allows(self, standard: Melody, edits: Edits) -> bool:
        key, pitches = standard.home_key, standard.pitches
        return all(key.step_of(pitches[position - 1]) is not None for position, _ in edits)

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        marked = tuple(position - 1 for position, _ in edits)
        return Variant(standard.with_pitches(self.pitches(standard, edits)), marked)


class ScaleChange(PitchChange):
    """Each edit moves a note along the scale."""

    size_unit = "scale steps"

    steps: Steps | None = Field(None, description="Scale steps by which a note moves.")

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.steps or ()

    def moved(self, pitch: int, size: int, key: Key) -> int:
        step = key.step_of(pitch)
        assert step is not None, "`allows` refuses a note that is outside the scale"
        return key.pitch_at(step + size)


class Step(ScaleChange):
    """The variation of Vempala and Russo (2012): any move along the scale."""

    def name(self, edits: Edits) -> str:
        return "_".join(map(self.describe, edits))

    def problem(self, standard: Melody, position: int) -> str | None:
        key, pitch = standard.home_key, standard.pitches[position - 1]
        if key.step_of(pitch) is not None:
            return None
        other = replace(key, harmonic=not key.harmonic)
        remedy = "Change `key`, the note or `positions`."
        if other.step_of(pitch) is not None:
            remedy = f'Write key = "{other}", or change the note or `positions`.'
        return (
            f"Note {position}, {standard.names[position - 1]}, is not in the scale of {key}, so "
            f"it cannot move by scale steps. {remedy}"
        )


class SameContour(ScaleChange):
    """Every interval still goes up, goes down or repeats, as it did."""

    def allows(self, standard: Melody, edits: Edits) -> bool:
        if not super().allows(standard, edits):
            return False
        return contour(self.pitches(standard, edits)) == contour(standard.pitches)


class NewContour(ScaleChange):
    """Each changed note reverses the direction of an interval that leads to it or from it."""

    def allows(self, standard: Melody, edits: Edits) -> bool:
        if not super().allows(standard, edits):
            return False
        old, new = contour(standard.pitches), contour(self.pitches(standard, edits))
        reversed_ = {index for index in range(len(old)) if old[index] * new[index] < 0}
        return all(reversed_ & {position - 2, position - 1} for position, _ in edits)


class ChromaticChange(PitchChange):
    """Each edit moves a note of the scale by semitones."""

    size_unit = "semitones"

    semitones: Steps = Field((-1, 1), description="Semitones by which a note moves.")

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.semitones

    def moved(self, pitch: int, size: int, key: Key) -> int:
        return pitch + size


class InKey(ChromaticChange):
    """The new note is in the scale."""

    def allows(self, standard: Melody, edits: Edits) -> bool:
        key, pitches = standard.home_key, standard.pitches
        lands = all(key.step_of(pitches[at - 1] + size) is not None for at, size in edits)
        return lands and super().allows(standard, edits)


class OutOfKey(ChromaticChange):
    """The new note is outside the key, which has both sevenths in minor, and new to the tune."""

    def allows(self, standard: Melody, edits: Edits) -> bool:
        key, pitches = standard.home_key, standard.pitches
        scale = {*key.scale, *replace(key, harmonic=not key.harmonic).scale}
        known = scale | {(pitch - key.tonic) % 12 for pitch in pitches}
        lands = all((pitches[at - 1] + size - key.tonic) % 12 not in known for at, size in edits)
        return lands and super().allows(standard, edits)
