"""From MIDI's ticks to written onsets. Exact files stay exact, and played ones are transcribed."""

from functools import lru_cache
from itertools import accumulate, pairwise

from experiment.music.formats.midi.articulation import written_lengths
from experiment.music.melody import FINEST_DIVISION, Note, exact
from experiment.music.piece import Rhythm, Span

WRITTEN_DIVISIONS = (16, 24, 32, 10, 20, 14, 18, 11, 13)  # of a quarter note, after 8 and 12
FEWEST_TICKS = 6  # in a division; a finer one would fit played notes by chance
MOSTLY = 0.7  # share of exact onsets in a file that a program wrote, with a few notes moved
SLIP = 0.06  # quarter notes by which such a note is taken back to its place


def written_rhythm(line: list[Span], quarter: int, metre: tuple[int, int]) -> Rhythm:
    """The notes that a line of key presses stands for, in quarter notes and without overlap."""
    starts = [span.start for span in line]
    held = [span.end - span.start for span in line]
    lengths: list[float | None] | None = [_written(ticks, quarter) for ticks in held]
    rhythm, stretch = Rhythm([]), 1.0
    onsets = _exact_onsets(starts, quarter)
    if onsets is None or _at_another_tempo(onsets, lengths or []):
        from experiment.music.formats.midi.played import transcribe  # exact files need no numpy

        onsets, stretch, rhythm = transcribe([start / quarter for start in starts], metre)
        lengths = None
    played = [ticks / quarter / stretch for ticks in held]
    durations, remarks = written_lengths(onsets, played, lengths)
    notes = list(map(Note, (span.pitch for span in line), onsets, durations))
    return rhythm._replace(notes=notes, remarks=rhythm.remarks + remarks)


def _exact_onsets(starts: list[int], quarter: int) -> list[float] | None:
    written = [_written(start, quarter) for start in starts]
    onsets = [onset for onset in written if onset is not None]
    if len(set(onsets)) == len(starts):
        return onsets
    # The steps alone may be exact: after mixed tuplets, or if a program writes all a tick late.
    steps = [step for a, b in pairwise(starts) if (step := _written(b - a, quarter))]
    if len(steps) == len(starts) - 1:
        times = accumulate(steps, initial=_nearby(starts[0] / quarter))
        return [round(time * FINEST_DIVISION) / FINEST_DIVISION for time in times]
    if sum(onset * 4 % 1 == 0 or onset * 3 % 1 == 0 for onset in onsets) < MOSTLY * len(starts):
        return None
    onsets = [w or _nearby(start / quarter) for w, start in zip(written, starts, strict=True)]
    in_order = all(a < b for a, b in pairwise(onsets))
    return onsets if in_order else [start / quarter for start in starts]


def _nearby(time: float) -> float:
    places = (round(time * division) / division for division in (1, 2, 4, 3, 6, 8))
    return next((place for place in places if abs(place - time) <= SLIP), time)


@lru_cache(maxsize=16_384)
def _written(ticks: int, quarter: int) -> float | None:
    """The note value that a program would round or cut to this many ticks, if there is one."""
    for division in (8, 12, *(d for d in WRITTEN_DIVISIONS if d * FEWEST_TICKS <= quarter)):
        steps = round(ticks * division / quarter)
        if -division <= 2 * (steps * quarter - ticks * division) < 2 * division:
            return steps / division
    return None


def _at_another_tempo(onsets: list[float], lengths: list[float | None]) -> bool:
    """A program that writes seconds at 100 bpm into a file at 120 makes every eighth 3/5 long."""
    steps = [later - onset for onset, later in pairwise(onsets)]
    values = sum(map(_is_note_value, [*steps, *filter(None, lengths)]))
    return len(steps) >= 5 and 4 * values < len(steps)


@lru_cache(maxsize=1024)
def _is_note_value(quarters: float) -> bool:
    """Whether it is a plain or dotted value, or one note of a tuplet."""
    numerator, denominator = exact(quarters).as_integer_ratio()
    odd = numerator // (numerator & -numerator or 1)
    return odd == 1 or (denominator.bit_count() == 1 and (odd == 3 or denominator == 1))
