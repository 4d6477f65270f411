"""Each example, from its study file through simulated listeners to a fitted model."""

import json
from random import Random

import pytest

from experiment.analysis.rating.simulation import FURTHER_CHANGE
from experiment.measures.model import Model
from tests.design.studies import PAPER, zipped
from tests.study_file.test_docs import DOCS


@pytest.fixture
def fit(melodylab, tmp_path):
    def run(example, participants, *options):
        ratings, model = tmp_path / "ratings.csv", tmp_path / "model.json"
        study = DOCS / f"examples/{example}.toml"
        melodylab("simulate", study, "--participants", participants, "--seed", 1, "--out", ratings)
        result = melodylab("fit", ratings, "--model", model, *options)
        assert result.exit_code == 0, result.stderr
        return model

    return run


def slopes(model, condition):
    return Model.from_json(model.read_text(encoding="utf-8")).equations[condition].slopes


def test_notes_3_and_6_give_back_the_simulated_effects(fit):
    model = fit("notes-3-and-6", 24)
    assert slopes(model, "same_key")["pitch_direction"] == pytest.approx(0.17, abs=0.1)
    assert slopes(model, "transposed")["contour_change"] == pytest.approx(-0.27, abs=0.17)


def test_several_notes_give_a_model_that_counts_the_changes(fit, melodylab):
    model = fit("several-notes", 24)
    assert slopes(model, "same_key")["changes"] == pytest.approx(FURTHER_CHANGE, abs=0.12)

    def similarity(comparison):
        result = melodylab(
            "compare", PAPER, comparison, "--key", "C major", "--measure", model, "--json"
        )
        return next(iter(json.loads(result.stdout).values()))["similarity"]

    assert similarity("G4 F4 G4 B4 F4 E4 D4 C4") > similarity("G4 G4 G4 B4 F4 F4 D4 C4")


def test_listed_pairs_are_fitted_on_a_measures_parts(fit):
    model = fit("listed-pairs", 12, "--predictors", "distance")
    equations = Model.from_json(model.read_text(encoding="utf-8")).equations
    assert any(equation.slopes.get("distance", 0) < 0 for equation in equations.values())


@pytest.mark.parametrize(
    ("example", "participants", "told"),
    [
        ("contour-and-interval", 12, ["tonal-imitation", "new-contour", "language model"]),
        ("errors-in-tunes", 12, ["swapped-segments", "chromatic-out-of-key"]),
        ("triads", 18, ["zigzag-dotted", "language model"]),
        ("musicians-and-tempo", 32, ["non-musicians", "tempo", "language model"]),
        ("many-standards", 16, ["31 of the 32 standards"]),
    ],
)
def test_a_shipped_example_goes_from_its_file_to_a_report(
    example, participants, told, melodylab, tmp_path
):
    study, table, report = (tmp_path / name for name in ("my.toml", "table.csv", "report.html"))
    (tmp_path / "tunes.zip").write_bytes(zipped(generated_tunes(30)))
    for command in (
        ("new", study, "--from", example),
        ("simulate", study, "--participants", participants, "--seed", 1, "--out", table),
        ("fit", table, "--report", report),
    ):
        result = melodylab(*command)
        assert result.exit_code == 0, result.stderr
    page = report.read_text(encoding="utf-8")
    assert [words for words in told if words not in page] == []


def generated_tunes(count):
    """Random walks in C major, as a stand-in for a lab's collection."""
    rng, tunes = Random(0), {}
    for number in range(count):
        degree, notes = 0, []
        for length in "2" * 2 + "1" * 4 + "2" * 2 + "1" * 4 + "2" * 2:
            notes.append("CDEFGABc"[degree] + length)
            degree = min(7, max(0, degree + rng.choice([-2, -1, 1, 2])))
        tunes[f"{number}.abc"] = f"X:1\nM:4/4\nL:1/8\nK:C\n{' '.join(notes)} G2 E2 C8"
    return tunes
