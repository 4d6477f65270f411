"""Designing a study in the page."""

import html
import io
import re

import pytest

from experiment.audio.bank import SHIPPED
from experiment.store.studies.installing import install
from experiment.study_file.built_in import SHIPPED as STUDIES
from experiment.study_file.built_in import example_text
from experiment.study_file.loading import load_upload
from tests.support.experimenter import Experimenter, hidden_value, words
from tests.support.studies import tiny

SCORES = {
    "tune.abc": "X:1\nM:2/4\nL:1/8\nK:G\nGFGA|",
    "tune.krn": "**kern\n*M2/4\n*k[f#]\n*G:\n8g\n8f#\n8g\n8a\n*-\n",
}


def form_of(page):
    text = html.unescape(re.search(r"<textarea[^>]*>\n(.*)</textarea>", page.text, re.S)[1])
    return {"text": text} | {name: hidden_value(page, name) for name in ("file_name", "stored")}


@pytest.mark.parametrize("example", STUDIES)
def test_each_example_opens_as_a_study_without_mistakes(site, example):
    lab = Experimenter(site)
    route = f"/dashboard/design/examples/{example}"
    assert f'href="{route}"' in lab.get("/dashboard/design").text
    draft = lab.post("/dashboard/design/check", **form_of(lab.get(route)))
    if "tunes.zip" in example_text(example):
        assert '"tunes.zip" is not among the uploaded files' in words(draft)
        return
    assert f"my-{example} has no mistakes" in words(draft)
    assert "data:image/svg+xml" in draft.text


def test_a_stored_study_opens_as_it_is_with_its_codes_and_its_bank(site):
    text = tiny(bank="own.bank", recruitment={"prolific_code": "C1CODE"}, title="</textarea>")
    with site.inside():
        install(load_upload({"tiny.toml": text.encode(), "own.bank": SHIPPED.read_bytes()}))
    lab = Experimenter(site)
    form = form_of(lab.get("/dashboard/studies/tiny/edit"))
    assert "C1CODE" in form["text"]
    assert "already has exactly this study" in words(lab.post("/dashboard/upload", **form))


def test_a_draft_sounds_as_the_study_will(site):
    site.add()
    lab, form = Experimenter(site), {"text": tiny(), "file_name": "draft.toml"}
    drafted = re.search('data-sound="(.*?)"', lab.post("/dashboard/design/check", **form).text)
    stored = re.search('data-sound="(.*?)"', lab.get("/dashboard/studies/tiny/stimuli").text)
    assert lab.post(drafted[1], **form).data == lab.get(stored[1]).data


def test_a_mistake_is_named_with_its_line(site):
    form = {"text": 'based_on = "demo"\r\ntemp0 = 90\r\n', "file_name": "draft.toml"}
    reply = Experimenter(site).post("/dashboard/design/check", **form)
    assert reply.status_code == 422
    assert "line 2" in words(reply)


@pytest.mark.parametrize("score", SCORES)
def test_a_score_can_be_added_and_keeps_its_spelling(site, score):
    form = {"text": tiny(standards=[score]), "file_name": "draft.toml"}
    file = io.BytesIO(SCORES[score].encode()), score
    draft = Experimenter(site).post("/dashboard/design/check", files=file, **form)
    assert 'alt="2/4 G4 F#4 G4 A4"' in draft.text
    assert "G major" in words(draft)


@pytest.mark.parametrize("route", ["design/check", "upload"])
def test_the_server_itself_derives_nothing_from_a_draft(site, monkeypatch, route):
    monkeypatch.delattr("experiment.design.plan.make_materials")
    reply = Experimenter(site).post(f"/dashboard/{route}", text=tiny(), file_name="draft.toml")
    assert "draft has no mistakes" in words(reply)
