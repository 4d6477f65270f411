import random
from statistics import pstdev

import numpy as np
import pytest

import experiment
from experiment.measures.beat import beat_length
from experiment.measures.pair import OutOfRange
from experiment.music.formats.note_names import parse_melody
from experiment.music.melody import Melody, Note

SCALE = "C4 D4 E4 F4 G4"  # binary: downbeats 0, 1 and 2 have notes


def parts(query, candidate):
    return experiment.compare(query, candidate, measure="rhythm-contour").parts


def test_the_beat_is_the_commonest_interval():
    assert beat_length(np.cumsum([0, 1, 0.5, 0.5, 0.75, 0.25, 0.5, 2])) == 0.5


def test_played_timing_finds_the_same_downbeats():
    rng = random.Random(1)
    written = parse_melody("C4 D4 E4 F4 G4:1 E4 C4 D4:1 F4 D4 C4:2 " * 6)
    notes = [Note(p, 1 + t * 1.37 + rng.uniform(-0.02, 0.02), d) for p, t, d in written.notes]
    assert parts(written, Melody(tuple(notes)))["downbeat"] == 1


def test_downbeats_coincide_by_number():
    # Onsets 0 1 3 4 5 6 8: four on multiples of 2, three of 3. Downbeats 0, 2, 3 and 4.
    found = parts(SCALE, "C4 D4:1 F4 G4 A4 B4:1 C5")
    assert found["downbeat"] == pytest.approx(2 / 3)
    assert found["passing"] == pytest.approx(1 - abs(2 - (7 - 2)) / 5)


def test_a_ternary_melody_has_a_downbeat_every_three_beats():
    # Onsets 0 3 4 5 6 7 9: four on multiples of 3, three of 2. Downbeats 0, 1, 2 and 3.
    found = parts("C4:1.5 D4 E4 F4 G4 A4:1 B4", SCALE)
    assert found["downbeat"] == pytest.approx(3 / 4)
    assert found["passing"] == pytest.approx(1 - abs(3 - (5 - 3)) / 7)


def test_pitch_scores_compare_the_contours_beat_by_beat():
    # Moves 2 2 1 2 against 2 -2 0 7; pitch differences 0 0 -4 -5 0.
    found = parts(SCALE, "C4 D4 C4 C4 G4")
    assert found["direction"] == 2 / 4
    assert found["interval"] == pytest.approx(1 - (0 + 4 + 1 + 5) / (2 * 7))
    assert found["transposition_score"] == pytest.approx(1 - pstdev([0, 0, -4, -5, 0]) / 5)


def test_the_contour_joins_notes_with_straight_lines():
    assert parts(SCALE, "C4:1 E4 F4 G4")["interval"] == 1  # the line passes through D


def test_a_flat_query_matches_only_a_flat_melody():
    assert parts("C4 C4 C4", "G4 G4 G4")["interval"] == 1
    assert parts("C4 C4 C4", "G4 A4 G4")["interval"] == 0


@pytest.mark.parametrize(
    ("differences", "factor"),
    [([0, 0, 1, 1], 0.9), ([-1, -1, 1, 1], 1), ([-2, -1, 2, 2], 0.9), ([-1, 0, 0, 3], 1)],
)
def test_a_median_difference_is_a_transposition(differences, factor):
    query = parse_melody("C4 D4 E4 F4")
    candidate = query.with_pitches(list(np.add(query.pitches, differences)))
    expected = factor * (1 - pstdev(differences) / 4)
    assert parts(query, candidate)["transposition_score"] == pytest.approx(expected)


def test_table_2_weighs_the_scores():
    similarity, found = experiment.compare(SCALE, "D4 C4:1 F4 G4 E4", measure="rhythm-contour")
    downbeat, passing, direction, interval, transposition = found.values()
    rhythm = 0.8 * downbeat + 0.2 * passing
    pitch = 0.7 * direction + 0.2 * interval + 0.1 * transposition
    assert similarity == pytest.approx(0.5 * rhythm + 0.5 * pitch)


@pytest.mark.parametrize("odd", ["C4", "C4:1/10000 C4:1/10000 C4:1000 C4"])
def test_a_melody_without_a_usable_contour_gets_the_reason(odd):
    for pair in (SCALE, odd), (odd, SCALE):
        with pytest.raises(OutOfRange, match="contour needs"):
            parts(*pair)
