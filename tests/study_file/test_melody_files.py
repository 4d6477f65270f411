"""Scores and collections in study files. The tunes here are model-made."""

from pathlib import Path

import pytest

from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import Key
from experiment.study_file.checking import check_study
from experiment.study_file.loading import load_study, load_upload, read_published
from experiment.study_file.publishing import study_toml
from tests.design.studies import load, plan_of, refusal, warnings_of, zipped
from tests.study_file.test_examples import generated_tunes

BOOK = b"""X:1
M:3/4
L:1/4
K:Ddor
A | d2 e | f e d | B2 c | d3 |

X:7
M:4/4
L:1/4
K:G
G F G A | B c d2 |
"""
DUET = b"X:1\nM:4/4\nL:1/4\nK:C\nV:1\nc d e f | g4 |\nV:2\nC B, A, G, | C4 |\n"
HEADER = "X:1\nM:4/4\nL:1/8\nK:C\n"
PHRASES = ["C2 E2 G2 A G | F E D E C4", "G2 E G c2 B A | G F E D C4", "E F G2 C2 E G | A G F D C4"]
TUNES = {
    f"folk/tune{3 * one + other}.abc": HEADER + f"{first.split('|')[0]}| {second[-10:]} | {first}"
    for one, first in enumerate(PHRASES)
    for other, second in enumerate(PHRASES)
}


def test_a_tune_from_a_book_keeps_its_key_pickup_and_spelling():
    study = load('standards = ["book.abc#1", "book.abc#7"]', book_abc=BOOK).study
    assert [(standard.key, standard.notes) for standard in study.standards] == [
        ("D dorian", "3/4 r:2 A4:1 D5:2 E5:1 F5:1 E5:1 D5:1 B4:2 C5:1 D5:3"),
        ("G major", "G4:1 F#4:1 G4:1 A4:1 B4:1 C5:1 D5:2"),
    ]
    row = plan_of('standards = ["book.abc#1"]', book_abc=BOOK).stimuli["minor1_note5_down2_t0"].row
    assert (row["key"], row["mode"], row["comparison"].split()[6]) == ("D dorian", "minor", "C5:1")


def test_typed_spelling_reaches_the_table():
    (stimulus,) = plan_of('pairs = [{ standard = "E4 G4 B4 D5 F5", comparison = "Fb4 G4" }]').main
    assert (stimulus.row["standard"], stimulus.row["comparison"]) == ("E4 G4 B4 D5 F5", "Fb4 G4")


def test_a_voice_is_asked_for_in_the_words_of_its_place():
    assert 'voice = "part:1"' in refusal('standards = ["duet.abc"]', duet_abc=DUET)
    table = b"standard,comparison,voice\nduet.abc,C4 D4,"
    assert 'a column "voice"' in refusal('pairs = "p.csv"', duet_abc=DUET, p_csv=table)
    study = load('pairs = "p.csv"', duet_abc=DUET, p_csv=table + b"part:2").study
    assert study.pairs[0].standard == "C4:1 B3:1 A3:1 G3:1 C4:4"


def test_a_pickup_can_be_stated_for_a_midi_file():
    midi = write_midi(parse_melody("3/4 G4:1 C5:2 E5:1 D5:2 B4:1"))
    study = load('standards = [{ notes = "a.mid", pickup = 1 }]', a_mid=midi).study
    assert study.standards[0].notes.startswith("3/4 r:2 G4:1 C5:2")


def test_a_files_key_in_which_no_variant_can_be_made_gives_way_with_a_warning():
    midi = write_midi(parse_melody("C4 D4 E4 F4 G4 C4").with_key(Key.parse("D major")))
    loaded = load('standards = ["a.mid"]', a_mid=midi)
    assert loaded.plan.main[0].row["key"] == "C major"
    assert "says D major" in check_study(loaded).warnings[0]


def test_a_bar_that_does_not_add_up_is_named():
    warnings = warnings_of('standards = ["C4:2 D4:2 | E4:2 F4:1 | G4:2 E4:2 | C4:4"]')
    assert warnings[0].startswith("standards[1].notes:")
    assert "bar 2 has 3" in warnings[0]


def test_a_book_a_folder_and_a_zip_are_lists_of_melodies(tmp_path):
    names = [melody.name for melody in load('melodies = "b.abc"', b_abc=BOOK).study.melodies]
    assert names == ["b#1", "b#7"]
    for name, text in TUNES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "my.toml").write_text(text := 'melodies = "folk"')
    on_disk = load_study(str(tmp_path / "my.toml")).study
    assert [melody.name for melody in on_disk.melodies] == [f"tune{n}" for n in range(9)]
    assert load_upload({"all.zip": zipped({"my.toml": text, **TUNES})}).study == on_disk
    from_zip = load('melodies = "folk.zip"', folk_zip=zipped(TUNES)).study
    assert from_zip.fingerprint() == on_disk.fingerprint()


