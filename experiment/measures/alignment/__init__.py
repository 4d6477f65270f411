"""Our own measure: the better of a whole-tune alignment and an excerpt alignment.

docs/measures.md has the method and the tuning.
"""

from experiment.measures.alignment import ranking, scoring
from experiment.measures.measure import Result, VectorisedMeasure
from experiment.measures.pair import Pair
from experiment.measures.tunes import Floats, Scores, Tunes
from experiment.music.key import Key
from experiment.music.melody import Melody

PARTS = {
    "whole_tune": "Alignment: how well the melodies match from end to end, 0 to 1.",
    "excerpt": "Alignment: how well the standard matches a passage of the comparison, 0 to 1.",
    "pitch_match": "Alignment: whole_tune by pitch, interval and direction alone, 0 to 1.",
    "rhythm_match": "Alignment: whole_tune by note length, accent and rests alone, 0 to 1.",
}


class Alignment(VectorisedMeasure):
    name = "alignment"
    meaning = "Note-by-note alignment in any key and tempo, for tunes and excerpts, 0 to 1."
    parts = PARTS
    search_note = "Scores are re-ranked by the best hits, so may differ from compare's."

    def compare(self, pair: Pair) -> Result:
        scoring.check_size(pair)
        return super().compare(pair)

    def score(self, query: Melody, key: Key | None, tunes: Tunes) -> Scores:
        return scoring.score(query, tunes)

    def rank(self, query: Melody, key: Key | None, tunes: Tunes, top: int) -> Floats:
        return ranking.rank(query, tunes, top)
