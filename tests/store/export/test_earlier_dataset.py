"""A dataset that melodylab 0.1.0 wrote still opens whole.

It holds five simulated runs: one excluded with the note "n/a", three kept, and one with no rating.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from experiment.audio.bank import load_bank
from experiment.audio.files import samples_hash
from experiment.audio.mixer import mix
from experiment.design.sounds import make_sounds
from experiment.study_file.loading import load_study
from tests.store.export.reading import files_of, table

ARCHIVE = Path(__file__).with_name("dataset_0_1.zip")


@pytest.fixture
def dataset(tmp_path):
    with ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path / "dataset")
    return tmp_path / "dataset"


def test_it_is_fitted_without_its_excluded_run(melodylab):
    result = melodylab("fit", ARCHIVE, "--json")
    assert result.exit_code == 0, result.output
    participants = json.loads(result.stdout)["participants"]
    assert (participants["n"], len(participants["left_out"])) == (3, 2)


def test_its_study_file_makes_the_same_sounds(dataset):
    sounds = make_sounds(load_study(str(dataset / "study.toml")).plan)
    for row in table(dataset, "stimuli"):
        samples = mix(sounds[row["stimulus"]].score, load_bank())
        assert samples_hash(samples) == row["audio_sha256"]


def test_a_new_export_replaces_it_with_its_typed_answers_and_keeps_its_columns(
    site, dataset, export
):
    columns = {
        name: set(table(dataset, name)[0]) for name in ("ratings", "participants", "stimuli")
    }
    site.add()
    site.visitor().start().finish()
    assert export() == dataset
    assert not any(b"made by a test" in data for data in files_of(dataset).values())
    for name, earlier in columns.items():
        assert earlier - {"comment"} <= set(table(dataset, name)[0])
