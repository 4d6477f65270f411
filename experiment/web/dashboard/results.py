"""Refitting, evaluating and exporting."""

from base64 import b64encode
from io import BytesIO
from itertools import product
from pathlib import Path

from flask import Response, abort, request, send_file

from experiment.errors import InputError
from experiment.measures.predictors import PREDICTORS, check_predictors
from experiment.store.instance import instance_folder
from experiment.store.models import Source, Version
from experiment.store.progress import tallies
from experiment.store.studies import all_versions, current_versions
from experiment.web.dashboard import job_functions
from experiment.web.dashboard.job_functions import SimulatedRatings, StoredRatings
from experiment.web.dashboard.jobs import job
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
    ratings = _simulation(scope.version) if on_the_fly else _completed(scope)
    with job() as work:
        report, model = work.call(job_functions.fit_ratings, ratings, predictors)
    source = "simulated" if on_the_fly else scope.source
    return _with_reports(
        scope,
        "fit",
        report=report,
        model=model,
        source=source,
        stem=_stem(scope.version, source),
        other_ratings=_other_ratings(scope),
        studies=current_versions(),
    )


@blueprint.post("/studies/<name>/evaluate")
def evaluate(name: str) -> Response:
    """The form carries the model, so it is exactly the one whose report was shown."""
    scope = Scope.chosen(name, request.args)
    other_name, version, source = [*typed("ratings").split("/"), "", ""][:3]
    if on_the_fly := source == "new":
        source = "simulated"
    other = Scope.chosen(other_name, {"version": version, "source": source})
    ratings = _simulation(other.version, seed=2) if on_the_fly else _completed(other)
    with job() as work:
        report = work.call(job_functions.evaluate_model, ratings, typed("model"))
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
    one_version = typed("versions") == "one"
    stored = _stored(scope, one_version)
    with job() as work:
        if typed("what") == "recruiter_ids":
            work.call(stored.export, Path("ratings.csv"), recruiter_ids=Path(file))
        else:
            work.call(stored.export, Path(file))
        data = BytesIO((work.folder / file).read_bytes())
    shown = f"{_stem(scope.version, scope.source, one_version)}-{file}"
    response = send_file(data, as_attachment=True, download_name=shown)
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.app_template_filter()
def data_url(text: str) -> str:
    return f"data:application/octet-stream;base64,{b64encode(text.encode()).decode()}"


def _with_reports(scope: Scope, template: str, **context: object) -> Response:
    page = scope.render(template, predictors=PREDICTORS.values(), **context)
    return Response(page, headers=policy_header(_REPORT_POLICY))


def _stored(scope: Scope, one_version: bool = True) -> StoredRatings:
    number = scope.version.number if one_version else None
    return StoredRatings(instance_folder(), scope.version.name, scope.source, number)


def _completed(scope: Scope) -> StoredRatings:
    if not scope.tally().completed:
        raise InputError("Nobody has completed this study yet, so there are no ratings to use.")
    return _stored(scope)


def _simulation(version: Version, seed: int = 1) -> SimulatedRatings:
    listeners = min(SIMULATED_LISTENERS * version.study.subsets, MOST_SIMULATED_LISTENERS)
    return SimulatedRatings(version.study, listeners, seed)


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
