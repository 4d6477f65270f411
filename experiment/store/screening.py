"""A run's headphone tests. The server scores them, so the page never holds the answers."""

import random
import time
from collections import Counter
from typing import NamedTuple

from experiment.audio.headphones import TESTS
from experiment.store.models import Run
from experiment.store.refusal import Refused


class Attempt(NamedTuple):
    test: str
    number: int
    sounds: list[int]


def _passed(run: Run, test: str) -> bool:
    return any(score >= TESTS[test].needed for score in run.headphone_scores.get(test, []))


def next_attempt(run: Run) -> Attempt | None:
    for name in run.version.study.headphones.tests:
        test, made = TESTS[name], len(run.headphone_scores.get(name, []))
        if made < test.attempts and not _passed(run, name):
            rng = random.Random(f"{run.seed} {name} {made}")
            return Attempt(name, made + 1, _draw_sounds(name, rng))
    return None


def _draw_sounds(name: str, rng: random.Random) -> list[int]:
    """Drawn independently, so that no answer gives a later one away."""
    test = TESTS[name]
    while True:
        sounds = rng.choices(range(test.sounds), k=test.trials)
        targets = Counter(map(test.target, sounds))
        if max(targets.values()) < test.needed:  # one answer throughout cannot pass
            return sounds


def score_attempt(run: Run, test: str, number: int, answers: list[int]) -> None:
    attempt = next_attempt(run)
    if run.ending or attempt is None or (attempt.test, attempt.number) != (test, number):
        return  # a repeat of an attempt that is already scored
    if len(answers) != len(attempt.sounds):
        raise Refused("invalid", f"The test has {len(attempt.sounds)} trials.")
    targets = map(TESTS[test].target, attempt.sounds)
    score = sum(answer == target for answer, target in zip(answers, targets, strict=True))
    scores = [*run.headphone_scores.get(test, []), score]
    run.headphone_scores = run.headphone_scores | {test: scores}

    settings = run.version.study.headphones
    if len(scores) == TESTS[test].attempts and not _passed(run, test):
        run.headphones_passed = False
        if settings.screen_out:
            run.ending, run.ended_at = "screened_out", time.time()
    elif all(_passed(run, name) for name in settings.tests):
        run.headphones_passed = True
