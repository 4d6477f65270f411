"""Runs of every task, and of studies with factors between listeners."""

from collections import Counter

import pytest

from experiment.store.studies.versions import find_version, plan_of
from tests.support.studies import TASKS


def stimuli_of_trials(site, run):
    query = "SELECT name, type FROM trials JOIN sounds ON sounds.id = sound_id WHERE run_id = :run"
    with site.inside():
        stimuli = plan_of(find_version("tiny")).stimuli
    rows = site.sql(f"{query} ORDER BY number", run=run)
    return [(stimuli[row["name"]], row["type"]) for row in rows]


@pytest.mark.parametrize(
    ("task", "choices", "melodies"),
    [("rating", 5, 2), ("same-different", 2, 2), ("two-choice", 2, 3), ("triad", 3, 3)],
)
def test_a_task_takes_only_its_own_choices_and_scores_its_checks(site, task, choices, melodies):
    site.add(**TASKS[task], identical_checks=2, exclusion={"on": ["failed_checks"]})
    for run, attentive in enumerate((True, False), start=1):
        visitor = site.visitor().start()
        assert {len(trial["melodies"]) for trial in visitor.trials} == {melodies}
        assert visitor.rate(1, choices + 1).json["refused"] == "invalid"
        for number, (stimulus, kind) in enumerate(stimuli_of_trials(site, run), start=1):
            right = stimulus.correct if kind == "check" else ()
            fitting = [c for c in range(1, choices + 1) if not right or (c in right) == attentive]
            assert visitor.rate(number, fitting[-1]).status_code == 200
    ends = [(run.ending, run.excluded_by_rules) for run in site.runs()]
    assert ends == [("completed", False), ("completed", True)]


@pytest.mark.parametrize("feedback", [True, False])
def test_only_practice_with_feedback_tells_the_right_answer(site, feedback):
    site.add(task="same-different", practice=4, identical_checks=1, feedback=feedback, replays=2)
    visitor = site.visitor().start()
    assert visitor.state["replays"] == 2
    for trial, (stimulus, kind) in zip(visitor.trials, stimuli_of_trials(site, 1), strict=True):
        right = 1 if stimulus.row["kind"] == "same" else 2
        assert trial.get("correct") == (right if feedback and kind == "practice" else None)


def test_factors_between_listeners_are_crossed_evenly_with_the_sets(database, site):
    instructions = {"quick": "Go by your first impression.", "careful": "Take your time."}
    site.add(between={"tempo": [200, 400], "instructions": instructions})
    states = [site.visitor().start().finish(lambda _: 3).trials for _ in range(15)]
    last = site.visitor().start()
    runs = site.runs()
    assert list(Counter(tuple(run.assignment.values()) for run in runs).values()) == [1] * 16
    assert Counter(run.assignment["tempo"] for run in runs[:6]) == {200: 3, 400: 3}
    assert last.state["instructions"] == instructions[runs[-1].assignment["instructions"]]
    for run, trials in zip(runs, states, strict=False):
        beat = 60 / run.assignment["tempo"]  # two melodies of two beats, and a bar of rest
        assert trials[0]["seconds"] == pytest.approx(6 * beat)
        assert trials[0]["melodies"][1] == pytest.approx([4 * beat, 6 * beat])
