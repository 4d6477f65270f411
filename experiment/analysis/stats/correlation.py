"""Correlations of measures with mean ratings, and their differences, with jackknife intervals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import tanh

import numpy as np
from scipy.sparse import csr_array

from experiment.analysis.stats.jackknife import Clusters, Estimate, jackknife
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.sample import Sample

_NEARLY_ONE = 1 - 1e-9  # Fisher's z of 1 is infinite


def correlations(
    sample: Sample, clusters: Clusters
) -> tuple[dict[str, Estimate], dict[tuple[str, str], Estimate]]:
    """Each predictor's r with the item means, and for each two, the first's r minus the second's.

    The predictors and the item means must vary. Tests and intervals are made on Fisher's z, and
    the standard errors stay on that scale.
    """
    x = (sample.x - sample.x.mean(axis=0)) / sample.x.std(axis=0)
    y = ((sample.y - sample.y.mean()) / sample.y.std())[:, None]
    moments = np.stack(np.broadcast_arrays(1.0, x, y, x * x, y * y, x * y), axis=1)
    r = _pearson(moments.sum(axis=0))
    item, weight = sample.item, 1 / (sample.items * sample.per_item[sample.item, None])
    in_standard = clusters.standards @ _one_hot(sample)  # the items of each standard
    own = (in_standard @ moments.reshape(sample.items, -1)).reshape(-1, *moments.shape[1:])
    without_standard = _pearson(moments.sum(axis=0) - own)

    # A rating moves r through its item's place among the items, and through its item's mean.
    beside_mean = ((sample.rating - sample.y[item]) / sample.y.std())[:, None]
    influence = weight * ((x * y - r * (x * x + y * y) / 2)[item] + (x - r * y)[item] * beside_mean)
    pairs = list(combinations(range(len(r)), 2))
    unit = np.eye(len(r))
    contrasts = np.array([*unit, *(unit[a] - unit[b] for a, b in pairs)]).T
    z, influence = np.arctanh(r), influence / (1 - r**2) @ contrasts
    listeners = clusters.listeners.shape[0]
    found = jackknife(
        z @ contrasts,
        z @ contrasts - clusters.listeners @ influence * listeners / max(listeners - 1, 1),
        np.arctanh(without_standard) @ contrasts,
        influence,
        np.broadcast_to(weight**2, influence.shape),
        clusters,
    ).estimates
    names = sample.names
    return (
        {name: _turned_back(each, tanh) for name, each in zip(names, found, strict=False)},
        {
            (names[a], names[b]): _turned_back(each, partial(_gap_in_r, (z[a] + z[b]) / 2))
            for (a, b), each in zip(pairs, found[len(r) :], strict=True)
        },
    )


def _turned_back(on_z: Estimate, to_r: Callable[[float], float]) -> Estimate:
    low, high = on_z.interval
    return replace(on_z, estimate=to_r(on_z.estimate), interval=(to_r(low), to_r(high)))


def _gap_in_r(middle: float, gap: float) -> float:
    return tanh(middle + gap / 2) - tanh(middle - gap / 2)


def _one_hot(sample: Sample) -> csr_array:
    """Ratings by items, in which each item's column sums to 1."""
    rows = np.arange(len(sample.item))
    return csr_array((1 / sample.per_item[sample.item], (rows, sample.item)))


def _pearson(sums: Floats) -> Floats:
    """From the sums of 1, x, y, x², y² and xy. It is 0 where a series is constant."""
    count, x, y, xx, yy, xy = np.moveaxis(sums, -2, 0)
    count = np.maximum(count, 1)
    spreads = (xx - x * x / count) * (yy - y * y / count)
    r = (xy - x * y / count) / np.sqrt(np.where(spreads > 1e-9, spreads, np.inf))
    clipped: Floats = np.clip(r, -_NEARLY_ONE, _NEARLY_ONE)
    return clipped
