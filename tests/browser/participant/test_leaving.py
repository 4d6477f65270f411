"""Withdrawing, declining and being turned away."""

import re

import pytest
import segno
from playwright.sync_api import expect

from experiment.store.runs.tokens import reissue_token
from experiment.store.studies.versions import set_status
from tests.support.server import wait_until

PROLIFIC = "?PROLIFIC_PID=5f3a9c"
RETURN = "Please return your submission on Prolific"
SHORT = {"transpositions": [0]}  # two trials


def text_of(person):
    return expect(person.page.locator("#message-text"))


def reissue(study):
    with study.live.inside():
        return f"{study.url}#run={reissue_token(study.runs()[0]['participant'])}"


@pytest.mark.parametrize("way_back", ["?via=lab", ""], ids=["same link", "another link"])
def test_a_withdrawal_made_offline_is_sent_on_return_though_the_tab_was_closed(new_study, way_back):
    study = new_study(**SHORT)
    person = study.person().begin("?via=lab").rate(1)
    person.page.context.set_offline(True)
    person.withdraw().sees("Erasing your data")
    back = study.another_tab(person)
    person.page.close()
    assert len(study.runs()) == 1

    back.page.context.set_offline(False)
    back.open(way_back).sees("Your data has been erased" if way_back else "Before you start")
    wait_until(lambda: study.runs() == [])


def test_a_withdrawal_whose_reply_was_lost_is_still_confirmed(new_study):
    study = new_study(**SHORT)
    person = study.person().begin().rate(1)
    person.page.route("**/api/run", lambda route: (route.fetch(), route.abort()), times=1)
    person.withdraw().sees("Your data has been erased")
    assert study.runs() == []


@pytest.mark.parametrize(
    ("query", "meanwhile"), [(PROLIFIC, "Your data could not be erased"), ("", "Before you start")]
)
def test_a_withdrawal_that_reached_the_wrong_instance_is_sent_again(new_study, query, meanwhile):
    study = new_study(**SHORT)
    person = study.person().begin(query).finish()
    unknown = {"refused": "bad_link"}
    person.page.route("**/api/run", lambda route: route.fulfill(status=404, json=unknown))
    person.withdraw().sees("Your data could not be erased")
    text_of(person).not_to_contain_text(RETURN)
    person.page.reload()
    person.sees(meanwhile)
    person.page.unroute("**/api/run")
    person.page.reload()
    person.sees("Your data has been erased")
    assert study.runs() == []


def test_an_old_link_is_never_told_that_its_data_was_erased(new_study):
    study = new_study(**SHORT)
    person = study.person().begin().finish(1)
    reissue(study)
    person.withdraw().sees("Your data could not be erased")
    text_of(person).to_contain_text("ask the experimenter")
    assert study.ratings() == [1, 1]


def test_after_a_link_is_reissued_the_old_browser_says_so_and_the_new_link_works(new_study):
    study = new_study(**SHORT)
    person = study.person().begin().rate(1)
    wait_until(study.ratings)
    link = reissue(study)
    person.open().sees("You have a new private link")
    person.page.goto(f"{link}”.")  # as copied out of a sentence
    person.press("Continue")
    person.play_sample().finish(2)
    assert study.ratings() == [1, 2]


def test_a_private_link_that_was_cut_short_says_so(new_study):
    new_study().person().open("#run=0123…").sees("This link does not work")


def test_prolific_participants_who_leave_early_are_told_to_return_their_submission(new_study):
    study = new_study(**SHORT)
    person = study.person().open(PROLIFIC)
    person.use("#decline")
    text_of(person).to_contain_text(RETURN)
    link = person.begin(PROLIFIC).private_link
    elsewhere = study.person()
    elsewhere.page.goto(link)
    elsewhere.press("Continue")
    text_of(elsewhere.withdraw()).to_contain_text(re.compile(f"withdrawn.*{RETURN}", re.S))
    with study.live.inside():
        set_status(study.name, "closed")
    text_of(person.open(PROLIFIC)).to_contain_text(RETURN)
    person.open().sees("This study has closed")
    text_of(person).not_to_contain_text("Prolific")


def test_a_prolific_replacement_is_not_turned_away_from_a_place_that_was_returned(new_study):
    study = new_study(**SHORT, recruitment={"target": 1})
    study.person().begin(PROLIFIC).rate(1)
    study.person().open("?PROLIFIC_PID=next").agree().sees("What you will do")


def test_the_template_consent_form_is_not_offered_at_a_public_address(new_study):
    person = new_study().person(extra_http_headers={"X-Forwarded-For": "192.0.2.1"})
    person.open().sees("This study has not opened yet")


def test_in_lab_mode_the_private_link_is_also_a_qr_code(new_study):
    person = new_study().person().open("?via=lab").agree()
    path = person.page.locator("#instructions figure path")
    expect(path).to_be_visible()
    drawn = {(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)", path.get_attribute("d"))}
    rows = segno.make_qr(person.private_link).matrix_iter()
    assert drawn == {(x, y) for y, row in enumerate(rows) for x, dark in enumerate(row) if dark}
