"""Every study in the instance, and one study's links and progress."""

from itertools import product
from typing import get_args

from flask import Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from experiment.design.participation.recruitment import LINK_QUERIES
from experiment.errors import InputError
from experiment.store.credentials import secret
from experiment.store.models import StudyStatus
from experiment.store.runs.places import PLACE_HELD_SECONDS
from experiment.store.runs.progress import Progress, tallies
from experiment.store.studies.versions import (
    all_versions,
    current_versions,
    delete_study,
    find_version,
    set_status,
)
from experiment.web.dashboard.pages import SOURCES, Scope, new_blueprint, summed, typed

MOST_ACTIVE_SHOWN = 12

blueprint = new_blueprint("studies")


@blueprint.app_template_global()
def links_of(name: str) -> dict[str, str]:
    """A study's link for each way of taking part."""
    address = url_for("participant.page", name=name, _external=True)
    links: dict[str, str] = {via: address + query for via, query in LINK_QUERIES.items()}
    return links | {"pilot": f"{address}?pilot={secret('pilot_token')}"}


@blueprint.get("/token")
def token() -> Response:
    """Give the current CSRF token, so that a page outlives the sign-in in which it was opened."""
    return Response(generate_csrf(), mimetype="text/plain")


@blueprint.get("/")
def index() -> str:
    """List the studies, each with its runs in all versions."""
    current = sorted(current_versions(), key=lambda version: version.listing.built_in)
    counts, versions = tallies(), all_versions()
    totals = {
        (study.name, source): summed(counts[v.id, source] for v in versions if v.name == study.name)
        for study, source in product(current, SOURCES)
    }
    statuses = {version.name: Scope(version).status for version in current}
    return render_template(
        "dashboard/studies.html", versions=current, statuses=statuses, totals=totals
    )


@blueprint.get("/studies/<name>/")
def overview(name: str) -> str:
    """Show a study's progress, links and versions."""
    scope = Scope.chosen(name, request.args)
    return scope.render(
        "overview",
        progress=Progress(scope.version, scope.source),
        held_seconds=PLACE_HELD_SECONDS,
        most_shown=MOST_ACTIVE_SHOWN,
        only_here=request.host.rsplit(":", 1)[0] in ("127.0.0.1", "localhost", "[::1]"),
    )


@blueprint.post("/studies/<name>/status")
def change_status(name: str) -> ResponseReturnValue:
    """Open, pause or close a study to newcomers."""
    scope = Scope.chosen(name, request.args)
    wanted = next((status for status in get_args(StudyStatus) if status == typed("status")), None)
    if wanted is None:
        abort(400, "A study can be open, paused or closed.")
    set_status(name, wanted)
    flash(f"{name} is {wanted}." + " Those under way can finish." * (wanted != "open"))
    return redirect(scope.url(".overview"), 303)


@blueprint.post("/studies/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    """Delete a study that has no participants. A repeated request succeeds like the first."""
    if find_version(name):
        try:
            if typed("confirmation").strip() != name:
                raise InputError(f"Nothing was deleted. To confirm, type {name}.")
            delete_study(name)
        except InputError as error:
            flash(str(error), "problem")
            return redirect(url_for(".overview", name=name), 303)
    flash(f"{name} is deleted.")
    return redirect(url_for(".index"), 303)
