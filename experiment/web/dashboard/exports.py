"""Downloading a study's data."""

from io import BytesIO
from pathlib import Path

from flask import Response, abort, request, send_file

from experiment.store.instance import instance_folder
from experiment.web.dashboard.job_functions import StoredAnswers
from experiment.web.dashboard.pages import Scope, new_blueprint, typed
from experiment.web.jobs import job

_FILES = {
    "dataset": Path("dataset.zip"),
    "ratings": Path("ratings.csv"),
    "recruiter_ids": Path("recruiter-ids.csv"),
    "typed_text": Path("typed-text.csv"),
}

blueprint = new_blueprint("exports")


def stored_answers(scope: Scope, *, one_version: bool = True) -> StoredAnswers:
    """Where a job finds the data that a page shows."""
    number = scope.version.number if one_version else None
    return StoredAnswers(instance_folder(), scope.version.name, scope.source, number)


@blueprint.get("/studies/<name>/export")
def index(name: str) -> str:
    """Offer the files."""
    return Scope.chosen(name, request.args).render("export")


@blueprint.post("/studies/<name>/export")
def download(name: str) -> Response:
    """Export the chosen file, of all versions unless one is asked for."""
    scope, what = Scope.chosen(name, request.args), typed("what")
    if what not in _FILES:
        abort(400, f"What can be exported: {', '.join(_FILES)}.")
    one_version = typed("versions") == "one"
    stored = stored_answers(scope, one_version=one_version)
    with job() as work:
        work.call(
            stored.export,
            _FILES["dataset" if what == "dataset" else "ratings"],
            recruiter_ids=_FILES[what] if what == "recruiter_ids" else None,
            typed_text=_FILES[what] if what == "typed_text" else None,
        )
        data = BytesIO((work.folder / _FILES[what]).read_bytes())
    shown = f"{scope.file_stem(one_version=one_version)}-{_FILES[what]}"
    response = send_file(data, as_attachment=True, download_name=shown)
    response.headers["Cache-Control"] = "no-store"
    return response
