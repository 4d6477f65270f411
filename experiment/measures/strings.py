"""Melodies as strings of symbols, for edit distances."""

from itertools import pairwise

import numpy as np

from experiment.measures.tunes import Floats, Integers


def as_strings(symbols: Integers, starts: Integers, skip: int = 0) -> list[str]:
    """Cut small whole numbers into one string for each tune, leaving out the first `skip`."""
    text = (symbols + 1000).astype("<u4").tobytes().decode("utf-32-le")
    return [text[start + skip : end] for start, end in pairwise(starts.tolist())]


def edit_similarity(ours: list[str], theirs: list[str]) -> Floats:
    """For each of their strings, 1 minus its Levenshtein distance over the longer length.

    `ours` holds alternatives, such as transpositions, and the best of them counts.
    """
    from rapidfuzz.distance.Levenshtein import normalized_similarity
    from rapidfuzz.process import cdist

    return np.asarray(cdist(ours, theirs, scorer=normalized_similarity, dtype=np.float64).max(0))
