"""Melodies laid out in bars, over the study's click."""

from math import ceil

from experiment.audio.score import Click, Score
from experiment.design.study import Study
from experiment.music.formats.note_names import parse_melody
from experiment.music.melody import Melody, Note

VOLUME_SAMPLE = parse_melody("C4 E4 G4 C5 G4 E4 C4:1")  # one bar: 2 s at the tempo below
VOLUME_TEMPO = 120.0


def click_pattern(study: Study, metre: tuple[int, int]) -> str:
    """One bar's clicks, evenly spaced: X is strong, x weak and a dot silent."""
    if study.clicks is not None:
        return study.clicks.replace(" ", "")
    beats, unit = metre
    if unit <= 4:
        return ("X" + "x" * (8 // unit - 1)) * beats
    return "Xxx" * (beats // 3) if beats % 3 == 0 else ("Xx" * beats)[:beats]


def bars_of(melody: Melody) -> int:
    return ceil(round(melody.end / melody.bar_length, 6))


def seconds_of(study: Study, standard: Melody, comparison: Melody) -> float:
    quarters = (bars_of(standard) + study.rest_bars) * standard.bar_length
    return (quarters + bars_of(comparison) * comparison.bar_length) * 60 / study.tempo


def pair_score(study: Study, standard: Melody, comparison: Melody) -> Score:
    """The standard, the bars of rest, and the comparison."""
    return _score(study, [(standard, study.rest_bars), (comparison, 0)], study.tempo)


def training_score(study: Study, standard: Melody) -> Score:
    return _score(study, [(standard, 0)], study.tempo)


def volume_score(study: Study, standard: Melody) -> Score:
    """A tune that is in no trial. Another bank may lack its keys, so gets those of a standard."""
    sample = VOLUME_SAMPLE
    if study.bank is not None:
        keys = sorted(set(standard.pitches))
        sample = sample.with_pitches([keys[(p - 60) * len(keys) // 13] for p in sample.pitches])
    return _score(study, [(sample, 0)], VOLUME_TEMPO)


def _score(study: Study, parts: list[tuple[Melody, int]], tempo: float) -> Score:
    notes: list[Note] = []
    clicks: list[Click] = []
    start = 0.0
    for melody, rest_bars in parts:
        notes += [Note(pitch, start + onset, length) for pitch, onset, length in melody.notes]
        bars, pattern = bars_of(melody) + rest_bars, click_pattern(study, melody.metre)
        bar = melody.bar_length
        clicks += [
            Click(start + index * bar / len(pattern), sign == "X")
            for index, sign in enumerate(pattern * bars)
            if sign != "."
        ]
        start += bars * bar
    return Score(Melody(tuple(notes), parts[0][0].metre), tuple(clicks), start, float(tempo))
