"""Refitting, evaluating and exporting. Each runs the command of that name."""

from base64 import b64encode
from io import BytesIO
from itertools import product

from flask import Response, abort, request, send_file

from experiment.errors import InputError
from experiment.measures.predictors import PREDICTORS, check_predictors
from experiment.store.database import db
from experiment.store.instance import instance_folder
from experiment.store.models import Bank, Source, Version
from experiment.store.progress import tallies
from experiment.store.studies import all_versions, latest_versions
from experiment.study_file.loading import BANK_FILE, study_toml
from experiment.web.dashboard.jobs import Job, job
from experiment.web.dashboard.pages import SOURCES, Scope, new_blueprint, typed
from experiment.web.security import POLICY, policy_header

SIMULATED_LISTENERS = 24  # for each subset of the pairs
MOST_SIMULATED_LISTENERS = 1000

# A report is shown in a sandboxed frame that runs no script. A frame inherits its page's policy.
_REPORT_POLICY = POLICY | {"style-src": "'self' 'unsafe-inline'", "img-src": "'self' data:"}
_EXPORTS = {
    "dataset": "dataset.zip",
    "ratings": "ratings.csv",
    "recruiter_ids": "recruiter-ids.csv",
}

blueprint = new_blueprint("results")


@blueprint.get("/studies/<name>/results")
def index(name: str) -> Response:
    return _with_reports(Scope.chosen(name, request.args), "results")


@blueprint.post("/studies/<name>/fit")
def fit(name: str) -> Response:
    scope, on_the_fly = Scope.chosen(name, request.args), "simulate" in request.form
    predictors = list(dict.fromkeys(request.form.getlist("predictor")))
    check_predictors(predictors)
    with job() as work:
        ratings = _simulated(work, scope.version) if on_the_fly else _exported(work, scope)
        chosen = ["--predictors", ",".join(predictors)] if predictors else []
        work.run("fit", ratings, *chosen, "--report", "report.html", "--model", "model.json")
        report, model = work.read("report.html"), work.read("model.json")
    source = "simulated" if on_the_fly else scope.source
    return _with_reports(
        scope,
        "fit",
        report=report,
        model=model,
        source=source,
        stem=_stem(scope.version, source),
        other_ratings=_other_ratings(scope),
        studies=latest_versions(),
    )


@blueprint.post("/studies/<name>/evaluate")
def evaluate(name: str) -> Response:
    """The form carries the model, so it is exactly the one whose report was shown."""
    scope = Scope.chosen(name, request.args)
    other_name, version, source = [*typed("ratings").split("/"), "", ""][:3]
    if on_the_fly := source == "new":
        source = "simulated"
    other = Scope.chosen(other_name, {"version": version, "source": source})
    with job() as work:
        (work.folder / "model.json").write_text(typed("model"), encoding="utf-8")
        ratings = _simulated(work, other.version, seed=2) if on_the_fly else _exported(work, other)
        work.run("evaluate", ratings, "--measure", "model.json", "--report", "report.html")
        report = work.read("report.html")
    stem = _stem(other.version, source)
    return _with_reports(scope, "evaluation", report=report, other=other, source=source, stem=stem)


@blueprint.get("/studies/<name>/export")
def exports(name: str) -> str:
    return Scope.chosen(name, request.args).render("export")


@blueprint.post("/studies/<name>/export")
def export(name: str) -> Response:
    scope, file = Scope.chosen(name, request.args), _EXPORTS.get(typed("what"))
    if file is None:
        abort(400, f"What can be exported: {', '.join(_EXPORTS)}.")
    one_version = "one_version" in request.form
    options = ["--out", file]
    if typed("what") == "recruiter_ids":
        options = ["--out", "ratings.csv", "--recruiter-ids", file]
    with job() as work:
        _export(work, scope, *options, one_version=one_version)
        data = BytesIO(work.read(file))
    shown = f"{_stem(scope.version, scope.source, one_version)}-{file}"
    response = send_file(data, as_attachment=True, download_name=shown)
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.app_template_filter()
def data_url(data: bytes) -> str:
    return f"data:application/octet-stream;base64,{b64encode(data).decode()}"


def _with_reports(scope: Scope, template: str, **context: object) -> Response:
    page = scope.render(template, predictors=PREDICTORS.values(), **context)
    return Response(page, headers=policy_header(_REPORT_POLICY))


def _export(work: Job, scope: Scope, *options: str, one_version: bool = True) -> None:
    which = [scope.version.name, "--source", scope.source]
    which += ["--study-version", str(scope.version.number)] * one_version
    work.run("export", *which, *options, "--instance", str(instance_folder()))


def _exported(work: Job, scope: Scope) -> str:
    if not scope.tally().completed:
        raise InputError("Nobody has completed this study yet, so there are no ratings to use.")
    _export(work, scope, "--out", "dataset")
    return "dataset"


def _simulated(work: Job, version: Version, seed: int = 1) -> str:
    """Made for one report, and never stored."""
    study = version.study
    (work.folder / "study.toml").write_text(study_toml(study), encoding="utf-8")
    if version.bank_sha256:
        (work.folder / BANK_FILE).write_bytes(db.session.get_one(Bank, version.bank_sha256).data)
    listeners = min(SIMULATED_LISTENERS * study.subsets, MOST_SIMULATED_LISTENERS)
    options = ["--participants", str(listeners), "--seed", str(seed), "--out", "simulated.csv"]
    work.run("simulate", "study.toml", *options)
    return "simulated.csv"


def _other_ratings(scope: Scope) -> list[tuple[Version, Source, int]]:
    """Each version and source with completed runs, but for those that the model was fitted on."""
    counts = tallies()
    return [
        (version, source, completed)
        for source, version in product(SOURCES, all_versions())
        if (completed := counts[version.id, source].completed)
        and (version, source) != (scope.version, scope.source)
    ]


def _stem(version: Version, source: str, one_version: bool = True) -> str:
    """A file's name says when its data is not the participants'."""
    return (
        version.name
        + f"-v{version.number}" * one_version
        + f"-{source}" * (source != "participant")
    )
