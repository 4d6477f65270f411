"""The routes of a run. Each acts on the run whose token it is sent, and is safe to repeat.

The token travels in a header and never in a cookie, so no other site can send it.
"""

import re
from typing import Any

from flask import Blueprint, request

from experiment.store import enrolment, runs
from experiment.store.credentials import is_secret
from experiment.store.erasure import erase
from experiment.store.ratings import Rating, save_rating
from experiment.store.refusal import Refused
from experiment.store.screening import score_attempt
from experiment.store.studies import find_version
from experiment.web.participant import messages
from experiment.web.participant.state import state_of

blueprint = Blueprint("run", __name__, url_prefix="/api")

Json = dict[str, Any]

BEARER = re.compile("Bearer ([0-9a-f]{32})")


def _token() -> str:
    match = BEARER.fullmatch(request.headers.get("Authorization", ""))
    if match is None:
        raise Refused("bad_link", "The request has no run token.")
    return match[1]


@blueprint.get("/studies/<name>")
def study(name: str) -> Json:
    """What a simulated listener needs in place of the page."""
    version = find_version(name)
    if version is None:
        raise Refused("bad_link", "There is no such study.")
    return {
        "design_hash": version.design_hash,
        "consent_sha256": version.study.consent_hash,
        "scale": [version.study.scale.lowest, version.study.scale.highest],
    }


@blueprint.post("/studies/<name>/runs")
def enrol(name: str) -> Json:
    token, consent = _token(), messages.Consent.received()
    if consent.source != "participant" and not is_secret("pilot_token", consent.pilot_token):
        raise Refused("bad_link", "The pilot token is not this instance's.")
    arrival = enrolment.Arrival(**consent.model_dump(exclude={"pilot_token"}))
    return state_of(enrolment.enrol(name, token, arrival))


@blueprint.get("/run")
def resume() -> Json:
    return state_of(enrolment.require_run(_token()))


@blueprint.delete("/run")
def withdraw() -> Json:
    if run := enrolment.find_run(_token()):
        erase(run.participant)
    return {"erased": True}


@blueprint.post("/run/answers")
def answer() -> Json:
    token, message = _token(), messages.Answers.received()
    with runs.changing(token) as run:
        runs.save_answers(run, message.answers)
    return state_of(run)


@blueprint.post("/run/device")
def describe_device() -> Json:
    token, device = _token(), messages.Device.received()
    with runs.changing(token) as run:
        run.browser, run.sample_rate = device.browser, device.sample_rate
        run.output_latency_ms = device.output_latency_ms
    return {"saved": True}


@blueprint.post("/run/headphones")
def answer_headphone_test() -> Json:
    token, message = _token(), messages.HeadphoneAnswers.received()
    with runs.changing(token) as run:
        score_attempt(run, message.test, message.attempt, list(message.answers))
    return state_of(run)


@blueprint.post("/run/start")
def start() -> Json:
    with runs.changing(_token()) as run:
        runs.assign(run)
    return state_of(run)


@blueprint.post("/run/training")
def note_training() -> Json:
    token, message = _token(), messages.Training.received()
    with runs.changing(token) as run:
        run.trained = max(run.trained, min(message.heard, len(run.training)))
    return {"saved": True}


@blueprint.post("/run/ratings")
def rate() -> Json:
    """Under `serve`, `rating_queue` saves what it can before it gets here."""
    token, message = _token(), messages.RatingMessage.received()
    save_rating(token, Rating(**vars(message)))
    return {"saved": message.trial}
