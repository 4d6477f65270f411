"""The commented study file that `melodylab new` writes. Its comments are the keys' descriptions."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any

import tomli_w
from pydantic import BaseModel

from experiment.design.recruitment import Recruitment
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.study_file.loading import StudyFile, name_from_file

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
    "scale": "Tables. A key below a [name] belongs to that table, so add other keys above",
}
# Shown, as comments, for keys that are not set.
EXAMPLES: dict[str, Any] = {
    "standards": [{"notes": "tune.mid", "key": "D minor"}],
    "variants": 12,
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


def write_starter(path: Path, model: StudyFile) -> None:
    """Writes a copy of `model` under the file's name, without its recruiters' codes."""
    if path.suffix.lower() != ".toml":
        raise InputError(f'A study file\'s name ends in .toml. Try "{path}.toml".')
    bank_path = path.with_suffix(".bank")
    study = model.study.model_copy(
        update={
            "name": name_from_file(path.name),
            "recruitment": Recruitment(target=model.study.recruitment.target),
            "bank": bank_path.name if model.bank else None,
        }
    )
    files = {path: starter_text(study).encode()} | ({bank_path: model.bank} if model.bank else {})
    for file in files:
        if file.exists():
            raise InputError(f"{file} exists already. Choose another name, or remove it first.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, data in files.items():
        with file.open("xb") as output:
            output.write(data)


def starter_text(study: Study) -> str:
    declared = list(Study.model_fields)
    start = declared.index("format")
    keys = declared[start:] + declared[:start]
    tables = {key: value for key in keys if isinstance(value := getattr(study, key), BaseModel)}
    lines = [HEADING]
    for key in sorted(keys, key=tables.__contains__):
        if key in SECTIONS:
            lines += ["", f"# ---- {SECTIONS[key]} ----", ""]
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
    if path in EXAMPLES and not is_set:
        yield from (f"# {line}".rstrip() for line in f"{key} = {_toml(EXAMPLES[path])}".split("\n"))
    elif value is not None:
        yield f"{key} = {_toml(value)}"


def _toml(value: Any) -> str:
    """Unlike tomli_w, keeps a list of numbers on one line and never opens a [table]."""
    if isinstance(value, dict):
        entries = (
            f"{key if re.fullmatch('[A-Za-z0-9_]+', key) else _toml(key)} = {_toml(inner)}"
            for key, inner in value.items()
        )
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {_toml(item)},\n" for item in value) + "]"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v = ")[:-1]
