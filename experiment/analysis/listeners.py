"""Simulated listeners: the published equations, plus item, listener and trial noise.

Spreads are in points of the paper's 1 to 5 scale, and are stretched to a study's own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from random import Random
from typing import Any

from experiment.measures.model import PUBLISHED, Condition, Equation
from experiment.measures.predictors import PAPER_PREDICTORS
from experiment.music.formats.note_names import parse_melody

LOWEST, HIGHEST = 1, 5
# With 22 listeners, these give about the R² that the paper reports.
ITEM_SD: dict[Condition, float] = {"same_key": 0.30, "transposed": 0.20}
LISTENER_SD = 0.35
TRIAL_SD = 0.93
_CONCENTRATION = 4.5  # of the beta distribution that gives TRIAL_SD, rounding included
FURTHER_CHANGE = -0.3  # for each changed note after the first; assumed, as the paper has one


@dataclass(frozen=True)
class Population:
    """Listeners who share their response to each item. `slope_sd` is how their slopes differ."""

    seed: int
    slope_sd: float = 0.0
    equations: Mapping[Condition, Equation] = field(default_factory=lambda: PUBLISHED.equations)
    _means: dict[tuple[object, ...], float] = field(default_factory=dict, init=False, repr=False)

    def listener(self, number: int) -> "Listener":
        return Listener(self, Random(f"{self.seed} listener {number}"))

    def mean_rating(self, columns: Mapping[str, Any]) -> float:
        """What the whole population would give a stimulus on average, from 1 to 5."""
        stimulus = columns["standard"], columns["comparison"], columns.get("transposition")
        if stimulus not in self._means:
            condition: Condition = "transposed" if columns.get("transposition") else "same_key"
            item = f"{columns['standard']} {columns.get('variant') or columns['comparison']}"
            quirk = Random(f"{self.seed} {condition} {item}").gauss(0, ITEM_SD[condition])
            self._means[stimulus] = self._predicted(columns, condition) + quirk
        return self._means[stimulus]

    def _predicted(self, columns: Mapping[str, Any], condition: Condition) -> float:
        if not _is_variant(columns):
            likeness = SequenceMatcher(
                None, _steps(columns["standard"]), _steps(columns["comparison"]), autojunk=False
            ).ratio()
            return LOWEST + (HIGHEST - LOWEST) * likeness
        further = (columns.get("changes") or 1) - 1
        return float(self.equations[condition].predict(columns) + FURTHER_CHANGE * further)


class Listener:
    def __init__(self, population: Population, rng: Random) -> None:
        self._population, self._rng = population, rng
        self._leniency = rng.gauss(0, LISTENER_SD)
        self._slopes = {name: rng.gauss(0, population.slope_sd) for name in PAPER_PREDICTORS}

    def rate(
        self, columns: Mapping[str, Any], scale: tuple[int, int], expects: str | None = None
    ) -> int:
        """A rating of the stimulus with these columns. Attention checks are always passed."""
        lowest, highest = scale
        if expects:
            return highest if expects == "same" else lowest
        mean = self._population.mean_rating(columns) + self._leniency
        if self._population.slope_sd and _is_variant(columns):
            mean += sum(slope * columns[name] for name, slope in self._slopes.items())
            mean -= 2 * self._slopes["pitch_distance"]  # their lines cross at a middling change
        # Cutting normal noise off at the scale's ends would flatten every slope. This keeps the
        # mean: a beta draw, rounded up or down by chance.
        share = min(max((mean - LOWEST) / (HIGHEST - LOWEST), 0.01), 0.99)
        drawn = self._rng.betavariate(share * _CONCENTRATION, (1 - share) * _CONCENTRATION)
        return min(lowest + int(drawn * (highest - lowest) + self._rng.random()), highest)

    def response_ms(self) -> int:
        return 200 + round(self._rng.lognormvariate(6.4, 0.5))


def _is_variant(columns: Mapping[str, Any]) -> bool:
    return all(columns.get(name) is not None for name in PAPER_PREDICTORS)


def _steps(notes: str) -> list[int]:
    return [after - before for before, after in pairwise(parse_melody(notes).pitches)]
