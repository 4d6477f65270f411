"""From a study file, a built-in's name or an upload to a checked study."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from experiment.audio.bank import load_bank
from experiment.design.keys.fields import NAME_LENGTH
from experiment.design.materials.building import TooLarge
from experiment.design.plan import Plan
from experiment.design.study import MELODY_KEYS, Study
from experiment.errors import InputError
from experiment.study_file.built_in import BUILT_IN, EXAMPLES, SHIPPED, example_text, shipped_keys
from experiment.study_file.inlining import Inliner
from experiment.study_file.messages import Mistake, from_validation, refusal
from experiment.study_file.publishing import STUDY_FILE
from experiment.study_file.size_limits import plan_mistakes, variant_mistakes
from experiment.study_file.sources import Folder, Source, Upload
from experiment.study_file.toml_text import KeyPath, parse_toml
from experiment.study_file.validation import Banks, key_mistakes, sound_mistakes

# With a mistake in one of these, the checks between keys would judge a study that nobody wrote.
_SHAPING_KEYS = {
    *MELODY_KEYS, "based_on", "task", "variations", "positions", "steps", "changes", "variants",
    "transpositions", "all_transpositions", "bank", "subsets", "between", "within",
}  # fmt: skip


@dataclass(frozen=True)
class StudyFile:
    """A study, its own note banks by hash, and what its melodies' files gave cause to warn of."""

    study: Study
    banks: Mapping[str, bytes] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    @cached_property
    def plan(self) -> Plan:
        """The study's stimuli and schedules."""
        return Plan(self.study)

    @cached_property
    def loaded_banks(self) -> Banks:
        """The banks that its stimuli are played on."""
        hashes = self.study.played_banks
        return {bank: load_bank(self.banks[bank] if bank else None) for bank in hashes}


def load_study(name_or_path: str) -> StudyFile:
    """Load a study file, a built-in or an example. Raises InputError with all of its mistakes."""
    if name_or_path in BUILT_IN:
        return _built_in(name_or_path)
    path = Path(name_or_path)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        source = Folder(path.parent)
        return _load(source, source.text(path.name), path.name, shown=name_or_path)
    if name_or_path in EXAMPLES:  # any collection that it names is in the current folder
        return _load(Folder(Path()), example_text(name_or_path), name_or_path, name_or_path)
    nearest = get_close_matches(name_or_path, SHIPPED, n=1)
    raise InputError(
        f'There is no study file or built-in study "{name_or_path}". '
        + (f'Did you mean "{nearest[0]}"?' if nearest else f"Built in: {', '.join(SHIPPED)}.")
    )


def load_upload(files: Mapping[str, bytes]) -> StudyFile:
    """One study file with the files that it names, or a zip of them. Never touches the disk."""
    upload = Upload(files)
    upload.folder, name = posixpath.split(upload.study_file())
    return _load(upload, upload.text(name), name, shown=name)


def read_published(text: str) -> Study:
    """A study as `study_toml` wrote it, for its design alone: its banks are not needed."""
    try:
        return Study.model_validate(parse_toml(text, STUDY_FILE))
    except ValidationError as error:
        raise refusal(STUDY_FILE, text, from_validation(error), {}) from None


def name_from_file(file_name: str) -> str:
    """A study's default name. Letters that it cannot hold become a code, so that names differ.

    >>> name_from_file("Étude 2.toml"), name_from_file("旋律.toml"), name_from_file("実験.toml")
    ('Etude-2', 'study-f0385d', 'study-8d2062')
    """
    stem = unicodedata.normalize("NFKD", Path(file_name).stem)
    plain = "-".join(re.findall(r"[A-Za-z0-9]\w*", stem.encode("ascii", "ignore").decode()))
    loses_letters = any(letter.isalnum() and not letter.isascii() for letter in stem)
    if plain and not loses_letters and len(plain) <= NAME_LENGTH:
        return plain
    code = sha256(stem.encode(errors="backslashreplace")).hexdigest()[:6]
    return f"{plain[: NAME_LENGTH - 7] or 'study'}-{code}"


@cache
def _built_in(name: str) -> StudyFile:
    """The tests hold the built-ins to the rules, which saves doing so at each start."""
    return StudyFile(Study.model_validate(shipped_keys(name) | {"name": name}))


def _load(source: Source, text: str, file_name: str, shown: str) -> StudyFile:
    keys = {"name": name_from_file(file_name)} | parse_toml(text, shown)
    mistakes = []
    if (base := keys.pop("based_on", None)) in SHIPPED:
        keys = shipped_keys(base) | keys
    elif base is not None:
        mistakes.append(Mistake(("based_on",), f"Write one of: {', '.join(SHIPPED)}."))
    inliner = Inliner(source)
    inliner.inline(keys)
    mistakes += inliner.mistakes

    if study := _validated(keys, mistakes):
        study_file = StudyFile(study, inliner.banks, tuple(inliner.warnings))
        if further := _mistakes_between_keys(study_file):
            doubtful = inliner.keyed_by_file.intersection(mistake.path for mistake in further)
            retried = _with_estimated_keys(study_file, doubtful)
            if doubtful and not _mistakes_between_keys(retried):
                study_file, further = retried, []
        if not (mistakes := mistakes + further):
            return study_file
    raise refusal(shown, text, mistakes, inliner.origins)


def _with_estimated_keys(study_file: StudyFile, paths: set[KeyPath]) -> StudyFile:
    """For standards that cannot be varied in their file's key, which may be a program's default."""
    standards, warnings = list(study_file.study.standards), list(study_file.warnings)
    for index, standard in enumerate(standards):
        if ("standards", index) in paths:
            standards[index] = standard.model_copy(update={"key": None, "key_estimated": None})
            warnings.append(
                f"The file of standard {index + 1} says {standard.key}, but a note to change is "
                "outside that scale, so the key was estimated. Give the standard its `key`."
            )
    study = study_file.study.model_copy(update={"standards": tuple(standards)})
    return StudyFile(study, study_file.banks, tuple(warnings))


def _mistakes_between_keys(study_file: StudyFile) -> list[Mistake]:
    """Each stage relies on the one before, so it stops at the first that finds any."""
    study, banks = study_file.study, study_file.loaded_banks
    if mistakes := list(variant_mistakes(study)) or key_mistakes(study, banks):
        return mistakes
    try:
        plan = study_file.plan
    except TooLarge as error:
        return [Mistake((), str(error))]
    return plan_mistakes(plan) or sound_mistakes(plan, banks)


def _validated(keys: dict[str, Any], mistakes: list[Mistake]) -> Study | None:
    """Adds to `mistakes`. Where it can, returns the study without its faulty keys."""
    try:
        study = Study.model_validate(keys)
    except ValidationError as error:
        told = {mistake.path for mistake in mistakes}
        mistakes += [
            mistake for mistake in from_validation(error, keys=keys) if mistake.path not in told
        ]
        study = None
    faulty = {str(mistake.path[0]) for mistake in mistakes if mistake.path}
    if any(get_close_matches(key[:60], _SHAPING_KEYS, cutoff=0.75) for key in faulty):
        return None
    with suppress(ValidationError):
        sound = {key: value for key, value in keys.items() if key not in faulty}
        return study or Study.model_validate({"name": "unnamed"} | sound)
    return None
