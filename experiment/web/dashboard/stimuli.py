"""A study's stimuli, to read and to hear."""

from flask import Response, abort, request

from experiment.store.studies.sounds import sound_index
from experiment.store.studies.versions import plan_of
from experiment.study_file.provenance import study_note
from experiment.web.dashboard.listing import described_columns, families, staff
from experiment.web.dashboard.pages import Scope, asked_page, new_blueprint

PAGE_SIZE = 36  # one standard of the paper's design
MOST_SHORTCUTS = 100

blueprint = new_blueprint("stimuli")


@blueprint.get("/studies/<name>/stimuli")
def index(name: str) -> str:
    """Show a page of stimuli, each with its notation, its columns and its sound."""
    scope = Scope.chosen(name, request.args)
    plan = plan_of(scope.version)
    stimuli = list(plan.stimuli.values())
    starts: dict[str, int] = {}
    for place, stimulus in enumerate(stimuli):
        heading = stimulus.group if stimulus.role == "main" else stimulus.role
        starts.setdefault(heading, place // PAGE_SIZE + 1)
    page = asked_page(stimuli, PAGE_SIZE)
    return scope.render(
        "stimuli",
        total=len(stimuli),
        page=page,
        families=families(page.entries),
        columns=described_columns(plan),
        sounds=sound_index(scope.version),
        starts=starts if len(starts) <= MOST_SHORTCUTS else {},
        provenance=study_note(plan.study),
    )


@blueprint.get("/studies/<name>/stimuli/<stimulus>/<melody>.svg")
def notation(name: str, stimulus: str, melody: str) -> Response:
    """Draw one melody of a stimulus, with its changes marked unless `plain` is asked for."""
    found = plan_of(Scope.chosen(name, request.args).version).stimuli.get(stimulus)
    part = next((part for part in found.melodies if part.label == melody), None) if found else None
    if part is None:
        abort(404, "There is no such stimulus or melody.")
    return Response(staff(part, marked="plain" not in request.args), mimetype="image/svg+xml")
