"""From a study file, a built-in's name or an upload to a checked Study, and back to TOML."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w
from pydantic import ValidationError

from experiment.audio.bank import load_bank
from experiment.design.fields import NAME_LENGTH
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.study_file.inlining import BANK_FILE, Inliner
from experiment.study_file.rules import find_mistakes
from experiment.study_file.sources import Folder, Source, Upload
from experiment.study_file.toml_text import parse_toml
from experiment.study_file.validation import Mistake, from_validation, refusal

__all__ = [
    "BANK_FILE", "BUILT_IN", "StudyFile", "load_study", "load_upload", "read_published",
    "study_toml",
]  # fmt: skip

BUILT_IN: tuple[str, ...] = ("replication", "replication-blocked", "evaluation", "demo")
BUILT_IN_FOLDER = Path(__file__).with_name("studies")
# With a mistake in one of these, the checks between keys would judge a study that nobody wrote.
_SHAPING_KEYS = {
    "based_on", "standards", "pairs", "positions", "steps", "changes", "variants",
    "transpositions", "all_transpositions", "bank", "subsets",
}  # fmt: skip


class StudyFile(NamedTuple):
    study: Study
    bank: bytes | None


def load_study(name_or_path: str) -> StudyFile:
    if name_or_path in BUILT_IN:
        return _built_in(name_or_path)
    path = Path(name_or_path)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        nearest = get_close_matches(name_or_path, BUILT_IN, n=1)
        raise InputError(
            f'There is no study file or built-in study "{name_or_path}". '
            + (f'Did you mean "{nearest[0]}"?' if nearest else f"Built in: {', '.join(BUILT_IN)}.")
        )
    return _load(Folder(path.parent), path.name, shown=name_or_path)


def load_upload(files: Mapping[str, bytes]) -> StudyFile:
    """One study file with the files that it names, or a zip of them. Never touches the disk."""
    upload = Upload(files)
    upload.folder, name = posixpath.split(upload.study_file())
    return _load(upload, name, shown=name)


def read_published(text: str) -> Study:
    """A study as `study_toml` wrote it, for its design alone: its bank is not needed."""
    try:
        return Study.model_validate(parse_toml(text, "study.toml"))
    except ValidationError as error:
        raise refusal("study.toml", text, from_validation(error), {}) from None


def study_toml(study: Study) -> str:
    """Every key, fit to publish: of `recruitment`, only the target is kept.

    A study with a bank of its own loads again when that bank lies beside it as BANK_FILE.
    """
    keys = study.model_dump(mode="json", exclude_none=True)
    keys["recruitment"] = study.recruitment.model_dump(include={"target"}, exclude_none=True)
    return tomli_w.dumps({"format": study.format, "name": study.name} | keys)


def name_from_file(file_name: str) -> str:
    plain = unicodedata.normalize("NFKD", Path(file_name).stem).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[A-Za-z0-9]\w*", plain))[:NAME_LENGTH] or "study"


@cache
def _built_in(name: str) -> StudyFile:
    """The tests hold the built-ins to the rules, which saves doing so at each start."""
    return StudyFile(Study.model_validate(_built_in_keys(name) | {"name": name}), None)


def _built_in_keys(name: str) -> dict[str, Any]:
    keys = parse_toml((BUILT_IN_FOLDER / f"{name}.toml").read_text(encoding="utf-8"), name)
    return _built_in_keys(keys.pop("based_on")) | keys if "based_on" in keys else keys


def _load(source: Source, file_name: str, shown: str) -> StudyFile:
    text = source.text(file_name)
    keys = {"name": name_from_file(file_name)} | parse_toml(text, shown)
    inliner = Inliner(source)
    inliner.inline(keys)
    mistakes = inliner.mistakes
    if (base := keys.pop("based_on", None)) in BUILT_IN:
        keys = _built_in_keys(base) | keys
    elif base is not None:
        mistakes.append(Mistake(("based_on",), f"Write one of: {', '.join(BUILT_IN)}."))

    study = _validated(keys, mistakes)
    if study is not None:
        try:
            bank = load_bank(inliner.bank)
        except InputError as error:
            mistakes.append(Mistake(("bank",), str(error)))
        else:
            mistakes += find_mistakes(study, bank)
    if mistakes or study is None:
        raise refusal(shown, text, mistakes, inliner.origins)
    return StudyFile(study, inliner.bank)


def _validated(keys: dict[str, Any], mistakes: list[Mistake]) -> Study | None:
    """Adds to `mistakes`. Where it can, returns the study without its faulty keys."""
    try:
        study = Study.model_validate(keys)
    except ValidationError as error:
        told = {mistake.path for mistake in mistakes}
        mistakes += [mistake for mistake in from_validation(error) if mistake.path not in told]
        study = None
    faulty = {str(mistake.path[0]) for mistake in mistakes if mistake.path}
    if any(get_close_matches(key[:60], _SHAPING_KEYS, cutoff=0.75) for key in faulty):
        return None
    with suppress(ValidationError):
        sound = {key: value for key, value in keys.items() if key not in faulty}
        return study or Study.model_validate({"name": "unnamed"} | sound)
    return None
