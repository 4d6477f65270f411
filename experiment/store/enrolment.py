"""Letting a person in: the run that begins at consent, and the token that opens it."""

import secrets
import time
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import ColumnElement, and_, exists, func, or_, select

from experiment.design.recruitment import Via
from experiment.store.database import db, writing
from experiment.store.models import ConsentForm, Run, Source, Version
from experiment.store.refusal import Reason, Refused
from experiment.store.studies import find_version

PLACE_HELD_SECONDS = 30 * 60  # how long an idle run keeps its place under the target
ENROLMENTS_A_MINUTE = 3000  # for each study

_CONSONANTS = "BCDFGHJKMNPQRSTVWXZ"


@dataclass(frozen=True)
class Arrival:
    """What a person saw and where they came from, as they consent."""

    design_hash: str
    consent_sha256: str
    source: Source = "participant"
    via: Via = "link"
    recruiter_id: str | None = None
    recruiter_study: str | None = None
    recruiter_session: str | None = None


def token_hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def find_run(token: str) -> Run | None:
    return db.session.scalar(select(Run).filter_by(token_sha256=token_hash(token)))


def require_run(token: str) -> Run:
    run = find_run(token)
    if run is None:
        raise Refused("bad_link", "No run has this token.")
    return run


def reissue_token(participant: str) -> str:
    """A new token for the run's private link. The old one stops working."""
    token = secrets.token_hex(16)
    with writing():
        run = db.session.scalars(select(Run).filter_by(participant=participant)).one()
        run.token_sha256 = token_hash(token)
    return token


def counts_as_completer() -> ColumnElement[bool]:
    return and_(
        Run.ending == "completed", func.coalesce(Run.excluded, Run.excluded_by_rules).is_(False)
    )


def why_not_admitting(version: Version) -> Reason | None:
    if version.listing.door != "open":
        return version.listing.door
    target = version.study.recruitment.target
    under_way = and_(Run.ending.is_(None), Run.seen_at > time.time() - PLACE_HELD_SECONDS)
    placed = or_(counts_as_completer(), under_way)
    return "full" if target and _count(version, "participant", placed) >= target else None


def enrol(name: str, token: str, arrival: Arrival) -> Run:
    """The browser makes the token, so a request that is sent twice enrols once."""
    with writing():
        if run := find_run(token):
            return run
        version = find_version(name)
        if version is None:
            raise Refused("bad_link", "There is no such study.")
        consent_form = db.session.get(ConsentForm, arrival.consent_sha256)
        if arrival.design_hash != version.design_hash or consent_form is None:
            raise Refused("conflict", "The study has changed. Reload the page.")
        now = time.time()
        if _count(version, arrival.source, Run.consented_at > now - 60) >= ENROLMENTS_A_MINUTE:
            raise Refused("too_many", f"At most {ENROLMENTS_A_MINUTE} people can start a minute.")
        if arrival.source == "participant":
            _replace_unrated_runs(name, arrival)
            if reason := why_not_admitting(version):
                raise Refused(reason, f"The study is {reason}.")
        run = Run(
            participant=_new_participant_id(),
            token_sha256=token_hash(token),
            version=version,
            source=arrival.source,
            via=arrival.via,
            recruiter_id=arrival.recruiter_id,
            recruiter_study=arrival.recruiter_study,
            recruiter_session=arrival.recruiter_session,
            personal_code=_code("C", 7),
            consent_form=consent_form,
            consented_at=now,
            seen_at=now,
            seed=secrets.randbits(31),
        )
        db.session.add(run)
        return run


def runs_with_id(name: str, via: str, recruiter_id: str | None) -> list[Run]:
    if recruiter_id is None:
        return []
    query = select(Run).filter_by(via=via, recruiter_id=recruiter_id, source="participant")
    return list(
        db.session.scalars(query.join(Version).filter_by(name=name).with_for_update(of=Run))
    )


def _replace_unrated_runs(name: str, arrival: Arrival) -> None:
    """An ID is no password: it can start afresh before any rating, but never opens a run."""
    for run in runs_with_id(name, arrival.via, arrival.recruiter_id):
        if run.rated or run.ending == "screened_out":
            raise Refused("known_id", "This ID has already been used. Open the private link.")
        if run.ending is None:
            run.ending, run.ended_at = "replaced", time.time()


def _count(version: Version, source: Source, condition: ColumnElement[bool]) -> int:
    query = select(func.count()).where(Run.version_id == version.id, Run.source == source)
    return db.session.scalars(query.where(condition)).one()


def _new_participant_id() -> str:
    while True:
        participant = _code("P", 5)
        if not db.session.scalar(select(exists().where(Run.participant == participant))):
            return participant


def _code(initial: str, length: int) -> str:
    """A letter at each end and no vowels: never a number, a date or a word."""
    middle = "".join(secrets.choice(_CONSONANTS + "23456789") for _ in range(length - 1))
    return initial + middle + secrets.choice(_CONSONANTS)
