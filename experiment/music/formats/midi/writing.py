"""Melodies to MIDI bytes."""

import io
from collections.abc import Sequence

import mido

from experiment.music.formats.midi.instruments import DRUM_CHANNEL
from experiment.music.key import Key
from experiment.music.melody import FINEST_DIVISION, Melody

VELOCITY = 80
DRUM_LENGTH = 1 / 8  # quarter notes
USUAL_DIVISION = 480


def write_midi(
    melody: Melody,
    *,
    tempo: float = 120.0,
    program: int = 0,
    drums: Sequence[tuple[float, int, int]] = (),
) -> bytes:
    """Write a melody as a standard MIDI file, with its metre and any stated key.

    Args:
        melody: The melody.
        tempo: Quarter notes a minute.
        program: The General MIDI instrument, counted from 0.
        drums: Strokes on the drum channel, each an onset in quarter notes, a key and a velocity.

    Returns:
        The file's bytes.

    >>> write_midi(Melody([(60, 0, 1), (62, 1, 1)]))[:4]
    b'MThd'
    """
    notes = [(note.onset, note.end, note.pitch, VELOCITY) for note in melody.notes]
    strokes = [(onset, onset + DRUM_LENGTH, key, velocity) for onset, key, velocity in drums]
    ticks = (time * USUAL_DIVISION for event in notes + strokes for time in event[:2])
    usual = all(abs(tick - round(tick)) < 1e-6 for tick in ticks)
    file = mido.MidiFile(ticks_per_beat=USUAL_DIVISION if usual else FINEST_DIVISION)
    beats, unit = melody.metre
    file.add_track().extend(
        [
            mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo)),
            mido.MetaMessage("time_signature", numerator=beats, denominator=unit),
            *_key_signature(melody.key),
            mido.Message("program_change", program=program),
            *_messages(notes, 1, file.ticks_per_beat),
        ]
    )
    if strokes:
        file.add_track().extend(_messages(strokes, DRUM_CHANNEL, file.ticks_per_beat))
    output = io.BytesIO()
    file.save(file=output)
    return output.getvalue()


def _key_signature(key: Key | None) -> list[mido.MetaMessage]:
    """MIDI can name only the major and minor keys that have a signature."""
    if key is None or key.estimated or key.mode != key.quality or abs(key.sharps) > 7:
        return []
    return [mido.MetaMessage("key_signature", key=f"{key.spelling}{'m' * (key.mode == 'minor')}")]


def _messages(
    notes: list[tuple[float, float, int, int]], channel: int, division: int
) -> list[mido.Message]:
    events = [(round(end * division), "note_off", key, 0) for _, end, key, _ in notes]
    events += [(round(start * division), "note_on", key, force) for start, _, key, force in notes]
    messages, now = [], 0
    for tick, kind, key, velocity in sorted(events):  # at one tick, "note_off" sorts first
        messages.append(
            mido.Message(kind, channel=channel - 1, note=key, velocity=velocity, time=tick - now)
        )
        now = tick
    return messages
