"""What `fit` and `evaluate` both say about their data, and how results become JSON."""

import json
from collections.abc import Iterator
from dataclasses import is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from experiment.analysis.ratings import Ratings
from experiment.analysis.tables.scales import PAPER_SCALE
from experiment.words import counted


def describe_data(ratings: Ratings) -> dict[str, Any]:
    return {
        "simulated": ratings.simulated,
        "data": {
            **ratings.origin,
            "ratings": len(ratings.rating),
            "pairs": len(ratings.pairs),
            "scale": ratings.scale.ends,
            "left_out": ratings.left_out,
        },
        "participants": ratings.participants,
    }


def notes_on_data(ratings: Ratings) -> Iterator[str]:
    lowest, highest, stated = ratings.scale
    if not stated:
        guess = "so it is taken to be" if (lowest, highest) == PAPER_SCALE else "and ratings span"
        yield (
            f"The table does not state its scale, {guess} {lowest:g} to {highest:g}. "
            "Use --scale to state it."
        )
    if estimated := {rated.standard: rated for rated in ratings.pairs if not rated.key_is_given}:
        keys = sorted({str(rated.pair.home_key) for rated in estimated.values()})
        yield (
            f"The key of {counted(len(estimated), 'standard')} was estimated from the notes "
            f"({', '.join(keys)}). Add a column named key if that is wrong."
        )
    if ratings.are_variants and (guessed := sum(rated.shift_is_a_guess for rated in ratings.pairs)):
        yield (
            f"So many notes differ in {counted(guessed, 'pair')} that the transposition is a "
            "guess, and may put them in the wrong condition. Add a column named transposition."
        )
    for column, answers in ratings.participants.unusable.items() if ratings.participants else ():
        yield (
            f"The summary leaves out {counted(len(answers), 'answer')} in the column {column}, "
            f'such as "{min(answers)[:40]}". Write each as a number of years.'
        )
    if pooled := ratings.pooled:
        yield f"Pooled on request: {'; '.join(f'{n} {ratings.origin[n]}' for n in pooled)}."
    again = (np.diff(ratings.pair) == 0) & (np.diff(ratings.participant) == 0)
    if ratings.ids and again.any():
        yield (
            f"Ratings of a pair that the participant had already rated: {again.sum():,}. They "
            "count like any other, so if rows were pasted twice, delete them."
        )


def to_json(result: object) -> str:
    """Strict JSON: a number that is undefined or infinite is null."""
    return json.dumps(plain(result), indent=2, allow_nan=False)


def plain(value: Any) -> Any:
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not isfinite(value) else value
