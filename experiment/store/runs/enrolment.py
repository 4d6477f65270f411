"""Letting a person in: the run that begins at consent."""

import json
import secrets
import time
from dataclasses import dataclass
from hashlib import sha256
from random import Random, SystemRandom

from sqlalchemy import func, select

from experiment.design.participation.recruitment import Via
from experiment.design.study import Study
from experiment.store.database import db, writing
from experiment.store.models import ConsentForm, Run, Source, Version, Wording
from experiment.store.runs.places import count_runs, participants_of, why_not_admitting
from experiment.store.runs.refusal import Refused
from experiment.store.runs.tokens import find_run, token_hash, why_no_run
from experiment.store.studies.versions import find_version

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
    seed: int | None = None  # a simulated listener brings one, so that its run can be repeated
    public: bool = False  # whether they reached the server at a public address


def enrol(name: str, token: str, arrival: Arrival) -> Run:
    """Begin a run, or raise Refused. A request that is sent twice has one token, so enrols once."""
    with writing():
        if run := find_run(token):
            return run
        if (refusal := why_no_run(token)).reason != "bad_link":
            raise refusal  # a late repeat must not undo a withdrawal
        version = find_version(name)
        if version is None:
            raise Refused("bad_link", "There is no such study.")
        consent_form = db.session.get(ConsentForm, arrival.consent_sha256)
        if arrival.design_hash != version.design_hash or consent_form is None:
            raise Refused("conflict", "The study has changed. Reload the page.")
        _admit(version, arrival)
        now, seed = time.time(), secrets.randbits(31) if arrival.seed is None else arrival.seed
        run = Run(
            participant=_new_participant_id(Random(arrival.seed)),
            token_sha256=token_hash(token),
            wording=_wording(version.study),
            version=version,
            source=arrival.source,
            via=arrival.via,
            recruiter_id=arrival.recruiter_id,
            recruiter_study=arrival.recruiter_study,
            recruiter_session=arrival.recruiter_session,
            personal_code=_code("C", 7, SystemRandom()),
            consent_form=consent_form,
            consented_at=now,
            seen_at=now,
            seed=seed,
        )
        db.session.add(run)
        return run


def runs_with_id(name: str, via: str, recruiter_id: str | None) -> list[Run]:
    """A study's runs under a recruiter's ID in any letter case, locked for the transaction."""
    if recruiter_id is None:
        return []
    same_id = func.lower(Run.recruiter_id) == recruiter_id.lower()
    query = select(Run).where(participants_of(name), Run.via == via, same_id)
    return list(db.session.scalars(query.with_for_update(of=Run)))


def _admit(version: Version, arrival: Arrival) -> None:
    lately = Run.version_id == version.id, Run.consented_at > time.time() - 60
    if count_runs(*lately, Run.source == arrival.source) >= ENROLMENTS_A_MINUTE:
        raise Refused("too_many", f"At most {ENROLMENTS_A_MINUTE} people can start a minute.")
    if arrival.source == "participant":
        _replace_unrated_runs(version.name, arrival)
        if reason := why_not_admitting(version, arrival.via, public=arrival.public):
            raise Refused(reason, "The study is not taking new participants.")


def _replace_unrated_runs(name: str, arrival: Arrival) -> None:
    """An ID is no password: it can start afresh before any rating, but never opens a run."""
    for run in runs_with_id(name, arrival.via, arrival.recruiter_id):
        if run.rated or run.ending == "screened_out":
            raise Refused("known_id", "This ID has already been used. Open the private link.")
        if run.ending is None:
            run.ending, run.ended_at = "replaced", time.time()


def _wording(study: Study) -> Wording:
    """Recorded at each consent, because a release may change the texts that a study leaves out."""
    texts = study.words | asked_texts(study)
    key = sha256(json.dumps(texts, sort_keys=True).encode()).hexdigest()
    return db.session.get(Wording, key) or Wording(sha256=key, texts=texts)


def asked_texts(study: Study) -> dict[str, str]:
    """The texts that give answers their meaning: the task, its choices and the questions."""
    texts = {key: study.words[key] for key in ("instructions", "rating_prompt")}
    texts |= {f"choices.{value}": label for value, label in study.choices if label}
    for question in study.questionnaire:
        texts[f"questions.{question.name}"] = question.prompt
        for value, label in question.choices.items():
            texts[f"questions.{question.name}.{value}"] = label
    return texts


def _new_participant_id(rng: Random) -> str:
    while True:
        participant = _code("P", 5, rng)
        if not count_runs(Run.participant == participant):
            return participant


def _code(initial: str, length: int, rng: Random) -> str:
    """A letter at each end and no vowels: never a number, a date or a word."""
    middle = "".join(rng.choices(_CONSONANTS + "23456789", k=length - 1))
    return initial + middle + rng.choice(_CONSONANTS)
