"""The three choice tasks: R's figures, the truth of simulations, and whole studies."""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.spatial import procrustes

import experiment
from experiment.analysis.maps import ratings_map
from experiment.analysis.r_script import r_script
from experiment.errors import InputError
from experiment.study_file.loading import load_study
from tests.analysis import sample_tables as tables
from tests.analysis.choices import studies
from tests.analysis.mixed import designs

DATA = Path(__file__).with_name("data")


def fitted(path, predictors=None):
    return experiment.fit(experiment.read_responses(path), predictors)


def from_r(name):
    return json.loads((DATA / f"{name}.expected.json").read_text("utf-8"))


def test_signal_detection_and_the_probit_model_equal_rs():
    found, expected = fitted(DATA / "same-different.csv").to_dict(), from_r("same-different")
    assert designs.unlike_r(found["probit"], expected["probit"]) == {}
    assert found["lures"].keys() == expected["lures"].keys()
    for kind, figures in expected["lures"].items():
        own = found["lures"][kind]
        assert own["mean"] == pytest.approx(figures["mean"])
        assert own["sd"] == pytest.approx(figures["sd"])
        for listener, each in figures["participants"].items():
            assert own["participants"][listener] == pytest.approx(each, abs=1e-7)


def test_the_triads_matrix_equals_rs_and_the_map_is_the_true_one():
    found, expected = fitted(DATA / "triads.csv").to_dict(), from_r("triads")
    assert (found["items"], found["together"]) == (expected["items"], expected["together"])
    assert np.array(found["similarity"]) == pytest.approx(
        np.array(expected["similarity"]), abs=1e-7
    )
    assert found["triplet_log_likelihood"] == pytest.approx(-936.279, abs=0.01)
    truth = {
        row["item"]: (row["x"], row["y"]) for row in tables.read_rows(DATA / "triads.truth.csv")
    }
    places = np.array([[found["map"][name], truth[name]] for name in truth], float)
    assert (1 - procrustes(places[:, 0], places[:, 1])[2]) ** 0.5 > 0.98


def test_random_triads_are_said_to_have_no_structure(table):
    found = fitted(table(studies.triads(spread=0)))
    assert "do not read the map" in found.findings()[0]


def test_two_choice_weights_equal_a_probit_regressions(table):
    rows = studies.two_choice(slope=0.5, effect=0.8)
    x = sm.add_constant([row["a_x"] - row["b_x"] for row in rows])
    expected = sm.Probit([float(row["chosen"] == "a") for row in rows], x).fit(disp=0).params
    found = fitted(table(rows), "x").to_dict()
    assert list(found["coefficients"].values()) == pytest.approx(expected, abs=1e-4)
    assert found["shares"]["far vs near"]["interval"][1] < 0.5


@pytest.mark.parametrize("simulate", [studies.same_different, studies.two_choice, studies.triads])
def test_a_true_weight_is_found_and_melodies_that_differ_widen_its_interval(simulate, table):
    alike, differing = (
        fitted(table(simulate(40, slope=0.6, spread=spread)), "x").to_dict()["tests"]["weights"][
            "x"
        ]
        for spread in (0, 0.5)
    )
    assert 0.3 < alike["interval"][0] < 0.6 < alike["interval"][1]
    assert differing["standard_error"] > 1.5 * alike["standard_error"]


def test_unequal_numbers_of_trials_give_no_false_sensitivity(table):
    """Everybody always says same. The correction alone gives each listener a d′ above zero."""
    rows = [row | {"response": "same"} for row in studies.same_different(60)]
    found = fitted(table(rows)).to_dict()
    assert found["lures"]["far"]["mean"]["d_prime"] > 0.5
    assert all(test["p"] > 0.05 for test in found["tests"]["d_prime"].values())
    assert found["probit"] is None


@pytest.mark.parametrize(
    ("task", "family", "truth"), [("same-different", "d_prime", 2), ("two-choice", "kinds", -1)]
)
def test_leanings_that_vary_flatten_no_effect(task, family, truth, table):
    tests = fitted(table(studies.leaning_groups(listeners=120, task=task))).to_dict()["tests"]
    (effect,), (of_group,) = tests[family].values(), tests["exploratory"].values()
    assert effect["estimate"] == pytest.approx(truth, rel=0.04)
    assert of_group["p"] > 0.05


@pytest.mark.parametrize("shares", [(1, 1, 2), (1, 1, 8), (0, 0, 1)])
def test_a_favourite_button_is_no_structure(shares, table):
    findings = " ".join(fitted(table(studies.button_pressers(1, shares))).findings())
    assert "do not read the map" in findings
    assert "order of playing was not balanced" in findings


def test_kinds_in_a_fixed_order_are_not_told_from_that_order(table):
    rows = studies.leaning_groups(listeners=6, task="two-choice")
    fixed = fitted(table([row for row in rows if row["a"] == "near"]))
    assert fixed.to_dict()["tests"] == {}
    assert "cannot be told apart" in fixed.findings()[0]
    assert "for near over far was 8" in fitted(table(rows)).findings()[0]


