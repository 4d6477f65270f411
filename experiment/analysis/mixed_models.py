"""`mixed`: a mixed model of a table, from a formula in lme4's notation."""

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from experiment.analysis import formulas
from experiment.analysis.formulas import Formula, Values
from experiment.analysis.report import terminal, words
from experiment.analysis.report.document import Block, Paragraph, Section, Table
from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.mixed import Family, Grouping, MixedFit, fit_mixed_model
from experiment.analysis.stats.sample import Unavailable
from experiment.analysis.tables.cells import number_or_nan
from experiment.analysis.tables.layouts import LAYOUTS, Layout, any_table
from experiment.analysis.tables.ratings import read_responses
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tables.table import Column
from experiment.analysis.tables.variables import variable
from experiment.errors import InputError
from experiment.words import counted, listed

if TYPE_CHECKING:
    from pandas import DataFrame

_TITLES = {
    "linear": "Linear mixed model (REML)",
    "ordinal": "Cumulative probit mixed model (Laplace approximation)",
    "binomial": "Binomial probit mixed model (Laplace approximation)",
}


@dataclass(frozen=True, repr=False)
class FormulaFit(MixedFit):
    """A mixed model with its formula, and an account of the rows that it left out.

    `categories` are the response's values in order; a binomial model predicts the second.
    """

    formula: str
    categories: list[str]
    simulated: bool
    left_out: dict[str, int]
    notes: list[str]
    ignores_listeners: bool

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the result."""
        on_listeners = (
            "Each participant gave several rows, but the formula treats them as independent, so "
            "its tests can be far too lenient. Add (1 | participant)."
        )
        return [on_listeners] * self.ignores_listeners + super().warnings

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain values: what the command prints as JSON."""
        own = ("formula", "categories", "simulated", "left_out", "notes")
        return super().to_dict() | {name: getattr(self, name) for name in own}

    def to_frame(self) -> "DataFrame":
        """The fixed effects as a pandas data frame, one in each row."""
        from pandas import DataFrame

        return DataFrame(test.as_row(term=name) for name, test in self.tests.items())

    def summary(self) -> str:
        """The results as text: what the command prints."""
        levels = listed(f"{count:,} of {name}" for name, count in self.levels.items())
        opening = ["SIMULATED DATA: no person heard these melodies."] * self.simulated
        opening += [self.formula, f"{counted(self.observations, 'row')}; levels: {levels}."]
        opening += [f"Warning: {warning}" for warning in self.warnings]
        blocks: list[Block] = [*map(Paragraph, opening)]
        blocks += self._fixed(), self._thresholds(), self._random()
        left_out = "; ".join(f"{why}: {count:,}" for why, count in self.left_out.items())
        notes = [f"Rows left out: {left_out}."] * bool(left_out) + self.notes
        return terminal.as_text([Section(_TITLES[self.family], blocks)], notes)

    def __repr__(self) -> str:
        return self.summary()

    def _fixed(self) -> Table:
        rows = [
            [
                name,
                *(f"{value:z.4g}" for value in (test.estimate, test.standard_error)),
                "[{:z.3g}, {:z.3g}]".format(*test.interval),
                words.fixed(test.df, 1) if np.isfinite(test.df) else "",
                words.p_value(test.p_value),
            ]
            for name, test in self.tests.items()
        ]
        predicted = "".join(f'Positive estimates favour "{top}".' for top in self.categories[-1:])
        return Table("", ["Fixed effect", "Estimate", "SE", "95% CI", "df", "p"], rows, predicted)

    def _thresholds(self) -> Table:
        figures = zip(self.thresholds, self.threshold_standard_errors, strict=True)
        rows = [
            ["|".join(self.categories[place : place + 2]), f"{value:z.4g}", f"{error:.4g}"]
            for place, (value, error) in enumerate(figures)
        ]
        return Table("", ["Threshold", "Estimate", "SE"], rows)

    def _random(self) -> Table:
        rows = [[name, f"{sd:.4g}"] for name, sd in self.sd.items()]
        note = f"Log likelihood: {self.log_likelihood:.2f}"
        return Table("", ["Random effect", "SD"], rows, note)


def layouts_for(formula: str) -> list[Layout]:
    """The tables that a formula can be fitted to: any task's, or any that has its response."""
    return [*LAYOUTS, any_table(formulas.column_of(formulas.parse_formula(formula).response))]


