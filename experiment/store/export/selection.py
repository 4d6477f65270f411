"""What an export covers: one source's runs in a study, read inside one snapshot."""

from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.questions import Answer, Question
from experiment.errors import InputError
from experiment.store.database import db
from experiment.store.export.cells import Redactor, answer_cell, text_cell
from experiment.store.models import ConsentForm, Run, Sound, Source, Version
from experiment.store.quality_metrics import conduct_of, excluded_reason
from experiment.store.studies import require_version


class Selection:
    """Make and use it inside `snapshot()`, as people may be rating meanwhile."""

    def __init__(self, name: str, source: Source, number: int | None = None) -> None:
        self.name, self.source = require_version(name).name, source
        query = select(Version).filter_by(name=name).order_by(Version.number)
        every = list(db.session.scalars(query))
        self.versions = [version for version in every if number in (None, version.number)]
        if not self.versions:
            numbers = ", ".join(str(version.number) for version in every)
            raise InputError(f"{name} has no version {number}. Choose from: {numbers}.")
        self.redact = Redactor(version.study.recruitment for version in every)

        self._ids = [version.id for version in self.versions]
        self.which: ColumnElement[bool] = and_(Run.version_id.in_(self._ids), Run.source == source)
        self.runs = list(db.session.scalars(select(Run).where(self.which).order_by(Run.id)))
        self.conduct = conduct_of(self.runs, self.which)
        self.ratings = sum(run.rated for run in self.runs)

    @property
    def main_version(self) -> Version:
        """The newest version that has ratings here, or else the newest."""
        rated = {run.version_id for run in self.runs if run.rated}
        return max(self.versions, key=lambda version: (version.id in rated, version.number))

    @cached_property
    def stimuli(self) -> list[Sound]:
        query = select(Sound).where(Sound.version_id.in_(self._ids), Sound.columns.is_not(None))
        return list(db.session.scalars(query.order_by(Sound.id)))

    @cached_property
    def consent_forms(self) -> dict[str, ConsentForm]:
        """Those that were agreed to, by hash."""
        agreed = ConsentForm.sha256.in_(select(Run.consent_sha256).where(self.which))
        query = select(ConsentForm).where(agreed).order_by(ConsentForm.sha256)
        return {form.sha256: form for form in db.session.scalars(query)}

    def ratings_by_source(self) -> dict[Source, int]:
        query = select(Run.source, func.sum(Run.rated)).where(Run.version_id.in_(self._ids))
        rows = db.session.execute(query.group_by(Run.source).order_by(Run.source))
        return {source: count for source, count in rows if count}

    def describe(self, run: Run) -> dict[str, Any]:
        """The run's cells in the ratings table."""
        conduct, study = self.conduct[run.id], run.version.study
        reason = self.redact(excluded_reason(run, conduct), self._personal)
        background = self._background[run.version_id]
        return {
            "participant": run.participant,
            "source": run.source,
            "study": run.version.name,
            "study_version": run.version.number,
            "completed": conduct.completed,
            "excluded_reason": text_cell(reason),
            "transposition_set": run.assignment.get("transposition_set"),
            "block_order": run.assignment.get("block_order"),
            "scale_min": study.scale.lowest,
            "scale_max": study.scale.highest,
            "headphones_passed": run.headphones_passed,
            **dict.fromkeys(("age", "gender", "music_training")),
            **{question.name: self.answer(run, question) for question in background},
        }

    def answer(self, run: Run, question: Question) -> Answer:
        answer = (run.answers or {}).get(question.name)
        if question.kind == "text" and isinstance(answer, str):
            answer = self.redact(answer, _personal_codes(run))
        return answer_cell(question, answer)

    @cached_property
    def _background(self) -> dict[int, list[Question]]:
        """A study's own question never fills a built-in column, whatever its name."""
        return {
            version.id: version.study.questionnaire[: len(version.study.background)]
            for version in self.versions
        }

    @cached_property
    def _personal(self) -> set[str | None]:
        """Everybody's, because a note on one person may name another."""
        return {code for run in self.runs for code in _personal_codes(run)}


def _personal_codes(run: Run) -> tuple[str | None, ...]:
    return run.recruiter_id, run.recruiter_study, run.recruiter_session, run.personal_code
