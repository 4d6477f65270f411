"""Our own measure: how well two melodies account for one another, note by note.

The similarity is their `coverage`, or what the shorter earns as an excerpt of the longer if that
is more. docs/measures.md has the method and the tuning.
"""

from collections.abc import Iterable

import numpy as np

from experiment.measures.alignment import ranking
from experiment.measures.alignment.features import GAP, features_of, features_of_one
from experiment.measures.alignment.kernel import Scoring
from experiment.measures.alignment.scoring import (
    PITCH_TERMS,
    RHYTHM_TERMS,
    WHOLE,
    Candidates,
    as_excerpt,
)
from experiment.measures.measure import EachTune, Result, VectorisedMeasure
from experiment.measures.pair import Pair, check_size
from experiment.measures.tunes import Floats, Scores, Tunes
from experiment.music.melody import Melody

PARTS = {
    "whole_tune": "Alignment: how well the melodies match from end to end, in order, 0 to 1.",
    "excerpt": "Alignment: how well the standard matches a passage of the comparison, 0 to 1.",
    "pitch_match": "Alignment: whole_tune by pitch, interval and direction alone, 0 to 1.",
    "rhythm_match": "Alignment: whole_tune by note length, accent and rests alone, 0 to 1.",
    "coverage": "Alignment: how well each melody accounts for the other's notes, allowing for "
    "repeated and swapped sections, 0 to 1.",
}


class Alignment(VectorisedMeasure):
    name = "alignment"
    meaning = "Note-by-note alignment in any key and tempo, for tunes and excerpts, 0 to 1."
    parts = PARTS
    symmetric = True

    def compare(self, pair: Pair) -> Result:
        check_size(pair)
        return super().compare(pair)

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        ours, group = features_of(Tunes.of([query])), tunes.derived(Candidates)
        parts = {
            "whole_tune": group.whole(ours, WHOLE),
            "excerpt": group.excerpt(ours),
            "pitch_match": group.whole(ours, Scoring(PITCH_TERMS, GAP)),
            "rhythm_match": group.whole(ours, Scoring(RHYTHM_TERMS, GAP)),
            "coverage": group.coverage(ours),
        }
        ways = parts["excerpt"], group.excerpt(ours, of_query=False)
        excerpt = np.select([tunes.counts > len(query), tunes.counts < len(query)], ways)
        intervals = np.minimum(tunes.counts, len(query)) - 1
        return np.maximum(parts["coverage"], as_excerpt(excerpt, intervals)), parts

    def rank(self, query: Melody, tunes: Tunes, top: int) -> Floats:
        return ranking.rank(query, tunes, top)

    def search_notes(self, query: Melody, hits: Iterable[Melody]) -> list[str]:
        return ["Scores are re-ranked by the best hits, so may differ from compare's."]

    def matrix(self, tunes: Tunes, each_tune: EachTune) -> Floats:
        """Each row aligns one way only, and the other way is read from the columns."""
        group = tunes.derived(Candidates)

        def one_way(number: int) -> Floats:
            ours = features_of_one(tunes, number)
            excerpt = group.excerpt(ours, of_query=False) * (tunes.counts < tunes.counts[number])
            covered = group.covered(ours, of_query=False)
            return np.stack((covered, as_excerpt(excerpt, tunes.counts - 1)))

        covered, excerpts = each_tune(one_way).swapaxes(0, 1)
        coverage = [
            group.mutual(features_of_one(tunes, number), covered[number], covered[:, number])
            for number in range(len(tunes))
        ]
        return np.asarray(np.maximum(coverage, np.maximum(excerpts, excerpts.T)))
