"""A study's stimuli, to read and to hear."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from flask import Response, abort, request

from experiment.design.columns import STIMULUS, Column
from experiment.design.plan import Plan
from experiment.design.stimulus import Part, Stimulus
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS
from experiment.store.sounds import sound_index
from experiment.store.studies import plan_of
from experiment.study_file.provenance import study_note
from experiment.web.dashboard.pages import Scope, asked_page, new_blueprint

PAGE_SIZE = 36  # one standard of the paper's design
MOST_SHORTCUTS = 100
_IN_HEADINGS = {STIMULUS.name, "key", "mode", "melody", "variant"}

blueprint = new_blueprint("stimuli")


class Family(NamedTuple):
    """Neighbouring stimuli with one standard. A task such as triads has no standard."""

    standard: Part | None
    stimuli: list[Stimulus]


def families(stimuli: Sequence[Stimulus]) -> list[Family]:
    """The stimuli in their order, gathered under their standards."""

    def standard(stimulus: Stimulus) -> Part | None:
        parts = (part for part in stimulus.melodies if part.label == "standard")
        return next((replace(part, marked=()) for part in parts), None)

    return [Family(part, list(members)) for part, members in groupby(stimuli, standard)]


def described_columns(plan: Plan) -> list[Column]:
    """The columns that tell more about a stimulus than its name and its notation do."""
    first = plan.main[0]
    notes = {part.notes for part in first.melodies}
    hidden = _IN_HEADINGS | {name for name, cell in first.row.items() if cell in notes}
    hidden |= {part.label for part in first.melodies}
    if all(stimulus.row.get("changes") in (None, 0, 1) for stimulus in plan.main):
        hidden |= set(MULTI_CHANGE_PREDICTORS)
    filled = {name for each in plan.main for name, cell in each.row.items() if cell is not None}
    return [column for column in plan.stimulus_columns if column.name in filled - hidden]


def staff(part: Part, *, marked: bool) -> str:
    """One melody of a stimulus in staff notation, as SVG."""
    # verovio is large, and few servers need it.
    from experiment.music.notation.engraving import NARROW, staff_svg

    return staff_svg(part.melody, part.key, marked=part.marked if marked else (), width=NARROW)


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
