"""Notes that the bank cannot play."""

from collections.abc import Iterator
from itertools import pairwise

from experiment.audio.bank import Bank
from experiment.audio.mixer import mix
from experiment.audio.score import Score
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.design.variants import moved, positions_of
from experiment.errors import InputError
from experiment.music.formats.note_names import pitch_name
from experiment.music.key import C_MAJOR
from experiment.study_file.toml_text import KeyPath
from experiment.study_file.validation import Mistake

DENSE_SECONDS = 0.1  # onsets closer than this overlap enough that the sum could clip


def range_mistakes(study: Study, bank: Bank) -> Iterator[Mistake]:
    for path, pitches, what in _pitches(study):
        if message := _unplayable(pitches, bank):
            yield Mistake(path, f"{what} {message} Move the melody, or use another `bank`.")


def _pitches(study: Study) -> Iterator[tuple[KeyPath, set[int], str]]:
    for index, standard in enumerate(study.standards):
        melody, key = study.melody_and_key(standard)
        pitches = melody.pitches
        to_change = {pitches[at - 1] for at in positions_of(study, standard) if at <= len(pitches)}
        in_scale = [pitch for pitch in to_change if key.step_of(pitch) is not None]
        varied = {*pitches, *(moved(p, step, key) for p in in_scale for step in study.steps)}
        heard = {pitch + shift for pitch in varied for shift in study.transpositions}
        yield ("standards", index), heard | {*pitches}, "With its steps and transpositions, this"
    for table, entries in ("pairs", study.pairs), ("practice_pairs", study.practice_pairs):
        for index, entry in enumerate(entries):
            both = {*study.melody(entry.standard).pitches, *study.melody(entry.comparison).pitches}
            yield (table, index), both, "This pair"


def _unplayable(pitches: set[int], bank: Bank) -> str | None:
    if not (missing := pitches.difference(bank.pitches)):
        return None
    note, low, high = (
        pitch_name(pitch, C_MAJOR) if 0 <= pitch <= 127 else "a note outside MIDI's range"
        for pitch in (min(missing), min(bank.pitches), max(bank.pitches))
    )
    return f"needs {note}, which the note bank ({low} to {high}) cannot play."


def mixing_mistakes(plan: Plan, bank: Bank) -> Iterator[Mistake]:
    """What shows only once the sounds are laid out."""
    for name, stimulus in plan.stimuli.items():
        if stimulus.expects and (message := _unplayable({*stimulus.pair.comparison.pitches}, bank)):
            remedy = "Move the melody away from the edge of that range."
            yield Mistake(("unrelated_checks",), f"The check {name} {message} {remedy}")
            return
    one_each = {stimulus.standard_name: name for name, stimulus in plan.stimuli.items()}
    densest = min((plan.score(name) for name in one_each.values()), key=_closest_onsets)
    if _closest_onsets(densest) < DENSE_SECONDS:
        try:
            mix(densest, bank)
        except InputError as error:
            yield Mistake(("tempo",), str(error))


def _closest_onsets(score: Score) -> float:
    tracks = [n.onset for n in score.melody.notes], [click.onset for click in score.clicks]
    return min(b - a for track in tracks for a, b in pairwise(track)) * 60 / score.tempo
