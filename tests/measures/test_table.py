"""What holds for every measure in the table, and for a user's own."""

import json
import math
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import experiment
from experiment import Collection, InputError, Melody, Note, OutOfRange, compare, load_melody
from experiment.measures import comparing
from experiment.measures.pair import Pair
from experiment.measures.predictors import PREDICTORS, code_pair
from experiment.measures.table import TABLE
from experiment.measures.unrelated import FIGURES
from experiment.music.key import MODES
from tests.music.strategies import melodies

GENERAL = [name for name, measure in TABLE.items() if measure.applies_to_any_pair]
TUNE = "E4:1 G4 A4 G4:1 F4 D4 C4:1.5 D4 E4:1 G4:1 E4:2 C4:2"
SWUNG = "E4:1 G4:2/3 A4:1/3 G4:1 F4:2/3 D4:1/3 C4:5/3 D4:1/3 E4:1 G4:1 E4:2 C4:2"
LATE = "E4:1 G4:0.64 A4:0.36 G4:1 F4 D4 C4:1.5 D4 E4:1 G4:1 E4:2 C4:2"


def similarity(standard, comparison, measure):
    with suppress(OutOfRange):
        return compare(standard, comparison, measure=measure).similarity
    return None


@pytest.mark.parametrize("measure", [name for name in TABLE if TABLE[name].symmetric])
@given(melodies(), melodies())
def test_order_does_not_matter(measure, one, other):
    assert similarity(one, other, measure) == similarity(other, one, measure)


@pytest.mark.parametrize("measure", [name for name in GENERAL if TABLE[name].scale])
@settings(max_examples=25)
@given(melodies(least=4), melodies(least=4), st.integers(-12, 12))
def test_scores_run_from_0_to_1_in_any_key(measure, one, other, shift):
    assert similarity(one, one, measure) == 1
    assert 0 <= similarity(one, other, measure) <= 1
    moved = similarity(one, other.transposed(shift), measure)
    assert moved == pytest.approx(similarity(one, other, measure), abs=0.006)


@pytest.mark.parametrize("measure", GENERAL)
@pytest.mark.parametrize("played", [SWUNG, LATE])
def test_swing_or_one_late_note_leaves_every_measure_near_its_top(measure, played):
    top = similarity(TUNE, TUNE, measure)
    assert min(similarity(TUNE, played, measure), similarity(played, TUNE, measure)) > 0.8 * top


@pytest.mark.parametrize("measure", GENERAL)
@pytest.mark.parametrize("seed", range(5))
def test_unsteady_timing_hardly_changes_the_score_against_a_third_melody(measure, seed):
    rng, tune, longer = random.Random(seed), load_melody(TUNE), f"{TUNE} D4:1"
    times = [1 + time + rng.uniform(-0.03, 0.03) for time in [*(n.onset for n in tune.notes), 12]]
    notes = zip(tune.pitches, times, times[1:], strict=False)
    played = Melody([Note(pitch, start + 3, end - start) for pitch, start, end in notes])
    expected = similarity(longer, tune, measure)
    assert similarity(longer, played, measure) == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("mode", MODES)
def test_every_measure_takes_every_mode(mode):
    results = experiment.compare_all(
        TUNE, f"{TUNE} D4", key=f"D {mode}", comparison_key=f"E {mode}"
    )
    assert [name for name in results if not isinstance(results[name], str)] == GENERAL


def test_every_measure_and_part_is_a_predictor():
    pair = Pair(load_melody(TUNE), load_melody(SWUNG))
    for name in GENERAL:
        result = TABLE[name].compare(pair)
        assert {name, *result.parts} <= set(PREDICTORS)
        assert code_pair(pair, [name, *result.parts]) == {name: result.similarity, **result.parts}
    assert code_pair(pair, ["interval_edit"]) == {"interval_edit": 1}


def test_every_general_measure_has_a_range_for_unrelated_tunes():
    assert list(json.loads(FIGURES.read_bytes())) == GENERAL
    short, long = "C4 D4 E4 F4 " * 2, "C4 D4 E4 F4 " * 12
    assert comparing.usual_range(short, long) == comparing.usual_range(long, short)
    assert comparing.usual_range(short, short)[1] > comparing.usual_range(long, long)[1]


def last_notes(one, other):
    return -abs(one.pitches[-1] - other.pitches[-1])


def test_a_function_is_a_measure_everywhere():
    tunes = Collection.of({"high": "C4 C5", "near": "C4 D4", "same": "E4 C4"})
    assert experiment.compare_all("C4", "E4", measures=[last_notes]) == {"last_notes": (-4, {})}
    assert tunes.search("C4", measure=last_notes, top=2) == [("same", 0), ("near", -2)]
    assert tunes.matrix(last_notes).tolist() == [[0, -10, -12], [-10, 0, -2], [-12, -2, 0]]


def test_functions_of_one_name_are_told_apart():
    found = experiment.compare_all("C4", "C4", measures=[lambda a, b: 1, lambda a, b: 2])
    assert [result.similarity for result in found.values()] == [1, 2]


def test_a_function_must_return_a_number():
    with pytest.raises(InputError, match="must return a number"):
        compare("C4", "C4", measure=lambda one, other: "high")
    with pytest.raises(OutOfRange):
        compare("C4", "C4", measure=lambda one, other: math.nan)
