import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import verovio
from hypothesis import given
from hypothesis import strategies as st

from experiment.music.formats.note_names import parse_melody
from experiment.music.key import C_MAJOR, KEYS, Key
from experiment.music.melody import Melody, Note
from experiment.music.notation.bars import write_bars
from experiment.music.notation.engraving import MAX_NOTES, NARROW, staff_html, staff_svg
from experiment.music.notation.mei import ACCENT, MARK, PASSAGE, write_mei
from experiment.music.reading import melody_from_bytes

PRINTED = parse_melody("G4 F4 G4 A4 F4 E4 D4 C4")
METRES = st.sampled_from([(4, 4), (3, 4), (2, 2), (6, 8), (7, 8), (12, 8), (5, 16), (6, 4), (1, 1)])
SHARP, FLAT, NATURAL, TREBLE, BASS = "E262", "E260", "E261", "E050", "E062"  # SMuFL's glyphs


def rhythm(melody):
    """Bars in shorthand: 4. is a dotted quarter, r8 a rest, ~ a tie, and 8/3 is in a triplet."""
    words, last = [], None
    for bar in write_bars(parse_melody(melody) if isinstance(melody, str) else melody):
        for note, _, value, dots, tuplet in bar.symbols:
            kind = "r" if note is None else "~" * (note == last)
            words.append(f"{kind}{value}{'.' * dots}" + (f"/{tuplet.notes}" if tuplet else ""))
            last = note
        words.append("|")
    return " ".join(words[:-1])


def drawn(svg, kind):
    return [
        g for g in ElementTree.fromstring(svg).iter() if g.get("class", "").split()[:1] == [kind]
    ]


def glyphs(svg, kind):
    uses = (use for group in drawn(svg, kind) for use in group.findall(".//{*}use"))
    return [use.get("href")[1:5] for use in uses]


def melody_of(events, metre):
    notes, time = [], 0
    for pitch, rest, length in events:
        notes.append(Note(pitch, float(time + rest), float(length)))
        time += rest + length
    return Melody(tuple(notes), metre)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("C4:1.5 D4 E4:.75 F4:.25 r:1", "4. 8 8. 16 r4"),
        ("C4:3 D4:2 r:7 E4:4", "2. 4 | ~4 r4 r2 | r1 | 1"),
        ("C4 D4:1 E4:1 F4:1 G4", "8 4 8 ~8 4 8"),
        ("C4:1/3 D4:1/3 E4:1/3 F4:2/3 r:1/3 A4:2", "8/3 8/3 8/3 4/3 r8/3 2"),
        ("C4:2 A4:2/3 G4:2/3 F4:2/3", "2 4/3 4/3 4/3"),
        ("C4:4/3 D4:4/3 E4:4/3", "2/3 2/3 2/3"),
        ("C4:.2 D4:.2 E4:.2 F4:.2 G4:.2 A4:3", "16/5 16/5 16/5 16/5 16/5 2."),
        ("3/4 r:2 D4:1 G4:3 A4:2", "4 | 2. | 2"),
        ("r:1 C4:3 D4:4", "2. | 1"),
        ("r:1 C4:3 | D4:4", "r4 2. | 1"),
        ("3/4 G4:1 A4:1 | C5:2 E5:1 | C5:1", "4 4 | 2 4 | 4"),
        ("C4:1 D4:2/3 E4:2/3 F4:2/3 G4:1", "4 4/3 4/3 4/3 4"),
        ("A4 G4:1/6 F4:1/6 E4:1/6 F4:4/3 E4:1/3 D4:1/3 C4:1", "8 16/3 16/3 16/3 4 ~8/3 8/3 8/3 4"),
        ("C4:1.. D4:1/4 E4:2", "4.. 16 2"),
        ("6/8 C4:1 D4:1 E4:1 F4:2", "4 8 ~8 4 | 4. ~8 r8 r8"),
    ],
)
def test_rhythms_are_written_as_a_musician_would(names, expected):
    assert rhythm(names) == expected


def test_played_timing_is_rounded_and_articulation_is_not_written_as_rests():
    played = [(0.02, 0.81), (0.97, 0.4), (1.53, 0.37), (2.01, 0.93), (4.03, 3.88)]
    assert rhythm(Melody(tuple(Note(60, *times) for times in played))) == "4 8 8 4 r4 | 1"


