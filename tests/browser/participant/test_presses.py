"""No press acts on something that appeared under the finger."""

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}


def centre(page, selector):
    page.locator(selector).first.click(trial=True)  # waits until it takes presses
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap_again_and_again(page, first, then):
    """A triple tap on `first`, where by the worst of luck `then` appears in its place."""
    page.touchscreen.tap(*centre(page, first))
    box = page.locator(then).first.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(box["x"] + 9, box["y"] + 9)


@pytest.fixture
def study(new_study):
    return new_study(transpositions=[0])


@pytest.fixture
def person(study):
    """Someone at a phone. Their timers stand still on `page.evaluate("hold()")`, however busy
    this machine is, so that the taps that follow are always quick ones."""
    person = study.person(**PHONE)
    person.page.add_init_script("""
      const later = setTimeout;
      let held = null;
      window.setTimeout = (action, ms) => {
        const id = later(() => (held ? held.set(id, action) : action()), ms);
        return id;
      };
      const cancel = clearTimeout;
      window.clearTimeout = (id) => (held?.delete(id), cancel(id));
      const fromNow = () => (held = new Map());
      window.hold = () => addEventListener("click", fromNow, { capture: true, once: true });
      window.release = () => { const due = held; held = null; due.forEach((action) => action()); };
    """)
    return person


def test_quick_taps_neither_withdraw_nor_rate(study, person):
    page = person.begin().rate(1).page
    person.go_on()
    for first, then in [("#your-data", "#withdraw"), ("#stay", "#choices button")]:
        page.evaluate("hold()")
        tap_again_and_again(page, first, then)
        page.evaluate("release()")
        expect(page.locator(then).first).to_be_visible()
    page.tap("#choices button[value='4']")
    person.finish()
    assert study.ratings() == [1, 4]


def test_quick_taps_do_not_consent_for_the_next_person(study, person):
    page = person.begin().rate(1).open().page
    page.evaluate("hold()")
    tap_again_and_again(page, "#message-actions button >> nth=1", "#agree")
    page.evaluate("release()")
    page.tap("#decline")
    person.sees("That is fine")
    assert len(study.runs()) == 1


def test_a_finger_that_came_down_too_soon_does_nothing_however_late_it_lifts(study, person):
    page = person.begin().page
    person.go_on()
    page.evaluate("hold()")
    page.tap("#your-data")
    box = page.locator("#withdraw").bounding_box()
    touch = page.context.new_cdp_session(page)
    point = {"x": box["x"] + 9, "y": box["y"] + 9}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    page.evaluate("release(); document.body.classList.remove('settling')")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.tap("#stay")
    person.finish(2)
    assert study.ratings() == [2, 2]
