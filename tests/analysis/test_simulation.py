from collections import Counter
from statistics import fmean, stdev

import pytest

from experiment.analysis import simulation
from experiment.analysis.listeners import Listener
from experiment.analysis.rating.simulation import LISTENER_SD, TRIAL_SD, respond
from experiment.analysis.simulation import answer, simulate_table
from experiment.study_file.loading import load_study
from tests.analysis import sample_tables as tables

FIVE_POINTS = range(1, 6)
ITEM = tables.items()[0] | {"transposition": 0}


def simulated(study, participants, seed=1):
    header, rows = simulate_table(load_study(study).plan, participants, seed)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_over_many_populations_the_mean_rating_is_the_published_one():
    # Three steps down, with a change of contour.
    ratings = [respond(Listener(seed, 0), ITEM, FIVE_POINTS) for seed in range(4000)]
    assert fmean(ratings) == pytest.approx(3.56 - 3 * 0.12 - 0.17 - 0.13, abs=0.05)


def test_listener_and_trial_noise_have_their_stated_spread():
    listeners = [Listener(0, number) for number in range(200)]
    ratings = [[respond(listener, ITEM, FIVE_POINTS) for _ in range(200)] for listener in listeners]
    assert fmean(map(stdev, ratings)) == pytest.approx(TRIAL_SD, abs=0.04)
    assert stdev(map(fmean, ratings)) == pytest.approx(LISTENER_SD, abs=0.05)


@pytest.mark.parametrize("points", [range(2), range(-3, 4), range(1, 10)])
def test_any_scale_is_used_from_end_to_end(points):
    assert {respond(Listener(0, n), ITEM, points) for n in range(1000)} == set(points)
    checks = [
        answer("rating", Listener(0, 0), ITEM, points, right) for right in (points[:1], points[1:])
    ]
    assert checks == [points[0], points[-1]]


def test_free_pairs_are_rated_by_their_likeness():
    def mean(comparison):
        pair = {"standard": "C4 D4 E4 F4 G4 A4", "comparison": comparison}
        return fmean(respond(Listener(seed, 0), pair, range(1, 8)) for seed in range(50))

    assert mean("D4 E4 F#4 G4 A4") > mean("C5 G4 E4 C4") + 3


def test_a_table_is_balanced_seeded_and_marked():
    rows = simulated("replication", 8)
    assert Counter((r["transposition_set"], r["block_order"]) for r in rows) == {
        (group, order): 192 for group in (1, 2, 3, 4) for order in (1, 2)
    }
    assert {row["source"] for row in rows} == {"simulated"}
    assert rows == simulated("replication", 8) != simulated("replication", 8, seed=2)


def test_a_simulated_study_replicates_the_paper(table):
    result = tables.fitted(table(simulated("replication", 40)))
    assert result["simulated"]
    for condition in ("same_key", "transposed"):
        assert all(each["consistent"] for each in result[condition]["replication"].values())


GROUPS = """
based_on = "replication"
variants = 2
[between]
tempo = [80, 160]
[[questions]]
name = "hearing"
kind = "choice"
prompt = "Is your hearing normal?"
choices = ["yes", "no"]
[recruitment]
screen_out = [{ question = "hearing", answers = ["no"] }]
groups.musicians = { question = "music_training", min = 30, target = 8 }
groups.others = { question = "music_training", max = 1, target = 16 }
"""


def test_groups_follow_their_answers_and_targets_and_are_balanced_within(tmp_path):
    (tmp_path / "groups.toml").write_text(GROUPS, encoding="utf-8")
    people = {
        row["participant"]: row for row in simulated(str(tmp_path / "groups.toml"), 24)
    }.values()
    assert Counter((row["group"], row["tempo"]) for row in people) == {
        (group, tempo): count
        for group, count in (("musicians", 4), ("others", 8))
        for tempo in (80, 160)
    }
    assert all((row["music_training"] >= 30) == (row["group"] == "musicians") for row in people)
    assert {row["hearing"] for row in people} == {"yes"}


def test_it_replaces_a_simulated_table_and_never_peoples_ratings(melodylab, tmp_path):
    path = tmp_path / "ratings.csv"
    command = "simulate", "--participants", 1, "--out", path
    assert [melodylab(*command).exit_code for _ in range(2)] == [0, 0]
    text = path.read_text(encoding="utf-8")
    pasted = text + text.splitlines()[-1].replace("simulated", "participant")
    for kept in pasted, "standard,comparison,rating\nC4,D4,1\n", "SQLite format 3\0":
        path.write_text(kept, encoding="utf-8")
        assert "is not a table of simulated answers" in melodylab(*command).stderr
        assert path.read_text(encoding="utf-8") == kept


def test_an_interrupted_simulation_leaves_no_table(melodylab, tmp_path, monkeypatch):
    def until_the_third(task, listener, *trial):
        if listener.number == 3:
            raise KeyboardInterrupt
        return answer(task, listener, *trial)

    monkeypatch.setattr(simulation, "answer", until_the_third)
    assert melodylab("simulate", "--out", tmp_path / "half.csv").exit_code == 1
    assert list(tmp_path.iterdir()) == []


def test_a_labs_own_columns_are_simulated_and_can_be_chosen_and_fitted(melodylab, tmp_path):
    study, path = tables.DATA / "own-conditions.toml", tmp_path / "ratings.csv"
    melodylab("simulate", study, "--participants", 8, "--out", path)
    for row in tables.read_rows(path):
        items = int(row["gms_1"]), 4 - int(row["gms_2"]), int(row["gms_3"])
        assert float(row["gms_all"]) == pytest.approx(fmean(items))
    result = tables.fitted(path, ["hand", "gms_all", "tempo"], only={"style": "pop"})
    assert result["same_key"]["standards"] == 3
    assert result["same_key"]["full_model"]["predictors"] == ["hand=right", "gms_all", "tempo"]
