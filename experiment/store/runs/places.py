"""A study's places: who holds one, and whether one is free. They are counted over all versions."""

import time

from sqlalchemy import ColumnElement, and_, func, or_, select

from experiment.design.participation.recruitment import Recruitment
from experiment.store.database import db
from experiment.store.models import Run, Version
from experiment.store.runs.refusal import NotAdmitting
from experiment.store.studies.versions import require_version

PLACE_HELD_SECONDS = 30 * 60  # how long an idle run keeps its place


def under_way() -> ColumnElement[bool]:
    """The condition on Run for one that has not ended and was seen lately."""
    return and_(Run.ending.is_(None), Run.seen_at > _held_since())


def _held_since() -> float:
    return time.time() - PLACE_HELD_SECONDS


def counts_as_completer() -> ColumnElement[bool]:
    """The condition on Run for one that is completed and not excluded."""
    excluded = func.coalesce(Run.excluded, Run.excluded_by_rules)
    return and_(Run.ending == "completed", excluded.is_(False))


def holds_a_place() -> ColumnElement[bool]:
    """The condition on Run for one that counts against the target."""
    return or_(counts_as_completer(), and_(under_way(), Run.too_fast.is_(False)))


def participants_of(name: str) -> ColumnElement[bool]:
    """The condition on Run for a study's real participants, in any of its versions."""
    versions = select(Version.id).filter_by(name=name)
    return and_(Run.version_id.in_(versions), Run.source == "participant")


def count_runs(*conditions: ColumnElement[bool]) -> int:
    """The number of runs that meet all the conditions."""
    return db.session.scalars(select(func.count()).select_from(Run).where(*conditions)).one()


def participant_runs() -> int:
    """How many runs the whole instance holds, apart from pilots and simulations."""
    return count_runs(Run.source == "participant")


def completers(name: str) -> int:
    """How many participants count towards a study's target."""
    return count_runs(participants_of(name), counts_as_completer())


def why_not_admitting(
    version: Version, via: str = "link", *, public: bool = False
) -> NotAdmitting | None:
    """Why a newcomer to this version's study would be turned away, or None if they are let in.

    `public` says that the newcomer reached the server at a public address.
    """
    is_current = version.number == version.listing.current
    current = version if is_current else require_version(version.name)
    if current.listing.status != "open":
        return current.listing.status
    if public and current.study.consent_is_template:
        return "pilots_only"
    return "full" if is_full(version.name, current.study.recruitment, via) else None


def is_full(name: str, recruitment: Recruitment, via: str = "link") -> bool:
    """Whether the study has no place left under these targets, in all or in any of its groups."""
    if via == "prolific" and recruitment.prolific_code:
        return False  # Prolific sends as many people as the lab pays it for
    if _reached(recruitment.target, via, participants_of(name)):
        return True
    return bool(recruitment.groups) and all(
        _reached(group.target, via, participants_of(name), Run.group == group_name)
        for group_name, group in recruitment.groups.items()
    )


def group_is_full(run: Run) -> bool:
    """Whether other participants hold all the places in the run's group."""
    if run.group is None or run.source != "participant":
        return False
    name = run.version.name
    group = require_version(name).study.recruitment.groups.get(run.group)
    others = participants_of(name), Run.group == run.group, Run.id != run.id
    return group is not None and _reached(group.target, run.via, *others)


def why_turned_away(run: Run) -> NotAdmitting | None:
    """A run that lost its place by idling before its start needs a free place to go on.

    One that has started may always finish, as its ratings may be waiting in an offline browser.
    """
    if run.source != "participant" or run.ending or run.trial_count is not None:
        return None
    if run.seen_at > _held_since():
        return None
    return why_not_admitting(run.version, run.via) or ("full" if group_is_full(run) else None)


def _reached(target: int | None, via: str, *among: ColumnElement[bool]) -> bool:
    # Prolific replaces a returned submission at once, while its run here still looks under way.
    taken = counts_as_completer() if via == "prolific" else holds_a_place()
    return target is not None and count_runs(taken, *among) >= target
