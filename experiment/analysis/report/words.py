"""Numbers in words, as the APA manual sets them."""

from collections.abc import Mapping, Sequence
from math import isfinite

from experiment.measures.model import Condition
from experiment.measures.predictors import PREDICTORS

CONDITIONS: dict[Condition, str] = {
    "same_key": "Same key",
    "transposed": "Transposed",
    "all": "All pairs",
}
UNDEFINED = "n/a"


def label(term: str) -> str:
    """A predictor's or column's name as a heading: "Pitch distance"."""
    if term in PREDICTORS:
        return PREDICTORS[term].label
    return term[:1].upper() + term[1:].replace("_", " ")


def spoken(term: str) -> str:
    """A predictor's or column's name within a sentence: "pitch distance"."""
    return term.replace("_", " ")


def fixed(value: float | None, digits: int = 2) -> str:
    """A number with so many decimals, or "n/a"."""
    return f"{value:z.{digits}f}" if value is not None and isfinite(value) else UNDEFINED


def bounded(value: float | None, digits: int = 2) -> str:
    """Without the leading zero, for what cannot exceed 1."""
    text = fixed(value, digits)
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def percent(share: float | None, digits: int = 1) -> str:
    """A share of 1 as a percentage, or "n/a"."""
    return f"{100 * share:z.{digits}f}%" if share is not None and isfinite(share) else UNDEFINED


def p_value(p: float) -> str:
    """A p value for a table's cell."""
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else bounded(p, 3)


def p_is(p: float) -> str:
    """What follows "p" in a sentence."""
    return text if (text := p_value(p))[0] in "<>" else f"= {text}"


def interval(ends: tuple[float, float] | None, digits: int = 2) -> str:
    """An interval in square brackets, or "n/a"."""
    return f"[{fixed(ends[0], digits)}, {fixed(ends[1], digits)}]" if ends else UNDEFINED


def bounded_interval(ends: tuple[float, float] | None) -> str:
    """The interval of a correlation, without leading zeros."""
    return f"[{bounded(ends[0])}, {bounded(ends[1])}]" if ends else UNDEFINED


def with_interval(value: float, ends: tuple[float, float]) -> str:
    """As in "0.17, 95% CI [0.08, 0.26]", with enough decimals to show on which side zero lies."""
    smallest = min(abs(end) for end in ends)
    digits = 2 if smallest >= 0.005 else 3 if smallest >= 0.0005 else 4
    return f"{fixed(value, digits)}, 95% CI {interval(ends, digits)}"


def span(values: Sequence[int]) -> str:
    """As in "8 to 12", or "8" if all are alike."""
    return f"{min(values):,} to {max(values):,}" if min(values) < max(values) else f"{values[0]:,}"


def equation(coefficients: Mapping[str, float], in_words: bool = False) -> str:
    """As in "3.560 - 0.120 pitch_distance"."""
    terms = [
        f"{'-' if slope < 0 else '+'} {_sized(abs(slope))} "
        + (f"× {spoken(name)}" if in_words else name)
        for name, slope in coefficients.items()
        if name != "intercept"
    ]
    return " ".join([fixed(coefficients["intercept"], 3), *terms])


def _sized(value: float) -> str:
    return f"{value:.3f}" if value >= 0.01 else f"{value:.2g}"
