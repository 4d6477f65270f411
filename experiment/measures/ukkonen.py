"""Ukkonen's (1992) measure on interval trigrams: `ngrukkon` of Müllensiefen and Frieler (2004).

A trigram is three intervals in a row. The similarity is 1 minus the summed differences between the
two melodies' counts of each trigram, over the number of trigrams in both. Rhythm plays no part.
"""

from typing import NamedTuple

import numpy as np

from experiment.measures.measure import VectorisedMeasure
from experiment.measures.tunes import Integers, Scores, Tunes, runs
from experiment.music.melody import Melody

NOTES = 4  # in a trigram
_BASE = 1024  # more than there are different intervals


class Ukkonen(VectorisedMeasure):
    name = "ukkonen"
    meaning = "Shared runs of three intervals, in any order, 0 to 1 (Ukkonen 1992)."
    symmetric = True
    limits = f"Each melody needs at least {NOTES} notes, to have three intervals in a row."

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        ours, theirs = _trigrams(Tunes.of([query])), tunes.derived(_trigrams)
        firsts = theirs.codes.searchsorted(ours.codes)
        holders = theirs.codes.searchsorted(ours.codes, "right") - firsts
        rows = runs(firsts, holders)
        in_both = np.minimum(theirs.counts[rows], np.repeat(ours.counts, holders))
        shared = np.bincount(theirs.owners[rows], in_both, len(tunes))
        total = len(query) + tunes.counts - 2 * (NOTES - 1)
        return 2 * shared / np.where(
            np.minimum(len(query), tunes.counts) < NOTES, np.nan, total
        ), {}


class _Trigrams(NamedTuple):
    """How often each tune has each trigram, in the order of the trigrams' codes."""

    codes: Integers
    owners: Integers
    counts: Integers


def _trigrams(tunes: Tunes) -> _Trigrams:
    intervals = tunes.intervals() % _BASE
    ends = runs(tunes.starts[:-1] + NOTES - 1, np.maximum(tunes.counts - NOTES + 1, 0))
    codes = (intervals[ends - 2] * _BASE + intervals[ends - 1]) * _BASE + intervals[ends]
    kinds, counts = np.unique(codes * len(tunes) + tunes.owners()[ends], return_counts=True)
    return _Trigrams(kinds // len(tunes), kinds % len(tunes), counts)
