"""Tunes and items: what tasks and factors work on while a study's stimuli are being made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from experiment.design.keys.fields import LabelValue
from experiment.design.stimulus import Expects, Level
from experiment.music.formats.note_names import format_melody
from experiment.music.melody import Melody


@dataclass(frozen=True, eq=False)
class Tune:
    """A melody as it is heard, with what the study knows about it."""

    name: str  # such as "major1" for a standard, or "note4_up1" for a variant of it
    melody: Melody  # with its key
    kind: str = ""  # of variation
    marked: tuple[int, ...] = ()  # the indices of its changed notes
    sizes: tuple[int, ...] = ()  # of the edits that made it
    labels: Mapping[str, LabelValue] = field(default_factory=dict)

    @cached_property
    def notes(self) -> str:
        """The melody in note names."""
        return format_melody(self.melody)


@dataclass(frozen=True)
class Item:
    """The melodies of one trial. A task makes items, and each factor then fills in its part."""

    name: str
    tunes: tuple[Tune, ...]  # the standard first
    group: str  # the standard's name in the names of sounds
    unit: str  # items of a group that share this go to one subset: a variant in all its keys
    number: int | None = None  # the standard's, among those of its mode
    shift: int = 0  # semitones by which the comparisons are transposed
    listed: bool = False  # played as it is written, whatever the transposition set
    role: Literal["main", "practice", "check"] = "main"
    drawn: bool = False  # as in Stimulus
    expects: Expects | None = None
    labels: Mapping[str, LabelValue] = field(default_factory=dict)

    heard_by: Mapping[str, tuple[Level, ...]] = field(default_factory=dict)  # as in Stimulus
    settings: Mapping[str, Level] = field(default_factory=dict)  # as in Stimulus
    order: int = 0  # an index into the task's orders
    block: int = 0

    @property
    def standard(self) -> Tune:
        """The tune that the others are compared with."""
        return self.tunes[0]


def transposition_name(shift: int) -> str:
    """A transposition as it stands in a stimulus's name: "t0" or "t+4"."""
    return f"t{shift:+}" if shift else "t0"


def shape(melody: Melody) -> tuple[tuple[int, float, float], ...]:
    """A value that is equal for a melody and its transpositions, wherever in the bar they start."""
    first = melody.notes[0]
    return tuple(
        (pitch - first.pitch, round(onset - first.onset, 6), round(duration, 6))
        for pitch, onset, duration in melody.notes
    )
