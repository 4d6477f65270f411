"""The routes of the explore page."""

from io import BytesIO
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from experiment.errors import InputError
from experiment.measures.measures import MEANINGS
from experiment.measures.predictors import PREDICTORS
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import KEYS
from experiment.store.instance import instance_folder
from experiment.web.dashboard.jobs import job
from experiment.web.explore import question as asked
from experiment.web.explore.answers import answer_question
from experiment.web.explore.melodies import MAX_SOUND_TEXT, built_in_melodies, sound_of
from experiment.web.security import POLICY, policy_header
from experiment.web.sign_in import guard

UPLOAD_FIELDS = ("standard_file", "comparison_file", "model_file", "collection_file")
_FORM_BYTES = 1_000_000  # around the files themselves

blueprint = Blueprint("explore", __name__, url_prefix="/explore")
guard(blueprint, max_bytes=asked.MAX_UPLOAD_BYTES + _FORM_BYTES, max_files=asked.MAX_FILES)


@blueprint.get("/")
def page() -> ResponseReturnValue:
    html = render_template(
        "explore/page.html", built_in=built_in_melodies(), keys=KEYS, measures=MEANINGS, asked=asked
    )
    return html, policy_header(POLICY | {"img-src": "'self' data:"})  # notation comes inline


@blueprint.post("/answer")
def answer() -> ResponseReturnValue:
    uploads = {
        field: [file for file in request.files.getlist(field) if file.filename]
        for field in UPLOAD_FIELDS
    }
    names = {field: [(f.filename or "")[-255:] for f in files] for field, files in uploads.items()}
    question = asked.Question.model_validate(request.form.to_dict() | {"uploads": names})
    cache = instance_folder() / "collections"
    is_wanted = question.task == "search" and not uploads["collection_file"]
    if (
        is_wanted
        and (digest := question.collection_hash)
        and not (cache / f"{digest}.zip").exists()
    ):
        return {"message": "This server needs the collection's files."}, 409

    with job() as work:
        for field, files in uploads.items():
            for number, file in enumerate(files):
                file.save(work.folder / asked.saved_as(field, number))
        try:
            found = work.call(answer_question, question, work.folder, cache)
        except InputError as error:
            return {"message": str(error)}, 400
    return (found, 400) if "field" in found else _reply(question, found)


def _reply(question: asked.Question, found: dict[str, Any]) -> dict[str, Any]:
    facts = {"question": question, "meanings": MEANINGS, "predictors": PREDICTORS, "asked": asked}
    return {
        "html": render_template(f"explore/{question.task}.html", **found, **facts),
        "notes": {f: found[f]["notes"] for f in ("standard", "comparison") if f in found},
        "collection_hash": found.get("collection_hash", ""),
    }


@blueprint.get("/sound.wav")
def sound() -> Response:
    notes = request.args.get("notes", "")
    if len(notes) > MAX_SOUND_TEXT:
        abort(400, f"At most {MAX_SOUND_TEXT:,} characters of note names can be played.")
    try:
        return send_file(BytesIO(sound_of(parse_melody(notes))), "audio/wav")
    except InputError as error:
        abort(400, str(error))
