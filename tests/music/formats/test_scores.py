import csv
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.melody import exact
from experiment.music.notation.mei import write_mei
from experiment.music.reading import list_voices, load_melody, melody_from_bytes, read_tunes
from tests.music.midi_files import zipped
from tests.music.score_files import KEYS, WRITERS, expected_notes, random_tune, xml_note, xml_score
from tests.music.strategies import damaged

SCORES = Path(__file__).parent / "scores"
ROWS = list(csv.DictReader((SCORES / "expected.csv").read_text("utf-8").splitlines()))
C4, D4, E4, G4 = (("C", 0, 4), ("D", 0, 4), ("E", 0, 4), ("G", 0, 4))


def names(data, name, voice=None):
    return format_melody(melody_from_bytes(data, name, voice=voice))


def abc(body, key="C", header="M:4/4\nL:1/4"):
    return f"X:1\n{header}\nK:{key}\n{body}\n".encode()


def kern(text):
    """Lines are separated by semicolons here, and spines by commas."""
    return text.replace(";", "\n").replace(",", "\t").encode()


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['file']} {row['voice']}")
def test_scores_are_read_as_a_musician_would(row):
    if row["outcome"] == "refuse":
        with pytest.raises(InputError, match=r"2 voices|cut short"):
            load_melody(row["file"], SCORES)
        return
    melody = load_melody(row["file"], SCORES, voice=row["voice"])
    start = melody.notes[0].onset
    notes = zip(melody.names, melody.notes, strict=True)
    assert " ".join(f"{n}@{exact(t - start)}:{exact(d)}" for n, (_, t, d) in notes) == row["notes"]
    assert (str(melody.key), "{}/{}".format(*melody.metre)) == (row["key"], row["metre"])
    assert melody.pickup == ("pickup" in row["why"])


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("seed", range(25))
def test_a_random_tune_reads_back(suffix, seed):
    rng = random.Random(seed)
    tune, sharps = random_tune(rng, rng.randint(1, 6)), rng.choice([-3, 2, 5])
    melody = melody_from_bytes(WRITERS[suffix](tune, sharps), f"tune{suffix}")
    notes = [(name, *note[1:]) for name, note in zip(melody.names, melody.notes, strict=True)]
    assert notes == expected_notes(tune)
    assert melody.key.sharps == sharps
    assert melody.key.estimated or str(melody.key) == f"{KEYS[sharps]} major"


@pytest.mark.parametrize("suffix", [".musicxml", ".krn"])
def test_a_file_that_is_cut_off_anywhere_is_refused(suffix):
    data = WRITERS[suffix](random_tune(random.Random(1), 1), 2).rstrip()
    for size in range(len(data)):
        with pytest.raises(InputError):
            melody_from_bytes(data[:size], f"tune{suffix}")


def test_abc_that_may_be_cut_off_is_warned_of():
    assert "cut short" in melody_from_bytes(abc("CDEF|GA").rstrip(), "a.abc").warnings[0]
    assert not melody_from_bytes(abc("CDEF|GA"), "a.abc").warnings


SAMPLES = [
    path
    for path in sorted(SCORES.iterdir())
    if path.stat().st_size < 3000 and path.suffix != ".csv"
]


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_score_gives_a_melody_that_can_be_drawn_or_a_message(data):
    path = data.draw(st.sampled_from(SAMPLES))
    with suppress(InputError):
        melody = melody_from_bytes(data.draw(damaged(path.read_bytes())), path.name, voice="top")
        assert write_mei(melody).count('-0"') >= len(melody)


@pytest.mark.parametrize(
    ("body", "key", "expected"),
    [
        ("^c C c c' | c4", "C", "C#5:1 C4:1 C#5:1 C6:1 C5:4"),
        ("%%propagate-accidentals pitch\n^c C", "C", "C#5:1 C#4:1"),
        ("C/ D// E/4 F3/ G/2", "C", "C4 D4:0.25 E4:0.25 F4:1.5 G4"),
        ("F C B", "D Phr ^f", "F#4:1 C4:1 Bb4:1"),
        ("F B E", "D exp _b _e", "F4:1 Bb4:1 Eb4:1"),
        ("F C G", "F# minor", "F#4:1 C#4:1 G#4:1"),
        ("F C G", "HP", "F#4:1 C#4:1 G4:1"),
        ("F B", "G clef=bass", "F#4:1 B4:1"),
        ("F B", "G treble-8", "F#3:1 B3:1"),
        ("F B", "D transpose=-2", "E4:1 A4:1"),
        ("F B", "none", "F4:1 B4:1"),
        ("C2-C>D", "C", "C4:3.5 D4"),
        ("C4-|1 C2D2:|2 C2 E2|]", "C", "C4:6 E4:2"),
        ("C4|[1,2 D4:|[3 E4||F4|1 G4:|2 A4|]", "C", "C4:4 E4:4 F4:4 A4:4"),
        ('"50% | C"C2 D2|\\\nE4| % a comment', "C", "C4:2 D4:2 E4:4"),
        ("C4|\n\nD4|\n\nCollected in Bree, 1902.", "C", "C4:4 D4:4"),
        ("C\xa0“Am”c’", "C", "C4:1 C6:1"),
        ("[L:1/8]C D [K:D]F", "C", "C4 D4 F#4"),
    ],
)
def test_abc(body, key, expected):
    assert names(abc(body, key), "a.abc") == expected


