"""From ticks to written rhythm: a player's small deviations go; tuplets and rests stay."""

from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from math import inf, lcm
from statistics import fmean, median

from experiment.music.formats.midi.voices import Span
from experiment.music.melody import FINEST_DIVISION, Note

WRITTEN_DIVISIONS = (16, 24, 32, 20, 14, 18)  # of a quarter note: what notation programs write
PLAYED_DIVISIONS = (1, 2, 4, 3, 6, 8)  # simplest first
PLAYED_ERROR = 0.06  # quarter notes
IN_TIME = 0.8  # share of beats that fit a division, in playing that followed the beat
LONGEST_BEFORE_REST = 0.75  # share of the time to the next note; a dotted note fills this much
SHORTEST_REST = 0.25  # quarter notes, after a note that fills more than that
STEADY_TOUCH = 0.02  # typical deviation of that share, when a program shortened the notes


def written_notes(line: list[Span], quarter: int, origin: int) -> tuple[Note, ...]:
    """Notes in quarter notes from the tick `origin`, none overlapping the next."""
    onsets = _onsets([span.start - origin for span in line], quarter)
    slots = [later - onset for onset, later in pairwise(onsets)]
    exact = [_written(span.end - span.start, quarter) for span in line]
    lengths = [length for length in exact if length]
    if len(lengths) < len(line) or _articulated(lengths, slots):
        played = [(span.end - span.start) / quarter for span in line]
        lengths = _without_fixed_gap(played, slots) or _intended(played, slots)
    return tuple(map(Note, (span.pitch for span in line), onsets, lengths))


def _onsets(starts: list[int], quarter: int) -> list[float]:
    written = [onset for start in starts if (onset := _written(start, quarter)) is not None]
    if len(set(written)) == len(starts):
        return written
    # The steps alone may be exact: after mixed tuplets, or if a program writes all a tick late.
    steps = [step for a, b in pairwise(starts) if (step := _written(b - a, quarter))]
    if len(steps) == len(starts) - 1:
        (first,) = _on_divisions([starts[0] / quarter])[0]
        onsets = accumulate(steps, initial=first)
        return [round(onset * FINEST_DIVISION) / FINEST_DIVISION for onset in onsets]
    return _snapped([start / quarter for start in starts])


@lru_cache(maxsize=16_384)
def _written(ticks: int, quarter: int) -> float | None:
    """The note value that a program would round to this many ticks, if there is one."""
    for division in WRITTEN_DIVISIONS:
        steps = round(ticks * division / quarter)
        if 2 * abs(steps * quarter - ticks * division) <= division:
            return steps / division
    return None


def _snapped(onsets: list[float]) -> list[float]:
    """On the beat, or on a beat that the player steadily lags. Free timing is left as played."""
    lag = median(time - round(4 * time) / 4 for time in onsets)
    snapped, in_time = _on_divisions(onsets)
    if in_time < 1:
        lagging = _on_divisions([time - lag for time in onsets])
        snapped, in_time = max((snapped, in_time), lagging, key=lambda found: found[1])
    return snapped if in_time >= IN_TIME and snapped[0] >= 0 else onsets


def _on_divisions(onsets: list[float]) -> tuple[list[float], float]:
    """Each beat's onsets on the simplest division that fits, and the share of beats that fit."""
    beats = [list(beat) for _, beat in groupby(onsets, lambda time: (time + PLAYED_ERROR) // 1)]
    divisions = [next((d for d in PLAYED_DIVISIONS if _fits(beat, d)), None) for beat in beats]
    snapped = [
        round(time * division) / division if division else time
        for beat, division in zip(beats, divisions, strict=True)
        for time in beat
    ]
    # Fine divisions fit much by chance, so they are less evidence of playing in time.
    evidence = [0 if division is None else 1 if division <= 4 else 0.6 for division in divisions]
    return snapped, fmean(evidence)


def _fits(times: list[float], division: int) -> bool:
    steps = [time * division for time in times]
    tolerance = min(PLAYED_ERROR * division, 0.25)
    distinct = len({round(step) for step in steps}) == len(steps)
    return distinct and all(abs(step - round(step)) <= tolerance for step in steps)


def _articulated(lengths: list[float], slots: list[float]) -> bool:
    """Whether exact lengths are still a touch: notes overlap, or each fills 7/8 of its time."""
    gaps = [(slot - length, slot) for length, slot in zip(lengths, slots, strict=False)]
    if any(gap < -1e-9 for gap, _ in gaps):
        return True
    slight = (gap for gap, slot in gaps if gap < (1 - LONGEST_BEFORE_REST) * slot - 1e-9)
    return all(gap > 1e-9 for gap, _ in gaps) and any(
        gap < SHORTEST_REST - 1e-9 or not _is_plain(gap) for gap in slight
    )


def _is_plain(length: float) -> bool:
    return any(abs(length * d - round(length * d)) < 1e-6 for d in PLAYED_DIVISIONS)


def _without_fixed_gap(lengths: list[float], slots: list[float]) -> list[float] | None:
    """The written lengths, if a program made every note shorter or longer by the same ticks."""
    gaps = [s - n for n, s in zip(lengths, slots, strict=False) if n > LONGEST_BEFORE_REST * s]
    if not gaps or abs(gap := median(gaps)) >= SHORTEST_REST:
        return None
    written = [length + gap for length in lengths]
    if not all(length > 0 and _is_plain(length) for length in written):
        return None
    steps = lcm(*PLAYED_DIVISIONS)
    return list(map(min, (round(steps * length) / steps for length in written), [*slots, inf]))


def _intended(lengths: list[float], slots: list[float]) -> list[float]:
    """Undo the touch: the share of its time for which the player or program holds a note."""
    shares = [length / slot for length, slot in zip(lengths, slots, strict=False)]
    held = [share for share in shares if share > LONGEST_BEFORE_REST] or [1.0]
    touch = median(held)
    steady = median(abs(share - touch) for share in held) < STEADY_TOUCH
    intended = []
    for length, slot, share in zip(lengths, slots, shares, strict=False):
        rest = slot - length / min(touch, 1)
        clear_rest = steady and rest > max(SHORTEST_REST - PLAYED_ERROR, STEADY_TOUCH * 3 * slot)
        before_rest = share <= LONGEST_BEFORE_REST or clear_rest
        value = _note_value(length / min(touch, 1), steady) if before_rest else slot
        intended.append(min(value, slot))
    return [*intended, _note_value(lengths[-1] / min(touch, 1), steady)]


def _note_value(length: float, steady: bool) -> float:
    tolerance = min(0.1 * length, 2 * PLAYED_ERROR) if steady else 0.16 * length
    values = (round(length * division) / division for division in PLAYED_DIVISIONS)
    return next((value for value in values if abs(value - length) <= tolerance), length)
