import random
import struct
import zipfile
from contextlib import suppress
from itertools import accumulate, pairwise

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.errors import InputError
from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import format_melody, parse_melody
from experiment.music.reading import list_voices, load_melody, melody_from_midi
from experiment.music.voices import VoiceNeeded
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
    "All Notes Off for releases": midi(
        [(round(480 * (t + d)), b"\xb0\x7b\0") for _, t, d in TUNE] + NOTES[len(TUNE) :]
    ),
    "passed between tracks": midi(played(TUNE[::2]), played(TUNE[1::2], channel=2)),
    "a new channel for each note": midi(
        [event for n, note in enumerate(TUNE) for event in played([note], channel=n + 1)]
    ),
    "grace note with its main note": midi([*NOTES, on(480, 64), off(540, 64)]),
    "staccato": touched(TUNE, share=0.5, extra=-1 / 480),
    "exact staccato": touched(TUNE, share=0.5),
    "seconds at 118 in a file at 120": midi(played(TUNE, quarter=220 * 120 / 118), division=220),
    "seconds at 100 in a file at 120": midi(played(TUNE, quarter=480 * 120 / 100)),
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


def test_playing_is_remarked_on_and_playing_without_a_beat_is_warned_of():
    rng = random.Random(1)
    steady = midi(played([(p, 4 + t + rng.gauss(0, 0.04), 0.9 * d) for p, t, d in TUNE]))
    melody = melody_from_midi(steady, "tune.mid")
    assert "were played" in melody.remarks[0]
    assert not melody.warnings
    times = list(accumulate(rng.uniform(0.2, 1.3) for _ in range(40)))
    free = midi(played([(60 + n % 5, time, 0.2) for n, time in enumerate(times)]))
    assert "too free" in melody_from_midi(free, "tune.mid").warnings[0]
    assert melody_from_midi(PLAIN, "tune.mid").remarks == ()


@pytest.mark.parametrize("stretch", [0.8, 1, 1.17])
def test_played_triplets_dotted_notes_and_rests_are_told_apart(stretch):
    text = "C4:1/3 D4:1/3 E4:1/3 F4:3/4 G4:1/4 A4:1 r:1 G4:3/2 F4 E4 D4 C4:1 " * 3
    rng, notes = random.Random(2), parse_melody(text).notes
    loose = [
        (p, stretch * (4 + t) + rng.uniform(-0.02, 0.02), 0.9 * stretch * d) for p, t, d in notes
    ]
    assert read(midi(played(loose))) == [pytest.approx(note) for note in notes]


