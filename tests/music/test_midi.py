import random
import struct
import zipfile
from contextlib import suppress
from itertools import pairwise

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.errors import InputError
from experiment.music.formats.midi.messages import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.music.reading import load_melody, melody_from_midi
from tests.music.midi_files import (
    BASS,
    TUNE,
    chunk,
    meta,
    metre,
    midi,
    off,
    on,
    played,
    track,
    zipped,
)
from tests.music.strategies import damaged, melodies

NOTES = played(TUNE)
PLAIN = midi([meta(0, 0x51, b"\x09\x27\xc0"), metre(0, 4, 4)], NOTES)
CHORDS = played(TUNE + [(pitch - 4, onset, length) for pitch, onset, length in TUNE[::3]])


def read(data, voice=None):
    return list(melody_from_midi(data, "tune.mid", voice=voice).notes)


def touched(notes, share=1.0, extra=0.0, lag=0.0):
    return midi(played([(p, onset + lag, length * share + extra) for p, onset, length in notes]))


def riff(data):
    body = b"RMIDdata" + struct.pack("<L", len(data)) + data + b"LIST\4\0\0\0INFO"
    return b"RIFF" + struct.pack("<L", len(body)) + body


SAME_NOTES = {
    "plain": PLAIN,
    "velocity 0 and running status": midi(
        track([on(t, m[1], velocity=m[2]) for t, m in NOTES], running_status=True)
    ),
    "type 0 at 96 ticks": midi(played(TUNE, quarter=96), kind=0, division=96),
    "type 2 with one sequence": midi(NOTES, kind=2),
    "legato overlap": touched(TUNE, extra=30 / 480),
    "shortened notes": touched(TUNE, share=455 / 480),
    "every note at 7/8": touched(TUNE, share=7 / 8),
    "every note a tick late": touched(TUNE, extra=-1 / 480, lag=1 / 480),
    "leading silence": touched(TUNE, lag=8),
    "drums": midi(NOTES, played([(37, beat, 0.1) for beat in range(12)], channel=10)),
    "doubled in unison": midi(NOTES, played(TUNE, channel=2)),
    "passed between channels": midi(played(TUNE[::2]) + played(TUNE[1::2], channel=2)),
    "note of no length": midi([*NOTES, on(1200, 72), off(1200, 72)]),
    "note of no length, inside its pitch": midi([*NOTES, on(240, 60), off(240, 60)]),
    "note of no length, release first": midi([*NOTES, off(1200, 73), on(1200, 73)]),
    "missing releases": midi(
        [e for e in NOTES if e not in (off(1440, 65), off(5760, 60))] + [meta(5760, 6, b"end")]
    ),
    "presses before releases": midi(NOTES[::-1]),
    "bad key signature": midi([meta(0, 0x59, b"\0\xff"), *NOTES]),
    "empty tempo": midi([meta(0, 0x51, b""), *NOTES]),
    "bad SMPTE offset": midi([meta(0, 0x54, b"\xff" * 5), *NOTES]),
    "unknown meta event between notes": midi([meta(100, 0x08, b"Flute"), *NOTES]),
    "data byte over 127": midi([(0, b"\xb0\x07\xff"), *NOTES]),
    "system exclusive": midi([(0, b"\xf0\x05\x7e\x7f\x09\x01\xf7"), *NOTES]),
    "Shift JIS name": midi([meta(0, 3, "旋律".encode("shift_jis")), *NOTES]),
    "RIFF wrapper": riff(PLAIN),
    "MacBinary wrapper": bytes(128) + PLAIN + bytes(40),
    "unknown chunk": midi(chunk(b"XFIH", b"abc"), NOTES, count=1),
    "too few tracks counted": midi([metre(0, 4, 4)], NOTES, count=1),
}


