"""The participant's page, its sounds and its QR code. Opening them stores nothing."""

import re

from flask import Blueprint, Response, abort, render_template, request

from experiment.design.participation.questions import MAX_ANSWER_LENGTH
from experiment.design.participation.wording import fill, writing_direction
from experiment.folders import STATIC
from experiment.store.runs.places import why_not_admitting
from experiment.store.runs.tokens import find_run
from experiment.store.studies.sounds import Format, audio_file, playable
from experiment.store.studies.versions import find_version, plan_of
from experiment.web.security import is_public

blueprint = Blueprint("participant", __name__)

MAX_LINK_BYTES = 500

# The page names them all, so that they load together and not import by import.
_MODULES = sorted(f"participant/{file.name}" for file in (STATIC / "participant").glob("*.js"))


@blueprint.get("/s/<name>", strict_slashes=False)
def page(name: str) -> str:
    """The one page of a study. `?v=` asks for the version that a run under way began."""
    number = request.args.get("v", "")
    version = find_version(name, int(number) if re.fullmatch("[0-9]{1,6}", number) else None)
    if version is None:
        abort(404, "There is no study at this address. Please check the link.")
    study, words = version.study, version.study.words
    via = "prolific" if "PROLIFIC_PID" in request.args else request.args.get("via", "link")
    settings = {
        "root": f"{request.script_root}/",
        "study": name,
        "version": version.number,
        "design_hash": version.design_hash,
        "consent_sha256": study.consent_hash,
        "not_admitting": why_not_admitting(version, via, public=is_public()),
        "declined_on_prolific": study.recruitment.declined_on_prolific()._asdict(),
        "volume": playable(version, ["volume"])[0],
        "pause": study.pause,
        "choices": [choice._asdict() for choice in study.choices],
        "is_scale": study.is_scale,
        "instructions": None if study.instructions_differ else words["instructions"],
        "in_instructions": {
            "lowest": study.scale.lowest,
            "highest": study.scale.highest,
            "replays": words["plays_again" if study.replays else "plays_once"],
        },
        "words": words,
    }
    return render_template(
        "participant/page.html",
        study=study,
        settings=settings,
        words=words,
        fill=fill,
        direction=writing_direction(study.language),
        minutes=max(1, round(plan_of(version).minutes)),
        max_answer_length=MAX_ANSWER_LENGTH,
        modules=_MODULES,
    )


@blueprint.get("/audio/<sha256>.<any(flac, wav):format>")
def audio(sha256: str, format: Format) -> Response:
    """A sound by the hash of its samples. Safari's <audio> element asks for it in byte ranges."""
    data = audio_file(sha256, format) if re.fullmatch("[0-9a-f]{64}", sha256) else None
    if data is None:
        abort(404, "There is no such sound.")
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    response = Response(data, mimetype=f"audio/{format}", headers=headers)
    response.make_conditional(request, accept_ranges=True, complete_length=len(data))
    return response


@blueprint.post("/qr-code")
def qr_code() -> dict[str, list[list[int]]]:
    """A private link as rows of light and dark. It is posted, to keep its token out of logs."""
    import segno  # only lab mode needs it

    request.max_content_length = MAX_LINK_BYTES
    link = request.get_data(as_text=True)
    if find_run(link.partition("#run=")[2]) is None:
        abort(404, "That is not a private link.")
    return {"rows": [list(row) for row in segno.make_qr(link).matrix_iter()]}