@pytest.mark.parametrize(
    ("key", "signature"),
    [
        ("C major", []),
        ("C minor", [FLAT] * 3),
        ("E major", [SHARP] * 4),
        ("A# minor", [SHARP] * 7),
        ("G# major", [FLAT] * 4),
    ],
)
def test_key_signature(key, signature):
    assert glyphs(staff_svg(PRINTED, Key.parse(key)), "keySig") == signature


@pytest.mark.parametrize(
    ("names", "key", "accidentals"),
    [
        ("Eb4 Ab4 Bb4 B4 B4 Bb4", "C minor", [NATURAL, FLAT]),
        ("F#4:2 F#4:1 F#5:1 F#4:4", "C major", [SHARP] * 3),
        ("C4:3 F#4:2 F4:1", "C major", [SHARP, NATURAL]),
        ("Cb5 Fb4 Gb4", "Cb major", []),
    ],
)
def test_an_accidental_holds_for_its_bar_and_octave(names, key, accidentals):
    assert glyphs(staff_svg(parse_melody(names), Key.parse(key)), "accid") == accidentals


def test_notes_are_drawn_as_they_were_spelled():
    assert glyphs(staff_svg(parse_melody("G4 F#4 G4 Gb4"), C_MAJOR), "accid") == [SHARP, FLAT]


def test_a_change_of_metre_is_drawn():
    melody = melody_from_bytes(b"X:1\nM:3/4\nL:1/4\nK:Ddor\nDEF|GAB|[M:2/4]cB|A2|]", "a.abc")
    assert rhythm(melody) == "4 4 4 | 4 4 4 | 4 4 | 2"
    assert len(drawn(staff_svg(melody), "meterSig")) == 2
    assert glyphs(staff_svg(melody), "keySig") == []


def test_a_passage_late_in_a_long_melody_is_drawn_marked_and_numbered():
    svg = staff_svg(parse_melody("C4:1 D4:1 E4:1 F4:1 " * 500), passage=range(1201, 1207))
    numbers = ["".join(number.itertext()).strip() for number in drawn(svg, "dir")]
    assert numbers == ["299", "300", "301", "302", "303", "304"]
    coloured = [n for n, note in enumerate(drawn(svg, "note")) if note.get("color") == PASSAGE]
    assert coloured == [9, 10, 11, 12, 13, 14]
    assert drawn(svg, "bracketSpan")


def test_on_a_phone_staves_wrap_and_keep_their_size():
    melody = parse_melody("C4 E4 G4 E4 " * 8)
    wide, narrow = staff_svg(melody), staff_svg(melody, width=NARROW)
    assert ElementTree.fromstring(narrow).get("width") == f"{NARROW}px"
    assert len(drawn(narrow, "system")) > len(drawn(wide, "system"))
    picture = staff_html(melody, alt='a "tune"')
    assert "<source media=" in picture
    assert 'alt="a &quot;tune&quot;"' in picture


def test_the_picture_brings_its_own_paper_to_a_dark_page():
    assert ElementTree.fromstring(staff_svg(PRINTED))[0].get("fill") == "white"


def test_the_clef_follows_the_range():
    assert glyphs(staff_svg(PRINTED), "clef") == [TREBLE]
    assert glyphs(staff_svg(PRINTED.transposed(-12)), "clef") == [BASS]


def test_marked_notes_have_a_colour_and_a_pointer():
    svg = staff_svg(parse_melody("C4:1 D4:1 E4:1 F4:2 G4:1"), marked=[1, 3])
    coloured = [note.get("color") == ACCENT for note in drawn(svg, "note")]
    assert coloured == [False, True, False, True, True, False]
    assert svg.count(MARK) == 2
    assert len(drawn(svg, "tie")) == 1
    assert MARK not in staff_svg(PRINTED)


def test_a_long_melody_wraps_and_an_endless_one_says_that_it_is_cut():
    svg = staff_svg(parse_melody("C4 E4 G4 E4 " * 30))
    assert len(drawn(svg, "system")) > 1
    assert len(drawn(svg, "note")) == 120
    assert "opening only" not in svg
    svg = staff_svg(parse_melody("C4 E4 " * 5000))
    assert len(drawn(svg, "note")) == MAX_NOTES
    assert "opening only, of 10,000 notes" in svg
    assert "opening only" in staff_svg(parse_melody("C4:1024 " * 1000))


