import csv
from pathlib import Path

import pytest

from experiment.errors import InputError
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import (
    MULTI_CHANGE_PREDICTORS,
    PAPER_PREDICTORS,
    PREDICTORS,
    code_pair,
)
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import Key

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"


def code(standard, comparison, names=PAPER_PREDICTORS, key="C major", shift=0):
    pair = Pair(parse_melody(standard), parse_melody(comparison).transposed(shift), Key.parse(key))
    return list(code_pair(pair, names).values())


def test_table_1():
    assert code(PRINTED, "G4 F4 G4 G4 F4 E4 D4 C4") == [1, -1, 1, 0, 0]
    assert code(PRINTED, "G4 F4 G4 A4 C4 E4 D4 C4") == [3, -1, 2, 1, 1]


@pytest.mark.parametrize(
    ("standard", "comparison", "changed"),
    [
        ("C4 D4 E4 G4 E4", "C4 D4 E4 E4 E4", 1),  # up-down to same-same
        ("C4 D4 E4 F4 G4", "C4 D4 E4 G4 G4", 0),  # up-up to up-same
        ("C4 D4 G4 G4 E4", "C4 D4 G4 F4 E4", 1),  # same-down, after a rise, to down-down
    ],
)
def test_figure_1(standard, comparison, changed):
    assert code(standard, comparison, ["contour_change"]) == [changed]


@pytest.mark.parametrize("shift", [0, 4, -3])
def test_96_variants_coded_elsewhere(shift):
    rows = list(csv.DictReader(Path(__file__).with_name("predictors.csv").read_text().splitlines()))
    found = [code(row["standard"], row["comparison"], key=row["key"], shift=shift) for row in rows]
    assert found == [[int(row[name]) for name in PAPER_PREDICTORS] for row in rows]
    assert len(rows) == 96


def test_several_changes_are_counted_placed_and_averaged():
    # Note 2, F to C: 3 steps down, stability +2, weak, same contour.
    # Note 7, D to F: 2 steps up, stability 0, strong, down-down becomes up-down.
    variant = "G4 C4 G4 A4 F4 E4 F4 C4"
    assert code(PRINTED, variant, shift=4) == [2.5, 0, 1, 0.5, 0.5]
    assert code(PRINTED, variant, MULTI_CHANGE_PREDICTORS) == [2, 1 / 2, 1 / 2]
    assert code(PRINTED, "A4" + PRINTED[2:], MULTI_CHANGE_PREDICTORS) == [1, 1, 1 / 8]


@pytest.mark.parametrize(
    ("text", "strong"),
    {
        "6/8 C4 C4 C4 C4 C4 C4": [1, 0, 0, 1, 0, 0],
        "3/4 C4 C4 C4 C4 C4 C4": [1, 0, 1, 0, 1, 0],
        "C4:1 C4:1 C4:1 C4:1 C4:1": [1, 0, 1, 0, 1],
        "3/4 r:2 C4:1 C4:1 C4:1 C4:1 C4:1": [0, 1, 0, 0, 1],
        "C4:1.5 C4 C4 C4 C4:1": [1, 0, 1, 0, 1],
    }.items(),
)
def test_salience_follows_the_metre(text, strong):
    standard = parse_melody(text)
    variants = [[60 + 2 * (n == place) for n in range(len(strong))] for place in range(len(strong))]
    pairs = [Pair(standard, standard.with_pitches(pitches)) for pitches in variants]
    assert [code_pair(p, ["rhythmic_salience"])["rhythmic_salience"] for p in pairs] == strong


def test_either_seventh_is_a_step_of_the_minor_scale():
    for seventh in "Bb4", "B4":
        assert code("C4 G4 C5 G4", f"C4 G4 {seventh} G4", ["pitch_distance"], "C minor") == [1]


@pytest.mark.parametrize(
    ("comparison", "reason"),
    {
        PRINTED: "No note is changed",
        "G4 F4 G4": "8 notes and the comparison 3",
        "G4:1 F4 G4 G4 F4 E4 D4 C4": "rhythms differ",
        "G4 F4 G4 Ab4 F4 E4 D4 C4": "Note 4 .* Ab4, which is not in C major",
    }.items(),
)
def test_a_pair_without_a_code_gets_the_reason(comparison, reason):
    with pytest.raises(OutOfRange, match=reason):
        code(PRINTED, comparison)


def test_every_predictor_can_be_coded():
    values = dict(
        zip(PREDICTORS, code(PRINTED, "G4 F4 G4 G4 F4 E4 D4 C4", PREDICTORS), strict=True)
    )
    assert (values["distance"], values["downbeat"], values["rhythm_match"]) == (0.9, 1, 1)
    with pytest.raises(InputError, match="Did you mean pitch_distance"):
        code(PRINTED, PRINTED, ["pitchdistance"])
