"""Simulated ratings: the published equations, plus item, listener and trial noise.

Spreads are in points of the paper's 1 to 5 scale, and are stretched to a study's own.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import Any

from experiment.analysis.listeners import Listener
from experiment.measures.model import PUBLISHED, Condition
from experiment.measures.predictors import PAPER_PREDICTORS
from experiment.music.formats.note_names import parse_melody

LOWEST, HIGHEST = 1, 5
# With 22 listeners, these give about the R² that the paper reports.
ITEM_SD: dict[Condition, float] = {"same_key": 0.30, "transposed": 0.20, "all": 0.30}
LISTENER_SD = 0.35
TRIAL_SD = 0.93
_CONCENTRATION = 4.5  # of the beta distribution that gives TRIAL_SD, rounding included
FURTHER_CHANGE = -0.3  # for each changed note after the first; assumed, as the paper has one


def respond(listener: Listener, columns: Mapping[str, Any], choices: Sequence[int]) -> int:
    """A rating of the stimulus with these columns. Factors and labels have no effect on it."""
    condition: Condition = "transposed" if columns.get("transposition") else "same_key"
    if all(columns.get(name) is not None for name in PAPER_PREDICTORS):
        mean = PUBLISHED.equations[condition].predict(columns)
        mean += FURTHER_CHANGE * ((columns.get("changes") or 1) - 1)
    else:
        mean = LOWEST + (HIGHEST - LOWEST) * _likeness(columns["standard"], columns["comparison"])
    item = f"{condition} {columns['standard']} {columns.get('variant') or columns['comparison']}"
    mean += ITEM_SD[condition] * listener.shared(item) + LISTENER_SD * listener.trait("leniency")
    # Cutting normal noise off at the scale's ends would flatten every slope. This keeps the mean:
    # a beta draw, rounded up or down by chance.
    share = min(max((mean - LOWEST) / (HIGHEST - LOWEST), 0.01), 0.99)
    drawn = listener.rng.betavariate(share * _CONCENTRATION, (1 - share) * _CONCENTRATION)
    return choices[min(int(drawn * (len(choices) - 1) + listener.rng.random()), len(choices) - 1)]


@lru_cache(maxsize=2**14)
def _likeness(standard: str, comparison: str) -> float:
    """The share of steps, each an interval with its note's length, that the melodies have alike."""
    return SequenceMatcher(None, _steps(standard), _steps(comparison), autojunk=False).ratio()


def _steps(text: str) -> list[tuple[object, ...]]:
    notes = pairwise(parse_melody(text).notes)
    return [(after.pitch - before.pitch, after.onset - before.onset) for before, after in notes]