def cut(keys):
    return f'standards = {{ collection = "t.zip", {keys} }}'


def test_standards_are_cut_to_order_with_their_sources():
    text = cut("count = 4, length = [9, 11], range = 12")
    tunes = generated_tunes(20)
    loaded = load(text, t_zip=zipped(tunes))
    study = loaded.study
    assert len({standard.source.split(",")[0] for standard in study.standards}) == 4
    for standard, fit in zip(study.standards, check_study(loaded).key_fits, strict=True):
        name, _, first, _, last = standard.source.replace(",", "").split()
        tune = load(f'standards = ["{Path(name).name}"]', t_zip=zipped(tunes)).study.standards[0]
        pitches = study.melody(standard.notes).pitches
        assert pitches == study.melody(tune.notes).pitches[int(first) - 1 : int(last)]
        assert 9 <= len(pitches) <= 11
        assert max(pitches) - min(pitches) <= 12
        assert fit.fits
        assert fit.r >= 0.6
    assert {s.row["standard_source"] for s in loaded.plan.main} == {
        s.source for s in study.standards
    }

    backwards = zipped(dict(reversed(tunes.items())))
    assert load(text, t_zip=backwards).study == study
    assert load(text.replace("count", "seed = 3, count"), t_zip=backwards).study != study


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("count = 30", "Of 9 tunes in t.zip,"),
        ('rhythm = "even"', "0 have such a passage"),
        ('mode = "minor"', "0 have such a passage"),
        ("lenght = 8", "line 1, standards.lenght: There is no such key. Did you mean `length`?"),
        ("length = [9, 4]", "the fewest and the most notes"),
    ],
)
def test_mistakes_in_a_cut(keys, remedy):
    message = refusal(cut(keys), t_zip=zipped(TUNES))
    assert remedy in message
    assert "\n" not in message


def book(*tunes, key="C"):
    header = "X:{}\nT:{}\nM:4/4\nL:1/4\nK:{}\n{}\n\n"
    return "".join(header.format(n, title, key, notes) for n, (title, notes) in enumerate(tunes, 1))


def test_a_tune_whose_notes_contradict_its_key_is_passed_over():
    opening = "B2 d d | B d f d | B4 |"
    text = cut("count = 1, length = 8")
    fitting, contrary = (book(("", opening + end), key="Bm") for end in ("d c B2", "d =c B2"))
    assert load(text, t_zip=zipped({"a.abc": fitting})).study.standards[0].key == "B minor"
    assert "0 have such a passage" in refusal(text, t_zip=zipped({"a.abc": contrary}))


def test_a_passage_has_the_seventh_of_its_whole_tune():
    tunes = zipped({"a.abc": book(("", "A2 c c | A c e c | A4 | B ^G A2"), key="Am")})
    [standard] = load(cut("count = 1, length = 8"), t_zip=tunes).study.standards
    assert (standard.key, standard.key_estimated) == ("A harmonic minor", None)


def test_an_estimated_key_is_called_so_in_check_and_the_codebook():
    tunes = zipped({"a.abc": book(("", "C E G E | F D B, D | C4"), key="none")})
    loaded = load(cut("count = 1"), t_zip=tunes)
    assert check_study(loaded).key_fits[0].estimated
    meanings = {column.name: column.meaning for column in loaded.plan.stimulus_columns}
    assert "estimated from the notes for major1" in meanings["key"]
    assert read_published(study_toml(loaded.study)) == loaded.study


def test_variants_of_one_song_give_one_standard():
    tunes = book(
        ("Song", "C E G E | F D B, D | C4"),
        ("Song with more words", "C/C/ E G E | F D/D/ B, D | C4"),
        ("Song with another start", "E E G E | F D B, D | C4"),
        ("Other", "G A G C | c G E G | C4"),
    )
    files = zipped({"a.abc": tunes})
    titles = [
        s.title for s in load(cut("count = 2, length = [9, 11]"), t_zip=files).study.standards
    ]
    assert "Other" in titles
    assert "2 have such a passage" in refusal(cut("count = 3, length = [9, 11]"), t_zip=files)


def test_titles_name_melodies_where_they_differ_and_label_standards():
    tunes = ("Frère Jacques", "C D E C"), ("Air", "E F G2"), ("air", "G A G F"), ("", "C G, C2")
    data = book(*tunes).encode()
    for given in '"b.abc"', str([f"b.abc#{n}" for n in (1, 2, 3, 4)]):
        study = load(f"melodies = {given}", b_abc=data).study
        assert [melody.name for melody in study.melodies] == ["Frère Jacques", "b#2", "b#3", "b#4"]
    plan = plan_of('standards = ["b.abc#1"]\npositions = 2', b_abc=data)
    assert {stimulus.row["standard_title"] for stimulus in plan.main} == {"Frère Jacques"}
