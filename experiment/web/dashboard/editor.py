"""Designing a study as text in the page, with its check and its stimuli beside it.

The server keeps no draft. The browser does, and sends the whole text with each request.
"""

import tomllib

from flask import Response, abort, render_template, request

from experiment.design.keys import limits
from experiment.store.studies.versions import current_versions
from experiment.study_file.built_in import BUILT_IN, EXAMPLES, SHIPPED, example_text
from experiment.study_file.collinearity import HIGH_VIF
from experiment.study_file.publishing import short_toml
from experiment.web.dashboard.drafts import check_draft, mix_stimulus
from experiment.web.dashboard.listing import families
from experiment.web.dashboard.pages import Scope, new_blueprint
from experiment.web.dashboard.upload import LIMIT, MAX_BYTES, sent_files
from experiment.web.jobs import job
from experiment.web.security import POLICY, policy_header

# Nothing of a draft has an address on the server, so its notation and sounds come in replies.
_POLICY = POLICY | {"img-src": "'self' data:", "media-src": "'self' blob:"}

blueprint = new_blueprint("editor", max_bytes=MAX_BYTES, max_files=limits.UPLOADED_FILES)


@blueprint.get("/design")
def index() -> str:
    """Offer the examples and the instance's own studies to start from."""
    return render_template(
        "dashboard/design.html", examples=EXAMPLES, built_in=BUILT_IN, versions=current_versions()
    )


@blueprint.get("/design/examples/<name>")
def example(name: str) -> Response:
    """Start a new study from an example or a built-in study."""
    if name not in SHIPPED:
        abort(404, "There is no such example.")
    text, new_name = example_text(name), f"my-{name}"
    if "name" not in tomllib.loads(text):
        text = f'name = "{new_name}"  # in links and exports\n\n{text}'
    return _editor(f"New study from {name}", new_name, text)


@blueprint.get("/studies/<name>/edit")
def existing(name: str) -> Response:
    """Edit a stored study. Nothing changes until the edit is reviewed and started."""
    version = Scope.chosen(name, request.args).version
    return _editor(f"Edit {name}", name, short_toml(version.study), stored=name)


@blueprint.post("/design/check")
def check() -> str:
    """Check the draft, and show its length and a page of its stimuli."""
    with job() as work:
        draft = work.call(check_draft, sent_files(), request.args.get("page", 1, type=int))
    return render_template(
        "dashboard/draft.html",
        check=draft.check,
        high_vif=HIGH_VIF,
        page=draft.page,
        families=families(draft.page.entries),
        columns=draft.columns,
        picture=lambda stimulus, part, marked: draft.staves[stimulus.name, part.label, marked],
    )


@blueprint.post("/design/sound")
def sound() -> Response:
    """Mix one of the draft's stimuli."""
    with job() as work:
        wav = work.call(mix_stimulus, sent_files(), request.args.get("stimulus", ""))
    if wav is None:
        abort(404, "The study no longer has this stimulus.")
    return Response(wav, mimetype="audio/wav")


def _editor(heading: str, name: str, text: str, stored: str = "") -> Response:
    page = render_template(
        "dashboard/editor.html",
        heading=heading,
        name=name,
        text=text,
        stored=stored,
        limit=LIMIT,
        max_bytes=MAX_BYTES,
    )
    return Response(page, headers=policy_header(_POLICY))
