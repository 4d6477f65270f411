"""What `fit` and `evaluate` both say about a table of ratings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from experiment.analysis.results import Result
from experiment.analysis.tables.ratings import Ratings
from experiment.analysis.tables.scales import PAPER_SCALE
from experiment.words import counted


@dataclass(frozen=True, repr=False)
class RatingResult(Result):
    """A result whose responses are ratings."""

    responses: Ratings

    response_noun = "rating"
    references: ClassVar[tuple[str, ...]] = (
        "Vempala, N. N., & Russo, F. A. (2012). A melodic similarity measure based on human "
        "similarity judgments. In Proceedings of the 12th International Conference on Music "
        "Perception and Cognition. Thessaloniki, Greece.",
    )

    @property
    def ratings(self) -> Ratings:
        """The ratings that were analysed."""
        return self.responses

    def details(self) -> dict[str, Any]:
        return {"data": {"pairs": len(self.ratings.pairs), "scale": self.ratings.scale.ends}}


def notes_on_ratings(ratings: Ratings) -> Iterator[str]:
    """What had to be assumed or worked out, and what looks like a mistake."""
    lowest, highest, stated = ratings.scale
    if not stated:
        guess = "so it is taken to be" if (lowest, highest) == PAPER_SCALE else "and ratings span"
        yield (
            f"The table does not state its scale, {guess} {lowest:g} to {highest:g}. "
            "State the scale if that is wrong."
        )
    if estimated := {rated.standard: rated for rated in ratings.pairs if not rated.key_is_given}:
        keys = sorted({str(rated.pair.home_key) for rated in estimated.values()})
        yield (
            f"The key of {counted(len(estimated), 'standard')} was estimated from the notes "
            f"({', '.join(keys)}). Add a column named key if that is wrong."
        )
    if ratings.are_variants and (guessed := sum(rated.shift_is_a_guess for rated in ratings.pairs)):
        yield (
            f"So many notes differ in {counted(guessed, 'pair')} that the transposition is a "
            "guess, and may put them in the wrong condition. Add a column named transposition."
        )
    again = (np.diff(ratings.pair) == 0) & (np.diff(ratings.participant) == 0)
    if ratings.ids and again.any() and "stimulus" not in ratings.column_names:
        yield (
            f"Ratings of a pair that the participant had already rated: {again.sum():,}. They "
            "count like any other, so if rows were pasted twice, delete them."
        )
