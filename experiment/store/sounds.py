"""A study's sounds: hashed when it is installed, and encoded into a disk cache on first use."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from experiment.audio import bank, headphones
from experiment.audio.files import encode, samples_hash
from experiment.audio.mixer import mix
from experiment.design.plan import Plan
from experiment.design.stimuli import passes_check
from experiment.design.study import Study
from experiment.store.database import db
from experiment.store.instance import instance_folder
from experiment.store.models import Bank, Sound, Version
from experiment.study_file.loading import StudyFile

Format = Literal["flac", "wav"]

# Requests for one sound queue behind one of these, so that only the first renders it.
_rendering = [threading.Lock() for _ in range(64)]


class Recipe(NamedTuple):
    seconds: float
    render: Callable[[], NDArray[np.int16]]


def plan_of(version: Version) -> Plan:
    return _plan(version.definition)


@lru_cache(maxsize=32)
def _plan(definition: str) -> Plan:
    return Plan(Study.model_validate_json(definition))


def headphone_sound(test: str, index: int) -> str:
    return f"headphones/{test}/{index}"


def _recipes(study: Study, plan: Plan, notes: bank.Bank) -> dict[str, Recipe]:
    recipes = {
        name: Recipe(score.seconds, partial(mix, score, notes))
        for name, score in plan.scores.items()
    }
    for name in study.headphones.tests:
        test = headphones.TESTS[name]
        for index in range(test.sounds):
            recipe = Recipe(headphones.SECONDS, partial(test.samples, index))
            recipes[headphone_sound(name, index)] = recipe
    return recipes


def describe_sounds(study_file: StudyFile) -> list[dict[str, object]]:
    """The rows of the sounds table for a study."""
    study, plan = study_file.study, Plan(study_file.study)
    lowest, highest = study.scale.lowest, study.scale.highest
    rows: list[dict[str, object]] = []
    for name, recipe in _recipes(study, plan, bank.load_bank(study_file.bank)).items():
        row = {"name": name, "sha256": samples_hash(recipe.render()), "seconds": recipe.seconds}
        stimulus = plan.stimuli.get(name)
        row["columns"] = stimulus.columns() if stimulus else None
        row["passing"] = None
        if stimulus and stimulus.expects:
            ratings = range(lowest, highest + 1)
            row["passing"] = [
                r for r in ratings if passes_check(stimulus.expects, r, lowest, highest)
            ]
        rows.append(row)
    return rows


def playable(version: Version, names: Iterable[str]) -> list[dict[str, object]]:
    """What a page needs to play the named sounds. The names themselves would give trials away."""
    names = list(names)
    rows = db.session.execute(
        select(Sound.name, Sound.sha256, Sound.seconds).where(
            Sound.version_id == version.id, Sound.name.in_(set(names))
        )
    )
    found = {name: {"sound": sha256, "seconds": seconds} for name, sha256, seconds in rows}
    return [found[name] for name in names]


def audio_file(sha256: str, format: Format) -> bytes | None:
    """The sound whose samples have this hash, or None if no study has it."""
    path = instance_folder() / "audio" / f"{sha256}.{format}"
    with _rendering[hash(sha256) % len(_rendering)]:
        with suppress(FileNotFoundError):
            return path.read_bytes()
        sound = db.session.scalar(select(Sound).filter_by(sha256=sha256).limit(1))
        if sound is None:
            return None
        version = sound.version
        recipes = _recipes(version.study, plan_of(version), _stored_bank(version.bank_sha256))
        samples = recipes[sound.name].render()
        if samples_hash(samples) != sha256:
            raise RuntimeError(
                f"{version.name} version {version.number} was mixed by melodylab "
                f"{version.software}, and this release would make it sound different."
            )
        data = encode(samples, format)
        _cache(path, data)
        return data


@lru_cache(maxsize=4)
def _stored_bank(sha256: str | None) -> bank.Bank:
    return bank.load_bank(db.session.get_one(Bank, sha256).data if sha256 else None)


def _cache(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f"{uuid4()}.part")
    try:
        path.parent.mkdir(exist_ok=True)
        with unfinished.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave an empty file under the name
        unfinished.replace(path)
    except OSError:  # a full disk must not stop the sound
        unfinished.unlink(missing_ok=True)
