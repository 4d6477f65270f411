"""What a dataset holds, and that other programs read it."""

import csv
import hashlib
import json
import re
import runpy
import zipfile

import pytest

from experiment.audio.bank import SHIPPED
from experiment.store.studies.installing import install
from experiment.study_file.loading import load_study, load_upload
from tests.store.export.reading import files_of, rows_of, table
from tests.support.studies import tiny

QUESTIONS = [
    {"name": "comment", "kind": "text", "prompt": "Anything to add?"},
    {"name": "hours", "kind": "number", "prompt": "Hours of listening?"},
    {"name": "hand", "kind": "choice", "prompt": "Which hand?", "choices": {"l": "Left", "r": "R"}},
]


def test_everybody_who_consented_is_described(database, site, export):
    site.add(
        background=["age"],
        questions=QUESTIONS,
        consent={"text": "Ich stimme zu. Grüße", "version": "B"},
        exclusion={"on": ["unfinished"]},
    )
    answers = {"age": 23, "comment": 'Schön, "so"\nschön', "hours": 1.5, "hand": "l"}
    site.visitor().start(answers).finish()
    site.visitor().start({}).rate(1, 2)
    site.visitor().consent()
    site.sql(
        "UPDATE runs SET browser = 'Firefox', sample_rate = 44100, consented_at = 86400, "
        "ended_at = 86490, headphone_scores = :scores WHERE rated = 4",
        scores='{"huggins": [4, 6]}',
    )
    dataset = export()

    done, left, silent = table(dataset, "participants")
    expected = {
        "status": "completed", "completed": "true", "trials_rated": "4", "flags": "",
        "age": "23", "hours": "1.5", "hand": "l",
        "browser": "Firefox", "sample_rate": "44100", "huggins_score_1": "4",
        "huggins_score_2": "6", "antiphase_score_1": "", "consent_version": "B",
        "consented_at": "1970-01-02T00:00:00Z", "minutes": "1.5",
    }  # fmt: skip
    assert {name: done[name] for name in expected} == expected
    assert (dataset / done["consent_file"]).read_text("utf-8") == "Ich stimme zu. Grüße\n"
    assert (left["flags"], left["excluded_reason"]) == ("unfinished", "unfinished run")
    assert (silent["status"], silent["trials_rated"]) == ("unfinished", "0")

    ratings = table(dataset, "ratings")
    assert [row["rating"] for row in ratings] == ["2", "3", "4", "5", "2"]
    assert [row["age"] for row in ratings] == ["23"] * 4 + [""]
    assert ratings == site.exported()
    assert [row["hand"] for row in ratings] == ["l"] * 4 + [""]
    assert "comment" not in {*ratings[0], *done}


def test_a_stimulus_has_the_hash_of_what_was_heard(site, export):
    site.add()
    heard = [trial["sound"] for trial in site.visitor().start().finish().trials]
    dataset = export()
    hashes = {row["stimulus"]: row["audio_sha256"] for row in table(dataset, "stimuli")}
    assert len(hashes) == 2 * 3  # standards, transpositions
    assert [hashes[row["stimulus"]] for row in table(dataset, "ratings")] == heard


def test_it_meets_the_rules_of_psych_ds(site, melodylab, tmp_path):
    site.add("my_own-study", questions=[{"name": "row_id", "kind": "number", "prompt": "Row?"}])
    site.visitor("my_own-study").start({"row_id": 1}).finish()
    dataset = tmp_path / "dataset"
    melodylab("export", "my_own-study", "--out", dataset, "--instance", site.folder)

    about = json.loads((dataset / "dataset_description.json").read_text("utf-8"))
    assert (about["@context"], about["@type"]) == ("https://schema.org/", "Dataset")
    assert about["name"] == "my_own-study"
    assert about["description"]
    codebook, used = rows_of(dataset / "documentation/codebook.csv"), set()
    assert all(row["meaning"] for row in codebook)
    for path in (dataset / "data").iterdir():
        match = re.fullmatch(r"study-[a-zA-Z0-9]+_description-([a-z]+)_data\.csv", path.name)
        header, *rows = csv.reader(path.read_text("utf-8").splitlines())
        assert header == [row["column"] for row in codebook if row["table"] == match[1]]
        assert {len(row) for row in rows} == {len(set(header))}
        used |= set(header)
    assert sorted(variable["name"] for variable in about["variableMeasured"]) == sorted(used)
    assert "row_id" not in used  # Psych-DS reserves it


def test_a_zip_holds_the_folders_files_with_their_hashes_and_a_format(site, export):
    site.add()
    site.visitor().start().finish()
    files = files_of(export())
    with zipfile.ZipFile(export(out="dataset.ZIP")) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files
    manifest = json.loads(files.pop("melodylab-export.json"))
    assert manifest["format"] == 1
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert {file["path"]: file["sha256"] for file in manifest["files"]} == hashes


def test_a_question_never_takes_a_built_in_column(site, export):
    names = ["rating", "answer_rating", "age", "browser"]
    asked = {"kind": "choice", "prompt": "Say?", "choices": [f"my {name}" for name in names]}
    site.add(questions=[{"name": name} | asked for name in names])
    site.visitor().start({name: f"my {name}" for name in names}).finish()
    dataset = export()
    [person] = table(dataset, "participants")
    assert person["answer_answer_rating"] == "my rating"
    assert person["answer_rating"] == "my answer_rating"
    assert (person["answer_age"], person["age"]) == ("my age", "")
    assert (person["answer_browser"], person["browser"]) == ("my browser", "")
    assert (table(dataset, "ratings")[0]["rating"], table(dataset, "ratings")[0]["age"]) == (
        "2",
        "",
    )


