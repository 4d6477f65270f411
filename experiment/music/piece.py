"""What a file holds before one melody is taken from it: parts with notes, bars and a key."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from experiment.music.key import Mode
from experiment.music.melody import Note
from experiment.music.spelling import Spelling


class Span(NamedTuple):
    """A note, with its times in the piece's ticks."""

    start: int
    end: int
    pitch: int
    spelling: Spelling | None = None


class Bar(NamedTuple):
    """A bar line. Full bars of its metre follow until the next one that is listed."""

    start: int  # ticks
    metre: tuple[int, int]
    number: int | None = None  # as printed; otherwise bars are counted


class Signature(NamedTuple):
    """A key signature, with its mode if the file gives one."""

    sharps: int  # flats count as negative sharps
    mode: Mode | None
    preset: bool = False  # whether programs write this one even if their user chose none
    until: float = inf  # the tick at which the key changes


@dataclass
class Part:
    """One voice of a file. Its notes may still form chords."""

    address: dict[str, int]  # such as {"track": 2, "channel": 1} or {"part": 2, "voice": 1}
    spans: list[Span]
    name: str = ""
    bars: list[Bar] = field(default_factory=list)
    signature: Signature | None = None
    drums: bool = False
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Rhythm(NamedTuple):
    """A line's notes in quarter notes, with what was done to get them."""

    notes: list[Note]
    remarks: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    follows_bars: bool = True  # False if it was played without regard to the file's beat


@dataclass
class Piece:
    """The parts of one tune, from the top of the score down."""

    parts: list[Part]
    quarter: int  # ticks in a quarter note
    separate: bool = False  # whether the parts are pieces of their own, not played together
    # For a performance: from a line, the ticks in a quarter note and the metre to the rhythm.
    transcribe: Callable[[list[Span], int, tuple[int, int]], Rhythm] | None = None
    title: str = ""


@dataclass
class Titled:
    """A function that reads one of a file's several tunes, whose title is known beforehand."""

    title: str
    read: Callable[[], Piece]

    def __call__(self) -> Piece:
        """Read the tune."""
        return replace(self.read(), title=self.title)
