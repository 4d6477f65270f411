"""Where each participant stands, and how far a study has come."""

import time
from collections import Counter, defaultdict
from statistics import median
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.quality import FLAGS
from experiment.store.database import db
from experiment.store.enrolment import PLACE_HELD_SECONDS, counts_as_completer
from experiment.store.models import Ending, Run, Source, Version
from experiment.store.quality_metrics import conduct_of, excluded_reason
from experiment.store.runs import Stage, stage_of
from experiment.store.sounds import plan_of

Status = Literal["active", "dropped"] | Ending


class Standing(NamedTuple):
    run: Run
    status: Status
    stage: Stage
    flags: list[str]
    excluded_reason: str

    @property
    def seconds(self) -> float:
        """From consent to the end, or to the last sign of life."""
        return (self.run.ended_at or self.run.seen_at) - self.run.consented_at


def standings(which: ColumnElement[bool]) -> list[Standing]:
    """Of the runs that meet the condition, the latest first."""
    runs = list(db.session.scalars(select(Run).where(which).order_by(Run.id.desc())))
    conduct, held_since = conduct_of(runs, which), time.time() - PLACE_HELD_SECONDS
    return [
        Standing(
            run,
            run.ending or ("active" if run.seen_at > held_since else "dropped"),
            stage_of(run),
            [
                FLAGS[flag]
                for flag in run.version.study.exclusion.flags(conduct[run.id])
                if flag != "unfinished"  # the status says so
            ],
            excluded_reason(run, conduct[run.id]),
        )
        for run in runs
    ]


class Progress:
    """One source's runs in one version of a study."""

    def __init__(self, version: Version, source: Source) -> None:
        self.version = version
        self.everybody = standings(and_(Run.version_id == version.id, Run.source == source))
        # A start that the same person replaced is neither a second person nor a drop-out.
        self.people = [person for person in self.everybody if person.status != "replaced"]
        self.active = self._with("active")
        self.completed = self._with("completed")
        self.screened_out = self._with("screened_out")
        self.dropped = self._with("dropped")
        self.kept = [person for person in self.completed if not person.excluded_reason]
        self.flagged = [person for person in self.people if person.flags]
        self.excluded = [person for person in self.people if person.excluded_reason]

    def _with(self, status: Status) -> list[Standing]:
        return [person for person in self.people if person.status == status]

    def sets(self) -> list[tuple[int, int, int]]:
        """Each transposition set's number, completers who are not excluded, and runs under way."""
        kept = Counter(person.run.transposition_set for person in self.kept)
        active = Counter(person.run.transposition_set for person in self.active)
        numbers = sorted({cell.transposition_set for cell in plan_of(self.version).cells})
        return [(number, kept[number], active[number]) for number in numbers]

    def drop_out(self) -> dict[Stage, int]:
        """For each stage that the study has, how many were last seen there."""
        study, left = self.version.study, Counter(person.stage for person in self.dropped)
        has: dict[Stage, object] = {
            "questions": study.questionnaire,
            "headphones": study.headphones.tests,
            "instructions": True,
            "training": study.training,
            "rating": True,
        }
        return {stage: left[stage] for stage, present in has.items() if present}

    def flags(self) -> list[tuple[str, int]]:
        return Counter(flag for person in self.flagged for flag in person.flags).most_common()

    def seconds_planned(self) -> float:
        return 60 * plan_of(self.version).minutes

    def seconds_taken(self) -> tuple[float, float, float] | None:
        """The completers' shortest, median and longest time."""
        seconds = [person.seconds for person in self.completed]
        return (min(seconds), median(seconds), max(seconds)) if seconds else None


class Tally(NamedTuple):
    started: int = 0
    active: int = 0
    completed: int = 0
    towards_target: int = 0


def tallies() -> dict[tuple[int, Source], Tally]:
    """By version id and source, without reading a single rating."""
    active = and_(Run.ending.is_(None), Run.seen_at > time.time() - PLACE_HELD_SECONDS)
    query = select(
        Run.version_id,
        Run.source,
        func.count().filter(Run.ending.is_distinct_from("replaced")),
        func.count().filter(active),
        func.count().filter(Run.ending == "completed"),
        func.count().filter(counts_as_completer()),
    ).group_by(Run.version_id, Run.source)
    counted = {(row[0], row[1]): Tally(*row[2:]) for row in db.session.execute(query)}
    return defaultdict(Tally, counted)
