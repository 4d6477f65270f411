"""The written rhythm behind a player's onsets.

A reading gives each onset a place on a grid of 24 to the quarter note. Its cost is how unusual
that rhythm is, plus how far the onsets lie from where a Kalman filter of the beat expects them
(Cemgil and Kappen 2003). A beam search finds the cheapest reading twice: as played to the file's
click, and as played at a tempo of the player's own.
"""

from functools import cache
from itertools import pairwise, product
from math import gcd, lcm, log, log2
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiment.music.piece import Rhythm

GRID = 24  # places in a quarter note
# Costs are negative log probabilities. First, that of dividing a quarter note into so many parts.
DIVISION_COSTS = {1: 0.0, 2: 0.7, 4: 2.6, 3: 4.6, 6: 8.0, 8: 8.0, 12: 13.0, 24: 18.0}
SYNCOPATION_COST = 2.5  # for a beat whose first note is off the beat
UNFINISHED_COST = 2.5  # for a beat that stops after its first third or quarter
CHANGE_COST = 0.5  # for a note that is not as long as the one before
SLIP_COST = 6.0  # for an onset that is four times as far off as usual
JITTERS = (0.015, 0.035, 0.065)  # quarter notes: the players' precisions that are tried
DRIFTS = (0.0, 0.015)  # the relative changes of tempo in a quarter note that are tried
STRETCHES = np.geomspace(0.6, 1.7, 15)  # the file's quarter notes in one of the player's
BEAM = 60  # readings kept for the click, and four times as many for a free tempo
CLICK_ADVANTAGE = 0.35  # for each note: simpler rhythms at another tempo are no reason to leave it
UNSURE_COST = 2.2  # a mean cost of rhythm above this, or jitter above the next, gets a warning
UNSURE_JITTER = 0.07

Floats = NDArray[np.floating[Any]]


class _Reading(NamedTuple):
    places: list[int]
    cost: float
    rhythm_cost: float
    jitter: float  # the typical distance of an onset from its place, in quarter notes


def transcribe(times: list[float]) -> tuple[list[float], float, Rhythm]:
    """Written onsets, the file's quarter notes in each written one, and the words to say of it."""
    reading = click = _search(times, _to_click(times[0]), BEAM)
    if len(times) >= 5 and not _is_sure(click, 0.7):
        free = _search(times, _at_own_tempo(times[0]), 4 * BEAM)
        if free.cost < click.cost - CLICK_ADVANTAGE * len(times):
            reading = free
    onsets, stretch = [place / GRID for place in reading.places], 1.0
    if reading is click:
        remark = "The notes were played, so each was moved to its place in the file's beat."
    else:
        onsets, stretch = _in_usual_values(onsets, times)
        remark = (
            f"The notes were played at {1 / stretch:.0%} of the file's tempo, so the beat was "
            "found from them. Check the note values, and state the pickup if there is one."
        )
    warning = "The playing is too free to be sure of its rhythm. Check the note lengths."
    warnings = () if _is_sure(reading) else (warning,)
    return onsets, stretch, Rhythm([], (remark,), warnings, follows_bars=reading is click)


def _is_sure(reading: _Reading, margin: float = 1.0) -> bool:
    usual = reading.rhythm_cost <= margin * UNSURE_COST * len(reading.places)
    return usual and reading.jitter <= margin * UNSURE_JITTER


def _in_usual_values(onsets: list[float], times: list[float]) -> tuple[list[float], float]:
    """Doubled or halved note values fit as well, so take usual ones near the file's tempo."""
    stretch = (times[-1] - times[0]) / (onsets[-1] - onsets[0])
    typical = median(later - onset for onset, later in pairwise(onsets))
    factor = min(
        (0.5, 1, 2),
        key=lambda f: (log2(stretch / f) / 0.4) ** 2 + (log2(typical * f / 0.7) / 0.9) ** 2,
    )
    lead = onsets[0] * factor % 1  # where the bar begins is unknown
    return [lead + (onset - onsets[0]) * factor for onset in onsets], stretch / factor


# A reading under way is a column of these: its last place and step, its costs, its player, and
# the Kalman filter's estimate of the last onset's time and of the stretch, with their covariance.
PLACE, STEP, COST, RHYTHM, PLAYER, NOISE, DRIFT, TIME, STRETCH, VAR_T, COV, VAR_S = range(12)


def _to_click(first: float) -> Floats:
    """The readings of the first onset by a player who follows the click, perhaps with a lag."""
    lag = 0.05**2
    columns = []
    for player, jitter in enumerate(JITTERS):
        for place in range(max(0, round(first * GRID) - 5), round(first * GRID) + 6):
            error, noise = first - place / GRID, jitter**2
            rhythm, gain = _place_cost(place), lag / (lag + noise)
            cost = rhythm + error**2 / (lag + noise) / 2
            time = place / GRID + gain * error
            columns.append((place, 0, cost, rhythm, player, noise, 0, time, 1, gain * noise, 0, 0))
    return np.array(columns).T


