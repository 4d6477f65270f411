"""Variations in time: a changed rhythm, a note added or left out, and two segments swapped."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field

from experiment.design.keys.fields import Positions, Steps
from experiment.design.variations.variation import Edit, Edits, Variant, Variation
from experiment.music.melody import ROUNDING, Melody, Note

SIXTEENTH = 0.25  # quarter notes; no variation makes a shorter note


class Rhythm(Variation):
    """A note starts earlier or later, and the note before it makes room or fills the gap."""

    size_unit = "sixteenth notes"

    sixteenths: Steps = Field(
        (-2, -1, 1, 2), description="Sixteenths by which a note's start moves; negative is earlier."
    )

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.sixteenths

    def describe(self, edit: Edit) -> str:
        return f"note{edit.position}_{'later' if edit.size > 0 else 'earlier'}{abs(edit.size)}"

    def allows(self, standard: Melody, edits: Edits) -> bool:
        if edits[0].position == 1:
            return False
        notes = self._notes(standard, edits)
        touched = {index for position, _ in edits for index in (position - 2, position - 1)}
        return all(_in_sixteenths(notes[index].duration) for index in touched)

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        marked = {index for position, _ in edits for index in (position - 2, position - 1)}
        return Variant(standard.with_notes(self._notes(standard, edits)), tuple(sorted(marked)))

    def _notes(self, standard: Melody, edits: Edits) -> list[Note]:
        notes = list(standard.notes)
        for position, size in edits:
            before, note, move = notes[position - 2], notes[position - 1], size * SIXTEENTH
            notes[position - 2] = before._replace(duration=before.duration + move)
            notes[position - 1] = Note(note.pitch, note.onset + move, note.duration - move)
        return notes


class AddedNote(Variation):
    """A note gives up its end to a new note: half of it, or a third if it is dotted."""

    size_unit = "scale steps"

    steps: Steps | None = Field(None, description="Scale steps from a note to the added one.")

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.steps or ()

    def allows(self, standard: Melody, edits: Edits) -> bool:
        return all(self._added(standard, edit) for edit in edits)

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        notes = list(standard.notes)
        for edit in reversed(edits):
            host, added = notes[edit.position - 1], self._added(standard, edit)
            assert added, "`allows` refuses a note that cannot be added"
            shortened = host._replace(duration=host.duration - added.duration)
            notes[edit.position - 1 : edit.position] = shortened, added
        marked = tuple(edit.position + earlier for earlier, edit in enumerate(edits))
        return Variant(standard.with_notes(notes), marked)

    def _added(self, standard: Melody, edit: Edit) -> Note | None:
        host, key = standard.notes[edit.position - 1], standard.home_key
        step = key.step_of(host.pitch)
        length = next(filter(_in_sixteenths, (host.duration / 3, host.duration / 2)), None)
        if step is None or length is None:
            return None
        pitch = key.pitch_at(step + edit.size)
        # With the next note's pitch, it would sound like that note coming early.
        is_new = (pitch,) != standard.pitches[edit.position : edit.position + 1]
        return Note(pitch, host.end - length, length) if is_new else None


class OmittedNote(Variation):
    """A note is left out, and the note before it is held in its place."""

    size_unit = "notes"

    @property
    def sizes(self) -> tuple[int, ...]:
        return (1,)

    def describe(self, edit: Edit) -> str:
        return f"note{edit.position}"

    def allows(self, standard: Melody, edits: Edits) -> bool:
        return edits[0].position > 1

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        omitted = {position - 1 for position, _ in edits}
        notes: list[Note] = []
        held = set()
        for index, note in enumerate(standard.notes):
            if index not in omitted:
                notes.append(note)
                continue
            held.add(len(notes) - 1)
            if note.onset - notes[-1].end < ROUNDING:  # after a rest, the rest goes on
                notes[-1] = notes[-1]._replace(duration=notes[-1].duration + note.duration)
        return Variant(standard.with_notes(notes), tuple(sorted(held)))


class SwappedSegments(Variation):
    """The segment that starts at a note changes places with the next, rhythm and all."""

    size_unit = "notes in each segment"

    length: Annotated[Positions, Field(description="Notes in each of the two segments.")] = (2,)

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.length

    def describe(self, edit: Edit) -> str:
        return f"note{edit.position}_length{edit.size}"

    def allows(self, standard: Melody, edits: Edits) -> bool:
        following = [position for position, _ in edits[1:]] + [len(standard) + 1]
        pitches = standard.pitches
        return all(
            at + 2 * size <= next_at
            and pitches[at - 1 : at - 1 + size] != pitches[at - 1 + size : at - 1 + 2 * size]
            for (at, size), next_at in zip(edits, following, strict=True)
        )

    def apply(self, standard: Melody, edits: Edits) -> Variant:
        order = list(range(len(standard)))
        for position, size in edits:
            start, middle, end = position - 1, position - 1 + size, position - 1 + 2 * size
            order[start:end] = order[middle:end] + order[start:middle]
        onsets = [note.onset for note in standard.notes] + [standard.end]
        spans = [after - before for before, after in pairwise(onsets)]
        notes, time = [], onsets[0]
        for index in order:
            notes.append(standard.notes[index]._replace(onset=time))
            time += spans[index]
        marked = tuple(place for place, index in enumerate(order) if place != index)
        return Variant(standard.with_notes(notes), marked)


def _in_sixteenths(length: float) -> bool:
    """Whether a length is one or more whole sixteenths."""
    count = round(length / SIXTEENTH)
    return count >= 1 and abs(length - count * SIXTEENTH) < ROUNDING
