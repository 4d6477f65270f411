"""A study's sounds: its melodies laid out in time, over its click."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from pydantic import TypeAdapter

from experiment.audio.score import Click, Score
from experiment.design.stimulus import Stimulus
from experiment.design.study import Study
from experiment.music.formats.note_names import parse_melody
from experiment.music.melody import ROUNDING, Melody, Note

if TYPE_CHECKING:
    from experiment.design.plan import Plan

VOLUME_SAMPLE = parse_melody("C4 E4 G4 C5 G4 E4 C4:1")  # one bar: 2 s at the tempo below
VOLUME_TEMPO = 120.0


@dataclass(frozen=True)
class Sound:
    """All that is needed to mix a sound, as plain data. Times are in quarter notes."""

    notes: tuple[tuple[int, float, float], ...]  # pitch, onset and duration
    clicks: tuple[tuple[float, bool], ...]  # onset, and whether it is strong
    metre: tuple[int, int]
    length: float
    tempo: float
    bank: str | None  # its hash, or None for the piano
    spans: tuple[tuple[float, float], ...]  # the seconds at which each melody starts and ends

    @property
    def score(self) -> Score:
        """What the mixer takes."""
        melody = Melody(tuple(Note(*note) for note in self.notes), self.metre)
        return Score(melody, tuple(Click(*click) for click in self.clicks), self.length, self.tempo)

    @property
    def seconds(self) -> float:
        """The time after which a participant may answer. The last note may ring on after it."""
        return self.length * 60 / self.tempo

    def to_json(self) -> str:
        """The sound as a stored study keeps it."""
        return _json().dump_json(self).decode()

    @staticmethod
    def from_json(text: str) -> "Sound":
        """The inverse of `to_json`."""
        return _json().validate_json(text)


@cache
def _json() -> TypeAdapter[Sound]:
    return TypeAdapter(Sound)


class Layout(NamedTuple):
    """Where the melodies of a sound lie, in quarter notes."""

    starts: list[float]  # of each melody's first bar
    clicked: list[tuple[float, float]]  # from when to when each one's click sounds, in its own time
    length: float
    seconds: float


def lay_out(study: Study, melodies: Sequence[Melody]) -> Layout:
    """Each melody fills whole bars, with `rest_bars` between them while the click goes on.

    With a `gap`, each lasts from its first note to the end of its last, and the gap is silent.
    """
    starts, clicked, time = [], [], 0.0
    for number, melody in enumerate(melodies, start=1):
        is_last = number == len(melodies)
        if study.gap is None:
            bars = ceil(round(melody.end / melody.bar_length, 6)) + study.rest_bars * (not is_last)
            first, last, silence = 0.0, bars * melody.bar_length, 0.0
        else:
            first, last = melody.notes[0].onset, melody.end
            silence = study.gap * study.tempo / 60 * (not is_last)
        starts.append(time - first)
        clicked.append((first, last))
        time += last - first + silence
    return Layout(starts, clicked, time, time * 60 / study.tempo)


def click_pattern(study: Study, metre: tuple[int, int]) -> str:
    """One bar's clicks, evenly spaced: X is strong, x weak and a dot silent."""
    if study.clicks is not None:
        return study.clicks.replace(" ", "")
    beats, unit = metre
    if unit <= 4:
        return ("X" + "x" * (8 // unit - 1)) * beats
    return "Xxx" * (beats // 3) if beats % 3 == 0 else ("Xx" * beats)[:beats]


def make_sounds(plan: "Plan") -> dict[str, Sound]:
    """Every sound by name: "volume", each training sound and each stimulus."""
    stimuli = *plan.materials.training, *plan.materials.stimuli
    volume = _volume(plan.study, plan.main[0])
    return {"volume": volume} | {each.name: sound_of(plan.study, each) for each in stimuli}


def sound_of(study: Study, stimulus: Stimulus) -> Sound:
    """The sound of one of a study's stimuli."""
    melodies = [part.melody for part in stimulus.melodies]
    return _sound(study.for_assignment(stimulus.settings), melodies)


def _volume(study: Study, stimulus: Stimulus) -> Sound:
    """A tune that is in no trial. Another bank may lack its keys, so gets those of a standard."""
    sample, study = VOLUME_SAMPLE, study.for_assignment(stimulus.settings)
    if study.bank is not None:
        keys = sorted(set(stimulus.pair.standard.pitches))
        sample = sample.with_pitches([keys[(p - 60) * len(keys) // 13] for p in sample.pitches])
    return _sound(study.model_copy(update={"tempo": VOLUME_TEMPO}), [sample])


def _sound(study: Study, melodies: list[Melody]) -> Sound:
    layout, seconds = lay_out(study, melodies), 60 / study.tempo
    notes, clicks, spans = [], [], []
    for melody, start, (first, last) in zip(melodies, layout.starts, layout.clicked, strict=True):
        notes += [(pitch, start + onset, length) for pitch, onset, length in melody.notes]
        spans.append(((start + melody.notes[0].onset) * seconds, (start + melody.end) * seconds))
        bar, pattern = melody.bar_length, click_pattern(study, melody.metre)
        for index, sign in enumerate(pattern * ceil(last / bar)):
            onset = index * bar / len(pattern)
            if sign != "." and first - ROUNDING < onset < last - ROUNDING:
                clicks.append((start + max(onset, first), sign == "X"))
    metre, tempo = melodies[0].metre, float(study.tempo)
    return Sound(tuple(notes), tuple(clicks), metre, layout.length, tempo, study.bank, tuple(spans))
