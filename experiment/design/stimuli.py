"""Goes once its callers have moved to Plan.stimuli and Stimulus.correct."""

from experiment.design.plan import Plan
from experiment.design.stimulus import Stimulus
from experiment.design.study import Study


def passes_check(expects: str, rating: int, lowest: int, highest: int) -> bool:
    return (2 * rating > lowest + highest) == (expects == "same")


def make_stimuli(study: Study) -> dict[str, Stimulus]:
    return Plan(study).stimuli
