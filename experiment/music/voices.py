"""From all the notes of a file to one line: choosing a voice, and refusing to guess one."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from experiment.errors import InputError
from experiment.music.formats.note_names import pitch_name
from experiment.music.key import C_MAJOR
from experiment.music.naming import called, plain, printable
from experiment.music.piece import Part, Piece, Span
from experiment.words import counted, listed

TOGETHER = 0.05  # quarter notes: played notes that start this close are one chord
LONGEST_LEGATO = 0.5  # quarter notes that a played note may sound on under the next
FEWEST_HANDOVERS = 4  # between tracks, for them to be one line rather than a call and an answer
LONGEST_BREATH = 8  # quarter notes: in a longer rest, another voice may well have the tune
MOST_LISTED = 16

_NUMBERED = re.compile(r"(part|voice|track|channel)\s*[:= ]?\s*(\d{1,5})", re.ASCII | re.IGNORECASE)


class Voice(NamedTuple):
    """One of a file's voices, as a user is offered it. `choice` is the text that selects it."""

    choice: str
    name: str
    notes: int
    low: str
    high: str

    def __str__(self) -> str:
        name = f' "{self.name}"' if self.name else ""
        return f"{self.choice}{name} ({counted(self.notes, 'note')}, {self.low} to {self.high})"


class VoiceNeeded(InputError):
    """A voice must be chosen. The message has "{}" where it gives an example of a choice."""

    def __init__(self, message: str, example: str, voices: Sequence[Voice]) -> None:
        super().__init__(message, example, voices)
        self.message, self.example, self.voices = message, example, list(voices)

    def __str__(self) -> str:
        return self.advice('the voice "{}"')

    def advice(self, how: str) -> str:
        """The message, worded for a place where a voice is chosen like `how`: 'voice = "{}"'."""
        before, _, after = self.message.rpartition("{}")
        return before + how.format(self.example) + after


class Choice(NamedTuple):
    """A voice as a user asked for it."""

    numbers: dict[str, int]
    name: str
    top: bool
    or_only_voice: bool = False  # whether a piece's only voice will do, whatever it is called


def parse_voice(text: str | None) -> Choice:
    """Read "top", "part:2", "track:2", "channel:1", a name, or a combination like "part:1,top"."""
    numbers: dict[str, int] = {}
    words, top = [], False
    for word in (text or "").split(","):
        if word.strip().lower() == "top":
            top = True
        elif match := _NUMBERED.fullmatch(word.strip()):
            kind, number = match[1].lower(), int(match[2])
            if numbers.setdefault(kind, number) != number:
                raise InputError(
                    f"The voice names both {kind} {numbers[kind]} and {kind} {number}. A melody "
                    'is one line: name one of them, or "top" for the highest line of the file.'
                )
        else:
            words.append(word)
    return Choice(numbers, ",".join(words).strip(), top)


def voices_of(piece: Piece, parts: list[Part] | None = None) -> list[Voice]:
    """The piece's pitched voices, or else its drums, each with the shortest choice for it."""
    parts = parts or _offered(piece)
    pitched = Counter(_source(part) for part in piece.parts if not part.drums)
    return [_voice(part, alone=pitched[_source(part)] == 1 and not part.drums) for part in parts]


def _offered(piece: Piece) -> list[Part]:
    return [part for part in piece.parts if not part.drums] or piece.parts


def _source(part: Part) -> int:
    """The number of its track, or of its part in a score."""
    return next(iter(part.address.values()))


def _voice(part: Part, *, alone: bool) -> Voice:
    choice = list(part.address.items())[: 1 if alone else 2]
    low, high = (_name(end(part.spans, key=lambda span: span.pitch)) for end in (min, max))
    name = printable(part.name, 40)
    return Voice(",".join(f"{kind}:{n}" for kind, n in choice), name, len(part.spans), low, high)


