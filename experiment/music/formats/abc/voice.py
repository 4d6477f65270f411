"""One voice of an ABC tune: its key, metre and unit length, and the notes written under them."""

import re
from functools import lru_cache

from experiment.errors import InputError
from experiment.music.formats.staff import QUARTER, Staff
from experiment.music.key import MODE_NAMES, Key
from experiment.music.spelling import LETTERS, Spelling, signature_alterations

_LENGTH = r"\d{0,4}(?:/{1,6}\d{0,4})?"
# Spaces, chord symbols, decorations, grace notes and slurs match no group, and are passed over.
MUSIC = re.compile(
    rf"""
    (?P<note>(?P<accidental>(?:\^\^?|__?|=)(?:\d?/\d?)?)?(?P<letter>[A-Ga-g])(?P<octave>[,']*)
        (?P<length>{_LENGTH}))
    | [\s.~H-Wh-wy`$)\\*#;?@]+ (?:(?<=y)\d+)? | "[^"]*" | ![^!\s|]*! | \+[^+\s|]*\+
    | \{{[^{{}}]*\}} | ! | :(?![|:\]\[])
    | (?P<field>\[[A-Za-z]:[^\[\]]*\])
    | (?P<bar>(?::*\[?\|[|\]:]*|::+|:\])(?P<ending_after>\d[\d,-]*)?)
    | (?P<ending>\[\d[\d,-]*) | \[(?=")
    | (?P<rest>[zx]{_LENGTH}) | (?P<bars>[ZX]\d{{0,4}})
    | (?P<chord>\[) | (?P<chord_end>\]{_LENGTH})
    | (?P<tuplet>\(\d\d?(?::\d{{0,2}}){{0,2}}) | \([,']?
    | (?P<tie>-[,']?) | (?P<broken>>{{1,3}}|<{{1,3}}) | (?P<overlay>&)
    | (?P<other>.)
    """,
    re.VERBOSE | re.ASCII,
)
_ALTERATIONS = {"^": 1, "^^": 2, "_": -1, "__": -2, "=": 0}
_KEY = re.compile(r"([A-Ga-g][#b]?)(?!ass|lef)\s*([A-Za-z]*)(?![\w=])")
_ACCIDENTAL = re.compile(r"(?:^|(?<=[\sA-Ga-g]))(?<![a-z]{2})(\^\^?|__?|=)([A-Ga-g])(?![A-Za-z])")
_CLEFS = r"(?:treble|bass|alto|tenor|baritone|perc|none)"
_METRE = re.compile(r"\(?(\d{1,2}(?:\+\d{1,2})*)\)?\s*/\s*(\d{1,2})", re.ASCII)
_UNIT = re.compile(r"([1-9]\d?)\s*(?:/\s*([1-9]\d{0,2}))?", re.ASCII)
_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}  # for other numbers it depends on the metre


