"""Questions about the participant: what can be asked, and what counts as an answer."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from experiment.design.keys.fields import Section, shaped

MAX_ANSWER_LENGTH = 2000
MOST_YEARS = 120  # of age or training

Answer = str | float | None  # None: prefers not to say
Background = Literal["age", "gender", "music_training"]
Line = Annotated[str, Field(min_length=1, max_length=2000)]
ColumnName = Annotated[
    str,
    shaped(
        r"[a-z][a-z0-9_]{0,62}",
        "This names a column, so use up to 63 lower-case letters from a to z, digits and _, "
        "and start with a letter.",
    ),
]


class Question(Section):
    """One question, whose answer becomes a column of the export."""

    name: ColumnName = Field(description="The answer's column in the export.")
    kind: Literal["choice", "number", "text"] = Field(description="The kind of answer.")
    prompt: Line = Field(description="The question as the participant reads it.")
    choices: dict[Line, Line] = Field(
        {},
        max_length=300,
        description="A list of answers, or a table from the stored value to the label shown.",
    )
    min: float = Field(0, description="The lowest number accepted.")
    max: float = Field(1_000_000, description="The highest number accepted.")
    required: bool = Field(False, description='If true, "prefer not to say" is not offered.')

    @field_validator("choices", mode="before")
    @classmethod
    def _label_themselves(cls, choices: object) -> object:
        return {str(c): str(c) for c in choices} if isinstance(choices, list | tuple) else choices

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.kind == "choice" and len(self.choices) < 2:
            raise ValueError('A choice needs two or more answers: choices = ["Yes", "No"].')
        if self.kind != "choice" and self.choices:
            raise ValueError('Only kind = "choice" takes choices. Change the kind, or remove them.')
        if self.min > self.max:
            raise ValueError("min is above max. Swap them.")
        return self

    def accepts(self, answer: Answer) -> bool:
        """Whether the page could have sent this answer."""
        if answer is None:
            return not self.required
        if not isinstance(answer, str):
            return self.kind == "number" and self.min <= answer <= self.max
        if self.kind == "text":
            return 0 < len(answer) <= MAX_ANSWER_LENGTH
        return answer in self.choices


def background_question(name: Background, words: dict[str, str]) -> Question:
    """One of the three things that Vempala and Russo report about their participants."""
    prompt = words[f"question_{name}"]
    if name == "gender":
        choices = {value: words[f"gender_{value}"] for value in ("female", "male", "other")}
        return Question(name=name, kind="choice", prompt=prompt, choices=choices)
    return Question(name=name, kind="number", prompt=prompt, min=int(name == "age"), max=MOST_YEARS)
