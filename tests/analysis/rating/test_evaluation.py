import json

import pytest

from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tasks import evaluate, fit
from experiment.measures.model import PUBLISHED
from experiment.measures.table import MEASURES
from tests.analysis import sample_tables as tables

STANDARD = "G4 F4 G4 A4 F4 E4 D4 C4"
# Note 4 up by 1, 2 and 3 steps. Equation 2 falls evenly, so it is scaled to 1, 0.5 and 0.
# Mongeau-Sankoff's distances are 0.9, 0.2 and 0.5, so it is scaled to 0, 1 and 4/7.
VARIANTS = [STANDARD.replace("A4", note) for note in ("B4", "C5", "D5")]


def rated(**ratings):
    return [
        {"participant": who, "key": "C major", "standard": STANDARD, "comparison": c, "rating": r}
        for who, own in ratings.items()
        for c, r in zip(VARIANTS, own, strict=True)
    ]


def test_scores_worked_out_on_paper(melodylab, table):
    # The means 5, 2 and 1 are scaled to 1, 0.25 and 0.
    result = json.loads(
        melodylab("evaluate", table(rated(a=(5, 3, 1), b=(5, 1, 1))), "--json").stdout
    )
    assert "transposed" not in result
    paper, edit = (result["same_key"][name] for name in ("vempala-russo", "mongeau-sankoff"))
    assert paper["mean_total_error"] == pytest.approx(0.25 / 3)
    assert paper["performance"] == pytest.approx(1 - 0.25 / 3)
    assert paper["baseline"] == pytest.approx(1 - (0.5 + 0.25 + 0.5) / 3)
    assert paper["r"] == pytest.approx(4 / (2 * 26 / 3) ** 0.5)
    assert edit["performance"] == pytest.approx(1 - (1 + 0.75 + 4 / 7) / 3)
    assert paper["by_participant"]["a"]["performance"] == pytest.approx(1)
    assert paper["by_participant"]["b"]["performance"] == pytest.approx(1 - 0.5 / 3)
    assert (paper["published_performance"], edit["published_performance"]) == (0.784, 0.475)
    assert result["all"]["vempala-russo"]["published_performance"] is None


def test_someone_who_gave_one_rating_has_no_score(table):
    result = evaluate(read_ratings(table(rated(a=(5, 3, 1), b=(2, 2, 2))))).to_dict()
    assert result["all"]["vempala-russo"]["by_participant"]["b"]["performance"] is None


def test_modes_share_one_scaling_and_transpositions_one_item(rows, table):
    score = evaluate(read_ratings(table(rows))).conditions["transposed"]["vempala-russo"]
    major, minor = score.by_mode["major"], score.by_mode["minor"]
    assert (score.items, major.items) == (24, 12)
    assert score.performance == pytest.approx((major.performance + minor.performance) / 2)


def test_pairs_beyond_a_measure_are_counted_and_left_out_for_all(table):
    rows = rated(a=(5, 3, 1))
    result = evaluate(read_ratings(table([*rows, rows[0] | {"comparison": "G4 F4 C4"}])))
    assert {name: score.items for name, score in result.conditions["all"].items()} == {
        "vempala-russo": 3,
        "mongeau-sankoff": 3,
    }
    assert any("vempala-russo does not apply to 1 of 4 pairs" in note for note in result.notes)


def test_a_chosen_measure_that_fits_no_pair_is_refused_with_its_reason(melodylab, table):
    rows = [row | {"standard": "C4 D4 E4"} for row in rated(a=(5, 3, 1))]
    result = melodylab("evaluate", table(rows), "--measure", "vempala-russo")
    assert (result.exit_code, "the standard has 3" in result.stderr) == (1, True)
    assert list(evaluate(read_ratings(table(rows)), "alignment").conditions["all"]) == [
        "alignment",
        "mongeau-sankoff",
    ]


def test_a_model_on_its_own_data_has_the_fits_correlation_and_a_warning(rows, table):
    ratings = read_ratings(table(rows))
    fitted = fit(ratings, ["pitch_direction", "pitch_distance"])
    result = evaluate(ratings, [fitted.model(), PUBLISHED])
    assert list(result.conditions["all"]) == ["model", "model 2", "mongeau-sankoff"]
    assert result.conditions["same_key"]["model"].r ** 2 == pytest.approx(
        fitted.conditions["same_key"].r_squared
    )
    assert "model was fitted to this very table, which flatters it." in result.notes
    assert result.findings()[0].startswith("Same key: model was fitted to these very ratings")
    assert result.conditions["same_key"]["model"].differences == {}


def test_other_rows_of_the_same_table_are_a_fair_test(rows, table):
    model = fit(read_ratings(path := table(rows), only={"participant": "P001"})).model()
    for only, in_sample in ({"participant": "P002"}, False), ({}, True):
        scores = evaluate(read_ratings(path, only=only), model).conditions["all"]
        assert scores["model"].in_sample == in_sample


def test_one_pair_is_too_little(melodylab, table):
    assert "at least two pairs" in melodylab("evaluate", table(rated(a=(5, 3, 1))[:1])).stderr


def test_measures_are_ranked_by_r_and_a_clear_difference_is_said(melodylab):
    printed = melodylab("evaluate", tables.DATA / "simulated.csv", "--measure", "vempala-russo")
    words = " ".join(printed.stdout.split())
    assert "Same key: vempala-russo had the highest correlation" in words
    assert "It did better than mongeau-sankoff" in words
    assert words.index("95% CI") < words.index("Performance")


def test_a_measure_does_not_differ_from_its_own_multiple(table):
    def size(standard, comparison):
        return -abs(sum(comparison.pitches) - sum(standard.pitches))

    def twice(standard, comparison):
        return 2 * size(standard, comparison)

    result = evaluate(read_ratings(table(tables.simulate(4))), [size, twice])
    lead = result.conditions["same_key"]["size"].differences["twice"]
    assert lead.interval[0] < 0 < lead.interval[1] < 1e-6
    assert lead.p_adjusted > 0.99
    assert list(result.to_frame().columns[:6]) == [
        "condition",
        "measure",
        "items",
        "r",
        "low",
        "high",
    ]


def test_free_pairs_get_every_measure_that_scores_any_pair_and_each_can_be_a_predictor(free_pairs):
    ratings = read_ratings(free_pairs)
    scores = evaluate(ratings).conditions["all"]
    assert set(scores) == set(MEASURES) - {"vempala-russo"}
    for name, score in scores.items():
        found = fit(ratings, name).conditions["all"].full_model
        assert found.r_squared == pytest.approx(score.r**2)
