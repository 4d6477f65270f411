"""Which notes of two melodies belong together, and which differ."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from experiment.measures.alignment.features import features_of, likely_shifts, pitch_overlaps
from experiment.measures.alignment.kernel import align, pack, trace
from experiment.measures.alignment.scoring import (
    EXCERPT,
    TRANSPOSITIONS,
    WHOLE,
    Candidates,
    as_excerpt,
)
from experiment.measures.changes import Changes
from experiment.measures.pair import OutOfRange, Pair, check_size
from experiment.measures.tunes import Floats, Tunes
from experiment.music.melody import Melody

SAME_LENGTH = 0.15  # as a power of 2: lengths within 11% are the same


class _Fields(NamedTuple):
    pairs: tuple[tuple[int, int], ...]  # a note of the standard, and its partner in the comparison
    shift: int  # semitones from the standard to the comparison
    standard_differs: tuple[int, ...]
    comparison_differs: tuple[int, ...]


class Matching(_Fields):
    """Notes are counted from 0. One differs if it has no partner, or another pitch or length.

    Pitches are compared after allowing for `shift`, and lengths after allowing for `stretch`,
    which is 2 if the comparison is written in notes twice as long.
    """

    stretch = 1.0


def match_notes(pair: Pair) -> Matching:
    """A variant in the standard's rhythm is matched note for note; anything else is aligned."""
    old, new = pair.standard.pitches, pair.comparison.pitches
    if _is_variant(pair):
        pairs, shift = [(place, place) for place in range(len(old))], pair.shift
    else:
        check_size(pair)
        pairs = _aligned(pair.standard, pair.comparison)
        moves = Counter(new[j] - old[i] for i, j in pairs)
        shift = moves.most_common(1)[0][0] if pairs else pair.shift
    old_lengths, new_lengths = _lengths(pair.standard), _lengths(pair.comparison)
    stretches = [new_lengths[j] - old_lengths[i] for i, j in pairs]
    stretch = _usual([float(each[0]) for each in stretches])
    alike = []
    for (i, j), (sounding, until_next) in zip(pairs, stretches, strict=True):
        is_last = i + 1 == len(old) or j + 1 == len(new)  # so nothing shows the rest after it
        lengths = [sounding] if is_last else [sounding, until_next]
        if new[j] - old[i] == shift and all(abs(n - stretch) < SAME_LENGTH for n in lengths):
            alike.append((i, j))
    matching = Matching(
        tuple(pairs),
        shift,
        tuple(sorted(set(range(len(old))) - {i for i, _ in alike})),
        tuple(sorted(set(range(len(new))) - {j for _, j in alike})),
    )
    matching.stretch = round(2**stretch, 3)
    return matching


def _is_variant(pair: Pair) -> bool:
    with suppress(OutOfRange):
        return pair.variant_shift is not None and bool(Changes(pair))
    return False


def _lengths(melody: Melody) -> Floats:
    """For each note, the logarithms of its duration and of the time until the next."""
    packed = Tunes.of([melody])
    return np.log2([packed.duration, packed.lengths()]).T


def _usual(stretches: list[float]) -> float:
    """The median. Of two middle values, it is the one nearer to no stretch."""
    ordered = sorted(stretches or [0.0])
    return min(ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2], key=abs)


def _aligned(standard: Melody, comparison: Melody) -> list[tuple[int, int]]:
    """The notes that go together, from end to end or as an excerpt, whichever fits better."""
    if len(standard) > len(comparison):
        return [(i, j) for j, i in _aligned(comparison, standard)]
    packed = Tunes.of([comparison])
    ours, theirs = features_of(Tunes.of([standard])), packed.derived(features_of)
    group = Candidates(packed)
    if as_excerpt(group.excerpt(ours))[0] > group.whole(ours, WHOLE)[0]:
        # An excerpt is aligned by its intervals, and each of those joins two notes.
        steps = trace(ours.excerpt[1:], theirs.excerpt, 0, EXCERPT)
        first = [(i, j - 1) for i, j in steps[:1] if j]
        return first + [(i + 1, j) for i, j in steps]
    shifts = likely_shifts(pitch_overlaps(ours.histograms[0], theirs.histograms), TRANSPOSITIONS)[0]
    blocks = pack(packed, theirs.whole, np.zeros(len(shifts), int))
    best = shifts[align(ours.whole, blocks, shifts, WHOLE)[0].argmax()]
    return trace(ours.whole, theirs.whole, best, WHOLE)
