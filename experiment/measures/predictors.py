"""Every predictor with its meaning: those of changed notes, whole measures, and their parts."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from experiment.errors import InputError
from experiment.measures import changes
from experiment.measures.pair import Pair
from experiment.measures.regression import code
from experiment.measures.table import TABLE


class Predictor(NamedTuple):
    name: str
    label: str
    meaning: str


PAPER_PREDICTORS = changes.PAPER_PREDICTORS
MULTI_CHANGE_PREDICTORS = changes.MULTI_CHANGE_PREDICTORS
CHANGE_PREDICTORS = changes.CHANGE_PREDICTORS
FREE_PAIR_PREDICTORS = ("whole_tune", "excerpt", "pitch_match", "rhythm_match")  # by default

_OF_PARTS = {part: meaning for each in TABLE.values() for part, meaning in each.parts.items()}
PREDICTORS = {
    name: Predictor(name, name.replace("_", " ").capitalize(), meaning)
    for name, meaning in (changes.MEANINGS | _OF_PARTS).items()
} | {name: Predictor(name, name, measure.meaning) for name, measure in TABLE.items()}

# A formula reads a hyphen as a minus, so a measure may also be written with underscores.
SOURCES = {
    name: measure
    for measure in TABLE.values()
    for name in (measure.name, measure.name.replace("-", "_"), *measure.parts)
}


def is_predictor(name: str) -> bool:
    """Whether the name is of something that can be worked out from two melodies."""
    return name in PREDICTORS or name in SOURCES


def check_predictors(names: Sequence[str]) -> None:
    """Raise InputError, suggesting the nearest name, if any name is not a predictor."""
    for name in names:
        if not is_predictor(name):
            nearest = get_close_matches(name[:40], PREDICTORS, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(PREDICTORS)}."
            raise InputError(f'"{name[:40]}" is not a predictor. {advice}')


def code_pair(pair: Pair, names: Sequence[str]) -> dict[str, float]:
    """The named predictors of a pair. Raises OutOfRange, with the reason, if one has no value."""
    check_predictors(names)
    return code(pair, names, SOURCES)
