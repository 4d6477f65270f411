"""Choosing a tune by its title and a voice by its name, and what the highest line holds."""

import mido
import pytest

from experiment.errors import InputError
from experiment.music.formats.note_names import format_melody
from experiment.music.reading import list_tunes, load_melody, melody_from_bytes, read_tunes
from experiment.music.voices import VoiceNeeded
from tests.music.score_files import xml_note, xml_score

TITLES = ["Cooley's % a reel", "S\\'i Bheag", "Reel in F#", "Reel in G", "Psalm 23"]
BOOK = "".join(
    f"X:{n}\nT:{title}\nT:Other name\nK:C\n{'CDEFG'[n - 1]}|\n\n"
    for n, title in enumerate(TITLES, start=1)
).encode()


def score(**voices):
    lines = (f'V:{n} name="{name}"\n{music}\n' for n, (name, music) in enumerate(voices.items(), 1))
    return f"X:1\nM:4/4\nL:1/4\nK:C\n{''.join(lines)}".encode()


def read(data, voice):
    return melody_from_bytes(data, "a.abc", voice=voice)


@pytest.mark.parametrize(
    ("wanted", "title", "pitch"),
    [
        ("Cooley’s", "Cooley's", 60),
        ("cooley", "Cooley's", 60),
        ("si bheag", "Sí Bheag", 62),
        ("Reel in F#", "Reel in F#", 64),
        ("4", "Reel in G", 65),
    ],
)
def test_a_tune_is_chosen_by_its_title(tmp_path, wanted, title, pitch):
    (tmp_path / "book.abc").write_bytes(BOOK)
    melody = load_melody(f"book.abc#{wanted}", tmp_path)
    assert (melody.title, melody.pitches) == (title, (pitch,))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("book.abc", """holds 5 tunes.*1 "Cooley's", 2 "Sí Bheag\""""),
        ("book.abc#reel", '2 tunes are called reel.*: 3 "Reel in F#" and 4 "Reel in G".$'),
        ("book.abc#23", "no tune 23"),
    ],
)
def test_an_unclear_choice_lists_the_titles(name, message):
    with pytest.raises(InputError, match=message):
        melody_from_bytes(BOOK, name)


@pytest.mark.parametrize(
    "layout", ["!!!OTL: {}\n**kern\n4c\n*-\n", "**kern\n4c\n*-\n!!!OTL@@DE: {}\n"]
)
def test_kern_titles_stand_before_or_after_their_scores(layout):
    data = (layout.format("Eins") + layout.format("F&uuml;nf")).encode()
    assert list_tunes(data, "a.krn") == [("1", "Eins"), ("2", "Fünf")]


@pytest.mark.parametrize(
    ("work", "movement", "title"),
    [("Sonata", "Allegro", "Sonata: Allegro"), ("", "Air", "Air"), ("Untitled score", "a.mxl", "")],
)
def test_musicxml_titles(work, movement, title):
    tags = (
        f"<work><work-title>{work}</work-title></work><movement-title>{movement}</movement-title>"
    )
    data = xml_score([xml_note(("C", 0, 4), 4)]).replace(b"<part ", f"{tags}<part ".encode())
    assert melody_from_bytes(data, "a.xml").title == title


@pytest.mark.parametrize(
    ("kind", "tracks", "name", "title"),
    [(0, 1, "Air", "Air"), (1, 2, "Air", "Air"), (1, 1, "Flute", ""), (1, 2, "Tempo Track", "")],
)
def test_a_midi_title_is_the_name_of_the_sequence(tmp_path, kind, tracks, name, title):
    file = mido.MidiFile(type=kind, tracks=[mido.MidiTrack() for _ in range(tracks)])
    file.tracks[0].append(mido.MetaMessage("track_name", name=name))
    file.tracks[-1] += [
        mido.Message("note_on", note=60),
        mido.Message("note_off", note=60, time=480),
    ]
    file.save(tmp_path / "a.mid")
    assert load_melody(tmp_path / "a.mid").title == title


@pytest.mark.parametrize(
    ("voice", "pitch"), [("sax", 72), ("cello", 64), ("bass", 60), ("basso", 62)]
)
def test_a_voice_is_found_by_a_part_of_its_name(voice, pitch):
    band = {"Alto Saxophone": "c4|", "Violoncello": "E4|", "Bassoon": "D4|", "Double Bass": "C4|"}
    assert read(score(**band), voice).pitches == (pitch,)


@pytest.mark.parametrize("label", ["*I:[SOPRANO]", '*I"Soprano', "*Isoprn"])
def test_kern_names_its_voices_in_three_ways(label):
    data = f"**kern\t**kern\n*Ibass\t{label}\n4C\t4cc\n*-\t*-\n".encode()
    assert melody_from_bytes(data, "a.krn", voice="Soprano").pitches == (72,)


@pytest.mark.parametrize("voice", ["part:2", "Alto"])
def test_a_collection_reads_solo_tunes_whatever_the_voice(voice):
    data = score(Soprano="c4|", Alto="E4|") + b"\nX:2\nK:C\nG|\n"
    assert [tune.pitches for _, tune in read_tunes(data, "a.abc", voice=voice)] == [(64,), (67,)]
    with pytest.raises(VoiceNeeded):
        melody_from_bytes(data, "a.abc#2", voice=voice)


def test_the_highest_line_keeps_the_upper_voices_rests():
    melody = read(score(Right="c3z|e4|", Left="CGEG|CGEG|"), "top")
    assert (format_melody(melody), melody.remarks) == ("C5:3 r:1 E5:4", ())


@pytest.mark.parametrize(
    ("upper", "lower", "notes", "bar"),
    [
        ("c4|c2Ec|", "E4|E2GE|", "C5:4 C5:2 G4:1 C5:1", 2),  # they cross
        ("z4|c4|d4|", "E4|E4|F4|", "E4:4 C5:4 D5:4", 1),  # an introduction
    ],
)
def test_a_highest_line_that_mixes_voices_says_so(upper, lower, notes, bar):
    melody = read(score(Upper=upper, Lower=lower), "top")
    assert format_melody(melody) == notes
    assert f"mixes part:1 and part:2, first in bar {bar}" in melody.remarks[0]


@pytest.mark.parametrize("voice", [None, "part:1", "Oboe"])
def test_the_suggested_voice_works_at_the_first_try(voice):
    data = score(Right="G|c4|[ce]4|", Left="z|C4|C4|")
    with pytest.raises(VoiceNeeded) as refusal:
        read(data, voice)
    assert read(data, refusal.value.example).pitches == (67, 72, 76)
    assert voice != "part:1" or "C5 and E5 sound together in bar 2." in str(refusal.value)
