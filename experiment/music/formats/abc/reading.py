"""An ABC file as tunes, and a tune as fields and lines of music for its voices."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import partial

from experiment.errors import InputError
from experiment.files.text import decode
from experiment.music.formats.abc.voice import MUSIC, Voice
from experiment.music.formats.staff import CUT_SHORT, MAX_STAVES, TOO_MANY, piece_of
from experiment.music.naming import title_from
from experiment.music.piece import Piece, Titled

MAX_TUNES = 50_000
MAX_TUNE_LENGTH = 300_000  # characters

Lines = list[tuple[int, str]]  # each with its number in the file

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])(.*)")
_COMMENT = re.compile(r'^((?:[^%"\\]|"[^"]*"|"|\\.)*+)%.*')
_NAME = re.compile(r'\b(?:name|nm)\s*=\s*(?:"([^"]*)"|(\S+))')
# In text, \'e is é and \ss is ß.
_ACCENTS = dict(zip("`'^~\"cvo", "\u0300\u0301\u0302\u0303\u0308\u0327\u030c\u030a", strict=True))
_LETTERS = {"ss": "ß", "aa": "å", "AA": "Å", "ae": "æ", "AE": "Æ", "oe": "œ", "/o": "ø", "/O": "Ø"}
_ESCAPE = re.compile(rf"\\(?:({'|'.join(_LETTERS)})|([{''.join(_ACCENTS)}])([A-Za-z])|([%&]))")
# Text that is pasted from a web page or a word processor has these for spaces and quotes.
_TYPESET = str.maketrans("\xa0’“”", ' \'""')


class Abc:
    """The text format of most collections of folk tunes."""

    name = "ABC"
    suffixes = (".abc",)
    max_bytes = 5_000_000

    def tunes(self, data: bytes) -> dict[str, Callable[[], Piece]]:
        """Each tune by its X: field. If tunes share a number, the second is like "7.2"."""
        lines = re.split(r"\r\n?|\n", decode(data))
        header: Lines = []
        tunes: dict[str, Lines] = {}
        uses: dict[str, int] = {}
        current = header
        for number, line in enumerate(map(str.strip, lines), start=1):
            if line.startswith("X:"):
                if len(tunes) == MAX_TUNES:
                    raise InputError(f"it has over {MAX_TUNES:,} tunes. Split it.")
                digits = re.match(r"\s*0*(\d{1,9})", line[2:], re.ASCII)
                label = digits[1] if digits else str(len(tunes) + 1)
                uses[label] = uses.get(label, 0) + 1
                current = tunes[label if uses[label] == 1 else f"{label}.{uses[label]}"] = []
            current.append((number, line))
        if not tunes:
            if not any(line.startswith("K:") for _, line in header):
                raise InputError("it is not ABC, as no line starts with X: or K:.")
            tunes, header = {"1": header}, []
        shared = ("L:", "M:", "I:", "%%propagate")
        header = [each for each in header if each[1].startswith(shared)][-20:]
        return {
            label: Titled(_title(tune), partial(_read_piece, header + tune))
            for label, tune in tunes.items()
        }


def _title(lines: Lines) -> str:
    """The first T: field. Later ones are other names, or the names of sections."""

    def letter(escape: re.Match[str]) -> str:
        return escape[4] or _LETTERS.get(escape[1]) or escape[3] + _ACCENTS[escape[2]]

    field = next((line[2:500] for _, line in lines if line.startswith("T:")), "")
    text = _ESCAPE.sub(letter, _COMMENT.sub(r"\1", field))
    return title_from(unicodedata.normalize("NFC", html.unescape(text)))


def _read_piece(lines: Lines) -> Piece:
    if sum(len(line) for _, line in lines) > MAX_TUNE_LENGTH:
        raise InputError(f"the tune has over {MAX_TUNE_LENGTH:,} characters. Shorten it.")
    tune = _Tune()
    after_blank = in_text = False
    for number, line in lines:
        if line.startswith(("%%begin", "%%end")):
            in_text = line.startswith("%%begin")
        line = f"I:{line[2:]}" if line.startswith("%%") else line
        after_blank = after_blank or (tune.has_key and not line)
        if "%" in line:
            line = _COMMENT.sub(r"\1", line).strip()
        if in_text or not line:
            continue
        try:
            if field := _FIELD.match(line):
                tune.read_field(field[1], field[2].strip())
            # A blank line should end a tune, but people also leave one between its parts.
            elif tune.has_key and not (after_blank and not _is_music(line)):
                tune.read_music(line)
        except InputError as error:
            raise InputError(f"in line {number:,}, {error}") from None
    if not tune.has_key:
        raise InputError(f"it has no K: field, which must end a tune's header. Perhaps {CUT_SHORT}")
    if lines[-1][1] and tune.voice.is_in_bar:  # neither a last bar line nor a last line break
        tune.voice.staff.warnings.append("It ends without a bar line, so it may be cut short.")
    return piece_of([voice.staff for voice in tune.voices_in_order()])


def _is_music(line: str) -> bool:
    return "|" in line and all(token.lastgroup != "other" for token in MUSIC.finditer(line))


class _Tune:
    def __init__(self) -> None:
        self.has_key = False
        self.voice = Voice()
        self._header: list[tuple[str, str]] = []  # the fields that hold for every voice
        self._voices: dict[str, Voice] = {}
        self._declared: dict[str, str] = {}  # the header's V: fields
        self._layout = ""

    def read_field(self, letter: str, value: str) -> None:
        if letter == "I" and value.startswith(("score", "staves")):
            self._layout = value
        elif self.has_key:
            if letter == "V":
                self._switch_to(value)
            else:
                self.voice.read_field(letter, value)
        elif letter == "V":
            self._declared[value.partition(" ")[0]] = value
        elif letter in "KLM" or value.startswith("propagate"):
            self.voice.read_field(letter, value)
            self._header = [each for each in self._header if each[0] != letter] + [(letter, value)]
            self.has_key = letter == "K"
            if self.has_key:
                for declaration in [*self._declared.values(), *list(self._declared)[:1]]:
                    self._switch_to(declaration)

    def read_music(self, line: str) -> None:
        for token in MUSIC.finditer(line.translate(_TYPESET)):
            if token.lastgroup == "field":
                self.read_field(token[0][1], token[0][3:-1].strip())
            elif token.lastgroup:
                self.voice.read_token(token)
        self.voice.end_line()

    def voices_in_order(self) -> list[Voice]:
        """As a %%score line lays them out, and otherwise as they first appear."""
        names = [name for name in re.findall(r"[\w.]+", self._layout)[1:] if name in self._voices]
        return [self._voices[name] for name in dict.fromkeys([*names, *self._voices])] or [
            self.voice
        ]

    def _switch_to(self, value: str) -> None:
        label, _, settings = value.partition(" ")
        if label not in self._voices:
            if len(self._voices) >= MAX_STAVES:
                raise InputError(TOO_MANY)
            if not self._voices and self.voice.staff.time and label != "1":
                self._voices["1"] = self.voice  # music before any V: field is the first voice
            if self._voices:
                self.voice = Voice()
                for field in self._header:
                    self.voice.read_field(*field)
            self._voices[label] = self.voice
            self.voice.staff.name = "" if label.isdecimal() else label
        self.voice = self._voices[label]
        if name := _NAME.search(settings):
            self.voice.staff.name = (name[1] or name[2] or "").replace("\\n", " ")
        self.voice.read_settings(re.sub(r'"[^"]*"', "", settings))
