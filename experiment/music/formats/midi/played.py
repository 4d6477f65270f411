"""The written rhythm behind a player's onsets.

A reading gives each onset a place on a grid of 24 to the quarter note. Its cost is how unusual
that rhythm is, plus how far the onsets lie from where a Kalman filter of the beat expects them.
A beam search finds the cheapest reading as played to the file's click and, if that one is poor,
as played at a tempo of the player's own. Costs are negative log probabilities. A reading is
unsure if another rhythm costs nearly as little.
"""

from functools import cache
from itertools import pairwise, product
from math import gcd, lcm, log2
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiment.music.piece import Rhythm

GRID = 24  # places in a quarter note
STRAIGHT, SWUNG = STYLES = 0, 1  # whether a tune usually divides its quarter notes in two or three
# In each style, the cost of dividing a quarter note into so many parts, and of first doing so.
DIVISION_COSTS = (
    {1: 0.0, 2: 0.7, 4: 2.0, 3: 1.9, 6: 4.5, 8: 4.5, 12: 11.0, 24: 16.0},
    {1: 0.0, 3: 0.6, 2: 2.0, 6: 2.6, 4: 4.5, 8: 8.0, 12: 11.0, 24: 16.0},
)
FIRST_USE_COSTS = ({4: 0.7, 3: 5.0, 8: 4.0}, {3: 5.0, 2: 2.0, 4: 3.0, 8: 4.0})
FIRST_PLACES = ((0, 12, 18), (0, 16))  # in the beat, where a tune of each style may start
SYNCOPATION_COST = 1.5  # for a beat whose first note is off the beat
UNFINISHED_COST = 2.5  # for a beat that stops after its first third or quarter
ODD_STEP_COST = 3.0  # for a step that is no note value, such as 5/8
CHANGE_COST = 0.5  # for a note that is not as long as the one before
SLIP_COST = 9.0  # for an onset that is four times as far off as usual

JITTERS = (0.02, 0.04, 0.07)  # quarter notes: the players' precisions that are tried
DRIFTS = (0.0, 0.012)  # the relative changes of tempo in a quarter note that are tried
STRETCHES = np.geomspace(0.6, 1.7, 15)  # the file's quarter notes in one of the player's
LAG = 0.05  # quarter notes: how far ahead of the click or behind it a player typically stays
BEAM = 60  # readings kept for the click, and four times as many for a free tempo
FEWEST_FOR_TEMPO = 5  # notes
CLICK_ADVANTAGE = 0.35  # for each note: simpler rhythms at another tempo are no reason to leave it
PLAIN_COST, PLAIN_JITTER = 1.7, 0.045  # a reading to the click within these is not questioned
UNSURE_COST, UNSURE_JITTER = 2.6, 0.09  # a reading beyond either gets a warning
UNSURE_MARGIN = 2.5  # and so does one that is not 12 times as likely as the next best

Floats = NDArray[np.floating[Any]]
Columns = NDArray[np.intp]

# A reading under way is a column of the beam, with these rows.
PLACE, STEP, DIVISIONS = 0, 1, 2  # its last place and step, and the lcm of its divisions so far
COST, RHYTHM_COST, SQUARES = 3, 4, 5  # its sums so far; the last is of its timing errors
PLAYER, NOISE, DRIFT = 6, 7, 8  # its kind of player, with the variances of onsets and tempo
TIME, STRETCH, VAR_TIME, COVARIANCE, VAR_STRETCH = range(9, 14)  # the Kalman filter's state
STYLE = 14
PATH, MARGIN = 15, 16  # a hash of its steps, and by how much it has beaten other rhythms so far


class _Reading(NamedTuple):
    places: list[int]
    cost: float
    rhythm_cost: float  # for each note
    jitter: float  # the typical distance of an onset from its place, in quarter notes
    margin: float  # how much more the next best rhythm costs

    def is_within(self, rhythm_cost: float, jitter: float) -> bool:
        return self.rhythm_cost <= rhythm_cost and self.jitter <= jitter


def transcribe(times: list[float], metre: tuple[int, int]) -> tuple[list[float], float, Rhythm]:
    """Written onsets, the file's quarter notes in each written one, and the words to say of it."""
    styles = STYLES if metre[1] <= 4 else (STRAIGHT,)  # 6/8 has its threes in plain eighths
    reading = click = _search(times, _to_click(times[0], styles), BEAM)
    if len(times) >= FEWEST_FOR_TEMPO and not click.is_within(PLAIN_COST, PLAIN_JITTER):
        free = _search(times, _at_own_tempo(times[0], styles), 4 * BEAM)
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
    warnings: tuple[str, ...] = ()
    if not reading.is_within(UNSURE_COST, UNSURE_JITTER):
        warnings = ("The playing is too free to be sure of its rhythm. Check the note lengths.",)
    elif reading is not click and SWUNG in styles and _groups_in_threes(onsets):
        warnings = (
            "The notes were read in groups of three, as in 6/8, but they may be triplets or "
            "swung eighths. Check the note lengths, or set the file's time signature.",
        )
    elif reading.margin < UNSURE_MARGIN:
        warnings = ("Another rhythm fits the playing almost as well. Check the note lengths.",)
    return onsets, stretch, Rhythm([], (remark,), warnings, follows_bars=reading is click)


