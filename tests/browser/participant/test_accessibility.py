"""Keyboards, screen readers, small screens and other languages."""

import json
import re

import pytest
from playwright.sync_api import expect

from experiment.design.participation.wording import WORDING
from tests.browser.person import BUTTON, UNLOCKED
from tests.support.browsers import axe_violations

EVERY_SCREEN = {
    "transpositions": [0],
    "blocks": "mode",
    "training": 1,
    "practice": 1,
    "background": ["age", "gender"],
    "questions": [{"name": "remarks", "kind": "text", "prompt": "ملاحظات"}],
}


def walk(person, look):
    """Takes a run by keyboard alone, calling `look` on each screen."""
    page, keyboard = person.page, person.page.keyboard

    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(20):
            keyboard.press("Tab")
            if page.locator(selector).first.evaluate("target => target.matches(':focus')"):
                return
        raise AssertionError(f"{selector} cannot be reached")

    def use(selector):
        tab_to(selector)
        look()
        keyboard.press("Enter")

    person.open("?PROLIFIC_PID=")
    tab_to("#id-field")
    keyboard.type("p1")
    use("#id-form button")
    use("#agree")
    use("#questionnaire button")  # unanswered, to show the errors
    keyboard.type("٢٣")
    tab_to("[value=female]")
    keyboard.press("Space")
    tab_to("[data-kind=text] .declines")
    keyboard.press("Space")
    use("#questionnaire button")
    use("#understood")
    use("#your-data")
    look()
    keyboard.press("Escape")
    use("#volume-play")
    use("#volume-done.primary")
    while True:
        found = page.wait_for_selector(f"{BUTTON}, {UNLOCKED}, #code:visible")
        if found.get_attribute("id") == "code":
            return look()
        is_trial = found.get_attribute("id") == "listening"
        use("#choices button[value='2']" if is_trial else BUTTON)
        look()


@pytest.mark.parametrize(
    "screen",
    [
        {"viewport": {"width": 320, "height": 568}},
        {"viewport": {"width": 640, "height": 360}, "device_scale_factor": 2},
    ],
    ids=["320 px", "200% zoom"],
)
def test_every_screen_works_by_keyboard_fits_and_passes_axe(new_study, screen):
    study = new_study(**EVERY_SCREEN, recruitment={"prolific_code": "C0DE"})
    person = study.person(**screen)

    def look():
        assert axe_violations(person.page) == []
        assert person.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    walk(person, look)
    assert study.ratings() == [2, 2, 2]
    assert json.loads(study.runs()[0]["answers"]) == {
        "age": 23,
        "gender": "female",
        "remarks": None,
    }


def test_every_word_can_be_replaced_and_written_right_to_left(new_study):
    arabic = {
        key: " ".join(["نص <b>", *re.findall(r"\{\w+\}", text)]) for key, text in WORDING.items()
    }
    person = new_study(**EVERY_SCREEN, language="ar", text=arabic).person()

    def look():
        seen = person.page.title() + person.page.inner_text("body")
        seen += "".join(re.findall(r'"(.*?)"', person.page.locator("body").aria_snapshot()))
        assert "<b>" in seen  # as text
        assert re.findall(r"[a-z]{2,}", seen.replace("Prolific", "")) == []

    walk(person, look)
    assert person.page.evaluate("getComputedStyle(document.body).direction") == "rtl"


def test_a_screen_reader_has_nothing_to_say_while_a_stimulus_plays(new_study):
    person = new_study(tempo=160, transpositions=[0], pause=0.5).person().begin()
    person.go_on()
    expect(person.page.locator("#prompt")).to_be_focused()
    person.page.route("**/ratings", lambda route: route.abort())  # so that a notice is due
    person.page.evaluate("""() => {
      window.changes = [];
      const note = () => changes.push(audio.currentTime);
      const all = { subtree: true, childList: true, attributes: true, characterData: true };
      new MutationObserver(note).observe(document.body, all);
      addEventListener("focusin", note);
    }""")
    person.rate(3).go_on()
    expect(person.page.get_by_role("status")).to_contain_text("Your ratings are safe")
    changes = person.page.evaluate("changes.map(time => time - played.at(-1).when)")
    assert changes
    assert [time for time in changes if 0 < time < 2.24] == []


@pytest.mark.parametrize(("highest", "axis"), [(5, "y"), (11, "x")])
def test_on_a_phone_any_scale_has_equal_buttons_in_one_line(new_study, highest, axis):
    study = new_study(scale={"highest": highest})
    person = study.person(viewport={"width": 320, "height": 640}).begin()
    assert person.go_on()
    boxes = [button.bounding_box() for button in person.page.locator("#choices button").all()]
    assert len(boxes) == highest
    assert len({(round(box["width"]), round(box[axis])) for box in boxes}) == 1
    assert axe_violations(person.page) == []
