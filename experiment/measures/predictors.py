"""Every predictor, declared once with its meaning, and the coding of a pair."""

from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NamedTuple

from experiment.errors import InputError
from experiment.measures.changes import Changes
from experiment.measures.pair import Pair


class Predictor(NamedTuple):
    name: str
    label: str
    meaning: str


_MEAN = " With several changed notes, their mean."
_PAPER = {
    "pitch_distance": "Size of the change, in scale steps." + _MEAN,
    "pitch_direction": "1 if the note was raised, -1 if it was lowered." + _MEAN,
    "tonal_stability": "Stability of the new note minus that of the old: tonic 2, third and "
    "fifth 1, other notes 0." + _MEAN,
    "rhythmic_salience": "1 if the changed note is on a strong position, else 0." + _MEAN,
    "contour_change": "1 if the direction into or out of the changed note differs, else 0." + _MEAN,
}
_MULTI_CHANGE = {
    "changes": "Number of changed notes.",
    "primacy": "1 over the position of the first changed note: 1 for note 1, 0.5 for note 2.",
    "recency": "1 over the position of the last changed note, counted from the end.",
}
# Each measure's module, whose `parts(pair)` gives these.
PARTS = {
    "mongeau_sankoff": {"distance": "Mongeau-Sankoff: least cost of editing one into the other."},
    "rhythm_contour": {
        "downbeat": "Rhythm-contour: share of the standard's downbeat notes that coincide.",
        "passing": "Rhythm-contour: agreement in the number of other notes, 0 to 1.",
        "direction": "Rhythm-contour: share of beats on which the contours move the same way.",
        "interval": "Rhythm-contour: agreement in the size of those moves, 0 to 1.",
        "transposition_score": "Rhythm-contour: how constant the pitch difference is, 0 to 1.",
    },
    "alignment": {
        "whole_tune": "Alignment: how well the melodies match from end to end, 0 to 1.",
        "excerpt": "Alignment: how well the standard matches a passage of the comparison, 0 to 1.",
        "pitch_match": "Alignment: share of notes aligned with one of the same pitch.",
        "rhythm_match": "Alignment: share of notes aligned with one of the same relative length.",
    },
}

PAPER_PREDICTORS = tuple(_PAPER)
MULTI_CHANGE_PREDICTORS = tuple(_MULTI_CHANGE)
CHANGE_PREDICTORS = PAPER_PREDICTORS + MULTI_CHANGE_PREDICTORS
PREDICTORS = {
    name: Predictor(name, name.replace("_", " ").capitalize(), meaning)
    for group in (_PAPER, _MULTI_CHANGE, *PARTS.values())
    for name, meaning in group.items()
}


def check_predictors(names: Sequence[str]) -> None:
    for name in names:
        if name not in PREDICTORS:
            nearest = get_close_matches(name[:40], PREDICTORS, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(PREDICTORS)}."
            raise InputError(f'"{name[:40]}" is not a predictor. {advice}')


def code_pair(pair: Pair, names: Sequence[str]) -> dict[str, float]:
    """The named predictors of a pair. Raises OutOfRange, with the reason, if one has no value."""
    check_predictors(names)
    values: dict[str, float] = {}
    if of_changes := [name for name in names if name in CHANGE_PREDICTORS]:
        changes = Changes(pair)
        values |= {name: changes.code(name) for name in of_changes}
    for module, parts in PARTS.items():
        if not parts.keys().isdisjoint(names):
            values |= import_module(f"{__package__}.{module}").parts(pair)
    return {name: values[name] for name in names}
