"""`fit` for ratings: the full model, the tests of the design, and the paper's own analysis."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from experiment.analysis.maps import SimilarityMap, ratings_map
from experiment.analysis.rating import coding, fit_sections, fit_sentences
from experiment.analysis.rating.anova_layout import Layout, anova_by_mode
from experiment.analysis.rating.coding import Coded
from experiment.analysis.rating.conditions import ConditionFit, fit_condition, has_two_points
from experiment.analysis.rating.designs import designs_for
from experiment.analysis.rating.hypotheses import Tests, run_tests
from experiment.analysis.rating.result import RatingResult, notes_on_ratings
from experiment.analysis.report.document import Section
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.results import about_data
from experiment.analysis.stats.anova import Effect
from experiment.analysis.stats.jackknife import holm
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.sample import Unavailable
from experiment.analysis.tables.ratings import Ratings
from experiment.errors import InputError
from experiment.measures.model import Condition, Equation, Model, make_model

SELECTION_CAVEAT = "Intervals and p values of the stepwise model are not corrected for selection."


@dataclass(frozen=True, repr=False)
class Fit(RatingResult):
    """What `fit` finds in ratings. `conditions` has the results of each condition."""

    candidates: tuple[str, ...]
    rule: Rule
    conditions: dict[Condition, ConditionFit]
    coded: dict[Condition, Coded]
    tests: Tests
    anova: dict[str, dict[str, Effect]]
    anova_layout: dict[str, Layout]
    map: SimilarityMap | None  # where every melody was compared with the others

    title = "What makes melodies sound similar"
    references = (*fit_sentences.REFERENCES, *RatingResult.references)

    @cached_property
    def adjusted_p_values(self) -> dict[Condition, dict[str, float]]:
        """Each slope's p value, adjusted by Holm's method for the slopes of every condition."""
        plain: dict[Condition, dict[str, float]] = {}
        for condition, found in self.conditions.items():
            if headline := found.full_model.bootstrap:
                plain[condition] = {n: headline.p_values[n] for n in found.full_model.predictors}
                plain[condition] |= {f"{n} alone": e.p for n, e in (found.alone or {}).items()}
        adjusted = iter(holm([p for own in plain.values() for p in own.values()]))
        return {c: {name: next(adjusted) for name in own} for c, own in plain.items()}

    def as_registered(self, planned: Collection[str]) -> tuple[Self, list[str]]:
        tested = {each.name for each in self.tests.tested}
        missing = [name for name in planned if name not in tested]
        return replace(self, tests=self.tests.as_registered(planned)), missing

    def findings(self) -> list[str]:
        return list(fit_sentences.findings(self))

    def method(self) -> list[str]:
        return list(fit_sentences.method(self))

    def sections(self) -> Iterable[Section]:
        return fit_sections.sections(self)

    def all_notes(self) -> list[str]:
        own = [
            f"{CONDITIONS[condition]}: {note}"
            for condition, found in self.conditions.items()
            for note in found.notes
        ]
        return [*super().all_notes(), *own]

    def details(self) -> dict[str, Any]:
        settings = {"predictors": self.candidates, **vars(self.rule), "caveat": SELECTION_CAVEAT}
        rest: dict[str, Any] = {
            "tests": self.tests.tested,
            "means": self.tests.means,
            "anova": self.anova,
        }
        rest |= {"anova_layout": self.anova_layout, "stepwise": settings}
        rest |= {"adjusted_p_values": self.adjusted_p_values, "overall": self.tests.overall}
        rest |= self.map.to_dict() if self.map else {}
        return (
            {str(name): found for name, found in self.conditions.items()} | rest | super().details()
        )

    def rows(self) -> list[dict[str, Any]]:
        """Each term of each condition's full model, and then each test."""
        rows = []
        for condition, found in self.conditions.items():
            headline = found.full_model.bootstrap
            for term, estimate in found.full_model.coefficients.items():
                row = {"analysis": condition, "term": term, "estimate": estimate}
                if headline:
                    low, high = headline.intervals[term]
                    row |= {"standard_error": headline.standard_errors[term], "low": low}
                    row |= {"high": high, "df": headline.df[term], "p": headline.p_values[term]}
                    row["p_adjusted"] = self.adjusted_p_values[condition].get(term, np.nan)
                rows.append(row)
        for each in self.tests.tested:
            row = {"analysis": each.family, "term": fit_sentences.test_name(each)}
            row |= {"estimate": each.estimate, "standard_error": each.standard_error}
            row |= dict(zip(("low", "high"), each.interval, strict=True))
            rows.append(row | {"df": each.df, "p": each.p, "p_adjusted": each.p_adjusted})
        return rows

    def model(self) -> Model:
        """The stepwise equations, which can be used wherever a measure is taken."""
        ratings = self.ratings
        is_probit = has_two_points(ratings)
        equations = {}
        for condition, found in self.conditions.items():
            if terms := found.probit_coefficients if is_probit else found.coefficients:
                slopes = {name: terms[name] for name in found.predictors}
                equations[condition] = Equation(terms["intercept"], slopes)
        if not equations:
            raise InputError(f"These ratings give no model. {' '.join(self.all_notes())}")
        used = np.unique(np.concatenate([coded.pair for coded in self.coded.values()]))
        codes = np.vstack([coded.sample.codes for coded in self.coded.values()])
        return make_model(
            equations,
            [ratings.pairs[place].pair for place in used],
            scale=ratings.scale.ends,
            simulated=ratings.simulated,
            about=about_data(ratings) | {"ratings": len(ratings)},
            link="probit" if is_probit else "identity",
            columns=[name for name in self.candidates if coding.is_column(ratings, name)],
            seen={n: (x.min(), x.max()) for n, x in zip(self.candidates, codes.T, strict=True)},
        )


