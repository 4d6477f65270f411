"""How each participant answered, and whether that excludes them."""

from collections import Counter

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.quality import FAST_MS, Conduct
from experiment.store.database import db
from experiment.store.models import Run, Sound, Trial


def conduct_of(runs: list[Run], which: ColumnElement[bool]) -> dict[int, Conduct]:
    """By run id. `which` is the condition on Run that chose `runs`."""
    rated = and_(Trial.run_id.in_(select(Run.id).where(which)), Trial.rating.is_not(None))
    main = db.session.execute(
        select(
            Trial.run_id,
            func.count(),
            func.min(Trial.rating) < func.max(Trial.rating),
            func.count().filter(Trial.response_ms < FAST_MS),
        )
        .where(rated, Trial.type == "main")
        .group_by(Trial.run_id)
    )
    patterns = {run_id: (count, bool(varied), fast) for run_id, count, varied, fast in main}
    checks = db.session.execute(
        select(Trial.run_id, Trial.rating, Sound.passing)
        .join(Sound)
        .where(rated, Trial.type == "check")
    )
    failed = Counter(run_id for run_id, rating, passing in checks if rating not in (passing or ()))
    return {
        run.id: Conduct(
            run.ending == "completed",
            *patterns.get(run.id, (0, False, 0)),
            failed[run.id],
            run.headphones_passed is False,
        )
        for run in runs
    }


def apply_rules(which: ColumnElement[bool]) -> None:
    """Notes which of these runs are completed but excluded, as they leave their places free."""
    which = and_(which, Run.ending == "completed")
    runs = list(db.session.scalars(select(Run).where(which)))
    conduct = conduct_of(runs, which)
    for run in runs:
        run.excluded_by_rules = bool(run.version.study.exclusion.reason(conduct[run.id]))


def excluded_reason(run: Run, conduct: Conduct) -> str:
    """Empty for a participant who stays in. The experimenter's decision overrules the rules."""
    if run.excluded is None:
        return run.version.study.exclusion.reason(conduct)
    return (run.exclusion_note or "excluded by the experimenter") if run.excluded else ""
