"""Installing a study. A change that would alter what the answers mean makes a new version."""

import json
import time
from hashlib import sha256
from typing import Any

from sqlalchemy import delete, insert, select

from experiment.design import sounds as designed
from experiment.design.participation.settings import Participation
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.store.database import db, writing
from experiment.store.models import Bank, ConsentForm, Listing, Run, Sound, Version
from experiment.store.runs.enrolment import asked_texts
from experiment.store.runs.places import count_runs
from experiment.store.runs.quality_metrics import apply_rules
from experiment.store.studies.changes import Change, Preview, describe, with_stored_secrets
from experiment.store.studies.sounds import sound_rows, still_plays
from experiment.store.studies.versions import find_version, require_version
from experiment.study_file.loading import StudyFile
from experiment.version import __version__
from experiment.words import listed


def design_hash(study: Study) -> str:
    """A hash of all that a run under way relies on, apart from the wording."""
    asked = [(q.name, q.kind, list(q.choices), q.min, q.max) for q in study.questionnaire]
    parts: list[object] = [study.fingerprint(), asked, study.headphones.tests]
    if groups := study.recruitment.groups:
        parts.append([(name, g.model_dump(exclude={"target"})) for name, g in groups.items()])
    return sha256(json.dumps(parts).encode()).hexdigest()


def preview_install(study_file: StudyFile) -> Preview:
    """What `install` would do just now. It changes nothing."""
    return _decide(study_file.study, _same_design(study_file.study))[1]


def install(study_file: StudyFile, *, built_in: bool = False) -> Preview:
    """Add an uploaded study, or put it in place of the stored one with its name."""
    return _install(study_file, built_in=built_in, uploaded_at=time.time())


def install_at_start(study_file: StudyFile, *, built_in: bool = False) -> Preview:
    """Install a study that the server is started with, unless that would undo an upload."""
    listing = db.session.get(Listing, study_file.study.name)
    if listing and listing.uploaded_at is not None:
        was_changed = _study_hash(require_version(listing.name).study) != listing.file_sha256
        if was_changed and (preview := preview_install(study_file)).change != "none":
            keys = [difference.key for difference in preview.differences]
            notes = (f"They differ in {listed(keys)}.",) if keys else ()
            return Preview(listing.current, "kept", notes=notes)
    file_sha256 = _study_hash(study_file.study)
    return _install(study_file, built_in=built_in, uploaded_at=None, file_sha256=file_sha256)


def _study_hash(study: Study) -> str:
    return sha256(study.model_dump_json(exclude_defaults=True).encode()).hexdigest()


def _install(study_file: StudyFile, **listing_columns: Any) -> Preview:
    name = study_file.study.name
    # Mixing is too slow for a transaction, so it is done first.
    same = _same_design(study_file.study)
    sounds = sound_rows(study_file.plan, study_file.banks) if same is None else []
    with writing():
        current = find_version(name)
        study, preview = _decide(study_file.study, same)
        db.session.merge(Listing(name=name, current=preview.number, **listing_columns))
        consent = {"version": study.consent.version, "text": study.words["consent"]}
        db.session.merge(ConsentForm(sha256=study.consent_hash, **consent))
        if current and current.id != same and not _has_runs(current):
            db.session.expunge(current)
            db.session.execute(delete(Version).filter_by(id=current.id))
        if same is None:
            _add_version(study, study_file, preview.number, sounds)
        else:
            _update_version(db.session.get_one(Version, same), study, study_file)
        return preview


def _same_design(study: Study) -> int | None:
    """The id of the stored version that plays and asks exactly what this study does."""
    query = select(Version).filter_by(name=study.name, design_hash=design_hash(study))
    for version in db.session.scalars(query.order_by(Version.number.desc())).all():
        if asked_texts(version.study) == asked_texts(study) and still_plays(version):
            return version.id
    return None


def _decide(given: Study, same: int | None) -> tuple[Study, Preview]:
    """The study to store, and what storing it does."""
    current = find_version(given.name)
    if current is None:
        return given, Preview(1, "added")
    study = with_stored_secrets(given, current.study)
    if same == current.id:
        change: Change = "none" if current.study == study else "wording"
        preview = describe(current, study, current, current.number, change)
    elif same is not None:
        earlier = db.session.get_one(Version, same)
        preview = describe(current, study, earlier, earlier.number, "earlier_version")
    elif _has_runs(current):
        numbers = db.session.scalars(select(Version.number).filter_by(name=study.name))
        preview = describe(current, study, None, max(numbers) + 1, "new_version")
    else:
        preview = describe(current, study, None, current.number, "replaced")
    if study is not given:
        note = 'The file has no codes, so the stored ones are kept. To remove one, set it to "".'
        preview = preview._replace(notes=(*preview.notes, note))
    return study, preview


def _has_runs(version: Version) -> bool:
    return count_runs(Run.version_id == version.id) > 0


def _update_version(version: Version, study: Study, study_file: StudyFile) -> None:
    around = set(Participation.model_fields)
    if version.study.model_dump(exclude=around) != study.model_dump(exclude=around):
        _relabel(version, study_file.plan)
    rules_differ = version.study.exclusion != study.exclusion
    version.definition, version.software = study.model_dump_json(), __version__
    if rules_differ:
        apply_rules(Run.version_id == version.id)


def _relabel(version: Version, plan: Plan) -> None:
    """Take over new labels and spellings, provided that they belong to the very same sounds."""
    scores = db.session.execute(select(Sound.name, Sound.score).filter_by(version_id=version.id))
    stored = {name: designed.Sound.from_json(score) for name, score in scores if score}
    if stored == designed.make_sounds(plan):
        version.plan = plan.to_json()


def _add_version(
    study: Study, study_file: StudyFile, number: int, sounds: list[dict[str, Any]]
) -> None:
    version = Version(
        name=study.name,
        number=number,
        design_hash=design_hash(study),
        definition=study.model_dump_json(),
        plan=study_file.plan.to_json(),
        software=__version__,
    )
    for data in study_file.banks.values():
        db.session.merge(Bank(sha256=sha256(data).hexdigest(), data=data))
    db.session.add(version)
    db.session.flush()
    db.session.execute(insert(Sound), [sound | {"version_id": version.id} for sound in sounds])
