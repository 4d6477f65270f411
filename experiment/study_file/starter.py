"""The commented study file that `melodylab new` writes. Its comments are the keys' descriptions."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any

from pydantic import BaseModel

from experiment.design.participation.recruitment import Recruitment
from experiment.design.study import Study, implied_defaults
from experiment.design.tasks import TASKS
from experiment.errors import InputError
from experiment.files.writing import FileKind
from experiment.study_file.built_in import EXAMPLES, example_text
from experiment.study_file.loading import StudyFile, load_study, name_from_file
from experiment.study_file.publishing import BANK_FILE, bank_files, inline_toml

HEADING = """\
# A melodylab study. The defaults are the experiment of Vempala and Russo (2012).
# Edit it, then run `melodylab check` and `melodylab serve` on it.
# A line that starts with # does nothing: remove the # from an example to use it.
#
# Notes are written like "G4 Eb4 C4:1 r:1". C4 is middle C and r is a rest. A note lasts an
# eighth, unless a colon gives its length in quarter notes.
"""
# Sections by their first key. Keys follow in the order in which Study declares them.
SECTIONS = {
    "standards": "Stimuli",
    "tempo": "Sound",
    "training": "Procedure",
    "title": "What participants read and answer",
}
TABLES_HEADING = "Tables. A key below a [name] belongs to that table, so add other keys above"
_NEW_FILE = FileKind("a file that may be replaced", lambda file: False)
# Shown, as comments, for keys that are not set.
SAMPLE_VALUES: dict[str, Any] = {
    "standards": [{"notes": "tune.mid", "key": "D minor"}],
    "variations": ["step", {"kind": "rhythm", "changes": [1]}],
    "variants": 12,
    "melodies": ["C4 D4 E4 C4", "C4 E4 G4:1", "G4 F4 D4 C4"],
    "gap": 1.5,
    "order": "balanced",
    "between": {"tempo": [100, 140]},
    "within": {"clicks": ["XxXxXxXx", ""]},
    "moderators": ["music_training"],
    "sets": [[4, -3], [-3, 4]],
    "pairs": [{"standard": "C4 D4 E4 C4", "comparison": "C4 E4 G4:1"}],
    "metre": "4/4",
    "clicks": "XxXxXxXx",
    "bank": "flute.bank",
    "practice_pairs": [{"standard": "C4 D4 E4 C4", "comparison": "C4 D4 F4 C4"}],
    "title": "How similar are these melodies?",
    "text": {"least_similar": "Very different", "most_similar": "Very alike"},
    "questions": [
        {"name": "singer", "kind": "choice", "prompt": "Do you sing?", "choices": ["Yes", "No"]},
        {"name": "instrument", "kind": "text", "prompt": "Which instrument do you play best?"},
    ],
    "scale.labels": {"3": "In between"},
    "consent.text": "Who runs the study, what it involves, and how to withdraw.\n\nAnd so on.\n",
    "headphones.tests": ["antiphase", "huggins"],
    "recruitment.target": 24,
    "recruitment.completion_code": "YOUR-CODE",
    "recruitment.prolific_code": "YOUR-CODE",
    "recruitment.prolific_no_consent_code": "YOUR-CODE",
    "recruitment.prolific_screened_out_code": "YOUR-CODE",
    "recruitment.sona_url": "",
    "exclusion.on": ["one_rating", "fast_answers"],
}


def write_starter(path: Path, model: str) -> None:
    """Write a study file to edit, which starts from a built-in, an example or another file.

    An example is copied as it is. Otherwise every key is listed, without the recruiters' codes.
    """
    if path.suffix.lower() != ".toml":
        raise InputError(f'A study file\'s name ends in .toml. Try "{path}.toml".')
    if model in EXAMPLES:
        files = {path: example_text(model).encode()}
    else:
        files = _copy(load_study(model), path)
    for file, data in files.items():
        # A bank that is already there, with the same bytes, is the one that is wanted.
        if file.exists() and (file == path or not file.is_file() or file.read_bytes() != data):
            raise InputError(f"{file} exists already. Choose another name, or remove it first.")
    for file, data in reversed(files.items()):  # so that the study file never lacks a bank
        if not file.exists():
            _NEW_FILE.write(file, data)


def _copy(model: StudyFile, path: Path) -> dict[Path, bytes]:
    study, bank = model.study, path.with_suffix(".bank")
    banks = {
        bank if name == BANK_FILE else path.with_name(name): data
        for name, data in bank_files(study, model.banks).items()
    }
    keys = {
        "name": name_from_file(path.name),
        "recruitment": Recruitment.model_validate(study.recruitment.public()),
        "bank": bank.name if study.bank else None,
    }
    return {path: starter_text(study.model_copy(update=keys)).encode()} | banks


def starter_text(study: Study) -> str:
    """Every key of a study that its task uses, each below its description."""
    declared = list(Study.model_fields)
    start = declared.index("format")
    of_tasks = {key for task in TASKS.values() for key in task.keys}
    unused = of_tasks - set(study.paradigm.keys)
    keys = [key for key in declared[start:] + declared[:start] if key not in unused]
    tables = {key: value for key in keys if isinstance(value := getattr(study, key), BaseModel)}
    lines = [HEADING]
    for key in sorted(keys, key=tables.__contains__):
        if heading := TABLES_HEADING if key == next(iter(tables)) else SECTIONS.get(key):
            lines += ["", f"# ---- {heading} ----", ""]
        if key in tables:
            lines += [f"[{key}]"]
            for inner in type(tables[key]).model_fields:
                lines += _entry(tables[key], inner, f"{key}.{inner}")
        else:
            lines += _entry(study, key, key)
        lines.append("")
    return "\n".join(lines)


def _entry(table: BaseModel, key: str, path: str) -> Iterator[str]:
    yield from (f"# {line}" for line in wrap(type(table).model_fields[key].description or "", 98))
    is_set = getattr(table, key) != type(table).model_fields[key].default
    value = table.model_dump(mode="json", include={key}, exclude_defaults=is_set)[key]
    if path == "order":  # its default follows `task`, which the reader may go on to change
        is_set = value != implied_defaults(dict(table)).get(key, "fixed")
    if path in SAMPLE_VALUES and not is_set:
        yield from (
            f"# {line}".rstrip()
            for line in f"{key} = {inline_toml(SAMPLE_VALUES[path])}".split("\n")
        )
    elif value is not None:
        yield f"{key} = {inline_toml(value)}"
