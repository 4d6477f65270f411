"""Telling readers which of a study's melodies were composed by a language model."""

from collections.abc import Iterable
from functools import cache

from experiment.design.keys.fields import read_notes
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.music.melody import Melody
from experiment.study_file.built_in import SHIPPED, shipped_keys

PAPER_STANDARD = "G4 F4 G4 A4 F4 E4 D4 C4"  # the one shipped melody that people composed


def model_made_note(melodies: Iterable[Melody | str], noun: str = "standards") -> str:
    """A sentence that says how many of these melodies a language model composed, or "" if none.

    It knows those that come with melodylab, in any key. Text that is not note names is skipped.

    >>> model_made_note([PAPER_STANDARD, "D4 F#4 E4 G4 F#4 A4 C#5 D5"])
    '1 of the 2 standards was composed by a language model.'
    """
    tunes = {_outline(melody) for melody in map(_read, set(melodies)) if melody}
    if not (count := len(tunes & _model_made())):
        return ""
    if len(tunes) == 1:
        return f"The one melody among the {noun} was composed by a language model."
    some = "All" if count == len(tunes) else f"{count} of the"
    verb = "was" if count == 1 else "were"
    return f"{some} {len(tunes)} {noun} {verb} composed by a language model."


def study_note(study: Study) -> str:
    """`model_made_note` for a study's standards, or for its `melodies`."""
    noun = "melodies" if study.melodies else "standards"
    return model_made_note(map(study.standard_of, study.entries), noun)


def _read(melody: Melody | str) -> Melody | None:
    try:
        return read_notes(melody) if isinstance(melody, str) else melody
    except InputError:
        return None


def _outline(melody: Melody) -> tuple[tuple[int, float], ...]:
    """Equal in any key and in any note values."""
    first, span = melody.notes[0], melody.notes[-1].onset - melody.notes[0].onset or 1.0
    return tuple(
        (n.pitch - first.pitch, round((n.onset - first.onset) / span, 4)) for n in melody.notes
    )


@cache
def _model_made() -> set[tuple[tuple[int, float], ...]]:
    tables = (shipped_keys(name).get(key) for name in SHIPPED for key in ("standards", "melodies"))
    shipped = [entry["notes"] for table in tables if isinstance(table, list) for entry in table]
    return {_outline(read_notes(notes)) for notes in shipped if notes != PAPER_STANDARD}
