"""Maps: places in a plane for things that were judged in triads, or whose distances are known."""

from collections.abc import Callable, Iterable

import numpy as np

from experiment.analysis.stats.least_squares import Floats, Ints

DIMENSIONS = 2
STARTS = 20  # one start often ends with part of the map folded over
_PULL = 1e-3  # towards the centre, or a melody that is always the odd one would drift for ever
_WORK = 40_000  # rows of data times starts, beyond which there are fewer starts

Loss = Callable[[Floats], tuple[float, Floats]]  # of the distances of some pairs, and its slopes


def classical(distances: Floats) -> Floats:
    """Torgerson's scaling of a square matrix. A missing distance counts as the mean one."""
    squares = np.where(np.isnan(distances), np.nanmean(distances), distances) ** 2
    np.fill_diagonal(squares, 0)
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    places: Floats = vectors[:, ::-1] * np.sqrt(np.maximum(values[::-1], 1e-6))
    return places[:, :DIMENSIONS]


def triad_similarity(size: int, triads: Ints) -> tuple[Floats, Ints]:
    """For each pair: the share of its triads in which the third was the odd one, and their number.

    Each row of `triads` has the two that stayed together, and then the odd one.
    """

    def count(first: int, second: int) -> Ints:
        one_way = np.bincount(triads[:, first] * size + triads[:, second], minlength=size**2)
        return one_way.reshape(size, size) + one_way.reshape(size, size).T

    together = count(0, 1) + count(0, 2) + count(1, 2)
    similarity = np.where(together > 0, count(0, 1) / np.maximum(together, 1), np.nan)
    np.fill_diagonal(similarity, 1)
    return similarity, together


def triad_map(size: int, triads: Ints) -> tuple[Floats, float]:
    """The most likely places, and their log likelihood.

    The chance that a pair stays together is in proportion to exp(-distance).
    """
    ordered = np.column_stack([np.sort(triads[:, :2], axis=1), triads[:, 2]])
    distinct, counts = np.unique(ordered, axis=0, return_counts=True)
    ends = np.sort([distinct[:, [0, 0, 1]].T, distinct[:, [1, 2, 2]].T], axis=0)
    keys, pair = np.unique(ends[0] * size + ends[1], return_inverse=True)

    def loss(distances: Floats) -> tuple[float, Floats]:
        pulls = np.exp(-distances)[pair] + 1e-300
        total = pulls.sum(axis=0)
        slopes = -counts * pulls / total
        slopes[0] += counts
        value = counts @ (distances[pair[0]] + np.log(total))
        return float(value), np.bincount(pair.ravel(), slopes.ravel()).astype(float)

    start = 5 * classical(1 - triad_similarity(size, triads)[0])
    places, value = _best(loss, keys // size, keys % size, _starts(start, len(distinct)), _PULL)
    return places, -value


def distance_map(distances: Floats) -> tuple[Floats, float]:
    """The places whose distances are closest to these, by least squares, and Kruskal's stress-1.

    The matrix is symmetric, with NaN where a distance is unknown.
    """
    first, second = np.nonzero(np.triu(~np.isnan(distances), 1))
    unit = float(np.sqrt(np.mean(distances[first, second] ** 2))) or 1.0
    wanted = distances[first, second] / unit

    def loss(found: Floats) -> tuple[float, Floats]:
        return float(np.sum((found - wanted) ** 2)), 2 * (found - wanted)

    places, value = _best(loss, first, second, _starts(classical(distances / unit), len(first)), 0)
    return unit * places, float(np.sqrt(value / len(wanted)))


def procrustes_r(places: Floats, others: Floats) -> float:
    """How alike two maps are, from 0 to 1, after shifting, turning, mirroring and scaling."""
    a, b = (each - each.mean(axis=0) for each in (places, others))
    return float(np.linalg.svd(a.T @ b)[1].sum() / (np.linalg.norm(a) * np.linalg.norm(b)))


def _starts(first: Floats, rows: int) -> list[Floats]:
    rng = np.random.default_rng(0)
    more = int(np.clip(_WORK // rows, 4, STARTS)) - 1
    return [first + rng.normal(0, 0.01, first.shape), *rng.normal(size=(more, *first.shape))]


def _best(
    loss: Loss, first: Ints, second: Ints, starts: Iterable[Floats], pull: float
) -> tuple[Floats, float]:
    """The best of the minima from several starts, turned so that its long axis is the first."""
    from scipy.optimize import minimize  # slow to import, and only maps need it

    def objective(flat: Floats) -> tuple[float, Floats]:
        places = flat.reshape(-1, DIMENSIONS)
        apart = places[first] - places[second]
        distances = np.sqrt(np.sum(apart**2, axis=1) + 1e-8)  # smooth where two places meet
        value, slopes = loss(distances)
        forces = (apart * (slopes / distances)[:, None]).T
        sums = [
            np.bincount(first, f, len(places)) - np.bincount(second, f, len(places)) for f in forces
        ]
        return value + pull * float(flat @ flat), np.column_stack(sums).ravel() + 2 * pull * flat

    def descend(start: Floats, tolerance: float) -> Floats:
        options = {"ftol": tolerance, "maxiter": 1000}
        found = minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x)

    rough = min((descend(start, 1e-6) for start in starts), key=lambda flat: objective(flat)[0])
    flat = descend(rough, 1e-12)
    places = flat.reshape(-1, DIMENSIONS) - flat.reshape(-1, DIMENSIONS).mean(axis=0)
    places = places @ np.linalg.svd(places, full_matrices=False)[2].T
    return places * np.where(places[0] < 0, -1, 1), objective(flat)[0] - pull * float(flat @ flat)
