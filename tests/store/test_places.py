"""Who gets a place in a study, and who is paid."""

from collections import Counter

import pytest

from experiment.store.runs.people import decide_exclusion
from experiment.store.studies.versions import set_status

pytestmark = pytest.mark.usefixtures("database")


def prolific(name):
    return {"via": "prolific", "recruiter_id": name}


def refusal(site, **arrival):
    return site.visitor().consent(**arrival).json.get("refused")


def test_a_completer_whom_the_rules_exclude_frees_a_place_in_their_set(site):
    keys = {"steps": [1, 2], "recruitment": {"target": 4}}
    site.add(**keys, exclusion={"on": ["one_rating"]})
    site.visitor().start().finish(lambda _: 1)
    for _ in range(4):
        site.visitor().start().finish()
    assert sorted(run.assignment["transposition_set"] for run in site.runs()[1:]) == [1, 2, 3, 4]
    assert refusal(site) == "full"

    site.add(**keys | {"recruitment": {"target": 5}})  # without the rule, the first counts again
    assert refusal(site) == "full"
    with site.inside():
        decide_exclusion(site.runs()[1].participant, True, "n/a")
    assert refusal(site) is None


def test_all_versions_share_the_target_and_only_raising_it_reopens(site):
    site.add(recruitment={"target": 1})
    site.visitor().start().finish()
    assert not site.add(tempo=300, recruitment={"target": 1}).reopens
    assert refusal(site) == "full"
    assert site.add(tempo=300, recruitment={"target": 2}).reopens
    assert [refusal(site), refusal(site)] == [None, "full"]


def test_a_change_of_wording_does_not_start_the_balance_again(site):
    for prompt in "ABCD":
        site.add(text={"rating_prompt": prompt})
        site.visitor().start().finish()
    assert sorted(run.assignment["transposition_set"] for run in site.runs()) == [1, 2, 3, 4]


def test_idle_runs_cannot_start_once_their_places_have_gone(site):
    site.add(recruitment={"target": 2})
    idle = [site.visitor(), site.visitor()]
    for visitor in idle:
        visitor.consent()
    site.sql("UPDATE runs SET seen_at = seen_at - 31 * 60")
    site.visitor().start().finish()
    replies = [visitor.send("POST", "run/start", {}).json for visitor in idle]
    assert (replies[0]["stage"], replies[1]["refused"]) == ("rating", "full")
    with site.inside():
        set_status("tiny", "closed")
    assert (idle[1].state["stage"], idle[1].state["reason"]) == ("turned_away", "closed")
    assert idle[1].send("DELETE", "run").json == {"erased": True}


def test_prolifics_own_places_rule(site):
    site.add(recruitment={"target": 1})
    site.visitor().start(**prolific("returned"))
    site.visitor().start(**prolific("replacement")).finish()
    assert refusal(site, **prolific("made-up")) == "full"  # nothing says that it is on Prolific
    site.add(recruitment={"target": 1, "prolific_code": "PAID"})
    assert (refusal(site, **prolific("one-more")), refusal(site)) == (None, "full")


def test_an_id_matches_in_any_letter_case(site):
    site.add()
    site.visitor().start(**prolific("5fAb")).rate(1, 3)
    assert refusal(site, **prolific("5FaB")) == "known_id"


def test_ratings_faster_than_the_sounds_get_no_code_and_no_place(site):
    site.add(tempo=20, recruitment={"target": 1, "prolific_code": "PAID"})
    script = site.visitor().start(listens=False, **prolific("made-up"))
    for number in (1, 2, 3):
        script.rate(number, 3)
    assert refusal(site) is None
    state = script.listen().finish().state  # waiting before the last rating does not help
    assert (state["stage"], state["exit"]) == ("too_fast", {"code": None, "url": None})
    reasons = {row["excluded_reason"] for row in site.exported()}
    assert reasons == {"answered faster than the sounds could play"}
    with site.inside():
        decide_exclusion(site.runs()[0].participant, False, "The server's clock was reset.")
    assert script.state["exit"]["code"] == "PAID"


def test_ratings_that_waited_offline_and_pilots_are_not_too_fast(site):
    site.add(tempo=20)
    offline = site.visitor().start(listens=False)
    offline.listen(sum(trial["seconds"] for trial in offline.trials)).finish()
    for source in ("pilot", "simulated"):
        site.visitor().start(listens=False, source=source, pilot_token=site.pilot_token).finish()
    assert [(run.ending, run.too_fast) for run in site.runs()] == [("completed", False)] * 3
    assert offline.state["exit"]["code"]


def test_at_a_public_address_the_template_consent_admits_pilots_only(site):
    def from_outside(**arrival):
        visitor = site.visitor()
        visitor.client.environ_base["HTTP_X_FORWARDED_FOR"] = "192.0.2.1"
        return visitor.consent(**arrival).json.get("refused")

    site.add()
    assert (from_outside(), refusal(site)) == ("pilots_only", None)
    assert from_outside(source="pilot", pilot_token=site.pilot_token) is None
    site.add(consent={"text": "Our own form."})
    assert from_outside() is None


GROUPS = {
    "musicians": {"question": "music_training", "min": 6, "target": 4},
    "non-musicians": {"question": "music_training", "max": 1, "target": 4},
}


def answered(site, **answers):
    visitor = site.visitor()
    visitor.consent()
    state = visitor.send("POST", "run/answers", {"answers": answers}).json
    return state["stage"], state.get("reason")


def test_each_group_has_its_own_target_and_balance(site):
    site.add(background=["music_training"], recruitment={"groups": GROUPS})
    for years in (10, 0, 6, 1, 8, 0, 20):
        site.visitor().start({"music_training": years}).finish()
    assert answered(site, music_training=12) == ("screened_out", "group_full")
    assert answered(site, music_training=3) == ("screened_out", "answer")
    assert answered(site, music_training=None) == ("screened_out", "answer")
    site.visitor().start({"music_training": 0.5}).finish()
    assert refusal(site) == "full"
    started = [run for run in site.runs() if run.assignment]
    cells = Counter((run.group, run.assignment["transposition_set"]) for run in started)
    assert list(cells.values()) == [1] * 8


def test_an_answer_can_screen_out(site):
    rules = [{"question": "age", "max": 17}, {"question": "gender", "answers": ["other", "male"]}]
    site.add(background=["age", "gender"], recruitment={"screen_out": rules})
    assert answered(site, age=17, gender="female") == ("screened_out", "answer")
    assert answered(site, age=30, gender="male") == ("screened_out", "answer")
    assert answered(site, age=18, gender=None) == ("instructions", None)
