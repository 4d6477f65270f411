"""Which notes of two melodies belong together, and which differ."""

from collections import Counter
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import numpy as np

from experiment.measures.alignment import Alignment, scoring
from experiment.measures.alignment.features import features_of, likely_shifts
from experiment.measures.alignment.kernel import align, pack, trace
from experiment.measures.changes import Changes, inter_onset_intervals
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.tunes import Tunes
from experiment.music.melody import Melody

SAME_LENGTH = 0.2  # octaves of tempo: about 15%


class Matching(NamedTuple):
    """Notes are counted from 0. One differs if it has no partner, or another pitch or length."""

    pairs: tuple[tuple[int, int], ...]  # a note of the standard, and its partner in the comparison
    shift: int  # semitones from the standard to the comparison
    standard_differs: tuple[int, ...]
    comparison_differs: tuple[int, ...]


def match_notes(pair: Pair) -> Matching:
    """A variant in the standard's rhythm is matched note for note; anything else is aligned."""
    if pair.variant_shift is not None:
        with suppress(OutOfRange):
            changed = tuple(Changes(pair).places)
            in_turn = tuple((place, place) for place in range(len(pair.standard)))
            return Matching(in_turn, pair.shift, changed, changed)
    pairs = _aligned(pair)
    old, new = pair.standard.pitches, pair.comparison.pitches
    moves = Counter(new[j] - old[i] for i, j in pairs)
    shift = moves.most_common(1)[0][0] if pairs else pair.shift
    old_lengths, new_lengths = _lengths(pair.standard), _lengths(pair.comparison)
    stretches = [new_lengths[j] - old_lengths[i] for i, j in pairs]
    tempo = median(stretches or [0])
    alike = [
        (i, j)
        for (i, j), stretch in zip(pairs, stretches, strict=True)
        if new[j] - old[i] == shift
        and (abs(stretch - tempo) < SAME_LENGTH or i + 1 == len(old) or j + 1 == len(new))
    ]
    return Matching(
        tuple(pairs),
        shift,
        tuple(sorted(set(range(len(old))) - {i for i, _ in alike})),
        tuple(sorted(set(range(len(new))) - {j for _, j in alike})),
    )


def _lengths(melody: Melody) -> list[float]:
    lengths: list[float] = np.log2([*inter_onset_intervals(melody), 1]).tolist()
    return lengths


def _aligned(pair: Pair) -> list[tuple[int, int]]:
    """The notes that the better of the measure's two alignments puts together."""
    similarity, parts = Alignment().compare(pair)
    comparison = Tunes.of([pair.comparison])
    ours, theirs = features_of(Tunes.of([pair.standard])), features_of(comparison)
    if similarity > parts["whole_tune"]:
        # An excerpt is aligned by its intervals, and each of those joins two notes.
        steps = trace(ours.excerpt[1:], theirs.excerpt, 0, scoring.EXCERPT)
        first = [(i, j - 1) for i, j in steps[:1] if j]
        return first + [(i + 1, j) for i, j in steps]
    shifts = likely_shifts(ours.histograms[0], theirs.histograms, scoring.TRANSPOSITIONS)[0]
    blocks = pack(comparison, theirs.whole, np.zeros(len(shifts), int))
    best = shifts[align(ours.whole, blocks, shifts, scoring.WHOLE)[0].argmax()]
    return trace(ours.whole, theirs.whole, best, scoring.WHOLE)
