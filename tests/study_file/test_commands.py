import csv
import json
import re
import wave
from hashlib import sha256

import mido
import pytest

from experiment.audio.bank import SHIPPED
from experiment.design.participation.recruitment import Recruitment
from experiment.study_file.built_in import BUILT_IN
from experiment.study_file.loading import load_study
from tests.design.studies import EIGHT, ONE
from tests.design.test_own_studies import EVERYTHING, WALTZ_MIDI


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("model", BUILT_IN)
def test_new_writes_the_same_study_under_the_files_name(melodylab, model):
    assert melodylab("new", "ideas/Étude no. 2.toml", "--from", model).exit_code == 0
    expected = load_study(model).study.model_copy(update={"name": "Etude-no-2"})
    assert load_study("ideas/Étude no. 2.toml").study == expected


def test_new_copies_a_study_file_with_its_bank_but_not_its_codes(melodylab, folder):
    (folder / "tune.mid").write_bytes(WALTZ_MIDI)
    (folder / "old.toml").write_text(f"bank = '{SHIPPED}'{EVERYTHING}", encoding="utf-8")
    melodylab("new", "next/new.toml", "--from", "old.toml")
    old, new = load_study("old.toml"), load_study("next/new.toml")
    changes = {"name": "new", "recruitment": Recruitment(target=24)}
    assert (new.study, new.banks) == (old.study.model_copy(update=changes), old.banks)


def test_the_examples_in_a_new_file_work_once_uncommented(melodylab, folder):
    melodylab("new", "my.toml")
    text = (folder / "my.toml").read_text(encoding="utf-8")
    example = r'(?m)^# (?!bank|sona_url)(\w+ = (?:\[\n(?:#.*\n)+|"""\n(?s:.*?)"""|.*))'
    text, count = re.subn(example, lambda m: re.sub(r"(?m)^# ?", "", m[1]), text)
    (folder / "my.toml").write_text(text, encoding="utf-8")
    study = load_study("my.toml").study
    assert count >= 15
    assert (len(study.questions), len(study.pairs), study.consent_is_template) == (2, 1, False)


def test_new_never_overwrites(melodylab, folder):
    (folder / "my.toml").write_text("mine")
    result = melodylab("new", "my.toml")
    assert (result.exit_code, (folder / "my.toml").read_text()) == (1, "mine")
    assert "exists already" in result.stderr


def test_check_shows_the_design_and_warns_on_stderr(melodylab):
    result = melodylab("check", "replication")
    assert "192 trials in 2 blocks" in result.stdout
    assert "about 29 minutes" in result.stdout
    assert re.search(r"major1 +G4 F4 G4 A4 F4 E4 D4 C4 +C major +0\.76", result.stdout)
    assert re.search(r"contour_change +0 to 1 +1\.0", result.stdout)
    assert "consent form is the template" in result.stderr


def test_check_prints_strict_json(melodylab, folder):
    (folder / "my.toml").write_text(EIGHT + "steps = [-1, 3]\npositions = 4")
    result = json.loads(melodylab("check", "my.toml", "--json").stdout, parse_constant=pytest.fail)
    vifs = {entry["predictor"]: entry["vif"] for entry in result["predictors"]}
    assert (result["trials"], vifs["pitch_distance"], vifs["rhythmic_salience"]) == (
        32,
        "inf",
        None,
    )


@pytest.mark.parametrize(
    ("study", "message"),
    [("bad.toml", "bad.toml, line 2, temp"), ("demos", 'Did you mean "demo"?'), (".", "Built in")],
)
def test_check_fails_with_a_message(melodylab, folder, study, message):
    (folder / "bad.toml").write_text(ONE + "temp = 1")
    result = melodylab("check", study)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_render_writes_the_replications_288_stimuli(melodylab, folder):
    assert melodylab("render", "--out", "out").exit_code == 0
    with (folder / "out/stimuli.csv").open(newline="") as file:
        rows = {row["stimulus"]: row for row in csv.DictReader(file)}
    files = {row[kind] for row in rows.values() for kind in ("file", "midi")}
    assert files == {path.name for path in (folder / "out").iterdir()} - {"stimuli.csv"}
    assert len(files) == 2 * len({row["audio_sha256"] for row in rows.values()}) == 2 * 288

    row = rows["major1_note5_down3_t+4"]
    with wave.open(str(folder / "out" / row["file"])) as sound:
        assert sound.getparams()[:4] == (1, 2, 48_000, 6.5 * 48_000)
        assert sha256(sound.readframes(10**6)).hexdigest() == row["audio_sha256"]
    played = [m for m in mido.MidiFile(folder / "out" / row["midi"]) if m.type == "note_on"]
    assert [m.note for m in played if m.channel == 0] == [
        *(67, 65, 67, 69, 65, 64, 62, 60),
        *(71, 69, 71, 73, 64, 68, 66, 64),
    ]
    assert sum(m.channel == 9 for m in played) == 24


@pytest.mark.parametrize("name", ["stimuli.csv", "major1_identical.wav", "major1_identical.mid"])
def test_render_replaces_its_own_files_and_no_others(melodylab, folder, name):
    (folder / "my.toml").write_text(ONE + "variants = 1\nidentical_checks = 1")
    for _ in range(2):
        assert melodylab("render", "my.toml", "--out", "out").exit_code == 0
    (folder / "out" / name).write_text("participant,rating")
    assert "left as it is" in melodylab("render", "my.toml", "--out", "out").stderr
    assert (folder / "out" / name).read_text() == "participant,rating"


def test_new_copies_an_example_with_its_comments(melodylab, folder):
    assert melodylab("new", "my.toml", "--from", "errors-in-tunes").exit_code == 0
    assert "# Put your own tunes" in (folder / "my.toml").read_text(encoding="utf-8")
    assert "tunes.zip" in melodylab("check", "my.toml").stderr


def test_changing_the_task_in_a_new_file_balances_the_order(melodylab, folder):
    melodylab("new", "my.toml", "--from", "evaluation")
    text = (folder / "my.toml").read_text(encoding="utf-8")
    (folder / "my.toml").write_text(text.replace('task = "rating"', 'task = "two-choice"'), "utf-8")
    assert load_study("my.toml").study.order == "balanced"
