"""Formulas in lme4's notation, and the columns that they make of a table.

formulaic parses the terms. Nothing is evaluated: a name is looked up, and the few functions are
those listed here.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.mixed import INTERCEPT
from experiment.analysis.stats.mixed.engine import MOST_TERMS
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Column
from experiment.errors import InputError
from experiment.measures.predictors import PREDICTORS
from experiment.words import listed

MAX_LENGTH = 2000  # characters
EXAMPLE = "rating ~ pitch_distance + (1 | participant) + (1 | item)"

Term = tuple[str, ...]  # the variables that it multiplies, as written; none for the intercept
Values = Floats | Column

_INSIDE = r"(?:[^()|]|\([^()|]*\))*"
_RANDOM_TERM = re.compile(rf"\(({_INSIDE})(\|\|?)({_INSIDE})\)")
_CALL = re.compile(r"""([\w.]+)\(`?([^(),`]+)`?(?:, *(?:ref *= *)?['"]?([^()'"]*)['"]?)?\)""")
_PLACEHOLDER = "__random__"


class RandomTerm(NamedTuple):
    """What one pair of brackets says: which terms vary between the levels of which grouping."""

    terms: list[Term]
    grouping: Term
    uncorrelated: bool


class Formula(NamedTuple):
    """A parsed formula."""

    response: str
    fixed: list[Term]
    random: list[RandomTerm]

    @property
    def variables(self) -> list[str]:
        """Everything that it names, as written."""
        terms = [*self.fixed, *(t for each in self.random for t in (*each.terms, each.grouping))]
        return list(dict.fromkeys([self.response, *(name for term in terms for name in term)]))


def parse_formula(text: str) -> Formula:
    """Raises InputError, with the remedy, for a formula that cannot be fitted."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has over {MAX_LENGTH:,} characters, which is the limit.")
    for name in PREDICTORS:  # or interval-edit would be read as the part `interval`, less `edit`
        text = re.sub(rf"\b{re.escape(name)}\b", name.replace("-", "_"), text)
    if text.count("~") != 1 or not all(side.strip() for side in text.split("~")):
        raise InputError(f"A formula has the response, then ~, then the terms, as in: {EXAMPLE}")
    left, right = text.split("~")
    response = _terms(f"0 + {left}")
    if [len(term) for term in response] != [1]:
        raise InputError(f"Put one column before the ~, as in: {EXAMPLE}")
    random = [
        RandomTerm(_terms(terms), grouping, bars == "||")
        for terms, bars, groupings in _RANDOM_TERM.findall(right)
        for grouping in _terms(f"0 + {groupings}") or [()]
    ]
    if re.search(rf"-\s*{_PLACEHOLDER}", rest := _RANDOM_TERM.sub(f" {_PLACEHOLDER} ", right)):
        raise InputError("A random term cannot be subtracted. Leave it out.")
    if "|" in rest or not random or not all(each.terms and each.grouping for each in random):
        raise InputError(
            "A mixed model needs random terms, each in its own brackets, such as "
            "(1 | participant) or (1 + pitch_distance || participant)."
        )
    fixed = [term for term in _terms(rest) if term != (_PLACEHOLDER,)]
    if any(_PLACEHOLDER in term for term in fixed):
        raise InputError("Join each random term to the rest of the formula with +.")
    return Formula(response[0][0], fixed, random)


def _terms(text: str) -> list[Term]:
    """As R orders them: by degree, and within a term by each variable's first mention."""
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    _check_expansion(text)
    try:
        parsed = DefaultFormulaParser().get_terms(text).root
    except (FormulaicError, SyntaxError, ValueError, TypeError, AttributeError, RecursionError):
        shown = text.removeprefix("0 + ").replace(_PLACEHOLDER, "(…)").strip()
        raise InputError(
            f'"{shown[:200]}" cannot be read. Join terms with +, : or *, and put a name that has '
            "spaces between `backticks`."
        ) from None
    terms = [[each.expr for each in term.factors if each.expr != "1"] for term in parsed]
    mentioned = list(dict.fromkeys(name for term in terms for name in term))
    return sorted((tuple(sorted(term, key=mentioned.index)) for term in terms), key=len)


def _check_expansion(text: str) -> None:
    """Products and powers multiply terms, which a short formula could do without end."""
    powers = [int(power[:3]) for power in re.findall(r"(?:\^|\*\*)[\s(]*(\d+)", text)]
    products = max(len(re.findall(r"[*/]", part)) for part in re.split(r"\+(?![^()]*\))", text))
    brackets = prod(inside.count("+") + 1 for inside in re.findall(r"\(([^()]*)\)\s*[*:]", text))
    if prod(powers) > 3 or products > 7 or brackets > 10 * MOST_TERMS:
        raise InputError(f"The formula has too many interactions. The limit is {MOST_TERMS} terms.")


def as_factor(values: Values, reference: str = "same") -> Column:
    """Levels in order: the reference if it is there, then numbers, then words in any case."""
    if not isinstance(values, Column):
        distinct, places = np.unique(values, return_inverse=True)
        values = Column.of([f"{n:.12g}" if n == n else "" for n in distinct.tolist()], places)

    def order(text: str) -> tuple[bool, float, str]:
        number = np.nan_to_num(cells.number_or_nan(text), nan=np.inf)
        return text.casefold() != reference.casefold(), float(number), text.casefold()

    texts = sorted(values.texts, key=order)
    place = {text: number for number, text in enumerate(texts)}
    return Column(texts, np.array([place[text] for text in values.texts], np.int32)[values.codes])


def _logarithm(values: Floats) -> Floats:
    if (values <= 0).any():
        raise InputError("log() needs values above zero.")
    return np.log(values)


_OF_NUMBERS: dict[str, Callable[[Floats], Floats]] = {
    "center": lambda values: values - values.mean(),
    "scale": lambda values: (values - values.mean()) / (values.std(ddof=len(values) > 1) or 1),
    "log": _logarithm,
    "abs": np.abs,
}
_FACTORS = ("factor", "as.factor", "ordered", "relevel")


def column_of(written: str) -> str:
    """The column or predictor in a variable, which may have a function around it."""
    if "(" not in written or " (" in written:  # the second is a name like `rating (1-5)`
        return written
    call = _CALL.fullmatch(written)
    if not call or call[1] not in (*_OF_NUMBERS, *_FACTORS) or (call[3] and call[1] != "relevel"):
        raise InputError(
            f"{written[:80]} cannot be used. A formula takes names, and "
            f"{listed(f'{name}()' for name in ('factor', 'relevel', *_OF_NUMBERS))} around one "
            "name. Put anything else in a column of the table."
        )
    return call[2]


def makes_factor(written: str) -> bool:
    """Whether a variable has factor() or the like around it."""
    return written.startswith(tuple(f"{name}(" for name in _FACTORS))


def transformed(written: str, values: Values) -> Values:
    """Applies the variable's function, if it has one, to values of which none is missing."""
    if column_of(written) == written or not (call := _CALL.fullmatch(written)):
        return as_factor(values) if isinstance(values, Column) else values
    function, name, reference = call.groups()
    if function in _FACTORS:
        factor = as_factor(values, reference or "same")
        if reference and factor.texts[0].casefold() != reference.casefold():
            raise InputError(f'{name} has no level "{reference}".')
        return factor
    if isinstance(values, Column):
        raise InputError(f"{function}() needs numbers, and {name} holds text.")
    return _OF_NUMBERS[function](values)


def model_columns(terms: list[Term], variables: Mapping[str, Values]) -> dict[str, Floats | int]:
    """The model matrix by R's rules and with R's names: factors have treatment contrasts."""
    columns: dict[str, Floats | int] = {}
    has_constant = () in terms
    for place, term in enumerate(terms):
        parts = []
        for name in term:  # a factor's first level is left out if an earlier term stands for it
            others = set(term) - {name}
            in_earlier = any(others <= set(earlier) for earlier in terms[:place])
            parts.append([*_parts(name, variables[name], in_earlier if others else has_constant)])
        if len(columns) + prod(map(len, parts)) > MOST_TERMS:
            raise InputError(f"The model has over {MOST_TERMS} terms, which is the limit.")
        for chosen in product(*parts):
            label = ":".join(label for label, _ in chosen) or INTERCEPT
            if label in columns:
                raise InputError(f"Two terms would both be called {label}. Rename a column.")
            columns[label] = prod(values for _, values in chosen)
        has_constant |= len(term) == 1 and isinstance(variables[term[0]], Column)
    return columns


def _parts(name: str, values: Values, by_contrasts: bool) -> Iterator[tuple[str, Floats]]:
    if not isinstance(values, Column):
        yield name, values
        return
    if not 1 < len(values.texts) <= MOST_TERMS:
        raise InputError(
            f"As a term, {name} needs 2 to {MOST_TERMS} levels, and it has {len(values.texts):,} "
            "in these rows. Leave it out."
        )
    for place, level in list(enumerate(values.texts))[by_contrasts:]:
        yield f"{name}{level}", (values.codes == place).astype(float)
