"""A run through its real routes, on each database."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from experiment.audio.headphones import SOUNDS
from experiment.store.runs import tokens
from experiment.store.studies.versions import set_status

pytestmark = pytest.mark.usefixtures("database")

PROLIFIC = {"via": "prolific", "recruiter_id": "891e3"}


def test_opening_the_link_creates_no_participant(site):
    site.add()
    page = site.client.get("/s/tiny?PROLIFIC_PID=abc", headers={"User-Agent": "Slackbot"})
    assert page.status_code == 200
    assert "abc" not in page.text.split("settings")[0]
    assert "Set-Cookie" not in page.headers
    assert site.sql("SELECT * FROM runs") == []


def test_a_repeated_request_is_one_row_with_the_same_reply(site):
    site.add()
    visitor = site.visitor()
    assert visitor.consent().json == visitor.consent().json
    visitor.start()
    assert visitor.send("POST", "run/start", {}).json["trials"] == visitor.trials
    first, again = visitor.rate(1, 4), visitor.rate(1, 4, response_ms=5)
    assert (again.status_code, again.json) == (200, first.json)
    assert visitor.rate(1, 2).status_code == 409
    assert [(row["rating"], row["response_ms"]) for row in site.exported()] == [("4", "900")]


def test_one_rating_wins_when_different_ones_race(site):
    site.add()
    visitor = site.visitor().start()
    with ThreadPoolExecutor(5) as pool:
        statuses = list(pool.map(lambda rating: visitor.rate(1, rating).status_code, range(1, 6)))
    assert sorted(statuses) == [200, 409, 409, 409, 409]
    assert [int(row["rating"]) for row in site.exported()] == [statuses.index(200) + 1]


@pytest.mark.parametrize(
    "change",
    [
        {"rating": 6},
        {"rating": 0},
        {"rating": 2.5},
        {"rating": True},
        {"trial": 5},
        {"sound": "0" * 64},
    ],
)
def test_a_rating_off_the_scale_or_for_another_sound_is_refused(site, change):
    site.add()
    visitor = site.visitor().start()
    body = {"trial": 1, "sound": visitor.trials[0]["sound"], "rating": 3, "response_ms": 1}
    assert "refused" in visitor.send("POST", "run/ratings", body | change).json
    assert site.exported() == []


def test_the_code_comes_only_with_the_last_missing_rating(site):
    site.add(recruitment={"completion_code": "PAID"})
    visitor = site.visitor().start()
    for number in (4, 1, 3):
        visitor.rate(number, 3)
    assert "PAID" not in json.dumps(visitor.state) + site.client.get("/s/tiny").text
    assert [trial["number"] for trial in visitor.state["trials"] if not trial["rated"]] == [2]
    visitor.rate(2, 3)
    assert visitor.state["exit"]["code"] == "PAID"


def test_a_trial_tells_the_browser_nothing_of_its_condition(site):
    site.add(identical_checks=1, repeats=1)
    for trial in site.visitor().start().trials:
        assert set(trial) == {"number", "block", "rated", "sound", "seconds", "melodies"}


def test_an_id_with_no_ratings_starts_afresh_and_keeps_one_place(site):
    site.add(recruitment={"target": 1})
    first = site.visitor().start(**PROLIFIC)
    second = site.visitor().start(**PROLIFIC)
    assert first.state["stage"] == "replaced"
    assert first.rate(1, 3).status_code == 409
    second.rate(1, 3)
    assert site.visitor().consent(**PROLIFIC).json["refused"] == "known_id"
    second.send("DELETE", "run")
    assert site.sql("SELECT * FROM runs") == site.sql("SELECT * FROM trials") == []


def test_a_reissued_link_replaces_the_old_one(site):
    site.add()
    visitor = site.visitor().start()
    visitor.rate(1, 3)
    with site.inside():
        token = tokens.reissue_token(site.exported()[0]["participant"])
    assert visitor.state["refused"] == "reissued"
    visitor.token = token
    assert visitor.finish().state["stage"] == "completed"


def test_an_idle_run_gives_up_its_place_but_can_still_finish(site):
    site.add(recruitment={"target": 1})
    idle = site.visitor().start()
    assert site.visitor().consent().json["refused"] == "full"
    site.sql("UPDATE runs SET seen_at = seen_at - 31 * 60")
    site.visitor().start().finish()
    assert idle.finish().state["stage"] == "completed"


@pytest.mark.parametrize("door", ["paused", "closed"])
def test_a_shut_door_stops_newcomers_alone(site, door):
    site.add()
    under_way = site.visitor().start()
    with site.inside():
        set_status("tiny", door)
    assert site.visitor().consent().json["refused"] == door
    assert under_way.finish().state["stage"] == "completed"
    assert site.visitor().consent(source="pilot", pilot_token=site.pilot_token).status_code == 200


@pytest.mark.parametrize("source", ["pilot", "simulated"])
def test_pilots_need_the_token_get_no_code_and_are_exported_on_request(site, source):
    site.add(recruitment={"target": 1, "completion_code": "PAID"})
    assert site.visitor().consent(source=source).json["refused"] == "bad_link"
    pilot = site.visitor().start(source=source, pilot_token=site.pilot_token).finish()
    assert pilot.state["exit"] == {"code": None, "url": None}
    site.visitor().start().rate(1, 1)
    assert [row["source"] for row in site.exported()] == ["participant"]
    assert [row["source"] for row in site.exported("tiny", "--source", source)] == [source] * 4


def test_sets_stay_balanced_among_completers_when_a_fifth_drop_out(site):
    site.add(sets=[[4, 4], [4, -3], [-3, 4], [-3, -3]], blocks="mode")
    rng, completers = random.Random(3), 0
    while completers < 24:
        visitor = site.visitor().start()
        if rng.random() < 0.2:
            site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
        else:
            visitor.finish()
            completers += 1
        site.sql("UPDATE runs SET seen_at = seen_at - 600")
    runs = [run for run in site.runs() if (run.source, run.ending) == ("participant", "completed")]
    cells = Counter(tuple(run.assignment.values()) for run in runs)
    assert list(cells.values()) == [3] * 8


def test_consent_is_stored_with_the_wording_that_was_shown(site):
    site.add(consent={"text": "I agree to lsten.", "version": "A"})
    reading_the_old_text = site.visitor()
    site.add(consent={"text": "I agree to listen.", "version": "B"})
    reading_the_old_text.consent()
    site.visitor().consent()
    rows = site.sql(
        "SELECT version, text, consented_at FROM runs "
        "JOIN consent_forms ON sha256 = consent_sha256 ORDER BY id"
    )
    assert [(row["version"], row["text"]) for row in rows] == [
        ("A", "I agree to lsten."),
        ("B", "I agree to listen."),
    ]
    assert rows[0]["consented_at"] == pytest.approx(time.time(), abs=600)


def test_answers_are_checked_and_come_before_the_set(site):
    site.add(background=["age", "gender"])
    visitor = site.visitor()
    visitor.consent()
    assert visitor.send("POST", "run/start", {}).status_code == 409
    for answers in ({"age": 300}, {"age": "old"}, {"gender": "=1+1"}):
        assert visitor.send("POST", "run/answers", {"answers": answers}).status_code == 400
    visitor.start({"age": 23, "gender": None}).finish()
    assert {(row["age"], row["gender"]) for row in site.exported()} == {("23", "")}


def take_headphone_test(site, visitor, mistakes):
    attempt = visitor.state["headphones"]
    names = {row["sha256"]: row["name"] for row in site.sql("SELECT sha256, name FROM sounds")}
    right = [SOUNDS[names[sound["sound"]]].answer for sound in attempt["sounds"]]
    answers = [target % 3 + 1 for target in right[:mistakes]] + right[mistakes:]
    body = {"test": attempt["test"], "attempt": attempt["attempt"], "answers": answers}
    for _ in range(2):  # a repeat must not use up the second attempt
        state = visitor.send("POST", "run/headphones", body).json
    return state["stage"]


@pytest.mark.parametrize(
    ("test", "mistakes", "stage"),
    [
        ("antiphase", [1], "instructions"),
        ("antiphase", [2], "screened_out"),
        ("huggins", [0], "instructions"),
        ("huggins", [1, 0], "instructions"),
        ("huggins", [1, 1], "screened_out"),
    ],
)
def test_headphone_tests_pass_at_the_published_marks(site, test, mistakes, stage):
    codes = {"prolific_screened_out_code": "OUT"}
    site.add(headphones={"tests": [test], "screen_out": True}, recruitment=codes)
    visitor = site.visitor()
    visitor.consent(**PROLIFIC)
    stages = [take_headphone_test(site, visitor, count) for count in mistakes]
    assert stages == ["headphones"] * (len(mistakes) - 1) + [stage]
    visitor.send("POST", "run/start", {})
    (run,) = site.sql("SELECT * FROM runs")
    passed = stage == "instructions"
    assert (bool(run["headphones_passed"]), run["trial_count"] is not None) == (
        passed,
        passed,
    )
    assert visitor.state["exit"]["code"] == (None if passed else "OUT")


def test_exclusion_rules_fill_the_table(site):
    site.add(steps=[1, 2], identical_checks=1, exclusion={"on": ["failed_checks", "fast_answers"]})
    site.visitor().start().finish(lambda _: 5)
    site.visitor().start().finish(lambda _: 1, response_ms=20)
    checks = [row for row in site.exported() if row["trial_type"] == "check"]
    assert [(row["check_passed"], row["excluded_reason"]) for row in checks] == [
        ("true", ""),
        ("false", "failed attention checks; very fast answers"),
    ]


def test_erased_is_said_only_when_it_is_true(site):
    def withdraw(visitor):
        reply = visitor.send("DELETE", "run").json
        return reply.get("refused", reply)

    site.add()
    assert withdraw(site.visitor()) == "bad_link"
    first, second = (site.visitor().start(**PROLIFIC) for _ in range(2))
    assert withdraw(first) == first.rate(1, 3).json["refused"] == "replaced"
    with site.inside():
        token = tokens.reissue_token(site.runs()[1].participant)
    assert withdraw(second) == second.rate(1, 3).json["refused"] == "reissued"
    assert len(site.runs()) == 2

    owner = site.visitor()
    owner.token = token
    assert [withdraw(each) for each in (owner, owner, second, first)] == [{"erased": True}] * 4
    assert owner.consent().json["refused"] == "erased"
    assert site.runs() == []


def test_corrected_answers_replace_the_first_until_the_start(site):
    site.add(background=["age"])
    visitor = site.visitor()
    visitor.consent()
    visitor.send("POST", "run/answers", {"answers": {"age": 2}})
    visitor.start({"age": 23}).send("POST", "run/answers", {"answers": {"age": 99}})
    assert site.runs()[0].answers == {"age": 23}


def test_a_reload_in_a_headphone_test_goes_on_and_gives_no_second_try(site):
    site.add(headphones={"tests": ["huggins"]})
    visitor = site.visitor()
    before = visitor.consent().json["headphones"]
    for answers in ([1], [1, 2], [3], [3, 3, 1]):
        body = {"test": "huggins", "attempt": 1, "answers": answers}
        visitor.send("POST", "run/headphones", body)
    assert visitor.state["headphones"] == before | {"answers": [1, 2, 1]}
    assert before["example"]["answer"] == 2


def test_only_a_simulated_run_chooses_its_seed_and_assignment(site):
    site.add()
    assignment = {"transposition_set": 1, "block_order": 1, "subset": 1}
    visitor = site.visitor()
    assert visitor.consent(seed=1).json["refused"] == "invalid"
    visitor.consent()
    assert visitor.send("POST", "run/start", {"assignment": assignment}).status_code == 400
