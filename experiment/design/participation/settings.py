"""The part of a study file that surrounds the listening: consent, questions, recruitment, words."""

from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from experiment.design.keys.fields import Section, shaped
from experiment.design.participation.quality import Exclusion
from experiment.design.participation.questionnaires import Questionnaire, ScoreColumn
from experiment.design.participation.questions import (
    Answer,
    Background,
    Question,
    background_question,
)
from experiment.design.participation.recruitment import Recruitment
from experiment.design.participation.wording import (
    WORDING,
    built_in_texts,
    check_replacements,
    for_task,
    translation_for,
)
from experiment.words import listed

Language = Annotated[
    str,
    shaped(
        r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}",
        'Write the code of a language, such as "de", "ar" or "pt-BR".',
    ),
]


class Consent(Section):
    """The form that a participant agrees to."""

    text: str | None = Field(
        None, min_length=1, description="Your consent form. Without it a marked template is shown."
    )
    version: str = Field("1", max_length=100, description="Your name for this wording of it.")


class Headphones(Section):
    """The tests of whether a participant wears headphones."""

    tests: tuple[Literal["antiphase", "huggins"], ...] = Field(
        (), max_length=2, description='Which to run: "antiphase", "huggins" or both.'
    )
    screen_out: bool = Field(False, description="End the run of someone who fails.")


class Participation(Section):
    """The keys of a study that do not concern its stimuli."""

    title: str | None = Field(
        None, min_length=1, max_length=200, description="The title that participants see."
    )
    language: Language = Field("en", description='The language of the pages, such as "de" or "ar".')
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
    questionnaires: tuple[Questionnaire, ...] = Field(
        (), max_length=10, description="Sets of rating-scale items, asked after the questions."
    )
    headphones: Headphones = Headphones()
    recruitment: Recruitment = Recruitment()
    exclusion: Exclusion = Exclusion()

    @model_validator(mode="after")
    def _questions_are_usable(self) -> Self:
        if twice := [name for name, count in Counter(self.answer_names).items() if count > 1]:
            names = listed(f'"{name}"' for name in twice)
            remedy = ", or take it out of `background`" if {*twice} & {*self.background} else ""
            raise ValueError(
                f"Two questions, items or subscales are named {names}. Rename one{remedy}."
            )
        self.recruitment.check_questions(self.questionnaire)
        return self

    @property
    def words(self) -> dict[str, str]:
        """Every text of the pages by its key, for this study's task and language."""
        own = {"title": self.title, "consent": self.consent.text}
        return (
            self._for_task(built_in_texts(self._translation))
            | self._for_task(self.text)
            | {key: text for key, text in own.items() if text}
        )

    @property
    def single_questions(self) -> list[Question]:
        """The background questions, then the study's own."""
        words = self.words
        return [*(background_question(name, words) for name in self.background), *self.questions]

    @property
    def questionnaire(self) -> list[Question]:
        """All that is asked: the single questions, then each questionnaire's items."""
        items = [item for questionnaire in self.questionnaires for item in questionnaire.questions]
        return [*self.single_questions, *items]

    @property
    def score_columns(self) -> list[ScoreColumn]:
        """The subscales of all the questionnaires."""
        return [column for each in self.questionnaires for column in each.score_columns]

    def scores(self, answers: Mapping[str, Answer]) -> dict[str, float | None]:
        """One participant's score in each of `score_columns`."""
        return {
            name: score
            for questionnaire in self.questionnaires
            for name, score in questionnaire.scores(answers).items()
        }

    @property
    def answer_names(self) -> list[str]:
        """The export's columns for answers and scores."""
        names = [question.name for question in self.questionnaire]
        return names + [column.name for column in self.score_columns]

    @property
    def consent_is_template(self) -> bool:
        """Whether the lab has yet to put in its own consent form."""
        sources = WORDING, built_in_texts(translation_for(self.language))
        return self.words["consent"] in {
            text for texts in sources for key, text in texts.items() if key.endswith("consent")
        }

    @property
    def consent_hash(self) -> str:
        """Identifies the consent form's text and version."""
        return sha256(f"{self.consent.version}\n{self.words['consent']}".encode()).hexdigest()

    def warnings(self) -> list[str]:
        """What to put right in the consent form and the wording before recruiting."""
        warnings, words = [], self.words
        if self.consent_is_template:
            warnings.append(
                "The consent form is the template. Before you recruit, put your own in `text` "
                "under [consent]."
            )
        built_in = self._for_task(built_in_texts(self._translation))
        unchanged = [key for key, text in words.items() if text == built_in[key]]
        if unchanged and self._translation:
            warnings.append(
                f'The pages were translated into "{self._translation}" by a model. Have a fluent '
                "speaker take a pilot run, and replace any text through `text`."
            )
        elif unchanged and self.language.lower().split("-")[0] != "en":
            warnings.append(
                f'The language is "{self.language}", but these texts are still in English: '
                f"{', '.join(unchanged)}. Replace them through `text`."
            )
        return warnings

    @property
    def _translation(self) -> str | None:
        return translation_for(self.language) if self.translation else None

    def _for_task(self, texts: dict[str, str]) -> dict[str, str]:
        return for_task(texts, getattr(self, "task", ""))  # Study adds the task
