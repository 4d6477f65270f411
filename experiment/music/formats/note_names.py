"""Melodies as text: "3/4 G4:1 | C5:1. Bb4 r:1 | Eb4:3".

A note is a pitch and an octave, and `r` is a rest. Each lasts an eighth note, unless a colon gives
its length in quarter notes, and a dot after it adds half. A leading time signature such as "3/4"
sets the metre. `|` is a bar line, and a short first bar is a pickup.
"""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from experiment.errors import InputError
from experiment.music.key import Key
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
_WORD = re.compile(r"\||(?:[^\s|;,]|,(?=\d))+")


def parse_melody(text: str, metre: tuple[int, int] | None = None) -> Melody:
    """Read note names. `metre`, if given, replaces the time signature in the text.

    A note without an octave is refused, as any guess could be wrong.

    >>> parse_melody("cb4 B#3 r:1 e♭4:1/3").pitches
    (59, 60, 63)
    """
    words = _WORD.findall(text)
    first = next((word for word in words if word != "|"), "")
    if signature := _METRE.fullmatch(first):
        words.remove(first)
        metre = metre or (int(signature[1]), int(signature[2]))
    metre = metre or (4, 4)
    if (count := len(words) - words.count("|")) > MAX_NOTES:
        raise InputError(f"The melody has {count:,} notes; the limit is {MAX_NOTES:,}.")
    events, bar_lines, time, place = [], set(), Fraction(0), 0
    for word in words:
        if word == "|":
            bar_lines.add(time)
            continue
        place += 1
        try:
            pitch, spelling, length = _parse_event(word)
        except InputError as error:
            raise InputError(f'Note {place}, "{word[:20]}", {error}') from None
        if pitch is not None:
            events.append((pitch, time, length, spelling))
        time += length
    if not events:
        raise InputError('The melody has no notes. Write them like "G4 F4 Eb4:1".')
    bars = [end - start for start, end in pairwise(sorted({Fraction(0), *bar_lines, time}))]
    missing = Fraction(4 * metre[0], metre[1]) - bars[0]
    lead = missing if missing > 0 and len(bars) > 1 else 0
    first_bar = 0 if lead else 1
    return Melody(
        tuple(Note(pitch, float(lead + start), float(n)) for pitch, start, n, _ in events),
        metre,
        spellings=tuple(spelling for *_, spelling in events),
        first_bar=first_bar if len(bars) > 1 else None,
        warnings=_uneven_bars(bars, first_bar, metre) if len(bars) > 1 else (),
    )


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
    if not match:
        if re.fullmatch(rf"{PATTERN}\.*(:.*)?", word, re.IGNORECASE):
            raise InputError("has no octave. Add one: C4 is middle C.")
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


def format_melody(melody: Melody, key: Key | None = None) -> str:
    """Write a melody as note names, which `load_melody` reads back.

    Args:
        melody: Its notes keep the spelling in which they were written.
        key: The key that spells any other notes. By default it is the melody's own.

    Returns:
        One line of text. A pickup is written with a rest before it.

    >>> format_melody(parse_melody("3/4 D4:1 | G4:1. F#4 G4:1"))
    '3/4 r:2 D4:1 G4:1.5 F#4 G4:1'
    """
    words = [] if melody.metre == (4, 4) else ["{}/{}".format(*melody.metre)]
    time = 0.0
    for name, note in zip(melody.with_key(key).names, melody.notes, strict=True):
        if note.onset > time and exact(note.onset - time):
            words.append("r" + _length_suffix(note.onset - time))
        words.append(name + _length_suffix(note.duration))
        time = note.end
    return " ".join(words)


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
