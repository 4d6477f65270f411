"""Adding or changing a study while the server runs.

The browser sends the same files twice, to check and then to start, so nothing waits on a server.
"""

from hashlib import sha256

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import RequestEntityTooLarge

from experiment.design.keys import limits
from experiment.errors import InputError
from experiment.store.studies.changes import Preview
from experiment.store.studies.installing import install, preview_install
from experiment.store.studies.sounds import banks_of
from experiment.store.studies.versions import all_versions
from experiment.study_file.collinearity import HIGH_VIF
from experiment.study_file.loading import StudyFile
from experiment.study_file.publishing import bank_files
from experiment.web.dashboard.drafts import check_upload
from experiment.web.dashboard.pages import new_blueprint, typed
from experiment.web.jobs import job

MAX_BYTES = limits.TEXT_BYTES + limits.BANK_BYTES + 5 * limits.MEGABYTE
LIMIT = f"{MAX_BYTES // limits.MEGABYTE} MB and {limits.UPLOADED_FILES:,} files"

blueprint = new_blueprint("upload", max_bytes=MAX_BYTES, max_files=limits.UPLOADED_FILES)


@blueprint.errorhandler(RequestEntityTooLarge)
def _too_large(_: RequestEntityTooLarge) -> ResponseReturnValue:
    problem = f"An upload may have up to {LIMIT}. Send only the files that the study names."
    return render_template("dashboard/problem.html", problem=problem), 413


@blueprint.get("/upload")
def page() -> str:
    """Show the form for uploading a study."""
    return _page()


@blueprint.post("/upload")
def receive() -> ResponseReturnValue:
    """Check a study and show what it would change. Start it once exactly that is confirmed."""
    with job() as work:
        study_file, check = work.call(check_upload, sent_files())
        preview = preview_install(study_file)
        seal = _seal(study_file, preview)
        confirmed = typed("checked") == seal
        if confirmed and (not preview.reopens or "reopen" in request.form):
            flash(install(study_file).message)
            return {"next": url_for("studies.overview", name=study_file.study.name)}
    return _page(
        check=check,
        preview=preview,
        seal=seal,
        outdated=bool(typed("checked")) and not confirmed,
        undecided=confirmed,
        high_vif=HIGH_VIF,
    )


def _page(**check: object) -> str:
    return render_template("dashboard/upload.html", limit=LIMIT, max_bytes=MAX_BYTES, **check)


def sent_files() -> dict[str, bytes]:
    """The study in this request: uploaded files, or the editor's text with the files it names."""
    sent = [(file.filename, file) for file in request.files.getlist("files") if file.filename]
    files = {name: file.read() for name, file in sent}
    if len(files) < len(sent):
        raise InputError("Two of the files have the same name. Upload a zip of the study's folder.")
    if "text" in request.form:
        files = _stored_banks(typed("stored")) | files
        files[typed("file_name")] = typed("text").encode()
    if not files:
        raise InputError("Choose a study file, with the files that it names.")
    return files


def _stored_banks(name: str) -> dict[str, bytes]:
    """The text of a stored study names its note banks, which only the instance has."""
    versions = [version for version in all_versions() if version.name == name]
    return {
        file: data
        for version in reversed(versions)
        for file, data in bank_files(version.study, banks_of(version)).items()
    }


def _seal(study_file: StudyFile, preview: Preview) -> str:
    """A hash of what was shown, without the counts of people, which move while a study runs."""
    keys = [(each.key, each.old, each.new) for each in preview.differences]
    shown = preview.number, preview.change, preview.reopens, keys
    return sha256(f"{shown} {study_file.study.model_dump_json()}".encode()).hexdigest()