def fit(ratings: Ratings, predictors: Sequence[str], rule: Rule) -> Fit:
    """Variants get an equation for each condition, and free pairs one for all.

    Raises InputError, saying what is missing, if the data allow no equation at all.
    """
    if predictors:
        candidates, on_default = coding.named_predictors(ratings, predictors), list[str]()
    else:
        candidates, on_default = coding.default_predictors(ratings)
    notes = [*notes_on_ratings(ratings), *on_default, *coding.notes_on_codes(ratings, candidates)]
    if ratings.participants is None or ratings.participants.n == 1:
        cause = "There is one participant" if ratings.ids else "There is no participant column"
        notes.append(
            f"{cause}, so nothing is known about how listeners differ. There is no mixed model or "
            "agreement, and the intervals do not generalise to other listeners."
        )

    conditions, samples, lacking = {}, {}, []
    for condition in conditions_of(ratings):
        try:
            if not (chosen := ratings.in_condition(condition)).any():
                raise Unavailable("The table has no such ratings.")
            coded = coding.code(ratings, chosen, candidates)
            conditions[condition] = fit_condition(coded, condition, rule)
            samples[condition] = coded
        except Unavailable as reason:
            lacking.append(f"{CONDITIONS[condition]}: no equation. {reason}")
    if not conditions:
        raise InputError("\n".join([f"{ratings.file_name} has too little to fit.", *lacking]))
    in_all = [
        name
        for name in candidates
        if all(name in found.full_model.predictors for found in conditions.values())
    ]
    designs, on_tests, untested = designs_for(ratings, in_all)
    anova, layouts, on_anova = anova_by_mode(ratings)
    notes = lacking + notes + on_tests + on_anova
    tests, found_map = run_tests(designs, untested), ratings_map(ratings)
    return Fit(
        ratings, notes, candidates, rule, conditions, samples, tests, anova, layouts, found_map
    )


def conditions_of(ratings: Ratings) -> list[Condition]:
    """The conditions that get an equation of their own."""
    return ["same_key", "transposed"] if ratings.are_variants else ["all"]
