from functools import cache
from math import ceil

import pytest
from hypothesis import given

import experiment
from experiment.measures.loading import load_measure
from experiment.measures.pair import OutOfRange, Pair
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import C_MAJOR
from tests.music.strategies import melodies

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"
K = 0.348


def distance(standard, comparison, key="C major"):
    return experiment.compare(standard, comparison, measure="mongeau-sankoff", key=key)[1][
        "distance"
    ]


@pytest.mark.parametrize(
    ("note", "weight"),
    {"B4": 0.9, "F4": 0.2, "D5": 0.5, "E5": 0.1, "A5": 0, "Bb4": 4 * K, "F#4": 1}.items(),
)
def test_a_changed_note_costs_its_interval_or_its_removal_and_insertion(note, weight):
    variant = parse_melody(PRINTED.replace("A4", note))
    assert distance(PRINTED, variant) == pytest.approx(weight)
    assert distance(PRINTED, variant.transposed(4)) == pytest.approx(weight)


@pytest.mark.parametrize(
    ("comparison", "expected"),
    {
        "C4:1 E4:2 G4:1": 4 * K,  # four sixteenths longer
        "C4:1 E4 E4 G4:1": 0,  # fragmentation on the same pitch
        "C4:1 E4 G4 G4:1": 0.2,  # and with a third
        "C4:1 E4:3/4 r:1/4 G4:1": 0.1,  # and with a rest
        "C4:1 r:1 G4:1": 0.1,  # a rest for a note
        "C4:1 D4:1/4 E4:1 G4:1": K,  # an inserted sixteenth
    }.items(),
)
def test_edits_worked_on_paper(comparison, expected):
    assert distance("C4:1 E4:1 G4:1", comparison) == pytest.approx(expected)
    assert distance(comparison, "C4:1 E4:1 G4:1") == pytest.approx(expected)


def test_similarity_is_the_share_of_deleting_and_inserting_everything_that_is_saved():
    result = experiment.compare(PRINTED, PRINTED.replace("A4", "G4"), measure="mongeau-sankoff")
    assert result.similarity == pytest.approx(1 - 0.9 / (K * 32))


def test_another_tune_is_measured_from_its_own_tonic():
    major, minor = "C4 E4 G4 E4 A4 G4 C4:1", "A4 C5 E5 C5 F5 E5 A4 A4"
    assert distance(major, minor, key=None) == 0


def test_a_pair_that_would_take_minutes_is_refused():
    with pytest.raises(OutOfRange, match="too long"):
        distance("C4:500 " * 3000, "D4:1/8 " * 2999)


def by_the_article(standard, comparison):
    """The recurrence with nothing pruned."""

    def events(melody):
        found = []
        for note, later in zip(melody.notes, [*melody.notes[1:], None], strict=True):
            found.append((note.pitch, 4 * note.duration))
            if later and later.onset - note.end > 1e-6:
                found.append((None, 4 * (later.onset - note.end)))
        return found

    def weight(one, other):
        if one == other or None in (one, other):
            return 0 if one == other else 0.1
        steps = C_MAJOR.step_of(one), C_MAJOR.step_of(other)
        if None in steps:
            return [0.6, 2.6, 2.3, 1, 1, 1.6, 1.8, 0.8, 1.3, 1.3, 2.2, 2.5][abs(one - other) % 12]
        return [0, 0.9, 0.2, 0.5, 0.1, 0.35, 0.8][abs(steps[0] - steps[1]) % 7]

    def edit(note, pieces):
        length = abs(note[1] - sum(piece[1] for piece in pieces))
        return sum(weight(note[0], piece[0]) for piece in pieces) + K * length

    @cache
    def least(i, j):
        options = [least(i - 1, j - n) + edit(a[i - 1], b[j - n : j]) for n in spans(j) if i]
        options += [least(i - n, j - 1) + edit(b[j - 1], a[i - n : i]) for n in spans(i) if j]
        return min(options, default=0)

    def spans(count):
        lengths = [length for _, length in a + b]
        return range(min(count, ceil(max(lengths) / min(lengths))) + 1)

    a, b = events(standard), events(comparison)
    return least(len(a), len(b))


@given(melodies(most=8), melodies(most=8))
def test_pruning_changes_no_distance(standard, comparison):
    result = load_measure("mongeau-sankoff").compare(Pair(standard, comparison, C_MAJOR, 0))
    assert result.parts["distance"] == pytest.approx(by_the_article(standard, comparison), abs=1e-6)
