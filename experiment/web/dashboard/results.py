"""Analysing a study's answers, and evaluating the fitted model on other answers."""

from base64 import b64encode
from itertools import product

from flask import Response, request

from experiment.errors import InputError
from experiment.measures.predictors import PREDICTORS
from experiment.store.models import Source, Version
from experiment.store.runs.progress import tallies
from experiment.store.studies.versions import all_versions, current_versions, plan_of
from experiment.web.dashboard.exports import stored_answers
from experiment.web.dashboard.job_functions import (
    Answers,
    SimulatedAnswers,
    evaluate_model,
    fit_answers,
)
from experiment.web.dashboard.pages import SOURCES, Scope, new_blueprint, typed
from experiment.web.jobs import job
from experiment.web.security import POLICY, policy_header

SIMULATED_LISTENERS = 24  # for each share of the stimuli
MOST_SIMULATED_LISTENERS = 1000

# A report is shown in a sandboxed frame that runs no script. A frame inherits its page's policy.
_REPORT_POLICY = POLICY | {"style-src": "'self' 'unsafe-inline'", "img-src": "'self' data:"}

blueprint = new_blueprint("results")


@blueprint.get("/studies/<name>/results")
def index(name: str) -> Response:
    """Offer the analysis."""
    return _with_reports(Scope.chosen(name, request.args), "results")


@blueprint.post("/studies/<name>/fit")
def fit(name: str) -> Response:
    """Analyse the stored answers, or newly simulated ones, and show the report."""
    scope, on_the_fly = Scope.chosen(name, request.args), "simulate" in request.form
    predictors = list(dict.fromkeys(request.form.getlist("predictor")))
    answers = _simulated(scope.version, seed=1) if on_the_fly else _completed(scope)
    with job() as work:
        report, model = work.call(fit_answers, answers, predictors)
    fitted = Scope(scope.version, "simulated") if on_the_fly else scope
    return _with_reports(
        scope,
        "fit",
        report=report,
        model=model,
        source=fitted.source,
        stem=fitted.file_stem(),
        other_ratings=_other_answers(scope),
        studies=current_versions(),
    )


@blueprint.post("/studies/<name>/evaluate")
def evaluate(name: str) -> Response:
    """Score a model. The form carries it, so it is exactly the one whose report was shown."""
    scope = Scope.chosen(name, request.args)
    other_name, version, source = [*typed("ratings").split("/"), "", ""][:3]
    if on_the_fly := source == "new":
        source = "simulated"
    other = Scope.chosen(other_name, {"version": version, "source": source})
    answers = _simulated(other.version, seed=2) if on_the_fly else _completed(other)
    with job() as work:
        report = work.call(evaluate_model, answers, typed("model"))
    stem = other.file_stem()
    return _with_reports(scope, "evaluation", report=report, other=other, source=source, stem=stem)


@blueprint.app_template_filter()
def data_url(text: str) -> str:
    """An address that holds the text itself, for a link that saves it."""
    return f"data:application/octet-stream;base64,{b64encode(text.encode()).decode()}"


def _with_reports(scope: Scope, template: str, **context: object) -> Response:
    labels = plan_of(scope.version).materials.labels.values()
    page = scope.render(template, predictors=PREDICTORS.values(), labels=labels, **context)
    return Response(page, headers=policy_header(_REPORT_POLICY))


def _completed(scope: Scope) -> Answers:
    if not scope.tally().completed:
        raise InputError("Nobody has completed this study yet, so there are no answers to use.")
    return stored_answers(scope)


def _simulated(version: Version, seed: int) -> Answers:
    listeners = min(SIMULATED_LISTENERS * version.study.subsets, MOST_SIMULATED_LISTENERS)
    return SimulatedAnswers(version.study, plan_of(version).to_json(), listeners, seed)


def _other_answers(scope: Scope) -> list[tuple[Version, Source, int]]:
    """Each version and source with completed runs, but for those that the model was fitted on."""
    counts = tallies()
    return [
        (version, source, completed)
        for source, version in product(SOURCES, all_versions())
        if (completed := counts[version.id, source].completed)
        and (version, source) != (scope.version, scope.source)
    ]
