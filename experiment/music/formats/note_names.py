"""Melodies as text: "C minor 3/4 G4:1 | C5:1. Bb4 r:1 | Eb4:3~ | Eb4:2".

A note is a pitch and an octave, and `r` is a rest. Each lasts an eighth note, unless a colon gives
its length in quarter notes, and a dot after it adds half. A key and a time signature may come
first. `|` is a bar line, a short first bar is a pickup, and `~` ties a note to the next.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from experiment.errors import InputError
from experiment.music.key import KEY_PATTERN, Key
from experiment.music.melody import MAX_LENGTH, MAX_NOTES, Melody, Note, exact
from experiment.music.spelling import PATTERN, Spelling
from experiment.words import listed

DEFAULT_LENGTH = Fraction(1, 2)
MOST_BARS_NAMED = 5

_EVENT = re.compile(
    rf"(?:r|rest|({PATTERN})(-1|\d))(\.{{0,2}})(?::(.*?)(\.{{0,2}}))?", re.IGNORECASE | re.ASCII
)
_LENGTH = re.compile(r"\d{1,8}/[1-9]\d{0,4}|\d{0,4}[.,]?\d{1,17}", re.ASCII)
_METRE = re.compile(r"([1-9]\d?)/(1|2|4|8|16|32)", re.ASCII)
_KEY = re.compile(rf"((?:\d+/\d+[ ,;]+)?)({KEY_PATTERN})\b[:,]?", re.IGNORECASE | re.ASCII)
_BAR_LINE = re.compile(r"(:{0,2}\[?\|\]?:{0,2}|::)")
_WORD = re.compile(r"~|(?:[^\s~;,]|,(?=\d))+")
_ENDING = re.compile(r"\[?\d\.?")
TIE = "~"


def parse_melody(text: str, metre: tuple[int, int] | None = None) -> Melody:
    """Read note names. `metre`, if given, replaces the time signature in the text.

    A note without an octave is refused, as any guess could be wrong.

    >>> parse_melody("cb4 B#3 r:1 e♭4:1/3").pitches
    (59, 60, 63)
    """
    key, words = _key_and_words(text)
    first = next((word for word in words if not _BAR_LINE.fullmatch(word)), "")
    if signature := _METRE.fullmatch(first):
        words.remove(first)
        metre = metre or (int(signature[1]), int(signature[2]))
    metre = metre or (4, 4)
    events, bar_lines, end = _read_words(words)
    if not events:
        raise InputError('The melody has no notes. Write them like "G4 F4 Eb4:1".')
    full = Fraction(4 * metre[0], metre[1])
    bars = _bar_lengths(bar_lines, end, full)
    lead = full - bars[0] if bars[0] < full and len(bars) > 1 else 0
    first_bar = 0 if lead else 1
    repeats = any(":" in sign for sign in bar_lines.values())
    return Melody(
        tuple(Note(pitch, float(lead + start), float(n)) for pitch, start, n, _ in events),
        metre,
        key,
        spellings=tuple(event.spelling for event in events),
        first_bar=first_bar if len(bars) > 1 else None,
        remarks=("Repeat signs were read as bar lines, so nothing is repeated.",) * repeats,
        warnings=_uneven_bars(bars, first_bar, metre) if len(bars) > 1 else (),
    )


class _Event(NamedTuple):
    pitch: int
    start: Fraction
    length: Fraction
    spelling: Spelling | None


def _key_and_words(text: str) -> tuple[Key | None, list[str]]:
    """The key, which stands before the metre or after it, and all the other words."""
    key, text = None, " ".join(text.split())
    if match := _KEY.match(text):
        key, text = Key.parse(match[2]), f"{match[1]} {text[match.end() :]}"
    stretches = enumerate(_BAR_LINE.split(text))  # every other one is a bar line
    return key, [
        word for n, each in stretches for word in ([each] if n % 2 else _WORD.findall(each))
    ]


def _read_words(words: list[str]) -> tuple[list[_Event], dict[Fraction, str], Fraction]:
    """The notes with their ties merged, the bar lines by their times, and the whole length."""
    signs = {word for word in set(words) if word == TIE or _BAR_LINE.fullmatch(word)}
    if (count := sum(word not in signs for word in words)) > MAX_NOTES:
        raise InputError(f"The melody has {count:,} notes; the limit is {MAX_NOTES:,}.")
    events: list[_Event] = []
    bar_lines: dict[Fraction, str] = {}
    time, place, tied = Fraction(0), 0, False
    for word in words:
        if word == TIE:
            tied = True
        elif word in signs:
            bar_lines[time] = max(word, bar_lines.get(time, ""), key=lambda sign: ":" in sign)
        else:
            place += 1
            try:
                pitch, spelling, length = _parse_event(word)
                if tied:
                    _lengthen(events, pitch, time, length)
                elif pitch is not None:
                    events.append(_Event(pitch, time, length, spelling))
            except InputError as error:
                raise InputError(f'Note {place}, "{word[:20]}", {error}') from None
            time, tied = time + length, False
    if tied and events:
        raise InputError(
            'The melody ends with a tie. Remove the "~", or add the note that it ties.'
        )
    return events, bar_lines, time


def _lengthen(events: list[_Event], pitch: int | None, time: Fraction, length: Fraction) -> None:
    last = events[-1] if events else None
    if not last or last.pitch != pitch or last.start + last.length != time:
        raise InputError('follows a tie, which joins two notes of one pitch, like "A4:1~ A4:2".')
    if last.length + length > MAX_LENGTH:
        raise InputError(f"is tied into a note of over {MAX_LENGTH} quarter notes. Shorten it.")
    events[-1] = last._replace(length=last.length + length)


def _bar_lengths(bar_lines: dict[Fraction, str], end: Fraction, full: Fraction) -> list[Fraction]:
    """The length of each bar. A repeat sign may stand in the middle of a bar, as in a score."""
    bars: list[Fraction] = []
    for start, stop in pairwise(sorted({Fraction(0), *bar_lines, end})):
        if len(bars) > 1 and ":" in bar_lines[start] and bars[-1] + stop - start == full:
            bars[-1] = full
        else:
            bars.append(stop - start)
    return bars


def _uneven_bars(bars: list[Fraction], first_bar: int, metre: tuple[int, int]) -> tuple[str, ...]:
    """A warning about the bars that do not add up. The first and the last may be short."""
    full = Fraction(4 * metre[0], metre[1])
    uneven = [
        f"bar {first_bar + index} has {_length_text(length)}"
        for index, length in enumerate(bars)
        if length > full or (length < full and 0 < index < len(bars) - 1)
    ]
    if not uneven:
        return ()
    if len(uneven) > MOST_BARS_NAMED:
        uneven[MOST_BARS_NAMED:] = [f"{len(uneven) - MOST_BARS_NAMED:,} more do not add up"]
    return (
        f"A bar of {metre[0]}/{metre[1]} has {_length_text(full)} quarter notes, but "
        f"{listed(uneven)}. The notes were read as typed: check their lengths and the metre.",
    )


@lru_cache(maxsize=4096)
def _parse_event(word: str) -> tuple[int | None, Spelling | None, Fraction]:
    match = _EVENT.fullmatch(word)
    if not match or (match[4] or "").endswith(("-", "_")):
        if re.fullmatch(rf"{PATTERN}\.*(:.*)?", word, re.IGNORECASE):
            raise InputError("has no octave. Add one: C4 is middle C.")
        if word.lower().startswith(("k:", "key")):
            raise InputError('is not a note name. Write a key first, like "E dorian E4 F#4 G4".')
        if _ENDING.fullmatch(word):
            raise InputError("is not a note name. If it marks an ending, write only the last one.")
        if word[-1] in "-_" and _EVENT.fullmatch(word[:-1]):
            raise InputError('is not a note name. Write a tie like "A4:1~ A4:2".')
        raise InputError('is not a note name. Write notes like "C4", "F#3" or "Bb4:1", rests "r".')
    name, octave, early_dots, written_length, late_dots = match.groups()
    length = DEFAULT_LENGTH if written_length is None else parse_length(written_length)
    if length:
        length *= 2 - Fraction(1, 2 ** len(early_dots + (late_dots or "")))
    if not length or length > MAX_LENGTH:
        raise InputError(
            f"needs a length above 0 and up to {MAX_LENGTH} quarter notes, like :1, :1.5 or :1/3."
        )
    if name is None:
        return None, None, length
    spelling = Spelling.parse(name)
    pitch = 12 * (int(octave) + 1) + spelling.semitones
    if not 0 <= pitch <= 127:
        raise InputError("is outside MIDI's range. Use notes from C-1 to G9.")
    return pitch, spelling, length


def parse_length(text: str) -> Fraction | None:
    """The quarter notes in "2", "1.5", "1,5" or "1/3". None if the text is no such number."""
    return exact(Fraction(text.replace(",", "."))) if _LENGTH.fullmatch(text) else None


def format_melody(melody: Melody, key: Key | None = None, *, barred: bool = False) -> str:
    """Write a melody as note names, which `load_melody` reads back.

    Args:
        melody: Its notes keep the spelling in which they were written.
        key: The key that spells any other notes. By default it is the melody's own.
        barred: Whether to write it for a person to edit, with its stated key and bar lines.

    Returns:
        One line of text. Without bar lines, a pickup is written with a rest before it.

    >>> melody = parse_melody("G major 3/4 D4:1 | G4:1. F#4 G4:3")
    >>> format_melody(melody)
    '3/4 r:2 D4:1 G4:1.5 F#4 G4:3'
    >>> format_melody(melody, barred=True)
    'G major 3/4 D4:1 | G4:1.5 F#4 G4:1~ | G4:2'
    """
    melody = melody.with_key(key)
    words = [] if melody.metre == (4, 4) else ["{}/{}".format(*melody.metre)]
    if barred:
        return " ".join([*_key_words(melody), *words, *_barred_words(melody)])
    time = 0.0
    for name, note in zip(melody.names, melody.notes, strict=True):
        if note.onset > time and exact(note.onset - time):
            words.append("r" + _length_suffix(note.onset - time))
        words.append(name + _length_suffix(note.duration))
        time = note.end
    return " ".join(words)


def _key_words(melody: Melody) -> list[str]:
    """Its key, unless that is an estimate which the notes alone would give again."""
    key = melody.key
    if key is None or (key.estimated and key == replace(melody, key=None).home_key):
        return []
    return [str(key)]


def _barred_words(melody: Melody) -> Iterator[str]:
    """Notes and rests in full bars of the melody's metre, tied across the bar lines."""
    bar_line = bar = exact(melody.bar_length)
    first = exact(melody.notes[0].onset)
    time = first if melody.pickup and first < bar < exact(melody.end) else Fraction(0)
    for name, note in zip(melody.names, melody.notes, strict=True):
        for word, end in ("r", exact(note.onset)), (name, exact(note.end)):
            while time < end:
                if time == bar_line:
                    yield "|"
                    bar_line += bar
                stop = min(end, bar_line)
                yield word + _length_suffix(float(stop - time)) + TIE * (stop < end and word != "r")
                time = stop


def pitch_name(pitch: int, key: Key) -> str:
    """A MIDI pitch's usual name in a key, such as "F#4"."""
    spelling = key.spell(pitch)
    return f"{spelling}{spelling.octave_of(pitch)}"


@lru_cache(maxsize=1024)
def _length_suffix(quarters: float) -> str:
    length = exact(quarters)
    return "" if length == DEFAULT_LENGTH else f":{_length_text(length)}"


def _length_text(length: Fraction) -> str:
    return f"{float(length):g}" if length.denominator in (1, 2, 4) else str(length)
