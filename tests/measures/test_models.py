import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import experiment
from experiment.errors import InputError
from experiment.measures.loading import load_measure
from experiment.measures.model import PUBLISHED, Equation, Model, make_model
from experiment.measures.pair import OutOfRange, Pair
from experiment.music.formats.note_names import parse_melody
from tests.music.strategies import damaged

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"
VARIANT = "G4 F4 G4 A4 C4 E4 D4 C4"  # Table 1: distance 3, down, stability 2, strong, new contour

# The first release's format, which every later release must read.
VERSION_1 = """{"format": "melodylab-model", "version": 1,
  "equations": {"all": {"intercept": 4.0, "slopes": {"changes": -0.5}}},
  "scale": [1, 5], "simulated": true, "about": {"participants": 30},
  "range": {"notes": [8, 8], "changes": [1, 2], "largest_step": 3, "equal_notes": true}}"""


def predicted(comparison, measure="vempala-russo", standard=PRINTED, **options):
    return experiment.compare(standard, comparison, measure=measure, **options)


def test_equation_2_applies_in_the_same_key():
    result = predicted(VARIANT)
    assert result.similarity == pytest.approx(3.56 - 0.12 * 3 - 0.17 - 0.13)
    assert list(result.parts.values()) == [3, -1, 2, 1, 1]


@pytest.mark.parametrize("shift", [4, -3, 12])
def test_equation_3_applies_to_a_transposition(shift):
    result = predicted(parse_melody(VARIANT).transposed(shift))
    assert result.similarity == pytest.approx(2.85 - 0.057 * 2 - 0.27)


def test_a_given_key_wins():
    assert predicted(VARIANT, key="F major").parts["tonal_stability"] == -1  # F to C


@pytest.mark.parametrize(
    ("standard", "comparison", "reason"),
    [
        (PRINTED, PRINTED, "here 0 differ"),
        (PRINTED, "G4 F4 A4 B4 F4 E4 D4 C4", "here 2 differ"),
        (PRINTED, "G4 F4 G4 E5 F4 E4 D4 C4", "up to 3 scale steps; here one is 4"),
        (PRINTED, "G4 F4 G4 Bb4 F4 E4 D4 C4", "not in C major"),
        ("C4 D4 E4 C4", "C4 D4 F4 C4", "8 notes; the standard has 4"),
        ("G4:1" + PRINTED[2:], "G4:1" + VARIANT[2:], "equal length"),
        (PRINTED, "G4 F4 G4 G4:1/4 r:1/4 F4 E4 D4 C4", "the comparison's are unequal"),
        ("C4 Eb4 G4 Eb4 C4 Bb3 D4 C4", "C4 Eb4 G4 Eb4 C4 B3 D4 C4", "only altered"),
    ],
)
def test_outside_the_papers_range_there_is_a_reason_and_no_number(standard, comparison, reason):
    with pytest.raises(OutOfRange, match=reason):
        predicted(comparison, standard=standard)


def test_a_fitted_model_keeps_to_the_range_that_was_rated():
    rated = [Pair(parse_melody(PRINTED), parse_melody("G4 F4 A4 B4 F4 E4 D4 C4"))]
    model = make_model({"same_key": Equation(5, {"changes": -1})}, rated)
    assert Model.from_json(model.to_json()) == model
    assert predicted("G4 F4 G4 A4 G4 F4 D4 C4", model).similarity == 3
    with pytest.raises(OutOfRange, match="changes of 2 notes"):
        predicted(VARIANT, model)
    with pytest.raises(OutOfRange, match="no equation for transposed"):
        predicted(rated[0].comparison.transposed(2), model)


def test_a_model_of_parts_applies_to_any_pair():
    rated = [Pair(parse_melody(PRINTED), parse_melody(VARIANT))]
    model = make_model({"all": Equation(1, {"direction": 2, "distance": -1})}, rated)
    assert predicted("D4 E4 F#4", model, standard="C4 D4 E4").similarity == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_loads(tmp_path, encoding):
    (tmp_path / "model.json").write_text(VERSION_1, encoding)
    assert predicted(VARIANT, tmp_path / "model.json").similarity == 3.5
    assert experiment.load_model(tmp_path / "model.json").simulated


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"version": 1', '"version": 2', "Upgrade"),
        ("melodylab-model", "other", "not a model file"),
        ("4.0", "NaN", "finite"),
        ("4.0", '"four"', "equations.all.intercept"),
        ('{"changes"', '{"chnges"', "Did you mean changes"),
        ('"all"', '"some"', "equations.some"),
        ('"range"', '"rnge"', "rnge"),
        ("}}}", "}", "not valid JSON"),
    ],
)
def test_a_fault_in_a_model_file_is_named(tmp_path, old, new, reason):
    (tmp_path / "model.json").write_text(VERSION_1.replace(old, new))
    with pytest.raises(InputError, match=f"model.json: .*{reason}"):
        experiment.load_model(tmp_path / "model.json")


def test_a_misspelt_measure_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean alignment"):
        predicted(VARIANT, "allignment")


@settings(max_examples=150)
@given(
    damaged(json.dumps(json.loads(PUBLISHED.to_json())).encode()) | st.just(b"[" * 50_000),
)
def test_a_damaged_model_file_works_or_gives_a_message(data):
    with suppress(InputError):
        assert abs(predicted(VARIANT, Model.from_json(data)).similarity) < 1e101


def test_a_model_says_when_a_pair_is_unlike_those_it_was_fitted_on():
    equation = Equation(-3, {"interval-edit": 8})
    model = make_model({"all": equation}, [], scale=(1, 5), seen={"interval-edit": (0.6, 0.9)})
    assert Model.from_json(model.to_json()) == model
    assert predicted(VARIANT, model).caution == ""
    far = predicted("C4 C5 C4 C5 C4 C5 C4 C5", model)
    assert far.similarity == -3
    assert "interval-edit is 0, where they had 0.6 to 0.9" in far.caution
    assert "beyond their scale of 1 to 5" in far.caution


def test_a_model_that_needs_a_column_says_so():
    model = make_model({"all": Equation(1, {"surprise": 2, "pmi": 1})}, [], columns=["surprise"])
    with pytest.raises(OutOfRange, match="needs the column surprise"):
        predicted(VARIANT, model)
    with pytest.raises(OutOfRange, match="needs the column surprise"):
        experiment.Collection.of({"a": VARIANT}).search(PRINTED, measure=model)
    pair = Pair(parse_melody(PRINTED), parse_melody(PRINTED))
    assert load_measure(model).compare(pair, {"surprise": 3}).similarity == 8


def test_a_probit_model_stays_on_its_scale():
    model = make_model({"all": Equation(-1, {"pmi": 2.96})}, [], scale=(1, 2), link="probit")
    assert predicted(PRINTED, model).similarity == pytest.approx(1.975, abs=1e-4)
    hits = experiment.Collection.of({"a": PRINTED}).search(PRINTED, measure=model)
    assert hits[0].score == pytest.approx(1.975, abs=1e-4)