def test_abc_chords_overlays_and_named_voices():
    assert names(abc("[CEG]2 [D2F2]|[G2-E2][GC]2|"), "a.abc", "top") == "G4:2 F4:2 G4:4"
    assert names(abc("c4 & E2F2|d4 & G4|"), "a.abc", "voice:2") == "E4:2 F4:2 G4:4"
    duet = abc('V:B name="Bäss"\nC,4|\nV:S\nc4|', header="%%score (S B)\nL:1/4")
    assert [(v.choice, v.name) for v in list_voices(duet, "a.abc")] == [
        ("part:1", "S"),
        ("part:2", "Bäss"),
    ]
    assert names(duet, "a.abc", "bass") == "C3:4"


def test_a_repeat_sign_inside_a_bar_does_not_start_a_new_one():
    melody = melody_from_bytes(abc("G|CDEF|G3:|\n|:G|ABcd|c3:|"), "a.abc")
    assert (melody.pickup, melody.changes, melody.bar_of(-1)) == (1, (), 4)


def test_a_bar_that_does_not_add_up_is_read_as_written_and_remarked_on():
    melody = melody_from_bytes(abc("CDEF|GAB|cdef|g4|"), "a.abc")
    assert [melody.bar_of(index) for index in (6, 7, 11)] == [2, 3, 4]
    assert "before bar 3 does not add up" in melody.remarks[0]


def test_timewise_musicxml():
    bars = (f'<measure><part id="P">{xml_note(pitch, 4)}</part></measure>' for pitch in (C4, D4))
    data = f"<score-timewise>{''.join(bars)}</score-timewise>".encode()
    assert names(data, "a.xml") == "C4:4 D4:4"


def test_a_book_is_a_collection_and_one_bad_tune_spoils_no_other():
    book = b"L:1/4\n\nX:3\nK:C\nCD\n\nX:4\nK:Q\nEF\n\nX:3\nK:G\nFG\n"
    (first, one), (_, error), (third, other) = read_tunes(book, "book.abc")
    assert (first, format_melody(one)) == ("book.abc#3", "C4:1 D4:1")
    assert str(error).startswith('book.abc#4: in line 8, "K:Q" is not a key')
    assert melody_from_bytes(book, third) == other
    with pytest.raises(InputError, match=r"holds 3 tunes.*book\.abc#3"):
        melody_from_bytes(book, "book.abc")
    with pytest.raises(InputError, match="no tune 9"):
        melody_from_bytes(book, "book.abc#9")


def test_kern_split_spines_chords_and_transposing_instruments():
    data = kern("**kern;*ITrd1c2;*M2/4;=1;2c;=2;*^;4g,2e;4a,.;*v,*v;=3;2cc 2g;*-")
    assert names(data, "a.krn", "top") == "2/4 C4:2 G4:1 A4:1 C5:2"
    assert names(data, "a.krn", "voice:2") == "2/4 E4:2"


def test_kern_endings_need_no_norep_list_and_joined_files_are_a_collection():
    tune = "**kern;*>[A,A1,A,A2];*>A;1c;*>A1;1d;*>A2;1e;*-\n".replace(";", "\n").encode()
    assert [(name, m.pitches) for name, m in read_tunes(2 * tune, "a.krn")] == [
        ("a.krn#1", (60, 64)),
        ("a.krn#2", (60, 64)),
    ]


def test_musicxml_voices_keep_their_own_ties():
    upper, lower = "<voice>1</voice>", "<voice>2</voice>"
    back = "<backup><duration>4</duration></backup>"
    data = xml_score(
        [
            xml_note(G4, 4, f'<tie type="start"/>{upper}')
            + back
            + xml_note(E4, 2, lower)
            + xml_note(G4, 2, lower),
            xml_note(G4, 4, f'<tie type="stop"/>{upper}') + back + xml_note(C4, 4, lower),
        ]
    )
    assert names(data, "a.xml", "part:1,voice:1") == "G4:8"
    assert names(data, "a.xml", "voice:2") == "E4:2 G4:2 C4:4"


