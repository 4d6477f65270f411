"""The regression behind each test of transposition, a factor, a moderator or an interaction."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, compress

import numpy as np

from experiment.analysis.factors import MOST_CROSSED, TRAINING, Factor, factors_of
from experiment.analysis.rating.coding import Coded, code
from experiment.analysis.rating.hypotheses import TRANSPOSED, Design, Family, Hypothesis
from experiment.analysis.report.words import spoken
from experiment.analysis.stats.least_squares import Bools, Floats, Ints, Sweep
from experiment.analysis.stats.sample import Sample, Unavailable, renumbered, varies
from experiment.analysis.tables.ratings import Ratings
from experiment.measures.predictors import FREE_PAIR_PREDICTORS
from experiment.words import listed

FEWEST_LISTENERS = 3  # at a level of a factor
MOST_NUMBERS_AS_LEVELS = 4  # a column with more different numbers gets a slope instead


def designs_for(
    ratings: Ratings, predictors: Sequence[str]
) -> tuple[list[Design], list[str], list[str]]:
    """What these ratings can test, given the predictors that every condition shows.

    Also gives notes, and a sentence for each factor with levels that are too small to test.
    """
    every_pair = np.ones(len(ratings.pairs), bool)
    plain, coded = code(ratings, every_pair, []), code(ratings, every_pair, predictors)
    factors, notes = factors_of(ratings, ratings.pair)
    designs, untested, planned = [], [], []
    if (transposed := _transposed(coded)).size:
        few = _too_small(coded, (transposed[:, 0] > 0).astype(np.intp), label=False)
        if few.any() and not few.all():  # with few listeners throughout, the intervals show it
            untested.append("Transposition was not tested: too few listeners heard a condition.")
        else:
            with suppress(Unavailable):
                designs.append(transposition(coded))
    for factor in factors:
        values, small = _usable_values(plain, factor)
        if small:
            what = "one standard or item" if factor.label else f"under {FEWEST_LISTENERS} listeners"
            untested.append(
                f"Too small to test, with {what}: {spoken(factor.name)} {listed(small)}."
            )
        if len(np.unique(values[~np.isnan(values)])) < 2:
            continue
        planned += [(factor, values)] * factor.planned
        try:
            designs.append(main_effect(plain, factor, values))
            # A label describes the same change as the predictors do, so it rarely crosses them.
            if factor.moderator or not factor.label:
                designs.append(moderation(coded, factor, values))
        except Unavailable as reason:
            notes.append(f"{factor.name} could not be fully tested. {reason}")
    for first, second in combinations(planned[:MOST_CROSSED], 2):
        try:
            designs.append(interaction(plain, first, second))
        except Unavailable:
            both = f"{first[0].name} and {second[0].name}"
            notes.append(
                f"The interaction of {both} was not tested: their levels do not all cross."
            )
    return [design for design in designs if design.hypotheses], notes, untested


def _usable_values(every: Coded, factor: Factor) -> tuple[Floats, list[str]]:
    """Each rating's number or level, with NaN for none; and the levels that are too small."""
    ratings = every.ratings
    texts, codes = ratings.levels(factor.name)
    if _is_number(ratings, factor):
        values = ratings.numbers(factor.name, strict=False).copy()
    else:
        values = np.where([bool(text) for text in texts], np.arange(len(texts)), np.nan)[codes]
    if not len(known := np.flatnonzero(~np.isnan(values))):
        return values, []
    _, first, level = np.unique(values[known], return_index=True, return_inverse=True)
    names = [texts[code] for code in codes[known][first]]
    if _has_slope(ratings, factor, values):
        level, names = np.zeros_like(level), ["as a whole"]
    small = _too_small(_where(every, ~np.isnan(values)), level, factor.label)
    values[known[small[level]]] = np.nan
    return values, list(compress(names, small))


