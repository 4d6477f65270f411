"""Expected values are R's; `python -m tests.benchmarks.against_r --save` makes them again."""

import json

import pytest

from tests.analysis import sample_tables as tables

R = tables.r_results()


def test_the_command_gives_every_figure_of_the_reference_analysis(melodylab):
    expected = json.loads((tables.DATA / "simulated.expected.json").read_text(encoding="utf-8"))
    result = melodylab("fit", tables.DATA / "simulated.csv", "--json")
    assert tables.unlike_r(json.loads(result.stdout), expected) == []


@pytest.mark.parametrize("case", tables.CASES)
def test_other_data_sets_match(case, table):
    path = table(tables.simulate(**tables.CASES[case]), [*tables.NOTES_ONLY, "rating"])
    assert tables.unlike_r(tables.fitted(path), R[case]) == []


def test_the_data_sets_hold_the_hard_cases_that_they_are_named_for():
    def smallest_sd(case, factor):
        return min(R[case][c]["mixed_model"]["sd"][factor] for c in ("same_key", "transposed"))

    assert smallest_sd("no_item_variance", "item") < 1e-3
    assert smallest_sd("no_listener_variance", "participant") < 1e-3
    assert R["no_effect"]["same_key"]["predictors"] == []
    assert R["not_spherical"]["anova"]["major"]["variant"]["epsilon"] < 0.6
    assert "epsilon" in R["not_spherical"]["anova"]["major"]["melody:variant"]


def test_keys_transpositions_and_sets_are_worked_out_from_the_notes(table):
    rows = tables.simulate(**tables.CASES["unequal_sets"])
    path = table(rows, ["participant", "mode", "standard", "comparison", "rating"])
    assert tables.unlike_r(tables.fitted(path), R["unequal_sets"]) == []


def test_the_intervals_tests_and_checks_are_those_of_the_datasets_r_script(table):
    by_r = json.loads((tables.DATA / "r_default_models.json").read_text(encoding="utf-8"))
    found = dict(tables.differences(tables.fitted(table(tables.unbalanced_study())), by_r))
    assert {path[1] for path in found} >= {"full_model", "random_slopes_model", "ordinal_model"}
    assert {path: by for path, by in found.items() if by > 1e-3} == {}
