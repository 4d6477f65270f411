"""Humdrum **kern scores. Their pitches are at sounding pitch, with every accidental written."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

from experiment.errors import InputError
from experiment.files.text import decode
from experiment.music.formats.staff import CUT_SHORT, MAX_STAVES, QUARTER, TOO_MANY, Staff, piece_of
from experiment.music.key import MODE_NAMES, Key
from experiment.music.naming import title_from
from experiment.music.piece import Piece, Titled
from experiment.music.spelling import LETTERS, Spelling

_PITCH = re.compile(r"([a-gA-G])\1*")
_LENGTH = re.compile(r"(\d{1,5})(?:%(\d{1,3}))?", re.ASCII)
_METRE = re.compile(r"\*M(\d{1,2}(?:\+\d{1,2})*)/(\d{1,2})", re.ASCII)
_KEY = re.compile(r"\*([a-gA-G])([#-]?):([a-z]*)")
_BAR_NUMBER = re.compile(r"=+(\d{1,5})", re.ASCII)
_SECTIONS = re.compile(r"\*>(norep)?\[(.*)\]")
_TITLE = re.compile(r"!!!OTL[^:]*:(.*)")
# The commonest of Humdrum's instrument codes that are not also the instrument's name.
_INSTRUMENTS = {
    "soprn": "Soprano",
    "calto": "Contralto",
    "barit": "Baritone",
    "vox": "Voice",
    "violn": "Violin",
    "cello": "Violoncello",
    "cbass": "Contrabass",
    "flt": "Flute",
    "clar": "Clarinet",
    "fagot": "Bassoon",
    "cor": "Horn",
    "tromp": "Trumpet",
    "tromb": "Trombone",
    "guitr": "Guitar",
}


class Kern:
    """The format of the Essen collection, KernScores and the Humdrum tools."""

    name = "Humdrum kern"
    suffixes = (".krn", ".kern")
    max_bytes = 5_000_000

    def tunes(self, data: bytes) -> dict[str, Callable[[], Piece]]:
        """Scores that were joined into one file are numbered from 1."""
        scores: list[list[tuple[int, str]]] = []
        titles: dict[int, str] = {}
        titles_lead = False
        for number, line in enumerate(re.split(r"\r\n?|\n", decode(data)), start=1):
            line = line.strip()
            if line.startswith("**"):
                scores.append([])
            if line.startswith("!"):
                if title := _TITLE.match(line):
                    # A title stands before its score or after it, as the first one's shows.
                    titles_lead = titles_lead or not scores
                    ahead = titles_lead and (not scores or scores[-1][-1][1].startswith("*-"))
                    titles.setdefault(len(scores) + ahead, title_from(html.unescape(title[1])))
            elif scores and line:
                scores[-1].append((number, line))
        if not scores:
            raise InputError("it is not Humdrum kern, as no line starts with **kern.")
        return {
            str(n): Titled(titles.get(n, ""), partial(_read_piece, lines))
            for n, lines in enumerate(scores, start=1)
        }


@dataclass
class _Spine:
    staff: Staff | None  # None for lyrics, dynamics and other spines that are not **kern
    voice: int = 1
    time: int = 0


class _Note(NamedTuple):
    pitch: tuple[int, int, int] | None  # letter, alteration and octave; None for a rest
    length: int | None  # None in a chord's later notes, which may leave it out
    tied_from: bool
    tied_on: bool


def _read_piece(lines: list[tuple[int, str]]) -> Piece:
    spines = [_Spine(Staff() if kind == "**kern" else None) for kind in lines[0][1].split()]
    staves = [spine.staff for spine in reversed(spines) if spine.staff]  # the bass comes first
    if not staves:
        raise InputError("it has no **kern spine, so no notes can be read from it.")
    early_endings, skipping = _early_endings([line for _, line in lines]), False
    for number, line in lines[1:]:
        if not spines:
            break
        tokens = [token.strip() for token in line.split("\t") if token]
        if len(spines) > MAX_STAVES:
            raise InputError(TOO_MANY)
        try:
            if len(tokens) != len(spines):
                if number == lines[-1][0]:
                    break
                raise InputError(
                    f"it has {len(tokens)} columns where {len(spines)} spines are open. "
                    "Separate the spines with tabs, not spaces."
                )
            if line[0] == "*":
                if line.startswith("*>") and "[" not in tokens[0]:
                    skipping = tokens[0][2:] in early_endings
                spines = _interpreted(spines, tokens)
            elif not skipping:
                for spine, token in zip(spines, tokens, strict=True):
                    if spine.staff and token != ".":
                        _read_token(token, spine, spine.staff)
        except InputError as error:
            raise InputError(f"in line {number:,}, {error}") from None
    if spines:
        raise InputError(f'its spines do not end with "*-", so {CUT_SHORT}')
    return piece_of(staves)


def _early_endings(lines: list[str]) -> set[str]:
    """The labels of the sections that are played only before a repeat."""
    matches = (_SECTIONS.fullmatch(line.split("\t")[0]) for line in lines if line[:2] == "*>")
    lists = {bool(match[1]): match[2].split(",") for match in matches if match}
    labels = set(lists.get(False, ()))
    if True in lists:  # the list for playing without repeats
        return labels - set(lists[True])
    return {
        label
        for label in labels
        if label[-1:].isdecimal() and {label[:-1], f"{label[:-1]}{int(label[-1]) + 1}"} <= labels
    }


def _interpreted(spines: list[_Spine], tokens: list[str]) -> list[_Spine]:
    """The spines after a line of interpretations, which may split, join, swap or end them."""
    after: list[_Spine] = []
    swapped = []
    for place, (spine, token) in enumerate(zip(spines, tokens, strict=True)):
        if token == "*v" and place and tokens[place - 1] == "*v":
            after[-1].time = max(after[-1].time, spine.time)
        elif token != "*-":
            after.append(spine)
        if token == "*^":
            taken = {each.voice for each in spines + after if each.staff is spine.staff}
            after.append(replace(spine, voice=min(set(range(1, len(taken) + 2)) - taken)))
        elif token == "*+":
            raise InputError('a spine is added with "*+". Start every spine on the first line.')
        elif token == "*x":
            swapped.append(len(after) - 1)
        elif spine.staff:
            _read_interpretation(token, spine, spine.staff)
    if len(swapped) == 2:
        after[swapped[0]], after[swapped[1]] = after[swapped[1]], after[swapped[0]]
    return after


def _read_interpretation(token: str, spine: _Spine, staff: Staff) -> None:
    if metre := _METRE.fullmatch(token):
        staff.time = spine.time
        staff.set_metre(sum(map(int, metre[1].split("+"))), int(metre[2]))
    elif match := _KEY.fullmatch(token):
        tonic = Spelling.parse(match[1] + match[2].replace("-", "b"))
        key = Key(tonic, MODE_NAMES.get(match[3], "major" if match[1].isupper() else "minor"))
        staff.set_key(key.sharps, key.mode)
    elif token.startswith("*k[") and not (staff.key and staff.key.mode):
        staff.set_key(token.count("#") - token.count("-"), None, preset=True)
    elif token.startswith(('*I"', "*I:")):
        staff.name = token[3:].strip("[]")
    elif re.fullmatch(r"\*I[a-z]+", token):  # an instrument's code, such as *Isoprn
        staff.name = staff.name or _INSTRUMENTS.get(token[2:], token[2:])


def _read_token(token: str, spine: _Spine, staff: Staff) -> None:
    if token.startswith("="):
        number = _BAR_NUMBER.match(token)
        staff.time = spine.time
        staff.bar_line(int(number[1]) if number else None)
        return
    notes = _notes(token)
    for pitch, length, tied_from, tied_on in notes:
        if pitch:
            ticks = length or notes[0].length or 0
            sounding = staff.add(*pitch, spine.time, ticks, spine.voice, tied_from=tied_from)
            if tied_on:
                staff.tie(sounding, spine.voice)
    spine.time += notes[0].length or 0 if notes else 0


@lru_cache(maxsize=4096)
def _notes(token: str) -> tuple[_Note, ...]:
    """The notes of a token, which are a chord if there are several. Grace notes are left out."""
    notes = tuple(_note(word) for word in token.split() if "q" not in word.lower())
    if notes and notes[0].length is None:
        raise InputError(f'"{token[:20]}" has no length. Write it like 4c or 8.dd#.')
    return notes


def _note(word: str) -> _Note:
    length = None
    if value := _LENGTH.search(word):
        reciprocal = int(value[1])  # 0 is a breve, and 00 twice that
        plain = (
            4 * QUARTER * int(value[2] or 1) // reciprocal
            if reciprocal
            else 4 * QUARTER << len(value[1])
        )
        length = 2 * plain - (plain >> word.count("."))
    if "r" in word:
        return _Note(None, length, False, False)
    if len(letters := [match[0] for match in _PITCH.finditer(word)]) != 1:
        raise InputError(f'"{word[:20]}" is not a note or a rest. Write it like 4c, 8.dd# or 2r.')
    name = letters[0]
    octave = 3 + len(name) if name.islower() else 4 - len(name)
    pitch = LETTERS.index(name[0].upper()), word.count("#") - word.count("-"), octave
    return _Note(pitch, length, "]" in word or "_" in word, "[" in word or "_" in word)