@pytest.mark.parametrize("form", SAME_NOTES)
def test_every_form_gives_the_same_notes(form):
    assert read(SAME_NOTES[form]) == TUNE


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("lag", [0, 0.07, -0.05])
def test_human_timing_gives_the_written_rhythm(seed, lag):
    rng = random.Random(seed)
    loose = [
        (p, 4 + lag + t + rng.uniform(-0.04, 0.04), d * rng.uniform(0.8, 1.1)) for p, t, d in TUNE
    ]
    notes = read(midi(played(loose)))
    assert notes[:-1] == TUNE[:-1]
    assert notes[-1][:2] == TUNE[-1][:2]


@pytest.mark.parametrize("share", [1, 0.95, 0.9, 0.8])
def test_triplets_dotted_notes_and_rests_survive_any_touch(share):
    text = "C4:1/3 D4:1/3 E4:1/3 F4:3/4 G4:1/4 A4:1 r:1 G4:3/4 r:1/4 F4:3/2 E4 D4:7/2 r C4:2"
    notes = parse_melody(text).notes
    assert read(touched(notes, share)) == [pytest.approx(note) for note in notes]


@pytest.mark.parametrize(
    ("text", "touch"),
    [
        ("E4:1 D4:1 E4:1 E4:1 E4:1 E4:2", {"extra": 30 / 480}),
        ("C4:1/4 D4:1/4 E4:1/4 F4:1/4 G4:1 r:1 F4:1/4 E4:1/4 D4:1/2 C4:2", {"extra": -25 / 480}),
        ("C4:2 D4:2 E4:2 F4:2 G4:4 E4:2 C4:2", {"share": 0.8}),
        ("C4:4 D4:4 E4:4 F4:4", {"share": 0.9}),
    ],
)
def test_a_programs_touch_is_undone_on_repeated_short_and_long_notes(text, touch):
    notes = parse_melody(text).notes
    assert read(touched(notes, **touch)) == list(notes)


def test_repeated_notes_survive_presses_written_before_releases_and_a_missing_release():
    notes = parse_melody("C4:1 D4:1 C4:1 C4:1 C4:1 r:1 C4:1 r:1 D4:1").notes
    events = played(notes)[::-1]
    assert read(midi(events)) == list(notes)
    assert read(midi([event for event in events if event != off(480, 60)])) == list(notes)


def test_a_tempo_that_the_file_does_not_state_is_found():
    free = [(p, onset * 1.37 + 0.01 * (n % 3), d * 1.37) for n, (p, onset, d) in enumerate(TUNE)]
    assert read(midi(played(free))) == TUNE


def test_a_pickup_bar_puts_the_second_note_on_the_downbeat():
    melody = melody_from_midi(midi(NOTES, [metre(0, 1, 4), metre(480, 3, 4)]), "tune.mid")
    assert melody.metre == (3, 4)
    assert [note.onset for note in melody.notes[:2]] == [2, 3]


