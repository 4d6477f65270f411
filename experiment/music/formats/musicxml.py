"""MusicXML scores, plain or compressed, as W3C's MusicXML 4.0 defines them."""

import io
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

from experiment.errors import InputError
from experiment.files.text import decode
from experiment.files.zips import Zip, is_zip
from experiment.music.formats.staff import CUT_SHORT, MAX_STAVES, QUARTER, TOO_MANY, Staff, piece_of
from experiment.music.key import MODE_NAMES
from experiment.music.naming import title_from
from experiment.music.piece import Piece
from experiment.music.spelling import LETTERS

MAX_BYTES = 10_000_000

_LETTERS = {letter: number for number, letter in enumerate(LETTERS)}
_TYPES = ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
_TYPE_TICKS = {name: 8 * QUARTER >> halvings for halvings, name in enumerate(_TYPES)}
_UNFINISHED = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


class MusicXml:
    """What MuseScore, Sibelius, Finale and Dorico export."""

    name = "MusicXML"
    suffixes = (".musicxml", ".xml", ".mxl")
    max_bytes = MAX_BYTES

    def tunes(self, data: bytes) -> dict[str, Callable[[], Piece]]:
        """A MusicXML file is one tune."""
        return {"1": lambda: _read_piece(_parse(_unpacked(data) if is_zip(data) else data))}


def _unpacked(data: bytes) -> bytes:
    with Zip(io.BytesIO(data), "the archive") as archive:

        def read(name: str | None) -> bytes:
            if (member := archive.members.get(name or "")) is None:
                raise InputError("the archive holds no MusicXML score. Export it again.")
            if member.file_size > MAX_BYTES:
                raise InputError(
                    f"unpacked, it is larger than the limit of {MAX_BYTES // 10**6} MB. "
                    "Export the melody alone."
                )
            return archive.read(member)

        score = _parse(read("META-INF/container.xml")).find(".//{*}rootfile")
        return read(None if score is None else score.get("full-path"))


class _RootReached(Exception):
    pass


def _parse(data: bytes) -> Element:
    """The document. Its DTD is never fetched, and declarations that could expand are refused."""

    def refuse(*_: object) -> None:
        raise InputError("it declares XML entities or attributes of its own. Export it again.")

    def stop(*_: object) -> None:
        raise _RootReached

    text = decode(data).lstrip()
    prologue = expat.ParserCreate()
    prologue.EntityDeclHandler = prologue.AttlistDeclHandler = refuse
    prologue.StartElementHandler = stop
    with suppress(_RootReached, expat.ExpatError):
        prologue.Parse(text, True)
    try:
        return fromstring(text)
    except ParseError as error:
        if error.code in _UNFINISHED:
            raise InputError(CUT_SHORT) from None
        raise InputError(
            f"it is not MusicXML, or is damaged at line {error.position[0]}. Export it again."
        ) from None


def _read_piece(score: Element) -> Piece:
    parts = _measures_by_part(score)
    if len(parts) > MAX_STAVES:
        raise InputError(TOO_MANY)
    names = {
        p.get("id"): p.findtext("part-name") or p.findtext("score-instrument/instrument-name", "")
        for p in score.iterfind("part-list/score-part")
    }
    # Programs often write the brackets of endings in the top part alone.
    endings = {
        index: ending.get("number", "").replace(",", " ").replace(".", " ").split()
        for measures in parts.values()
        for index, (_, measure) in enumerate(measures)
        for barline in measure.findall("barline")
        for ending in barline.findall("ending")
        if ending.get("type") == "start"
    }
    staves = []
    for part in [*(p for p in names if p in parts), *(p for p in parts if p not in names)]:
        reader = _PartReader(names.get(part, ""))
        for index, (number, measure) in enumerate(parts[part]):
            if index in endings:
                reader.staff.start_ending(first="1" in endings[index] or not endings[index])
            try:
                reader.read_measure(measure, number)
            except InputError as error:
                raise InputError(f"in bar {number[:10]}, {error}") from None
            except (ValueError, KeyError, ArithmeticError):
                raise InputError(
                    f"bar {number[:10]} has a pitch, length or signature that cannot be read. "
                    "Export it again."
                ) from None
        staves.append(reader.staff)
    titles = (title_from(score.findtext(tag, "")) for tag in ("work/work-title", "movement-title"))
    return replace(piece_of(staves), title=": ".join(dict.fromkeys(filter(None, titles))))