class Line(NamedTuple):
    """The chosen notes in time order, the parts that they come from, and what to say of that."""

    spans: list[Span]
    parts: list[Part]
    remarks: list[str]


def single_line(piece: Piece, choice: Choice, bar_at: Callable[[Part, int], int]) -> Line:
    """The line that was chosen. `bar_at` gives the number of a part's bar at a tick."""
    parts = _chosen_parts(piece, choice)
    sources = {_source(part) for part in parts}
    if len(sources) > 1 and piece.separate:
        raise _choose(f"it holds {len(sources)} separate sequences", piece, parts)
    line = _merged([span for part in parts for span in part.spans])
    remarks = []
    if choice.name and len(parts) == 1 and plain(parts[0].name) not in (plain(choice.name), ""):
        remarks.append(f'The voice is "{printable(parts[0].name, 40)}".')
    if choice.top:
        top = _top_of_parts(_top_line(line, piece), parts, piece, bar_at)
        return top._replace(remarks=remarks + top.remarks)
    clash = _first_clash(line, piece)
    doubled = all(len(part.spans) == len(line) for part in parts)
    apart = len(sources) > 1 and not doubled and not _hands_over(line, parts, piece)
    if len(parts) > 1 and (clash or apart):
        raise _choose(f"it has {len(parts)} voices", piece, parts, '; "top" takes the highest line')
    if clash:
        voices = voices_of(piece, parts)
        raise VoiceNeeded(
            f"{_name(clash[0])} and {_name(clash[1])} sound together in bar "
            f"{bar_at(parts[0], clash[1].start)}. "
            "A melody has one note at a time: take the highest line with {}.",
            f"{voices[0].choice},top" if choice.numbers or choice.name else "top",
            voices_of(piece),
        )
    return Line(line, parts, remarks)


def _chosen_parts(piece: Piece, choice: Choice) -> list[Part]:
    if not piece.parts:
        raise InputError("it has no notes. Export it again with the melody in it.")
    # A file ignores the kinds of number that it lacks, so one choice can serve MIDI and scores.
    parts = [
        part
        for part in piece.parts
        if all(part.address.get(kind, n) == n for kind, n in choice.numbers.items())
        and (not part.drums or "channel" in choice.numbers)
    ]
    if choice.name:
        parts = called(choice.name, parts, attrgetter("name"))
    elif not parts:  # a part may be called "Voice 2" or "Track 1", whatever its place
        names = {f"{kind} {number}" for kind, number in choice.numbers.items()}
        parts = [part for part in piece.parts if {plain(part.name)} == names and not part.drums]
    if parts:
        return parts
    pitched = [part for part in piece.parts if not part.drums]
    if choice.or_only_voice and len(pitched) == 1:
        return pitched
    if not pitched:
        channel = piece.parts[0].address["channel"]
        raise VoiceNeeded(
            f"only channel {channel}, the drums, has notes. If that is the melody, use {{}}.",
            f"channel:{channel}",
            voices_of(piece),
        )
    raise _choose("it has no such voice. Its voices are", piece, None)


def _choose(problem: str, piece: Piece, parts: list[Part] | None, more: str = "") -> VoiceNeeded:
    parts = parts or _offered(piece)
    voices = voices_of(piece, parts)
    listing = "; ".join(map(str, voices[:MOST_LISTED])) + "; and more" * (len(voices) > MOST_LISTED)
    message = f"{problem}: {listing}. Choose one, as with {{}}{more}."
    has_chords = _first_clash(_merged(parts[0].spans), piece) is not None
    return VoiceNeeded(message, voices[0].choice + ",top" * has_chords, voices_of(piece))


def _name(span: Span) -> str:
    if span.spelling:
        return f"{span.spelling}{span.spelling.octave_of(span.pitch)}"
    return pitch_name(span.pitch, C_MAJOR)


