"""The table of melody file formats. A new format needs its own module and one line here."""

from collections.abc import Callable, Mapping
from typing import Protocol

from experiment.music.formats.abc.reading import Abc
from experiment.music.formats.kern import Kern
from experiment.music.formats.midi.reading import Midi
from experiment.music.formats.musicxml import MusicXml
from experiment.music.piece import Piece


class Format(Protocol):
    """A kind of file that holds melodies. Voices, bars, keys and limits are handled for it."""

    @property
    def name(self) -> str:
        """What people call it, such as "MusicXML"."""

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The endings of its files' names, in lower case and with the dot."""

    @property
    def max_bytes(self) -> int:
        """The size of the largest file that is read."""

    def tunes(self, data: bytes) -> Mapping[str, Callable[[], Piece]]:
        """A function that reads each of the file's tunes, by the number that follows "#".

        Both raise `InputError` with a message that continues "FILE: ". A format with several
        tunes in a file wraps each function in `Titled`, so that they can be listed unread.
        """


FORMATS: list[Format] = [
    Midi(),
    MusicXml(),
    Kern(),
    Abc(),
]
SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
MAX_BYTES = max(each.max_bytes for each in FORMATS)


def format_of(name: str) -> Format | None:
    """The format that a file's name ends with."""
    return next((each for each in FORMATS if name.lower().endswith(each.suffixes)), None)