def test_musicxml_endings_that_only_the_top_part_shows_hold_for_all():
    ending = '<barline><ending number="{}" type="start"/></barline>'
    top = [xml_note(G4, 4), ending.format(1) + xml_note(G4, 4), ending.format(2) + xml_note(G4, 4)]
    data = xml_score(top, [xml_note(pitch, 4) for pitch in (C4, D4, E4)])
    assert names(data, "a.xml", "part:2") == "C4:4 E4:4"


def test_musicxml_cues_are_silent_and_rounded_triplets_are_thirds():
    triplet = (
        "<type>eighth</type><time-modification><actual-notes>3</actual-notes>"
        "<normal-notes>2</normal-notes></time-modification>"
    )
    notes = [xml_note(C4, ticks, triplet) for ticks in (85, 85, 86)]
    data = xml_score(
        ["".join(notes) + xml_note(D4, 256, "<cue/>") + xml_note(E4, 512)], divisions=256
    )
    assert names(data, "a.xml") == "C4:1/3 C4:1/3 C4:1/3 r:1 E4:2"


def test_a_preset_of_c_major_yields_to_notes_in_another_key():
    pitches = [D4, ("F", 1, 4), ("A", 0, 4), D4]
    key = melody_from_bytes(xml_score([xml_note(p, 4) for p in pitches]), "a.xml").home_key
    assert (str(key), key.estimated) == ("D major", True)


@pytest.mark.parametrize(
    ("notes", "key", "estimated"),
    [
        ("F4 A4 C5 Bb4 A4 F4 G4 B4 C5 B4 C5 A4 F4 G4 F4", "F major", True),  # it visits C major
        ("F4 A4 C5 D5 C5 A4 G4 F4", "F major", True),
        ("C4 E4 G4 F4 E4 F4 D4 C4 F#4 G4 C4", "C major", False),
        ("C4 E4 G4 F4 D4 G4 B4 D5 G4", "C major", False),  # it stops on the dominant
    ],
)
def test_a_bare_signature_yields_to_a_key_that_fits_better(notes, key, estimated):
    pitches = [(n[0], n.count("#") - n.count("b"), n[-1]) for n in notes.split()]
    found = melody_from_bytes(xml_score([xml_note(p, 4) for p in pitches]), "a.xml").home_key
    assert (str(found), found.estimated) == (key, estimated)


CONTAINER = b'<container><rootfiles><rootfile full-path="s.xml"/></rootfiles></container>'
REFUSALS = [
    ("a.xml", b'<!DOCTYPE s [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><s>&b;</s>', "entities"),
    ("a.xml", b'<!DOCTYPE s [<!ENTITY a SYSTEM "other.txt">]><s>&a;</s>', "entities"),
    ("a.xml", b"<html><body/></html>", "not a MusicXML score"),
    ("a.xml", b" " * 10_000_001, "limit of 10 MB"),
    ("a.xml", xml_score([xml_note(("H", 0, 4), 4)]), "bar 1 has a pitch"),
    ("a.xml", xml_score([xml_note(C4, 4)], divisions=0), "bar 1"),
    ("a.mxl", zipped({"META-INF/container.xml": CONTAINER}), "no MusicXML score"),
    (
        "a.mxl",
        zipped(
            {"META-INF/container.xml": CONTAINER, "s.xml": bytes(10_000_001)}, zipfile.ZIP_DEFLATED
        ),
        "unpacked, it is larger",
    ),
    ("a.krn", kern("**kern,**kern;4c 4e;4d,4f;*-,*-"), "line 2, .*tabs, not spaces"),
    ("a.krn", kern("**kern;c;*-"), 'line 2, "c" has no length'),
    ("a.krn", kern("**text;la;*-"), r"no \*\*kern spine"),
    ("a.abc", abc('C "Am D'), "line 5, .*never closed"),
    ("a.abc", abc("C [EG"), "chord is not closed"),
    ("a.abc", b"X:1\nT:Half a head", "no K: field"),
    ("a.abc", abc("CD" * 5001), "over 10,000 notes"),
    ("a.abc", abc("Z9999 C" * 3), "lasts over"),
    ("a.abc", b"", "empty"),
    ("a.mscz", b"PK", "Export it as MIDI .*, MusicXML"),
]


@pytest.mark.parametrize(("name", "data", "reason"), REFUSALS, ids=[each[2] for each in REFUSALS])
def test_a_refusal_names_the_file_and_the_cause(name, data, reason):
    with pytest.raises(InputError, match=f"^{name}: .*{reason}"):
        melody_from_bytes(data, name)


def test_a_dtd_is_never_opened(tmp_path):
    dtd = tmp_path / "score.dtd"
    dtd.write_text("not a DTD, so reading it would fail")
    opening = f'<!DOCTYPE score-partwise SYSTEM "{dtd.as_uri()}">'.encode()
    assert names(opening + xml_score([xml_note(C4, 4)]), "a.xml") == "C4:4"
