"""Saving a rating exactly once, and committing it before anyone is told so.

A rating is the value of the button that was chosen, whatever the task.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection, Executable, and_, bindparam, or_, select, update

from experiment.store.database import db, writing
from experiment.store.group_commit import together
from experiment.store.models import Run, Sound, Trial, Version
from experiment.store.runs.quality_metrics import apply_rules
from experiment.store.runs.refusal import Refused
from experiment.store.runs.tokens import replaced, token_hash, why_no_run
from experiment.store.studies.versions import once_per_version

Columns = dict[str, Any]


@dataclass(frozen=True)
class Rating:
    """A participant's answer to one trial, with what the page measured."""

    trial: int
    sound: str  # the hash of what was heard
    rating: int
    response_ms: int
    replays: int = 0
    interruptions: int = 0
    focus_losses: int = 0
    waited_ms: int = 0  # in the browser, between the answer and this attempt to send it


_LOCK_RUNS = (
    select(Run.token_sha256, Run.id, Run.version_id, Run.ending, Run.rated, Run.trial_count)
    .add_columns(Run.source, Run.started_at, Run.too_fast)
    .where(Run.token_sha256.in_(bindparam("hashes")))
    .order_by(Run.id)  # all servers lock rows in one order
    .with_for_update()
)
_FILL = update(Trial).where(Trial.run_id == bindparam("run"), Trial.number == bindparam("trial"))
_ADVANCE = update(Run).where(Run.id == bindparam("run"))


def save_rating(token: str, rating: Rating) -> None:
    """Return once the rating is committed, or raise Refused. A repeat changes nothing."""
    if refusal := together(save_ratings, (token, rating)):
        raise refusal


def save_ratings(batch: Sequence[tuple[str, Rating]]) -> list[Refused | None]:
    """Save ratings, each with its run's token, in one commit. Gives each one's refusal or None."""
    hashed = [(token_hash(token), rating) for token, rating in batch]
    refusals: list[Refused | None] = []
    fills, advances = [], {}
    with writing(alone=False) as connection:
        rows = connection.execute(_LOCK_RUNS, {"hashes": [key for key, _ in hashed]}).all()
        runs = {row.token_sha256: row._asdict() for row in rows}
        places = [(runs[key]["id"] if key in runs else 0, rating.trial) for key, rating in hashed]
        trials, now = _trials_at(connection, places), time.time()

        for (token, _), (key, rating), place in zip(batch, hashed, places, strict=True):
            if key not in runs:
                refusals.append(why_no_run(token))
                continue
            run = runs[key]
            refusals.append(_refusal(run, trials.get(place), rating))
            if refusals[-1] or (trial := trials[place])["response"] is not None:
                continue
            trial["response"] = rating.rating  # its repeat may be in this batch too
            run["rated"] += 1
            run["too_fast"] |= _is_too_fast(run, trial, now)
            rated_at = _when_given(run, trial, rating, now)
            fills.append(_filled(run, rating, rated_at))
            advances[key] = _progress(run, rated_at, now)

        if fills:
            connection.execute(_FILL, fills)
            connection.execute(_ADVANCE, list(advances.values()))
        if completed := [advance["run"] for advance in advances.values() if advance["ending"]]:
            apply_rules(Run.id.in_(completed))
    return refusals


def _is_too_fast(run: Columns, trial: Columns, now: float) -> bool:
    """Time is counted from the run's start, so ratings that waited offline may come all at once."""
    elapsed = max(0.0, now - run["started_at"])
    return bool(run["source"] == "participant" and elapsed < trial["earliest_seconds"])


def _when_given(run: Columns, trial: Columns, rating: Rating, now: float) -> float:
    """The browser's clock may have jumped, so the wait is believed only as far as is possible."""
    earliest: float = run["started_at"] + trial["earliest_seconds"]
    return min(now, max(earliest, now - rating.waited_ms / 1000))


def _filled(run: Columns, rating: Rating, rated_at: float) -> Columns:
    return {
        "run": run["id"],
        "trial": rating.trial,
        "response": rating.rating,
        "response_ms": rating.response_ms,
        "replays": rating.replays,
        "interruptions": rating.interruptions,
        "focus_losses": rating.focus_losses,
        "rated_at": rated_at,
    }


def _progress(run: Columns, rated_at: float, now: float) -> Columns:
    complete = run["rated"] == run["trial_count"]
    return {
        "run": run["id"],
        "rated": run["rated"],
        "too_fast": run["too_fast"],
        "seen_at": now,
        "ending": "completed" if complete else None,
        "ended_at": rated_at if complete else None,
    }


def _refusal(run: Columns, trial: Columns | None, rating: Rating) -> Refused | None:
    if run["ending"] == "replaced":
        return replaced()
    if trial is None:
        return Refused("bad_link", "No run with this token has this trial.")
    if trial["sha256"] != rating.sound:
        return Refused("conflict", "That is not this trial's sound.")
    if trial["response"] is not None:
        repeat = trial["response"] == rating.rating
        return None if repeat else Refused("conflict", "This trial has another rating.")
    if rating.rating not in _choices(run["version_id"]):
        return Refused("invalid", "The rating is not one of the study's choices.")
    return None


def _trials_at(
    connection: Connection, places: list[tuple[int, int]]
) -> dict[tuple[int, int], Columns]:
    """By run id and trial number."""
    values = {}
    for index, (run_id, number) in enumerate(places):
        values[f"run{index}"], values[f"trial{index}"] = run_id, number
    rows = connection.execute(_trials_query(len(places)), values).all()
    return {(row.run_id, row.number): row._asdict() for row in rows}


@cache
def _trials_query(count: int) -> Executable:
    # For `(run_id, number) IN (...)`, SQLite would read the whole table.
    places = (
        and_(Trial.run_id == bindparam(f"run{index}"), Trial.number == bindparam(f"trial{index}"))
        for index in range(count)
    )
    sound = select(Sound.sha256).where(Sound.id == Trial.sound_id).scalar_subquery()
    columns = Trial.run_id, Trial.number, Trial.response, Trial.earliest_seconds
    return select(*columns, sound.label("sha256")).where(or_(*places))


@once_per_version
def _choices(version_id: int) -> set[int]:
    return {choice.value for choice in db.session.get_one(Version, version_id).study.choices}
