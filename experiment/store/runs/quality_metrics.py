"""How each participant answered, and whether that excludes them."""

from collections import Counter

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.participation.quality import FAST_MS, QualityMetrics
from experiment.store.database import db
from experiment.store.models import Run, Sound, Trial


def metrics_of(runs: list[Run], which: ColumnElement[bool]) -> dict[int, QualityMetrics]:
    """How each run was answered, by its id. `which` is the condition on Run that chose `runs`."""
    rated = and_(Trial.run_id.in_(select(Run.id).where(which)), Trial.response.is_not(None))
    main = db.session.execute(
        select(
            Trial.run_id,
            func.count(),
            func.min(Trial.response) < func.max(Trial.response),
            func.count().filter(Trial.response_ms < FAST_MS),
        )
        .where(rated, Trial.type == "main")
        .group_by(Trial.run_id)
    )
    patterns = {run_id: (count, bool(varied), fast) for run_id, count, varied, fast in main}
    checks = db.session.execute(
        select(Trial.run_id, Trial.response, Sound.passing)
        .join(Sound)
        .where(rated, Trial.type == "check")
    )
    failed = Counter(run_id for run_id, given, passing in checks if given not in (passing or ()))
    return {
        run.id: QualityMetrics(
            run.ending == "completed",
            *patterns.get(run.id, (0, False, 0)),
            failed[run.id],
            run.headphones_passed is False,
            run.too_fast,
        )
        for run in runs
    }


def apply_rules(which: ColumnElement[bool]) -> None:
    """Notes which of these runs are completed but excluded, as they leave their places free."""
    which = and_(which, Run.ending == "completed")
    runs = list(db.session.scalars(select(Run).where(which)))
    metrics = metrics_of(runs, which)
    for run in runs:
        run.excluded_by_rules = bool(run.version.study.exclusion.reason(metrics[run.id]))


def is_excluded(run: Run, metrics: QualityMetrics) -> bool:
    """Whether the run is left out of analyses. The experimenter's decision overrules the rules."""
    if run.excluded is None:
        return bool(run.version.study.exclusion.reason(metrics))
    return run.excluded


def excluded_reason(run: Run, metrics: QualityMetrics) -> str:
    """Why the run is excluded, in words fit to publish: never the experimenter's own note."""
    if run.excluded is None:
        return run.version.study.exclusion.reason(metrics)
    return "excluded by the experimenter" if run.excluded else ""
