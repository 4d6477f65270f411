"""The studies in the instance: their versions, and whether newcomers are let in."""

from sqlalchemy import func, select
from sqlalchemy.orm import aliased

from experiment.errors import InputError
from experiment.store.database import db, writing
from experiment.store.models import Door, Sound, Version


def find_version(name: str, number: int | None = None) -> Version | None:
    """The given version of a study, or else its latest."""
    query = select(Version).filter_by(name=name).order_by(Version.number.desc()).limit(1)
    return db.session.scalar(query if number is None else query.filter_by(number=number))


def latest_versions() -> list[Version]:
    other = aliased(Version)
    latest = select(func.max(other.number)).where(other.name == Version.name).scalar_subquery()
    return list(db.session.scalars(select(Version).filter_by(number=latest).order_by(Version.name)))


def require_version(name: str) -> Version:
    version = find_version(name)
    if version is None:
        names = ", ".join(version.name for version in latest_versions()) or "none"
        raise InputError(f'This instance has no study called "{name}". It has: {names}.')
    return version


def all_versions() -> list[Version]:
    """By name, and each study's latest first."""
    return list(db.session.scalars(select(Version).order_by(Version.name, Version.number.desc())))


def sounds_of(version: Version) -> dict[str, Sound]:
    sounds = db.session.scalars(select(Sound).filter_by(version_id=version.id).order_by(Sound.id))
    return {sound.name: sound for sound in sounds}


def set_door(name: str, door: Door) -> None:
    with writing():
        require_version(name).listing.door = door