def mixed(
    table: Responses | str | PathLike[str],
    formula: str,
    *,
    family: Family = "linear",
    small_sample: bool = False,
) -> FormulaFit:
    """Fit a mixed model, as R's lmerTest, clmm or glmer would.

    Args:
        table: What `read_ratings` or `read_responses` gave, or the path of a table or dataset.
        formula: In lme4's notation, with `(1 | g)` and `(x + y || g)`. It may name columns,
            predictors, measures, `item`, `standard` and `condition`. It is never run as code.
        family: "linear", "ordinal" or "binomial". The last two use the probit link.
        small_sample: Gives those two t tests that allow for few levels, in place of z tests.

    Returns:
        The model. It has `coefficients`, `standard_errors`, `p_values`, `intervals`, `sd`,
        `warnings` and, by family, `df` or `thresholds`; and `to_frame()` and `to_dict()`.

    Raises:
        InputError: The formula cannot be fitted, the data show separation, or the fit did not
            converge. The message says which.

    >>> import experiment
    >>> ratings = experiment.simulate("replication", participants=8)
    >>> model = mixed(ratings, "rating ~ condition + (1 | participant) + (1 | item)")
    >>> list(model.coefficients), list(model.sd)
    (['intercept', 'conditiontransposed'], ['participant', 'item', 'residual'])
    """
    if family not in get_args(Family):
        raise InputError(f"The family is {listed(get_args(Family), 'or')}.")
    parsed = formulas.parse_formula(formula)
    if not isinstance(table, Responses):
        table = read_responses(table, layouts=layouts_for(formula))
    variables, kept, left_out = _complete_rows(table, parsed)
    y, categories = _response(parsed.response, variables[parsed.response], family)
    terms = [(), *filter(None, parsed.fixed)] if family == "ordinal" else parsed.fixed
    fixed = formulas.model_columns(terms, variables)
    groupings = _groupings(parsed, variables)
    try:
        found = fit_mixed_model(y, fixed, groupings, family, small_sample=small_sample)
    except Unavailable as reason:
        raise InputError(f"{table.file_name}: {reason}") from None
    return FormulaFit(
        **vars(found),
        formula=" ".join(formula.split()),
        categories=categories,
        simulated=table.simulated,
        left_out=table.left_out | left_out,
        notes=table.notes,
        ignores_listeners=_ignores_listeners(table.participant[kept], groupings),
    )


def _ignores_listeners(who: Ints, groupings: list[Grouping]) -> bool:
    """Whether participants have several rows, and no grouping is the same as they are."""
    people = len(np.unique(who))
    for levels in (np.asarray(each.levels) for each in groupings):
        if people == len(np.unique(levels)) == len(np.unique(levels * (who.max() + 1) + who)):
            return False
    return 1 < people < len(who)


def _complete_rows(
    table: Responses, formula: Formula
) -> tuple[dict[str, Values], Bools, dict[str, int]]:
    """Each variable in the rows where all have a value, those rows, and a count of the rest."""
    of_terms = [*formula.fixed, *(term for each in formula.random for term in each.terms)]
    measured = {formula.response, *(name for term in of_terms for name in term)}
    read: dict[str, Values] = {}
    kept, left_out = np.ones(len(table), bool), {}
    for written in formula.variables:
        name = formulas.column_of(written)
        is_label = written not in measured or formulas.makes_factor(written)
        as_text = is_label and bool(table.find(name))
        read[written] = table.levels(name) if as_text else variable(table, name)
        if lost := int(np.sum(kept & ~_present(read[written]))):
            left_out[f"no value of {name}"] = lost
        if not (kept := kept & _present(read[written])).any():
            raise InputError(f"{table.file_name}: {name} has no value in any of the rows left.")
    return (
        {
            written: formulas.transformed(
                written, values.where(kept) if isinstance(values, Column) else values[kept]
            )
            for written, values in read.items()
        },
        kept,
        left_out,
    )


def _present(values: Values) -> Bools:
    if isinstance(values, Column):
        return np.array([bool(text) for text in values.texts])[values.codes]
    return ~np.isnan(values)


def _response(name: str, values: Values, family: Family) -> tuple[Floats, list[str]]:
    """The response as numbers, and its categories. Of two words the later is the success."""
    if family == "linear" and not isinstance(values, Column):
        return values, []
    texts, codes = formulas.as_factor(values, reference="")
    is_ordered = family == "ordinal" and not np.isnan([*map(number_or_nan, texts)]).any()
    if not (is_ordered or (family != "linear" and len(texts) <= 2)):
        raise InputError(
            f'The response {name} has {len(texts):,} values, such as "{texts[0][:40]}". '
            "The linear and ordinal families need numbers, and the binomial one two values."
        )
    return codes.astype(float), texts


def _groupings(formula: Formula, variables: dict[str, Values]) -> list[Grouping]:
    terms: dict[tuple[str, ...], dict[str, Floats | int]] = {}
    for each in formula.random:
        columns, name = formulas.model_columns(each.terms, variables), ":".join(each.grouping)
        if len(columns) > 1 and not each.uncorrelated:
            raise InputError(
                f"Correlated random effects cannot be fitted. Write || in place of | before {name}."
            )
        if twice := columns.keys() & terms.setdefault(each.grouping, {}):
            raise InputError(
                f"The formula has the random {min(twice)} of {name} twice. A slope without an "
                f"intercept is written (0 + x | {name})."
            )
        terms[each.grouping] |= columns
    groupings = []
    for names, columns in terms.items():
        codes = np.zeros(1, np.intp)
        for factor in (formulas.as_factor(variables[name]) for name in names):
            codes = np.unique(codes * len(factor.texts) + factor.codes, return_inverse=True)[1]
        groupings.append(Grouping(":".join(names), codes, columns))
    return groupings
