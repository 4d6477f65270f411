"""Saving a rating exactly once, and committing it before anyone is told so."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from flask import current_app
from sqlalchemy import Connection, Executable, and_, bindparam, or_, select, update

from experiment.store.database import db, writing
from experiment.store.enrolment import token_hash
from experiment.store.models import Run, Sound, Trial, Version
from experiment.store.quality_metrics import apply_rules
from experiment.store.refusal import Refused

MAX_BATCH = 64

Columns = dict[str, Any]


@dataclass(frozen=True)
class Rating:
    trial: int
    sound: str  # the hash of what was heard
    rating: int
    response_ms: int
    replays: int = 0
    interruptions: int = 0
    focus_losses: int = 0


_LOCK_RUNS = (
    select(Run.token_sha256, Run.id, Run.version_id, Run.ending, Run.rated, Run.trial_count)
    .where(Run.token_sha256.in_(bindparam("hashes")))
    .order_by(Run.id)  # all servers lock rows in one order
    .with_for_update()
)
_FILL = update(Trial).where(Trial.run_id == bindparam("run"), Trial.number == bindparam("trial"))
_ADVANCE = update(Run).where(Run.id == bindparam("run"))


def save_rating(token: str, rating: Rating) -> None:
    """Returns only once the rating is committed. A repeat changes nothing."""
    if refusal := save_ratings([(token, rating)])[0]:
        raise refusal


def save_ratings(batch: Sequence[tuple[str, Rating]]) -> list[Refused | None]:
    """Up to MAX_BATCH ratings, each with its run's token, in one commit. None means saved."""
    hashed = [(token_hash(token), rating) for token, rating in batch]
    refusals: list[Refused | None] = []
    fills, advances = [], {}
    with writing(alone=False) as connection:
        rows = connection.execute(_LOCK_RUNS, {"hashes": [key for key, _ in hashed]}).all()
        runs = {row.token_sha256: row._asdict() for row in rows}
        places = [(runs[key]["id"] if key in runs else 0, rating.trial) for key, rating in hashed]
        trials, now = _trials_at(connection, places), time.time()

        for (key, rating), place in zip(hashed, places, strict=True):
            refusals.append(_refusal(runs.get(key), trials.get(place), rating))
            if refusals[-1] or trials[place]["rating"] is not None:
                continue
            run = runs[key]
            trials[place]["rating"] = rating.rating  # its repeat may be in this batch too
            run["rated"] += 1
            measured = {name: value for name, value in vars(rating).items() if name != "sound"}
            fills.append(measured | {"run": run["id"], "rated_at": now})
            advances[key] = _progress(run, now)

        if fills:
            connection.execute(_FILL, fills)
            connection.execute(_ADVANCE, list(advances.values()))
        if completed := [advance["run"] for advance in advances.values() if advance["ending"]]:
            apply_rules(Run.id.in_(completed))
    return refusals


def _progress(run: Columns, now: float) -> Columns:
    complete = run["rated"] == run["trial_count"]
    return {
        "run": run["id"],
        "rated": run["rated"],
        "seen_at": now,
        "ending": "completed" if complete else None,
        "ended_at": now if complete else None,
    }


def _refusal(run: Columns | None, trial: Columns | None, rating: Rating) -> Refused | None:
    if run is None or trial is None:
        return Refused("bad_link", "No run with this token has this trial.")
    if trial["sha256"] != rating.sound:
        return Refused("conflict", "That is not this trial's sound.")
    if trial["rating"] is not None:
        repeat = trial["rating"] == rating.rating
        return None if repeat else Refused("conflict", "This trial has another rating.")
    if run["ending"]:
        return Refused("conflict", "This run has ended.")
    if rating.rating not in _scale(run["version_id"]):
        return Refused("invalid", "The rating is not on the study's scale.")
    return None


def _trials_at(
    connection: Connection, places: list[tuple[int, int]]
) -> dict[tuple[int, int], Columns]:
    """By run id and trial number."""
    values = {}
    for index, (run_id, number) in enumerate(places):
        values[f"run{index}"], values[f"trial{index}"] = run_id, number
    rows = connection.execute(_trials_query(len(places)), values).all()
    return {(run, number): {"rating": rating, "sha256": sha} for run, number, rating, sha in rows}


@cache
def _trials_query(count: int) -> Executable:
    # For `(run_id, number) IN (...)`, SQLite would read the whole table.
    places = (
        and_(Trial.run_id == bindparam(f"run{index}"), Trial.number == bindparam(f"trial{index}"))
        for index in range(count)
    )
    sound = select(Sound.sha256).where(Sound.id == Trial.sound_id).scalar_subquery()
    return select(Trial.run_id, Trial.number, Trial.rating, sound).where(or_(*places))


def _scale(version_id: int) -> range:
    known: dict[int, range] = current_app.extensions.setdefault("scales", {})
    if version_id not in known:
        scale = db.session.get_one(Version, version_id).study.scale
        known[version_id] = range(scale.lowest, scale.highest + 1)
    return known[version_id]