REFUSALS = {
    "clock time": midi(NOTES, division=-6360),
    "2 separate sequences: track:1.*track:2": midi(NOTES, played(BASS), kind=2),
    '2 voices: track:1.*track:2 "Bass" .3 notes, G2 to C3': midi(
        NOTES, [meta(0, 3, b"Bass"), *played(BASS, channel=2)]
    ),
    "Ab3 and C4 sound together, 0 quarter notes": midi(CHORDS),
    "C3 and C4 sound together, 1 quarter": midi(played([(48, 0, 4), (60, 1, 1), (62, 2, 1)])),
    "only channel 10": midi(played(TUNE, channel=10)),
    "no notes": midi([metre(0, 4, 4)]),
    "cut short": PLAIN[:-30],
    "is cut short": midi([], NOTES, count=3),
    "web page": b"<!DOCTYPE html><title>404</title>",
    "empty": b"",
    "limit of 1 MB": PLAIN + bytes(1_000_000),
    "damaged": midi(chunk(b"MTrk", b"\xff" * 900_000)),
    "rest lasts over 1,024": midi(played([(60, 0, 1), (62, 2000, 1)])),
    "lasts over 100,000": midi([on(0, 60), off(2**27, 60)]),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(reason):
    with pytest.raises(InputError, match=f"^tune.mid: .*{reason}"):
        read(REFUSALS[reason])


def test_a_voice_can_be_chosen():
    data = midi(played(BASS, channel=2), NOTES)
    assert read(data, "track:2") == read(data, "Channel 1") == read(data, "top") == TUNE
    assert read(data, "track:1") == read(data, "channel:2") == BASS
    assert read(midi(CHORDS, played(BASS)), "track:1,top") == TUNE
    assert read(midi(NOTES, played(BASS), kind=2), "track:2") == BASS
    with pytest.raises(InputError, match="voices are: track:1"):
        read(data, "track:7")
    with pytest.raises(InputError, match="no such voice"):
        read(data, "soprano")


def test_the_top_line_ignores_what_moves_under_a_held_note():
    melody = [(72, 0, 2), (74, 2, 2)]
    arpeggio = [(48 + 4 * (n % 3), n / 2, 0.5) for n in range(8)]
    assert read(midi(played(melody + arpeggio)), "top") == melody


def test_files_are_found_by_any_name(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "Мелодия UPPER.MID").write_bytes(PLAIN)
    (tmp_path / "mac.zip").write_bytes(zipped({"a.mid": PLAIN, "__MACOSX/._a.mid": b"\0\5\x16\7"}))
    for name in "sub/Мелодия UPPER.MID", " sub\\Мелодия UPPER.MID ", "mac.zip":
        assert list(load_melody(name, tmp_path).notes) == TUNE


def test_files_that_cannot_be_a_melody_are_refused(tmp_path):
    (tmp_path / "._a.mid").write_bytes(PLAIN)
    (tmp_path / "two.zip").write_bytes(zipped({"a.mid": PLAIN, "b.mid": PLAIN}))
    (tmp_path / "bz.zip").write_bytes(zipped({"a.mid": PLAIN}, zipfile.ZIP_BZIP2))
    (tmp_path / "score.xml").write_text("<score/>")
    reasons = {
        "._a.mid": "macOS",
        "two.zip": "2 melody files",
        "bz.zip": "ordinary compression",
        "score.xml": "not a MusicXML score",
        "absent.mid": "no such file",
        "nul\0.mid": "no such file",
        "x" * 5000 + ".mid": "cannot be opened|no such file",
    }
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            load_melody(name, tmp_path)
    with pytest.raises(InputError, match="cannot be named here"):
        load_melody(str(tmp_path / "two.zip"), None)


def test_written_midi_has_the_tempo_program_and_drums(tmp_path):
    melody = parse_melody("3/4 r:2 C4:1 D4:3")
    path = tmp_path / "out.mid"
    path.write_bytes(write_midi(melody, tempo=60, program=73, drums=[(0, 76, 100), (1, 77, 50)]))
    time, heard = 0, []
    for message in mido.MidiFile(path):
        time += message.time
        if message.type == "note_on":
            heard.append((time, message.channel, message.note, message.velocity))
        elif message.type == "program_change":
            heard.append(message.program)
    assert heard == [73, (0, 9, 76, 100), (1, 9, 77, 50), (2, 0, 60, 80), (3, 0, 62, 80)]
    assert load_melody(str(path)) == melody


@given(melodies())
def test_a_melody_survives_the_round_trip(melody):
    again = melody_from_midi(write_midi(melody), "tune.mid")
    assert again.metre == melody.metre
    assert list(again.notes) == [pytest.approx(note) for note in melody.notes]


@settings(max_examples=400)
@given(damaged(midi(played(BASS, channel=10), [metre(0, 3, 4), *NOTES])), st.booleans())
def test_a_damaged_file_gives_a_sound_melody_or_a_message(data, top):
    with suppress(InputError):
        notes = read(data, "top" if top else None)
        assert all(note.duration > 0 and note.onset >= 0 for note in notes)
        assert all(note.end <= later.onset + 1e-6 for note, later in pairwise(notes))