def _measures_by_part(score: Element) -> dict[str | None, list[tuple[str, Element]]]:
    """For each part, its measures' numbers and contents."""
    parts: dict[str | None, list[tuple[str, Element]]] = defaultdict(list)
    if score.tag == "score-partwise":
        for part in score.findall("part"):
            parts[part.get("id")] += [(m.get("number", ""), m) for m in part.findall("measure")]
    elif score.tag == "score-timewise":
        for measure in score.findall("measure"):
            for part in measure.findall("part"):
                parts[part.get("id")].append((measure.get("number", ""), part))
    else:
        raise InputError("it is XML, but not a MusicXML score. Export it as MusicXML.")
    return parts


class _PartReader:
    def __init__(self, name: str) -> None:
        self.staff = Staff(name)
        self._divisions = 1.0  # of a quarter note, in which durations are given

    def read_measure(self, measure: Element, number: str) -> None:
        staff = self.staff
        staff.bar_line(printed := int(number) if number.isdecimal() else None)
        first = onset = end = staff.time
        for element in measure:
            if element.tag == "note" and element.find("grace") is None:
                length = self._note_length(element)
                if element.find("chord") is None:
                    onset = staff.time
                    staff.time += length
                self._read_note(element, onset, length)
            elif element.tag == "backup":
                staff.time = max(first, staff.time - self._ticks(element))
            elif element.tag == "forward":
                staff.time += self._ticks(element)
            elif element.tag == "attributes":
                self._read_attributes(element)
            end = max(end, staff.time)
        if staff.metre and end == first:  # an empty measure is a bar of rest
            end += 4 * QUARTER * staff.metre[0] // staff.metre[1]
        if staff.bars and staff.bars[-1].start == first:
            staff.bars[-1] = staff.bars[-1]._replace(number=printed)
        staff.time = end

    def _ticks(self, element: Element) -> int:
        return max(0, round(float(element.findtext("duration", "")) * QUARTER / self._divisions))

    def _note_length(self, note: Element) -> int:
        """Its duration, which some programs round in tuplets: 85, 85 and 86 for thirds of 256."""
        length, tuplet = self._ticks(note), note.find("time-modification")
        if tuplet is None or not (plain := _TYPE_TICKS.get(note.findtext("type", ""))):
            return length
        dotted = 2 * plain - (plain >> len(note.findall("dot")))
        normal, actual = (int(tuplet.findtext(f"{n}-notes", "1")) for n in ("normal", "actual"))
        written = dotted * normal // max(actual, 1)
        return (
            written
            if abs(written - length) < min(2 * QUARTER / self._divisions, length / 8)
            else length
        )

    def _read_note(self, note: Element, onset: int, length: int) -> None:
        pitch = note.find("pitch")
        if pitch is None or note.find("cue") is not None:
            return
        alteration = float(pitch.findtext("alter") or 0)
        if alteration % 1:
            self.staff.warnings.append("Microtones were rounded to the nearest semitone.")
        ties = [tie.get("type") for tag in ("tie", "tied") for tie in note.iter(tag)]
        label = note.findtext("voice", "").strip()
        voice = int(label) if label.isdecimal() else 1
        sounding = self.staff.add(
            _LETTERS[pitch.findtext("step", "").strip().upper()],
            round(alteration),
            int(pitch.findtext("octave", "")),
            onset,
            length,
            voice,
            tied_from="stop" in ties,
        )
        if "start" in ties:
            self.staff.tie(sounding, voice)

    def _read_attributes(self, attributes: Element) -> None:
        if divisions := attributes.findtext("divisions"):
            self._divisions = float(divisions)
        if fifths := attributes.findtext("key/fifths"):
            mode = MODE_NAMES.get(attributes.findtext("key/mode", "").strip().lower())
            self.staff.set_key(int(fifths), mode, preset=mode in (None, "major"))
        if (time := attributes.find("time")) is not None:
            self.staff.set_metre(*_metre(time))
        if (transpose := attributes.find("transpose")) is not None:
            semitones = round(float(transpose.findtext("chromatic") or 0))
            steps = int(transpose.findtext("diatonic") or round(semitones * 7 / 12))
            octaves = int(transpose.findtext("octave-change") or 0)
            self.staff.transposition = semitones + 12 * octaves, 7 * semitones - 12 * steps


def _metre(time: Element) -> tuple[int, int]:
    """A time signature, with sums such as 3+2/8 or 2/4+3/8 added up. Free time has 0 beats."""
    beats = [sum(map(int, (each.text or "").split("+"))) for each in time.findall("beats")]
    units = [int(each.text or "") for each in time.findall("beat-type")]
    unit = max(units, default=4)
    return sum(count * unit // own for count, own in zip(beats, units, strict=True)), unit
