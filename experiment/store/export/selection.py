"""What an export covers: one source's runs in a study, read inside one snapshot."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, and_, func, select

from experiment.design.stimulus import Stimulus
from experiment.errors import InputError
from experiment.store.database import db
from experiment.store.export.cells import Redactor
from experiment.store.export.columns import answer_headers, layout_of
from experiment.store.models import ConsentForm, Run, Sound, Source, Version, Wording
from experiment.store.runs.quality_metrics import is_excluded, metrics_of
from experiment.store.studies.versions import plan_of, require_version


class StoredStimulus(NamedTuple):
    """A stimulus with its version and its stored sound."""

    version: Version
    stimulus: Stimulus
    sound_id: int
    sha256: str
    seconds: float


class Selection:
    """The runs to export. Make and use it inside `snapshot()`, as more may arrive meanwhile."""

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
        self.metrics = metrics_of(self.runs, self.which)
        self.ratings = sum(run.rated for run in self.runs)
        self.plans = {version.number: plan_of(version) for version in self.versions}
        self.layout = layout_of(self.plans, self.redact)

    @cached_property
    def main_version(self) -> Version:
        """The version with most completers to analyse; then with most raters; then the current."""
        raters = Counter(run.version_id for run in self.runs if run.rated)
        kept = Counter(
            run.version_id
            for run in self.runs
            if run.ending == "completed" and not is_excluded(run, self.metrics[run.id])
        )
        return max(
            self.versions,
            key=lambda v: (kept[v.id], raters[v.id], v.number == v.listing.current, v.number),
        )

    @cached_property
    def stimuli(self) -> list[StoredStimulus]:
        """Every version's stimuli, in the order in which they were made."""
        query = select(Sound.version_id, Sound.name, Sound.id, Sound.sha256, Sound.seconds)
        rows = db.session.execute(query.where(Sound.version_id.in_(self._ids)))
        sounds: dict[tuple[int, str], list[Any]] = {
            (version_id, name): rest for version_id, name, *rest in rows
        }
        return [
            StoredStimulus(version, stimulus, *sounds[version.id, name])
            for version in self.versions
            for name, stimulus in self.plans[version.number].stimuli.items()
        ]

    @cached_property
    def consent_forms(self) -> dict[str, ConsentForm]:
        """The consent forms that were agreed to, by hash."""
        agreed = ConsentForm.sha256.in_(select(Run.consent_sha256).where(self.which))
        query = select(ConsentForm).where(agreed).order_by(ConsentForm.sha256)
        return {form.sha256: form for form in db.session.scalars(query)}

    @cached_property
    def wordings(self) -> list[Wording]:
        """Each wording of the pages that somebody saw."""
        seen = Wording.sha256.in_(select(Run.wording_sha256).where(self.which))
        return list(db.session.scalars(select(Wording).where(seen).order_by(Wording.sha256)))

    @cached_property
    def headers(self) -> dict[str, str]:
        """The column of each of the study's own questions and subscales, by its name."""
        return answer_headers(self.plans.values())

    def ratings_by_source(self) -> dict[Source, int]:
        """How many ratings these versions have from each source that has any."""
        query = select(Run.source, func.sum(Run.rated)).where(Run.version_id.in_(self._ids))
        rows = db.session.execute(query.group_by(Run.source).order_by(Run.source))
        return {source: count for source, count in rows if count}
