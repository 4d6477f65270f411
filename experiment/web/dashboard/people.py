"""A study's participants, and one participant's page.

A page's address holds only a row number, so no ID reaches the browser's history. Each form names
its participant, so a page left open across a restore can never act on somebody else.
"""

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from experiment.audio.headphones import TESTS
from experiment.errors import InputError
from experiment.store.database import db
from experiment.store.models import Run
from experiment.store.runs.erasure import erase
from experiment.store.runs.people import (
    MAX_REASON_LENGTH,
    decide_exclusion,
    known_as,
    require_participant,
    trials_of,
)
from experiment.store.runs.progress import Progress, standings
from experiment.store.runs.tokens import reissue_token
from experiment.store.studies.versions import plan_of
from experiment.web.dashboard.pages import Scope, asked_page, new_blueprint, typed
from experiment.web.jobs import clear_leftovers

PAGE_SIZE = 50
_DECISIONS = {"exclude": True, "restore": False, "rules": None}

blueprint = new_blueprint("people")


@blueprint.get("/studies/<name>/participants")
def index(name: str) -> str:
    """List the runs of one version and source, the latest first."""
    scope = Scope.chosen(name, request.args)
    progress = Progress(scope.version, scope.source)
    groups = {
        "all": progress.everybody,
        "active": progress.active,
        "completed": progress.completed,
        "dropped": progress.dropped,
        "screened_out": progress.screened_out,
        "flagged": progress.flagged,
        "excluded": progress.excluded,
    }
    show = request.args.get("show", "")
    show = show if show in groups else "all"
    return scope.render(
        "people", groups=groups, show=show, page=asked_page(groups[show], PAGE_SIZE)
    )


@blueprint.post("/find")
def find() -> ResponseReturnValue:
    """Look up any kind of ID in every study."""
    found = standings(known_as(typed("who")))
    if len(found) == 1:
        return redirect(url_for(".person", row=found[0].run.id), 303)
    return render_template("dashboard/found.html", found=found, who=typed("who"))


@blueprint.get("/runs/<int(max=2147483647):row>")
def person(row: int) -> str:
    """Show all that is stored about one run."""
    found = standings(Run.id == row)
    if not found:
        abort(404, "There is no such participant. Their data may have been erased.")
    run = found[0].run
    return Scope(run.version, run.source).render(
        "person",
        person=found[0],
        run=run,
        trials=trials_of(run),
        stimuli=plan_of(run.version).stimuli,
        labels=dict(run.version.study.choices),
        headphone_tests=TESTS,
        max_reason_length=MAX_REASON_LENGTH,
    )


@blueprint.post("/runs/exclusion")
def decide() -> ResponseReturnValue:
    """Exclude a run, keep it, or leave it to the study's rules."""
    run = require_participant(typed("participant"))
    if typed("decision") not in _DECISIONS:
        abort(400, "A participant can be excluded, restored or left to the study's rules.")
    try:
        decide_exclusion(run.participant, _DECISIONS[typed("decision")], typed("reason"))
    except InputError as error:
        return _back_to(run, str(error), "problem")
    return _back_to(run, "Your decision is saved.")


@blueprint.post("/runs/link")
def reissue() -> str:
    """Give a run a new private link, which ends the old one."""
    run = require_participant(typed("participant"))
    fragment = f"run={reissue_token(run.participant)}"
    link = url_for("participant.page", name=run.version.name, _external=True, _anchor=fragment)
    return render_template("dashboard/private_link.html", link=link)


@blueprint.post("/runs/erase")
def erase_person() -> ResponseReturnValue:
    """Erase a run. A repeated request, as from a double click, succeeds like the first."""
    participant, back = typed("participant"), url_for("studies.index")
    run = db.session.scalar(select(Run).filter_by(participant=participant))
    if run is not None:
        if typed("confirmation").strip().upper() != participant:
            return _back_to(run, f"Nothing was erased. To confirm, type {participant}.", "problem")
        back = Scope(run.version, run.source).url(".index")
        erase(participant)
        clear_leftovers()
    flash("The participant's data is erased.")
    return redirect(back, 303)


def _back_to(run: Run, message: str, category: str = "message") -> ResponseReturnValue:
    flash(message, category)
    return redirect(url_for(".person", row=run.id), 303)
