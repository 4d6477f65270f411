"""What each measure gives to unrelated tunes, so that a score can be read against chance.

The figures in unrelated.json come from `tests.benchmarks.measures_unrelated`.
"""

import json
from functools import cache
from math import log
from pathlib import Path

from experiment.measures.pair import Pair

FIGURES = Path(__file__).with_suffix(".json")
LENGTHS = (8, 16, 48)  # in notes: a motif, a phrase and a whole tune


def unrelated_range(measure: str, pair: Pair) -> tuple[float, float] | None:
    """The range that holds 90% of the scores of unrelated folk tunes of about these lengths.

    It is None for a measure that has no figures, such as a model.
    """
    lengths = sorted(_nearest_length(len(each)) for each in (pair.standard, pair.comparison))
    ends = _figures().get(measure, {}).get(f"{lengths[0]} and {lengths[1]}")
    return (ends[0], ends[1]) if ends else None


def _nearest_length(notes: int) -> int:
    return min(LENGTHS, key=lambda length: abs(log(length / notes)))


@cache
def _figures() -> dict[str, dict[str, list[float]]]:
    figures: dict[str, dict[str, list[float]]] = json.loads(FIGURES.read_bytes())
    return figures
