"""What the alignment knows of each note. None of it depends on key, tempo or time signature."""

from typing import NamedTuple

import numpy as np

from experiment.measures.tunes import Floats, Integers, Tunes

# After the weight and the pitch, the columns of `Features.whole` and of `Features.excerpt`.
INTERVAL, DIRECTION, LENGTH, ACCENT, REST = 2, 3, 4, 5, 6
STEP, RATIO, PAUSE = 2, 3, 4

LENGTH_POWER = 0.7  # a note's weight grows with its length, so ornaments count for little
OPENING = 0.3  # the first note weighs this share more, and the last less: openings vary least
BAR_LENGTHS = (4, 6, 8, 12)  # to look for, in the tune's typical note
TICKS = 12  # in that note
RANGE = 24  # semitones either side of the mean pitch, for histograms
SHIFTS = np.array(sorted(range(-7, 8), key=abs))  # tried after lining up the mean pitches
CHUNK = 2048  # tunes at a time, to bound the memory


class Features(NamedTuple):
    whole: Floats  # a row for each note, relative to its whole tune
    excerpt: Floats  # a row for each note, relative only to the note before
    histograms: Floats  # a row for each tune


def features_of(tunes: Tunes) -> Features:
    if len(tunes) <= CHUNK:
        return _features(tunes)
    chunks = np.array_split(np.arange(len(tunes)), -(-len(tunes) // CHUNK))
    parts = [_features(tunes.take(chunk)) for chunk in chunks]
    return Features(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def likely_shifts(ours: Floats, theirs: Floats, count: int) -> Integers:
    """For each of their histograms, the transpositions of ours that overlap it most."""
    padded = np.pad(ours, RANGE)
    moved = padded[RANGE - SHIFTS[:, None] + np.arange(len(ours))]
    overlaps = np.einsum("tp,sp->ts", theirs, moved)
    if count == 1:  # spares sorting for a whole collection
        return np.asarray(SHIFTS[overlaps.argmax(axis=1, keepdims=True)])
    return SHIFTS[np.argsort(-overlaps, axis=1, kind="stable")[:, :count]]


def _features(tunes: Tunes) -> Features:
    owners, firsts, lasts = tunes.owners(), tunes.starts[:-1], tunes.starts[1:] - 1

    def mean(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, firsts) / tunes.counts, tunes.counts)

    def change(values: Floats) -> Floats:
        changes = np.diff(values, prepend=0)
        changes[firsts] = 0
        return changes

    pitch = tunes.pitch.astype(float)
    pitch -= np.floor(mean(pitch) + 0.5 + 1e-9)
    slot = np.diff(tunes.onset, append=0)  # a note lasts until the next begins
    slot[lasts] = tunes.duration[lasts]
    length = np.log2(slot)
    length -= mean(length)
    time = tunes.onset - tunes.onset[firsts][owners]
    progress = time / (time + slot)[lasts][owners]
    weight = 2 ** (LENGTH_POWER * length.clip(-2, 2)) * (1 + OPENING * (1 - 2 * progress))
    weight /= mean(weight)
    pause = (tunes.duration < 0.9 * slot).astype(float)
    rest = pause.copy()
    rest[lasts] = 1
    accent = _accents(tunes, time, slot, length)
    accent -= mean(accent)
    accent /= np.sqrt(mean(accent**2) + 0.01)

    interval = change(pitch)

    # Centring the rests makes staccato throughout nearly the same as legato throughout.
    whole = [weight, pitch, interval, np.sign(interval), length, accent, rest - mean(rest)]
    excerpt = [np.ones(len(pitch)), pitch, interval, change(length), np.roll(pause, 1)]
    width = 2 * RANGE + 1
    bins = owners * width + pitch.clip(-RANGE, RANGE).astype(int) + RANGE
    shares = (
        np.bincount(bins, weight, len(tunes) * width).reshape(-1, width) / tunes.counts[:, None]
    )
    # Whole numbers add up exactly, so a tie between two shifts always falls the same way.
    histograms = np.round(255 * np.sqrt(shares) + 1e-6).astype(np.float32)
    return Features(
        np.stack(whole, axis=1, dtype=np.float32),
        np.stack(excerpt, axis=1, dtype=np.float32),
        histograms,
    )


def _accents(tunes: Tunes, time: Floats, slot: Floats, length: Floats) -> Floats:
    """Metric weight: how long the notes are that start a whole number of bars from this one.

    Files often lack a time signature or hide a pickup, so several bar lengths are tried together.
    """
    owners, firsts = tunes.owners(), tunes.starts[:-1]
    by_length = np.argsort(owners * 128 + length)
    typical = slot[by_length[firsts + (tunes.counts - 1) // 2]][owners]
    time = time / typical
    span = (time + slot / typical)[tunes.starts[1:] - 1][owners]
    ticks = np.round(time * TICKS + 1e-6).astype(np.int64)
    stress = np.minimum(slot / typical, 3)
    accent = np.zeros(len(slot))
    for bar in BAR_LENGTHS:
        phases = owners * (bar * TICKS) + ticks % (bar * TICKS)
        accent += (np.bincount(phases, stress)[phases] - stress) / np.maximum(span / bar - 1, 1)
    return accent / len(BAR_LENGTHS)
