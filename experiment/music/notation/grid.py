"""A melody's times, moved to the nearest that can be written.

Time is cut into cells of a quarter note or less. Each is divided evenly, in the simplest way that
holds its notes. A written rhythm comes through unchanged.
"""

from collections import defaultdict
from fractions import Fraction
from math import floor
from typing import NamedTuple

from experiment.music.melody import Melody

EXACT_DIVISIONS = (1, 2, 4, 3, 8, 6, 16, 12, 5, 7, 10, 9, 11, 13)
PLAYED_DIVISIONS = (1, 2, 4, 3, 6, 8, 16)
EXACT = 0.002  # quarter notes; MIDI's ticks cannot hold every tuplet
PLAYED = 0.07
SHORTEST_PLAYED_REST = 0.4  # of the time to the next note; a smaller gap is articulation


class Span(NamedTuple):
    """A stretch of time, in quarter notes."""

    start: Fraction
    end: Fraction


def written_times(melody: Melody, cell: Fraction) -> list[Span]:
    """A span for each note, in order, none empty and none overlapping."""
    onsets = [note.onset for note in melody.notes]
    ends = [note.end for note in melody.notes]
    gaps = [after - end for end, after in zip(ends, onsets[1:], strict=False)] + [float("inf")]
    rests = [end for end, gap in zip(ends, gaps, strict=True) if gap > EXACT]
    played = any(all(_error(end, cell / d) > EXACT for d in EXACT_DIVISIONS) for end in rests)
    grid = _Grid(cell, onsets if played else sorted(onsets + rests))

    starts = [grid.nearest(onsets[0])]
    for onset in onsets[1:]:
        starts.append(max(grid.nearest(onset), grid.after(starts[-1])))
    spans = []
    for place, (note, start, gap) in enumerate(zip(melody.notes, starts, gaps, strict=True)):
        end = max(grid.nearest(note.end), grid.after(start))
        if place + 1 < len(starts):
            joined = played and gap < min(0.5, SHORTEST_PLAYED_REST * (note.duration + gap))
            end = starts[place + 1] if joined else min(end, starts[place + 1])
        spans.append(Span(start, end))
    return spans


class _Grid:
    def __init__(self, cell: Fraction, times: list[float]) -> None:
        self._cell = cell
        in_cells = defaultdict(list)
        for time in times:
            in_cells[floor(time / cell)].append(time)
        self._steps = {number: self._step_for(times) for number, times in in_cells.items()}

    def nearest(self, time: float) -> Fraction:
        step = self._step_at(time)
        return round(time / step) * step

    def after(self, time: Fraction) -> Fraction:
        return time + self._step_at(time)

    def _step_at(self, time: float | Fraction) -> Fraction:
        return self._steps.get(floor(time / self._cell), self._cell / 2)

    def _step_for(self, times: list[float]) -> Fraction:
        for divisions, tolerance in ((EXACT_DIVISIONS, EXACT), (PLAYED_DIVISIONS, PLAYED)):
            for step in (self._cell / division for division in divisions):
                apart = len({round(time / step) for time in times}) == len(times)
                if apart and all(_error(time, step) <= tolerance for time in times):
                    return min(step, self._cell / 2)
        return self._cell / max(PLAYED_DIVISIONS)


def _error(time: float, step: Fraction) -> float:
    return abs(time - round(time / step) * float(step))
