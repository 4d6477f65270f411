"""The beat of a melody: the peak of its histogram of inter-onset intervals, finely adjusted."""

import numpy as np

from experiment.measures.tunes import Floats, Tunes

TOLERANCE = 0.1  # beats
PEAK_WIDTH = 1.12  # a ratio: below 9/8, so that dotted and triplet values stay apart


def beats_of(tunes: Tunes) -> Floats:
    """Every onset in its own tune's beats, from that tune's first onset."""
    times = tunes.onset - np.repeat(tunes.onset[tunes.starts[:-1]], tunes.counts)
    for number in range(len(tunes)):
        onsets = times[tunes.span(number)]
        onsets /= beat_length(onsets)
    return times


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