def _groups_in_threes(onsets: list[float]) -> bool:
    """Whether a beat of three eighths or sixteenths is struck more often than one of 2 or 4."""
    places = np.rint(np.array(onsets) * GRID).astype(int)

    def filled(beat: int) -> float:
        return float(np.bincount(places % beat).max() / (np.ptp(places) / beat + 1))

    units = GRID // 2, GRID // 4
    return any(filled(3 * unit) > max(filled(2 * unit), filled(4 * unit)) for unit in units)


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


def _to_click(first: float, styles: tuple[int, ...]) -> Floats:
    """The readings of the first onset by a player who follows the click, perhaps with a lag."""
    nearest = round(first * GRID)
    columns = []
    for player, jitter in enumerate(JITTERS):
        for style, place in product(styles, range(max(0, nearest - 5), nearest + 6)):
            error, variance = first - place / GRID, LAG**2 + jitter**2
            gain = LAG**2 / variance
            column = _first_column(place, style, player, jitter, error**2 / variance / 2)
            column[[TIME, STRETCH, VAR_TIME]] = place / GRID + gain * error, 1, gain * jitter**2
            columns.append(column)
    return np.array(columns).T


def _at_own_tempo(first: float, styles: tuple[int, ...]) -> Floats:
    """The readings of the first onset by a player with a tempo and a first beat of their own."""
    columns, starts = [], [(style, place) for style in styles for place in FIRST_PLACES[style]]
    for player, (jitter, drift) in enumerate(product(JITTERS, DRIFTS)):
        for stretch, (style, place) in product(STRETCHES, starts):
            cost = 3 + (drift > 0) + 2 * log2(stretch) ** 2
            column = _first_column(place, style, player, jitter, cost)
            column[[DRIFT, TIME, STRETCH]] = drift**2, first, stretch
            column[[VAR_TIME, VAR_STRETCH]] = jitter**2, (0.04 * stretch) ** 2
            columns.append(column)
    return np.array(columns).T


def _first_column(place: int, style: int, player: int, jitter: float, cost: float) -> Floats:
    division = _division(place)
    rhythm = DIVISION_COSTS[style][division] + _first_use_costs()[style, division]
    column = np.zeros(MARGIN + 1)
    column[[PLACE, DIVISIONS, COST, RHYTHM_COST]] = place, division, cost + rhythm, rhythm
    column[[STYLE, PLAYER, NOISE, MARGIN]] = style, player, jitter**2, np.inf
    return column


def _search(times: list[float], beam: Floats, width: int) -> _Reading:
    history: list[tuple[Columns, Floats]] = [(np.arange(beam.shape[1]), beam[PLACE].copy())]
    for time in times[1:]:
        parents, beam = _extended(beam, time, width)
        history.append((parents, beam[PLACE].copy()))
    columns, backwards = np.arange(beam.shape[1]), []
    for parents, all_places in reversed(history):
        backwards.append(all_places[columns].astype(int))
        columns = parents[columns]
    places, best = np.array(backwards[::-1]), int(beam[COST].argmin())
    cost, rhythm_cost, squares, margin = beam[[COST, RHYTHM_COST, SQUARES, MARGIN], best]
    steps = np.diff(places, axis=0)  # doubled or halved values are the same rhythm
    same = [(steps == factor * steps[:, [best]]).all(axis=0) for factor in (0.5, 1, 2)]
    margin = (beam[COST, ~np.any(same, axis=0)] - cost).min(initial=margin)
    count = len(times)
    return _Reading(
        places[:, best].tolist(), cost, rhythm_cost / count, (squares / count) ** 0.5, margin
    )


