"""The factors that a study file sets under [between] and [within], such as the tempo."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from experiment.design.columns import Column, Kind
from experiment.design.factors.factor import Factor
from experiment.design.keys import limits
from experiment.design.keys.fields import DISTINCT, PIANO, BankName, ClickPattern, Line
from experiment.design.materials.items import Item
from experiment.design.stimulus import Level

if TYPE_CHECKING:
    from experiment.design.study import Study

_SEVERAL = Field(min_length=2, max_length=limits.LEVELS)


@dataclass(frozen=True)
class Condition(Factor):
    """A key of the study that takes several values. Its levels are numbers, and are those values.

    An `audible` one gives each stimulus a sound for each level, so it may vary within a run too.
    """

    name: str
    meaning: str
    value_type: Any
    kind: Kind = "number"
    audible: bool = True
    primary = True

    def levels_type(self) -> Any:
        """The type of its entry in the study file."""
        return Annotated[tuple[self.value_type, ...], _SEVERAL, DISTINCT]  # type: ignore[name-defined]

    def values(self, study: "Study") -> Mapping[Level, Any]:
        """The key's value at each level. Empty if the study does not vary it."""
        given = (study.between | study.within).get(self.name, ())
        if isinstance(given, dict):
            return given
        return {int(value) if value == int(value) else value: value for value in given}

    def keys(self, study: "Study", value: Any) -> dict[str, Any]:
        """The keys of the study that a level's value replaces."""
        return {self.name: value}

    def suffix(self, study: "Study", level: Level) -> str:
        """What a level adds to the name of a sound."""
        return f"_{self.name}{level}"

    def column(self, study: "Study") -> Column:
        return Column(self.name, self.meaning, self.kind)

    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        return tuple(self.values(study)) if self.name in study.between else ()

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterator[Item]:
        levels = self.values(study) if self.audible else {}
        for item in items:
            for level in levels:
                heard_by = {self.name: (level,)} if self.name in study.between else {}
                settings = {**item.settings, self.name: level}
                yield replace(item, settings=settings, heard_by={**item.heard_by, **heard_by})
            if not levels:
                yield item


class NamedCondition(Condition):
    """A condition whose values are text. The study file lists them, or names each in a table."""

    def name_of(self, value: str, number: int) -> str:
        """The level's name, if the study file gives none."""
        return f"{self.name}{number}"

    def levels_type(self) -> Any:
        table = dict[Line, self.value_type]  # type: ignore[name-defined]
        return Annotated[table, _SEVERAL, BeforeValidator(self._named), AfterValidator(_differ)]

    def suffix(self, study: "Study", level: Level) -> str:
        """The level's number, as its name may not suit a file."""
        return f"_{self.name}{list(self.values(study)).index(level) + 1}"

    def _named(self, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        if not all(isinstance(value, str) for value in given):
            raise ValueError("Write each level as text in quotes.")
        _differ(dict(enumerate(given)))
        return {self.name_of(value, number): value for number, value in enumerate(given, start=1)}


class Clicks(NamedCondition):
    """The click pattern."""

    def __init__(self) -> None:
        super().__init__("clicks", "The click that went with the melodies.", ClickPattern, "text")

    def name_of(self, value: str, number: int) -> str:
        return value.replace(" ", "") if value.strip(" .") else "no click"


class Bank(NamedCondition):
    """The instrument. The loader has put each bank's hash in place of its file's name."""

    def __init__(self) -> None:
        super().__init__("bank", "The note bank that played the melodies.", BankName, "text")

    def keys(self, study: "Study", value: Any) -> dict[str, Any]:
        return {"bank": None if value == PIANO else value}


class Instructions(NamedCondition):
    """The text of the instructions page."""

    def __init__(self) -> None:
        text = Annotated[str, Field(min_length=1)]
        meaning = "The instructions that the participant read."
        super().__init__("instructions", meaning, text, "text", audible=False)

    def keys(self, study: "Study", value: Any) -> dict[str, Any]:
        return {"text": study.text | {"instructions": value}}


def _differ(levels: dict[Any, str]) -> dict[Any, str]:
    if len(set(levels.values())) < len(levels):
        raise ValueError("Two levels are the same. Change or remove one.")
    return levels
