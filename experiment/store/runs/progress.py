"""Where each participant stands, and how far a study has come."""

from collections import Counter, defaultdict
from statistics import median
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.participation.quality import FLAGS
from experiment.store.database import db
from experiment.store.models import Ending, Run, Source, Version
from experiment.store.runs.places import counts_as_completer, under_way
from experiment.store.runs.quality_metrics import excluded_reason, is_excluded, metrics_of
from experiment.store.runs.stages import Stage, stage_of
from experiment.store.studies.versions import plan_of

Status = Literal["active", "dropped"] | Ending


class Standing(NamedTuple):
    """A run with its status, its quality flags, and whether it is excluded."""

    run: Run
    status: Status
    stage: Stage
    flags: list[str]
    excluded: bool
    excluded_reason: str

    @property
    def seconds(self) -> float:
        """From consent to the end, or to the last sign of life."""
        return (self.run.ended_at or self.run.seen_at) - self.run.consented_at


def standings(which: ColumnElement[bool]) -> list[Standing]:
    """The standing of each run that meets the condition, the latest first."""
    runs = list(db.session.scalars(select(Run).where(which).order_by(Run.id.desc())))
    metrics = metrics_of(runs, which)
    active = set(db.session.scalars(select(Run.id).where(which, under_way())))
    return [
        Standing(
            run,
            run.ending or ("active" if run.id in active else "dropped"),
            stage_of(run),
            [
                FLAGS[flag]
                for flag in run.version.study.exclusion.flags(metrics[run.id])
                if flag != "unfinished"  # the status says so
            ],
            is_excluded(run, metrics[run.id]),
            excluded_reason(run, metrics[run.id]),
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
        self.kept = [person for person in self.completed if not person.excluded]
        self.flagged = [person for person in self.people if person.flags]
        self.excluded = [person for person in self.people if person.excluded]

    def _with(self, status: Status) -> list[Standing]:
        return [person for person in self.people if person.status == status]

    def levels(self) -> dict[str, list[tuple[Any, int, int]]]:
        """For each factor, each level with its completers who are kept and its runs under way."""
        counts = {}
        for factor, levels in plan_of(self.version).factors.items():
            kept = Counter(person.run.assignment.get(factor) for person in self.kept)
            active = Counter(person.run.assignment.get(factor) for person in self.active)
            counts[factor] = [(level, kept[level], active[level]) for level in levels]
        return counts

    def groups(self) -> list[tuple[str, int, int, int | None]]:
        """Each group with its completers who are kept, its runs under way, and its target."""
        kept = Counter(person.run.group for person in self.kept)
        active = Counter(person.run.group for person in self.active)
        groups = self.version.study.recruitment.groups
        return [(name, kept[name], active[name], group.target) for name, group in groups.items()]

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
        """Each flag that was raised, with its number of people, the commonest first."""
        return Counter(flag for person in self.flagged for flag in person.flags).most_common()

    def seconds_planned(self) -> float:
        """How long a run is expected to take."""
        return 60 * plan_of(self.version).minutes

    def seconds_taken(self) -> tuple[float, float, float] | None:
        """The completers' shortest, median and longest time."""
        seconds = [person.seconds for person in self.completed]
        return (min(seconds), median(seconds), max(seconds)) if seconds else None


class Tally(NamedTuple):
    """Counts of runs. `towards_target` is the completers who are not excluded."""

    started: int = 0
    active: int = 0
    completed: int = 0
    towards_target: int = 0


def tallies() -> dict[tuple[int, Source], Tally]:
    """The counts by version id and source, without reading a single rating."""
    query = select(
        Run.version_id,
        Run.source,
        func.count().filter(Run.ending.is_distinct_from("replaced")),
        func.count().filter(under_way()),
        func.count().filter(Run.ending == "completed"),
        func.count().filter(counts_as_completer()),
    ).group_by(Run.version_id, Run.source)
    counted = {(row[0], row[1]): Tally(*row[2:]) for row in db.session.execute(query)}
    return defaultdict(Tally, counted)
