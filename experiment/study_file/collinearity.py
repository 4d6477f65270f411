"""How well a study's variants tell the predictors apart."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from experiment.design.stimulus import Stimulus
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS, PAPER_PREDICTORS

HIGH_VIF = 2.5  # the predictor's standard error is then 1.6 times what it could be


class Separation(NamedTuple):
    """`vif` is the variance inflation factor: 1 is ideal, inf is wholly confounded."""

    predictor: str
    lowest: float
    highest: float
    vif: float | None  # None: the predictor never varies
    closest: str | None  # the predictor that it correlates with most
    r: float | None


def separate(stimuli: Iterable[Stimulus]) -> tuple[int, list[Separation]]:
    """The number of items that have the paper's predictors, and each predictor over those items.

    An item is a variant, whatever its transposition. If `fit` would use other predictors, none is
    listed.
    """
    items = list({(each.group, each.row["variant"]): each for each in stimuli}.values())
    rows = [item.row for item in items if item.row[PAPER_PREDICTORS[0]] is not None]
    needed = 0.9 if "kind" in items[0].row else 0.5  # a study of kinds is about them all
    if len(rows) < needed * len(items) or 2 * sum(map(_is_variant, items)) < len(items):
        return len(rows), []
    names = PAPER_PREDICTORS
    if any(row["changes"] != 1 for row in rows):
        names += MULTI_CHANGE_PREDICTORS
    codes = {name: np.array([row[name] for row in rows], float) for name in names}
    varying = {n: (x - x.mean()) / x.std() for n, x in codes.items() if np.ptp(x) > 1e-9}

    separations = []
    for name, x in codes.items():
        vif, closest, r = (1.0 if name in varying else None), None, None
        if name in varying and (others := {n: z for n, z in varying.items() if n != name}):
            own, basis = varying[name], np.column_stack(list(others.values()))
            unexplained = float(np.mean((own - basis @ np.linalg.lstsq(basis, own)[0]) ** 2))
            vif = 1 / unexplained if unexplained > 1e-9 else inf
            correlations = {n: float(np.mean(own * z)) for n, z in others.items()}
            closest, r = max(correlations.items(), key=lambda entry: abs(entry[1]))
        separations.append(Separation(name, float(x.min()), float(x.max()), vif, closest, r))
    return len(rows), separations


def _is_variant(stimulus: Stimulus) -> bool:
    """Whether it was made by changing notes, or changes at most half of them."""
    changes, notes = stimulus.row["changes"], len(stimulus.melodies[0].pitches)
    is_few = isinstance(changes, int) and 0 < 2 * changes <= notes
    return is_few or str(stimulus.row["variant"]).startswith("note")
