"""What the results of `fit` and `evaluate` have in common for every task."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, is_dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar, Self

from experiment.analysis.report import methods, terminal
from experiment.analysis.report.document import Paragraph, Section
from experiment.analysis.tables.responses import Responses
from experiment.errors import InputError
from experiment.measures.measure import Measure
from experiment.measures.model import Model
from experiment.measures.regression import Regression
from experiment.version import __version__
from experiment.words import counted

if TYPE_CHECKING:
    from pandas import DataFrame

PLANNED_TESTS = "Planned tests"  # their heading in every task's preregistration


@dataclass(frozen=True)
class Preregistration:
    """The hash in a preregistration, and whether the data's design has it: None if unknown.

    `departures` are the ways in which the analysis was not the planned, default one.
    """

    hash: str
    matches: bool | None
    departures: list[str]


@dataclass(frozen=True, repr=False)
class Result(ABC):
    """An analysis of some responses. A task's subclass says what was found, and this shows it."""

    responses: Responses
    notes: list[str]
    preregistration: Preregistration | None = field(default=None, kw_only=True)

    title: ClassVar[str]
    response_noun: ClassVar[str] = "response"
    references: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def findings(self) -> list[str]:
        """What was found, in a few sentences that fit on the report's first screen."""

    @abstractmethod
    def method(self) -> list[str]:
        """The sentences of the report's paragraph on the analysis."""

    @abstractmethod
    def sections(self) -> Iterable[Section]:
        """The results in full."""

    @abstractmethod
    def details(self) -> dict[str, Any]:
        """The task's own keys of `to_dict`."""

    @abstractmethod
    def rows(self) -> list[dict[str, Any]]:
        """The main estimates, one in each row."""

    def model(self) -> Model:
        """The fitted equations, which can be used wherever a measure is taken.

        Raises InputError if this result has none.
        """
        raise InputError("These responses give no model: no predictor was fitted to them.")

    @property
    def has_model(self) -> bool:
        """Whether `model` gives one."""
        try:
            self.model()
        except InputError:
            return False
        return True

    def as_registered(self, planned: Collection[str]) -> tuple[Self, list[str]]:
        """The result in which only the named tests count as planned, and those that it lacks."""
        return self, []

    def headlines(self) -> list[str]:
        """The findings, with what a reader must know about the melodies and the plan."""
        cautions = methods.on_model_made(self.responses), methods.on_plan(self.preregistration)
        return [*self.findings(), *filter(None, cautions)]

    def all_notes(self) -> list[str]:
        """The notes on the table and on the analysis."""
        return list(dict.fromkeys([*self.responses.notes, *self.notes]))

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain values: what the command prints as JSON."""
        responses, details = self.responses, self.details()
        data = {**responses.origin, "task": responses.task, "left_out": responses.left_out}
        data["only"] = responses.only
        common = {
            "simulated": responses.simulated,
            "data": data | {f"{self.response_noun}s": len(responses)} | details.get("data", {}),
            "participants": responses.participants,
            "preregistration": self.preregistration,
            "findings": self.headlines(),
            "notes": Result.all_notes(self),
        }
        result: dict[str, Any] = plain(details | common)
        return result

    def to_frame(self) -> "DataFrame":
        """The main estimates as a pandas data frame."""
        from pandas import DataFrame

        return DataFrame(self.rows())

    def summary(self) -> str:
        """The results as text: what the command prints."""
        return terminal.as_text([*self._opening(), *self.sections()], self.all_notes())

    def report(self) -> str:
        """The results as one self-contained HTML page."""
        from experiment.analysis.report.pages import as_html

        return as_html(self)

    def _opening(self) -> Iterator[Section]:
        if self.responses.simulated:
            noun = self.response_noun.upper()
            yield Section("", [Paragraph(f"SIMULATED {noun}S: no person heard these melodies.")])
        yield Section("", [Paragraph(" ".join(methods.on_data(self)))])
        yield Section("Findings", [*map(Paragraph, self.headlines())])

    def __repr__(self) -> str:
        size = counted(len(self.responses), self.response_noun)
        heading = f"<{type(self).__name__} of {size} in {self.responses.file_name}>"
        return f"{heading}\n{terminal.as_text([Section('', [*map(Paragraph, self.findings())])])}"


def registered_tests(markdown: str) -> list[str]:
    """The names of the planned tests in a preregistration that holds `planned_models`."""
    paragraph = markdown.partition(f"**{PLANNED_TESTS}.**")[2].partition("\n\n")[0]
    return re.findall(r"`([^`]+)`", paragraph)


def about_data(responses: Responses) -> dict[str, str | int | float]:
    """What a model file says about the responses that it was fitted to."""
    about: dict[str, str | int | float] = {**responses.origin, "data_sha256": responses.sha256}
    about |= {f"only {column}": value for column, value in responses.only.items()}
    if responses.participants:
        about["participants"] = responses.participants.n
    return about | {"melodylab": __version__}


def is_in_sample(measure: Measure, responses: Responses) -> bool:
    """Whether the measure is a model that was fitted to this table, and not to other rows of it."""
    about = measure.model.about if isinstance(measure, Regression) else {}
    held_out = any(
        str(about.get(f"only {column}", value)).casefold() != value.casefold()
        for column, value in responses.only.items()
    )
    return about.get("data_sha256") == responses.sha256 and not held_out


def to_json(result: object) -> str:
    """Strict JSON, in which a number that is undefined or infinite is null."""
    return json.dumps(plain(result), indent=2, allow_nan=False)


def plain(value: Any) -> Any:
    """The value with its dataclasses as dictionaries, its tuples as lists, and NaN as None."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not isfinite(value) else value