def _at_own_tempo(first: float) -> Floats:
    """The readings of the first onset by a player with a tempo and a first beat of their own."""
    columns = []
    for player, (jitter, drift) in enumerate(product(JITTERS, DRIFTS)):
        for stretch, place in product(STRETCHES, (0, 12, 18, 6, 8, 16)):
            rhythm, noise = _place_cost(place), jitter**2
            cost = rhythm + 3 + (drift > 0) + (log2(stretch) / 0.5) ** 2 / 2
            tempo = (first, stretch, noise, 0, (0.04 * stretch) ** 2)
            columns.append((place, 0, cost, rhythm, player, noise, drift**2, *tempo))
    return np.array(columns).T


def _search(times: list[float], beam: Floats, width: int) -> _Reading:
    history: list[tuple[NDArray[np.intp], Floats, Floats]]
    history = [(np.arange(beam.shape[1]), beam[PLACE].copy(), np.zeros(beam.shape[1]))]
    for time in times[1:]:
        parents, beam, errors = _extended(beam, time, width)
        history.append((parents, beam[PLACE].copy(), errors))
    column = int(beam[COST].argmin())
    cost, rhythm_cost = beam[COST, column], beam[RHYTHM, column]
    places, squares = [], 0.0
    for parents, all_places, errors in reversed(history):
        places.append(int(all_places[column]))
        squares += errors[column] ** 2
        column = parents[column]
    return _Reading(places[::-1], cost, rhythm_cost, (squares / len(times)) ** 0.5)


def _extended(beam: Floats, time: float, width: int) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The cheapest readings with one more onset, the columns they came from, and their errors."""
    place, step, cost, _, _, noise, drift, last, stretch, var_t, cov, var_s = beam[:, :, None]
    steps = np.maximum(np.rint((time - last) / stretch * GRID) + np.arange(-6, 7), 1)
    beats = steps / GRID
    var_s = var_s + drift * beats * stretch**2
    var_t, cov = var_t + beats * (2 * cov + beats * var_s), cov + beats * var_s
    error, variance = time - last - beats * stretch, var_t + noise
    squared = error**2 / variance / 2
    slipped = squared > SLIP_COST + squared / 16
    ahead = place % GRID + steps
    rhythm = _step_costs()[
        (place % GRID).astype(int), np.where(ahead < GRID, ahead, GRID + ahead % GRID).astype(int)
    ]
    rhythm = rhythm + CHANGE_COST * (steps != step)
    total = cost + rhythm + np.log(variance) / 2 + np.minimum(squared, SLIP_COST + squared / 16)

    best = np.argsort(total, axis=None)[: 3 * width]
    parents = best // steps.shape[1]
    new = beam[:, parents]
    steps, total, rhythm, error, variance, slipped, var_t, cov, var_s = (
        values.ravel()[best]
        for values in (steps, total, rhythm, error, variance, slipped, var_t, cov, var_s)
    )
    variance = np.where(slipped, 16 * variance, variance)
    new[PLACE] += steps
    new[STEP], new[COST] = steps, total
    new[RHYTHM] += rhythm
    new[TIME] = time - error + error * var_t / variance
    new[STRETCH] = np.clip(new[STRETCH] + error * cov / variance, 0.3, 3)
    new[VAR_T], new[COV] = var_t * (1 - var_t / variance), cov * (1 - var_t / variance)
    new[VAR_S] = var_s - cov**2 / variance
    # Of readings that agree on the player, the place in the beat and the tempo, keep the cheapest.
    alike = (np.rint(60 * np.log(new[STRETCH])) * GRID + new[PLACE] % GRID) * 8 + new[PLAYER]
    kept = np.sort(np.unique(alike, return_index=True)[1])[:width]
    return parents[kept], new[:, kept], (error / new[STRETCH])[kept]


def _division(place: int) -> int:
    return GRID // gcd(place, GRID)


def _place_cost(place: int) -> float:
    return DIVISION_COSTS[_division(place)]


@cache
def _step_costs() -> Floats:
    """The cost from each place in a beat to each place in that beat, and then in a later one."""
    costs = np.zeros((GRID, 2 * GRID))
    for start, end in product(range(GRID), range(2 * GRID)):
        if end < GRID:
            finer = DIVISION_COSTS[lcm(_division(start), _division(end))] - _place_cost(start)
            costs[start, end] = finer + log(2) * (start > 0)
        else:
            off_beat = _place_cost(end) + SYNCOPATION_COST * (end > GRID)
            costs[start, end] = off_beat + UNFINISHED_COST * (0 < start < GRID / 2)
    return costs
