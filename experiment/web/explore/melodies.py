"""The melodies that the explore page offers, and the sound of any melody."""

from functools import cache

from experiment.music.formats.note_names import format_melody
from experiment.music.melody import Melody, Note
from experiment.study_file.built_in import BUILT_IN
from experiment.study_file.loading import load_study

TEMPO = 120
PIANO = range(21, 109)
MAX_SECONDS = 90
MAX_SOUND_TEXT = 2_500  # a sound's notes travel in its address, which proxies limit
_MAX_QUARTERS = MAX_SECONDS * TEMPO / 60


@cache
def built_in_melodies() -> dict[str, dict[str, str]]:
    """By the name of each built-in standard: its notes and its variants', by their names."""
    groups: dict[Melody, dict[str, str]] = {}
    for study in BUILT_IN:
        for stimulus in load_study(study).plan.main:
            if stimulus.pair.shift == 0:
                row = stimulus.row
                name = f"{study}, {row['mode']} {row['melody']}"
                group = groups.setdefault(stimulus.pair.standard, {name: str(row["standard"])})
                group[f"{next(iter(group))}, {row['variant']}"] = str(row["comparison"])
    return {next(iter(group)): group for group in groups.values()}


def opening(melody: Melody) -> Melody:
    """As much as the page plays, from the first note."""
    start = melody.notes[0].onset
    notes = (
        Note(pitch, onset - start, min(duration, _MAX_QUARTERS - (onset - start)))
        for pitch, onset, duration in melody.notes
        if onset - start < _MAX_QUARTERS - 0.01
    )
    return Melody(tuple(notes))


def sound_notes(melody: Melody) -> tuple[str | None, bool]:
    """The note names to ask `sound_of` for, if it can be played, and whether they are all of it."""
    if not set(melody.pitches) <= set(PIANO):
        return None, False
    played = opening(melody)
    while len(text := format_melody(played)) > MAX_SOUND_TEXT:
        played = played.with_notes(played.notes[: len(played) * 3 // 4])
    return text, len(played) == len(melody)


def in_turn(first: Melody, second: Melody) -> Melody:
    """One after the other, with a rest of a second between them."""
    delay = first.end + TEMPO / 60 - second.notes[0].onset
    return Melody(first.notes + tuple(n._replace(onset=n.onset + delay) for n in second.notes))


def sound_of(melody: Melody) -> bytes:
    """The melody on the piano, as a WAV file."""
    from experiment.audio.bank import load_bank
    from experiment.audio.files import encode
    from experiment.audio.mixer import mix
    from experiment.audio.score import Score

    played = opening(melody)
    return encode(mix(Score(played, (), played.end, TEMPO), load_bank()), "wav")
