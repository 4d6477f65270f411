"""What is to be heard: a melody over clicks, at a tempo."""

from dataclasses import dataclass

from experiment.files.writing import FileKind
from experiment.music.melody import Melody

CLICK_KEY = 37  # General MIDI's side stick, which has no pitch to suggest a key
STRONG_VELOCITY = 112
WEAK_VELOCITY = 63  # 10 dB softer on General MIDI's velocity curve

MIDI_FILE = FileKind("a MIDI file", lambda file: file.read(4) == b"MThd")


@dataclass(frozen=True)
class Click:
    """A click, with its onset in quarter notes."""

    onset: float
    strong: bool


@dataclass(frozen=True)
class Score:
    """Times are in quarter notes, and the tempo is in quarter notes a minute."""

    melody: Melody
    clicks: tuple[Click, ...]
    length: float
    tempo: float

    @property
    def seconds(self) -> float:
        """The time to the end of the last bar. The sound has a tail after it."""
        return self.length * 60 / self.tempo


def score_midi(score: Score, program: int = 0) -> bytes:
    """The score as a MIDI file, with the clicks on the drum channel."""
    from experiment.music.formats.midi.writing import write_midi  # mixing has no need of mido

    drums = [
        (click.onset, CLICK_KEY, STRONG_VELOCITY if click.strong else WEAK_VELOCITY)
        for click in score.clicks
    ]
    return write_midi(score.melody, tempo=score.tempo, program=program, drums=drums)