def _too_small(coded: Coded, level: Ints, label: bool) -> Bools:
    """For each level, whether it has too few listeners or, for a label, one standard or item."""
    unit = coded.clusters.standard if label else coded.sample.participant
    pairs = np.unique(level * (unit.max() + 1) + unit)
    return np.bincount(pairs // (unit.max() + 1)) < (2 if label else FEWEST_LISTENERS)


def _is_number(ratings: Ratings, factor: Factor) -> bool:
    return ratings.is_numeric(factor.name) or factor.name == TRAINING


def _has_slope(ratings: Ratings, factor: Factor, values: Floats) -> bool:
    many = len(np.unique(values[~np.isnan(values)])) > MOST_NUMBERS_AS_LEVELS
    return factor.name == TRAINING or (many and _is_number(ratings, factor))


def transposition(coded: Coded) -> Design:
    """Transposed minus same key, in the mean rating and in each slope."""
    transposed, centred = _transposed(coded), _centred(coded.x)
    x = np.column_stack([centred, transposed, transposed * centred])
    hypotheses = [
        Hypothesis(
            "interactions" if name else "transposition", TRANSPOSED, (TRANSPOSED, "same key"), name
        )
        for name in (None, *coded.sample.names)
    ]
    contrasts = np.eye(x.shape[1] + 1)[-len(hypotheses) :]
    return _checked(Design(coded, x, coded.weights, hypotheses, contrasts, x, {}))


def main_effect(coded: Coded, factor: Factor, values: Floats) -> Design:
    """The difference between each two levels, or the slope of a number, over all the ratings."""
    coded, own, levels = _with_column(coded, factor, values)
    # A label's levels may differ in being transposed, and that is then part of what it names.
    transposed = _transposed(coded)[:, : 0 if factor.label else 1]
    x = np.column_stack([own, transposed])
    family: Family = "planned" if factor.planned else "exploratory"
    unit = np.eye(x.shape[1] + 1)
    means = {level: unit[0] + unit[place] * (place > 0) for place, level in enumerate(levels)}
    pairs = [(second, first) for first, second in combinations(levels, 2)]
    hypotheses = [Hypothesis(family, factor.name, each, None) for each in _or_slope(pairs)]
    contrasts = np.array([means[a] - means[b] for a, b in pairs] or [unit[1]])
    varying = _centred(x[:, 0 if _varies_within(coded, own) else own.shape[1] :])
    return _checked(Design(coded, x, np.ones(len(x)), hypotheses, contrasts, varying, means))


def moderation(coded: Coded, factor: Factor, values: Floats) -> Design:
    """How each slope, and the effect of transposing, differ from the first level's."""
    coded, own, levels = _with_column(coded, factor, values)
    coded = coded.on([n for n in coded.sample.names if n.partition("=")[0] != factor.name])
    transposed, centred = _transposed(coded), _centred(coded.sample.codes)
    slopes = np.column_stack([centred, transposed])
    varying = np.column_stack([slopes, *(column[:, None] * centred for column in transposed.T)])
    x = np.column_stack([varying, own, *(column[:, None] * slopes for column in own.T)])
    # The parts of a measure stand in for predictors that the study did not choose.
    planned = (
        {*coded.sample.names, TRANSPOSED} - {*FREE_PAIR_PREDICTORS} if factor.moderator else ()
    )
    hypotheses = [
        Hypothesis("planned" if name in planned else "exploratory", factor.name, contrast, name)
        for contrast in _against_first(levels)
        for name in (*coded.sample.names, *[TRANSPOSED] * transposed.shape[1])
    ]
    contrasts = np.eye(x.shape[1] + 1)[x.shape[1] + 1 - len(hypotheses) :]
    return _checked(Design(coded, x, np.ones(len(x)), hypotheses, contrasts, varying, {}))


def interaction(
    coded: Coded, first: tuple[Factor, Floats], second: tuple[Factor, Floats]
) -> Design:
    """How one factor's effect differs with another. Each comes with its values."""
    (a, a_values), (b, b_values) = first, second
    if not (known := ~np.isnan(a_values + b_values)).any():
        raise Unavailable("No rating has both.")
    coded, of_a, a_levels = _with_column(_where(coded, known), a, a_values)
    _, of_b, b_levels = _with_column(coded, b, b_values)
    transposed = _transposed(coded)[:, : 0 if a.label or b.label else 1]
    x = np.column_stack([transposed, of_a, of_b, *(column[:, None] * of_b for column in of_a.T)])
    planned = a.is_planned_with(b)
    hypotheses = [
        Hypothesis(
            "planned" if planned else "exploratory", a.name, own, b.name, slope_contrast=other
        )
        for own in _against_first(a_levels)
        for other in _against_first(b_levels)
    ]
    contrasts = np.eye(x.shape[1] + 1)[-len(hypotheses) :]
    within = _centred(x[:, [_varies_within(coded, column[:, None]) for column in x.T]])
    return _checked(Design(coded, x, np.ones(len(x)), hypotheses, contrasts, within, {}))


def _against_first(levels: Sequence[str]) -> Sequence[tuple[str, str] | None]:
    return _or_slope([(level, levels[0]) for level in levels[1:]])


def _or_slope(contrasts: Sequence[tuple[str, str]]) -> Sequence[tuple[str, str] | None]:
    return [*contrasts] if contrasts else [None]


def _transposed(coded: Coded) -> Floats:
    """A centred column for being transposed. There is none unless the design has both ways."""
    ratings = coded.ratings
    stated = all(rated.pair.transposition is not None for rated in ratings.pairs)
    column = (ratings.shifts[coded.pair] != 0)[:, None] * 1.0
    return _centred(column)[:, : int((stated or ratings.are_variants) and varies(column))]


def _with_column(coded: Coded, factor: Factor, values: Floats) -> tuple[Coded, Floats, list[str]]:
    """The ratings that have a value, a column for each level but the first, and the levels.

    A number with many values gives one centred column, and no levels.
    """
    ratings, known = coded.ratings, ~np.isnan(values[coded.rows])
    if len(np.unique(values[coded.rows][known])) < 2:
        raise Unavailable("It does not vary wherever the predictors have values.")
    coded = _where(coded, known)
    if _has_slope(ratings, factor, values):
        return coded, _centred(values[coded.rows, None]), []
    _, first, level = np.unique(values[coded.rows], return_index=True, return_inverse=True)
    texts, codes = ratings.levels(factor.name)
    levels = [texts[code] for code in codes[coded.rows][first]]
    return coded, np.eye(len(levels))[level, 1:], levels


def _where(coded: Coded, kept: Bools) -> Coded:
    if kept.all():
        return coded
    old = coded.sample
    who, item = renumbered(old.participant[kept]), renumbered(old.item[kept])
    sample = Sample(old.names, old.rating[kept], who, item, old.codes[kept])
    return replace(coded, rows=coded.rows[kept], sample=sample)


def _checked(design: Design) -> Design:
    if design.coded.sample.items < 4:
        raise Unavailable("There are too few items.")
    if not Sweep.of(design.x, design.coded.sample.rating).include().inside.all():
        raise Unavailable("These ratings cannot tell its effects from those of the predictors.")
    return design


def _varies_within(coded: Coded, columns: Floats) -> bool:
    return varies(columns[coded.sample.participant == 0, 0])


def _centred(columns: Floats) -> Floats:
    centred: Floats = columns - columns.mean(axis=0)
    return centred
