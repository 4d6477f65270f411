"""The routes of a run. Each acts on the run whose token it is sent, and is safe to repeat.

The token travels in a header and never in a cookie, so no other site can send it.
"""

import json
import re
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from experiment.store.credentials import is_secret
from experiment.store.models import Version
from experiment.store.runs import enrolment, screening, stages, tokens
from experiment.store.runs.erasure import erase
from experiment.store.runs.refusal import Reason, Refused
from experiment.store.runs.responses import Rating, save_rating
from experiment.store.studies.versions import find_version
from experiment.web.participant import messages
from experiment.web.participant.state import state_of
from experiment.web.security import is_public

blueprint = Blueprint("run", __name__, url_prefix="/api")

Json = dict[str, Any]

_BEARER = re.compile("Bearer ([0-9a-f]{32})")

_STATUS: dict[Reason, int] = {
    "invalid": 400,
    "full": 403,
    "paused": 403,
    "closed": 403,
    "pilots_only": 403,
    "bad_link": 404,
    "reissued": 404,
    "erased": 404,
    "conflict": 409,
    "known_id": 409,
    "replaced": 409,
    "too_many": 429,
}


@blueprint.errorhandler(Refused)
def refused(error: Refused) -> ResponseReturnValue:
    """The reply to a request that was not carried out."""
    return {"refused": error.reason, "message": str(error)}, _STATUS[error.reason]


def _token() -> str:
    match = _BEARER.fullmatch(request.headers.get("Authorization", ""))
    if match is None:
        raise Refused("bad_link", "The request has no run token.")
    return match[1]


def _version(name: str) -> Version:
    version = find_version(name)
    if version is None:
        raise Refused("bad_link", "There is no such study.")
    return version


def _require_pilot_token(offered: str) -> None:
    if not is_secret("pilot_token", offered):
        raise Refused("bad_link", "The pilot token is not this instance's.")


@blueprint.get("/studies/<name>")
def study(name: str) -> Json:
    """What a client needs in order to consent without the page."""
    version = _version(name)
    return {"design_hash": version.design_hash, "consent_sha256": version.study.consent_hash}


@blueprint.post("/studies/<name>/plan")
def plan(name: str) -> Json:
    """The design and its stimuli, from which simulated listeners work out their answers."""
    _require_pilot_token(messages.Pilot.received().pilot_token)
    version = _version(name)
    # Pilots know this token too, so leave out the codes, and the texts that may quote them.
    keys = version.study.model_dump(mode="json", exclude={"title", "consent", "text"})
    keys["recruitment"] = version.study.recruitment.public()
    return {"study": json.dumps(keys), "plan": version.plan}  # as text, which keeps its order


@blueprint.post("/studies/<name>/runs")
def enrol(name: str) -> Json:
    """Begin a run at consent."""
    token, consent = _token(), messages.Consent.received()
    if consent.source != "participant":
        _require_pilot_token(consent.pilot_token)
    arrival = enrolment.Arrival(**consent.model_dump(exclude={"pilot_token"}), public=is_public())
    return state_of(enrolment.enrol(name, token, arrival))


@blueprint.get("/run")
def resume() -> Json:
    """Where the run stands."""
    return state_of(tokens.require_run(_token()))


@blueprint.delete("/run")
def withdraw() -> Json:
    """Erase the run. The reply says so only if nothing of it is left."""
    token = _token()
    if run := tokens.find_run(token):
        if run.ending == "replaced":  # the data is in the later run, which this token cannot open
            raise tokens.replaced()
        erase(run.participant)
    elif (refusal := tokens.why_no_run(token)).reason != "erased":
        raise refusal
    return {"erased": True}


@blueprint.post("/run/answers")
def answer() -> Json:
    """Save the answers to the questionnaire."""
    token, message = _token(), messages.Answers.received()
    with stages.changing(token) as run:
        screening.save_answers(run, message.answers)
    return state_of(run)


@blueprint.post("/run/device")
def describe_device() -> Json:
    """Save what the page knows of the browser and its sound output."""
    token, device = _token(), messages.Device.received()
    with stages.changing(token) as run:
        run.browser, run.sample_rate = device.browser, device.sample_rate
        run.output_latency_ms = device.output_latency_ms
    return {"saved": True}


@blueprint.post("/run/headphones")
def answer_headphone_test() -> Json:
    """Save the answers so far in a headphone test."""
    token, message = _token(), messages.HeadphoneAnswers.received()
    with stages.changing(token) as run:
        screening.save_headphone_answers(run, message.test, message.attempt, list(message.answers))
    return state_of(run)


@blueprint.post("/run/start")
def start() -> Json:
    """Assign the run, and give it its trials."""
    token, message = _token(), messages.Start.received()
    with stages.changing(token) as run:
        stages.start(run, message.assignment)
    return state_of(run)


@blueprint.post("/run/training")
def note_training() -> Json:
    """Save how many of the training sounds have been heard."""
    token, message = _token(), messages.Training.received()
    with stages.changing(token) as run:
        run.trained = max(run.trained, min(message.heard, len(run.training)))
    return {"saved": True}


@blueprint.post("/run/ratings")
def rate() -> Json:
    """Save one trial's rating. The reply comes only once it is committed."""
    token, message = _token(), messages.RatingMessage.received()
    save_rating(token, Rating(**vars(message)))
    return {"saved": message.trial}
