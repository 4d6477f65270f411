"""From all the notes of a MIDI file to one line: choosing a voice, and refusing to guess one."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from experiment.errors import InputError
from experiment.music.formats.midi.messages import DRUM_CHANNEL, Press, Recording, Track
from experiment.music.formats.note_names import pitch_name
from experiment.music.key import C_MAJOR

STRAY = 0.001  # quarter notes: so short a note is a slip of the program
TOGETHER = 0.05  # quarter notes: starts this close are one chord, as a hand plays it
LONGEST_LEGATO = 0.5  # quarter notes that a note may sound on under the next
MOST_LISTED = 16
HOW_TO_CHOOSE = '"top" for the highest line, "track:N" or "channel:N", or several with commas'

_CHOICE = re.compile(r"top|(track|channel)\s*[:= ]?\s*(\d{1,5})", re.ASCII)


class Span(NamedTuple):
    start: int  # ticks
    end: int
    pitch: int


class Choice(NamedTuple):
    track: int | None = None
    channel: int | None = None
    top: bool = False


def parse_voice(text: str | None) -> Choice:
    """Read "top", "track:2", "channel:1" or a combination such as "track:2,top"."""
    numbers, top = {}, False
    for word in text.lower().split(",") if text else ():
        if not (match := _CHOICE.fullmatch(word.strip())):
            raise InputError(f'"{word[:30]}" is not a voice. Write {HOW_TO_CHOOSE}.')
        if match[1]:
            numbers[match[1]] = int(match[2])
        else:
            top = True
    return Choice(numbers.get("track"), numbers.get("channel"), top)


def single_line(recording: Recording, choice: Choice) -> tuple[list[Span], list[Track]]:
    """The chosen notes in time order, and the tracks whose time signatures apply to them."""
    voices = _voices(recording)
    pitched = {
        (track, channel): spans
        for (track, channel), spans in voices.items()
        if channel != DRUM_CHANNEL or choice.channel == DRUM_CHANNEL
    }
    if not pitched:
        raise InputError(
            "only channel 10, the drums, has notes. If that is the melody, use --voice channel:10."
            if voices
            else "it has no notes. Export it again with the melody in it."
        )
    chosen = {
        (track, channel): spans
        for (track, channel), spans in pitched.items()
        if choice.track in (None, track) and choice.channel in (None, channel)
    }
    if not chosen:
        raise InputError(f"that voice has no notes. Choose from: {_listing(recording, pitched)}.")
    numbers = {track for track, _ in chosen}
    if len(numbers) > 1 and not recording.simultaneous:
        raise InputError(
            f"it holds {len(numbers)} separate sequences: {_listing(recording, chosen)}. "
            f"Choose one, as in --voice track:{min(numbers)}."
        )
    line = _merged([span for spans in chosen.values() for span in spans])
    if choice.top:
        line = _top_line(line, recording.ticks_per_quarter)
    clash = _first_clash(line, recording.ticks_per_quarter)
    doubled = all(len(spans) == len(line) for spans in chosen.values())
    if len(chosen) > 1 and not choice.top and (clash or (len(numbers) > 1 and not doubled)):
        raise InputError(
            f"it has {len(chosen)} voices: {_listing(recording, chosen)}. "
            f"Choose one with --voice: {HOW_TO_CHOOSE}."
        )
    if clash and not choice.top:
        first, second = (pitch_name(span.pitch, C_MAJOR) for span in clash)
        place = round(clash[1].start / recording.ticks_per_quarter, 2)
        raise InputError(
            f"{first} and {second} sound together, {place:g} quarter notes from the start. "
            "A melody has one note at a time: use --voice top to take the highest line."
        )
    return line, [t for t in recording.tracks if recording.simultaneous or t.number in numbers]


def _voices(recording: Recording) -> dict[tuple[int, int], list[Span]]:
    voices = {}
    for track in recording.tracks:
        channels = defaultdict(list)
        for press in track.presses:
            if press.end is None or press.end - press.start > STRAY * recording.ticks_per_quarter:
                channels[press.channel].append(press)
        for channel, presses in channels.items():
            voices[track.number, channel] = _closed(presses, track, recording.ticks_per_quarter)
    return voices


def _closed(presses: list[Press], track: Track, quarter: int) -> list[Span]:
    """A note that never ends stops at the next onset, or else at the end of the track."""
    stops = [press.start for press in presses] + [track.end]
    if stops[-1] == stops[-2]:
        stops[-1] += quarter
    return [Span(p.start, p.end or stops[bisect_right(stops, p.start)], p.pitch) for p in presses]


def _merged(spans: list[Span]) -> list[Span]:
    """In time order, with a doubled note counted once."""
    return sorted({(span.start, span.pitch): span for span in sorted(spans)}.values())


def _starts_with(first: Span, second: Span, quarter: int) -> bool:
    gap = second.start - first.start
    return gap <= TOGETHER * quarter and 2 * gap < first.end - first.start


def _first_clash(line: list[Span], quarter: int) -> tuple[Span, Span] | None:
    for first, second in pairwise(line):
        if first.end > second.start and (
            _starts_with(first, second, quarter)
            or (first.end >= second.end and first.end - second.start > LONGEST_LEGATO * quarter)
        ):
            return first, second
    return None


def _top_line(spans: list[Span], quarter: int) -> list[Span]:
    line = spans[:1]
    for span in spans[1:]:
        last = line[-1]
        if _starts_with(last, span, quarter):
            line[-1] = max(last, span, key=lambda note: note.pitch)
        elif span.pitch >= last.pitch or last.end - span.start < min(
            LONGEST_LEGATO * quarter, (span.end - span.start) / 2
        ):
            line.append(span)
    return line


def _listing(recording: Recording, voices: dict[tuple[int, int], list[Span]]) -> str:
    entries = []
    for (track, channel), spans in list(voices.items())[:MOST_LISTED]:
        name = recording.tracks[track - 1].name.strip()[:30]
        label = f' "{name}"' if name and name.isascii() and name.isprintable() else ""
        low, high = (pitch_name(end(s.pitch for s in spans), C_MAJOR) for end in (min, max))
        entries.append(
            f"track {track}{label}, channel {channel} ({len(spans)} notes, {low} to {high})"
        )
    return "; ".join(entries) + ("; and more" if len(voices) > MOST_LISTED else "")
