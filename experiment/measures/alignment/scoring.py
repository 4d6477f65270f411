"""The alignment's costs, and how its alignments make one similarity.

The whole-tune alignments compare pitches under the likeliest transpositions, with lengths and
accents relative to each tune. An excerpt is too short to show those, so its alignment compares
only each note's interval and length ratio to the note before. docs/measures.md has the tuning.
"""

from functools import cached_property

import numpy as np

from experiment.measures.alignment.coverage import Rules, cover
from experiment.measures.alignment.features import (
    ACCENT,
    DIRECTION,
    GAP,
    INTERVAL,
    LENGTH,
    NEXT_DIRECTION,
    NEXT_RATIO,
    PAUSE,
    RATIO,
    REST,
    STEP,
    Features,
    features_of,
    likely_shifts,
    pitch_overlaps,
)
from experiment.measures.alignment.kernel import PITCH, Block, Scoring, Term, align, pack
from experiment.measures.tunes import Floats, Integers, Tunes

# Model files name the parts that these costs give, so they must not change.
PITCH_TERMS = (
    Term(PITCH, 0.2),
    Term(PITCH, 0.4, 5),
    Term(INTERVAL, 0.25),
    Term(DIRECTION, 0.15, 2),
)
RHYTHM_TERMS = (Term(LENGTH, 0.4, 1.5), Term(ACCENT, 0.4, 2), Term(REST, 0.3))
WHOLE = Scoring(PITCH_TERMS + RHYTHM_TERMS, GAP)
EXCERPT = Scoring((Term(STEP, 1.2, 2), Term(RATIO, 0.5, 0.5), Term(PAUSE, 0.1)), 0.6, 0.6)
IN_ONE_PASSAGE = Rules(EXCERPT.terms, late_start=0, jump=1e9)
TRANSPOSITIONS = 3

_COVERAGE_TERMS = (
    Term(PITCH, 0.2),
    Term(PITCH, 0.3, 5),
    Term(INTERVAL, 0.15),
    Term(DIRECTION, 0.2, 2),
    Term(NEXT_DIRECTION, 0.2, 2),
    Term(LENGTH, 0.2, 1.5),
    Term(NEXT_RATIO, 0.15),
    Term(ACCENT, 0.25, 2),
    Term(REST, 0.2),
)
COVERAGE = Rules(_COVERAGE_TERMS, late_start=1.5, jump=3)
COVERAGE_TRANSPOSITIONS = 2
BETTER_COVERED = 0.25  # the weight of the better covered melody; the other has the rest
MOTION = 0.3  # the cost of having wholly different shares of falls, repeats and rises
PLAIN, VARIED = (
    1.2,
    0.14,
)  # the weight of differences between plain tunes, and its fall with variety

EXCERPT_SHARE = 0.95  # a whole tune beats the same notes inside a longer one
CONVINCING = 6  # intervals: a shorter excerpt turns up by chance, so it earns less


class Candidates:
    """Some tunes of a collection, or all, packed once for aligning with any query."""

    def __init__(self, tunes: Tunes, numbers: Integers | None = None) -> None:
        self._tunes, self._features = tunes, tunes.derived(features_of)
        self._numbers = np.arange(len(tunes)) if numbers is None else numbers
        self.counts = tunes.counts[self._numbers]
        self._histograms = self._features.histograms[self._numbers]
        self.motion = self._features.motion[self._numbers]
        self.variety = self._features.variety[self._numbers]

    @cached_property
    def _whole_blocks(self) -> list[Block]:
        return pack(self._tunes, self._features.whole, self._numbers)

    @cached_property
    def _excerpt_blocks(self) -> list[Block]:
        return pack(self._tunes, self._features.excerpt, self._numbers)

    def whole(
        self, ours: Features, scoring: Scoring, transpositions: int = TRANSPOSITIONS
    ) -> Floats:
        """The best total of an alignment from end to end, over the mean number of notes."""
        pitched = any(term.feature == PITCH for term in scoring.terms)
        overlaps = pitch_overlaps(ours.histograms[0], self._histograms)
        shifts = likely_shifts(overlaps, transpositions if pitched else 1)
        totals = [align(ours.whole, self._whole_blocks, each, scoring)[0] for each in shifts.T]
        return _share(np.max(totals, axis=0) * 2 / (len(ours.whole) + self.counts))

    def excerpt(self, ours: Features, *, of_query: bool = True) -> Floats:
        """How well the query matches a passage of each tune, or else each tune one of the query."""
        shifts = np.zeros((1, len(self.counts)), int)
        totals = cover(
            ours.excerpt, self._excerpt_blocks, shifts, IN_ONE_PASSAGE, of_query=of_query
        )
        notes = len(ours.excerpt) if of_query else self.counts
        return _share(totals / np.maximum(notes - 1, 1))

    def quick_excerpt(self, ours: Features, scoring: Scoring) -> Floats:
        """A faster estimate of `excerpt`, which passes over tunes much shorter than the query."""
        steps = ours.excerpt[1:]
        blocks = [block for block in self._excerpt_blocks if block.counts[0] > len(steps)]
        totals = align(steps, blocks, np.zeros(len(self.counts), int), scoring)[0]
        return _share(totals / max(len(steps), 1))

    def covered(self, ours: Features, *, of_query: bool) -> Floats:
        """How well each tune accounts for the query's notes, or else the query for each tune's."""
        overlaps = pitch_overlaps(ours.histograms[0], self._histograms)
        shifts = likely_shifts(overlaps, COVERAGE_TRANSPOSITIONS, mirrored=not of_query).T
        totals = cover(ours.whole, self._whole_blocks, shifts, COVERAGE, of_query=of_query)
        return totals / (len(ours.whole) if of_query else self.counts)

    def coverage(self, ours: Features) -> Floats:
        """How well the query and each tune account for one another, from 0 to 1."""
        one, other = (self.covered(ours, of_query=side) for side in (True, False))
        return self.mutual(ours, one, other)

    def mutual(self, ours: Features, one: Floats, other: Floats) -> Floats:
        """The coverage, given what `covered` gives for either side."""
        low, high = np.minimum(one, other), np.maximum(one, other)
        motion = 1 - (self.motion * ours.motion[0]).sum(axis=1)
        shortfall = 1 - low - BETTER_COVERED * (high - low) + MOTION * motion
        # Plain tunes agree by chance, so their differences count for more.
        return _share(1 - shortfall * (PLAIN - VARIED * (self.variety + ours.variety[0])))


def as_excerpt(excerpt: Floats, intervals: Integers | int = CONVINCING) -> Floats:
    """The similarity that a melody of so many intervals earns as an excerpt of a longer one.

    Squaring sinks the middling scores that any long tune reaches by chance.
    """
    share: Floats = EXCERPT_SHARE * np.minimum(intervals / CONVINCING, 1)
    return np.round(share * excerpt**2, 5)


def _share(values: Floats) -> Floats:
    """From 0 to 1, without the noise of single precision. NaN becomes 0."""
    return np.round(np.fmin(np.fmax(values, 0), 1), 5)