class Voice:
    """Reads fields and tokens of `MUSIC` in order, and writes their notes on `staff`."""

    def __init__(self) -> None:
        self.staff = Staff()
        self._unit: int | None = None  # ticks; without an L: field, the first metre decides
        self._signature = [0] * 7
        self._accidentals: dict[tuple[int, int], int] = {}  # those of this bar
        self._propagation = "octave"  # or "pitch" or "not": where an accidental holds
        self._shifts = {"clef": 0, "octave": 0, "transpose": 0}  # in semitones
        self._bar_start = self._bar_end = 0
        self._layer = 1  # counts up at each "&", which goes back to the start of the bar
        self._tuplet = 1, 1, 0  # so many notes in the time of so many, for so many more
        self._broken = 1, 1  # the share of its length that the next note gets
        self._chord: list[re.Match[str]] | None = None
        self._last: list[tuple[int, int, int, int]] = []  # letter, octave, alteration, pitch
        self._last_length, self._last_layer = 0, 1
        self._tied: dict[tuple[int, int], int] = {}  # a tie carries its accidental over a bar line

    @property
    def is_in_bar(self) -> bool:
        """Whether it has had bar lines, and notes since the last one."""
        return 0 < self._bar_start < self.staff.time

    def read_field(self, letter: str, value: str) -> None:
        """Follow a K:, L:, M: or I: field. Others say nothing about the notes."""
        if letter == "K":
            self._read_key(value)
        elif letter == "L":
            if not (unit := _UNIT.match(value)):
                raise InputError(f'"L:{value[:20]}" is not a note length. Write it like L:1/8.')
            self._unit = 4 * QUARTER * int(unit[1]) // int(unit[2] or 1)
        elif letter == "M":
            metre = _METRE.match({"C": "4/4", "C|": "2/2"}.get(value, value))
            beats = sum(map(int, metre[1].split("+"))) if metre else 0
            self.staff.set_metre(beats, int(metre[2]) if metre else 4)
        elif letter == "I" and value.startswith("propagate-accidentals"):
            self._propagation = value.split()[-1]

    def read_settings(self, text: str) -> None:
        """Follow the settings of a K: or V: field that move the sounding pitch."""
        if clef := re.search(rf"(?:{_CLEFS}|clef=[CFG])\d?([+-]8)?", text):
            self._shifts["clef"] = {"+8": 12, "-8": -12}.get(clef[1], 0)
        for name, semitones in ("octave", 12), ("transpose", 1):
            if setting := re.search(rf"\b{name}=([+-]?\d{{1,2}})", text):
                self._shifts[name] = semitones * int(setting[1])
        shift = sum(self._shifts.values())
        self.staff.transposition = shift, (7 * shift + 5) % 12 - 5

    def _read_key(self, value: str) -> None:
        match = _KEY.match(value)
        word = match[2].lower() if match else ""
        mode = "minor" if word == "m" else MODE_NAMES.get(word[:3])
        if match and (mode or re.fullmatch(f"|exp|{_CLEFS}", word)):
            key = Key(Spelling.parse(match[1]), mode or "major")
            self._signature = signature_alterations(0 if word == "exp" else key.sharps)
            self.staff.set_key(key.sharps, key.mode)
            if word == "exp":
                self.staff.key = None
        elif match := re.match(r"[A-G][#b]?(?=\s+\w+=|[\^_=])", value):
            self._read_key(match[0])
        elif value[:2] in ("HP", "Hp"):  # Highland pipes
            self._read_key("A mix")
        elif value.lower().startswith("none"):
            self._signature, self.staff.key = [0] * 7, None
        elif value and not re.match(rf"{_CLEFS}|\w+=|[\^_=]", value):
            raise InputError(f'"K:{value[:20]}" is not a key. Write it like K:G, K:F#m or K:Ddor.')
        for accidental, letter in _ACCIDENTAL.findall(value):
            self._signature[LETTERS.index(letter.upper())] = _ALTERATIONS[accidental]
        self._accidentals.clear()
        self.read_settings(value)

    def read_token(self, token: re.Match[str]) -> None:
        """Follow one match of `MUSIC`."""
        kind, text = token.lastgroup, token[0]
        if self._chord is not None and kind in ("note", "tie", "rest"):
            self._chord.append(token)
        elif self._chord is not None and kind != "chord_end":
            raise InputError(f'a chord is not closed with "]" before "{text[:10]}".')
        elif kind == "note":
            self._write([token], token["length"])
        elif kind == "bar":
            self._read_bar_line(token["ending_after"])
        elif kind == "ending":
            self._start_ending(text[1:])
        elif kind == "rest":
            self._write([], text[1:])
        elif kind == "bars":
            beats, unit = self.staff.metre or (4, 4)
            self.staff.time += int(text[1:] or 1) * 4 * QUARTER * beats // unit
        elif kind == "chord":
            self._chord = []
        elif kind == "chord_end":
            self._end_chord(text[1:])
        elif kind == "tie":
            self._tie(self._last)
        elif kind == "tuplet":
            self._start_tuplet(*(int(number or 0) for number in text[1:].split(":")))
        elif kind == "broken":
            self._break_rhythm(text)
        elif kind == "overlay":
            self._bar_end = max(self._bar_end, self.staff.time)
            self.staff.time, self._layer = self._bar_start, self._layer + 1
        else:
            place = token.string[max(0, token.start() - 8) : token.end() + 8]
            problem = "is never closed" if text in '"{+' else "is not ABC notation"
            raise InputError(f'the {text} in "{place}" {problem}.')

    def end_line(self) -> None:
        """Check that a line of music leaves nothing open."""
        if self._chord is not None:
            raise InputError('a chord is not closed with "]".')

    def _write(self, notes: list[re.Match[str]], length: str, chord_length: str = "") -> None:
        """Write a note, a chord or a rest, and move on."""
        staff = self.staff
        if self._unit is None:
            short = staff.metre and 4 * staff.metre[0] < 3 * staff.metre[1]
            self._unit = QUARTER // (4 if short else 2)
        (a, b), (c, d), (e, f) = _ratio(length), _ratio(chord_length), self._broken
        count, in_time_of, remaining = self._tuplet
        if remaining:
            e, f, self._tuplet = e * in_time_of, f * count, (count, in_time_of, remaining - 1)
        ticks = self._unit * a * c * e // (b * d * f)
        self._last = []
        for note in notes:
            letter, octave, alteration = self._pitch(note)
            pitch = staff.add(letter, alteration, octave, staff.time, ticks, self._layer)
            self._last.append((letter, octave, alteration, pitch))
        self._last_length, self._last_layer, self._broken = ticks, self._layer, (1, 1)
        self._tied.clear()
        staff.time += ticks

    def _pitch(self, note: re.Match[str]) -> tuple[int, int, int]:
        accidental, name, marks = note.group("accidental", "letter", "octave")
        letter = LETTERS.index(name.upper())
        octave = 4 + name.islower() + marks.count("'") - marks.count(",")
        scope = letter, octave if self._propagation == "octave" else 0
        if not accidental:
            in_bar = self._accidentals.get(scope, self._signature[letter])
            return letter, octave, self._tied.get((letter, octave), in_bar)
        if accidental not in _ALTERATIONS:
            self.staff.warnings.append("Microtones were read as natural notes.")
        alteration = _ALTERATIONS.get(accidental, 0)
        if self._propagation != "not":
            self._accidentals[scope] = alteration
        return letter, octave, alteration

    def _end_chord(self, length: str) -> None:
        tokens, self._chord = self._chord or [], None
        if notes := [token for token in tokens if token.lastgroup == "note"]:
            self._write(notes, notes[0]["length"], length)
            written = -1
            for token in tokens:
                written += token.lastgroup == "note"
                if token.lastgroup == "tie":
                    self._tie(self._last[written : written + 1])

    def _tie(self, notes: list[tuple[int, int, int, int]]) -> None:
        for letter, octave, alteration, pitch in notes:
            self._tied[letter, octave] = alteration
            self.staff.tie(pitch, self._last_layer)

    def _start_tuplet(self, count: int, in_time_of: int = 0, notes: int = 0) -> None:
        beats = self.staff.metre[0] if self.staff.metre else 4
        usual = _TUPLET_TIMES.get(count, 3 if beats > 3 and beats % 3 == 0 else 2)
        if count > 1:
            self._tuplet = count, in_time_of or usual, notes or count

    def _break_rhythm(self, signs: str) -> None:
        """A>B dots the first note and halves the second, and A<B does the reverse."""
        parts = 2 ** len(signs)
        first, second = (2 * parts - 1, 1) if signs[0] == ">" else (1, 2 * parts - 1)
        change = self._last_length * first // parts - self._last_length
        if change:
            for pitch in {pitch for *_, pitch in self._last}:
                self.staff.lengthen(pitch, self._last_layer, change)
        self.staff.time += change
        self._broken, self._last_length = (second, parts), 0

    def _read_bar_line(self, ending: str | None) -> None:
        self._bar_start = self.staff.time = max(self.staff.time, self._bar_end)
        self._layer, self._bar_end = 1, 0
        self._accidentals.clear()
        self.staff.bar_line()
        if ending:
            self._start_ending(ending)

    def _start_ending(self, numbers: str) -> None:
        self.staff.start_ending(first=re.split("[,-]", numbers)[0] == "1")
        self._bar_start, self._last, self._last_length = self.staff.time, [], 0


@lru_cache(maxsize=256)
def _ratio(length: str) -> tuple[int, int]:
    """The units in a written length: "3/2" is 3 over 2, and "//" is 1 over 4."""
    numerator, _, rest = length.partition("/")
    slashes, denominator = length.count("/"), rest.lstrip("/")
    if denominator and not int(denominator):
        raise InputError(f'"{length}" is not a note length.')
    return int(numerator or 1), int(denominator) << slashes - 1 if denominator else 1 << slashes
