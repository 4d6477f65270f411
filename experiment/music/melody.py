"""A monophonic melody. Time is held in quarter notes, and becomes seconds only to make sound."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple, Self

from experiment.errors import InputError
from experiment.music.key import Key, estimate_key
from experiment.music.spelling import Spelling

MAX_NOTES = 10_000  # in a melody that is read
MAX_LENGTH = 1024  # quarter notes, for one note or rest that is read
FINEST_DIVISION = 10_080  # of a quarter note; every usual tuplet divides it
ROUNDING = 1e-6  # quarter notes: times this close are the same


class Note(NamedTuple):
    """A MIDI pitch (C4 is 60), with its onset and duration in quarter notes."""

    pitch: int
    onset: float
    duration: float

    @property
    def end(self) -> float:
        """The time at which it stops."""
        return self.onset + self.duration


class Barring(NamedTuple):
    """A bar line from which the bars have this metre and count on from this number."""

    start: float
    metre: tuple[int, int]
    number: int

    @property
    def bar_length(self) -> float:
        """The quarter notes in a bar."""
        return 4 * self.metre[0] / self.metre[1]

    def bar_at(self, time: float) -> "Barring":
        """The bar in which a time falls."""
        bars = int((time - self.start + ROUNDING) // self.bar_length)
        return Barring(self.start + bars * self.bar_length, self.metre, self.number + bars)


@dataclass(frozen=True)
class Melody:
    """At least one note, in time order and without overlap. A gap between notes is a rest.

    Time 0 is a bar line, so a pickup is a first onset above 0. Two melodies are equal if their
    notes and metre are: the other fields say how it was written, not how it sounds.

    Args:
        notes: Each a `Note`, or a tuple of pitch, onset and duration.
        metre: The time signature, such as (6, 8).
        key: The key that its file or its user stated, if any.
        spellings: How each note was written. None stands for the key's usual spelling.
        first_bar: The number of the bar that starts at time 0. A pickup is bar 0.
        changes: Where its written bars change metre, length or numbering.
        remarks: What was done to read it, such as recovering a played rhythm.
        warnings: What its user should check, such as a bar that does not add up.
        title: The title that its file gave it, if any.

    Raises:
        InputError: If there is no note, or the notes overlap, are out of order or have no length.

    >>> melody = Melody([Note(67, 2, 1), Note(66, 3, 1), Note(67, 4, 2)], metre=(3, 4))
    >>> melody.pickup, melody.names, melody.transposed(-2).pitches
    (1.0, ('G4', 'F#4', 'G4'), (65, 64, 65))
    """

    notes: tuple[Note, ...]
    metre: tuple[int, int] = (4, 4)
    key: Key | None = field(default=None, compare=False, repr=False)
    spellings: tuple[Spelling | None, ...] | None = field(default=None, compare=False, repr=False)
    first_bar: int | None = field(default=None, compare=False, repr=False)
    changes: tuple[Barring, ...] = field(default=(), compare=False, repr=False)
    remarks: tuple[str, ...] = field(default=(), compare=False, repr=False)
    warnings: tuple[str, ...] = field(default=(), compare=False, repr=False)
    title: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", _checked_notes(self.notes))
        object.__setattr__(self, "metre", tuple(self.metre))
        if len(self.metre) != 2 or min(self.metre) < 1:
            raise InputError(f"{self.metre} is not a metre. Give two numbers, such as (3, 4).")
        if self.spellings is not None and len(self.spellings) != len(self.notes):
            object.__setattr__(self, "spellings", None)  # `replace` gave it other notes

    def __len__(self) -> int:
        return len(self.notes)

    @cached_property
    def pitches(self) -> tuple[int, ...]:
        """The MIDI number of each note."""
        return tuple(note.pitch for note in self.notes)

    @property
    def end(self) -> float:
        """The time at which the last note stops."""
        return self.notes[-1].end

    @property
    def bar_length(self) -> float:
        """The quarter notes in a bar."""
        return 4 * self.metre[0] / self.metre[1]

    @property
    def pickup(self) -> float:
        """The quarter notes from the first note to bar 1, or 0 if there is no pickup."""
        onset = self.notes[0].onset
        bar = self.bar_at(onset)
        return bar.start + bar.bar_length - onset if bar.number == 0 else 0.0

    @cached_property
    def barrings(self) -> tuple[Barring, ...]:
        """The barring in force at the first note, and each later change."""
        if self.changes and self.changes[0].start < self.notes[0].onset + ROUNDING:
            return self.changes
        starts_late = ROUNDING < self.notes[0].onset < self.bar_length - ROUNDING
        number = int(not starts_late) if self.first_bar is None else self.first_bar
        return Barring(0.0, self.metre, number), *self.changes

    def bar_at(self, time: float) -> Barring:
        """The written bar in which a time falls."""
        later = bisect_right(self.barrings, time + ROUNDING, key=lambda barring: barring.start)
        return self.barrings[max(0, later - 1)].bar_at(time)

    def bar_of(self, index: int) -> int:
        """The number of the bar in which a note starts. A pickup is bar 0."""
        return self.bar_at(self.notes[index].onset).number

    @cached_property
    def home_key(self) -> Key:
        """The stated key, or else an estimate that is named as its notes are: Gb major or F#."""
        if self.key:
            return self.key
        key = estimate_key(self)
        fifths = [spelling.fifths for spelling in self.spellings or () if spelling]
        if not fifths:
            return key
        middle = sum(fifths) / len(fifths) - 2  # a scale's notes centre two fifths above its major
        sharps = key.sharps + 12 * round((middle - key.sharps) / 12)
        named = replace(Key.with_signature(sharps, key.mode), estimated=True)
        return named if abs(sharps) <= 7 else key

    @cached_property
    def spelled(self) -> tuple[Spelling, ...]:
        """Each note's spelling: as it was written, or else as its key has it."""
        written = self.spellings or (None,) * len(self)
        following = (*self.pitches[1:], None)
        return tuple(
            spelling
            if spelling and (spelling.semitones - pitch) % 12 == 0
            else _spell(pitch, after, self.home_key)
            for spelling, pitch, after in zip(written, self.pitches, following, strict=True)
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each note's name, such as "F#4"."""
        notes = zip(self.spelled, self.pitches, strict=True)
        return tuple(f"{spelling}{spelling.octave_of(pitch)}" for spelling, pitch in notes)

    def with_key(self, key: Key | None) -> Self:
        """The same melody in a stated key. None changes nothing."""
        return self if key is None else replace(self, key=key)

    def with_pickup(self, quarters: float) -> Self:
        """The same melody, with its first bar line so many quarter notes after its first onset."""
        if not 0 <= quarters < self.bar_length:
            raise InputError(
                f"A pickup must be shorter than a bar, which has {self.bar_length:g} quarter notes."
            )
        move = -exact(quarters) % exact(self.bar_length) - exact(self.notes[0].onset)
        return replace(self, notes=_moved(self.notes, move), first_bar=None, changes=())

    def with_pitches(self, pitches: Sequence[int]) -> Self:
        """The same rhythm on other pitches. The notes that stay keep their spelling."""
        pairs = zip(pitches, self.notes, strict=True)
        notes = tuple(Note(pitch, note.onset, note.duration) for pitch, note in pairs)
        return replace(self, notes=notes)

    def with_notes(self, notes: Iterable[Note]) -> Self:
        """Other notes in the same key and metre. Pitches that it had keep their spelling."""
        notes = tuple(notes)
        written = dict(zip(self.pitches, self.spellings or (), strict=False))
        in_place = dict(zip(self.notes, self.spellings or (), strict=False))
        spellings = tuple(in_place.get(note) or written.get(note.pitch) for note in notes)
        return replace(self, notes=notes, spellings=spellings)

    def transposed(self, semitones: int) -> Self:
        """The melody so many semitones higher, spelled in its new key."""
        if semitones == 0:
            return self
        notes = tuple(Note(pitch + semitones, onset, length) for pitch, onset, length in self.notes)
        if not (self.key or self.spellings):
            return replace(self, notes=notes)
        key = self.home_key.transposed(semitones)
        fifths = key.sharps - self.home_key.sharps
        moved = (Spelling.from_fifths(spelling.fifths + fifths) for spelling in self.spelled)
        spellings = tuple(
            spelling if spelling.can_write(note.pitch) else None
            for spelling, note in zip(moved, notes, strict=True)
        )
        return replace(self, notes=notes, key=self.key and key, spellings=spellings)

    def passage(self, indices: range) -> Self:
        """A run of its notes, which keep their key, spelling, bar numbers and places in the bar."""
        part = slice(indices.start, indices.stop)
        notes = self.notes[part]
        move = (notes[0].onset + ROUNDING) // self.bar_length * self.bar_length
        first = self.bar_at(notes[0].onset)
        changes = [
            first,
            *(each for each in self.changes if first.start < each.start < notes[-1].end),
        ]
        return replace(
            self,
            notes=_moved(notes, -exact(move)),
            key=self.home_key,
            spellings=self.spelled[part],
            first_bar=first.number,
            changes=tuple(c._replace(start=c.start - move) for c in changes)
            if self.changes
            else (),
        )


def exact(quarters: float | Fraction) -> Fraction:
    """The fraction that a time stands for: 1/3 for 0.333..."""
    return Fraction(quarters).limit_denominator(FINEST_DIVISION)


def _moved(notes: Iterable[Note], by: Fraction) -> tuple[Note, ...]:
    def onset(time: float) -> float:
        written = exact(time)
        return float((written if abs(written - time) < 1e-9 else time) + by)

    return tuple(Note(pitch, max(0.0, onset(time)), length) for pitch, time, length in notes)


def _spell(pitch: int, following: int | None, key: Key) -> Spelling:
    """A note outside the scale that rises a semitone into it is a leading note: C# before D."""
    if following == pitch + 1 and key.step_of(pitch) is None and key.step_of(following) is not None:
        leading = Spelling.on_letter(key.spell(following).letter - 1, pitch)
        if leading.can_write(pitch):
            return leading
    return key.spell(pitch)


def _checked_notes(given: Iterable[Note]) -> tuple[Note, ...]:
    try:
        notes = tuple([note if type(note) is Note else Note(*note) for note in given])
        end = 0.0
        for number, (pitch, onset, duration) in enumerate(notes, start=1):
            if not (end - ROUNDING <= onset < inf and 0 < duration < inf and pitch % 1 == 0):
                raise InputError(
                    f"Note {number} is {(pitch, onset, duration)}. It needs a whole MIDI pitch, "
                    f"an onset of {end:g} or later and a duration above 0, because a melody has "
                    "one note at a time, in order."
                )
            end = onset + duration
    except TypeError:
        raise InputError("A melody's notes each need a pitch, an onset and a duration.") from None
    if not notes:
        raise InputError("A melody needs at least one note.")
    return notes
