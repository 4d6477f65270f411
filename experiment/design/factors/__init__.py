"""What differs between participants. To add a factor, make a Factor and list it here."""

from difflib import get_close_matches
from types import GenericAlias
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter

from experiment.design.factors import conditions, counterbalancing
from experiment.design.factors.conditions import Condition
from experiment.design.factors.factor import Factor
from experiment.design.keys import fields
from experiment.design.stimulus import Assignment, Level
from experiment.words import listed

__all__ = ["FACTORS", "Assignment", "Between", "Level", "Within", "conditions_by_name"]

# Each is given the items as those above it have left them.
FACTORS: list[Factor] = [
    counterbalancing.TranspositionSet(),
    counterbalancing.BlockOrder(),
    counterbalancing.StandardSet(),
    counterbalancing.Subset(),
    counterbalancing.OrderSet(),
    Condition("tempo", "The tempo, in quarter notes a minute.", fields.Tempo),
    Condition("gap", "Seconds of silence between the melodies.", fields.Gap),
    Condition("rest_bars", "Bars between the melodies.", fields.RestBars, "integer"),
    conditions.Clicks(),
    conditions.Bank(),
    Condition("training", "Times each standard was played first.", fields.Count, "integer", False),
    conditions.Instructions(),
]


def conditions_by_name() -> dict[str, Condition]:
    """The factors that a study file can set."""
    return {factor.name: factor for factor in FACTORS if isinstance(factor, Condition)}


def _checked(given: dict[str, Any], offered: dict[str, Condition]) -> dict[str, Any]:
    """The levels, in the table's order, so that the order in the file makes no difference."""
    for name in given.keys() - offered.keys():
        nearest = get_close_matches(name[:60], offered, n=1)
        guess = f" Did you mean `{nearest[0]}`?" if nearest else ""
        raise ValueError(f"`{name[:60]}` cannot vary here.{guess} Use {listed(offered, 'or')}.")
    checked: dict[str, Any] = {}
    for name in filter(given.__contains__, offered):
        table: Any = GenericAlias(dict, (str, offered[name].levels_type()))
        checked |= TypeAdapter(table).validate_python({name: given[name]})  # errors name the key
    return checked


def _between(given: dict[str, Any]) -> dict[str, Any]:
    return _checked(given, conditions_by_name())


def _within(given: dict[str, Any]) -> dict[str, Any]:
    return _checked(given, {name: c for name, c in conditions_by_name().items() if c.audible})


Between = Annotated[dict[str, Any], AfterValidator(_between)]
Within = Annotated[dict[str, Any], AfterValidator(_within)]
