"""opti3, ukkonen, interval-edit, pmi and dtw. The table holds the output of melsim 0.12.1."""

import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment import OutOfRange, compare, load_melody
from tests.music.strategies import melodies, stretched

with Path(__file__).with_name("melsim-reference.csv").open(encoding="utf-8") as file:
    REFERENCE = {row["case"]: row for row in csv.DictReader(file)}
COLUMNS = {"ukkonen": "ngrukkon", "interval-edit": "diffed", "pmi": "pmips", "dtw": "dtw"}


def result(case, measure):
    return compare(REFERENCE[case]["standard"], REFERENCE[case]["comparison"], measure=measure)


@pytest.mark.parametrize("case", REFERENCE)
@pytest.mark.parametrize("measure", COLUMNS)
def test_the_values_are_melsims(measure, case):
    expected = float(REFERENCE[case][COLUMNS[measure]])
    assert result(case, measure).similarity == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("case", REFERENCE)
def test_opti3_is_melsims_but_for_its_two_faults(case):
    row = REFERENCE[case]
    parts = {
        "ngrukkon": float(row["ngrukkon"]),
        "rhytfuzz": 1 if case == "note values doubled" else float(row["rhytfuzz"]),
        "harmcore": float(row["harmcore_mode_bug_fixed"]),
    }
    mended = {"note values doubled": 0.866, "minor bars only, identical": 1}
    assert result(case, "opti3").parts == pytest.approx(parts, abs=1e-6)
    expected = mended.get(case, float(row["opti3"]))
    assert result(case, "opti3").similarity == pytest.approx(expected, abs=1e-6)


def test_pmi_gives_the_value_of_its_papers_second_figure():
    found = compare("E4 D4 C4 D4 C4 C4 C4", "E4 D4 C4 D4 C4 A3 C4", measure="pmi")
    assert found.similarity == pytest.approx(0.86, abs=0.005)


def test_dtw_worked_on_paper():
    # Seconds 0, 0.5, 1 against 0, 1: the middle note is 0.5 from either, in a single step.
    found = compare("C4:1 C4:1 C4:1", "G4:2 A4:1", measure="dtw").similarity
    assert found == pytest.approx(2.718281828 ** (-2 * 0.5 / 5))


@given(melodies(least=4), melodies(least=4), st.sampled_from([0.5, 2, 1.37]))
def test_opti3s_rhythm_is_unmoved_by_tempo(one, other, tempo):
    slower = compare(one, stretched(other, tempo), measure="opti3")
    assert slower.parts["rhytfuzz"] == compare(one, other, measure="opti3").parts["rhytfuzz"]


def test_bars_are_those_of_the_melodys_own_metre():
    waltz = load_melody("3/4 C4:1 E4:1 G4:1 | D4:1 F4:1 A4:1 | G3:1 B3:1 D4:1")
    march = load_melody("C4:1 E4:1 G4:2 | D4:1 F4:1 A4:2 | G3:1 B3:1 D4:2")
    assert compare(waltz, march, measure="opti3").parts["harmcore"] == 1


@pytest.mark.parametrize(
    ("measure", "short"),
    [("opti3", "C4 D4 E4"), ("ukkonen", "C4 D4 E4"), ("interval-edit", "C4"), ("dtw", "C4")],
)
def test_too_few_notes_get_a_reason(measure, short):
    with pytest.raises(OutOfRange, match="at least"):
        compare("C4 D4 E4 F4 G4", short, measure=measure)
