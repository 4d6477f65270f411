"""The passages that two melodies share: local alignment (Smith and Waterman 1981).

Melodies are compared move by move. A move is the interval from one note to the next, with the
ratio of their lengths, so key and tempo play no part. A score is about the number of moves that
are the same, less what was changed, added or left out among them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from experiment.measures.compiling import compiled
from experiment.measures.measure import Result, VectorisedMeasure
from experiment.measures.pair import Pair, check_size
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.music.melody import Melody

# What a move gains by its size in semitones. Leaps are rarer than steps, so they show more.
BY_SIZE = np.array([0.7, 1.0, 0.9, 1.1, 1.1, 1.2])
OTHER_INTERVAL = 1.2
OTHER_MODE = 0.3  # the cost where a step or a third is major in one and minor in the other
OTHER_RHYTHM = 1.0  # in full where length ratios differ threefold, and far less for swing
CHANGED_NOTE = 0.2  # for two moves that differ, but end on the same pitch
ADDED_NOTE = 0.5  # for two moves in place of one
GAP = 2.0
ALWAYS_LISTED = 6.0  # a passage's score; in shorter melodies, lower ones are listed too
MOST_LISTED = 10


class Passage(NamedTuple):
    """A passage that two melodies share."""

    score: float  # about the number of intervals that are the same
    standard: range  # of note indices, counted from 0
    comparison: range
    shift: int  # semitones from the standard to the comparison, at the passage's start
    standard_bars: tuple[int, int]  # the first and the last
    comparison_bars: tuple[int, int]


class SharedPassage(VectorisedMeasure):
    name = "passage"
    meaning = "The best passage that the melodies share, as about its number of matching intervals."
    scale = None
    symmetric = True

    def compare(self, pair: Pair) -> Result:
        check_size(pair)
        return super().compare(pair)

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        return _best(_moves(Tunes.of([query])), tunes)[:, 0], {}


def find_passages(pair: Pair, most: int = MOST_LISTED, *, weak: bool = False) -> list[Passage]:
    """Up to `most` passages, best first. None overlaps a better one in both melodies.

    Unless `weak` ones are wanted, it leaves out those that melodies so long often share by chance.
    """
    check_size(pair)
    standard, comparison = pair.standard, pair.comparison
    ours, tunes = _moves(Tunes.of([standard])), Tunes.of([comparison])
    found: list[Passage] = []
    while len(found) < most:
        taken = [(*_ends(each.standard), *_ends(each.comparison)) for each in found]
        score, *ends = _best(ours, tunes, taken)[0].tolist()
        if score <= (0 if weak else by_chance(len(standard), len(comparison))):
            break
        first, last, their_first, their_last = map(int, ends)
        found.append(
            Passage(
                score,
                range(first, last + 1),
                range(their_first, their_last + 1),
                comparison.pitches[their_first] - standard.pitches[first],
                (standard.bar_of(first), standard.bar_of(last)),
                (comparison.bar_of(their_first), comparison.bar_of(their_last)),
            )
        )
    return found


def by_chance(notes: int, other_notes: Integers | int) -> Floats:
    """The score that about 1 in 20 pairs of unrelated tunes of these lengths reaches."""
    return np.asarray(np.minimum(1 + 0.45 * np.log(notes * other_notes), ALWAYS_LISTED))


def in_bars(bars: tuple[int, int]) -> str:
    """A passage's first and last bar in words: "bar 3" or "bars 3 to 5"."""
    first, last = bars
    return f"bar {first}" if first == last else f"bars {first} to {last}"


def _ends(indices: range) -> tuple[int, int]:
    return indices[0], indices[-1]


def _moves(tunes: Tunes) -> Floats:
    """For each note: the interval into it, the ratio of the two lengths, and what a match gains.

    The ratio is taken between the times that lead up to this note and to the one before. So a
    passage's last note, whose length depends on what follows, plays no part.
    """
    intervals, firsts = tunes.intervals(), tunes.starts[:-1]
    ratios = np.roll(np.diff(np.log2(tunes.lengths()), prepend=0), 1) / np.log2(3)
    ratios[firsts] = ratios[firsts + (tunes.counts > 1)] = 0
    gains = BY_SIZE[np.minimum(np.abs(intervals), len(BY_SIZE) - 1)]
    return np.stack((intervals, ratios, gains), axis=1)


def _best(ours: Floats, tunes: Tunes, taken: Sequence[tuple[int, ...]] = ()) -> Floats:
    """For each tune: the best score, then the first and last notes in the query and in the tune."""
    blocked = np.array(taken, np.int64).reshape(-1, 4)
    return _fill(ours, tunes.derived(_moves), tunes.starts, blocked).round(4)


@compiled
def _fill(ours: Floats, all_theirs: Floats, starts: Integers, blocked: Integers) -> Floats:
    """A cell holds the best score of a passage that ends on those two notes, and where it began."""
    size, best = len(ours), np.zeros((len(starts) - 1, 5))
    scores, origins = np.zeros((3, size)), np.zeros((3, size), np.int64)
    free = np.ones(size, np.bool_)
    for tune in range(len(best)):
        theirs = all_theirs[starts[tune] : starts[tune + 1]]
        scores[0] = 0
        for j in range(1, len(theirs)):
            now, before, earlier = j % 3, (j - 1) % 3, (j - 2) % 3
            if len(blocked):
                free[:] = True
                for first, last, their_first, their_last in blocked:
                    if their_first <= j <= their_last:
                        free[first : last + 1] = False
            for i in range(1, size):
                step, their_step = ours[i, 0], theirs[j, 0]
                rhythm = OTHER_RHYTHM * min((ours[i, 1] - theirs[j, 1]) ** 2, 1)
                if step == their_step:
                    gain = ours[i, 2]
                elif abs(step - their_step) == 1 and abs(step + their_step) in (3, 7):
                    gain = -OTHER_MODE
                else:
                    gain = -OTHER_INTERVAL
                score, origin = gain, (j - 1) * size + i - 1  # a first move has no ratio
                if scores[before, i - 1] > rhythm:
                    score, origin = scores[before, i - 1] + gain - rhythm, origins[before, i - 1]
                two, their_two = step + ours[i - 1, 0], their_step + theirs[j - 1, 0]
                for allowed, row, column, cost in (
                    (i > 1 and j > 1 and two == their_two, earlier, i - 2, CHANGED_NOTE + rhythm),
                    (i > 1 and two == their_step, before, i - 2, ADDED_NOTE),
                    (j > 1 and step == their_two, earlier, i - 1, ADDED_NOTE),
                    (True, before, i, GAP),
                    (True, now, i - 1, GAP),
                ):
                    if allowed and scores[row, column] - cost > score:
                        score, origin = scores[row, column] - cost, origins[row, column]
                scores[now, i], origins[now, i] = max(score, 0.0) * free[i], origin
                if scores[now, i] > best[tune, 0] + 1e-9:
                    best[tune] = (
                        score,
                        float(origin % size),
                        float(i),
                        float(origin // size),
                        float(j),
                    )
    return best
