"""An experimenter explores melodies in a real browser, with real jobs behind the page."""

import shutil

import pytest
from playwright.sync_api import expect
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from experiment.measures.model import PUBLISHED
from experiment.music.formats.note_names import parse_melody
from tests.support.browsers import axe_violations
from tests.support.experimenter import password_of, sign_in
from tests.support.server import wait_until
from tests.web.test_explore import STANDARD, TWINKLE, VARIANT, midi, two_voices, zipped

COMPILING_MS = 200_000  # the first job on a machine compiles the measures


@pytest.fixture
def page(live, new_page):
    page = sign_in(new_page(), live)
    blocked = []
    page.on("console", lambda line: "Content Security" in line.text and blocked.append(line.text))
    page.get_by_role("link", name="Explore").click()
    answered(page)
    yield page
    assert blocked == []


def answered(page):
    answer = page.locator("#answer")
    expect(answer).to_have_attribute("aria-busy", "false", timeout=COMPILING_MS)
    return answer


def choose(page, label, name, data):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": data})


def play(page, label):
    """Returns once the browser has decoded the sound and begun to play it."""
    page.evaluate("""() => {
        const play = HTMLMediaElement.prototype.play;
        HTMLMediaElement.prototype.play = function () {
            const started = play.call(this);
            window.seconds = started.then(() => this.duration);
            return started;
        };
    }""")
    page.get_by_role("button", name=label).click()
    return page.evaluate("window.seconds")


def require_accessible_on_laptop_and_phone(page):
    for width in (1280, 320):
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("() => document.getAnimations().length === 0")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert axe_violations(page) == []


def test_an_experimenter_compares_typed_and_uploaded_melodies(page):
    expect(page.locator('[data-measure="vempala-russo"] .score')).to_have_text("3.27")
    staff = page.get_by_role("img", name=f"Staff notation of {VARIANT}. Differing notes: 4.").first
    assert staff.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
    assert play(page, "Play the standard") == pytest.approx(2.5)
    require_accessible_on_laptop_and_phone(page)

    comparison = page.get_by_role("textbox", name="Comparison", exact=True)
    choose(page, "Score or MIDI… for the comparison", "song.mid", b"not MIDI")
    expect(page.locator("#comparison-problem")).to_contain_text("song.mid: ")
    expect(comparison).to_have_value(VARIANT)

    choose(page, "Score or MIDI… for the comparison", "duet.mid", two_voices(TWINKLE, "C3:4 G2:4"))
    expect(page.locator("#comparison-problem")).to_contain_text("Choose one under Voice")
    assert axe_violations(page) == []
    page.get_by_label("Voice of the comparison").select_option(index=2)
    expect(answered(page)).to_contain_text("Does not apply")
    assert parse_melody(comparison.input_value()) == parse_melody(TWINKLE)
    page.reload()
    expect(answered(page)).to_contain_text("Comparison: duet.mid")

    comparison.fill("A4 G4 A4 B4 G4 F#4 E4 D4")
    expect(page.locator("#question").get_by_text("duet.mid")).to_be_hidden()
    comparison.press("Enter")
    expect(answered(page)).to_contain_text("No note differs, after a transposition up by 2")


def test_a_collection_is_uploaded_only_to_a_server_that_lacks_it(page, live):
    replies = []
    page.on("response", lambda reply: reply.url.endswith("/answer") and replies.append(reply))
    odd_name = '<img src=x onerror="alert(1)">.mid'
    tunes = {odd_name: midi(TWINKLE), "paper.mid": midi(STANDARD), "broken.mid": b"no"}
    page.get_by_label("Search a collection").check()
    choose(page, "Zip or files…", "tunes.zip", zipped(tunes))
    expect(answered(page).locator("bdi")).to_have_text(["paper.mid", odd_name])
    expect(page.get_by_text("broken.mid: ")).to_be_visible()
    assert play(page, "Play paper.mid") == pytest.approx(2.5)
    require_accessible_on_laptop_and_phone(page)

    replies.clear()
    shutil.rmtree(live.folder / "collections")  # as on another server
    page.get_by_role("textbox", name="Query").fill(TWINKLE)
    page.get_by_role("button", name="Search", exact=True).click()
    expect(answered(page).locator("bdi")).to_have_text([odd_name, "paper.mid"])
    assert ["needs_collection" in reply.json() for reply in replies] == [True, False]


def test_nothing_is_lost_to_back_a_reload_or_an_ended_sign_in(page, live):
    def still_has_the_hits():
        expect(answered(page).locator("bdi")).to_have_text(["star.mid", "paper.mid"])
        expect(page.get_by_role("textbox", name="Query")).to_have_value(TWINKLE)

    tunes = {"star.mid": midi(TWINKLE), "paper.mid": midi(STANDARD)}
    page.get_by_label("Search a collection").check()
    page.get_by_role("textbox", name="Query").fill(TWINKLE)
    choose(page, "Zip or files…", "tunes.zip", zipped(tunes))
    still_has_the_hits()
    page.get_by_role("button", name="Compare with paper.mid").click()
    expect(answered(page)).to_contain_text("Comparison: paper.mid")
    page.go_back()
    still_has_the_hits()

    page.context.clear_cookies()
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.locator("#question-problem")).to_contain_text("You were signed out")
    sign_in(page, live).get_by_role("link", name="Explore").click()
    still_has_the_hits()


def test_choosing_a_model_leaves_the_measure_alone(page):
    page.get_by_label("Search a collection").check()
    choose(page, "Fitted model…", "mine.json", PUBLISHED.to_json().encode())
    expect(page.get_by_text("mine.json")).to_be_visible()
    expect(answered(page).locator("bdi")).to_have_count(10)
    expect(page.get_by_label("Measure")).to_have_value("alignment")


def test_the_page_works_in_firefox(live, firefox, tmp_path):
    def shows(words):
        return wait_until(lambda: words in firefox.find_element(By.ID, "answer").text, 200)

    firefox.get(f"{live.url}/explore/")
    firefox.find_element(By.NAME, "password").send_keys(password_of(live), Keys.ENTER)
    wait_until(lambda: firefox.find_elements(By.ID, "answer"))
    shows("1 note differs")
    (tune := tmp_path / "air.abc").write_text("X:1\nL:1/8\nK:G\ndcde cBAG|\n")
    firefox.find_element(By.CSS_SELECTOR, "[data-uploads=comparison]").send_keys(str(tune))
    shows("No note differs, after a transposition up by 7 semitones")
    firefox.refresh()
    shows("Comparison: air.abc")
    width = "return document.querySelector('.notation img').naturalWidth"
    assert wait_until(lambda: firefox.execute_script(width)) > 100
