"""The main path in Firefox and WebKit, and in a browser without recent features."""

import json
from contextlib import suppress
from itertools import pairwise

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.browser.person import BUTTON, END, UNLOCKED
from tests.support.server import wait_until


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium warns of its own call
@pytest.mark.parametrize(("engine", "family"), [("firefox", "Firefox"), ("webkit", "Safari")])
def test_the_main_path_works(new_study, request, engine, family):
    study = new_study(training=1, blocks="mode", background=["age"])
    browser = request.getfixturevalue(engine)

    def shown(selector):
        script = """return !document.querySelector(".settling")
          && [...document.querySelectorAll(arguments[0])].find((e) => e.checkVisibility())"""
        return browser.execute_script(script, selector)

    def find(selector):
        return wait_until(lambda: shown(selector))

    def press(button, until):
        """As a person would, presses again if a busy machine let nothing come of it."""
        for _ in range(5):
            if found := shown(button):
                found.click()
            with suppress(AssertionError):
                return wait_until(lambda: shown(until), seconds=12)
        pytest.fail(f"{button} led nowhere: {browser.find_element(By.TAG_NAME, 'body').text}")

    def rate(*ratings):
        for rating in ratings:
            while (found := find(f"{BUTTON}, {UNLOCKED}")).tag_name == "button":
                found.click()
            webdriver.ActionChains(browser).send_keys(str(rating)).perform()

    browser.get(study.url)
    find("#agree").click()
    find(".typed").send_keys("30")
    buttons = "#questionnaire button", "#understood", "#volume-play", "#volume-done.primary"
    for button, following in pairwise(buttons):
        press(button, until=following)
    find(buttons[-1]).click()
    rate(1, 2)
    browser.refresh()
    rate(4, 5)
    find(END)

    assert study.ratings() == [1, 2, 4, 5]
    (run,) = study.runs()
    assert (run["browser"], json.loads(run["answers"])) == (family, {"age": 30})
    assert browser.find_element(By.ID, "code").text == run["personal_code"]


def test_a_run_needs_nothing_that_safari_lacked_before_15_4(new_study):
    study = new_study(transpositions=[0])
    person = study.person()
    person.page.add_init_script("""
      for (const name of ["showModal", "close", "open"]) delete HTMLDialogElement.prototype[name];
      for (const name of ["wakeLock", "locks"]) delete Navigator.prototype[name];
      delete window.BroadcastChannel;
      delete window.HTMLDialogElement;""")
    person.begin().finish(2)
    assert study.ratings() == [2, 2]
    person.withdraw().sees("Your data has been erased")


def test_a_browser_that_cannot_run_the_scripts_is_not_left_at_loading(new_study):
    person = new_study().person()
    person.page.route("**/main.js", lambda route: route.abort())
    advice = person.open().page.get_by_text("try a more recent browser")
    expect(advice).to_be_hidden()
    person.page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    expect(advice).to_be_visible()
