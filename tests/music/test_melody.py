import pytest

from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody, parse_melody
from experiment.music.key import Key
from experiment.music.melody import Melody, Note


@pytest.mark.parametrize(
    ("notes", "reason"),
    [
        ([], "at least one note"),
        ([(60, 1, 1), (62, 0, 1)], "Note 2"),
        ([(60, 0, 2), (62, 1, 1)], "onset of 2 or later"),
        ([(60, 0, 0)], "duration above 0"),
        ([(60, -1, 1)], "Note 1"),
        ([(60.5, 0, 1)], "whole MIDI pitch"),
        ([(60, float("nan"), 1)], "Note 1"),
        ([60, 62], "a pitch, an onset and a duration"),
    ],
)
def test_a_melody_checks_its_notes(notes, reason):
    with pytest.raises(InputError, match=reason):
        Melody(notes)


def test_melodies_that_sound_alike_are_equal():
    assert {Melody([(66, 0, 0.5)]), parse_melody("F#4"), parse_melody("Gb4")} == {
        parse_melody("F#4")
    }


def test_a_transposition_is_spelled_in_its_key():
    melody = parse_melody("G4 F#4 G4 Bb4 C#5 D5").with_key(Key.parse("G minor"))
    assert format_melody(melody.transposed(4)) == "B4 A#4 B4 D5 E#5 F#5"
    assert str(melody.transposed(4).key) == "B minor"
    assert format_melody(melody.transposed(-2)) == "F4 E4 F4 Ab4 B4 C5"


def test_changed_notes_are_spelled_in_the_key_and_the_others_as_before():
    melody = parse_melody("Eb4 F#4 G4").with_key(Key.parse("Eb major"))
    assert melody.with_pitches([63, 66, 68]).names == ("Eb4", "F#4", "Ab4")
    assert melody.with_notes([Note(66, 0, 1), Note(70, 1, 1)]).names == ("F#4", "Bb4")


def test_an_unspelled_note_that_leads_upward_is_a_sharp():
    melody = Melody(
        [(p, t, 1) for t, p in enumerate([60, 61, 62, 61, 60])], key=Key.parse("C major")
    )
    assert melody.names == ("C4", "C#4", "D4", "Db4", "C4")


@pytest.mark.parametrize("key", ["Gb major", "F# major"])
def test_an_estimated_key_is_named_as_the_notes_are(key):
    names = {"Gb major": "Gb4 Bb4 Db5 Cb5 Gb4:2", "F# major": "F#4 A#4 C#5 B4 F#4:2"}[key]
    estimate = parse_melody(names).home_key
    assert (str(estimate), estimate.estimated) == (key, True)


def test_a_passage_keeps_its_bar_numbers_and_its_place_in_the_bar():
    passage = parse_melody("3/4 G4:1 | C5:2 E5:1 | D5:2 B4:1 | C5:3").passage(range(4, 6))
    assert passage.notes == ((71, 2, 1), (72, 3, 3))
    assert (passage.bar_of(0), passage.bar_of(1), passage.pickup) == (2, 3, 0)
