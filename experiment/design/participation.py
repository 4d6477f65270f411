"""The part of a study file that surrounds the listening: consent, questions, recruitment, words."""

from hashlib import sha256
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from experiment.design.quality import Exclusion
from experiment.design.questions import Background, Question, background_question
from experiment.design.recruitment import Recruitment
from experiment.design.section import Section
from experiment.design.wording import WORDING, check_replacements


class Consent(Section):
    text: str | None = Field(
        None, min_length=1, description="Your consent form. Without it a marked template is shown."
    )
    version: str = Field("1", max_length=100, description="Your name for this wording of it.")


class Headphones(Section):
    tests: tuple[Literal["antiphase", "huggins"], ...] = Field(
        (), max_length=2, description='Which to run: "antiphase", "huggins" or both.'
    )
    screen_out: bool = Field(False, description="End the run of someone who fails.")


class Participation(Section):
    title: str | None = Field(
        None, min_length=1, max_length=200, description="The title that participants see."
    )
    language: str = Field(
        "en",
        pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$",
        description='The language of the pages, such as "de" or "ar". It sets their direction.',
    )
    translation: bool = Field(
        True, description="Use melodylab's own translation into `language`, where it has one."
    )
    text: Annotated[dict[str, str], AfterValidator(check_replacements)] = Field(
        {}, description="Replacements for the pages' words: a table, or the name of a TOML file."
    )
    consent: Consent = Consent()
    background: tuple[Background, ...] = Field(
        get_args(Background), description="Which of the paper's three questions to ask."
    )
    questions: tuple[Question, ...] = Field(
        (), max_length=100, description="Your own questions, asked after those."
    )
    headphones: Headphones = Headphones()
    recruitment: Recruitment = Recruitment()
    exclusion: Exclusion = Exclusion()

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        names = [*self.background, *(question.name for question in self.questions)]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f'Two questions are named "{name}". Rename one, or take it out of `background`.'
                )
        return self

    @property
    def words(self) -> dict[str, str]:
        own = {"title": self.title, "consent": self.consent.text}
        return WORDING | self.text | {key: text for key, text in own.items() if text}

    @property
    def questionnaire(self) -> list[Question]:
        words = self.words
        return [*(background_question(name, words) for name in self.background), *self.questions]

    @property
    def consent_is_template(self) -> bool:
        return self.words["consent"] == WORDING["consent"]

    @property
    def consent_hash(self) -> str:
        return sha256(f"{self.consent.version}\n{self.words['consent']}".encode()).hexdigest()

    def warnings(self) -> list[str]:
        warnings = []
        if self.consent_is_template:
            warnings.append(
                "The consent form is the template. Before you recruit, put your own in `text` "
                "under [consent]."
            )
        english = [key for key, text in self.words.items() if text == WORDING[key]]
        if self.language.lower().split("-")[0] != "en" and english:
            warnings.append(
                f'The language is "{self.language}", but {len(english)} texts are still in '
                f"English: {', '.join(english[:5])}. Replace them through `text`."
            )
        return warnings