def test_every_version_comes_with_a_study_file_that_loads(site, export):
    site.add(questions=QUESTIONS[2:])
    site.visitor().start({"hand": "l"}).finish()
    files = {"tiny.toml": tiny(tempo=300, bank="own.bank").encode()}
    with site.inside():
        install(load_upload(files | {"own.bank": SHIPPED.read_bytes()}))
    assert load_study(str(export() / "study.toml")).study.tempo == 400  # only it has ratings

    site.visitor().start().finish()  # a tie goes to the current version
    dataset = export()
    assert load_study(str(dataset / "materials/version-1/version-1.toml")).study.tempo == 400
    for path in ("study.toml", "materials/version-2/version-2.toml"):
        loaded = load_study(str(dataset / path))
        assert loaded.study.tempo == 300
        assert list(loaded.banks.values()) == [SHIPPED.read_bytes()]
    people = table(dataset, "participants")
    assert [(row["study_version"], row["hand"]) for row in people] == [("1", "l"), ("2", "")]

    first = export("--study-version", 1)
    assert {row["study_version"] for row in table(first, "ratings")} == {"1"}
    assert not [name for name in files_of(first) if "version" in name or "bank" in name]


@pytest.mark.parametrize("people", [0, 2])
def test_its_script_loads_it_in_pandas(site, export, monkeypatch, people):
    choices = ["=1+1", "NA"]
    site.add(
        questions=[{"name": "comment", "kind": "choice", "prompt": "Say?", "choices": choices}]
    )
    typed = choices[:people]
    for comment in typed:
        site.visitor().start({"comment": comment}).finish()
    site.sql("UPDATE runs SET excluded = true WHERE id = 2")
    monkeypatch.chdir(export())
    loaded = runpy.run_path("analysis/load.py")
    assert list(loaded["participants"]["comment"]) == typed
    assert len(loaded["ratings"]) == 4 * people
    assert list(loaded["analysed"]["rating"]) == ([2, 3, 4, 5] if people else [])


def test_simulated_ratings_are_called_simulated(site, export):
    site.add()
    site.visitor().start(source="simulated", pilot_token=site.pilot_token).finish()
    dataset = export("--source", "simulated")
    for name in ("README.md", "dataset_description.json"):
        assert "Simulated answers, not human ones" in (dataset / name).read_text("utf-8")


@pytest.mark.parametrize("note", ["n/a", "none", "no", "."])
def test_exclusion_is_a_fact_whatever_the_note(site, export, note):
    site.add()
    for _ in range(2):
        site.visitor().start().finish()
    site.sql("UPDATE runs SET excluded = (id = 1), exclusion_note = :note", note=note)
    dataset = export()
    for name in ("ratings", "participants"):
        cells = dict.fromkeys((r["excluded"], r["excluded_reason"]) for r in table(dataset, name))
        assert list(cells) == [("true", "excluded by the experimenter"), ("false", "")]


def test_a_run_that_was_too_fast_is_flagged_and_excluded(site, export):
    site.add()
    site.visitor().start().finish()
    site.sql("UPDATE runs SET too_fast = true")
    [person] = table(export(), "participants")
    assert (person["flags"], person["excluded"]) == ("too_fast", "true")


def test_each_run_names_the_wording_that_it_saw(site, export):
    for text in ("We have to play.", "We have to pray."):
        site.add(text={"declined": text})
        site.visitor().consent()
    dataset = export()
    files = [dataset / row["wording_file"] for row in table(dataset, "participants")]
    seen = [json.loads(file.read_text("utf-8"))["declined"] for file in files]
    assert seen == ["We have to play.", "We have to pray."]


def test_it_says_when_a_language_model_composed_the_standards(site, export):
    site.add()
    assert "language model" not in (export() / "README.md").read_text("utf-8")
    standards = load_study("replication").study.model_dump(mode="json")["standards"]
    site.add(standards=[{"notes": each["notes"], "key": each["key"]} for each in standards])
    dataset = export()
    for name in ("README.md", "dataset_description.json"):
        said = (dataset / name).read_text("utf-8")
        assert "7 of the 8 standards were composed by a language model" in said


def test_the_version_with_most_completers_is_the_one_described(site, export):
    for tempo in (400, 300, 400):
        site.add(tempo=tempo)
        site.visitor().start().finish()
    dataset = export()
    assert load_study(str(dataset / "study.toml")).study.tempo == 400
    assert "--only study_version=1 " in (dataset / "README.md").read_text("utf-8")
    assert "main_version <- 1 " in (dataset / "analysis/load.R").read_text("utf-8")


@pytest.mark.parametrize(("waited_minutes", "minutes"), [(0, 60), (50, 10), (9999, 0)])
def test_time_that_answers_waited_offline_is_not_counted(site, export, waited_minutes, minutes):
    site.add()
    visitor = site.visitor().start(listens=False).listen(3600)
    site.sql("UPDATE runs SET consented_at = started_at")
    visitor.finish(waited_ms=60_000 * waited_minutes)
    [person] = table(export(), "participants")
    assert int(float(person["minutes"])) == minutes
    assert person["flags"] == ""
