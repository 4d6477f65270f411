"""Who a participant is: recruiters, tabs, shared computers and withdrawal."""

import pytest
from playwright.sync_api import expect

from tests.support.server import wait_until

PROLIFIC = "?PROLIFIC_PID=5f3a9c&STUDY_ID=s1&SESSION_ID=x9"
CREDIT = "https://lab.example/webstudy_credit.aspx?experiment_id=12&credit_token=abc&survey_code="
SHORT = {"transpositions": [0]}  # two trials


def test_a_prolific_id_leaves_the_address_bar_and_the_run_ends_at_prolific(new_study):
    study = new_study(**SHORT, recruitment={"prolific_code": "C0DE"})
    person = study.person().open(PROLIFIC)
    person.sees("Before you start")
    assert person.page.url == f"{study.url}?via=prolific"
    person.page.reload()
    person.agree().set_volume().finish()

    link = person.page.get_by_role("link", name="Return to Prolific")
    expect(link).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE")
    person.sees("About this study")
    (run,) = study.runs()
    ids = run["recruiter_id"], run["recruiter_study"], run["recruiter_session"]
    assert ids == ("5f3a9c", "s1", "x9")


def test_an_unfilled_placeholder_is_no_identity_and_the_id_is_asked_for(new_study):
    study = new_study(**SHORT, recruitment={"sona_url": f"{CREDIT}XXXX"})
    study.person().open("?PROLIFIC_PID={{%PROLIFIC_PID%}}").sees("Your participant ID")
    person = study.person().open("?survey_code=%SURVEY_CODE%")
    field = person.page.get_by_label("SONA ID")
    field.fill("%SURVEY_CODE%")
    person.press("Continue")
    expect(person.page.get_by_role("alert")).to_contain_text("exactly as you were given it")
    field.fill(" 04567 ")
    person.press("Continue")
    person.agree().set_volume().finish()
    expect(person.page.locator("#recruiter")).to_have_attribute("href", f"{CREDIT}04567")


def test_declining_stores_nothing(new_study):
    study = new_study(recruitment={"prolific_no_consent_code": "NOPE"})
    person = study.person().open(PROLIFIC)
    person.press("I do not agree")
    assert person.page.inner_text("#code") == "NOPE"
    assert study.runs() == []
    assert person.page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert person.page.context.cookies() == []


def test_a_link_opened_twice_is_one_participant_and_only_one_tab_plays(new_study):
    study = new_study(tempo=160, **SHORT)
    first = study.person().begin(PROLIFIC).rate(1)
    second = study.another_tab(first).open(PROLIFIC)
    first.sees("The study is open in another tab")
    first.page.wait_for_function("() => audio.state === 'closed'")
    first.page.keyboard.press("5")
    second.rate(2).finish()
    assert study.ratings() == [1, 2]
    assert len(study.runs()) == 1


def test_the_back_button_returns_to_the_same_run(new_study):
    study = new_study(**SHORT)
    person = study.person().begin().rate(1)
    person.page.goto(f"{study.live.url}/healthz")
    person.page.go_back()
    person.rate(2).finish()
    assert study.ratings() == [1, 2]


def test_the_same_id_in_another_browser_needs_the_private_link(new_study):
    study = new_study(**SHORT)
    first = study.person().begin(PROLIFIC).rate(1)
    wait_until(lambda: first.go_on() and study.ratings())
    other = study.person().open(PROLIFIC).agree()
    other.sees("You have already started")
    expect(other.page.locator("#your-data")).to_be_hidden()

    other.page.goto(first.private_link)
    other.press("Continue")
    assert other.page.url == f"{study.url}?via=private"
    other.play_sample().rate(2).finish()
    assert study.ratings() == [1, 2]


def test_in_lab_mode_nothing_carries_over_to_the_next_participant(new_study):
    study = new_study(**SHORT)
    person = study.person().begin("?via=lab").finish(1)
    expect(person.page.locator("#code")).to_be_hidden()
    assert person.page.evaluate("localStorage.length") == 0
    person.press("Experimenter: start the next participant")
    person.agree().set_volume().finish(2)
    assert [(run["via"], run["ending"]) for run in study.runs()] == [("lab", "completed")] * 2
    assert study.ratings() == [1, 1, 2, 2]


