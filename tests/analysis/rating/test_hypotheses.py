"""The tests of transposition, factors, groups and moderators."""

from statistics import fmean

import numpy as np
import pytest

from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tasks import fit
from experiment.study_file.loading import load_study
from experiment.study_file.preregistration import preregistration
from experiment.study_file.publishing import study_toml
from tests.analysis import sample_tables as tables
from tests.analysis import worlds


def by_name(result):
    return {(each.column, each.slope_of): each for each in result.tests.tested}


def test_each_interaction_is_the_difference_between_the_two_conditions_slopes(table):
    rows = tables.simulate(12, seed=2)
    for row in rows:
        row["rating"] -= 0.8 * bool(row["transposition"]) * row["contour_change"]
    result = fit(read_ratings(table(rows), scale=(0, 5)))
    same, transposed = (each.full_model.coefficients for each in result.conditions.values())
    tests = by_name(result)
    for name in tables.FIVE:
        assert tests["transposed", name].estimate == pytest.approx(transposed[name] - same[name])
    assert [name for name in tables.FIVE if tests["transposed", name].significant] == [
        "contour_change"
    ]
    assert "It changed the effect of contour change" in " ".join(result.findings())


@pytest.fixture
def rows():
    """The fast tempo raises ratings, and training strengthens the effect of direction."""
    rows = tables.simulate(24, seed=1, listener_sd=0.2)
    for row in rows:
        number = int(row["participant"][1:])
        row |= {"tempo": (80, 160)[number % 8 < 4], "music_training": number % 7}
        row["rating"] += 0.6 * (row["tempo"] == 160) + 0.1 * (number % 7) * row["pitch_direction"]
        row["shape"] = "broken" if row["contour_change"] else "kept"
    return rows


def test_a_bare_tables_factors_are_explored(rows, table):
    result = fit(read_ratings(table(rows), scale=(0, 7)))
    tests = by_name(result)
    means = {n: fmean(row["rating"] for row in rows if row["tempo"] == n) for n in (80, 160)}
    assert tests["tempo", None].contrast == ("160", "80")
    assert tests["tempo", None].estimate == pytest.approx(means[160] - means[80])
    assert result.tests.means["tempo"]["80"].estimate == pytest.approx(means[80])
    assert tests["music_training", "pitch_direction"].estimate == pytest.approx(0.1, abs=0.02)
    clear = {name for name, each in tests.items() if each.significant and name[0] != "shape"}
    assert clear == {("tempo", None), ("music_training", "pitch_direction")}
    assert [slope for column, slope in tests if column == "shape"] == [None]
    assert not result.tests.of("planned")
    assert "ratings were higher for tempo 160 than for 80" in " ".join(result.findings())


def test_a_test_is_planned_if_the_study_file_names_it(rows, tmp_path):
    study = load_study("replication").study
    study = study.model_copy(
        update={"between": {"tempo": [80, 160]}, "moderators": ("music_training",)}
    )
    (tmp_path / "data").mkdir()
    tables.write_rows(tmp_path / "data/ratings_data.csv", rows)
    (tmp_path / "study.toml").write_text(study_toml(study), encoding="utf-8")
    tests = by_name(fit(read_ratings(tmp_path, scale=(0, 7))))
    planned = [("tempo", None), ("shape", None), ("music_training", "pitch_direction")]
    assert {tests[name].family for name in planned} == {"planned"}
    assert tests["tempo", "pitch_direction"].family == "exploratory"


def test_a_label_with_several_levels_is_summed_up_and_a_standards_name_is_not_tested(table):
    rows = tables.simulate(8, slopes={"pitch_distance": -0.5})
    for row in rows:
        row |= {"size": "sml"[row["pitch_distance"] - 1], "tune": f"{row['mode']}{row['melody']}"}
    result = fit(read_ratings(table(rows)))
    assert {each.column for each in result.tests.of("exploratory")} == {"size"}
    (said,) = [text for text in result.findings() if text.startswith("Exploratory")]
    assert said.index("for s") < said.index("for m") < said.index("for l")
    assert "3 clear differences among the 3 pairs" in said


def test_a_group_of_one_is_called_too_small_and_the_others_are_still_compared(table):
    groups = dict(zip((f"P00{n}" for n in range(1, 8)), "aaabbbc", strict=True))
    rows = [row | {"group": groups[row["participant"]]} for row in tables.simulate(7, standards=4)]
    result = fit(read_ratings(table(rows)))
    assert {each.contrast for each in result.tests.of("exploratory")} == {("b", "a")}
    assert "Too small to test, with under 3 listeners: group c." in result.findings()


def test_two_factors_interaction_is_the_difference_of_their_differences(tmp_path):
    study = load_study("replication").study
    study = study.model_copy(
        update={"between": {"tempo": [80, 160]}, "moderators": ("tempo:side",)}
    )
    rows = [row for row in tables.simulate(12) if not row["transposition"]]
    for row in rows:
        row |= {
            "tempo": (80, 160)[row["participant"] < "P007"],
            "side": "ab"[row["rhythmic_salience"]],
        }
        row["rating"] += (row["tempo"], row["side"]) == (160, "b")
    (tmp_path / "data").mkdir()
    tables.write_rows(tmp_path / "data/ratings_data.csv", rows)
    (tmp_path / "study.toml").write_text(study_toml(study), encoding="utf-8")
    result = fit(read_ratings(tmp_path, scale=(1, 6)))
    a80, b80, a160, b160 = (
        fmean(row["rating"] for row in rows if (row["tempo"], row["side"]) == (tempo, side))
        for tempo in (80, 160)
        for side in "ab"
    )
    assert {each.name for each in result.tests.of("planned")} == {"tempo", "side", "tempo:side"}
    assert by_name(result)["tempo", "side"].estimate == pytest.approx(b160 - a160 - (b80 - a80))
    assert result.findings()[0].startswith("Planned:")
    assert "the ratings of side b minus a were higher for tempo 160" in result.findings()[0]

    # A test that the preregistration does not list is exploratory, whatever the study file says.
    plan = tmp_path / "plan.md"
    plan.write_text(
        preregistration(load_study("replication"), ["**Planned tests.** `tempo` and `style`."]),
        encoding="utf-8",
    )
    result = fit(read_ratings(tmp_path, scale=(1, 6)), preregistration=plan)
    assert [each.name for each in result.tests.of("planned")] == ["tempo"]
    assert result.preregistration.departures == ["registered tests could not be made: style"]


def test_no_family_finds_what_is_not_there_when_listeners_and_standards_differ():
    shares = worlds.false_findings(np.random.default_rng(0), studies=60, listeners=16)
    assert np.mean([*shares.values()]) <= 0.07
