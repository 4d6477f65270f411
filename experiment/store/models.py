"""The tables. Times are seconds since 1970, UTC. A change here needs a migration."""

import time
from functools import lru_cache
from typing import Any, Literal

from sqlalchemy import JSON, Double, ForeignKey, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from experiment.design.participation.questions import Answer
from experiment.design.study import Study

Source = Literal["participant", "pilot", "simulated"]
StudyStatus = Literal["open", "paused", "closed"]
ScreenedOutBy = Literal["headphones", "answer", "group_full"]
Ending = Literal["completed", "screened_out", "replaced"]


class Table(DeclarativeBase):
    """The base of all tables. It names constraints, so that migrations can refer to them."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        str: Text,
        float: Double,
        Source: Text,
        StudyStatus: Text,
        ScreenedOutBy: Text,
        Ending: Text,
    }


class Secret(Table):
    """The dashboard's password, the pilot token or the key that signs cookies."""

    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Bank(Table):
    """An experimenter's own note bank, so that any server can mix the study's sounds."""

    __tablename__ = "banks"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Listing(Table):
    """A study's name in this instance, and whether newcomers are let in."""

    __tablename__ = "studies"

    name: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[StudyStatus] = mapped_column(default="open")
    built_in: Mapped[bool]
    # The number of the version that newcomers get. After an undone edit it is not the highest.
    current: Mapped[int]
    # These two keep a restart from putting an older file back over an upload.
    file_sha256: Mapped[str | None]  # of the study that the server was last started with
    uploaded_at: Mapped[float | None]  # None unless an upload came after that


class Version(Table):
    """One design of a study. Its sounds, procedure and questions never change."""

    __tablename__ = "versions"
    # An id is never used twice, so caches can rely on it.
    __table_args__ = (UniqueConstraint("name", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(ForeignKey("studies.name"))
    number: Mapped[int]
    design_hash: Mapped[str]
    definition: Mapped[str]  # the study as JSON, with every default spelled out
    # Its stimuli and factors as JSON, so that no later release derives them again.
    plan: Mapped[str] = mapped_column(deferred=True, server_default="")
    software: Mapped[str]  # the latest release known to mix exactly its sounds
    created_at: Mapped[float] = mapped_column(default=time.time)

    listing: Mapped[Listing] = relationship()

    @property
    def study(self) -> Study:
        """The study's settings."""
        return _parsed(self.definition)


_parsed = lru_cache(maxsize=64)(Study.model_validate_json)


class Sound(Table):
    """Something that a participant hears. The plan describes each stimulus under the same name."""

    __tablename__ = "sounds"
    __table_args__ = (UniqueConstraint("version_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id", ondelete="CASCADE"))
    name: Mapped[str]
    sha256: Mapped[str] = mapped_column(index=True)
    seconds: Mapped[float]
    # The notes and clicks to mix, as JSON. A headphone test's sound has none.
    score: Mapped[str | None] = mapped_column(deferred=True)
    # The seconds at which each of its melodies starts and ends.
    melodies: Mapped[list[list[float]] | None] = mapped_column(JSON(none_as_null=True))
    # The choices that are right, for an attention check or a task that has right answers.
    passing: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))

    version: Mapped[Version] = relationship()


class ConsentForm(Table):
    """Every wording of consent that was ever on offer."""

    __tablename__ = "consent_forms"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[str]
    text: Mapped[str]


class Wording(Table):
    """All the texts and questions of a study, as they stood when somebody began it."""

    __tablename__ = "wordings"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    texts: Mapped[dict[str, str]] = mapped_column(JSON)