def test_a_group_that_hears_better_is_found(table):
    rows = studies.same_different(30, effect=1.5, spread=0.1)
    deaf = studies.same_different(30, spread=0.1)
    rows = [row if row["group"] == "B" else other for row, other in zip(rows, deaf, strict=True)]
    tests = fitted(table(rows)).to_dict()["tests"]["exploratory"]
    assert tests["group=B:near"]["interval"][0] < 1.5 < tests["group=B:near"]["interval"][1]
    assert tests["group=B:near"]["p_holm"] < 0.001 < tests["music_training:near"]["p_holm"]


def test_choices_that_follow_a_predictor_perfectly_are_said_to(table):
    rows = [row | {"chosen": "ab"[row["b_x"] > row["a_x"]]} for row in studies.two_choice()]
    found = fitted(table(rows), "x")
    assert "The data show separation: x" in " ".join(found.notes)
    assert "weights" not in found.to_dict()["tests"]
    assert found.model().equations["all"].slopes["x"] > 0


@pytest.mark.parametrize("simulate", [studies.same_different, studies.two_choice, studies.triads])
@pytest.mark.parametrize("count", [1, 2, 9, 50])
def test_a_few_answers_give_a_result_or_a_message(simulate, count, table):
    rows = simulate(2)[::-1][:count]
    try:
        found = fitted(table(rows))
    except InputError as error:
        assert 'must hold "same"' in str(error)  # noqa: PT017
    else:
        assert json.dumps(found.to_dict(), allow_nan=False)
        assert f"used {count} response" in found.summary()


def test_names_alone_give_no_measure(table):
    responses = experiment.read_responses(table(studies.triads(3)))
    with pytest.raises(InputError, match="only their names"):
        experiment.evaluate(responses)
    with pytest.raises(InputError, match="gives no model"):
        experiment.fit(responses).model()


def test_evaluate_counts_the_choices_that_a_measure_predicts(table):
    """By length, the closer is always the shorter one. Listeners choose it in 3 trials of 4."""
    rows = [
        {"participant": who, "standard": f"C4 {note}", "a": "D4 E4", "b": "D4 E4 F4"}
        | {"chosen": "ab"[who == 0]}
        for who in range(4)
        for note in ("D4", "E4", "F4", "G4")
    ]
    responses = experiment.read_responses(table(rows))
    found = experiment.evaluate(responses, [lambda a, b: -len(b), lambda a, b: 0]).to_dict()
    assert [each["agreement"] for name, each in found["all"].items() if "lambda" in name] == [
        0.75,
        0.5,
    ]


def test_ratings_of_all_pairs_give_their_distances_back(table):
    places = {"C4 D4": (0, 0), "C4 E4": (3, 0), "C4 F4": (0, 4), "C4 G4": (3, 4), "C4 A4": (1, 1)}
    rows = [
        {"standard": a, "comparison": b, "rating": 7 - np.hypot(*np.subtract(places[a], places[b]))}
        for a in places
        for b in places
        if a < b
    ]
    found = ratings_map(experiment.read_ratings(table(rows), scale=(1, 7))).to_dict()
    assert found["stress"] < 1e-3
    assert np.hypot(*np.subtract(found["map"]["C4 D4"], found["map"]["C4 G4"])) == pytest.approx(
        5, 1e-4
    )
    assert ratings_map(experiment.read_ratings(table(rows[:4]), scale=(1, 7))) is None


@pytest.mark.parametrize("study", ["contour-and-interval", "triads", "closer.toml"])
def test_a_study_goes_from_its_file_to_a_report_and_a_measure(
    study, melodylab, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("closer.toml").write_text(studies.TWO_CHOICE, encoding="utf-8")

    def output(*arguments):
        result = melodylab(*arguments)
        assert result.exit_code == 0, result.output
        return result.stdout

    output("simulate", study, "--participants", 12, "--out", "answers.csv")
    output("fit", "answers.csv", "--model", "model.json", "--report", "report.html")
    report = Path("report.html").read_text("utf-8")
    assert "<svg" in report
    assert "language model" in report

    tune, near, far = "C4 D4 E4 G4 A4 C5", "C4 D4 E4 G4 B4 C5", "G4:1 C4 F4 B3:1.5 A4"
    model = experiment.load_model("model.json")
    scores = [experiment.compare(tune, other, measure=model).similarity for other in (near, far)]
    assert scores[0] > scores[1]
    scored = json.loads(output("evaluate", "answers.csv", "--measure", "model.json", "--json"))
    assert scored["in_sample"] == ["model.json"]
    assert scored["differences"] == []
    assert "fitted to these very responses" in scored["findings"][0]

    chances = json.loads(output("power", study, "--participants", "12,96", "--json"))["conditions"]
    few, many = np.mean([e["power"][1] for each in chances.values() for e in each.values()], axis=0)
    assert few < many
    assert "models$weights <-" in r_script(load_study(study).plan)
