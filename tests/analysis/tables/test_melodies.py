"""A table may name scores and MIDI files, with their voices and pickups."""

import pytest

import experiment
from experiment.analysis.tables.variables import variable
from experiment.errors import InputError

DUET = "X:1\nM:4/4\nL:1/4\nK:G\nV:1 name=Flute\nGABc|d4|\nV:2 name=Horn\nDEFG|A4|\n"


def rated(table, **cells):
    return experiment.read_ratings(table([{"rating": 3} | cells]))


def test_each_file_has_its_voice_and_keeps_its_key(table, tmp_path):
    (tmp_path / "duet.abc").write_text(DUET)
    files = {"standard": "duet.abc", "comparison": "duet.abc"}
    found = rated(table, **files, voice="Flute", comparison_voice="part:2").pairs[0]
    assert (found.pair.standard.names[0], found.pair.comparison.names[2]) == ("G4", "F#4")
    assert (str(found.pair.home_key), found.key_is_given) == ("G major", True)
    with pytest.raises(InputError, match=r'row 2, column standard: (?s:.*) in a column "voice"'):
        rated(table, **files)


@pytest.mark.parametrize(("pickup", "salience"), [("", 0), ("1/2", 1)])
def test_a_pickup_moves_the_strong_beats(pickup, salience, table, tmp_path):
    for name, notes in ("a.mid", "G4 C5 D5 E5 C5"), ("b.mid", "G4 B4 D5 E5 C5"):
        (tmp_path / name).write_bytes(experiment.write_midi(experiment.load_melody(notes)))
    ratings = rated(table, standard="a.mid", comparison="b.mid", key="C major", pickup=pickup)
    assert variable(ratings, "rhythmic_salience").tolist() == [salience]


def test_a_bar_that_does_not_add_up_is_named(table):
    ratings = rated(table, standard="C4:2 D4:2 | E4:1 | F4:4 | G4:4", comparison="C4 D4")
    assert "1 warning" in ratings.notes[0]
