"""The files of a Psych-DS dataset."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from experiment.design.columns import Column
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.folders import TEMPLATES
from experiment.store.export import tables
from experiment.store.export.disk import Content
from experiment.store.export.ratings_table import write_ratings
from experiment.store.export.selection import Selection
from experiment.store.models import Version
from experiment.store.studies.sounds import banks_of
from experiment.study_file.provenance import study_note
from experiment.study_file.publishing import STUDY_FILE, published_files
from experiment.version import __version__
from experiment.words import listed

ModelsScript = Callable[[Plan], str]

_WHOSE = {
    "participant": "Participants' answers",
    "pilot": "Pilot answers",
    "simulated": "Simulated answers, not human ones,",
}


def dataset_files(
    selection: Selection, models_script: ModelsScript | None = None
) -> Iterator[tuple[str, Content]]:
    """Each file's path within the dataset, with its content or a function that writes it."""
    layout, main = selection.layout, selection.main_version
    columns = {
        "ratings": layout.ratings,
        "participants": layout.participants,
        "stimuli": layout.stimuli,
    }
    # A value in a Psych-DS file name holds only letters and digits.
    stem = f"data/study-{re.sub(r'[^A-Za-z0-9]', '', selection.name)}_description"
    yield f"{stem}-ratings_data.csv", partial(write_ratings, selection)
    yield f"{stem}-participants_data.csv", tables.participants(selection).write
    yield f"{stem}-stimuli_data.csv", tables.stimuli(selection).write
    yield "documentation/codebook.csv", tables.codebook(columns).write
    yield "dataset_description.json", _description(selection, columns)
    yield from _materials(selection)

    templates = Environment(
        loader=FileSystemLoader(TEMPLATES / "dataset"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    script = models_script(selection.plans[main.number]) if models_script else ""
    facts = {"selection": selection, "stem": stem, "summary": _summary(selection), "script": script}
    for path in ("README.md", "analysis/load.R", "analysis/load.py"):
        yield path, templates.get_template(f"{path.split('/')[-1]}.jinja").render(facts)
    if script:
        yield "analysis/models.R", script


def _materials(selection: Selection) -> Iterator[tuple[str, Content]]:
    """The study files, and every text that participants read."""
    yield from _study_files(selection, selection.main_version, "", STUDY_FILE)
    if len(selection.versions) > 1:
        for version in selection.versions:
            name = f"version-{version.number}"
            yield from _study_files(selection, version, f"materials/{name}/", f"{name}.toml")
    for sha256, form in selection.consent_forms.items():
        yield tables.consent_file(sha256), selection.redact(form.text) + "\n"
    for wording in selection.wordings:
        texts = {key: selection.redact(text) for key, text in wording.texts.items()}
        yield tables.wording_file(wording.sha256), _as_json(texts)


def _summary(selection: Selection) -> str:
    tasks = listed(dict.fromkeys(version.study.task for version in selection.versions))
    notes = {version.number: study_note(version.study) for version in selection.versions}
    provenance = [f"In version {number}: {note}" for number, note in notes.items() if note]
    if len(set(notes.values())) == 1:
        provenance = list(filter(None, set(notes.values())))
    return " ".join(
        [
            f"{_WHOSE[selection.source]} in the {tasks} task of the melody study {selection.name}.",
            *provenance,
            f"Exported by melodylab {__version__}.",
        ]
    )


def _description(selection: Selection, tables: dict[str, list[Column]]) -> str:
    columns = {column.name: column for table in tables.values() for column in table}
    title = selection.redact(selection.main_version.study.title or selection.name)
    description = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": title if selection.source == "participant" else f"{title} ({selection.source})",
        "description": _summary(selection),
        "keywords": ["melodic similarity", "music cognition"],
        "variableMeasured": [
            {"@type": "PropertyValue", "name": column.name, "description": column.meaning}
            for column in columns.values()
        ],
    }
    return _as_json(description)


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _study_files(
    selection: Selection, version: Version, folder: str, name: str
) -> Iterator[tuple[str, Content]]:
    study = _without_secrets(version.study, selection.redact)
    for file, data in published_files(study, banks_of(version)).items():
        yield folder + (name if file == STUDY_FILE else file), data


def _without_secrets(study: Study, redact: Callable[[str], str]) -> Study:
    """A code may also stand in any of the words that participants read."""

    def redacted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: redacted(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(redacted, value))
        return redact(value) if isinstance(value, str) else value

    keys = study.model_dump(mode="json")
    for table, names in (
        (keys, ["title", "text"]),
        (keys["consent"], ["text"]),
        (keys["between"], ["instructions"]),
        *((entry, ["prompt"]) for entry in keys["questions"] + keys["questionnaires"]),
    ):
        table.update({name: redacted(table[name]) for name in names if name in table})
    return Study.model_validate(keys)
