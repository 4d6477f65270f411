"""Dynamic time warping (Sakoe and Chiba 1978) of onset times: melsim's `dtw`.

It compares only when the notes start, in seconds at 120 quarter notes a minute. Pitch plays no
part, and tempo does. The similarity is exp(-2 d), where d is the least summed difference along a
warping path, with diagonal steps counted twice, over the number of notes in both melodies.
"""

import numpy as np

from experiment.measures.compiling import compiled
from experiment.measures.measure import VectorisedMeasure
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.melody import Melody

SECONDS = 0.5  # in a quarter note


class TimeWarping(VectorisedMeasure):
    name = "dtw"
    meaning = "Dynamic time warping of onset times, blind to pitch, 0 to 1 (as in melsim)."
    symmetric = True
    limits = "Each melody needs at least 2 notes."

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        costs = _least_costs(Tunes.of([query]).times(), tunes.derived(Tunes.times), tunes.starts)
        similarity = np.exp(-2 * SECONDS * costs / (len(query) + tunes.counts)).round(12)
        return np.where(np.minimum(len(query), tunes.counts) < 2, np.nan, similarity), {}


@compiled
def _least_costs(ours: Floats, theirs: Floats, starts: Integers) -> Floats:
    costs, row = np.empty(len(starts) - 1), np.empty(len(ours))
    for tune in range(len(costs)):
        row[:] = np.cumsum(np.abs(ours - theirs[starts[tune]]))
        for time in theirs[starts[tune] + 1 : starts[tune + 1]]:
            diagonal = row[0]
            left = row[0] = diagonal + abs(ours[0] - time)
            for i in range(1, len(ours)):
                difference, above = abs(ours[i] - time), row[i]
                left = row[i] = min(left, min(above, diagonal + difference)) + difference
                diagonal = above
        costs[tune] = row[-1]
    return costs
