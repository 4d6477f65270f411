import csv
import doctest
import json
import re
from pathlib import Path

import pytest

from experiment import MEASURES, load_melody, write_midi
from experiment.measures.model import Equation, Model
from tests.music.midi_files import BASS, TUNE, metre, midi, played

PRINTED = "G4 F4 G4 A4 F4 E4 D4 C4"
VARIANT = "G4 F4 G4 G4 F4 E4 D4 C4"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "=tune.mid").write_bytes(midi(played(TUNE), [metre(0, 1, 4), metre(480, 4, 4)]))
    (tmp_path / "bass.mid").write_bytes(midi(played(BASS)))
    (tmp_path / "duet.mid").write_bytes(midi(played(TUNE), played(BASS)))
    return tmp_path


def test_compare_gives_every_measure_with_its_parts(melodylab):
    result = melodylab("compare", PRINTED, VARIANT, "--json")
    found = json.loads(result.stdout)
    assert list(found) == list(MEASURES)
    assert found["vempala-russo"]["similarity"] == 3.27
    assert found["mongeau-sankoff"]["parts"] == {"distance": 0.9}
    assert "C major (estimated" in result.stderr


def test_compare_gives_a_reason_in_place_of_a_number(melodylab):
    result = melodylab("compare", PRINTED, PRINTED + " C4", "--json")
    assert "vempala-russo" not in json.loads(result.stdout)
    assert "vempala-russo does not apply" in result.stderr
    alone = melodylab("compare", PRINTED, PRINTED, "--measure", "vempala-russo")
    assert (alone.exit_code, alone.stdout) == (1, "")


def test_compare_shows_the_matched_notes(melodylab):
    arguments = "compare", PRINTED, "G4 F4 G4 A4:3/8 C5:1/8 F4 E4 D4 C4", "--matches"
    lines = [line.split() for line in melodylab(*arguments).stdout.splitlines()]
    assert ["5", "C5", "added"] in lines
    assert ["5", "F4", "6", "F4"] in lines
    found = json.loads(melodylab(*arguments, "--json").stdout)
    assert [4, 5] in found["alignment"]["matches"]["pairs"]


def test_search_skips_what_it_cannot_read_and_keeps_names_as_text(melodylab, folder):
    result = melodylab("search", folder / "=tune.mid", PRINTED, "--in", folder, "--csv", "--top", 1)
    header, first, second = csv.reader(result.stdout.splitlines())
    assert header == ["query", "rank", "file", "score"]
    assert first == [str(folder / "=tune.mid"), "1", "'=tune.mid", "1.0"]
    assert second[:2] == [PRINTED, "1"]
    assert "Skipped duet.mid" in result.stderr
    assert "differ from compare's" in result.stderr


def test_search_takes_a_fitted_model_and_says_if_it_is_simulated(melodylab, folder):
    model = Model({"all": Equation(1, {"direction": 6})}, simulated=True)
    (folder / "model.json").write_text(model.to_json())
    result = melodylab("search", "C3 G2 C3", "--in", folder, "--measure", folder / "model.json")
    assert result.stdout.splitlines()[1].split() == ["1", "7.000", "bass.mid"]
    assert "simulated" in result.stderr


def test_search_names_a_collection_that_it_cannot_use(melodylab, tmp_path):
    assert "no such folder" in melodylab("search", PRINTED, "--in", tmp_path / "absent").stderr
    assert "no melody files" in melodylab("search", PRINTED, "--in", tmp_path).stderr


def test_the_examples_of_the_python_api_run_as_printed():
    page = Path(__file__).parents[2] / "docs" / "python-api.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, bool(attempted)) == (0, True)


def test_compare_is_short_and_leads_with_the_recommended_measure(melodylab):
    lines = melodylab(
        "compare", PRINTED, VARIANT, "--comparison-key", "A minor"
    ).stdout.splitlines()
    assert lines[0].endswith("C major (estimated; give --key if it is wrong)")
    assert lines[1].endswith("8 notes in A minor")
    assert re.fullmatch(r"alignment +0\.\d+ +0\.\d\d to 0\.\d\d", lines[5])
    assert len(lines) == 5 + len(MEASURES)


def test_a_stated_pickup_moves_the_strong_positions(melodylab):
    def salience(*options):
        found = melodylab("compare", PRINTED, VARIANT, "--json", *options).stdout
        return json.loads(found)["vempala-russo"]["parts"]["rhythmic_salience"]

    assert (salience(), salience("--pickup", "1/2")) == (0, 1)


def test_each_melody_can_have_its_own_voice(melodylab, folder):
    duet, voices = folder / "duet.mid", ["--voice", "track:1", "--comparison-voice", "track:2"]
    assert "Comparison: 3 notes" in melodylab("compare", duet, duet, *voices).stdout
    assert "--voice" in melodylab("compare", duet, duet).stderr
    assert "--comparison-voice" in melodylab("compare", PRINTED, duet).stderr


def test_passages_are_shown_by_bar_with_how_common_they_are(melodylab, folder):
    (folder / "holder.mid").write_bytes(write_midi(load_melody(f"C5 {PRINTED}")))
    arguments = "compare", f"{PRINTED} B5", f"C3:4 {PRINTED}", "--passages", "--among", folder
    shown = melodylab(*arguments).stdout
    assert "also in 1 other tune: holder.mid" in shown
    assert "Transposition" not in melodylab("compare", PRINTED, "C4 D4 E4").stdout
    assert re.search(rf"1 \| {PRINTED} +2 \| {PRINTED}", shown)
    found = json.loads(melodylab(*arguments, "--json").stdout)
    assert [(p["standard"], p["comparison"], p["other_tunes"]) for p in found["passages"]] == [
        ([0, 8], [1, 9], 1)
    ]
    assert 50 < found["passage"]["percentile"] < 100
    hits = melodylab("search", PRINTED, "--in", folder, "--passages", "--csv", "--top", 1)
    assert hits.stdout.splitlines()[1].endswith("holder.mid,0.95,1,1,1,2")


def test_a_python_file_is_no_measure_for_a_command(melodylab):
    assert "only in Python" in melodylab("compare", PRINTED, PRINTED, "--measure", "a.py").stderr


def test_the_commands_pass_on_a_models_caution(melodylab, folder):
    model = Model({"all": Equation(-5, {"pmi": 1})}, scale=(1, 5))
    (folder / "model.json").write_text(model.to_json())
    options = "--measure", folder / "model.json"
    assert "do not rely" in melodylab("compare", PRINTED, VARIANT, *options).stdout
    assert "do not rely" in melodylab("search", PRINTED, "--in", folder, *options).stderr
