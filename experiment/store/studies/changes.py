"""What a new study file would change in a running study, and whom each change affects."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

from sqlalchemy import and_, select

from experiment.design.participation.recruitment import SECRETS
from experiment.design.study import Study
from experiment.store.database import db
from experiment.store.models import Run, Version
from experiment.store.runs.places import completers, count_runs, is_full, participants_of, under_way
from experiment.store.runs.quality_metrics import metrics_of
from experiment.words import counted, listed

Change = Literal["added", "none", "wording", "replaced", "new_version", "earlier_version", "kept"]

REMOVED = "[removed]"  # what an exported study has where one of its texts held a code

_MESSAGES: dict[Change, str] = {
    "added": "The study was added.",
    "none": "The study is unchanged.",
    "wording": "Its settings were updated; it is still version {number}.",
    "replaced": "The earlier design had no runs, so this one replaced it as version {number}.",
    "new_version": "Its design, sound or questions changed, so newcomers get version {number}. "
    "Those under way finish the version that they began.",
    "earlier_version": "This is the design of version {number}, so newcomers get that version "
    "again. Those under way finish the version that they began.",
    "kept": "This file was not used, because it would undo changes to the stored study. "
    "Edit the study on the dashboard, or upload the file there to replace it.",
}


class Difference(NamedTuple):
    """One key that differs, as text for the experimenter. `affects` is a sentence."""

    key: str
    old: str
    new: str
    affects: str


class Preview(NamedTuple):
    """What installing a study does. `number` is the version that newcomers get afterwards."""

    number: int
    change: Change
    differences: tuple[Difference, ...] = ()
    reopens: bool = False  # the study was full, and will admit people again
    notes: tuple[str, ...] = ()  # sentences about the study as a whole

    @property
    def message(self) -> str:
        """What has happened, once the study is installed."""
        return _MESSAGES[self.change].format(number=self.number)


def with_stored_secrets(study: Study, stored: Study) -> Study:
    """The study with its stored codes, if it names none itself, as an exported study does not."""
    secrets = stored.recruitment.secrets()
    if not secrets or any(getattr(study.recruitment, key) is not None for key in SECRETS):
        return study
    keys = _unredacted(study.model_dump(mode="json"), stored.model_dump(mode="json"))
    keys["recruitment"] |= secrets
    return Study.model_validate(keys)


def _unredacted(new: Any, stored: Any) -> Any:
    if isinstance(new, dict) and isinstance(stored, dict):
        return {key: _unredacted(value, stored.get(key)) for key, value in new.items()}
    if isinstance(new, list) and isinstance(stored, list) and len(new) == len(stored):
        return list(map(_unredacted, new, stored))
    if isinstance(new, str) and isinstance(stored, str) and REMOVED in new:
        pattern = r"\S+".join(map(re.escape, new.split(REMOVED)))
        return stored if re.fullmatch(pattern, stored) else new
    return new


def describe(
    current: Version, study: Study, updated: Version | None, number: int, change: Change
) -> Preview:
    """The preview of putting `study` in place of the current version.

    `updated` is the stored version that has the same design, and so takes the new settings.
    """
    old, name = current.study, current.name
    running = count_runs(participants_of(name), Run.version_id == current.id, under_way())
    people = counted(running, "participant")
    if updated is current:
        others = f"Newcomers, and those under way ({people})."
    else:
        others = f"Newcomers only. Those under way ({people}) finish version {current.number}."
    exclusion = _effect_of_rules(updated, study)

    def affects(key: str) -> str:
        if key.startswith("exclusion"):
            return exclusion
        if key.startswith("consent"):
            return "Newcomers only. Everybody else keeps the form that they agreed to."
        if key.startswith("recruitment") and key.endswith("target"):
            return f"Newcomers. The study has {counted(completers(name), 'completer')} so far."
        if key.removeprefix("recruitment.") in SECRETS:
            return "Everybody who finishes, or opens their private link again, from now on."
        return others

    found = tuple(
        Difference(key, _shown(key, was, "a code"), _shown(key, now, "a new code"), affects(key))
        for key, was, now in _differing(
            "", old.model_dump(mode="json"), study.model_dump(mode="json")
        )
    )
    was_full, stays_full = is_full(name, old.recruitment), is_full(name, study.recruitment)
    notes = []
    if updated and updated is not current and updated.study.exclusion != study.exclusion:
        notes.append(f"The exclusion rules of version {updated.number} change. {exclusion}")
    if was_full and not stays_full:
        notes.append("The study is full, and with this target it admits people again.")
    elif stays_full and found:
        notes.append("The study is full, as all its versions share one target. Raise it for more.")
    return Preview(number, change, found, was_full and not stays_full, tuple(notes))


def _differing(key: str, old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    """Each value that differs, under a key such as `exclusion.on` or `standards[2].notes`."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differing(f"{key}.{name}".lstrip("."), old.get(name), new.get(name))
    elif _are_tables(old) and _are_tables(new):
        for number, entries in enumerate(zip_longest(old, new), start=1):
            yield from _differing(f"{key}[{number}]", *entries)
    else:
        yield key, old, new


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _shown(key: str, value: Any, secret: str) -> str:
    """Codes are not shown, because a preview may be printed to a log."""
    if key.removeprefix("recruitment.") in SECRETS:
        return f"({secret})" if value else "(not set)"
    if value is None:
        return "(not set)"
    return value if value and isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _effect_of_rules(version: Version | None, study: Study) -> str:
    if version is None:
        return "Newcomers only. Earlier versions keep their rules."
    judged = and_(Run.version_id == version.id, Run.source == "participant", Run.excluded.is_(None))
    judged = and_(judged, Run.ending.is_distinct_from("replaced"))
    runs = list(db.session.scalars(select(Run).where(judged).order_by(Run.id)))
    metrics = metrics_of(runs, judged)
    changed: dict[bool, list[str]] = {True: [], False: []}
    for run in runs:
        excluded = bool(study.exclusion.reason(metrics[run.id]))
        if excluded != bool(version.study.exclusion.reason(metrics[run.id])):
            changed[excluded].append(run.participant)
    return (
        f"Everybody in version {version.number}, including those who have finished. "
        f"It excludes {_who(changed[True])}, and takes back {_who(changed[False])}."
    )


def _who(participants: list[str]) -> str:
    if not participants:
        return "nobody"
    named = participants[:10] + ["others"] * (len(participants) > 10)
    return f"{counted(len(participants), 'participant')} ({listed(named)})"
