import pytest

from experiment.study_file.loading import load_study
from experiment.study_file.provenance import model_made_note, study_note
from tests.design.studies import PAPER


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("replication", "7 of the 8 standards were"),
        ("evaluation", "All 2 standards were"),
        ("many-standards", "31 of the 32 standards were"),
        ("triads", "All 10 melodies were"),
    ],
)
def test_shipped_studies_say_who_composed_them(name, start, melodylab):
    note = f"{start} composed by a language model."
    assert study_note(load_study(name).study) == note
    assert note in melodylab("check", name).stdout


def test_a_shipped_standard_is_known_in_any_key_and_note_value_and_no_other_tune_is():
    moved = "D4:1 F#4:1 E4:1 G4:1 F#4:1 A4:1 C#5:1 D5:1"
    assert model_made_note([PAPER, moved, moved, "tune.mid"]).startswith("1 of the 2 standards was")
    assert model_made_note([PAPER, "C4 E4 D4 F4 E4 G4 A4 C5", "C4"]) == ""
