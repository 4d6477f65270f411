"""Questionnaires of rating-scale items, with reverse scoring and subscale scores."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from experiment.design.keys.fields import Section, shaped
from experiment.design.participation.questions import Answer, Line, Question
from experiment.words import listed

MAX_ITEMS = 200  # in one questionnaire

# In English, German, French, Spanish and Chinese, and as spreadsheets write truth values.
_YES = "yes y true 1 x r ja j wahr oui vrai si s verdadero 是"
_NO = "no n false 0 nein falsch non faux falso 否 不是"
_REVERSE = dict.fromkeys(_YES.split(), True) | dict.fromkeys(["", *_NO.split()], False)
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l"})


def _folded(value: object) -> str:
    """In lower case and without accents. A spreadsheet's "1.0" is "1"."""
    letters = unicodedata.normalize("NFKD", str(value).strip()).casefold().translate(_LIGATURES)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain)


def _as_name(value: object) -> object:
    """Makes "Active Engagement", "Capacités" and "AE-01" fit to end a column's name."""
    return "_".join(re.findall(r"\w+", _folded(value))) if isinstance(value, str | int) else value


def _yes_or_no(value: object) -> bool:
    if (word := _folded(value)) not in _REVERSE:
        raise ValueError(f'Write "yes" or "no", not "{str(value)[:50]}".')
    return _REVERSE[word]


def _not_one(labels: tuple[str, ...]) -> tuple[str, ...]:
    if len(labels) == 1:
        raise ValueError("A scale needs two or more points. In a table, put | between the labels.")
    return labels


Name = Annotated[
    str,
    BeforeValidator(_as_name),
    shaped(
        r"[a-z0-9][a-z0-9_]{0,39}",
        "This ends a column's name, so give it 1 to 40 Latin letters or digits.",
    ),
]
Prefix = Annotated[
    str,
    shaped(
        r"[a-z][a-z0-9_]{0,19}",
        "This starts the columns' names, so use up to 20 lower-case letters from a to z, digits "
        "and _, and start with a letter.",
    ),
]
Label = Annotated[str, Field(max_length=200)]
Labels = Annotated[tuple[Label, ...], Field(max_length=11), AfterValidator(_not_one)]
YesOrNo = Annotated[bool, BeforeValidator(_yes_or_no)]


class Item(Section):
    """A statement or question, answered by choosing one point of a scale."""

    item: Name = Field(description="Its name or number, which ends the name of its column.")
    text: Line = Field(description="The item as the participant reads it.")
    subscales: tuple[Name, ...] = Field((), max_length=20, description="The scores that it is in.")
    reverse: YesOrNo = Field(False, description="Score it from the other end of the scale.")
    choices: Labels = Field((), description="Its own scale, in place of the questionnaire's.")


class ScaleQuestion(Question):
    """An item as it is asked. Its answer is the number of the chosen point, never reversed."""

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        return self  # unlike another number, it has `choices`: the label of each point

    def accepts(self, answer: Answer) -> bool:
        """Whether this is a point of the scale, or a refusal where that is offered."""
        if answer is None:
            return not self.required
        return answer in range(int(self.min), int(self.max) + 1)


class ScoreColumn(NamedTuple):
    """A subscale's column in the export."""

    name: str
    meaning: str


class Questionnaire(Section):
    """An instrument such as the Gold-MSI, which a lab enters from its own copy."""

    name: Prefix = Field(description="The start of its columns' names.")
    prompt: Line | None = Field(None, description="What participants read above the items.")
    items: tuple[Item, ...] = Field(
        min_length=1, max_length=MAX_ITEMS, description="The name of a CSV file, or tables."
    )
    choices: Labels = Field((), description='The label of each point in turn; "" for none.')
    lowest: int = Field(1, strict=True, ge=-10, le=10, description="The first point's number.")
    score: Literal["mean", "sum"] = Field("mean", description="How a subscale's items combine.")
    required: bool = Field(False, description='If true, "prefer not to say" is not offered.')

    @model_validator(mode="after")
    def _each_item_has_a_scale(self) -> Self:
        if not self.choices and (bare := [item.item for item in self.items if not item.choices]):
            raise ValueError(
                f"These items need a scale of two or more points: {listed(bare)}. Give them or "
                'the questionnaire `choices`, such as ["Disagree", "Unsure", "Agree"].'
            )
        return self

    @property
    def questions(self) -> list[ScaleQuestion]:
        """The items as they are asked."""
        return [
            ScaleQuestion(
                name=self._column(item.item),
                kind="number",
                prompt=item.text,
                choices={
                    str(point): label.strip() or str(point)
                    for point, label in enumerate(item.choices or self.choices, self.lowest)
                },
                min=self.lowest,
                max=self._highest(item),
                required=self.required,
            )
            for item in self.items
        ]

    @property
    def score_columns(self) -> list[ScoreColumn]:
        """A column for each subscale, described for the codebook."""
        columns = []
        for name, items in self._subscales().items():
            parts = [self._column(item.item) + " (reversed)" * item.reverse for item in items]
            meaning = f"The {self.score} of {listed(parts)}. Empty if any of them is unanswered."
            columns.append(ScoreColumn(name, meaning))
        return columns

    def scores(self, answers: Mapping[str, Answer]) -> dict[str, float | None]:
        """Each subscale's score by its column's name, or None if one of its items has no answer."""
        return {name: self._score(items, answers) for name, items in self._subscales().items()}

    def _score(self, items: list[Item], answers: Mapping[str, Answer]) -> float | None:
        total = 0.0
        for item in items:
            if (answer := answers.get(self._column(item.item))) is None:
                return None
            point = float(answer)
            total += self.lowest + self._highest(item) - point if item.reverse else point
        return total / len(items) if self.score == "mean" else total

    def _subscales(self) -> dict[str, list[Item]]:
        subscales: dict[str, list[Item]] = {}
        for item in self.items:
            for name in dict.fromkeys(item.subscales):
                subscales.setdefault(self._column(name), []).append(item)
        return subscales

    def _highest(self, item: Item) -> int:
        return self.lowest + len(item.choices or self.choices) - 1

    def _column(self, name: str) -> str:
        return f"{self.name}_{name}"
