"""A study's stimuli, to read and to hear."""

from itertools import groupby

from flask import Response, abort, request

from experiment.design.columns import TABLE_PREDICTORS
from experiment.measures.predictors import PAPER_PREDICTORS, PREDICTORS
from experiment.store.studies import plan_of, sounds_of
from experiment.web.dashboard.pages import Scope, asked_page, new_blueprint

PAGE_SIZE = 36  # one standard of the paper's design

blueprint = new_blueprint("stimuli")


@blueprint.get("/studies/<name>/stimuli")
def index(name: str) -> str:
    scope = Scope.chosen(name, request.args)
    stimuli, sounds = list(plan_of(scope.version).stimuli.values()), sounds_of(scope.version)
    several = any(
        (sound.columns or {}).get("changes") not in (None, 0, 1) for sound in sounds.values()
    )
    first_places: dict[str, int] = {}
    for place, stimulus in enumerate(stimuli):
        first_places.setdefault(
            stimulus.standard_name if stimulus.role == "main" else stimulus.role, place
        )
    page = asked_page(stimuli, PAGE_SIZE)
    by_standard = groupby(page.entries, lambda s: (s.pair.standard, s.pair.home_key))
    return scope.render(
        "stimuli",
        total=len(stimuli),
        page=page,
        groups=[list(members) for _, members in by_standard],
        sounds=sounds,
        predictors=[PREDICTORS[p] for p in (TABLE_PREDICTORS if several else PAPER_PREDICTORS)],
        starts={group: place // PAGE_SIZE + 1 for group, place in first_places.items()},
    )


@blueprint.get("/studies/<name>/stimuli/<stimulus>/<any(standard, comparison):melody>.svg")
def notation(name: str, stimulus: str, melody: str) -> Response:
    # verovio is large, and few servers need it.
    from experiment.music.notation.engraving import staff_svg

    found = plan_of(Scope.chosen(name, request.args).version).stimuli.get(stimulus)
    if found is None:
        abort(404, "There is no such stimulus.")
    pair = found.pair
    if melody == "standard":
        svg = staff_svg(pair.standard, pair.home_key)
    else:
        svg = staff_svg(pair.comparison, pair.home_key.transposed(pair.shift), marked=found.changed)
    return Response(svg, mimetype="image/svg+xml")
