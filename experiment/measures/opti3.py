"""The hybrid measure opti3 of Müllensiefen and Frieler (2004), and its three parts.

It follows melsim 0.12.1, except that rhythm is classed in each melody's own beat, and that faults
in finding each bar's key are mended. docs/measures.md lists the departures.
"""

from typing import NamedTuple

import numpy as np

from experiment.measures.beat import beats_of
from experiment.measures.measure import VectorisedMeasure
from experiment.measures.strings import as_strings, edit_similarity
from experiment.measures.tunes import Floats, Integers, Scores, Tunes
from experiment.measures.ukkonen import Ukkonen
from experiment.music.key import PROFILES
from experiment.music.melody import Melody

PARTS = {
    "ngrukkon": "Opti3: shared runs of three intervals, 0 to 1. The same as ukkonen.",
    "rhytfuzz": "Opti3: edit distance on five classes of note length, 0 to 1.",
    "harmcore": "Opti3: edit distance on the key that each bar implies, 0 to 1.",
}
WEIGHTS = {"ngrukkon": 0.505, "rhytfuzz": 0.417, "harmcore": 0.24}
INTERCEPT = -0.146
LENGTH_CLASSES = (0.45, 0.9, 1.8, 3.3)  # the bounds between them, in beats
EARLY = 0.12  # quarter notes: a note played this early still belongs to the next bar

_KEY_PROFILES = np.array([np.roll(p, tonic) for p in PROFILES.values() for tonic in range(12)])
_KEY_PROFILES -= _KEY_PROFILES.mean(axis=1, keepdims=True)
_KEY_PROFILES /= _KEY_PROFILES.std(axis=1, keepdims=True)


class Opti3(VectorisedMeasure):
    name = "opti3"
    meaning = "A blend of intervals, rhythm and harmony, 0 to 1 (Müllensiefen and Frieler 2004)."
    parts = PARTS
    symmetric = True
    limits = Ukkonen.limits

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        packed = Tunes.of([query])
        parts = {
            "ngrukkon": Ukkonen().score(query, tunes)[0],
            "rhytfuzz": _rhythm_similarity(_rhythms(packed), tunes.derived(_rhythms)),
            "harmcore": _harmony_similarity(packed, tunes),
        }
        blend = INTERCEPT + sum(WEIGHTS[name] * values for name, values in parts.items())
        return np.clip(blend, 0, 1).round(12), parts


class _Rhythms(NamedTuple):
    """Each tune's classes of note length, in its beat and in a beat twice as long."""

    in_beats: list[str]
    in_double_beats: list[str]


def _rhythm_similarity(ours: _Rhythms, theirs: _Rhythms) -> Floats:
    """Two like melodies can get beats a factor of 2 apart, so either's may be doubled."""
    return np.maximum(
        edit_similarity(ours.in_beats + ours.in_double_beats, theirs.in_beats),
        edit_similarity(ours.in_beats, theirs.in_double_beats),
    )


def _rhythms(tunes: Tunes) -> _Rhythms:
    times = beats_of(tunes)  # in each tune's commonest note length
    # The beat is that length, doubled or halved until it is nearest to the mean length.
    means = times[tunes.starts[1:] - 1] / np.maximum(tunes.counts - 1, 1)
    beats = 2 ** np.log2(np.where(tunes.counts > 1, means, 1)).round(9).round()
    lengths = (np.diff(times, prepend=0) / np.repeat(beats, tunes.counts)).round(9)
    classes = (np.searchsorted(LENGTH_CLASSES, each) for each in (lengths, lengths / 2))
    return _Rhythms(*(as_strings(each, tunes.starts, skip=1) for each in classes))


def _harmony_similarity(query: Tunes, tunes: Tunes) -> Floats:
    keys, starts = _keys_of_bars(query)
    transposed = (keys // 12 * 12 + (keys + np.arange(12)[:, None]) % 12).ravel()
    ours = as_strings(transposed, starts[-1] * np.arange(13))
    return edit_similarity(ours, tunes.derived(_harmonies))


def _harmonies(tunes: Tunes) -> list[str]:
    return as_strings(*_keys_of_bars(tunes))


def _keys_of_bars(tunes: Tunes) -> tuple[Integers, Integers]:
    """The key of each bar with a note (0 to 11 major, then minor), and each tune's first bar."""
    bar_lengths = np.repeat(4 * tunes.metres[:, 0] / tunes.metres[:, 1], tunes.counts)
    begins_bar = np.diff((tunes.onset + EARLY) // bar_lengths, prepend=-1) != 0
    begins_bar[tunes.starts[:-1]] = True
    bars, roots = np.cumsum(begins_bar) - 1, tunes.pitch[begins_bar].astype(int)
    # Counting from a bar's first note makes a tie fall the same way in every transposition.
    bins = 12 * bars + (tunes.pitch - roots[bars]) % 12
    heard = np.bincount(bins, None, 12 * len(roots)).reshape(-1, 12)
    mode, tonic = np.divmod((heard @ _KEY_PROFILES.T).round(9).argmax(axis=1), 12)
    return 12 * mode + (tonic + roots) % 12, np.append(bars[tunes.starts[:-1]], len(roots))
