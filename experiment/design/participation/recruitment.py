"""Where participants come from, and what they are given on leaving. Its codes are secrets."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self
from unicodedata import category
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from experiment.design.keys.fields import Section
from experiment.design.participation.questions import Answer, Question
from experiment.words import listed

Via = Literal["link", "lab", "prolific", "sona"]
Code = Annotated[str, Field(max_length=100)]

SECRETS = (
    "completion_code",
    "prolific_code",
    "prolific_no_consent_code",
    "prolific_screened_out_code",
    "sona_url",
)

PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"
# What to append to a participant link. The recruiter fills in its own placeholders.
LINK_QUERIES: dict[Via, str] = {
    "link": "",
    "lab": "?via=lab",
    "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
    "&SESSION_ID={{%SESSION_ID%}}",
    "sona": "?survey_code=%SURVEY_CODE%",
}


def _group_name(name: str) -> str:
    is_plain = all(category(each)[0] in "LMN" or each in " _-" for each in name)
    if not (name[:1].isalpha() and len(name) <= 40 and is_plain):
        raise ValueError(
            "Start a group's name with a letter, and use up to 40 letters, digits, spaces, - and _."
        )
    return name


GroupName = Annotated[str, AfterValidator(_group_name)]


class Exit(NamedTuple):
    """What a participant is given on leaving: a code to hand in, a link to follow, or both."""

    code: str | None = None
    url: str | None = None


class AnswerRule(Section):
    """Picks out the people who gave certain answers to one question."""

    question: str = Field(description="The name of a choice or number question.")
    answers: tuple[str, ...] = Field((), description="For a choice: the answers that are meant.")
    min: float | None = Field(None, description="For a number: the lowest that is meant.")
    max: float | None = Field(None, description="For a number: the highest that is meant.")

    @field_validator("answers", mode="before")
    @classmethod
    def _as_texts(cls, answers: object) -> object:
        given = answers if isinstance(answers, list | tuple) else [answers]
        return [str(answer) if isinstance(answer, int | float) else answer for answer in given]

    @model_validator(mode="after")
    def _picks_somebody(self) -> Self:
        if bool(self.answers) == (self.min is not None or self.max is not None):
            raise ValueError("Give either `answers` for a choice, or `min` or `max` for a number.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max. Swap them.")
        return self

    def matches(self, answers: Mapping[str, Answer]) -> bool:
        """Whether the rule picks somebody out. It never picks those who preferred not to say."""
        answer = answers.get(self.question)
        if answer is None or isinstance(answer, str):
            return answer in self.answers
        return (self.min is None or self.min <= answer) and (self.max is None or answer <= self.max)

    def __str__(self) -> str:
        bounds = ("at least", self.min), ("at most", self.max)
        numbers = [f"{word} {number:g}" for word, number in bounds if number is not None]
        return f"{self.question} is {listed(self.answers, 'or') or listed(numbers)}"

    def check(self, questions: Sequence[Question]) -> None:
        """Raise ValueError unless the question is asked and can be answered in this way."""
        usable = {each.name: each for each in questions if each.kind != "text"}
        question = usable.get(self.question)
        if question is None:
            raise ValueError(
                f'No choice or number question is named "{self.question}". '
                f"The study has: {', '.join(usable) or 'none'}."
            )
        if (question.kind == "choice") != bool(self.answers):
            keys = "`answers`" if question.kind == "choice" else "`min` or `max`"
            raise ValueError(f'"{self.question}" is a {question.kind} question, so give {keys}.')
        for answer in self.answers:
            if answer not in question.choices:
                raise ValueError(
                    f'"{answer}" is not an answer to "{self.question}". '
                    f"Choose from: {', '.join(question.choices)}."
                )


class Group(AnswerRule):
    """People who are recruited, counted and balanced apart from the others."""

    target: int | None = Field(
        None, ge=1, le=1_000_000, description="Completers wanted in this group."
    )


class Recruitment(Section):
    """Who is admitted, how many, and what they are given on leaving."""

    target: int | None = Field(
        None, ge=1, le=1_000_000, description="Completers wanted. Newcomers are then turned away."
    )
    groups: dict[GroupName, Group] = Field(
        {},
        max_length=50,
        description="Groups by an answer. A person joins the first that fits, or is screened out.",
    )
    screen_out: tuple[AnswerRule, ...] = Field(
        (), max_length=50, description="Answers that end a run before any listening."
    )
    completion_code: Code | None = Field(
        None, description="One code for everybody. Without it, each person gets their own."
    )
    prolific_code: Code | None = Field(None, description="Prolific's completion code.")
    prolific_no_consent_code: Code | None = Field(
        None, description="Prolific's code for those who decline."
    )
    prolific_screened_out_code: Code | None = Field(
        None, description="Prolific's code for those who are screened out."
    )
    sona_url: str | None = Field(
        None, max_length=1000, description="SONA's client-side completion URL, pasted whole."
    )

    @field_validator("prolific_code", "prolific_no_consent_code", "prolific_screened_out_code")
    @classmethod
    def _accept_a_pasted_link(cls, code: str | None) -> str | None:
        return code and dict(parse_qsl(urlsplit(code).query)).get("cc", code).strip()

    @field_validator("sona_url")
    @classmethod
    def _grants_credit(cls, url: str | None) -> str | None:
        if url:
            parts = urlsplit(url)
            if "sonaapi.svc" in parts.path.lower():
                raise ValueError(
                    "This is SONA's server-side completion URL, which a participant's browser "
                    "must not open. Paste the client-side completion URL from the same page "
                    "instead. It holds webstudy_credit.aspx."
                )
            names = dict(parse_qsl(parts.query)).keys()
            if parts.scheme != "https" or not names >= {"experiment_id", "credit_token"}:
                raise ValueError(
                    "Paste the client-side completion URL from SONA's study page. It starts with "
                    "https:// and holds experiment_id and credit_token."
                )
        return url

    def check_questions(self, questions: Sequence[Question]) -> None:
        """Raise ValueError if a group or a rule for screening out does not fit the questions."""
        rules: dict[str, AnswerRule] = {f"groups.{name}": g for name, g in self.groups.items()}
        rules |= {f"screen_out[{n}]": rule for n, rule in enumerate(self.screen_out, start=1)}
        for key, rule in rules.items():
            try:
                rule.check(questions)
            except ValueError as error:
                raise ValueError(f"recruitment.{key}: {error}") from None

    def group_of(self, answers: Mapping[str, Answer]) -> str | None:
        """The name of the first group that these answers fit."""
        return next((name for name, group in self.groups.items() if group.matches(answers)), None)

    @property
    def group_meaning(self) -> str:
        """The codebook's entry for the column of groups."""
        rules = "; ".join(f"{name} if {group}" for name, group in self.groups.items())
        return f"The participant's group, which is the first that fits their answers: {rules}."

    def screens_out(self, answers: Mapping[str, Answer]) -> bool:
        """Whether a rule screens these answers out, or the study has groups and none fits them."""
        fits_no_group = bool(self.groups) and self.group_of(answers) is None
        return fits_no_group or any(rule.matches(answers) for rule in self.screen_out)

    def secrets(self) -> dict[str, str]:
        """The codes and links that are set, by key. Whoever knows them can claim payment."""
        return {key: value for key in SECRETS if (value := getattr(self, key))}

    def public(self) -> dict[str, Any]:
        """The keys that may be published, as they are written in a study file."""
        return self.model_dump(mode="json", exclude=set(SECRETS), exclude_defaults=True)

    def completed(self, via: str, recruiter_id: str | None, personal_code: str) -> Exit:
        """What somebody who finished the study is given."""
        if via == "lab":
            return Exit()
        if via == "prolific" and self.prolific_code:
            return _to_prolific(self.prolific_code)
        if via == "sona" and self.sona_url:
            parts = urlsplit(self.sona_url)
            query = dict(parse_qsl(parts.query)) | {"survey_code": recruiter_id}
            return Exit(url=parts._replace(query=urlencode(query)).geturl())
        return Exit(code=self.completion_code or personal_code)

    def screened_out(self, via: str) -> Exit:
        """What somebody who was screened out is given."""
        return _to_prolific(self.prolific_screened_out_code if via == "prolific" else None)

    def declined_on_prolific(self) -> Exit:
        """What somebody from Prolific who does not consent is given."""
        return _to_prolific(self.prolific_no_consent_code)


def _to_prolific(code: str | None) -> Exit:
    return Exit(code, f"{PROLIFIC_COMPLETION}?{urlencode({'cc': code})}") if code else Exit()
