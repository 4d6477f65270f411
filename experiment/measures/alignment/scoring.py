"""Our own measure: the better of a whole-tune alignment and an excerpt alignment.

The whole-tune alignment compares pitches under the likeliest transpositions, with lengths and
accents relative to each tune. An excerpt is too short to show those, so its alignment compares
only each note's interval and length ratio to the note before. docs/measures.md has the tuning.
"""

import numpy as np

from experiment.measures.alignment.features import (
    ACCENT,
    DIRECTION,
    INTERVAL,
    LENGTH,
    PAUSE,
    RATIO,
    REST,
    STEP,
    Features,
    features_of,
    likely_shifts,
)
from experiment.measures.alignment.kernel import PITCH, Block, Scoring, Term, align, pack
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.melody import Melody

PITCH_TERMS = (
    Term(PITCH, 0.2),
    Term(PITCH, 0.4, 5),
    Term(INTERVAL, 0.25),
    Term(DIRECTION, 0.15, 2),
)
RHYTHM_TERMS = (Term(LENGTH, 0.4, 1.5), Term(ACCENT, 0.4, 2), Term(REST, 0.3))
GAP = 0.6
WHOLE = Scoring(PITCH_TERMS + RHYTHM_TERMS, GAP)
EXCERPT = Scoring((Term(STEP, 1.2, 2), Term(RATIO, 0.5, 0.5), Term(PAUSE, 0.1)), 0.6, 0.6)
EXCERPT_SHARE = 0.95  # a whole tune beats the same notes inside a longer one
TRANSPOSITIONS = 3
MAX_CELLS = 25_000_000  # the product of a pair's numbers of notes


def check_size(pair: Pair) -> None:
    if len(pair.standard) * len(pair.comparison) > MAX_CELLS:
        raise OutOfRange("Melodies of over 5,000 notes each are too long to align. Use passages.")


def score(query: Melody, tunes: Tunes) -> Scores:
    ours, group = features_of(Tunes.of([query])), tunes.derived(Candidates)
    found = {
        "whole_tune": group.whole(ours, WHOLE),
        "excerpt": group.excerpt(ours, EXCERPT),
        "pitch_match": group.whole(ours, Scoring(PITCH_TERMS, GAP)),
        "rhythm_match": group.whole(ours, Scoring(RHYTHM_TERMS, GAP)),
    }
    return combined(found["whole_tune"], found["excerpt"]), found


def combined(whole: Floats, excerpt: Floats) -> Floats:
    """Squaring sinks the middling excerpt scores that any long tune reaches by chance."""
    return np.maximum(whole, np.round(EXCERPT_SHARE * excerpt**2, 5))


class Candidates:
    """Some tunes, or all, packed once for aligning with any query."""

    def __init__(
        self, tunes: Tunes, numbers: Integers | None = None, transpositions: int = TRANSPOSITIONS
    ) -> None:
        numbers = np.arange(len(tunes)) if numbers is None else numbers
        theirs = tunes.derived(features_of)
        self.counts = tunes.counts[numbers]
        self.histograms = theirs.histograms[numbers]
        self.transpositions = transpositions
        self.whole_blocks = pack(tunes, theirs.whole, numbers)
        self.excerpt_blocks = pack(tunes, theirs.excerpt, numbers)

    def whole(self, ours: Features, scoring: Scoring) -> Floats:
        """The best total over the mean number of notes."""
        pitched = any(term.feature == PITCH for term in scoring.terms)
        shifts = likely_shifts(
            ours.histograms[0], self.histograms, self.transpositions if pitched else 1
        )
        totals = [align(ours.whole, self.whole_blocks, each, scoring)[0] for each in shifts.T]
        return _share(np.max(totals, axis=0) * 2 / (len(ours.whole) + self.counts))

    def excerpt(
        self, ours: Features, scoring: Scoring, blocks: list[Block] | None = None
    ) -> Floats:
        """The best total over the query's number of intervals; 0 for a tune not in `blocks`."""
        steps = ours.excerpt[1:]
        blocks = self.excerpt_blocks if blocks is None else blocks
        totals = align(steps, blocks, np.zeros(len(self.counts), int), scoring)[0]
        return _share(totals / len(steps)) if len(steps) else np.zeros(len(self.counts))


def _share(values: Floats) -> Floats:
    """From 0 to 1, without the noise of single precision."""
    return np.round(np.nan_to_num(values).clip(0, 1), 5)
