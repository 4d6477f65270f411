"""From screened ratings to what a regression takes: predictors, items, listeners and standards."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from experiment.analysis.factors import MOST_LEVELS, TRAINING
from experiment.analysis.stats import jackknife
from experiment.analysis.stats.jackknife import FEWEST_STANDARDS, Clusters, Jackknife
from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.sample import Sample, Unavailable, first_of_each, renumbered
from experiment.analysis.tables import variables
from experiment.analysis.tables.rated_pairs import RatedPair, numbered
from experiment.analysis.tables.ratings import Ratings
from experiment.analysis.tables.table import Column
from experiment.errors import InputError
from experiment.files.rows import column_key
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import (
    FREE_PAIR_PREDICTORS,
    MULTI_CHANGE_PREDICTORS,
    PAPER_PREDICTORS,
    PREDICTORS,
    code_pair,
)
from experiment.music.melody import Melody
from experiment.words import counted, listed

MOST_PREDICTORS = 40


@dataclass(frozen=True)
class Scope:
    """What an interval generalises over. Otherwise it is about those in the data alone."""

    listeners: bool
    standards: bool


@dataclass(frozen=True)
class Coded:
    """Some of the ratings, with their predictors.

    The sample's items are split by the values of any columns that are predictors, so that a
    column which differs between listeners is not averaged away. `item` has them unsplit.
    """

    ratings: Ratings
    rows: Ints  # places in the ratings
    sample: Sample
    notes: list[str]

    @cached_property
    def pair(self) -> Ints:
        """Each rating's place in `Ratings.pairs`."""
        return self.ratings.pair[self.rows]

    @cached_property
    def item(self) -> Ints:
        """Each rating's item, numbered from 0."""
        return renumbered(self.ratings.items[self.pair])

    @cached_property
    def standard(self) -> Ints:
        """Each rating's standard, numbered from 0."""
        return renumbered(self.ratings.standards[self.pair])

    @property
    def standards(self) -> int:
        """The number of standards."""
        return int(self.standard.max()) + 1

    @property
    def scope(self) -> Scope:
        """What the intervals from these ratings generalise over."""
        return Scope(self.sample.participants > 1, self.standards >= FEWEST_STANDARDS)

    @cached_property
    def clusters(self) -> Clusters:
        """What the jackknife leaves out: listeners, and standards or else items."""
        listener = self.sample.participant
        if not self.scope.standards:
            return Clusters(listener, self.item)
        if self.ratings.are_variants:
            return Clusters(listener, self.standard)
        first, second = _shared_melodies(self.ratings)
        return Clusters(listener, first[self.pair], second[self.pair])

    @property
    def weights(self) -> Floats:
        """With these, a regression on single ratings is the regression on item means."""
        return 1 / self.sample.per_item[self.sample.item]

    @property
    def x(self) -> Floats:
        """Each rating's predictors, which are those of its item."""
        return self.sample.x[self.sample.item]

    def by_item(self, values: Ints) -> Ints:
        """One of each item's values, such as its pair."""
        return values[first_of_each(self.sample.item)]

    def on(self, names: Sequence[str]) -> Self:
        """The same ratings with only these predictors."""
        return replace(self, sample=self.sample.on(list(names)))

    def intervals(self) -> Jackknife:
        """The intercept and each slope, with the intervals that are meant for publishing."""
        if self.sample.items < (needed := len(self.sample.names) + 4):
            raise Unavailable(f"They need {needed} items, and there are {self.sample.items}.")
        return jackknife.regression(self.x, self.sample.rating, self.weights, self.clusters)


def _shared_melodies(ratings: Ratings) -> tuple[Ints, Ints]:
    """Each pair's standard, and its comparison if that is in other pairs too, or else -1."""

    def in_any_key(melody: Melody) -> tuple[object, ...]:
        return tuple((note.pitch - melody.pitches[0], note.duration) for note in melody.notes)

    melodies = [m for rated in ratings.pairs for m in (rated.pair.standard, rated.pair.comparison)]
    first, second = numbered([*map(in_any_key, melodies)]).reshape(-1, 2).T
    partners = Counter(np.unique([first, second], axis=1)[1].tolist())
    shared = np.isin(second, first) | np.array([partners[each] > 1 for each in second.tolist()])
    return first, np.where(shared & (first != second), second, -1)


def default_predictors(ratings: Ratings) -> tuple[tuple[str, ...], list[str]]:
    """The paper's five where they describe the pairs, and a note where they do not."""
    faults = [fault for rated in ratings.pairs if (fault := _fault(rated, PAPER_PREDICTORS))]
    own_codes = all(set(PAPER_PREDICTORS) <= rated.given.keys() for rated in ratings.pairs)
    # A study that mixes kinds of change is about them all, so none may be left out.
    tolerated = 0.1 if "kind" in ratings.column_names else 0.5
    if len(faults) > tolerated * len(ratings.pairs) or not (ratings.are_variants or own_codes):
        example = f" For example: {faults[0]}" if faults else ""
        return FREE_PAIR_PREDICTORS, [
            "Many pairs are not a standard with a few notes changed within its scale, so the "
            f"paper's predictors do not describe them.{example} The parts of the alignment measure "
            "were used instead. You can name other predictors."
        ]
    several = any(len(rated.changes.places) > 1 for rated in ratings.pairs if rated.changes)
    return PAPER_PREDICTORS + MULTI_CHANGE_PREDICTORS * several, []


