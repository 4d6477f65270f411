"""Questions, questionnaires, and those whom their answers turn away."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browsers import axe_violations

AGREEMENT = ["Completely disagree", "Strongly disagree", "Disagree", "Neither agree nor disagree"]
AGREEMENT += ["Agree", "Strongly agree", "Completely agree"]
HABITS = {
    "name": "habits",
    "prompt": "How much do you agree?",
    "choices": AGREEMENT,
    "items": [
        {"item": "hum", "text": "I hum while I walk.", "subscales": ["all"]},
        {"item": "quiet", "text": "I like silence best.", "subscales": ["all"], "reverse": True},
        {"item": "bands", "text": "Bands that I have played in", "choices": ["0", "1", "More"]},
    ],
}


def answers(study):
    return json.loads(study.runs()[0]["answers"])


def test_a_number_that_could_mean_two_things_is_asked_for_again(new_study):
    study = new_study(questions=[{"name": "hours", "kind": "number", "prompt": "Hours?"}])
    person = study.person().open().agree()
    for typed in ["10.000", "10,000", "10 000", "1.000,5", "२३.२३२"]:
        person.page.fill(".typed", "ten")
        person.use("#questionnaire button")
        expect(person.page.locator("fieldset .error")).to_contain_text("Enter a number")
        person.page.fill(".typed", typed)
        person.use("#questionnaire button")
        expect(person.page.locator("fieldset .error")).to_contain_text("no separator")
    person.page.fill(".typed", "0,125")
    person.use("#questionnaire button")
    person.sees("What you will do")
    assert answers(study) == {"hours": 0.125}


def test_offline_the_consent_form_and_the_answers_lock_while_they_wait(new_study):
    study = new_study(background=["age"])
    person = study.person().open()
    page = person.page
    person.sees("Before you start")
    page.context.set_offline(True)
    person.agree()
    expect(page.get_by_role("status")).to_contain_text("cannot be reached")
    expect(page.locator("#decline")).to_be_disabled()
    page.context.set_offline(False)
    page.fill(".typed", "23")
    page.context.set_offline(True)
    person.use("#questionnaire button")
    expect(page.locator("#questionnaire :is(input, button):enabled")).to_have_count(0)
    page.context.set_offline(False)
    person.sees("What you will do")
    assert answers(study) == {"age": 23}


@pytest.mark.parametrize("width", [320, 1200])
def test_a_questionnaire_fits_outlasts_a_reload_and_is_scored(new_study, width):
    study = new_study(transpositions=[0], questionnaires=[HABITS])
    person = study.person(viewport={"width": width, "height": 700}).open().agree()
    page = person.page

    def point(item, label):
        return page.get_by_role("group", name=item).get_by_label(label, exact=True)

    point("I hum", "Agree").check()
    point("I like", "Strongly disagree").check()
    page.reload()
    person.press("Continue")
    person.use("#questionnaire button")
    expect(page.locator("fieldset .error")).to_have_text(["", "", "Please answer this question."])
    assert axe_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    first, last = (point("I hum", AGREEMENT[end]).bounding_box() for end in (0, -1))
    assert (first["y"] == last["y"]) == (width == 1200)

    point("Bands", "Prefer not to say").check()
    person.use("#questionnaire button")
    person.set_volume().finish()
    assert answers(study) == {"habits_hum": 5, "habits_quiet": 2, "habits_bands": None}
    assert float(study.rows()[0]["habits_all"]) == (5 + 6) / 2


def test_an_answer_can_screen_out_and_a_full_group_turns_away(new_study):
    groups = {
        "younger": {"question": "age", "max": 40, "target": 1},
        "older": {"question": "age", "min": 41, "target": 1},
    }
    recruitment = {"groups": groups, "screen_out": [{"question": "age", "max": 17}]}
    study = new_study(transpositions=[0], background=["age"], recruitment=recruitment)

    def aged(age, query=""):
        person = study.person().open(query).agree()
        person.page.fill(".typed", str(age))
        person.use("#questionnaire button")
        return person

    aged(12).sees("Thank you for your answers")
    aged(30).set_volume().finish()
    text = aged(31, "?PROLIFIC_PID=abc").page.locator("#message-text")
    expect(text).to_contain_text("places for people with your background")
    expect(text).to_contain_text("return your submission")
    aged(50).sees("What you will do")
