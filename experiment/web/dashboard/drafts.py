"""What jobs do with a study that is not yet stored. It imports little, to start quickly."""

from base64 import b64encode
from collections.abc import Mapping
from typing import NamedTuple

from experiment.audio.bank import load_bank
from experiment.audio.files import encode
from experiment.audio.mixer import mix
from experiment.design.columns import Column
from experiment.design.sounds import sound_of
from experiment.design.stimulus import Part
from experiment.study_file.checking import Check, check_study
from experiment.study_file.loading import StudyFile, load_upload
from experiment.web.dashboard.listing import Page, described_columns, families, page_of, staff

PAGE_SIZE = 6  # stimuli, which are drawn again at each edit


class Draft(NamedTuple):
    """A draft's check, and one page of its stimuli."""

    check: Check
    page: Page
    columns: list[Column]
    staves: dict[tuple[str, str, bool], str]  # by stimulus, melody, and whether it is marked


def check_draft(files: Mapping[str, bytes], page_number: int) -> Draft:
    """Load and check a study, and draw a page of its stimuli."""
    study_file = load_upload(files)
    page = page_of(list(study_file.plan.stimuli.values()), PAGE_SIZE, page_number)
    staves = {
        (stimulus.name, part.label, True): _picture(part)
        for stimulus in page.entries
        for part in stimulus.melodies
        if part.label != "standard" or part.marked
    }
    for standard, stimuli in families(page.entries):
        if standard:
            staves[stimuli[0].name, standard.label, False] = _picture(standard)
    return Draft(check_study(study_file), page, described_columns(study_file.plan), staves)


def check_upload(files: Mapping[str, bytes]) -> tuple[StudyFile, Check]:
    """Load and check a study. Its plan stays behind, as a large one is slow to hand over."""
    loaded = load_upload(files)
    return StudyFile(loaded.study, loaded.banks, loaded.warnings), check_study(loaded)


def mix_stimulus(files: Mapping[str, bytes], name: str) -> bytes | None:
    """One of a study's stimuli as a WAV file, if it has one of this name."""
    study_file = load_upload(files)
    stimulus = study_file.plan.stimuli.get(name)
    if stimulus is None:
        return None
    heard = sound_of(study_file.study, stimulus)
    bank = load_bank(study_file.banks[heard.bank] if heard.bank else None)
    return encode(mix(heard.score, bank), "wav")


def _picture(part: Part) -> str:
    return f"data:image/svg+xml;base64,{b64encode(staff(part, marked=True).encode()).decode()}"
