"""Melodies as text: "G4 F4 C4:2 r:1 Eb4:1/3".

A note is a pitch and an octave, and `r` is a rest. Each lasts an eighth note, unless a colon gives
its length in quarter notes. A leading time signature such as "3/4" sets the metre.
"""

import re
from fractions import Fraction

from experiment.errors import InputError
from experiment.music.key import Key, estimate_key
from experiment.music.melody import Melody, Note
from experiment.music.spelling import PATTERN, Spelling

MAX_NOTES = 10_000
MAX_LENGTH = 1024  # quarter notes, for one note or rest
FINEST_DIVISION = 10_080  # of a quarter note; every usual tuplet divides it
DEFAULT_LENGTH = Fraction(1, 2)

_EVENT = re.compile(rf"(?:r|rest|({PATTERN})(-1|\d))(?::(.*))?", re.IGNORECASE | re.ASCII)
_LENGTH = re.compile(r"\d{1,8}/[1-9]\d{0,4}|\d{0,4}[.,]?\d{1,17}", re.ASCII)
_METRE = re.compile(r"([1-9]\d?)/(1|2|4|8|16|32)", re.ASCII)
_SEPARATORS = re.compile(r"(?:[\s|;]|,(?!\d))+")


def parse_melody(text: str) -> Melody:
    """Read note names. A note without an octave is refused, as any guess could be wrong.

    >>> parse_melody("cb4 B#3 r:1 e♭4:1/3").pitches
    (59, 60, 63)
    """
    words = [word for word in _SEPARATORS.split(text) if word]
    metre = (4, 4)
    if words and (signature := _METRE.fullmatch(words[0])):
        metre, words = (int(signature[1]), int(signature[2])), words[1:]
    if len(words) > MAX_NOTES:
        raise InputError(f"The melody has {len(words):,} notes; the limit is {MAX_NOTES:,}.")
    notes, time = [], Fraction(0)
    for place, word in enumerate(words, start=1):
        try:
            pitch, length = _parse_event(word)
        except InputError as error:
            raise InputError(f'Note {place}, "{word[:20]}", {error}') from None
        if pitch is not None:
            notes.append(Note(pitch, float(time), float(length)))
        time += length
    if not notes:
        raise InputError('The melody has no notes. Write them like "G4 F4 Eb4:1".')
    return Melody(tuple(notes), metre)


def _parse_event(word: str) -> tuple[int | None, Fraction]:
    match = _EVENT.fullmatch(word)
    if not match:
        if re.fullmatch(rf"{PATTERN}(:.*)?", word, re.IGNORECASE):
            raise InputError("has no octave. Add one: C4 is middle C.")
        raise InputError('is not a note name. Write notes like "C4", "F#3" or "Bb4:1", rests "r".')
    name, octave, written_length = match.groups()
    length = DEFAULT_LENGTH if written_length is None else _parse_length(written_length)
    if name is None:
        return None, length
    pitch = 12 * (int(octave) + 1) + Spelling.parse(name).semitones
    if not 0 <= pitch <= 127:
        raise InputError("is outside MIDI's range. Use notes from C-1 to G9.")
    return pitch, length


def _parse_length(text: str) -> Fraction:
    length = exact(Fraction(text.replace(",", "."))) if _LENGTH.fullmatch(text) else 0
    if not 0 < length <= MAX_LENGTH:
        raise InputError(
            f"needs a length above 0 and up to {MAX_LENGTH} quarter notes, like :1, :1.5 or :1/3."
        )
    return Fraction(length)


def exact(quarters: float | Fraction) -> Fraction:
    """The fraction that a time stands for: 1/3 for 0.333..."""
    return Fraction(quarters).limit_denominator(FINEST_DIVISION)


def format_melody(melody: Melody, key: Key | None = None) -> str:
    """Write what `parse_melody` reads, spelled in the given key or else the estimated one."""
    key = key or estimate_key(melody)
    words = [] if melody.metre == (4, 4) else ["{}/{}".format(*melody.metre)]
    time = 0.0
    for note in melody.notes:
        if note.onset > time and (rest := exact(note.onset - time)):
            words.append("r" + _length_suffix(rest))
        words.append(pitch_name(note.pitch, key) + _length_suffix(exact(note.duration)))
        time = note.end
    return " ".join(words)


def pitch_name(pitch: int, key: Key) -> str:
    spelling = key.spell(pitch)
    if spelling.octave_of(pitch) < -1:  # B#-2 has no written form
        return pitch_name(pitch, Key.on(0, "major"))
    return f"{spelling}{spelling.octave_of(pitch)}"


def _length_suffix(length: Fraction) -> str:
    if length == DEFAULT_LENGTH:
        return ""
    return f":{float(length):g}" if length.denominator in (1, 2, 4) else f":{length}"
