"""Every study in the instance, and one study's links and progress."""

from typing import get_args

from flask import Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from experiment.design.recruitment import LINK_QUERIES
from experiment.store.credentials import secret
from experiment.store.models import StudyStatus
from experiment.store.places import PLACE_HELD_SECONDS, why_not_admitting
from experiment.store.progress import Progress, tallies
from experiment.store.studies import latest_versions, set_status
from experiment.web.dashboard.pages import Scope, new_blueprint

MOST_ACTIVE_SHOWN = 12

blueprint = new_blueprint("studies")


@blueprint.app_template_global()
def links_of(name: str) -> dict[str, str]:
    address = url_for("participant.page", name=name, _external=True)
    links: dict[str, str] = {via: address + query for via, query in LINK_QUERIES.items()}
    return links | {"pilot": f"{address}?pilot={secret('pilot_token')}"}


@blueprint.get("/token")
def token() -> Response:
    """Give the current CSRF token, so that a page outlives the sign-in in which it was opened."""
    return Response(generate_csrf(), mimetype="text/plain")


@blueprint.get("/")
def index() -> str:
    versions = sorted(latest_versions(), key=lambda version: version.listing.built_in)
    doors = {version.name: why_not_admitting(version) or "open" for version in versions}
    return render_template(
        "dashboard/studies.html", versions=versions, doors=doors, tallies=tallies()
    )


@blueprint.get("/studies/<name>/")
def overview(name: str) -> str:
    scope = Scope.chosen(name, request.args)
    return scope.render(
        "overview",
        progress=Progress(scope.version, scope.source),
        held_seconds=PLACE_HELD_SECONDS,
        most_shown=MOST_ACTIVE_SHOWN,
        only_here=request.host.rsplit(":", 1)[0] in ("127.0.0.1", "localhost", "[::1]"),
    )


@blueprint.post("/studies/<name>/door")
def door(name: str) -> ResponseReturnValue:
    scope = Scope.chosen(name, request.args)
    wanted = next(
        (door for door in get_args(StudyStatus) if door == request.form.get("door")), None
    )
    if wanted is None:
        abort(400, "A study can be open, paused or closed.")
    set_status(name, wanted)
    flash(f"{name} is {wanted}." + " Those under way can finish." * (wanted != "open"))
    return redirect(scope.url(".overview"), 303)
