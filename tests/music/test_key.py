import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.music.formats.note_names import parse_melody
from experiment.music.key import NAMED_KEYS, PROFILES, Key, estimate_key, key_fits
from tests.music.strategies import melodies

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"


@pytest.mark.parametrize(
    ("name", "sharps", "scale"),
    [
        ("Cb major", -7, "Cb Db Eb Fb Gb Ab Bb"),
        ("A# minor", 7, "A# B# C# D# E# F# G#"),
        ("G# harmonic minor", 5, "G# A# B C# D# E F##"),
        ("D dorian", 0, "D E F G A B C"),
        ("F# phrygian", 2, "F# G A B C# D E"),
        ("Eb lydian", -2, "Eb F G A Bb C D"),
        ("A mix", 2, "A B C# D E F# G"),
        ("C locrian", -5, "C Db Eb F Gb Ab Bb"),
        ("E aeolian", 1, "E F# G A B C D"),
    ],
)
def test_signatures_and_scales(name, sharps, scale):
    key = Key.parse(name)
    assert key.sharps == sharps
    assert " ".join(str(key.spell(key.pitch_at(step))) for step in range(7)) == scale


def test_white_keys_outside_a_flat_key_are_naturals():
    key = Key.parse("Eb major")
    assert [str(key.spell(pitch)) for pitch in (64, 66, 69, 71)] == ["E", "Gb", "A", "B"]


def test_all_thirty_keys_and_the_modes_read_back_from_their_names():
    assert len({key for key in NAMED_KEYS if key.mode in ("major", "minor")}) == 30
    assert [Key.parse(str(key)) for key in NAMED_KEYS] == list(NAMED_KEYS)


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


def test_a_pitch_below_midis_range_still_has_a_name():
    assert str(Key.parse("D major").spell(-1)) == "B"
