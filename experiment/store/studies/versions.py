"""The studies in the instance: their versions, and whether newcomers are let in."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from flask import current_app
from sqlalchemy import delete, exists, select

from experiment.design.plan import Plan
from experiment.errors import InputError
from experiment.store.database import db, writing
from experiment.store.models import Listing, Run, StudyStatus, Version

T = TypeVar("T")


def find_version(name: str, number: int | None = None) -> Version | None:
    """The given version of a study, or else the one that newcomers get."""
    wanted = Listing.current if number is None else number
    query = select(Version).join(Listing).where(Version.name == name, Version.number == wanted)
    return db.session.scalar(query)


def require_version(name: str) -> Version:
    """The version that newcomers get. Raises InputError if there is no such study."""
    version = find_version(name)
    if version is None:
        names = ", ".join(version.name for version in current_versions()) or "none"
        raise InputError(f'This instance has no study called "{name}". It has: {names}.')
    return version


def current_versions() -> list[Version]:
    """For each study by name, the version that newcomers get."""
    query = select(Version).join(Listing).where(Version.number == Listing.current)
    return list(db.session.scalars(query.order_by(Version.name)))


def all_versions() -> list[Version]:
    """By name. Each study's current version comes first, and then the others from the newest."""
    order = Version.name, Version.number != Listing.current, Version.number.desc()
    return list(db.session.scalars(select(Version).join(Listing).order_by(*order)))


def plan_of(version: Version) -> Plan:
    """The version's stimuli, factors and schedules, as they were stored."""
    plans: dict[int, Plan] = current_app.extensions.setdefault("plans", {})
    plan = plans.get(version.id)
    if plan is None or plan.study is not version.study:  # its settings or labels have changed
        plan = plans[version.id] = Plan.from_json(version.study, version.plan)
    return plan


def once_per_version(function: Callable[[int], T]) -> Callable[[int], T]:
    """Cache a function of a version's id, for what never changes within a version."""

    @wraps(function)
    def cached(version_id: int) -> T:
        known: dict[int, T] = current_app.extensions.setdefault(function.__qualname__, {})
        if version_id not in known:
            known[version_id] = function(version_id)
        return known[version_id]

    return cached


def set_status(name: str, status: StudyStatus) -> None:
    """Open, pause or close a study to newcomers. Those who are under way can finish."""
    with writing():
        require_version(name).listing.status = status


def delete_study(name: str) -> None:
    """Remove a study with its pilots and simulations. Raises InputError if it has participants."""
    with writing():
        require_version(name)
        its_runs = Run.version_id.in_(select(Version.id).filter_by(name=name))
        if db.session.scalar(select(exists().where(its_runs, Run.source == "participant"))):
            raise InputError(f"{name} has participants, so it cannot be deleted. Close it instead.")
        db.session.execute(delete(Run).where(its_runs))
        db.session.execute(delete(Version).filter_by(name=name))
        db.session.execute(delete(Listing).filter_by(name=name))
