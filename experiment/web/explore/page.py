"""The routes of the explore page."""

from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from experiment.errors import InputError
from experiment.measures.predictors import PREDICTORS
from experiment.measures.table import MEASURES, RECOMMENDED
from experiment.music.formats.note_names import parse_melody
from experiment.music.formats.table import SUFFIXES
from experiment.music.key import NAMED_KEYS
from experiment.store.instance import instance_folder
from experiment.web.explore import inputs
from experiment.web.explore.answers import answer_question
from experiment.web.explore.melodies import MAX_SOUND_TEXT, built_in_melodies, sound_of
from experiment.web.jobs import job
from experiment.web.security import POLICY, policy_header
from experiment.web.sign_in import guard

UPLOAD_FIELDS = ("standard", "comparison", "model", "collection")
_FORM_BYTES = 1_000_000  # around the files themselves

blueprint = Blueprint("explore", __name__, url_prefix="/explore")
guard(blueprint, max_bytes=inputs.MAX_UPLOAD_BYTES + _FORM_BYTES, max_files=inputs.MAX_FILES)


@blueprint.get("/")
def page() -> ResponseReturnValue:
    """The form. Its answers come from `answer`."""
    html = render_template(
        "explore/page.html",
        built_in=built_in_melodies(),
        keys=NAMED_KEYS,
        measures=MEASURES,
        recommended=RECOMMENDED,
        suffixes=",".join(SUFFIXES),
        inputs=inputs,
    )
    return html, policy_header(POLICY | {"img-src": "'self' data:"})  # notation comes inline


@blueprint.post("/answer")
def answer() -> dict[str, Any]:
    """The answer as `html`, or a `problem` to show beside a field."""
    cache = instance_folder() / "collections"
    with job() as work:
        uploads = {field: _saved(field, work.folder) for field in UPLOAD_FIELDS}
        question = inputs.Question.from_form(request.form.to_dict(), uploads)
        digest = question.collection_hash
        if digest and not question.collection and not (cache / f"{digest}.zip").exists():
            return {"needs_collection": True}
        try:
            found = work.call(answer_question, question, cache)
        except InputError as error:
            return {"problem": {"field": "question", "message": str(error)}}
    if "problem" in found:
        return found
    facts = {"question": question, "predictors": PREDICTORS, "inputs": inputs}
    return {
        "html": render_template(f"explore/{question.task}.html", **found, **facts),
        "notes": {f: found[f]["notes"] for f in ("standard", "comparison") if f in found},
        "menus": found["menus"],
        "collection_hash": found.get("collection_hash", ""),
    }


def _saved(field: str, folder: Path) -> list[inputs.Upload]:
    uploads = []
    for number, file in enumerate(request.files.getlist(f"{field}_file")):
        if file.filename:
            uploads.append(inputs.Upload(file.filename[-255:], folder / f"{field}-{number}"))
            file.save(uploads[-1].path)
    return uploads


@blueprint.get("/sound.wav")
def sound() -> Response:
    """The note names in the address, played on the piano."""
    notes = request.args.get("notes", "")
    if len(notes) > MAX_SOUND_TEXT:
        abort(400, f"At most {MAX_SOUND_TEXT:,} characters of note names can be played.")
    try:
        return send_file(BytesIO(sound_of(parse_melody(notes))), "audio/wav")
    except InputError as error:
        abort(400, str(error))
