"""`fit`: the paper's results section, and what a reviewer would ask for besides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from experiment.analysis.anova_layout import Layout, anova_by_mode
from experiment.analysis.coding import Coded, code, default_predictors, notes_on_codes
from experiment.analysis.conditions import ConditionFit, fit_condition
from experiment.analysis.ratings import Ratings
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.results import describe_data, notes_on_data, plain
from experiment.analysis.stats.anova import Effect
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.sample import Unavailable
from experiment.errors import InputError
from experiment.measures.model import Condition, Equation, Model, make_model
from experiment.measures.predictors import check_predictors
from experiment.version import __version__

SELECTION_CAVEAT = "Intervals and p values of the stepwise model are not corrected for selection."


@dataclass(frozen=True)
class Fit:
    ratings: Ratings
    candidates: tuple[str, ...]
    rule: Rule
    conditions: dict[Condition, ConditionFit]
    coded: dict[Condition, Coded]
    anova: dict[str, dict[str, Effect]]
    anova_layout: dict[str, Layout]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `fit --json` prints."""
        settings = {"predictors": self.candidates, **vars(self.rule), "caveat": SELECTION_CAVEAT}
        rest = {"anova": self.anova, "anova_layout": self.anova_layout, "stepwise": settings}
        result: dict[str, Any] = plain(self.conditions) | plain(
            {**rest, **describe_data(self.ratings), "notes": self.notes}
        )
        return result

    def model(self) -> Model:
        """The stepwise equations as a measure."""
        ratings = self.ratings
        equations = {
            condition: Equation(
                found.coefficients["intercept"],
                {name: found.coefficients[name] for name in found.predictors},
            )
            for condition, found in self.conditions.items()
        }
        used = np.unique(np.concatenate([coded.pair for coded in self.coded.values()]))
        about: dict[str, str | int | float] = {
            **ratings.origin,
            "ratings": len(ratings.rating),
            "data_sha256": ratings.sha256,
            "melodylab": __version__,
        }
        if ratings.participants:
            about["participants"] = ratings.participants.n
        pairs = [ratings.pairs[place].pair for place in used]
        return make_model(
            equations, pairs, scale=ratings.scale.ends, simulated=ratings.simulated, about=about
        )


def fit(
    ratings: Ratings, predictors: str | Sequence[str] | None = None, *, rule: Rule | None = None
) -> Fit:
    """Variants get an equation for each condition, and free pairs one for all.

    Raises InputError, saying what is missing, if the data allow no equation at all.
    """
    rule, notes = rule or Rule(), list(notes_on_data(ratings))
    if predictors:
        predictors = [predictors] if isinstance(predictors, str) else predictors
        check_predictors(candidates := tuple(dict.fromkeys(predictors)))
    else:
        candidates, on_default = default_predictors(ratings)
        notes += on_default
    notes += notes_on_codes(ratings)
    if ratings.participants is None or ratings.participants.n == 1:
        cause = "There is one participant" if ratings.ids else "There is no participant column"
        notes.append(
            f"{cause}, so nothing is known about how listeners differ. There is no mixed model or "
            "agreement, and the intervals allow for the sampling of items alone."
        )

    wanted: list[Condition] = ["same_key", "transposed"] if ratings.are_variants else ["all"]
    conditions, samples, lacking = {}, {}, []
    for condition in wanted:
        try:
            if not (chosen := ratings.in_condition(condition)).any():
                raise Unavailable("The table has no such ratings.")
            coded = code(ratings, chosen, candidates)
            conditions[condition] = fit_condition(ratings, condition, coded, rule)
            samples[condition] = coded
        except Unavailable as reason:
            lacking.append(f"{CONDITIONS[condition]}: no equation. {reason}")
    if not conditions:
        raise InputError("\n".join([f"{ratings.file_name} has too little to fit.", *lacking]))
    anova, layouts, on_anova = anova_by_mode(ratings)
    notes = lacking + notes + on_anova
    return Fit(ratings, candidates, rule, conditions, samples, anova, layouts, notes)
