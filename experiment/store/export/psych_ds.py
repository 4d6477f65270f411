"""The files of a Psych-DS dataset."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from experiment.design.columns import COLUMNS, Column
from experiment.design.study import Study
from experiment.folders import TEMPLATES
from experiment.store.database import db
from experiment.store.export import tables
from experiment.store.export.ratings_table import write_ratings
from experiment.store.export.selection import Selection
from experiment.store.models import Bank, Version
from experiment.study_file.loading import BANK_FILE, study_toml
from experiment.version import __version__

Content = str | bytes | Callable[[TextIO], None]

_WHOSE = {
    "participant": "Participants' ratings",
    "pilot": "Pilot ratings",
    "simulated": "Simulated ratings, not human ones,",
}


def dataset_files(selection: Selection) -> Iterator[tuple[str, Content]]:
    """Each file's path within the dataset, with its content or a function that writes it."""
    people, stimuli = tables.participants(selection), tables.stimuli(selection)
    columns = {
        "ratings": list(COLUMNS.values()),
        "participants": people.columns,
        "stimuli": stimuli.columns,
    }
    # A value in a Psych-DS file name holds only letters and digits.
    stem = f"data/study-{re.sub(r'[^A-Za-z0-9]', '', selection.name)}_description"
    yield f"{stem}-ratings_data.csv", partial(write_ratings, selection=selection)
    yield f"{stem}-participants_data.csv", people.write
    yield f"{stem}-stimuli_data.csv", stimuli.write
    yield "documentation/codebook.csv", tables.codebook(columns).write
    yield "dataset_description.json", _description(selection, columns)

    yield from _study_files(selection, selection.main_version, "", "study.toml")
    if len(selection.versions) > 1:
        for version in selection.versions:
            name = f"version-{version.number}"
            yield from _study_files(selection, version, f"materials/{name}/", f"{name}.toml")
    for sha256, form in selection.consent_forms.items():
        yield tables.consent_file(sha256), selection.redact(form.text) + "\n"

    templates = Environment(
        loader=FileSystemLoader(TEMPLATES / "dataset"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    facts = {"selection": selection, "stem": stem, "summary": _summary(selection)}
    for path in ("README.md", "analysis/load.R", "analysis/load.py"):
        yield path, templates.get_template(f"{path.split('/')[-1]}.jinja").render(facts)


def _summary(selection: Selection) -> str:
    return (
        f"{_WHOSE[selection.source]} of the similarity of pairs of melodies, from the study "
        f"{selection.name}. Exported by melodylab {__version__}."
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
    return json.dumps(description, indent=2, ensure_ascii=False) + "\n"


def _study_files(
    selection: Selection, version: Version, folder: str, name: str
) -> Iterator[tuple[str, Content]]:
    yield folder + name, study_toml(_without_secrets(version.study, selection.redact))
    if version.bank_sha256:
        yield folder + BANK_FILE, db.session.get_one(Bank, version.bank_sha256).data


def _without_secrets(study: Study, redact: Callable[[str], str]) -> Study:
    """A code may also stand in the words that participants read."""
    keys: dict[str, Any] = study.model_dump(mode="json")
    for table, names in (
        (keys, ["title"]),
        (keys["consent"], ["text"]),
        (keys["text"], list(keys["text"])),
        *((question, ["prompt"]) for question in keys["questions"]),
    ):
        table.update({name: redact(table[name]) for name in names if table[name]})
    return Study.model_validate(keys)
