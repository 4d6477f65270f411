"""Planning a choice task: which tests are planned, and their power."""

from dataclasses import replace

import pytest

import experiment
from experiment.analysis.power import planned_models, power
from experiment.study_file.loading import load_study
from experiment.study_file.preregistration import preregistration
from experiment.study_file.publishing import study_toml
from tests.analysis.choices import studies

LOADED = load_study("contour-and-interval")


def planning(path, *moderators):
    """The table's responses, as if a study file with these moderators came with them."""
    study = LOADED.study.model_copy(update={"moderators": moderators})
    return replace(experiment.read_responses(path), study_text=study_toml(study))


def in_two_rooms(rows):
    return [row | {"room": ("hall", "lab")[int(row["participant"][1:]) // 2 % 2]} for row in rows]


@pytest.mark.parametrize(
    ("simulate", "size", "slope"),
    [
        (studies.same_different, "effect", "near"),
        (studies.two_choice, "effect", "near"),
        (studies.triads, "slope", "x"),
    ],
)
def test_an_interaction_is_the_difference_of_two_differences(simulate, size, slope, table):
    """The effect is 0.5 in the lab, and 1 more for group B there. In the hall it is 0."""
    of_cell = {("A", "hall"): 0, ("B", "hall"): 0, ("A", "lab"): 0.5, ("B", "lab"): 1.5}
    rows = [
        row
        for seed, (cell, effect) in enumerate(of_cell.items())
        for row in in_two_rooms(simulate(60, seed=seed, spread=0, **{size: effect}))
        if (row["group"], row["room"]) == cell
    ]
    found = experiment.fit(planning(table(rows), "room:group"), "x").to_dict()
    test = found["tests"]["planned"][f"group=B:room=lab:{slope}"]
    assert test["interval"][0] < 1 < test["interval"][1]
    assert test["p"] < 0.05


def test_an_interaction_that_cannot_be_tested_is_said(table):
    rows = in_two_rooms(studies.same_different())
    rows = [row for row in rows if (row["group"], row["room"]) != ("A", "hall")]
    found = experiment.fit(planning(table(rows), "group:room"))
    assert "group and room was not tested: their levels do not all cross" in " ".join(found.notes)
    names_only = experiment.fit(planning(table(in_two_rooms(studies.triads(4))), "group:room"))
    assert "for want of a slope to change: group:room" in " ".join(names_only.notes)


@pytest.mark.parametrize("simulate", [studies.same_different, studies.two_choice, studies.triads])
def test_only_registered_tests_are_planned(simulate, table, tmp_path):
    responses = planning(table(simulate()), "group")
    before = experiment.fit(responses, "x").to_dict()["tests"]
    name = next(iter(before["exploratory"]))
    plan = tmp_path / "plan.md"
    plan.write_text(preregistration(LOADED, [f"**Planned tests.** `{name}`, `style`."]), "utf-8")
    found = experiment.fit(responses, "x", preregistration=plan)
    tests = found.to_dict()["tests"]
    assert list(tests["planned"]) == [name]
    assert tests["planned"][name]["p_holm"] == before["exploratory"][name]["p"]
    assert before["planned"].keys() <= tests["exploratory"].keys()
    assert "registered tests could not be made: style" in found.preregistration.departures


def test_a_studys_own_preregistration_plans_what_its_file_does(tmp_path):
    path, plan = tmp_path / "study.toml", tmp_path / "plan.md"
    path.write_text(
        'based_on = "contour-and-interval"\nmoderators = ["tempo:music_training"]\n'
        "[between]\ntempo = [120, 180]\n",
        "utf-8",
    )
    loaded = load_study(str(path))
    plan.write_text(preregistration(loaded, planned_models(loaded.study)), "utf-8")
    found = experiment.fit(experiment.simulate(path, 16), preregistration=plan)
    assert "music_training:tempo=180:new-contour" in found.to_dict()["tests"]["planned"]
    assert found.preregistration.departures == []


@pytest.mark.parametrize(("d_prime", "share"), [(0.25, 0.46), (0.35, 0.76)])
def test_power_for_a_small_d_prime_is_that_of_whole_simulated_studies(d_prime, share):
    """Each share is of 300 studies, simulated trial by trial under the assumptions of `power`."""
    found = power(LOADED.study, participants=[22], melodies=[12], effects={"new-contour": d_prime})
    assert found.conditions["d_prime"]["new-contour"].power == [[pytest.approx(share, abs=0.06)]]