def test_two_people_who_share_a_browser_are_two_participants(new_study):
    study = new_study(**SHORT)
    person = study.person().begin().rate(1).open()
    person.press("I am someone else")
    person.agree().set_volume().finish(2)
    person.begin("?survey_code=11").finish(3)
    person.begin("?survey_code=12").finish(4)
    assert study.ratings() == [1, 2, 2, 3, 3, 4, 4]
    assert len(study.runs()) == 4


def test_a_pilot_is_marked_gets_no_code_and_does_not_leak_into_a_real_run(new_study, live):
    study = new_study(**SHORT, recruitment={"completion_code": "PAID"})
    person = study.person().open("?pilot=wrong").agree()
    person.sees("This link does not work")
    person.begin(f"?pilot={live.pilot_token}").finish()
    expect(person.page.locator("#pilot")).to_be_visible()
    assert "PAID" not in person.page.content()
    assert live.pilot_token not in person.page.url
    person.begin().finish()
    assert [run["source"] for run in study.runs()] == ["pilot", "participant"]
    assert person.page.inner_text("#code") == "PAID"


def test_withdrawing_in_mid_run_or_later_erases_that_person_alone(new_study):
    study = new_study(**SHORT)
    stays, later = study.person().begin().finish(1), study.person().begin().finish(2)
    now = study.person().begin().rate(3)
    elsewhere = study.person()
    elsewhere.page.goto(later.private_link)
    for person in (now, elsewhere):
        person.press("Private link and withdrawal")
        person.press("Withdraw and erase my data")
        person.sees("Your data has been erased")
        assert person.page.evaluate("localStorage.length") == 0
    assert study.ratings() == [1, 1]
    assert [run["personal_code"] for run in study.runs()] == [stays.page.inner_text("#code")]
    later.page.goto(later.private_link)
    later.sees("This link does not work")


def test_a_full_study_turns_newcomers_away_and_lets_the_others_finish(new_study):
    study = new_study(**SHORT, recruitment={"target": 1})
    under_way = study.person().begin().rate(1)
    study.person().open().sees("This study is full")
    under_way.page.reload()
    under_way.finish(2)
    assert study.ratings() == [1, 2]


def test_someone_under_way_finishes_the_version_that_they_began(new_study, live):
    study = new_study(**SHORT)
    person = study.person().begin().rate(1)
    live.add(study.name, **SHORT, scale={"lowest": 0, "highest": 9})
    person.page.reload()
    person.go_on()
    assert person.page.locator("#choices button").count() == 5
    person.finish(2)
    study.person().begin().finish(0)
    versions = [(row["study_version"], row["rating"]) for row in study.rows()]
    assert versions == [("1", "1"), ("1", "2"), ("2", "0"), ("2", "0")]


@pytest.mark.parametrize("query", ["", "?via=lab", PROLIFIC])
def test_someone_else_gets_the_new_version_where_an_old_run_is_under_way(new_study, live, query):
    study = new_study(**SHORT)
    person = study.person().begin(query).rate(1)
    wait_until(study.ratings)
    live.add(study.name, **SHORT, scale={"lowest": 0, "highest": 9})
    person.open(query).press("I am someone else")
    if query == PROLIFIC:
        person.page.fill("#id-field", "another")
        person.page.keyboard.press("Enter")
    person.agree().set_volume().finish(0)
    assert study.ratings() == [1, 0, 0]


def test_a_run_that_was_started_afresh_elsewhere_says_so_and_can_start_again(new_study, live):
    study = new_study(**SHORT)
    first = study.person().begin(PROLIFIC)
    first.go_on()
    live.add(study.name, **SHORT, scale={"highest": 7})
    study.person().open(PROLIFIC).agree().sees("What you will do")
    first.rate(1).sees("You started again elsewhere")
    first.page.reload()
    first.sees("You started again elsewhere")
    first.press("Continue here")
    first.agree().set_volume().finish(7)
    assert study.ratings() == [7, 7]


def test_an_address_in_a_shared_browsers_history_asks_who_is_there(new_study):
    study = new_study(**SHORT, recruitment={"prolific_code": "C0DE"})
    person = study.person().begin(PROLIFIC).finish()
    link = person.private_link
    person.page.goto(link)
    person.sees("Thank you")
    for query in (PROLIFIC, "?via=private", "?via=prolific"):
        person.open(query).sees("Welcome back")
        expect(person.page.locator("#your-data")).to_be_hidden()
        assert "C0DE" not in person.page.content()
        assert person.private_link == ""
    person.press("Continue")
    expect(person.page.locator("#code")).to_have_text("C0DE")
    person.open("?via=private").press("I am someone else")
    person.sees("Before you start")
