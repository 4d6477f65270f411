"""A study's sounds: hashed when it is installed, and encoded into a disk cache on first use."""

import threading
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from experiment.audio import bank, headphones
from experiment.audio.files import encode, samples_hash
from experiment.audio.mixer import mix
from experiment.design.plan import Plan
from experiment.design.stimuli import passes_check
from experiment.design.study import Study
from experiment.files.writing import atomic_write
from experiment.store.database import db
from experiment.store.instance import instance_folder
from experiment.store.models import Bank, Sound, Version
from experiment.store.studies import once_per_version, sounds_of
from experiment.store.studies import plan_of as plan_of
from experiment.study_file.loading import StudyFile
from experiment.version import __version__

Format = Literal["flac", "wav"]

# Requests for one sound queue behind one of these, so that only the first renders it.
_rendering = [threading.Lock() for _ in range(64)]


class Recipe(NamedTuple):
    seconds: float
    render: Callable[[], NDArray[np.int16]]


def _recipes(study: Study, plan: Plan, notes: bank.Bank) -> dict[str, Recipe]:
    recipes = {
        name: Recipe(score.seconds, partial(mix, score, notes))
        for name, score in plan.scores.items()
    }
    for name in study.headphones.tests:
        for sound in map(headphones.SOUNDS.__getitem__, headphones.TESTS[name].sound_names):
            recipes[sound.name] = Recipe(sound.seconds, sound.render)
    return recipes


def sound_rows(study_file: StudyFile) -> list[dict[str, object]]:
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


def still_plays(version: Version) -> bool:
    """Whether this release mixes exactly the sounds that the version was stored with."""
    if version.software == __version__:
        return True
    sounds = sounds_of(version).values()
    return all(samples_hash(_render(sound)) == sound.sha256 for sound in sounds)


class Playable(NamedTuple):
    """What is needed to schedule and play a stored sound."""

    id: int
    sha256: str
    seconds: float


def sound_index(version: Version) -> dict[str, Playable]:
    """A version's sounds by name."""
    return _sound_index(version.id)


@once_per_version
def _sound_index(version_id: int) -> dict[str, Playable]:
    query = select(Sound.name, Sound.id, Sound.sha256, Sound.seconds)
    rows = db.session.execute(query.filter_by(version_id=version_id))
    return {name: Playable(id, sha256, seconds) for name, id, sha256, seconds in rows}


def playable(version: Version, names: Iterable[str]) -> list[dict[str, object]]:
    """What a page needs to play the named sounds. The names themselves would give trials away."""
    sounds = map(sound_index(version).__getitem__, names)
    return [{"sound": sound.sha256, "seconds": sound.seconds} for sound in sounds]


def audio_file(sha256: str, format: Format) -> bytes | None:
    """The sound whose samples have this hash, or None if no study has it."""
    path = instance_folder() / "audio" / f"{sha256}.{format}"
    with _rendering[hash(sha256) % len(_rendering)]:
        if data := _read_cached(path):
            return data
        sound = db.session.scalar(select(Sound).filter_by(sha256=sha256).limit(1))
        if sound is None:
            return None
        samples, version = _render(sound), sound.version
        if samples_hash(samples) != sha256:
            raise RuntimeError(
                f"{version.name} version {version.number} was mixed by melodylab "
                f"{version.software}, and this release would make it sound different."
            )
        data = encode(samples, format)
        _write_cached(path, data)
        return data


def _render(sound: Sound) -> NDArray[np.int16]:
    if sound.name in headphones.SOUNDS:
        return headphones.SOUNDS[sound.name].render()
    version = sound.version
    return mix(plan_of(version).scores[sound.name], _stored_bank(version.bank_sha256))


@lru_cache(maxsize=4)
def _stored_bank(sha256: str | None) -> bank.Bank:
    return bank.load_bank(db.session.get_one(Bank, sha256).data if sha256 else None)


def _read_cached(path: Path) -> bytes | None:
    """A cached file ends in a checksum, so one that was cut off or damaged is made again."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    data = stored[:-4]
    return data if stored[-4:] == _checksum(data) else None


def _write_cached(path: Path, data: bytes) -> None:
    with suppress(OSError):  # a full disk must not stop the sound
        path.parent.mkdir(exist_ok=True)  # but an instance folder that has gone must stay gone
        with atomic_write(path) as unfinished:
            unfinished.write_bytes(data + _checksum(data))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
