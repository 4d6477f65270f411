"""Refitting, evaluating and exporting, in processes of their own."""

import base64
import csv
import html
import io
import json
import multiprocessing
import os
import re
import zipfile
from contextlib import closing

import pytest
from werkzeug.exceptions import InternalServerError

from experiment.study_file.built_in import EXAMPLES
from experiment.web import jobs
from tests.support.experimenter import Experimenter, hidden_value, words
from tests.support.site import Site

STUDY = "/dashboard/studies/tiny"
SECRETS = ["prolific-5f3a", "SHARED-CODE"]


def downloaded(page, ending):
    link = re.search(f'base64,([^"]+)" download="([^"]+{ending})"', page.text)
    return link[2], base64.b64decode(link[1]).decode()


def files_of_jobs(site):
    return [path for path in (site.folder / "jobs").rglob("*") if path.suffix != ".lock"]


@pytest.fixture
def lab(site):
    site.add(steps=[-2, -1, 1, 2, 3], recruitment={"completion_code": SECRETS[1]})
    return Experimenter(site)


def test_a_refit_equals_the_command_on_the_downloaded_dataset(site, lab, melodylab, tmp_path):
    for person in range(1, 5):
        visitor = site.visitor().start(via="prolific", recruiter_id=f"{SECRETS[0]}{person}")
        visitor.finish(lambda trial, person=person: (trial * trial + person * trial) % 5 + 1)
    site.sql("UPDATE runs SET excluded = true, exclusion_note = '<b>late' WHERE id = 4")
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()

    page = lab.post(f"{STUDY}/fit", predictor=["pitch_distance", "tonal_stability"])
    export = lab.post(f"{STUDY}/export", what="dataset")
    assert export.headers["Content-Disposition"] == "attachment; filename=tiny-dataset.zip"
    assert export.headers["Cache-Control"] == "no-store"
    assert files_of_jobs(site) == []

    zipfile.ZipFile(io.BytesIO(export.data)).extractall(dataset := tmp_path / "dataset")
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    options = ["--predictors", "pitch_distance,tonal_stability", "--model", model]
    assert melodylab("fit", dataset, *options, "--report", report).exit_code == 0
    assert downloaded(page, ".json") == ("tiny-v1-model.json", model.read_text(encoding="utf-8"))
    shown = html.unescape(re.search('sandbox="[^"]*" srcdoc="([^"]*)"', page.text)[1])
    written = report.read_text(encoding="utf-8").replace("<dd>dataset<", "<dd>Version 1 of tiny<")
    assert shown == downloaded(page, ".html")[1] == written
    assert not any(text in shown for text in [*SECRETS, site.pilot_token, "<b>late"])

    # Another server, which has never seen the model, evaluates it.
    assert '<option value="tiny/1/pilot">tiny, version 1: 1 pilot<' in page.text
    with closing(Site(site.folder)) as second:
        form = {"model": hidden_value(page, "model"), "ratings": "tiny/1/pilot"}
        evaluation = Experimenter(second).post(f"{STUDY}/evaluate", **form)
    assert downloaded(evaluation, ".html")[0] == "tiny-v1-pilot-evaluation.html"
    assert "mongeau-sankoff" in downloaded(evaluation, ".html")[1].lower()


def test_simulated_listeners_are_labelled_and_never_stored(site, lab):
    assert "Nobody has completed" in words(lab.post(f"{STUDY}/fit"))
    page = lab.post(f"{STUDY}/fit", simulate="")
    name, model = downloaded(page, ".json")
    assert (name, json.loads(model)["simulated"]) == ("tiny-v1-simulated-model.json", True)
    assert "Simulated data." in words(page)
    assert site.sql("SELECT * FROM runs") == []