def named_predictors(ratings: Ratings, names: Sequence[str]) -> tuple[str, ...]:
    """The terms for the names that a user gave, in any letter case.

    A column of text gives a term such as "kind=rhythm" for each level but the first.
    """
    known = {column_key(name): name for name in PREDICTORS}
    terms = []
    for given in names:
        name = ratings.find(given) or known.get(column_key(given), given)
        if name in ("rating", "intercept"):
            raise InputError(f'"{name}" cannot be a predictor. Name another one.')
        if name in PREDICTORS or not isinstance(
            values := variables.variable(ratings, name), Column
        ):
            terms.append(name)
        elif 2 <= len(levels := [text for text in values.texts if text]) <= MOST_LEVELS:
            terms += [f"{name}={level}" for level in levels[1:]]
        else:
            raise InputError(
                f'The column "{name}" has {counted(len(levels), "different text")}. A predictor '
                f"needs numbers only, or 2 to {MOST_LEVELS} different texts."
            )
    if len(set(terms)) > MOST_PREDICTORS:
        raise InputError(f"That is over {MOST_PREDICTORS} predictors, the limit. Name fewer.")
    return tuple(dict.fromkeys(terms))


def is_column(ratings: Ratings, term: str) -> bool:
    """Whether a term's values come from the table. A column wins over a measure of its name."""
    return any(variables.is_column(ratings, name) for name in (term, term.partition("=")[0]))


def column_values(ratings: Ratings, term: str) -> Floats:
    """Each rating's value of a term that comes from the table. An empty cell gives NaN."""
    if term in ratings.column_names or "=" not in term:
        return ratings.numbers(term, strict=term != TRAINING)
    name, _, level = term.partition("=")
    texts, codes = ratings.levels(name)
    return np.array([float(text == level) if text else np.nan for text in texts])[codes]


def code(ratings: Ratings, chosen: Bools, names: Sequence[str]) -> Coded:
    """The ratings of the chosen pairs, but for those on which a predictor has no value."""
    columns = [name for name in names if is_column(ratings, name)]
    of_pairs, notes = _from_notes(ratings, chosen, [name for name in names if name not in columns])
    rows = np.flatnonzero(np.isin(ratings.pair, list(of_pairs)))
    by_pair = np.zeros((len(ratings.pairs), len(names)))
    by_pair[np.ix_(list(of_pairs), [name not in columns for name in names])] = [*of_pairs.values()]
    codes, item = by_pair[ratings.pair[rows]], ratings.items[ratings.pair[rows]]
    for name in columns:
        codes[:, names.index(name)] = values = column_values(ratings, name)[rows]
        if (empty := np.isnan(values)).all():
            raise Unavailable(f"The column {name} is empty for these ratings.")
        if empty.any():
            notes.append(f"Left out, as {name} is empty: {counted(int(empty.sum()), 'rating')}.")
        rows, codes, item = rows[~empty], codes[~empty], item[~empty]
        level = np.unique(values[~empty], return_inverse=True)[1]
        item = np.unique(item * (level.max() + 1) + level, return_inverse=True)[1]
    who = renumbered(ratings.participant[rows])
    sample = Sample(tuple(names), ratings.rating[rows], who, renumbered(item), codes)
    return Coded(ratings, rows, sample, notes)


def _from_notes(
    ratings: Ratings, chosen: Bools, names: Sequence[str]
) -> tuple[dict[int, list[float]], list[str]]:
    """The predictors of each chosen pair that has them all, and a note on the other pairs."""
    codes, faults = {}, {}
    for place in np.flatnonzero(chosen).tolist():
        try:
            codes[place] = ratings.pairs[place].code(names)
        except OutOfRange as reason:
            faults[place] = str(reason)
    if not faults:
        return codes, []
    first = next(iter(faults.values()))
    if not codes:
        raise Unavailable(f"The predictors have no value for any pair. {first}")
    lost = int(np.isin(ratings.pair, list(faults)).sum())
    return codes, [
        f"Left out, as a predictor has no value: {counted(len(faults), 'pair')} with "
        f"{counted(lost, 'rating')}. The first: {first}"
    ]


def _fault(rated: RatedPair, names: Sequence[str]) -> str:
    try:
        rated.code(names)
    except OutOfRange as reason:
        return str(reason)
    return ""


def notes_on_codes(ratings: Ratings, names: Sequence[str]) -> Iterator[str]:
    """Says so where the table's own values are used in place of those that the notes give."""
    if shadowed := [name for name in names if name in PREDICTORS and is_column(ratings, name)]:
        yield f"The values of {listed(shadowed)} are the table's own, and not melodylab's."
    differing, unlike = 0, set[str]()
    for rated in ratings.pairs:
        with suppress(OutOfRange):
            ours = code_pair(rated.pair, list(rated.given))
            wrong = {name for name in ours if abs(ours[name] - rated.given[name]) > 0.01}
            differing, unlike = differing + bool(wrong), unlike | wrong
    if differing:
        yield (
            f"The table's own codes of {listed(sorted(unlike))} were used, though for "
            f"{counted(differing, 'pair')} the notes give others. A model file codes new pairs "
            "from their notes. Delete those columns to do the same here."
        )