def _extended(beam: Floats, time: float, width: int) -> tuple[Columns, Floats]:
    """The columns that the cheapest readings with one more onset come from, and those readings."""
    nearest = np.rint((time - beam[TIME]) / beam[STRETCH] * GRID).astype(int)
    steps = np.maximum(nearest[:, None] + np.arange(-6, 7), 1)
    parents, steps = np.indices(steps.shape)[0].ravel(), steps.ravel()
    new = beam[:, parents]
    _add_step(new, steps)
    _add_onset(new, time)
    # A first triplet may pay off later, so what it has cost is no reason to drop a reading yet.
    rank = new[COST] - 0.7 * _first_use_costs()[tuple(new[[STYLE, DIVISIONS]].astype(int))]
    best = np.argsort(rank)[: 4 * width]
    # Of readings that agree on the tempo, the place in the beat and the player, keep the cheapest.
    alike = np.rint(60 * np.log(new[STRETCH, best])) * GRID + new[PLACE, best] % GRID
    alike = (alike * GRID + new[DIVISIONS, best]) * len(JITTERS) * len(DRIFTS) + new[PLAYER, best]
    alike = alike * len(STYLES) + new[STYLE, best]
    _, firsts, groups = np.unique(alike, return_index=True, return_inverse=True)
    winners = best[firsts[groups]]
    other = new[PATH, best] != new[PATH, winners]
    np.minimum.at(new[MARGIN], winners[other], (rank[best] - rank[winners])[other])
    kept = best[np.sort(firsts)[:width]]
    return parents[kept], new[:, kept]


def _add_step(beam: Floats, steps: Columns) -> None:
    """Move each reading on by its step, and charge it for the rhythm."""
    start, used = beam[PLACE].astype(int) % GRID, beam[DIVISIONS].astype(int)
    now_used = np.lcm(used, GRID // np.gcd(start + steps, GRID))
    style = beam[STYLE].astype(int)
    cost = _step_costs()[style, start, np.where(steps < 2 * GRID, steps, 2 * GRID + steps % GRID)]
    cost += _first_use_costs()[style, now_used] - _first_use_costs()[style, used]
    cost += CHANGE_COST * (steps != beam[STEP])
    beam[[COST, RHYTHM_COST]] += cost
    beam[PLACE] += steps
    beam[PATH] = (beam[PATH] * 1009 + steps) % 2**40
    beam[STEP], beam[DIVISIONS] = steps, now_used


def _add_onset(beam: Floats, time: float) -> None:
    """One step of each reading's Kalman filter, charging it for the onset's error."""
    beats = beam[STEP] / GRID
    var_stretch = beam[VAR_STRETCH] + beam[DRIFT] * beats * beam[STRETCH] ** 2
    covariance = beam[COVARIANCE] + beats * var_stretch
    var_time = beam[VAR_TIME] + beats * (beam[COVARIANCE] + covariance)
    error, variance = time - beam[TIME] - beats * beam[STRETCH], var_time + beam[NOISE]
    usual = error**2 / variance / 2
    slip = SLIP_COST + usual / 16
    beam[COST] += np.log(variance) / 2 + np.minimum(usual, slip)
    beam[SQUARES] += 2 * usual * beam[NOISE] / beam[STRETCH] ** 2
    variance = np.where(slip < usual, 16 * variance, variance)
    gain = var_time / variance
    beam[TIME] = time - error * (1 - gain)
    beam[STRETCH] = np.clip(beam[STRETCH] + error * covariance / variance, 0.3, 3)
    beam[VAR_TIME], beam[COVARIANCE] = var_time * (1 - gain), covariance * (1 - gain)
    beam[VAR_STRETCH] = var_stretch - covariance**2 / variance


def _division(place: int) -> int:
    return GRID // gcd(place, GRID)


@cache
def _first_use_costs() -> Floats:
    """By its style and the lcm of its divisions, what a tune has paid for using them at all."""
    return np.array(
        [
            [sum(c for d, c in costs.items() if used % d == 0) for used in range(GRID + 1)]
            for costs in FIRST_USE_COSTS
        ]
    )


@cache
def _step_costs() -> Floats:
    """The cost of each step from each place in a beat. Steps of over two beats are all alike."""
    costs = np.zeros((len(STYLES), GRID, 3 * GRID))
    for style, start, step in product(STYLES, range(GRID), range(1, 3 * GRID)):
        end, dividing = start + step, DIVISION_COSTS[style]
        if end < GRID:
            finer = dividing[lcm(_division(start), _division(end))]
            cost = finer - dividing[_division(start)] + 0.7 * (start > 0)
        else:
            cost = dividing[_division(end)] + SYNCOPATION_COST * (end % GRID > 0)
            cost += UNFINISHED_COST * (0 < start < GRID / 2)
        is_note_value = step % 12 == 0 or step in (2, 3, 4, 6, 8, 9, 16, 18, 32)
        is_note_value |= style == SWUNG and step % 8 == 0
        costs[style, start, step] = cost + ODD_STEP_COST * (not is_note_value)
    return costs
