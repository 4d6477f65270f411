"""A stimulus as plain data, which is stored with a study and never derived again."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from experiment.design.keys.fields import read_notes
from experiment.measures.pair import Pair
from experiment.music.key import Key
from experiment.music.melody import Melody

Expects = Literal["same", "different"]
Value = str | int | float | bool | None
Row = dict[str, Value]
Level = str | int | float
Assignment = dict[str, Level]  # a participant's level of each factor


class Choice(NamedTuple):
    """A button. `value` is what is stored when it is pressed."""

    value: int
    label: str


@dataclass(frozen=True)
class Part:
    """One of the melodies in a stimulus."""

    label: str  # its column in the tables: "standard", "comparison", "a" and so on
    notes: str
    key_name: str
    pitches: tuple[int, ...]
    marked: tuple[int, ...] = ()  # the indices of the notes to mark in the notation

    @cached_property
    def key(self) -> Key:
        """The key in which it is heard."""
        return Key.parse(self.key_name)

    @cached_property
    def melody(self) -> Melody:
        """Its notes, in its key."""
        return read_notes(self.notes).with_key(self.key)


@dataclass(frozen=True)
class Stimulus:
    """One sound. The same melodies in another order or at another tempo are another stimulus."""

    name: str
    role: Literal["main", "practice", "check", "training"]
    melodies: tuple[Part, ...]  # in the order played
    seconds: float
    settings: Assignment = field(default_factory=dict)  # its level of each audible factor
    row: Row = field(default_factory=dict)  # its cells in the tables
    correct: tuple[int, ...] | None = None  # the right choices, if it has any
    expects: Expects | None = None
    group: str = ""  # the name of its standard
    shift: int = 0  # semitones by which its comparisons are transposed

    # What schedules are made from.
    # A participant hears it if they have one of these levels of each of these factors.
    heard_by: dict[str, tuple[Level, ...]] = field(default_factory=dict)
    block: int = 0
    drawn: bool = (
        False  # `practice` is drawn from these, if there are any, and not from main trials
    )
    checks: dict[Expects, str] = field(default_factory=dict)  # those that sound most like it
    training: tuple[str, ...] = ()  # the training sounds that prepare for it

    @cached_property
    def pair(self) -> Pair:
        """The standard and the first of the other melodies."""
        standard, other, *_ = sorted(self.melodies, key=lambda part: part.label != "standard")
        return Pair(standard.melody, other.melody, standard.key, self.shift)

    def is_heard_by(self, assignment: Assignment) -> bool:
        """Whether a participant with these levels is given it."""
        return all(assignment[factor] in levels for factor, levels in self.heard_by.items())
