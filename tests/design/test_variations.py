"""Expected melodies were worked out on paper."""

from collections import Counter
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.design.variations import VARIATIONS
from experiment.music.formats.note_names import parse_melody
from tests.design.studies import EIGHT, PAPER, plan_of, refusal, warnings_of


def study(variations, notes=PAPER, key="C major", more=""):
    standards = f'standards = [{{ notes = "{notes}", key = "{key}" }}]'
    return f"{standards}\nvariations = [{variations}]\ntranspositions = 0\n{more}"


def variants(*arguments, **keys):
    main = plan_of(study(*arguments, **keys)).main
    return {s.row["variant"]: (s.row["comparison"], s.melodies[1].marked) for s in main}


def contour(pitches):
    return [(b > a) - (b < a) for a, b in pairwise(pitches)]


def test_a_semitone_leads_into_the_key_or_out_of_it():
    both = '"chromatic-in-key", "chromatic-out-of-key"'
    assert variants(both, more="positions = [4, 5]") == {
        "chromatic-in-key_note5_down1": ("G4 F4 G4 A4 E4 E4 D4 C4", (4,)),
        "chromatic-out-of-key_note4_down1": ("G4 F4 G4 Ab4 F4 E4 D4 C4", (3,)),
        "chromatic-out-of-key_note4_up1": ("G4 F4 G4 Bb4 F4 E4 D4 C4", (3,)),
        "chromatic-out-of-key_note5_up1": ("G4 F4 G4 A4 F#4 E4 D4 C4", (4,)),
    }


def test_the_leading_note_of_a_minor_key_is_not_out_of_it():
    found = variants('"chromatic-out-of-key"', "E4 G4 E4 A4", "A minor", "positions = 2")
    assert list(found) == ["chromatic-out-of-key_note2_down1"]


def test_a_change_keeps_the_contour_or_breaks_it():
    found = variants('"same-contour", "new-contour"', more="positions = 5\nvariants = 6")
    assert {name: notes.split()[4] for name, (notes, _) in found.items()} == {
        "same-contour_note5_up1": "G4",
        "new-contour_note5_down3": "C4",
        "new-contour_note5_down2": "D4",
        "new-contour_note5_up3": "B4",
    }


def test_a_tonal_imitation_stays_in_the_scale_and_is_never_a_mere_transposition():
    keys = '{ kind = "tonal-imitation", degrees = [1, 4] }'  # up a fifth, every interval stays
    assert variants(keys, "C4 D4 E4 G4") == {"tonal-imitation_up1": ("D4 E4 F4 A4", (2,))}
    keys = '{ kind = "tonal-imitation", degrees = 1, same_start = true }'
    assert variants(keys, "C4 D4 E4 G4") == {
        "tonal-imitation_up1_same_start": ("C4 D4 Eb4 G4", (2,))
    }


def test_a_tonal_imitation_keeps_the_contour_around_a_leading_note_and_in_a_chromatic_run():
    keys = '{ kind = "tonal-imitation", degrees = -2 }'
    [(notes, _)] = variants(keys, "A4 G#4 A4 B4 C5 B4 A4 G#4 A4", "A minor").values()
    assert notes == "F4 E4 F4 G4 A4 G4 F4 E4 F4"
    [(notes, _)] = variants(keys, "C5 B4 Bb4 A4 G4").values()
    assert notes == "A4 G4 F#4 F4 E4"


def test_a_change_of_rhythm_moves_one_onset():
    assert variants('{ kind = "rhythm", positions = 2 }', "C4 D4:1 E4") == {
        "rhythm_note2_earlier1": ("C4:0.25 D4:1.25 E4", (0, 1)),
        "rhythm_note2_later1": ("C4:0.75 D4:0.75 E4", (0, 1)),
        "rhythm_note2_later2": ("C4:1 D4 E4", (0, 1)),
    }


def test_a_note_is_added_without_moving_the_others():
    keys = '{ kind = "added-note", positions = [1, 2], steps = [1] }'
    assert variants(keys, "C4:1.5 E4:1 G4") == {
        "added-note_note1_up1": ("C4:1 D4 E4:1 G4", (1,)),
        "added-note_note2_up1": ("C4:1.5 E4 F4 G4", (2,)),
    }


def test_the_note_before_an_omitted_one_is_held():
    assert variants('"omitted-note"', "C4 D4 r E4 F4") == {
        "omitted-note_note2": ("C4:1 r E4 F4", (0,)),
        "omitted-note_note3": ("C4 D4 r:1 F4", (1,)),
    }


def test_segments_are_swapped_with_their_rhythm():
    assert variants('"swapped-segments"', "C4 D4:1 E4 F4 G4:1.5") == {
        "swapped-segments_note2_length2": ("C4 F4 G4:1.5 D4:1 E4", (1, 2, 3, 4))
    }


def test_kinds_are_mixed_labelled_and_sized():
    plan = plan_of(EIGHT + 'variations = ["step", { kind = "rhythm", changes = [1, 2] }]')
    rows = [s.row for s in plan.main if s.shift == 0]
    assert Counter((row["kind"], row["edits"]) for row in rows) == {
        ("step", 1): 32, ("rhythm", 1): 16, ("rhythm", 2): 16,
    }  # fmt: skip
    assert all((row["pitch_distance"] is None) == (row["kind"] == "rhythm") for row in rows)
    assert all(row["edit_size"] == row["pitch_distance"] for row in rows if row["kind"] == "step")


