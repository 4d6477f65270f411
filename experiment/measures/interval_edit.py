"""Edit distance on intervals: `diffed` of Müllensiefen and Frieler (2004).

The similarity is 1 minus the Levenshtein distance between the two sequences of intervals in
semitones, over the length of the longer. Rhythm plays no part.
"""

import numpy as np

from experiment.measures.measure import VectorisedMeasure
from experiment.measures.strings import as_strings, edit_similarity
from experiment.measures.tunes import Scores, Tunes
from experiment.music.melody import Melody


class IntervalEdit(VectorisedMeasure):
    name = "interval-edit"
    meaning = "Edit distance on intervals, 0 to 1 (Müllensiefen and Frieler 2004)."
    symmetric = True
    limits = "Each melody needs at least 2 notes, to have an interval."

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        similarity = edit_similarity(_intervals(Tunes.of([query])), tunes.derived(_intervals))
        return np.where(np.minimum(len(query), tunes.counts) < 2, np.nan, similarity), {}


def _intervals(tunes: Tunes) -> list[str]:
    return as_strings(tunes.intervals(), tunes.starts, skip=1)