def _merged(spans: list[Span]) -> list[Span]:
    """In time order, with a doubled note counted once."""
    longest_last = sorted(spans, key=lambda span: span[:3])
    return list({(span.start, span.pitch): span for span in longest_last}.values())


def _hands_over(line: list[Span], parts: list[Part], piece: Piece) -> bool:
    """Whether a played line moves between tracks, as a guitar's does from string to string."""
    if not piece.transcribe:
        return False
    owners = {span: number for number, part in enumerate(parts) for span in part.spans}
    handovers = [(a, b) for a, b in pairwise(line) if owners[a] != owners[b]]
    return len(handovers) >= FEWEST_HANDOVERS and all(
        4 * (a.end - b.start) <= min(a.end - a.start, piece.quarter) for a, b in handovers
    )


def _starts_with(first: Span, second: Span, piece: Piece) -> bool:
    gap = second.start - first.start
    leeway = TOGETHER * piece.quarter if piece.transcribe else 0
    return gap <= leeway and 2 * gap < first.end - first.start


def _first_clash(line: list[Span], piece: Piece) -> tuple[Span, Span] | None:
    for first, second in pairwise(line):
        overlap = first.end - second.start
        if overlap > 0 and (
            _starts_with(first, second, piece)
            or (first.end >= second.end and overlap > LONGEST_LEGATO * piece.quarter)
            or (not piece.transcribe and overlap > TOGETHER * piece.quarter)
        ):
            return first, second
    return None


def _top_line(spans: list[Span], piece: Piece) -> list[Span]:
    legato = (LONGEST_LEGATO if piece.transcribe else TOGETHER) * piece.quarter
    line = spans[:1]
    for span in spans[1:]:
        last = line[-1]
        if _starts_with(last, span, piece):
            line[-1] = max(last, span, key=lambda note: note.pitch)
        elif span.pitch >= last.pitch or last.end - span.start < min(
            legato, (span.end - span.start) / 2
        ):
            line.append(span)
    return line


def _top_of_parts(
    line: list[Span], parts: list[Part], piece: Piece, bar_at: Callable[[Part, int], int]
) -> Line:
    """The highest notes as the line of one leading part, with a remark if others join in."""
    if len(parts) == 1:
        return Line(line, parts, [])
    notes = [{(span.start, span.pitch) for span in part.spans} for part in parts]
    lengths = {(span.start, span.pitch): span.end - span.start for span in line}
    shares = [sum(lengths.get(note, 0) for note in own) for own in notes]
    leader = shares.index(max(shares))

    def leads(span: Span) -> bool:
        return (span.start, span.pitch) in notes[leader]

    if not piece.transcribe:
        runs = [list(run) for _, run in groupby(line, leads)]
        starts = sorted(span.start for span in parts[leader].spans)
        for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
            if not leads(run[0]) and _fills_rest(before[-1], run, after[0], starts, piece):
                run.clear()
        line = [span for run in runs for span in run]
    others = {(span.start, span.pitch) for span in line if not leads(span)}
    used = [part for n, part in enumerate(parts) if n == leader or others & notes[n]]
    if not others:
        return Line(line, used, [])
    voices = [voice.choice for voice in voices_of(piece, used)]
    remark = (
        f"The highest line mixes {listed(voices) if len(voices) < 5 else f'{len(voices)} voices'}, "
        f"first in bar {bar_at(parts[leader], min(others)[0])}. For the main one alone, choose "
        f'the voice "{voices_of(piece, [parts[leader]])[0].choice},top".'
    )
    return Line(line, used, [remark])


def _fills_rest(
    before: Span, run: list[Span], after: Span, starts: list[int], piece: Piece
) -> bool:
    """Whether lower notes show only because the part with these onsets has a short rest."""
    return (
        starts[bisect_right(starts, before.start)] == after.start
        and after.start - before.end <= LONGEST_BREATH * piece.quarter
        and all(span.pitch < max(before.pitch, after.pitch) for span in run)
    )
