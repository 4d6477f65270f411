"""What a participant's browser may send."""

from typing import Annotated, Literal, Self

from flask import request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from experiment.design.participation.questions import Answer
from experiment.design.participation.recruitment import Via
from experiment.store.models import Source

Count = Annotated[int, Field(ge=0, lt=2**31)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
OutsideId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9@._+-]{0,99}$")]


class Message(BaseModel):
    """A request's JSON body."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @classmethod
    def received(cls) -> Self:
        """The current request's body. Raises pydantic's ValidationError if it does not fit."""
        return cls.model_validate_json(request.get_data() or b"{}")


class Pilot(Message):
    """A request that only holders of the pilot token may make."""

    pilot_token: str


class Consent(Message):
    """What a person agreed to, and where they came from."""

    design_hash: Hash
    consent_sha256: Hash
    source: Source = "participant"
    pilot_token: str = ""
    via: Via = "link"
    recruiter_id: OutsideId | None = None
    recruiter_study: OutsideId | None = None
    recruiter_session: OutsideId | None = None
    seed: Count | None = None

    @model_validator(mode="after")
    def _fits_its_source(self) -> Self:
        if (self.via in ("prolific", "sona")) != (self.recruiter_id is not None):
            raise ValueError("Prolific and SONA runs, and only those, need a recruiter_id.")
        if self.seed is not None and self.source != "simulated":
            raise ValueError("Only a simulated run may bring a seed.")
        return self


class Answers(Message):
    """The questionnaire's answers, by the names of the questions."""

    answers: dict[str, Answer]


class Device(Message):
    """The browser and its sound output."""

    browser: Literal["Chrome", "Edge", "Firefox", "Opera", "Safari", "Samsung Internet", "other"]
    sample_rate: Count
    output_latency_ms: float | None = Field(ge=0)


class HeadphoneAnswers(Message):
    """All the answers so far in one attempt at a headphone test."""

    test: str
    attempt: Count
    answers: list[Literal[1, 2, 3]]


class Start(Message):
    """A simulated listener names its assignment, so that its run can be repeated."""

    assignment: dict[str, str | int | float] | None = None


class Training(Message):
    """How many training sounds have been heard."""

    heard: Count


class RatingMessage(Message):
    """One trial's answer. `rating` is the value of the chosen button, whatever the task."""

    trial: Count
    sound: Hash
    rating: int
    response_ms: Count
    replays: Count = 0
    interruptions: Count = 0
    focus_losses: Count = 0
    waited_ms: Count = 0
