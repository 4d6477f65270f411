"""What the alignment knows of each note. None of it depends on key, tempo or time signature."""

from typing import NamedTuple

import numpy as np

from experiment.measures.tunes import Floats, Integers, Tunes

# After the weight and the pitch, the columns of `Features.whole` and of `Features.excerpt`.
SKIP, INTERVAL, DIRECTION, LENGTH, ACCENT, REST, NEXT_DIRECTION, NEXT_RATIO = range(2, 10)
STEP, RATIO, PAUSE = range(3, 6)  # these too follow SKIP

GAP = 0.6  # the cost of leaving a note out, times its weight
REPEATED_GAP = 0.3  # less for a repeated pitch, as other words split a note or join two
LENGTH_POWER = 0.7  # a note's weight grows with its length, so ornaments count for little
OPENING = 0.3  # the first note weighs this share more, and the last less: openings vary least
BAR_LENGTHS = (4, 6, 8, 12)  # to look for, in the tune's typical note
TICKS = 12  # in that note
RANGE = 24  # semitones either side of the mean pitch, for histograms
SHIFTS = np.array(sorted(range(-7, 8), key=abs))  # tried after lining up the mean pitches
_OPPOSITES = [list(SHIFTS).index(-shift) for shift in SHIFTS]
CHUNK = 2048  # tunes at a time, to bound the memory


class Features(NamedTuple):
    whole: Floats  # a row for each note, relative to its whole tune
    excerpt: Floats  # a row for each note, relative only to the note before
    histograms: Floats  # of pitches; this and the rest have a row for each tune
    motion: Floats  # the square roots of the shares of falls, repeats and rises
    variety: Floats  # the spread of its pitches plus that of its lengths, each from 0 to 1


def features_of(tunes: Tunes) -> Features:
    """What the alignment needs to know of every note and tune."""
    if len(tunes) <= CHUNK:
        return _features(tunes)
    chunks = np.array_split(np.arange(len(tunes)), -(-len(tunes) // CHUNK))
    parts = [_features(tunes.take(chunk)) for chunk in chunks]
    return Features(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def features_of_one(tunes: Tunes, number: int) -> Features:
    """The features of one tune, cut from those of its collection."""
    whole, excerpt, *of_tunes = tunes.derived(features_of)
    notes = tunes.span(number)
    return Features(whole[notes], excerpt[notes], *(each[number : number + 1] for each in of_tunes))


def pitch_overlaps(ours: Floats, theirs: Floats) -> Floats:
    """For each of their histograms, how much ours overlaps it under each of SHIFTS."""
    padded = np.concatenate((np.zeros(RANGE, np.float32), ours, np.zeros(RANGE, np.float32)))
    moved = padded[RANGE - SHIFTS[:, None] + np.arange(len(ours))]
    return np.asarray(np.einsum("tp,sp->ts", theirs, moved))


def likely_shifts(overlaps: Floats, count: int, *, mirrored: bool = False) -> Integers:
    """For each tune, the `count` transpositions of the query that overlap it most.

    A tie goes to the smaller and then the lower. If `mirrored`, it goes to the higher, as it would
    if the tune were the query.
    """
    shifts, overlaps = (-SHIFTS, overlaps[:, _OPPOSITES]) if mirrored else (SHIFTS, overlaps)
    if count == 1:  # spares sorting for a whole collection
        return np.asarray(shifts[overlaps.argmax(axis=1, keepdims=True)])
    return shifts[np.argsort(-overlaps, axis=1, kind="stable")[:, :count]]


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
    slot, time = tunes.lengths(), tunes.times()
    length = np.log2(slot)
    length -= mean(length)
    progress = time / (time + slot)[lasts][owners]
    weight = 2 ** (LENGTH_POWER * length.clip(-2, 2)) * (1 + OPENING * (1 - 2 * progress))
    weight /= mean(weight)
    pause = (tunes.duration < 0.9 * slot).astype(float)
    rest = pause.copy()
    rest[lasts] = 1
    accent = _accents(tunes, time, slot, length)
    accent -= mean(accent)
    accent /= np.sqrt(mean(accent**2) + 0.01)

    interval, ratio = change(pitch), change(length)
    direction = np.sign(interval)
    follows = np.ones(len(pitch), bool)
    follows[firsts] = False
    skip = weight * np.where(follows & (interval == 0), REPEATED_GAP, GAP)
    rest -= mean(rest)  # this makes staccato throughout nearly the same as legato throughout
    onwards = [np.append(each[1:], 0) for each in (direction, ratio)]
    whole = [weight, pitch, skip, interval, direction, length, accent, rest, *onwards]
    excerpt = [follows, pitch, GAP * follows, interval, ratio, np.roll(pause, 1)]

    moves = np.bincount(3 * owners + direction.astype(int) + 1, follows, 3 * len(tunes))
    moves = moves.reshape(-1, 3) + np.outer(tunes.counts == 1, (0, 1, 0))
    spread = np.minimum(np.abs(pitch) / 5, 1) + np.minimum(np.abs(length) / 1.5, 1)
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
        np.sqrt(moves / moves.sum(axis=1, keepdims=True)),
        mean(spread)[firsts],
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
