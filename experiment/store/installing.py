"""Installing a study. A change that would alter what ratings mean makes a new version."""

import json
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Literal, NamedTuple

from sqlalchemy import delete, exists, insert, select

from experiment.design.rewording import asks_the_same
from experiment.design.study import Study
from experiment.store.database import db, writing
from experiment.store.models import Bank, ConsentForm, Listing, Run, Sound, Version
from experiment.store.quality_metrics import apply_rules
from experiment.store.sounds import describe_sounds
from experiment.store.studies import find_version
from experiment.study_file.loading import StudyFile
from experiment.version import __version__


class Installed(NamedTuple):
    number: int
    change: Literal["added", "none", "wording", "replaced", "new_version"]

    @property
    def message(self) -> str:
        return {
            "added": "The study was added.",
            "none": "The study is unchanged.",
            "wording": f"Its wording or settings were updated; it is still version {self.number}.",
            "replaced": f"Version {self.number} had no runs, so the new design replaced it.",
            "new_version": "Its design, sound or questions changed, so newcomers get version "
            f"{self.number}. Those under way finish the version that they began.",
        }[self.change]


def design_hash(study: Study) -> str:
    """Covers all that a run under way relies on, beside the sound itself."""
    asked = [(q.name, q.kind, list(q.choices), q.min, q.max) for q in study.questionnaire]
    parts = [study.fingerprint(), asked, study.headphones.tests]
    return sha256(json.dumps(parts).encode()).hexdigest()


def foresee(study_file: StudyFile) -> Installed:
    """What `install` would return just now. It changes nothing."""
    study = study_file.study
    return _outcome(study, find_version(study.name), partial(_sounds, study_file))


def install(study_file: StudyFile, *, built_in: bool = False) -> Installed:
    study, sounds = study_file.study, _sounds(study_file)  # mixing is too slow for a transaction
    with writing():
        listing = db.session.get(Listing, study.name) or Listing(name=study.name)
        listing.built_in = built_in
        db.session.add(listing)
        consent = ConsentForm(version=study.consent.version, text=study.words["consent"])
        consent.sha256 = study.consent_hash
        db.session.merge(consent)

        latest = find_version(study.name)
        installed = _outcome(study, latest, lambda: sounds)
        if latest and installed.change in ("none", "wording"):
            rules_differ = latest.study.exclusion != study.exclusion
            latest.definition, latest.software = study.model_dump_json(), __version__
            if rules_differ:
                apply_rules(Run.version_id == latest.id)
            return installed
        if latest and installed.change == "replaced":
            db.session.expunge(latest)
            db.session.execute(delete(Version).filter_by(id=latest.id))
        _add_version(study_file, installed.number, sounds)
        return installed


def _sounds(study_file: StudyFile) -> list[dict[str, object]]:
    """Mixed only if the design or the release is new."""
    known, design = find_version(study_file.study.name), design_hash(study_file.study)
    if known and (known.design_hash, known.software) == (design, __version__):
        return _stored_sounds(known)
    return describe_sounds(study_file)


def _outcome(
    study: Study, latest: Version | None, sounds: Callable[[], list[dict[str, object]]]
) -> Installed:
    if latest is None:
        return Installed(1, "added")
    if (
        latest.design_hash == design_hash(study)
        and asks_the_same(latest.study, study)
        and _same_audio(_stored_sounds(latest), sounds())
    ):
        unchanged = latest.definition == study.model_dump_json()
        return Installed(latest.number, "none" if unchanged else "wording")
    if db.session.scalar(select(exists().where(Run.version_id == latest.id))):
        return Installed(latest.number + 1, "new_version")
    return Installed(latest.number, "replaced")


def _add_version(study_file: StudyFile, number: int, sounds: list[dict[str, object]]) -> None:
    study = study_file.study
    version = Version(
        name=study.name,
        number=number,
        design_hash=design_hash(study),
        definition=study.model_dump_json(),
        software=__version__,
    )
    if study_file.bank:
        version.bank_sha256 = sha256(study_file.bank).hexdigest()
        db.session.merge(Bank(sha256=version.bank_sha256, data=study_file.bank))
        db.session.flush()
    db.session.add(version)
    db.session.flush()
    db.session.execute(insert(Sound), [sound | {"version_id": version.id} for sound in sounds])


def _stored_sounds(version: Version) -> list[dict[str, object]]:
    query = select(Sound.name, Sound.sha256, Sound.seconds, Sound.columns, Sound.passing)
    rows = db.session.execute(query.filter_by(version_id=version.id))
    return [row._asdict() for row in rows]


def _same_audio(stored: list[dict[str, object]], new: list[dict[str, object]]) -> bool:
    return {s["name"]: s["sha256"] for s in stored} == {s["name"]: s["sha256"] for s in new}
