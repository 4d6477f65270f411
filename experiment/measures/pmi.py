"""Percent melodic identity (Savage and Atkinson 2015; Savage et al. 2018), from 0 to 1.

The two sequences of pitches are aligned from end to end, and the number of identical aligned
pitches is divided by the mean length. As in melsim's `pmips`, the lowest notes are lined up, and
the best of the nearby transpositions counts. Rhythm plays no part.
"""

import numpy as np

from experiment.measures.compiling import compiled
from experiment.measures.measure import VectorisedMeasure
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.melody import Melody

GAP_OPENING, GAP_EXTENSION = 12, 6
REACH = 6  # semitones either way
# The sources align with Biostrings, whose scores are log odds for letters misread at this rate.
ERROR_RATE = 10**-2.2
# A total is a whole number: the alignment's score in the high bits, and its matches in the low.
_MATCH_BITS, _UNIT = 20, 2**36


class MelodicIdentity(VectorisedMeasure):
    name = "pmi"
    meaning = "Share of identical pitches once aligned, 0 to 1 (Savage et al. 2018)."
    symmetric = True

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        (ours, our_median), (theirs, medians) = _heights(Tunes.of([query])), tunes.derived(_heights)
        matches = _most_matches(ours, theirs, tunes.starts, medians - our_median)
        return 2 * matches / (len(query) + tunes.counts), {}


def _heights(tunes: Tunes) -> tuple[Integers, Floats]:
    """Each note's semitones above the lowest of its tune, and each tune's median of those."""
    firsts, pitch = tunes.starts[:-1], tunes.pitch.astype(np.int64)
    heights = pitch - np.repeat(np.minimum.reduceat(pitch, firsts), tunes.counts)
    ordered = heights[np.lexsort((heights, tunes.owners()))]
    middles = ordered[firsts + (tunes.counts - 1) // 2] + ordered[firsts + tunes.counts // 2]
    return heights, middles / 2


@compiled
def _most_matches(ours: Integers, all_theirs: Integers, starts: Integers, gaps: Floats) -> Integers:
    """Gotoh's recurrence, for each tune and each transposition that could beat the best so far."""
    most, our_counts = np.zeros(len(gaps), np.int64), np.bincount(ours)
    our_pitches = np.count_nonzero(our_counts)
    opening, extension = (GAP_OPENING + GAP_EXTENSION) * _UNIT, GAP_EXTENSION * _UNIT
    totals, in_gap = np.empty(len(ours) + 1, np.int64), np.empty(len(ours) + 1, np.int64)
    shifts = np.arange(-REACH, REACH + 2)
    bounds, common = np.zeros(len(shifts), np.int64), np.zeros(len(shifts), np.int64)
    for tune in range(len(gaps)):
        theirs = all_theirs[starts[tune] : starts[tune + 1]]
        their_counts = np.bincount(theirs)
        shifts[-1] = gaps[tune] if gaps[tune] % 1 == 0 else 0  # this one lines up the medians
        bounds[:] = common[:] = 0
        for k in range(len(shifts)):
            shift = int(shifts[k])
            for height in range(max(0, -shift), min(len(our_counts), len(their_counts) - shift)):
                in_both = min(our_counts[height], their_counts[height + shift])
                bounds[k] += in_both
                common[k] += in_both > 0
        while bounds.max() > most[tune]:
            k = int(bounds.argmax())
            bounds[k] = 0
            letters = max(2, our_pitches + np.count_nonzero(their_counts) - common[k])
            odds = letters / (letters - 1)
            error = 2 * ERROR_RATE - odds * ERROR_RATE**2
            same = (int(np.log2((1 - error) * letters) * 2**16) << _MATCH_BITS) + 1
            other = int(np.log2(error * odds) * 2**16) << _MATCH_BITS
            for i in range(len(totals)):
                totals[i] = -opening - extension * (i - 1) if i else 0
                in_gap[i] = totals[i] - opening
            for j in range(len(theirs)):
                diagonal, pitch = totals[0], theirs[j] - shifts[k]
                totals[0] = -opening - extension * j
                across = totals[0] - opening
                for i in range(len(ours)):
                    paired = max(diagonal + (same if ours[i] == pitch else other), in_gap[i + 1])
                    diagonal, totals[i + 1] = totals[i + 1], max(paired, across)
                    in_gap[i + 1] = max(in_gap[i + 1] - extension, totals[i + 1] - opening)
                    across = max(across - extension, paired - opening)
            most[tune] = max(most[tune], totals[-1] % 2**_MATCH_BITS)
    return most
