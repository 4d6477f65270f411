from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import experiment
from experiment.measures.alignment.coverage import Rules, cover
from experiment.measures.alignment.kernel import Scoring, Term, align, pack, trace
from experiment.measures.pair import OutOfRange
from experiment.measures.tunes import Tunes
from experiment.music.formats.note_names import parse_melody
from experiment.music.melody import Melody
from tests.music.strategies import melodies, stretched

TWINKLE = "C4 C4 G4 G4 A4 A4 G4:1 F4 F4 E4 E4 D4 D4 C4:1 G4 G4 F4 F4 E4 E4 D4:1"
ORNAMENTED = TWINKLE.replace("A4 A4", "A4:3/8 B4:1/8 A4")
JOY = "E4 E4 F4 G4 G4 F4 E4 D4 C4 C4 D4 E4 E4:3/4 D4:1/4 D4:1 E4 E4 F4 G4 G4 F4"
RELEASED_MEASURES = "alignment", "mongeau-sankoff", "rhythm-contour"
RELEASED_PARTS = {
    "distance": 7.768,
    "downbeat": 0.91667,
    "passing": 1.0,
    "direction": 0.47619,
    "interval": 0.32738,
    "transposition_score": 0.78773,
    "whole_tune": 0.21471,
    "excerpt": 0.2469,
    "pitch_match": 0.46526,
    "rhythm_match": 0.75464,
}


@given(melodies(least=2), st.integers(-12, 12))
def test_identity_and_transposition(melody, shift):
    def score(measure, comparison):
        return experiment.compare(melody, comparison, measure=measure).similarity

    moved = melody.transposed(shift)
    assert score("alignment", melody) == score("alignment", moved) == 1
    assert score("mongeau-sankoff", melody) == score("mongeau-sankoff", moved) == 1
    assert score("rhythm-contour", moved) == (0.995 if shift else 1)


@given(melodies(), melodies(), st.integers(-12, 12), st.sampled_from([0.5, 2, 1.37, 2 / 3]))
def test_alignment_is_unmoved_by_key_tempo_and_time_signature(one, other, shift, tempo):
    expected = experiment.compare(one, other)
    changed = Melody(stretched(other, tempo).transposed(shift).notes, (5, 8))
    assert 0 <= expected.similarity <= 1
    assert experiment.compare(one, changed).parts == pytest.approx(expected.parts, abs=1e-4)


@given(melodies(least=2), melodies(least=2), st.sampled_from([0.5, 2, 1.37]))
def test_rhythm_contour_is_unmoved_by_tempo(one, other, tempo):
    expected = experiment.compare(one, other, measure="rhythm-contour")
    found = experiment.compare(one, stretched(other, tempo), measure="rhythm-contour")
    assert found.parts == pytest.approx(expected.parts)


def test_ornaments_and_missing_notes_cost_little_beside_another_tune():
    for variant in ORNAMENTED, TWINKLE.replace("F4 F4 E4 E4 D4 D4", "F4:1 E4 E4 D4 D4"):
        assert experiment.compare(TWINKLE, variant).similarity > 0.8
    assert experiment.compare(TWINKLE, JOY).similarity < 0.5


def test_the_parts_tell_pitch_from_rhythm():
    assert experiment.compare(TWINKLE, TWINKLE.replace("A4", "C5")).parts["rhythm_match"] == 1
    dotted = experiment.compare(TWINKLE, TWINKLE.replace("E4 E4", "E4:3/4 E4:1/4")).parts
    assert dotted["pitch_match"] == 1 > dotted["rhythm_match"]


def test_an_excerpt_is_found_and_its_notes_are_matched():
    excerpt = "B4:1 A4:2 G4:1 G4:1 F#4:1 F#4:1 E4:1"  # notes 5 to 11: up a tone, at half speed
    result = experiment.compare(excerpt, TWINKLE)
    assert (result.similarity, result.parts["excerpt"]) == (0.95, 1)
    matching = experiment.match(excerpt, TWINKLE)
    assert matching.pairs == tuple((n, n + 5) for n in range(7))
    assert (matching.shift, matching.standard_differs) == (-2, ())


def test_an_ornament_is_left_out_of_the_match():
    matching = experiment.match(TWINKLE, parse_melody(ORNAMENTED).transposed(5))
    assert matching.pairs == tuple((n, n + (n > 4)) for n in range(21))
    assert matching[1:] == (5, (4,), (4, 5))


def test_a_variant_is_matched_note_for_note():
    matching = experiment.match("G4 F4 G4 A4 F4 E4 D4 C4", "B4 A4 B4 C#5 A4 G#4 F#4 A4")
    assert matching == (tuple((n, n) for n in range(8)), 4, (7,), (7,))


def test_a_pair_too_long_to_align_is_refused():
    with pytest.raises(OutOfRange, match="too long"):
        experiment.match("C4 " * 5001, "D4 " * 5002)


ROWS = st.lists(st.tuples(st.integers(1, 3), st.integers(0, 4)), min_size=1, max_size=6)


