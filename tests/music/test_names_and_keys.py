from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody, parse_melody
from experiment.music.key import KEYS, PROFILES, Key, estimate_key, key_fits
from experiment.music.melody import Melody
from tests.music.strategies import melodies

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"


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


def test_keys_are_read_as_people_write_them():
    assert {str(Key.parse(t)) for t in ("Bb minor", "b♭ MIN", "B-flat minor")} == {"Bb minor"}
    assert Key.parse("a harmonic minor").scale == (0, 2, 3, 5, 7, 8, 11)


def test_scale_steps_count_across_octaves():
    key = Key.parse("C minor")
    assert key.pitch_at(key.step_of(70) + 3) == 75  # Bb4, C5, D5, Eb5
    assert key.step_of(71) is None


def test_key_fit_is_the_correlation_with_the_profile():
    counts = [1, 0, 1, 0, 1, 2, 0, 2, 0, 1, 0, 0]
    expected = np.corrcoef(counts, np.roll(PROFILES["minor"], 2))[0, 1]
    assert key_fits(parse_melody(PRINTED))[Key.parse("D minor")] == pytest.approx(expected)


def test_the_printed_standard_is_in_c_major():
    assert str(estimate_key(parse_melody(PRINTED))) == "C major"


@given(melodies(), st.integers(-12, 12))
def test_the_estimated_key_moves_with_the_melody(melody, shift):
    assert estimate_key(melody.transposed(shift)) == estimate_key(melody).transposed(shift)
