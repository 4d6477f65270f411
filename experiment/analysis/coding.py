"""From screened ratings to a condition's sample: which predictors, on which pairs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from experiment.analysis.ratings import Ratings
from experiment.analysis.stats.least_squares import Bools, Ints
from experiment.analysis.stats.sample import Sample, Unavailable, first_of_each, renumbered
from experiment.analysis.tables.rated_pairs import RatedPair
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import (
    MULTI_CHANGE_PREDICTORS,
    PAPER_PREDICTORS,
    PARTS,
    code_pair,
)
from experiment.words import counted, listed

FREE_PAIR_PREDICTORS = tuple(PARTS["alignment"])


@dataclass(frozen=True)
class Coded:
    sample: Sample
    pair: Ints  # each rating's place in `Ratings.pairs`
    notes: list[str]

    @property
    def pair_of_item(self) -> Ints:
        return self.pair[first_of_each(self.sample.item)]


def default_predictors(ratings: Ratings) -> tuple[tuple[str, ...], list[str]]:
    """The paper's five where they describe most pairs, and a note where they do not."""
    faults = [fault for rated in ratings.pairs if (fault := _fault(rated, PAPER_PREDICTORS))]
    own_codes = all(set(PAPER_PREDICTORS) <= rated.given.keys() for rated in ratings.pairs)
    if 2 * len(faults) > len(ratings.pairs) or not (ratings.are_variants or own_codes):
        example = f" For example: {faults[0]}" if faults else ""
        return FREE_PAIR_PREDICTORS, [
            "Most pairs are not a standard with a few notes changed within its scale, so the "
            f"paper's predictors do not describe them.{example} The parts of the alignment measure "
            "were used instead; --predictors chooses others."
        ]
    several = any(len(rated.changes.places) > 1 for rated in ratings.pairs if rated.changes)
    return PAPER_PREDICTORS + MULTI_CHANGE_PREDICTORS * several, []


def code(ratings: Ratings, chosen: Bools, names: Sequence[str]) -> Coded:
    """The ratings of the chosen pairs, but for pairs on which a predictor has no value."""
    codes = np.full((len(ratings.pairs), len(names)), np.nan)
    faults = []
    for place in np.flatnonzero(chosen):
        if fault := _fault(ratings.pairs[place], names):
            faults.append(fault)
        else:
            codes[place] = ratings.pairs[place].code(names)
    rows = ~np.isnan(codes).any(axis=1)[ratings.pair]
    if not rows.any():
        raise Unavailable(f"The predictors have no value for any pair. {faults[0]}")
    notes = []
    if faults:
        lost = int(chosen[ratings.pair].sum() - rows.sum())
        notes.append(
            f"Left out, as a predictor has no value: {counted(len(faults), 'pair')} with "
            f"{counted(lost, 'rating')}. The first: {faults[0]}"
        )
    pair = ratings.pair[rows]
    who, item = renumbered(ratings.participant[rows]), renumbered(ratings.items[pair])
    return Coded(Sample(tuple(names), ratings.rating[rows], who, item, codes[pair]), pair, notes)


def _fault(rated: RatedPair, names: Sequence[str]) -> str:
    try:
        rated.code(names)
    except OutOfRange as reason:
        return str(reason)
    return ""


def notes_on_codes(ratings: Ratings) -> Iterator[str]:
    """Says so where the table's own codes, which are used, are not what its notes give."""
    differing, names = 0, set[str]()
    for rated in ratings.pairs:
        with suppress(OutOfRange):
            ours = code_pair(rated.pair, list(rated.given))
            wrong = {name for name in ours if abs(ours[name] - rated.given[name]) > 0.01}
            differing, names = differing + bool(wrong), names | wrong
    if differing:
        yield (
            f"The table's own codes of {listed(sorted(names))} were used, though for "
            f"{counted(differing, 'pair')} the notes give others. A model file codes new pairs "
            "from their notes. Delete those columns to do the same here."
        )