class Run(Table):
    """One person's way through a study, from the moment of consent."""

    __tablename__ = "runs"
    __table_args__ = {"sqlite_autoincrement": True}  # noqa: RUF012

    id: Mapped[int] = mapped_column(primary_key=True)
    participant: Mapped[str] = mapped_column(unique=True)
    token_sha256: Mapped[str] = mapped_column(unique=True)
    version_id: Mapped[int] = mapped_column(ForeignKey("versions.id"), index=True)
    source: Mapped[Source]
    via: Mapped[str]
    recruiter_id: Mapped[str | None]
    recruiter_study: Mapped[str | None]
    recruiter_session: Mapped[str | None]
    personal_code: Mapped[str]
    consent_sha256: Mapped[str] = mapped_column(ForeignKey("consent_forms.sha256"))
    # None for a run that began in format 1, which did not record it.
    wording_sha256: Mapped[str | None] = mapped_column(ForeignKey("wordings.sha256"))
    consented_at: Mapped[float]
    seen_at: Mapped[float]
    seed: Mapped[int]

    answers: Mapped[dict[str, Answer] | None] = mapped_column(JSON(none_as_null=True))
    group: Mapped[str | None]  # follows from the answers
    browser: Mapped[str | None]
    sample_rate: Mapped[int | None]
    output_latency_ms: Mapped[float | None]
    # For each headphone test, the number of right answers in each attempt.
    headphone_scores: Mapped[dict[str, list[int]]] = mapped_column(JSON, default=dict)
    # The answers so far in an attempt that is not finished.
    headphone_answers: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    headphones_passed: Mapped[bool | None]

    # Set once screening is over.
    started_at: Mapped[float | None]
    assignment: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)  # factor to level
    training: Mapped[list[str]] = mapped_column(JSON, default=list, deferred=True)
    trained: Mapped[int] = mapped_column(default=0)
    trial_count: Mapped[int | None]
    rated: Mapped[int] = mapped_column(default=0)
    too_fast: Mapped[bool] = mapped_column(default=False)  # answered before it could have heard

    ending: Mapped[Ending | None]
    ended_at: Mapped[float | None]
    screened_out_by: Mapped[ScreenedOutBy | None]
    # For a completed run, so that counting places need not read every rating.
    excluded_by_rules: Mapped[bool] = mapped_column(default=False)
    # The experimenter's own decision, which overrules the study's rules, and the reason for it.
    excluded: Mapped[bool | None]
    exclusion_note: Mapped[str | None]

    version: Mapped[Version] = relationship()
    consent_form: Mapped[ConsentForm] = relationship()
    wording: Mapped[Wording | None] = relationship()


class SupersededToken(Table):
    """The token of a private link that was reissued, so that its holder can be told so."""

    __tablename__ = "superseded_tokens"

    token_sha256: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))


class Trial(Table):
    """Written with the run's schedule, so that a response only ever fills its own empty place."""

    __tablename__ = "trials"
    __table_args__ = {"sqlite_with_rowid": False}  # noqa: RUF012

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    block: Mapped[int]
    type: Mapped[str]
    sound_id: Mapped[int] = mapped_column(ForeignKey("sounds.id"))
    # Seconds after the run's start before which nobody who listens can have answered.
    earliest_seconds: Mapped[float] = mapped_column(server_default="0")

    response: Mapped[int | None]  # the value of the chosen button, whatever the task
    response_ms: Mapped[int | None]
    replays: Mapped[int | None]
    interruptions: Mapped[int | None]
    focus_losses: Mapped[int | None]
    rated_at: Mapped[float | None]


class SignIn(Table):
    """A browser that is signed in to the dashboard."""

    __tablename__ = "sign_ins"

    token_sha256: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[float]


class SignInFailure(Table):
    """Counted across all servers to limit guessing. It holds no address."""

    __tablename__ = "sign_in_failures"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[float]


class Erasure(Table):
    """Notes that the files may still hold bytes of deleted rows. It says nothing of whose."""

    __tablename__ = "erasures"
    __table_args__ = {"sqlite_autoincrement": True}  # noqa: RUF012

    id: Mapped[int] = mapped_column(primary_key=True)


class ErasedRun(Table):
    """A lasting, one-way mark of an erased run, so that no backup brings it back."""

    __tablename__ = "erased_runs"

    sha256: Mapped[str] = mapped_column(primary_key=True)
