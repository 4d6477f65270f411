"""What a participant's browser may send."""

from typing import Annotated, Literal, Self

from flask import request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from experiment.design.questions import Answer
from experiment.design.recruitment import Via
from experiment.store.models import Source

Count = Annotated[int, Field(ge=0, lt=2**31)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
OutsideId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9@._+-]{0,99}$")]


class Message(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @classmethod
    def received(cls) -> Self:
        return cls.model_validate_json(request.get_data())


class Consent(Message):
    design_hash: Hash
    consent_sha256: Hash
    source: Source = "participant"
    pilot_token: str = ""
    via: Via = "link"
    recruiter_id: OutsideId | None = None
    recruiter_study: OutsideId | None = None
    recruiter_session: OutsideId | None = None

    @model_validator(mode="after")
    def _has_an_id_if_recruited(self) -> Self:
        if (self.via in ("prolific", "sona")) != (self.recruiter_id is not None):
            raise ValueError("Prolific and SONA runs, and only those, need a recruiter_id.")
        return self


class Answers(Message):
    answers: dict[str, Answer]


class Device(Message):
    browser: Literal["Chrome", "Edge", "Firefox", "Opera", "Safari", "Samsung Internet", "other"]
    sample_rate: Count
    output_latency_ms: float | None = Field(ge=0)


class HeadphoneAnswers(Message):
    test: str
    attempt: Count
    answers: list[Literal[1, 2, 3]]


class Training(Message):
    heard: Count


class RatingMessage(Message):
    trial: Count
    sound: Hash
    rating: int
    response_ms: Count
    replays: Count = 0
    interruptions: Count = 0
    focus_losses: Count = 0
