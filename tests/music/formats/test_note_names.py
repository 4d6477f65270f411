import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody, parse_melody
from experiment.music.key import KEYS, Key
from experiment.music.melody import Melody
from tests.music.strategies import melodies


@pytest.mark.parametrize(
    ("name", "pitch"),
    {"C4": 60, "bb3": 58, "BB3": 58, "B♭3": 58, "f♯4": 66, "Cb4": 59, "B#3": 60, "C-1": 0}.items(),
)
def test_a_name_gives_its_pitch(name, pitch):
    assert parse_melody(name).pitches == (pitch,)


def test_lengths_rests_and_metre():
    melody = parse_melody("3/4 r:2 C4:1 | D4:1,5, E4 r F4:1/4")
    assert melody.metre == (3, 4)
    assert melody.notes == ((60, 2, 1), (62, 3, 1.5), (64, 4.5, 0.5), (65, 5.5, 0.25))


@pytest.mark.parametrize(
    ("text", "reason"),
    {
        "C4 D E4": 'Note 2, "D", has no octave',
        "C4 H4": "not a note name",
        "C4:0": "length above 0",
        "A9": "outside MIDI's range",
        "r r": "no notes",
    }.items(),
)
def test_a_mistake_is_named(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_melody(text)


def test_a_melody_over_the_limit_is_refused():
    with pytest.raises(InputError, match="limit is 10,000"):
        parse_melody("C4 " * 10_001)


def test_notes_are_spelled_for_their_key():
    melody = Melody(parse_melody("G#4 A#4:1 r C5:1/3").notes)
    assert format_melody(melody, Key.parse("Eb major")) == "Ab4 Bb4:1 r C5:1/3"
    assert format_melody(melody, Key.parse("C# minor")) == "G#4 A#4:1 r B#4:1/3"


@given(melodies(), st.sampled_from(KEYS))
def test_written_names_read_back(melody, key):
    assert parse_melody(format_melody(melody, key)) == melody


@given(st.text() | st.text("CDbr#♭49-:/.,0 \u0661", max_size=12))
def test_any_text_gives_a_melody_or_key_or_a_message(text):
    with suppress(InputError):
        assert all(note.duration > 0 for note in parse_melody(text).notes)
    with suppress(InputError):
        assert 0 <= Key.parse(text).tonic < 12


@pytest.mark.parametrize("text", ["E4 G4 B4 D5 F5", "G4 F#4 G4", "Cb5 B#3:1 F##4 Gb4:1/3"])
def test_spelling_is_kept_whatever_the_key(text):
    assert format_melody(parse_melody(text)) == text
    assert format_melody(parse_melody(text), Key.parse("Ab minor")) == text


def test_a_dot_adds_half():
    notes = parse_melody("C4. D4:1. E4:1.. F4:1.5 r. G4:1/2.").notes
    assert [note.duration for note in notes] == [0.75, 1.5, 1.75, 1.5, 0.75]
    assert notes[-1].onset == 6.25


def test_a_short_first_bar_is_a_pickup():
    melody = parse_melody("3/4 G4:1 | C5:2 E5:1 | D5:2 B4:1 | C5:3")
    assert [note.onset for note in melody.notes] == [2, 3, 5, 6, 8, 9]
    assert (melody.pickup, melody.bar_of(0), melody.bar_of(5), melody.warnings) == (1, 0, 3, ())
    assert parse_melody("G4:1 | C5:3", metre=(3, 4)).notes[0].onset == 2


@pytest.mark.parametrize("text", ["C4 D4 |", "| C4 D4", "|C4:4||D4:4|E4|", "3/4 | C4:3 | D4:1"])
def test_other_bar_lines_move_nothing(text):
    assert parse_melody(text) == parse_melody(text.replace("|", " "))
    assert not parse_melody(text).warnings


def test_bars_that_do_not_add_up_are_read_as_typed_and_named():
    melody = parse_melody("3/4 C4:3 | D4:2 | E4:3 | F4:3.5")
    assert [note.onset for note in melody.notes] == [0, 3, 5, 8]
    assert "bar 2 has 2 and bar 4 has 3.5" in melody.warnings[0]


@pytest.mark.parametrize(
    "text",
    ["E dorian 3/4 E4 F#4", "3/4 e dorian E4 F#4", "E Dorian: 3/4 | E4 F#4", "Edor,3/4,E4,F#4"],
)
def test_a_key_may_come_first(text):
    melody = parse_melody(text)
    assert melody == parse_melody("3/4 E4 F#4")
    assert (str(melody.home_key), melody.home_key.estimated) == ("E dorian", False)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("|: C4:2 D4:2 :|", "C4:2 D4:2"),
        ("[| C4:4:||:D4:4 :: E4:4 :|: F4:4 || G4:4 |]", "C4:4 D4:4 E4:4 F4:4 G4:4"),
        ("|: G4:1 | C5:3 :| |: A4:1 | D5:4 | E5:3 :|", "r:3 G4:1 C5:3 A4:1 D5:4 E5:3"),
        ("A4:1~ A4:2 A4~|A4 ~ A4~A4", "r A4:3 A4:2"),
    ],
)
def test_repeat_signs_are_bar_lines_and_ties_join_notes(text, plain):
    melody = parse_melody(text)
    assert (format_melody(melody), melody.warnings) == (plain, ())


@pytest.mark.parametrize(
    "text", ["A4~ B4", "A4~ r A4", "A4 r~ A4", "~ A4", "A4:1~", "A4- A4", "A4:1- A4"]
)
def test_a_faulty_tie_is_called_a_tie(text):
    with pytest.raises(InputError, match="tie"):
        parse_melody(text)


@pytest.mark.parametrize(
    "text",
    [
        "E dorian D4:1 | E4:3 B4:1~ | B4:4~ | B4:1 r:3 | r:1 C#5:1/3",
        "Bb harmonic minor 6/8 r:1 Bb4:2 | A4",
        "3/4 r:2 D4",
    ],
)
def test_barred_text_comes_back_as_it_was_typed(text):
    assert format_melody(parse_melody(text), barred=True) == text


@pytest.mark.parametrize("seed", range(30))
def test_barred_text_reads_back_as_the_same_melody(seed):
    rng = random.Random(seed)
    lengths = ["1/3", "0.25", "1", "1.5", "2/7", "9"]
    words = [f"{rng.choice(['r', 'C4', 'C4', 'Gb4'])}:{rng.choice(lengths)}" for _ in range(12)]
    melody = parse_melody(" ".join([rng.choice(["A lydian", ""]), "5/8", *words, "D4"]))
    again = parse_melody(format_melody(melody, barred=True))
    assert (again, again.names, again.key) == (melody, melody.names, melody.key)
    assert not again.warnings
