"""`power`: the chance that a study finds each effect, by simulation.

An effect is found when its headline interval excludes zero on the right side. A simulated study
draws what that interval depends on, rather than each rating: the listeners' slopes, the error due
to items and trials, and the study's own estimates of those spreads.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from experiment.analysis.listeners import FURTHER_CHANGE, ITEM_SD, LISTENER_SD, TRIAL_SD
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.stats.bootstrap import SPARE_ITEMS, critical_t
from experiment.analysis.stats.least_squares import Floats, Sweep
from experiment.analysis.stats.sample import with_intercept
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.measures.model import PUBLISHED, Condition
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import (
    CHANGE_PREDICTORS,
    MULTI_CHANGE_PREDICTORS,
    PAPER_PREDICTORS,
    check_predictors,
    code_pair,
)
from experiment.words import listed

STUDIES = 4000  # simulated for each cell
PARTICIPANTS = (10, 22, 40, 80, 160)
SLOPE_SD = 0.1


@dataclass(frozen=True)
class Chances:
    """`power` has a row for each number of melodies, and a column for each of participants."""

    slope: float
    power: list[list[float | None]]


@dataclass(frozen=True)
class Power:
    study: str
    participants: list[int]
    melodies: list[int]
    slope_sd: float
    conditions: dict[Condition, dict[str, Chances]]
    notes: list[str]


def power(
    study: Study,
    *,
    participants: Sequence[int] = (),
    melodies: Sequence[int] = (),
    effects: Mapping[str, float] | None = None,
    slope_sd: float = SLOPE_SD,
    seed: int = 0,
) -> Power:
    """`effects` adds to or replaces the published slopes, in points of a 1 to 5 scale.

    More or fewer melodies are taken to be like the study's own.
    """
    check_predictors(list(effects := effects or {}))
    plan, rng = Plan(study), np.random.default_rng(seed)
    own = len({stimulus.standard_name for stimulus in plan.main})
    melodies = sorted(set(melodies or (max(own // 2, 1), own, 2 * own, 4 * own)))
    target = max(study.recruitment.target or PARTICIPANTS[0], 2)
    participants = sorted(set(participants or (*PARTICIPANTS, target)))
    conditions, notes = {}, []
    names = _predictors(plan, effects)
    for condition, x in _items(plan, names).items():
        slopes = _assumed(condition, names) | dict(effects)
        inside = Sweep.of(x, np.zeros(len(x))).include().inside[0]
        solver = np.linalg.pinv(with_intercept(x[:, inside]))
        leverages = dict(zip(compress(names, inside), np.sum(solver[1:] ** 2, axis=1), strict=True))
        if lost := [name for name in slopes if name not in leverages]:
            notes.append(f"{CONDITIONS[condition]}: the items cannot show {listed(lost)}.")
        design = _Design(study, condition, len(x), own, len(leverages), slope_sd)
        conditions[condition] = {
            name: Chances(
                slopes[name],
                [
                    [design.chance(slopes[name], leverage, m, p, rng) for p in participants]
                    for m in melodies
                ],
            )
            for name, leverage in leverages.items()
            if slopes.get(name)
        }
    if not any(conditions.values()):
        raise InputError(
            f"{study.name} has no effect to look for: the published slopes do not describe its "
            "pairs, or they are too few. Give a slope, like this: --effect whole_tune=2."
        )
    return Power(study.name, participants, melodies, slope_sd, conditions, notes)


def _predictors(plan: Plan, effects: Mapping[str, float]) -> list[str]:
    """Those that `fit` would be given: the default ones, or else the parts of a measure."""
    if not set(effects) <= set(CHANGE_PREDICTORS):
        return list(effects)
    several = any(len(stimulus.changed) > 1 for stimulus in plan.main)
    return [*dict.fromkeys([*PAPER_PREDICTORS, *MULTI_CHANGE_PREDICTORS * several, *effects])]


def _assumed(condition: Condition, names: list[str]) -> dict[str, float]:
    published = PUBLISHED.equations[condition].slopes if condition in PUBLISHED.equations else {}
    slopes = published | {"changes": FURTHER_CHANGE}
    return {name: slope for name, slope in slopes.items() if name in names}


def _items(plan: Plan, names: list[str]) -> dict[Condition, Floats]:
    """The predictors of each condition's items. Free pairs are one condition."""
    are_variants = plan.study.standards or names[0] in CHANGE_PREDICTORS
    items: dict[Condition, dict[tuple[str, str], list[float]]] = {}
    for stimulus in plan.main:
        condition: Condition = "transposed" if stimulus.pair.shift else "same_key"
        with suppress(OutOfRange):
            codes = list(code_pair(stimulus.pair, names).values())
            rows = items.setdefault(condition if are_variants else "all", {})
            rows[stimulus.standard_name, stimulus.variant] = codes
    return {name: np.array([*items[name].values()], float) for name in CONDITIONS if name in items}


@dataclass(frozen=True)
class _Design:
    study: Study
    condition: Condition
    items: int
    melodies: int
    predictors: int
    slope_sd: float

    @property
    def hearings(self) -> int:
        """Of an item, by someone who rates it."""
        if self.condition == "transposed" and self.study.all_transpositions:
            return max(1, sum(shift != 0 for shift in self.study.transpositions))
        return 1

    def chance(
        self, slope: float, leverage: float, melodies: int, people: int, rng: np.random.Generator
    ) -> float | None:
        """`leverage` is the slope's variance, if the study's item means have variance 1."""
        growth = melodies / self.melodies
        spare = self.items * growth - self.predictors - 1
        if spare < SPARE_ITEMS or people < self.study.subsets:
            return None
        leverage, raters = leverage / growth, people / self.study.subsets
        by_trials = leverage * TRIAL_SD**2 / (raters * self.hearings)
        by_trials += leverage * LISTENER_SD**2 * (1 - 1 / self.study.subsets) / raters
        by_items = leverage * ITEM_SD.get(self.condition, ITEM_SD["same_key"]) ** 2 + by_trials
        by_listeners = self.slope_sd**2 / people

        estimates = rng.normal(slope, np.sqrt(by_items + by_listeners), STUDIES)
        seen_items = by_items * rng.chisquare(spare, STUDIES) / spare
        seen_pulls = (by_listeners + by_trials) * rng.chisquare(people - 1, STUDIES) / (people - 1)
        seen_listeners = np.maximum(seen_pulls - by_trials, 0)
        variance = seen_items + seen_listeners
        t = critical_t(variance, seen_listeners, people, spare)
        margins = t * np.sqrt(variance * self.items * growth / spare)
        return float(np.mean(np.sign(slope) * estimates > margins))