@given(ROWS, st.lists(ROWS, min_size=1, max_size=4), st.sampled_from([0, 0.5]))
def test_the_lanes_find_the_best_of_all_alignments(query, tunes, overhang):
    def gain(ours, theirs):
        return (ours[0] + theirs[0]) / 2 * (1 - 1.5 * min(abs(ours[1] + 1 - theirs[1]), 2) / 2)

    def best(tune):
        @cache
        def onwards(i, j):
            """From just after the start of the match."""
            ends = j == len(tune) or i == len(query)
            if ends:
                return -overhang * sum(weight for weight, _ in query[i:])
            return max(
                gain(query[i], tune[j]) + onwards(i + 1, j + 1),
                onwards(i + 1, j) - query[i][0] / 2,
                onwards(i, j + 1) - tune[j][0] / 2,
            )

        late = [onwards(i, 0) - overhang * sum(w for w, _ in query[:i]) for i in range(len(query))]
        return max(late + [onwards(0, j) for j in range(len(tune) + 1)])

    scoring = Scoring((Term(1, 1.5, 2),), 0.5, overhang)
    packed = Tunes.of([parse_melody("C4 " * len(tune)) for tune in tunes])
    ours, theirs = np.float32(query), np.float32([row for tune in tunes for row in tune])
    blocks = pack(packed, theirs, np.arange(len(tunes)))
    totals = align(ours, blocks, np.ones(len(tunes), int), scoring)[0]
    assert list(totals) == [best(tune) for tune in tunes]
    pairs = trace(ours, np.float32(tunes[0]), 1, scoring)
    assert sum(gain(query[i], tunes[0][j]) for i, j in pairs) >= totals[0]


def test_an_excerpt_scores_and_matches_the_same_whichever_comes_first():
    excerpt = "B4:1 A4:2 G4:1 G4:1 F#4:1 F#4:1 E4:1"
    assert experiment.compare(TWINKLE, excerpt).similarity == 0.95
    assert experiment.match(TWINKLE, excerpt).pairs == tuple((n + 5, n) for n in range(7))


def test_repeated_and_swapped_sections_cost_little():
    for tune in f"{TWINKLE} {TWINKLE} {JOY} {JOY}", f"{JOY} {TWINKLE}":
        found = experiment.compare(f"{TWINKLE} {JOY}", tune)
        assert found.parts["coverage"] > 0.7 > found.parts["whole_tune"]


@pytest.mark.parametrize(
    ("comparison", "differing", "stretch"),
    [
        ("C4 D4 E4 F4 G4:2", (4,), 1),
        ("C4 D4:1/4 r:1/4 E4 F4 G4", (1,), 1),
        ("C4 D4 r E4 F4 G4", (1,), 1),
        ("C4:3/4 D4:1/4 E4 F4 G4", (0, 1), 1),
        ("C4:1 D4:1 E4:1 F4:1 G4:1", (), 2),
    ],
)
def test_match_notices_lengths(comparison, differing, stretch):
    matching = experiment.match("C4 D4 E4 F4 G4", comparison)
    assert (matching.comparison_differs, matching.stretch) == (differing, stretch)


def test_the_parts_that_model_files_name_keep_the_values_of_the_first_release():
    found = experiment.compare_all(ORNAMENTED, JOY)
    parts = {k: v for name in RELEASED_MEASURES for k, v in found[name].parts.items()}
    assert {name: parts[name] for name in RELEASED_PARTS} == pytest.approx(RELEASED_PARTS, abs=1e-5)


COVERED = st.lists(
    st.tuples(st.integers(1, 3), st.integers(0, 4), st.integers(0, 2)), min_size=1, max_size=5
)


@given(COVERED, st.lists(COVERED, min_size=1, max_size=4), st.booleans())
def test_coverage_finds_the_best_of_all_paths_with_jumps(query, tunes, of_query):
    def best(rows, columns, shift):
        @cache
        def onwards(i, j):
            """With the first i rows done, just before column j."""
            if i == len(rows):
                return 0
            weight, pitch, skip = rows[i]
            ways = [onwards(i + 1, j) - skip]
            if j < len(columns):
                ways.append(onwards(i, j + 1) - columns[j][2])
            for k, (_, other, _) in enumerate(columns):
                gain = weight * (1 - 1.5 * min(abs(pitch + shift - other), 2) / 2)
                ways.append(gain + onwards(i + 1, k + 1) - 2 * (k != j))
            return max(ways)

        return max(onwards(0, j) - (j > 0) for j in range(len(columns) + 1))

    packed = Tunes.of([parse_melody("C4 " * len(tune)) for tune in tunes])
    blocks = pack(
        packed, np.float32([row for tune in tunes for row in tune]), np.arange(len(tunes))
    )
    shifts, rules = np.ones((1, len(tunes))), Rules((Term(1, 1.5, 2),), late_start=1, jump=2)
    expected = [best(query, tune, 1) if of_query else best(tune, query, -1) for tune in tunes]
    assert list(cover(np.float32(query), blocks, shifts, rules, of_query=of_query)) == expected
