"""Both reports, read in a real browser."""

from base64 import b64decode
from hashlib import sha256
from xml.etree import ElementTree

import pytest

import experiment
from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tasks import evaluate, evaluation_report, fit, fit_report
from experiment.study_file.loading import load_study
from experiment.study_file.preregistration import preregistration_hash
from experiment.study_file.publishing import study_toml
from experiment.version import __version__
from tests.analysis import sample_tables as tables
from tests.support.browsers import axe_violations

MARKUP = "<script>alert(1)</script><b id='typed'>$\\bad{$"
MODEL = "_$x^$漢&.json"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A dataset with users' text in each column that a report shows, and both reports."""
    folder = tmp_path_factory.mktemp("report")
    (folder / "data").mkdir()
    described = {"source": "simulated", "study": MARKUP, "gender": MARKUP, "excluded_reason": ""}
    rows = [row | described | {"scale_min": 1, "scale_max": 5} for row in tables.simulate(9)]
    for row in rows[:192]:
        row |= {"participant": MARKUP, "excluded_reason": MARKUP}
    tables.write_rows(folder / "data/ratings_data.csv", rows)
    study = load_study("replication").study.model_copy(update={"tempo": 96.0})
    (folder / "study.toml").write_text(study_toml(study), encoding="utf-8")
    ratings = read_ratings(folder)
    fitted = fit(ratings)
    model = folder / MODEL
    model.write_text(fitted.model().to_json(), encoding="utf-8")
    (folder / "fit.html").write_text(fit_report(fitted), encoding="utf-8")
    page = evaluation_report(evaluate(ratings, [model, "vempala-russo"]))
    (folder / "evaluate.html").write_text(page, encoding="utf-8")
    return folder


@pytest.mark.parametrize(("name", "figures"), [("fit", 6), ("evaluate", 4)])
def test_a_report_is_self_contained_accessible_and_labelled(name, figures, folder, new_page):
    page, requests = new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / f"{name}.html").as_uri())
    assert len(requests) == 1
    assert page.locator("script, #typed").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    text = page.inner_text("body")
    assert f"Left out (excluded: {MARKUP})" in text
    assert sha256((folder / "data/ratings_data.csv").read_bytes()).hexdigest() in text
    assert f"melodylab {__version__}" in text
    assert str(folder) not in page.content()
    assert page.locator("figure svg:has-text('Simulated data')").count() == figures
    links = page.locator("a[download$='.svg']").all()
    assert len(links) == figures
    for link in links:
        drawing = ElementTree.fromstring(b64decode(link.get_attribute("href").split(",")[1]))
        assert "Simulated data" in drawing.itertext()
    for suffix, start in ("pdf", b"%PDF"), ("png", b"\x89PNG"):
        links = page.locator(f"a[download$='.{suffix}']").all()
        files = [b64decode(link.get_attribute("href").split(",")[1]) for link in links]
        assert [file[:4] for file in files] == [start] * figures
    assert axe_violations(page) == []


def test_a_name_in_a_figure_stays_text(folder):
    page = (folder / "evaluate.html").read_text(encoding="utf-8")
    assert "> _$x^$漢&amp;.json</text>" in page


def test_the_method_is_drawn_from_the_design(folder):
    page = (folder / "fit.html").read_text(encoding="utf-8")
    for fact in (
        "8 standards of 8 notes (4 in C major and 4 in C minor)",
        "12 variants, in which note 4 or 5 was moved up or down by 1 to 3 scale steps",
        "in the same key and transposed up 4 semitones or down 3 semitones",
        "each standard was played 6 times",
        "at 96 quarter notes a minute",
        "4 transposition sets, of 2 participants",
    ):
        assert fact in page


def test_results_are_set_in_apa_style_and_real_data_is_not_called_simulated(melodylab, tmp_path):
    melodylab("fit", tables.DATA / "simulated.csv", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8").replace("&nbsp;", " ")
    assert "<i>R</i>² = .30, <i>F</i>(3, 92) = 12.99, <i>p</i> &lt; .001." in page
    assert "contour change, <i>b</i> = −0.18, <i>t</i>(92) = −2.11, <i>p</i> = .038" in page
    assert "Simulated data" not in page


def test_the_findings_fit_on_the_first_screen(folder, new_page):
    page = new_page(viewport={"width": 1280, "height": 720})
    page.goto((folder / "fit.html").as_uri())
    box = page.locator(".findings").bounding_box()
    assert box["y"] + box["height"] < 720


def test_it_prints_the_standards_and_says_which_a_language_model_composed():
    result = fit(experiment.simulate("replication", 4))
    said = "7 of the 8 standards were composed by a language model."
    assert said in result.summary()
    page = result.report()
    assert said in page
    assert page.count("<td>a language model</td>") == 7
    assert "G4 F4 G4 A4 F4 E4 D4 C4" in page
    assert page.count('<img class="staff"') == 8


def test_it_says_whether_the_design_is_the_preregistered_one(folder, melodylab, tmp_path):
    def said(study, table, *options):
        melodylab("check", study, "--preregistration", plan := tmp_path / "plan.md")
        return " ".join(melodylab("fit", table, "--preregistration", plan, *options).stdout.split())

    assert "The data's design matches the preregistration." in said(folder / "study.toml", folder)
    options = "--predictors", "opti3", "--enter", 0.4, "--only", "transposition_set=2"
    assert (
        "DEPARTS from the planned one: the predictors were opti3; the stepwise thresholds were 0.4 "
        "and 0.4; only rows with transposition_set = 2 were used."
    ) in said(folder / "study.toml", folder, *options)
    assert "does NOT match" in said("replication", folder)
    assert "It is not known whether" in said("replication", tables.DATA / "simulated.csv")
    study = load_study(str(folder / "study.toml")).study
    assert preregistration_hash(study) in (folder / "fit.html").read_text(encoding="utf-8")
