"""Designing a study as text in the page, with its check and its stimuli beside it.

The server keeps no draft. The browser does, and sends the whole text with each request.
"""

import tomllib
from base64 import b64encode

from flask import Response, abort, render_template, request

from experiment.audio.bank import load_bank
from experiment.audio.files import encode
from experiment.audio.mixer import mix
from experiment.design import limits
from experiment.design.sounds import sound_of
from experiment.design.stimulus import Part, Stimulus
from experiment.store.studies import current_versions
from experiment.study_file.built_in import BUILT_IN, EXAMPLES, SHIPPED, example_text
from experiment.study_file.checking import HIGH_VIF, check_study
from experiment.study_file.publishing import short_toml
from experiment.web.dashboard.pages import Scope, asked_page, new_blueprint
from experiment.web.dashboard.stimuli import described_columns, families, staff
from experiment.web.dashboard.upload import LIMIT, MAX_BYTES, sent_study
from experiment.web.jobs import job
from experiment.web.security import POLICY, policy_header

PAGE_SIZE = 6  # stimuli, which are drawn again at each edit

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
    with job():  # for its place: a large study is real work
        study_file = sent_study()
        page = asked_page(list(study_file.plan.stimuli.values()), PAGE_SIZE)
        return render_template(
            "dashboard/draft.html",
            check=check_study(study_file),
            high_vif=HIGH_VIF,
            page=page,
            families=families(page.entries),
            columns=described_columns(study_file.plan),
            picture=_picture,
        )


@blueprint.post("/design/sound")
def sound() -> Response:
    """Mix one of the draft's stimuli."""
    with job():
        study_file = sent_study()
        stimulus = study_file.plan.stimuli.get(request.args.get("stimulus", ""))
        if stimulus is None:
            abort(404, "The study no longer has this stimulus.")
        heard = sound_of(study_file.study, stimulus)
        bank = load_bank(study_file.banks[heard.bank] if heard.bank else None)
        return Response(encode(mix(heard.score, bank), "wav"), mimetype="audio/wav")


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


def _picture(_stimulus: Stimulus, part: Part, marked: bool) -> str:
    return f"data:image/svg+xml;base64,{b64encode(staff(part, marked=marked).encode()).decode()}"
