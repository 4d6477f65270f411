"""Numbers in words, as the APA manual sets them."""

from collections.abc import Mapping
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
    return PREDICTORS[term].label if term in PREDICTORS else term.capitalize()


def fixed(value: float | None, digits: int = 2) -> str:
    return f"{value:z.{digits}f}" if value is not None and isfinite(value) else UNDEFINED


def bounded(value: float | None, digits: int = 2) -> str:
    """Without the leading zero, for what cannot exceed 1."""
    text = fixed(value, digits)
    return text.replace("0.", ".", 1) if text.lstrip("-").startswith("0.") else text


def percent(share: float | None, digits: int = 1) -> str:
    return f"{100 * share:z.{digits}f}%" if share is not None and isfinite(share) else UNDEFINED


def p_value(p: float) -> str:
    return "< .001" if p < 0.001 else "> .999" if p > 0.999 else bounded(p, 3)


def p_is(p: float) -> str:
    """What follows "p" in a sentence."""
    return text if (text := p_value(p))[0] in "<>" else f"= {text}"


def interval(ends: tuple[float, float] | None, digits: int = 2) -> str:
    return f"[{fixed(ends[0], digits)}, {fixed(ends[1], digits)}]" if ends else UNDEFINED


def equation(coefficients: Mapping[str, float], in_words: bool = False) -> str:
    """As in "3.560 - 0.120 pitch_distance"."""
    terms = [
        f"{'-' if slope < 0 else '+'} {_sized(abs(slope))} "
        + (f"× {label(name).lower()}" if in_words else name)
        for name, slope in coefficients.items()
        if name != "intercept"
    ]
    return " ".join([fixed(coefficients["intercept"], 3), *terms])


def _sized(value: float) -> str:
    return f"{value:.3f}" if value >= 0.01 else f"{value:.2g}"
