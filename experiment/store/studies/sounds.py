"""A study's sounds: stored as notes when it is installed, and mixed into a cache on first use."""

import threading
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import undefer

from experiment.audio import bank, headphones
from experiment.audio.files import Samples, encode, samples_hash
from experiment.audio.mixer import mix
from experiment.design import sounds as designed
from experiment.design.plan import Plan
from experiment.files.writing import atomic_write
from experiment.store.database import db
from experiment.store.instance import instance_folder
from experiment.store.models import Bank, Sound, Version
from experiment.store.studies.versions import once_per_version
from experiment.version import __version__

Format = Literal["flac", "wav"]
Row = dict[str, Any]

# Requests for one sound queue behind one of these, so that only the first renders it.
_rendering = [threading.Lock() for _ in range(64)]


class Playable(NamedTuple):
    """What is needed to schedule and play a stored sound."""

    id: int
    sha256: str
    seconds: float
    melodies: list[list[float]]


def sound_rows(plan: Plan, banks: Mapping[str, bytes]) -> list[Row]:
    """The rows of the sounds table for a study. Each sound is mixed once, for its hash."""
    loaded = {name: bank.load_bank(banks[name] if name else None) for name in (None, *banks)}
    rows = []
    for name, sound in designed.make_sounds(plan).items():
        stimulus = plan.stimuli.get(name)
        rows.append(
            {
                "name": name,
                "sha256": samples_hash(mix(sound.score, loaded[sound.bank])),
                "seconds": sound.seconds,
                "score": sound.to_json(),
                "melodies": sound.spans,
                "passing": stimulus.correct if stimulus else None,
            }
        )
    for test in dict.fromkeys(plan.study.headphones.tests):
        for name in headphones.TESTS[test].sound_names:
            tones = headphones.SOUNDS[name]
            row = {"name": name, "sha256": samples_hash(tones.render()), "seconds": tones.seconds}
            rows.append(dict.fromkeys(rows[0]) | row)
    return rows


def still_plays(version: Version) -> bool:
    """Whether this release mixes exactly the sounds that the version was stored with."""
    if version.software == __version__:
        return True
    query = select(Sound).filter_by(version_id=version.id).options(undefer(Sound.score))
    return all(samples_hash(_render(sound)) == sound.sha256 for sound in db.session.scalars(query))


def banks_of(version: Version) -> dict[str, bytes]:
    """The version's own note banks, by the names that its study gives them."""
    return {name: _bank_data(name) for name in version.study.bank_hashes}


def sound_index(version: Version) -> dict[str, Playable]:
    """A version's sounds by name."""
    return _sound_index(version.id)


@once_per_version
def _sound_index(version_id: int) -> dict[str, Playable]:
    query = select(Sound.name, Sound.id, Sound.sha256, Sound.seconds, Sound.melodies)
    rows = db.session.execute(query.filter_by(version_id=version_id))
    return {row.name: Playable(row.id, row.sha256, row.seconds, row.melodies or []) for row in rows}


def playable(version: Version, names: Iterable[str]) -> list[dict[str, object]]:
    """What a page needs to play the named sounds. The names themselves would give trials away."""
    sounds = map(sound_index(version).__getitem__, names)
    return [{"sound": s.sha256, "seconds": s.seconds, "melodies": s.melodies} for s in sounds]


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


def _render(sound: Sound) -> Samples:
    if sound.score is None:
        return headphones.SOUNDS[sound.name].render()
    stored = designed.Sound.from_json(sound.score)
    return mix(stored.score, _stored_bank(stored.bank))


@lru_cache(maxsize=4)
def _stored_bank(name: str | None) -> bank.Bank:
    return bank.load_bank(_bank_data(name) if name else None)


def _bank_data(name: str) -> bytes:
    return db.session.get_one(Bank, name.removeprefix("sha256:")).data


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
        path.parent.mkdir(exist_ok=True)  # fails if the instance has gone, which must stay gone
        with atomic_write(path) as unfinished:
            unfinished.write_bytes(data + _checksum(data))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
