"""A study written back as TOML: whole for a dataset, or short for editing."""

import re
from collections.abc import Mapping
from typing import Any

import tomli_w

from experiment.design.study import Study, implied_defaults

STUDY_FILE = "study.toml"
BANK_FILE = "study.bank"  # where a study that gives its `bank` as a hash finds it


def study_toml(study: Study) -> str:
    """Every key, fit to publish: the recruiters' codes are left out."""
    keys = study.model_dump(mode="json", exclude_none=True)
    keys["recruitment"] = study.recruitment.public()
    return tomli_w.dumps({"format": study.format, "name": study.name} | keys)


def published_files(study: Study, banks: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files, by name, from which the study loads again. `banks` has its own, by hash."""
    return {STUDY_FILE: study_toml(study).encode()} | bank_files(study, banks)


def bank_files(study: Study, banks: Mapping[str, bytes]) -> dict[str, bytes]:
    """A study's own banks, under the names by which their hashes are looked up."""
    return {
        BANK_FILE if bank == study.bank else level_bank_file(bank): banks[bank]
        for bank in study.bank_hashes
    }


def level_bank_file(bank_hash: str) -> str:
    """Where a study finds a bank that it gives as a hash under [between] or [within]."""
    return f"study-{bank_hash.removeprefix('sha256:')[:12]}.bank"


def short_toml(study: Study) -> str:
    """Only the keys that differ from their defaults, with the recruiters' codes, for editing."""
    full = study.model_dump(mode="json")
    keys = study.model_dump(mode="json", exclude_defaults=True)
    for key, default in implied_defaults(full).items():
        keys[key] = full[key]
        if full[key] == default:
            del keys[key]
    tables = {key: value for key, value in keys.items() if isinstance(value, dict) and value}
    lines = [f"name = {inline_toml(keys.pop('name'))}"]
    lines += [f"{key} = {inline_toml(v)}" for key, v in keys.items() if not isinstance(v, dict)]
    for name, table in tables.items():
        lines += ["", f"[{name}]", *(f"{_key(k)} = {inline_toml(v)}" for k, v in table.items())]
    return "\n".join(lines) + "\n"


def inline_toml(value: Any) -> str:
    """A value as TOML. Unlike tomli_w, it keeps numbers on one line and never opens a [table]."""
    if isinstance(value, dict):
        entries = (f"{_key(key)} = {inline_toml(v)}" for key, v in value.items() if v is not None)
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {inline_toml(item)},\n" for item in value) + "]"
    if isinstance(value, list):
        return f"[{', '.join(map(inline_toml, value))}]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v = ")[:-1]


def _key(key: str) -> str:
    return key if re.fullmatch("[A-Za-z0-9_-]+", key) else inline_toml(key)
