"""A regression model's prediction for every tune of a collection."""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import numpy as np

from experiment.measures.model import Model
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import PARTS
from experiment.measures.transposition import best_shifts, variant_shifts
from experiment.measures.tunes import Floats, Tunes
from experiment.music.key import Key
from experiment.music.melody import Melody


def variant_scores(query: Melody, tunes: Tunes, predict: Callable[[Melody], float]) -> Floats:
    """For a model on changed notes: only a tune as long as the query can be a variant of it."""
    scores = np.full(len(tunes), np.nan)
    for number in np.flatnonzero(tunes.counts == len(query)).tolist():
        with suppress(OutOfRange):
            scores[number] = predict(tunes.melody(number))
    return scores


def part_scores(model: Model, query: Melody, key: Key | None, tunes: Tunes) -> Floats:
    """For a model on the parts of measures, which are worked out for all tunes at once."""
    values: dict[str, Floats] = {}
    for module, parts in PARTS.items():
        if not parts.keys().isdisjoint(model.predictors):
            values |= import_module(f"experiment.measures.{module}").score(query, key, tunes)[1]
    if set(model.equations) == {"all"}:
        return np.asarray(model.equations["all"].predict(values)).round(12)
    scores, shifts = np.full(len(tunes), np.nan), best_shifts(query, tunes)
    for number, shift in variant_shifts(query, tunes).items():
        shifts[number] = shift
    for transposed in (False, True):
        with suppress(OutOfRange):
            predictions = model.equations[model.condition(transposed)].predict(values)
            scores = np.where((shifts != 0) == transposed, predictions, scores)
    return scores.round(12)
