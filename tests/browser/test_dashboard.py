"""The dashboard in a real browser."""

import json
import os
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.browsers import axe_violations
from tests.support.experimenter import sign_in
from tests.support.studies import tiny


@pytest.fixture
def page(new_page, live):
    page, blocked = new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("console", lambda line: "Security Policy" in line.text and blocked.append(line.text))
    page.clock.install()
    yield sign_in(page, live)
    assert blocked == []


def visit(page, live, route):
    page.goto(f"{live.url}/dashboard/{route}")


def press(page, name):
    page.get_by_role("button", name=name).click()


def assert_usable_by_all(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url
    assert axe_violations(page) == [], page.url


def test_every_page_passes_axe_and_fits_a_phone(page, live):
    name = "a-study-with-a-long-name_" + "x" * 20
    live.add(name, steps=[1, 2], identical_checks=1, background=["age"], recruitment={"target": 9})
    live.visitor(name).start({"age": 20}, via="prolific", recruiter_id="f" * 24).finish(lambda _: 1)
    live.visitor(name).start({}).rate(1, 1)
    study = f"studies/{name}/"
    for route in ("", study, f"{study}stimuli", f"{study}export", f"{study}?source=pilot"):
        visit(page, live, route)
        assert_usable_by_all(page)
    visit(page, live, f"{study}participants")
    assert_usable_by_all(page)

    page.get_by_label("Participant ID, recruiter ID").fill("f" * 24)
    press(page, "Find participant")
    press(page, "Issue a new link")
    assert "#run=" in page.get_by_label("Private link", exact=True).input_value()
    page.get_by_text("Erase…").click()
    assert_usable_by_all(page)
    page.get_by_label("To confirm").fill(page.locator("h2.code").inner_text())
    press(page, "Erase for good")
    expect(page.get_by_text("data is erased")).to_be_visible()

    press(page, "Sign out")
    expect(page.get_by_label("Password")).to_be_focused()
    assert_usable_by_all(page)


def test_progress_refreshes_and_leaves_the_focus_where_it_is(page, live):
    live.add("watched")
    first = live.visitor("watched").start()
    visit(page, live, "studies/watched/participants")
    link = page.locator("tbody a").element_handle()
    link.focus()

    first.finish()
    live.visitor("watched").start().rate(1, 3)
    page.clock.fast_forward(5000)
    expect(page.locator("tbody tr")).to_contain_text(["1 of 4", "4 of 4"])
    expect(page.get_by_label("Whose data")).to_contain_text("Participants 2")
    assert link.evaluate("a => a === document.activeElement && !a.closest('tr').nextElementSibling")

    page.context.set_offline(True)
    page.clock.fast_forward(5000)
    expect(page.get_by_text("these figures may be old")).to_be_visible()


def test_a_link_is_copied_and_a_stimulus_is_seen_and_played(page, live):
    visit(page, live, "studies/tiny/")
    press(page, "Copy: SONA link")
    expect(page.get_by_text("Copied.")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == f"{live.url}/s/tiny?survey_code=%SURVEY_CODE%"

    page.get_by_role("link", name="Stimuli").click()
    assert page.locator("li img").first.evaluate("i => i.decode().then(() => i.naturalWidth)") > 50
    button = page.get_by_role("button", name="Play major1_note2_up1_t0")
    with page.expect_response("**/audio/*.wav"):
        assert button.evaluate("b => (b.click(), b.ariaPressed)") == "true"
    expect(button).to_have_attribute("aria-pressed", "false")  # it played to its end
    assert page.locator("#toast").inner_text() == ""


def test_from_an_upload_to_a_report_a_model_and_an_export(page, live):
    def choose(text):
        file = {"name": "idea.toml", "mimeType": "text/plain", "buffer": text.encode()}
        page.get_by_label("The study file").set_input_files(file)

    page.get_by_role("link", name="Upload a study").click()
    choose(tiny(temp0=90))
    expect(page.get_by_role("alert")).to_contain_text("tempo")
    choose(tiny(steps=[-2, -1, 1, 2], positions=[2, 3]))
    expect(page.get_by_text("This is a new study")).to_be_visible()
    assert_usable_by_all(page)
    press(page, "Start the study")

    page.get_by_role("link", name="Try simulated listeners").click()
    page.get_by_text("Choose the predictors").click()
    press(page, "Try simulated listeners")
    report = page.frame_locator("#fit iframe")
    expect(report.locator("body")).to_contain_text("simulated", ignore_case=True, timeout=300_000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    assert json.loads(download.value.path().read_text())["simulated"] is True
    for suffix, mark in (("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"PNG")):
        with page.expect_download() as download:
            report.get_by_role("link", name=f"Save Figure 1 as {suffix.upper()}").click()
        assert download.value.suggested_filename.endswith(suffix)
        assert mark in download.value.path().read_bytes()[:1000]
    assert page.locator("#fit iframe").bounding_box()["height"] > 1000  # it has no scroll bar
    report.get_by_role("link", name="Provenance").click()
    expect(report.get_by_role("heading", name="Provenance")).to_be_in_viewport()
    assert_usable_by_all(page)

    live.visitor("idea").start().finish()
    page.get_by_role("link", name="Export").click()
    with page.expect_download(timeout=300_000) as download:
        press(page, "Download the ratings")
    assert download.value.suggested_filename == "idea-ratings.csv"
    assert len(download.value.path().read_text().splitlines()) == 1 + 32


def test_a_file_can_be_mended_while_the_upload_page_is_open(page, live, tmp_path):
    def write(**keys):
        (file := tmp_path / "mended.toml").write_text(tiny(**keys), encoding="utf-8")
        os.utime(file, (moment := next(moments), moment))
        return file

    moments, field = count(1_700_000_000, 60), page.get_by_label("The study file")
    visit(page, live, "upload")
    field.set_input_files(write(temp0=90))
    expect(page.get_by_role("alert")).to_contain_text("temp0")

    file = write(tempo=90)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("alert")).to_contain_text("mended.toml has changed since you chose it")
    field.set_input_files(file)
    expect(page.get_by_text("This is a new study")).to_be_visible()

    write(tempo=95)
    press(page, "Start the study")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you chose it")
    field.set_input_files(file)
    press(page, "Start the study")
    expect(page.get_by_role("heading", name="mended", exact=True)).to_be_visible()
    assert (
        "95" in live.sql("SELECT definition FROM versions WHERE name = 'mended'")[0]["definition"]
    )


def test_an_action_after_the_sign_in_has_ended_is_explained_and_can_be_repeated(page, live):
    live.add("lapsed")
    live.visitor("lapsed").start()
    visit(page, live, "studies/lapsed/participants")
    page.locator("tbody a").click()
    page.get_by_label("Reason").fill("fire alarm")
    page.context.clear_cookies()
    press(page, "Exclude")
    expect(page.get_by_role("alert")).to_contain_text("You were signed out, so that was not done")

    sign_in(page.context.new_page(), live)
    press(page, "Exclude")
    expect(page.get_by_text("Excluded by you: fire alarm")).to_be_visible()


def test_a_double_click_on_erase_reports_one_success(page, live):
    live.add("twice")
    live.visitor("twice").start()
    visit(page, live, "studies/twice/participants")
    page.locator("tbody a").click()
    page.get_by_text("Erase…").click()
    page.get_by_label("To confirm").fill(page.locator("h2.code").inner_text())
    page.get_by_role("button", name="Erase for good").dblclick()
    expect(page.locator("#messages")).to_have_text("The participant's data is erased.")


def test_a_study_is_designed_in_the_page_and_no_edit_is_lost(page, live):
    page.get_by_role("link", name="Design a study").click()
    assert_usable_by_all(page)
    page.locator("dt a").first.click()
    field, text = page.get_by_label("The study file"), 'name = "drafted"\n' + tiny()
    expect(page.get_by_text("has no mistakes")).to_be_visible(timeout=30_000)

    field.fill(f"temp0 = 90\n{text}")
    expect(page.get_by_role("alert")).to_contain_text("line 1")
    page.reload()
    expect(field).to_have_value(f"temp0 = 90\n{text}")
    field.fill(text)
    expect(page.locator("#preview")).to_contain_text("drafted has no mistakes")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.locator("li img").first.evaluate("i => i.decode().then(() => i.naturalWidth)") > 50
    assert_usable_by_all(page)

    button = page.get_by_role("button", name="Play major1_note2_up1_t0")
    with page.expect_response("**/design/sound*"):
        button.click()
    expect(button).to_have_attribute("aria-pressed", "false")  # it played to its end
    assert page.locator("#toast").inner_text() == ""
    with page.expect_download() as download:
        press(page, "Download the file")
    assert download.value.suggested_filename == "drafted.toml"
    assert download.value.path().read_text(encoding="utf-8") == text

    press(page, "Review and start")
    press(page, "Start the study")
    expect(page.get_by_role("heading", name="drafted", exact=True)).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_a_running_study_is_edited_in_the_page_and_reopened_by_a_decision(page, live):
    live.add("edited", recruitment={"target": 1})
    live.visitor("edited").start().finish()
    visit(page, live, "studies/edited/")
    page.get_by_role("link", name="Edit the study").click()
    field = page.get_by_label("The study file")
    field.fill(field.input_value().replace("target = 1\n", "target = 5\n"))
    press(page, "Review and start")
    expect(page.locator(".differences")).to_contain_text("recruitment.target")
    assert_usable_by_all(page)
    press(page, "Make these changes")
    expect(page.get_by_role("alert")).to_contain_text("Tick the box")
    page.get_by_label("Reopen this full study").check()
    press(page, "Make these changes")
    expect(page.get_by_text("1 of the target of 5")).to_be_visible()


def test_edits_that_the_browser_cannot_keep_are_guarded(page, live):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('blocked') }")
    visit(page, live, "studies/tiny/edit")
    page.get_by_label("The study file").press("#")
    expect(page.get_by_text("cannot keep your edits")).to_be_visible()
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_drafts_files_outlast_a_reload_until_it_is_discarded(page, live):
    visit(page, live, "design/examples/demo")
    page.get_by_label("The study file").fill('name = "scored"\n' + tiny(standards=["tune.abc"]))
    page.get_by_text("Add files that it names").click()
    score = {"name": "tune.abc", "mimeType": "text/plain", "buffer": b"X:1\nM:2/4\nK:G\nGFGA|"}
    page.get_by_label("Scores, MIDI files").set_input_files(score)
    expect(page.locator("#preview")).to_contain_text("scored has no mistakes", timeout=30_000)
    page.reload()
    expect(page.locator("#preview")).to_contain_text("scored has no mistakes", timeout=30_000)
    expect(page.get_by_text("Chosen: tune.abc.")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Discard my edits")
    assert page.evaluate("localStorage.length") == 0
