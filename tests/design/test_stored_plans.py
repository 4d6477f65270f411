"""A stored study stands on its own: nothing in it is derived again."""

import json

import pytest

from experiment.design import plan as plan_module
from experiment.design.plan import Plan
from experiment.design.sounds import Sound, make_sounds
from experiment.design.study import Study, from_format_1
from experiment.study_file.loading import load_study
from tests.design.studies import load


@pytest.mark.parametrize("name", ["demo", "contour-and-interval", "triads", "musicians-and-tempo"])
def test_a_stored_plan_gives_the_same_stimuli_and_schedules(name, monkeypatch):
    plan = load_study(name).plan
    monkeypatch.delattr(plan_module, "make_materials")
    stored = Plan.from_json(Study.model_validate_json(plan.study.model_dump_json()), plan.to_json())
    assert stored.study == plan.study
    assert repr(stored.materials) == repr(plan.materials)  # so 1 has not become 1.0 or true
    for seed, assignment in enumerate(json.loads(json.dumps(plan.assignments[:6]))):
        assert stored.schedule(assignment, seed) == plan.schedule(assignment, seed)
    assert all(Sound.from_json(sound.to_json()) == sound for sound in make_sounds(plan).values())


def test_a_bar_line_in_a_study_of_the_first_release_still_means_nothing():
    text = 'standards = ["3/4 G4:1 | C5:2 E5:1 | D5:2 B4:1 | C5:3"]'
    today, without = load(text).study, load(text.replace("|", "")).study
    assert today.fingerprint() != without.fingerprint()
    assert from_format_1(today.model_dump_json()).fingerprint() == without.fingerprint()