def test_quintuplets_that_were_cut_to_whole_ticks_are_fifths():
    events = [(60 + n, 384 * n // 5, 76) for n in range(5)] + [(72, 384, 384)]
    notes = read(midi(played(events, quarter=1), division=384))
    assert [note.duration for note in notes] == pytest.approx([0.2] * 5 + [1])


def test_an_unknown_meta_event_leaves_bytes_that_look_like_it_alone():
    # The long note's length is written as FF 08, the same bytes as begin the meta event.
    data = midi([meta(0, 8, b"x"), on(0, 60), off(0x7F << 7 | 8, 60)], division=16)
    assert read(data) == [(60, 0, 1016.5)]


def control(channel, number, value, tick=0):
    return tick, bytes([0xB0 + channel - 1, number, value])


def exclusive(*data):
    return 0, bytes([0xF0, len(data) + 1, *data, 0xF7])


DRUMS_ON_11 = {
    "General MIDI 2": [control(11, 0, 120), control(10, 0, 121)],
    "GS": [
        exclusive(0x41, 0x10, 0x42, 0x12, 0x40, 0x1A, 0x15, 2, 0x0F),
        exclusive(0x41, 0x10, 0x42, 0x12, 0x40, 0x10, 0x15, 0, 0x1B),
    ],
    "XG": [exclusive(0x43, 0x10, 0x4C, 0, 0, 0x7E, 0), control(11, 0, 127), control(10, 0, 0)],
}


@pytest.mark.parametrize("standard", DRUMS_ON_11)
def test_drums_are_where_the_file_puts_them(standard):
    drums = played([(37, beat, 0.1) for beat in range(12)], channel=11)
    assert read(midi(DRUMS_ON_11[standard], drums, played(TUNE, channel=10))) == TUNE


@pytest.mark.parametrize(
    ("events", "semitones"),
    [
        ([control(1, 101, 0), control(1, 100, 2), control(1, 6, 61)], -3),
        ([exclusive(0x7F, 0x7F, 4, 4, 0, 66)], 2),
        ([(0, b"\xe0\x00\x60")], 1),
        ([control(1, 101, 0), control(1, 100, 0), control(1, 6, 12), (0, b"\xe0\0\0")], -12),
        ([(0, b"\xe0\x00\x50")], 0),  # a quarter tone
        ([(0, b"\xe0\0\0"), (40, b"\xe0\x00\x40")], 0),  # a scoop into the first note
    ],
)
def test_retuning_by_whole_semitones_is_followed(events, semitones):
    assert read(midi(events + NOTES)) == [(p + semitones, t, d) for p, t, d in TUNE]


@pytest.mark.parametrize(
    ("signature", "names", "key", "estimated"),
    [
        (b"\xfa\0", "Gb4 Ab4 Bb4 Db5:2", "Gb major", False),
        (b"\1\1", "G4 B4 D5 G4:2", "E minor", False),
        (b"\1\0", "E4 G4 B4 E4:2", "G major", False),
        (b"\1\0", "E4 G4 B4 D#4 E4:2", "E minor", True),  # programs write major unasked
        (b"\0\0", "D4 F#4 A4 D4:2", "D major", True),  # and C major
    ],
)
def test_a_stated_key_wins_unless_it_is_a_preset(signature, names, key, estimated):
    data = midi([meta(0, 0x59, signature)], played(parse_melody(names).notes))
    melody = melody_from_midi(data, "tune.mid")
    assert (str(melody.home_key), melody.home_key.estimated) == (key, estimated)
    assert format_melody(melody) == names


def test_a_pickup_can_be_stated():
    melody = melody_from_midi(PLAIN, "tune.mid", pickup="1/2")
    assert (melody.notes[0].onset, melody.pickup) == (3.5, 0.5)
    for wrong, reason in ("4", "shorter than a bar"), ("one", "not a pickup"):
        with pytest.raises(InputError, match=reason):
            melody_from_midi(PLAIN, "tune.mid", pickup=wrong)


def test_voices_are_listed_and_chosen_by_name():
    flute, bass = meta(0, 3, "Flûte 1".encode()), meta(0, 3, "Kontrabaß".encode("cp1252"))
    data = midi([flute, *NOTES], [bass, *played(BASS, channel=2)])
    assert list_voices(data, "tune.mid") == [
        ("track:1", "Flûte 1", 16, "B3", "C5"),
        ("track:2", "Kontrabaß", 3, "G2", "C3"),
    ]
    assert read(data, "flute") == read(data, "part:1") == TUNE
    assert read(data, "KONTRABASS") == BASS
    with pytest.raises(InputError, match="both track 2 and track 1"):
        read(data, "track:2,track:1")
    with pytest.raises(VoiceNeeded) as refusal:
        read(data)
    assert "--" not in str(refusal.value)
    assert 'as with voice = "track:1"' in refusal.value.advice('voice = "{}"')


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
    "Ab3 and C4 sound together in bar 1": midi(CHORDS),
    "C3 and C4 sound together in bar 1": midi(played([(48, 0, 4), (60, 1, 1), (62, 2, 1)])),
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


def performed(lengths, stretch, signature=(4, 4)):
    rng, notes, time = random.Random(1), [], 4.0
    for length in lengths:
        notes.append((60 + len(notes) % 5, time + rng.gauss(0, 0.02), 0.9 * length * stretch))
        time += length * stretch
    return melody_from_midi(midi([metre(0, *signature), *played(notes)]), "a.mid")


@pytest.mark.parametrize("stretch", [1, 1.13])
def test_swung_eighths_are_read_as_triplets(stretch):
    lengths = [2 / 3, 1 / 3, 2 / 3, 1 / 3, 1, 2 / 3, 1 / 3, 1, 1, 2] * 3
    melody = performed(lengths, stretch)
    assert [note.duration for note in melody.notes] == pytest.approx(lengths)
    assert not melody.warnings


def test_groups_of_three_without_a_click_are_doubted_unless_the_metre_has_them():
    lengths = [0.75, 0.25, 0.5, 1, 0.5, 0.5, 0.5, 0.5, 1.5] * 4
    assert "triplets" in performed(lengths, 1.13).warnings[0]
    assert not performed(lengths, 1.13, (6, 8)).warnings


def test_an_onset_between_two_places_is_doubted():
    plain = [1, 0.5, 0.5, 0.75, 0.25, 1] * 2
    assert not performed([*plain, 0.75, 0.25, 1, 2], 1).warnings
    assert "almost as well" in performed([*plain, 0.625, 0.375, 1, 2], 1).warnings[0]
