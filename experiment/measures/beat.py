"""The beat of a melody: the peak of its histogram of inter-onset intervals, finely adjusted.

The peak is a hard choice between note values, and one late note can tip it. So timing that is only
slightly off is put right before the beat is chosen.
"""

from statistics import median_low

import numpy as np

from experiment.measures.tunes import Floats, Tunes

TOLERANCE = 0.1  # beats
PEAK_WIDTH = 1.12  # a ratio: below 9/8, so that dotted and triplet values stay apart
WRITTEN = 48  # written notes start on these divisions of a beat
# The places in a beat that a played note is moved to, and how much nearer each must be to win.
PLACES = np.array([0, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1])
HANDICAPS = np.array([0, 0.17, 0.17, 0.06, 0.17, 0.17, 0])
SWING = 0.4  # of a note's length: above the third that swing moves it, below the half of a dot
UNMOVED = 0.4  # the least share of notes that swing leaves in place


def beats_of(tunes: Tunes) -> Floats:
    """Every onset in its own tune's beats, from that tune's first onset."""
    times = tunes.times()
    for number in range(len(tunes)):
        onsets = times[tunes.span(number)]
        onsets /= beat_length(onsets)
        if not _is_written(onsets):
            onsets[:] = _as_written(onsets)
            onsets /= beat_length(onsets)
    return times


def _is_written(beats: Floats) -> bool:
    return bool(np.abs(WRITTEN * beats - np.round(WRITTEN * beats)).max() < 1e-4)


def _as_written(beats: Floats) -> Floats:
    """Played onsets, each moved to the likeliest place in its beat unless two would then meet."""
    lag = np.median((beats + 0.25) % 0.5 - 0.25)  # the first note may be the one that is off
    whole, within = np.divmod(beats - lag, 1)
    moved = whole + PLACES[(np.abs(within[:, None] - PLACES) + HANDICAPS).argmin(axis=1)]
    return moved - moved[0] if (np.diff(moved) > 0).all() else beats


def is_loosely_same_rhythm(ours: Floats, theirs: Floats) -> bool:
    """Whether two series of onsets from 0 are one rhythm, with swing or late notes in either."""
    if len(ours) < 4:
        return False
    written = all(_is_written(each / beat_length(each)) for each in (ours, theirs))
    theirs = theirs / median_low((theirs[2:] - theirs[:-2]) / (ours[2:] - ours[:-2]))
    theirs -= median_low(theirs - ours)
    lengths = np.pad(np.diff([ours, theirs]), ((0, 0), (1, 1)), "edge")
    room = np.minimum(lengths[:, 1:], lengths[:, :-1]).max(axis=0)
    moved = np.abs(ours - theirs) / room
    if written and not _is_swing(moved):
        return False
    return bool(moved.max() < SWING and np.mean(moved < TOLERANCE) >= UNMOVED)


def _is_swing(moved: Floats) -> bool:
    """Whether only inner notes have moved, never two in a row, and each to a triplet."""
    off = moved > 1e-4
    isolated = not (off[0] or off[-1] or (off[1:] & off[:-1]).any())
    return isolated and np.allclose(6 * moved, np.round(6 * moved), atol=1e-4)


def beat_length(onsets: Floats) -> float:
    """For onsets that start at 0. Of two equal peaks, the shorter is the beat."""
    intervals = onsets[1:] - onsets[:-1]
    if not len(intervals):
        return 1.0
    ordered = np.sort(intervals)
    firsts = ordered.searchsorted(ordered / PEAK_WIDTH)
    lasts = ordered.searchsorted(ordered * PEAK_WIDTH)
    centre = (lasts - firsts).argmax()
    peak = ordered[firsts[centre] : lasts[centre]]
    typical = peak[len(peak) // 2]
    if 2 * np.count_nonzero(np.abs(peak - typical) < 1e-9) > len(peak) or len(intervals) < 2:
        return float(typical)  # written, not played
    # A small error in the beat adds up along the melody, so fit it to all the onsets.
    lengths = intervals / peak.mean()
    quarters, thirds = np.round(4 * lengths) / 4, np.round(3 * lengths) / 3
    intended = np.where(2 * np.abs(thirds - lengths) < np.abs(quarters - lengths), thirds, quarters)
    intended = np.where(np.abs(lengths - lengths.round()) < 0.2, lengths.round(), intended)
    positions = np.cumsum(intended)
    return float(positions @ onsets[1:] / (positions @ positions))
