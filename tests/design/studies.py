"""Study files for tests, loaded as a user's would be."""

import io
import zipfile

import pytest

from experiment.design.sounds import make_sounds
from experiment.errors import InputError
from experiment.study_file.checking import check_study
from experiment.study_file.loading import load_upload

PAPER = "G4 F4 G4 A4 F4 E4 D4 C4"
ONE = f'standards = [{{ notes = "{PAPER}", key = "C major" }}]\n'
EIGHT = 'based_on = "replication"\n'


def load(text, **files):
    """`tune_mid=...` adds the file tune.mid."""
    named = {name.replace("_", "."): data for name, data in files.items()}
    return load_upload({"my.toml": text.encode(), **named})


def plan_of(text, **files):
    return load(text, **files).plan


def cell_of(transposition_set, block_order, subset):
    return {"transposition_set": transposition_set, "block_order": block_order, "subset": subset}


def score_of(plan, name):
    return make_sounds(plan)[name].score


def refusal(text, **files):
    with pytest.raises(InputError) as caught:
        load(text, **files)
    return str(caught.value)


def warnings_of(text):
    return [w for w in check_study(load(text)).warnings if "consent" not in w]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def melodies(count):
    """The key `melodies`, with so many different tunes."""
    notes = ["C4", "D4", "E4", "F4", "G4", "A4", "B4"]
    return f"melodies = {[f'C4 {notes[n % 7]} {notes[n // 7]} C5' for n in range(count)]}\n"


def runs_of(plan):
    """The main stimuli of one participant with each assignment."""
    runs = (plan.schedule(assignment, 1).trials for assignment in plan.assignments)
    return [[plan.stimuli[t.stimulus] for t in run if t.type == "main"] for run in runs]