def test_a_transposed_variant_is_spelled_in_its_key():
    plan = plan_of('standards = [{ notes = "Gb4 Ab4 Bb4 Cb5 Db5", key = "Gb major" }]')
    assert plan.stimuli["major1_note4_up2_t0"].row["comparison"] == "Gb4 Ab4 Bb4 Eb5 Db5"
    assert plan.stimuli["major1_note4_up2_t+4"].row["comparison"] == "Bb4 C5 D5 G5 F5"


def test_a_kind_that_a_standard_does_not_allow_is_named():
    text = study('"step", "chromatic-in-key"', "C4 D4 G4 A4 C4")
    assert any("No chromatic-in-key variant" in warning for warning in warnings_of(text))
    assert "no trials" in refusal(study('"chromatic-in-key"', "C4 D4 G4 A4 C4"))


@pytest.mark.parametrize(
    ("variation", "remedy"),
    [
        ('"rythm"', 'Did you mean "rhythm"?'),
        (
            '{ kind = "rhythm", sixteenth = 1 }',
            "variations[1].sixteenth: There is no such key. Did",
        ),
        ('{ kind = "rhythm", positions = 9 }', "variations[1].positions: Standard 1 has 8 notes"),
        ("3", "Give a `kind`"),
    ],
)
def test_mistakes_in_a_variation(variation, remedy):
    assert remedy in refusal(study(variation))


NOTES = st.tuples(
    st.sampled_from(["C4", "D4", "E4", "F4", "F#4", "G4", "A4", "B4", "r C5"]),
    st.sampled_from(["", ":1", ":1.5", ":1/3", ":0.25"]),
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(NOTES.map("".join), min_size=6, max_size=12))
def test_every_variant_of_any_melody_is_what_its_kind_says(notes):
    kinds = ", ".join(f'"{kind}"' for kind in VARIATIONS)
    for stimulus in plan_of(study(kinds, " ".join(notes), more="changes = [1, 2]")).main:
        old, new = (part.melody for part in stimulus.melodies)
        kind, edits, marked = (
            stimulus.row["kind"],
            stimulus.row["edits"],
            stimulus.melodies[1].marked,
        )
        assert new != old
        assert 0 <= min(marked) <= max(marked) < len(new)
        assert len(new) - len(old) == edits * {"added-note": 1, "omitted-note": -1}.get(kind, 0)
        if kind.endswith("contour"):
            assert (contour(old.pitches) == contour(new.pitches)) == (kind == "same-contour")
        if kind == "rhythm":
            assert (new.pitches, new.end) == (old.pitches, pytest.approx(old.end))
        if kind == "swapped-segments":
            assert sorted(new.pitches) == sorted(old.pitches)


@pytest.mark.parametrize(
    ("key", "scale", "others"),
    [
        ("A minor", "A3 B3 C4 D4 E4 F4 G4 A4", "G#3 G#4 F#4"),
        ("A harmonic minor", "G#3 A3 B3 C4 D4 E4 F4 G#4 A4", "G4"),
        ("D dorian", "C4 D4 E4 F4 G4 A4 B4 C5", "C#4 Bb4"),
        ("E phrygian", "D4 E4 F4 G4 A4 B4 C5", "G#4"),
        ("F lydian", "E4 F4 G4 A4 B4 C5 D5", "Bb4"),
        ("G mixolydian", "F4 G4 A4 B4 C5 D5 E5", "F#4"),
        ("C major", "C4 D4 E4 F4 G4 A4 B4", "C#4 Eb4 F#4 G#4 Bb4"),
    ],
)
def test_every_kind_keeps_its_word_in_minor_modal_and_chromatic_tunes(key, scale, others):
    rng, seen = Random(key), set()
    in_key = {pitch % 12 for pitch in parse_melody(scale).pitches}
    sevenths = {7, 8} if "minor" in key else set()
    kinds = ", ".join(f'"{kind}"' for kind in VARIATIONS)
    for _ in range(12):
        notes = " ".join(rng.choices(f"{scale} {others}".split(), k=9))
        for stimulus in plan_of(study(kinds, notes, key, "changes = [1, 2]")).main:
            old, new = (part.pitches for part in stimulus.melodies)
            kind, marked = stimulus.row["kind"], stimulus.melodies[1].marked
            changed = {new[index] % 12 for index in marked}
            seen.add(kind)
            if kind in ("same-contour", "tonal-imitation", "rhythm"):
                assert contour(new) == contour(old)
            if kind == "new-contour":
                assert any(a * b < 0 for a, b in zip(contour(old), contour(new), strict=True))
            if kind in ("step", "same-contour", "new-contour", "chromatic-in-key", "added-note"):
                assert changed <= in_key
            if kind == "chromatic-out-of-key":
                assert not changed & (in_key | sevenths | {pitch % 12 for pitch in old})
            if kind.startswith("chromatic"):
                assert {abs(new[index] - old[index]) for index in marked} == {1}
            if kind == "tonal-imitation":
                assert len({b - a for a, b in zip(old, new, strict=True)}) > 1
                if all(abs(b - a) != 1 for a, b in pairwise(old)):
                    assert {pitch % 12 for pitch in new} <= in_key
            if kind == "omitted-note":
                remaining = iter(old)
                assert all(pitch in remaining for pitch in new)
            if kind == "swapped-segments":
                assert (new != old, sorted(new)) == (True, sorted(old))
    assert seen == set(VARIATIONS)
