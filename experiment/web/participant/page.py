"""The participant's page and its sounds. Opening them stores nothing."""

import re

from flask import Blueprint, Response, abort, render_template, request

from experiment.design.questions import MAX_ANSWER_LENGTH
from experiment.design.study import Study
from experiment.design.wording import fill, writing_direction
from experiment.folders import STATIC
from experiment.store.enrolment import why_not_admitting
from experiment.store.sounds import Format, audio_file, plan_of, playable
from experiment.store.studies import find_version

blueprint = Blueprint("participant", __name__)

# The page names them all, so that they load together and not import by import.
_MODULES = sorted(f"participant/{file.name}" for file in (STATIC / "participant").glob("*.js"))


@blueprint.get("/s/<name>", strict_slashes=False)
def page(name: str) -> str:
    # `v` is the version that a run under way began.
    number = request.args.get("v", "")
    version = find_version(name, int(number) if re.fullmatch("[0-9]{1,6}", number) else None)
    if version is None:
        abort(404, "There is no study at this address. Please check the link.")
    study = version.study
    settings = {
        "root": f"{request.script_root}/",
        "study": name,
        "version": version.number,
        "design_hash": version.design_hash,
        "consent_sha256": study.consent_hash,
        "not_admitting": why_not_admitting(version),
        "declined_on_prolific": study.recruitment.declined_on_prolific()._asdict(),
        "volume": playable(version, ["volume"])[0],
        "pause": study.pause,
        "scale": _scale_points(study),
        "words": study.words,
    }
    return render_template(
        "participant/page.html",
        study=study,
        settings=settings,
        words=study.words,
        fill=fill,
        direction=writing_direction(study.language),
        minutes=max(1, round(plan_of(version).minutes)),
        max_answer_length=MAX_ANSWER_LENGTH,
        modules=_MODULES,
    )


def _scale_points(study: Study) -> list[dict[str, object]]:
    scale, words = study.scale, study.words
    ends = {scale.lowest: words["least_similar"], scale.highest: words["most_similar"]}
    labels = ends | scale.labels
    values = range(scale.lowest, scale.highest + 1)
    return [{"value": value, "label": labels.get(value, "")} for value in values]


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