def test_a_tie_over_a_line_break_is_drawn_on_both_lines():
    svg = staff_svg(parse_melody("C5:80"))
    breaks = len(drawn(svg, "system")) - 1
    assert breaks > 0
    assert sum(len(tie.findall("{*}path")) for tie in drawn(svg, "tie")) == 19 + breaks


def test_the_picture_stands_alone_and_scales():
    svg = staff_svg(PRINTED, marked=[3])
    root = ElementTree.fromstring(svg)
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert root.get("viewBox") == f"0 0 {root.get('width')[:-2]} {root.get('height')[:-2]}"
    assert all(link.startswith("#") for link in re.findall(r'href="([^"]*)"', svg))


def test_threads_do_not_mix_their_melodies():
    melodies = [parse_melody("A5 " * count) for count in range(1, 25)]
    with ThreadPoolExecutor(8) as pool:
        pictures = list(pool.map(staff_svg, melodies))
    assert [len(glyphs(svg, "notehead")) for svg in pictures] == list(range(1, 25))


def test_a_thread_that_did_not_import_verovio_draws_the_same_picture():
    program = """
import sys
from concurrent.futures import ThreadPoolExecutor
from experiment.music.formats.note_names import parse_melody
from experiment.music.notation.engraving import staff_svg
print(ThreadPoolExecutor().submit(staff_svg, parse_melody(sys.argv[1])).result(), end="")
"""
    command = [sys.executable, "-c", program, "G4 F4 G4 A4 F4 E4 D4 C4"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == (staff_svg(PRINTED), "")


LENGTHS = st.sampled_from([Fraction(n) for n in ("1/4", "1/3", "1/2", "2/3", "3/4", 1, "3/2", 5)])
WRITTEN = st.tuples(st.integers(36, 96), st.just(0) | LENGTHS, LENGTHS)
PLAYED = st.tuples(st.integers(0, 127), st.just(0) | st.floats(0, 3), st.floats(1e-4, 5))


@pytest.fixture(scope="module")
def reader():
    return verovio.toolkit()


@given(st.lists(WRITTEN, min_size=1, max_size=12), METRES)
def test_verovio_reads_back_the_rhythm_that_was_written(reader, events, metre):
    melody = melody_of(events, metre)
    reader.loadData(write_mei(melody))
    times = {name: at["qstamp"] for at in reader.renderToTimemap() for name in at.get("on", [])}
    read = [times[f"note{index}-0"] - times["note0-0"] for index in range(len(melody))]
    meant = [note.onset - melody.notes[0].onset for note in melody.notes]
    assert read == pytest.approx(meant, abs=1e-3)


@given(st.lists(PLAYED, min_size=1, max_size=12), METRES, st.sampled_from(KEYS))
def test_every_note_of_any_melody_is_drawn_in_order(events, metre, key):
    names = [note.get("id") for note in drawn(staff_svg(melody_of(events, metre), key), "note")]
    assert [n for n in names if n.endswith("-0")] == [f"note{i}-0" for i in range(len(events))]


@pytest.mark.parametrize(
    ("notes", "beams"),
    [
        ("E4 B4 B4 A4 B4:1 E4 B4", [4, 2]),
        ("2/2 E4 B4 B4 A4 B4 A4 E4 B4", [4, 4]),
        ("E4:1 B4 A4 B4 A4 E4:1", [2, 2]),  # never over the middle of the bar
        ("E4 B4 B4 A4:0.25 G4:0.25 E4:1/3 F4:1/3 G4:1/3 A4 B4", [2, 3, 3, 2]),
        ("3/4 E4 B4 B4 A4 B4 A4", [2, 2, 2]),
        ("6/8 E4 B4 B4 A4 B4 A4", [3, 3]),
    ],
)
def test_eighths_are_beamed_as_musicians_beam_them(notes, beams):
    mei = ElementTree.fromstring(write_mei(parse_melody(notes)))
    assert [len(beam) for beam in mei.iterfind(".//{*}beam")] == beams


def test_a_long_tune_fills_a_laptops_card():
    svg = ElementTree.fromstring(staff_svg(parse_melody("E4 B4 B4 A4 " * 24)))
    assert 1000 <= int(svg.get("width").removesuffix("px")) <= 1075
