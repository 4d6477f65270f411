"""A melody in MEI, the music encoding that verovio engraves."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.notation.bars import Symbol, WrittenBar, write_bars
from experiment.music.spelling import LETTERS, signature_alterations

ACCENT = "#b8410b"
PASSAGE = "#0b57b8"
MARK = "▼"

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}


def write_mei(
    melody: Melody,
    marked: Collection[int] = (),
    passage: range = range(0),
    *,
    remark: str = "",
    ends: bool = True,
) -> str:
    """One staff. The remark stands under its last bar, which `ends` the piece or leaves it open."""
    key = melody.home_key
    if abs(key.sharps) > 7:  # G sharp major has no signature, so write A flat major
        melody = replace(melody, key=Key.on(key.tonic, key.mode), spellings=None)
    bars = write_bars(melody)
    mei = Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
    score = _nest(mei, "music", "body", "mdiv", "score")
    metre = bars[0].metre.signature
    definition = SubElement(score, "scoreDef", {"mnum.visible": "false" if passage else "true"})
    SubElement(definition, "staffGrp").append(_staff_definition(melody, metre))
    section = SubElement(score, "section")
    staff = _Staff(melody, marked, passage)
    for bar in bars:
        if bar.metre.signature != metre:
            metre = bar.metre.signature
            SubElement(section, "scoreDef").append(_time_signature(metre))
        section.append(staff.measure(bar))
    staff.bracket_passage()
    section[-1].set("right", "end" if ends else "dashed")
    if remark:
        words = SubElement(section[-1], "dir", place="below", staff="1", tstamp="1")
        SubElement(words, "rend", halign="right").text = remark
    return tostring(mei, encoding="unicode")


def _staff_definition(melody: Melody, metre: tuple[int, int]) -> Element:
    staff = Element("staffDef", n="1", lines="5")
    low = min(melody.pitches) + max(melody.pitches) < 2 * 60  # centred below middle C
    SubElement(staff, "clef", shape="F" if low else "G", line="4" if low else "2")
    sharps = melody.home_key.sharps
    SubElement(
        staff, "keySig", sig=f"{sharps}s" if sharps > 0 else f"{-sharps}f" if sharps else "0"
    )
    staff.append(_time_signature(metre))
    return staff


def _time_signature(metre: tuple[int, int]) -> Element:
    return Element("meterSig", count=str(metre[0]), unit=str(metre[1]))


class _Staff:
    """Writes bars in order, remembering the accidentals in force and the note to tie from."""

    def __init__(self, melody: Melody, marked: Collection[int], passage: range) -> None:
        self._melody, self._marked, self._passage = melody, marked, passage
        self._signature = signature_alterations(melody.home_key.sharps)
        self._altered: dict[tuple[int, int], int | None] = {}
        self._heads: list[list[Element]] = [[] for _ in melody.notes]  # the bar of each so far

    def measure(self, bar: WrittenBar) -> Element:
        self._altered.clear()
        measure = Element("measure", n=str(bar.number))
        layer = SubElement(SubElement(measure, "staff", n="1"), "layer", n="1")
        if self._passage and bar.number:  # verovio's own numbers would run into the bracket
            number = SubElement(measure, "dir", type="bar", place="above", staff="1", tstamp="0")
            SubElement(number, "rend", fontsize="80%", halign="center").text = str(bar.number)
        if all(symbol.note is None for symbol in bar.symbols):
            SubElement(layer, "mRest")
            return measure
        measure.set("metcon", "false")  # as long as what is in it, so that a pickup is short
        beams = _beams(bar)
        for tuplet, symbols in groupby(bar.symbols, lambda symbol: symbol.tuplet):
            parent = layer
            if tuplet:
                ratio = {"num": str(tuplet.notes), "numbase": str(tuplet.in_time_of)}
                parent = SubElement(layer, "tuplet", ratio)
            for beam, members in groupby(symbols, beams.get):
                group = [self._symbol(symbol, measure) for symbol in members]
                beamed = beam is not None and len(group) > 1
                (SubElement(parent, "beam") if beamed else parent).extend(group)
        return measure

    def bracket_passage(self) -> None:
        """A bracket over the passage shows it without colour too."""
        if self._passage:
            first, last = self._passage[0], self._passage[-1]
            ends = {
                "startid": f"#note{first}-0",
                "endid": f"#note{last}-{len(self._heads[last]) - 1}",
            }
            style = {"func": "analytical", "lform": "solid", "lwidth": "0.4vu", "color": PASSAGE}
            SubElement(self._heads[first][0], "bracketSpan", ends | style, staff="1")

    def _symbol(self, symbol: Symbol, measure: Element) -> Element:
        length = {"dur": str(symbol.value), "dots": str(symbol.dots)}
        if (index := symbol.note) is None:
            return Element("rest", length)
        letter, alteration = spelling = self._melody.spelled[index]
        octave = spelling.octave_of(self._melody.pitches[index])
        heads = self._heads[index]
        head = len(heads)
        heads.append(measure)
        name = f"note{index}-{head}"
        note = Element(
            "note", {"xml:id": name, **length}, pname=LETTERS[letter].lower(), oct=str(octave)
        )
        if head:  # a tie crosses a line break only if it is written in the bar where it starts
            SubElement(heads[-2], "tie", startid=f"#note{index}-{head - 1}", endid=f"#{name}")
        if alteration != self._altered.get((letter, octave), self._signature[letter]):
            if not head:
                note.set("accid", _ACCIDENTALS[alteration])
            # After an accidental tied over a bar line, the next note there needs one either way.
            self._altered[letter, octave] = None if head else alteration
        if index in self._marked:
            note.set("color", ACCENT)
            if not head:
                mark = SubElement(measure, "dir", startid=f"#{name}", place="above", color=ACCENT)
                SubElement(mark, "rend", fontstyle="normal", halign="center").text = MARK
        elif index in self._passage:
            note.set("color", PASSAGE)
        return note


def _beams(bar: WrittenBar) -> dict[Symbol, Fraction]:
    """For each flagged note, the time at which its beam's beat, half bar or tuplet starts.

    In 4/4, plain eighths are beamed by the half bar.
    """
    flagged = [symbol for symbol in bar.symbols if symbol.note is not None and symbol.value >= 8]
    mixed = {s.start // 2 for s in flagged if s.value > 8 or s.dots or s.tuplet}

    def start(symbol: Symbol) -> Fraction:
        in_fours = bar.metre.signature == (4, 4) and symbol.start // 2 not in mixed
        return symbol.start - symbol.start % (2 if in_fours else bar.metre.beat)

    return {s: s.tuplet.span.start if s.tuplet else start(s) for s in flagged}


def _nest(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent
