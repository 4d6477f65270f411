import random

import pytest

from experiment import Collection, Melody, Note, compare, load_melody
from experiment.measures.comparing import passages

PHRASE = "G4:1 E4 F4 G4:1 C5:1 A4:1.5 F4 E4:1 D4:1 B4 D5 C5:2"
SCALE = "C4 D4 E4 F4 G4 A4 B4 C5"


def filler(seed, count):
    rng = random.Random(seed)
    return " ".join(f"{rng.choice('CDEFGAB')}{rng.choice('345')}:1" for _ in range(count))


def moved(names, shift, tempo):
    notes = load_melody(names).notes
    return Melody([Note(pitch + shift, t * tempo, d * tempo) for pitch, t, d in notes])


@pytest.mark.parametrize(
    ("old", "new", "notes"),
    [
        ("A4:1.5", "A4:1.5", 12),
        ("A4:1.5", "Bb4:1.5", 12),  # changed
        ("A4:1.5", "A4:1 G4", 13),  # added
        ("A4:1.5 F4", "A4:2", 11),  # left out
    ],
)
def test_a_passage_is_found_in_another_key_and_tempo_through_a_small_change(old, new, notes):
    source = f"{filler(1, 7)} C2:1 {PHRASE} {filler(2, 20)}"
    borrower = moved(f"{filler(3, 20)} {PHRASE.replace(old, new)} {filler(4, 5)}", 3, 0.5)
    (found,) = passages(source, borrower)
    assert (found.standard, found.comparison) == (range(8, 20), range(20, 20 + notes))
    assert (found.shift, found.standard_bars, found.comparison_bars) == (3, (3, 5), (3, 4))
    assert found.score == compare(source, borrower, measure="passage").similarity


def test_each_of_two_swapped_passages_is_listed_best_first():
    found = passages(f"{SCALE} F#5 {PHRASE}", f"{PHRASE} A2 {SCALE}")
    assert [(each.standard, each.comparison) for each in found] == [
        (range(9, 21), range(12)),
        (range(8), range(13, 21)),
    ]


def test_unrelated_or_tiny_melodies_share_nothing():
    assert passages(filler(1, 40), filler(2, 40)) == passages("C4", PHRASE) == []


def test_a_search_by_passage_finds_the_borrower_and_its_bars():
    tunes = {str(seed): filler(seed, 40) for seed in range(10, 40)}
    tunes = Collection.of(tunes | {"borrower": f"{filler(1, 32)} {PHRASE} {filler(2, 30)}"})
    query = f"{PHRASE} {filler(3, 40)}"
    assert tunes.search(query, measure="passage")[0].name == "borrower"
    assert tunes.passage(query, "borrower").comparison_bars == (9, 11)


def test_a_stock_phrase_is_told_from_a_rare_one():
    pair = f"{SCALE} F#5 {PHRASE}", f"{PHRASE} A2 {SCALE}"
    others = {str(n): f"{filler(n, 9)} {SCALE if n < 3 else ''}" for n in range(10)}
    tunes = Collection.of(others | {"one": pair[0], "other": pair[1]})
    assert [tunes.holders(*pair, each) for each in passages(*pair)] == [[], ["0", "1", "2"]]
    assert tunes.percentile(*pair, measure="passage") == 100


def test_a_tune_with_two_notes_of_a_passage_changed_nearly_holds_it():
    pair = f"C2 {PHRASE}", f"{PHRASE} C2"
    changed = PHRASE.replace("C5:1", "B4:1").replace("E4:1", "G4:1")
    tunes, (found,) = Collection.of({"changed": changed, "other": SCALE}), passages(*pair)
    assert (tunes.holders(*pair, found), tunes.holders(*pair, found, nearly=True)) == (
        [],
        ["changed"],
    )
    assert tunes.standing(*pair, measure="passage") == (100, 0)
