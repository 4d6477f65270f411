"""A melody's rhythm as bars of note values, with rests, dots, ties and tuplets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from experiment.music.melody import Melody, exact
from experiment.music.notation.grid import Span, written_times

# Lengths in quarter notes, longest first, each with its value (4 is a quarter) and its dots.
_VALUES = {
    Fraction(8 - (4 >> dots), 2**power): (2**power, dots)
    for power in range(12)
    for dots in (2, 1, 0)
}
_CELLS = [Fraction(1, 2**power) for power in range(4)]


class Tuplet(NamedTuple):
    """So many equal notes in the time of the next lower power of two."""

    span: Span
    notes: int

    @property
    def in_time_of(self) -> int:
        """The ordinary notes that would fill its span."""
        return 1 << (self.notes.bit_length() - 1)


class Symbol(NamedTuple):
    """A note head or a rest. Its start counts from the bar line."""

    note: int | None  # index in the melody, the same for tied symbols; None for a rest
    start: Fraction
    value: int
    dots: int
    tuplet: Tuplet | None


class Metre:
    """A time signature, with the beats that notation should show."""

    def __init__(self, signature: tuple[int, int]) -> None:
        self.signature = signature
        self.count, unit = signature
        self.bar = Fraction(4 * self.count, unit)
        self.compound = self.count % 3 == 0 and (self.count > 3 or unit >= 8)
        self.beat = Fraction(12, unit) if self.compound else max(Fraction(4, unit), Fraction(1))

    def shows_beats(self, start: Fraction, length: Fraction, *, rest: bool) -> bool:
        """Whether one symbol may stand here without hiding where the beats fall."""
        offset = start % self.beat
        if self.compound and length >= self.beat:
            return offset == 0 and length % self.beat == 0
        if rest and (_VALUES[length][1] or (start if length > self.beat else offset) % length):
            return False
        if _VALUES[length][1] == 2 and (self.compound or start % (length * 8 / 7)):
            return False
        if offset == 0 or offset + length <= self.beat:
            return True
        hides_middle = self.count == 4 and start < self.bar / 2 < start + length
        syncopation = 2 * offset == self.beat and length / offset in (2, 3)
        return syncopation and not (self.compound or hides_middle)


class WrittenBar(NamedTuple):
    """A bar as it is printed. `start` is the time of its bar line in the melody."""

    number: int
    start: Fraction
    metre: Metre
    symbols: list[Symbol]


def write_bars(melody: Melody) -> list[WrittenBar]:
    """The bars from the first note to the last. A pickup is a short first bar."""
    if not (cell := _cell(melody)):  # a bar line inside a tuplet cannot be drawn
        melody = replace(melody, changes=())
        cell = _cell(melody) or _CELLS[-1]
    spans = written_times(melody, cell)
    note_at: dict[Fraction, int | None] = dict.fromkeys(span.end for span in spans)
    note_at.update((span.start, index) for index, span in enumerate(spans))
    times = sorted(note_at)
    bars: list[WrittenBar] = []
    note, lead = None, Fraction(0)
    for number, metre, (start, end) in _bar_spans(melody, Span(times[0], times[-1])):
        inside = [
            time - start for time in times[bisect_right(times, start) : bisect_left(times, end)]
        ]
        first, last = Fraction(0), end - start
        tuplets = _tuplets([first, *inside, last], cell)
        cuts = {*inside, *(time for tuplet in tuplets for time in tuplet.span)}
        if not bars and number == 0 and times[0] > start and end < times[-1]:
            tuplet = _tuplet_at(times[0] - start, tuplets)
            first = lead = tuplet.span.start if tuplet else times[0] - start
        elif (
            end >= times[-1] and times[-1] - start <= lead < last and not _tuplet_at(lead, tuplets)
        ):
            last = lead  # the last bar makes up the pickup's
        symbols: list[Symbol] = []
        for span in pairwise([first, *sorted(cut for cut in cuts if first < cut < last), last]):
            note = note_at.get(start + span[0], note)
            symbols += _symbols(note, Span(*span), _tuplet_at(span[0], tuplets), metre)
        bars.append(WrittenBar(number, start, metre, symbols))
    return bars


def _cell(melody: Melody) -> Fraction | None:
    """The longest step, up to a quarter note, on which every bar line falls."""
    steps = [step for b in melody.barrings for step in (exact(b.start), Fraction(4, b.metre[1]))]
    return next((cell for cell in _CELLS if all(step % cell == 0 for step in steps)), None)


def _bar_spans(melody: Melody, whole: Span) -> Iterator[tuple[int, Metre, Span]]:
    """The number, metre and time of each bar that the span touches."""
    changes = [exact(barring.start) for barring in melody.barrings[1:]]
    start = exact(melody.bar_at(float(whole.start)).start)
    while start < whole.end:
        bar = melody.bar_at(float(start))
        metre, later = Metre(bar.metre), bisect_right(changes, start)
        end = min([start + metre.bar, *changes[later : later + 1]])
        yield bar.number, metre, Span(start, end)
        start = end


def _tuplets(times: list[Fraction], cell: Fraction) -> list[Tuplet]:
    """A bar's tuplets: each from one plain time to the next if it can be, or else over a cell."""
    plain = [index for index, time in enumerate(times) if _odd_factor(time) == 1]
    tuplets, others = [], []
    for before, after in pairwise(plain):
        if inside := times[before + 1 : after]:
            span, notes = Span(times[before], times[after]), _odd_factor(inside[0])
            length = span.end - span.start
            even = all(((time - span.start) / length).denominator == notes for time in inside)
            if even and length.numerator.bit_count() == 1:
                tuplets.append(Tuplet(span, notes))
            else:
                others += inside
    cells = _cell_tuplets(others, cell)
    overlap = any(a.start < b.end and b.start < a.end for a, _ in tuplets for b, _ in cells)
    return _cell_tuplets(times, cell) if overlap else tuplets + cells


def _cell_tuplets(times: list[Fraction], cell: Fraction) -> list[Tuplet]:
    finest = {time // cell: _odd_factor(time) for time in sorted(times, key=_odd_factor)}
    return [
        Tuplet(Span(n * cell, (n + 1) * cell), notes) for n, notes in finest.items() if notes > 1
    ]


def _odd_factor(time: Fraction) -> int:
    return time.denominator // (time.denominator & -time.denominator)


def _tuplet_at(time: Fraction, tuplets: list[Tuplet]) -> Tuplet | None:
    return next((tuplet for tuplet in tuplets if tuplet.span.start <= time < tuplet.span.end), None)


def _symbols(note: int | None, span: Span, tuplet: Tuplet | None, metre: Metre) -> Iterator[Symbol]:
    stretch = Fraction(tuplet.notes, tuplet.in_time_of) if tuplet else 1
    time = span.start
    while time < span.end:
        room = (span.end - time) * stretch
        length = next(
            length
            for length in _VALUES
            if length <= room and (tuplet or metre.shows_beats(time, length, rest=note is None))
        )
        yield Symbol(note, time, *_VALUES[length], tuplet)
        time += length / stretch
