"""What comes between consent and the start: the questions and the headphone tests.

The server scores the tests, so the page never holds their answers.
"""

import time
from random import Random
from typing import NamedTuple

from experiment.audio.headphones import SOUNDS, HeadphoneTest, installed_test
from experiment.design.participation.questions import Answer
from experiment.store.models import Run, ScreenedOutBy
from experiment.store.runs.places import group_is_full
from experiment.store.runs.refusal import Refused
from experiment.store.studies.sounds import sound_index


class Attempt(NamedTuple):
    """One go at a headphone test. `number` counts from 1."""

    test: HeadphoneTest
    number: int
    sounds: list[str]


def save_answers(run: Run, answers: dict[str, Answer]) -> None:
    """Keep the answers, and find the run's group. Until the start they may be corrected."""
    if run.ending or run.trial_count is not None:
        return
    study = run.version.study
    for question in study.questionnaire:
        if not question.accepts(answers.get(question.name)):
            raise Refused("invalid", f"The answer to {question.name} is not one that it offers.")
    kept = {question.name: answers.get(question.name) for question in study.questionnaire}
    if kept == run.answers:
        return
    run.answers, run.group = kept, study.recruitment.group_of(kept)
    if study.recruitment.screens_out(kept):
        _screen_out(run, "answer")
    elif group_is_full(run):
        _screen_out(run, "group_full")


def next_attempt(run: Run) -> Attempt | None:
    """The headphone test that the run must take now, if any is left."""
    for test in _tests(run):
        made = len(run.headphone_scores.get(test.name, []))
        if made < test.attempts and not _passed(run, test):
            return Attempt(test, made + 1, test.draw(Random(f"{run.seed} {test.name} {made}")))
    return None


def save_headphone_answers(run: Run, test: str, number: int, answers: list[int]) -> None:
    """Keep the answers so far in an attempt, and score it once it is whole.

    An answer that is already kept stays, so a reload gives nobody a second try.
    """
    attempt = next_attempt(run)
    if run.ending or attempt is None or (attempt.test.name, attempt.number) != (test, number):
        return  # a repeat of an attempt that is already scored
    if len(answers) > len(attempt.sounds):
        raise Refused("invalid", f"The test has {len(attempt.sounds)} trials.")
    kept = run.headphone_answers or []
    run.headphone_answers = answers = kept + answers[len(kept) :]
    if len(answers) == len(attempt.sounds):
        run.headphone_answers = None
        _score(run, attempt, answers)


def _score(run: Run, attempt: Attempt, answers: list[int]) -> None:
    test, pairs = attempt.test, zip(attempt.sounds, answers, strict=True)
    score = sum(SOUNDS[sound].answer == answer for sound, answer in pairs)
    scores = [*run.headphone_scores.get(test.name, []), score]
    run.headphone_scores = run.headphone_scores | {test.name: scores}
    if len(scores) == test.attempts and not _passed(run, test):
        run.headphones_passed = False
        if run.version.study.headphones.screen_out:
            _screen_out(run, "headphones")
    elif all(_passed(run, each) for each in _tests(run)):
        run.headphones_passed = True


def _tests(run: Run) -> list[HeadphoneTest]:
    names = run.version.study.headphones.tests
    return [installed_test(name, sound_index(run.version)) for name in names]


def _passed(run: Run, test: HeadphoneTest) -> bool:
    return any(score >= test.needed for score in run.headphone_scores.get(test.name, []))


def _screen_out(run: Run, cause: ScreenedOutBy) -> None:
    run.ending, run.ended_at, run.screened_out_by = "screened_out", time.time(), cause