@pytest.mark.parametrize("example", ["contour-and-interval", "triads", "two-choice"])
def test_each_choice_task_gets_a_report_and_a_model_to_evaluate(site, example):
    if example in EXAMPLES:
        site.add_built_in(example)
    else:
        site.add(example, task=example, positions=[2, 3], steps=[-2, -1, 1, 2])
    lab, study = Experimenter(site), f"/dashboard/studies/{example}"
    page = lab.post(f"{study}/fit", simulate="")
    assert "Simulated data" in downloaded(page, ".html")[1]
    form = {"model": hidden_value(page, "model"), "ratings": f"{example}/1/new"}
    assert "Simulated data" in downloaded(lab.post(f"{study}/evaluate", **form), ".html")[1]


def test_a_refusal_of_the_data_names_no_file_or_option(site):
    site.add(exclusion={"on": ["one_rating"]}, steps=[1, 2])
    site.visitor().start().finish(lambda _: 3)
    reply = Experimenter(site).post(f"{STUDY}/fit")
    assert reply.status_code == 422
    assert "Version 1 of tiny" in words(reply)
    assert not re.search(r"--\w|\.csv", words(reply))


def test_typed_text_is_a_download_of_its_own(site, lab):
    site.visitor().start().finish()
    site.sql("UPDATE runs SET excluded = true, exclusion_note = 'Phoned us'")
    assert "Phoned us" in lab.post(f"{STUDY}/export", what="typed_text").text


def test_a_jobs_refusal_is_shown_in_its_own_words(site, lab):
    reply = lab.post(f"{STUDY}/evaluate", model="{", ratings="tiny/1/new")
    assert reply.status_code == 422
    assert "not valid JSON" in words(reply)
    assert not any(text in reply.text for text in ("Traceback", "Error: ", str(site.folder)))
    assert files_of_jobs(site) == []


def test_the_ids_for_payment_cover_every_version(site, database, lab):
    site.visitor().start(via="prolific", recruiter_id="first").finish()
    site.add(tempo=300)
    site.visitor().start(via="prolific", recruiter_id="second").finish()
    ids = lab.post(f"{STUDY}/export", what="recruiter_ids").text
    assert "first" in ids
    assert "second" in ids
    table = lab.post(f"{STUDY}/export?version=1", what="ratings", versions="one").text
    assert list(csv.DictReader(io.StringIO(table))) == site.exported("tiny", "--study-version", "1")


def test_jobs_are_bounded_in_number_and_participants_go_on(site, lab):
    with site.inside(), jobs.job(), jobs.job():
        assert lab.post(f"{STUDY}/export", what="ratings").status_code == 429
        assert site.visitor().start().finish().state["stage"] == "completed"


def test_a_job_runs_in_its_own_process_and_folder_at_low_priority(site):
    with site.inside(), jobs.job() as work:
        assert work.call(os.getpid) != os.getpid()
        assert work.call(os.getcwd) == str(work.folder)
        assert work.call(os.getpriority, os.PRIO_PROCESS, 0) >= 10


def test_a_job_is_stopped_when_its_time_is_up(site, lab, monkeypatch):
    monkeypatch.setattr(jobs, "SECONDS", 0)
    before = set(multiprocessing.active_children())
    assert "was stopped" in words(lab.post(f"{STUDY}/fit", simulate=""))
    assert set(multiprocessing.active_children()) <= before
    assert files_of_jobs(site) == []


@pytest.mark.parametrize(
    ("call", "logged"), [((int, "a private answer"), "ValueError"), ((os._exit, 1), "no result")]
)
def test_a_job_that_crashes_is_logged_without_its_data(site, caplog, call, logged):
    with site.inside(), jobs.job() as work, pytest.raises(InternalServerError):
        work.call(*call)
    assert logged in caplog.text
    assert "a private answer" not in caplog.text


def test_a_restart_deletes_what_a_killed_job_left_and_spares_a_running_one(site):
    with site.inside(), jobs.job() as running:
        (abandoned := running.folder.with_name("1")).mkdir()
        for folder in running.folder, abandoned:
            (folder / "ratings.csv").write_text("personal")
        Site(site.folder).close()
        assert (running.folder / "ratings.csv").exists()
        assert not abandoned.exists()
