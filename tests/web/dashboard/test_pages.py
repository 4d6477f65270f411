"""Watching a study, and looking after its participants."""

import html
import re

import pytest

from experiment.design.tasks import TASKS
from tests.store.export.test_tasks import add_task
from tests.support.experimenter import Experimenter, hidden_value, words

STUDY = "/dashboard/studies/tiny"
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
def lab(site):
    site.add()
    return Experimenter(site)


def participant(site, row=1):
    return site.sql("SELECT participant FROM runs WHERE id = :row", row=row)[0]["participant"]


def test_each_link_is_ready_to_copy(site, lab):
    page = lab.get(f"{STUDY}/")
    links = re.findall(r'<input readonly value="http://localhost/s/tiny([^"]*)"', page.text)
    assert list(map(html.unescape, links)) == [
        "",
        f"?pilot={site.pilot_token}",
        "?via=lab",
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "?survey_code=%SURVEY_CODE%",
    ]
    for offer in ("The consent form is the template", "Start a pilot run", "simulated listeners"):
        assert offer in words(page)


def test_a_paused_or_closed_study_turns_newcomers_away_and_lets_others_finish(site, lab):
    under_way = site.visitor().start()
    for status in ("paused", "closed"):
        assert f"tiny is {status}" in words(lab.post(f"{STUDY}/status", status=status))
        assert site.visitor().consent().json["refused"] == status
    assert under_way.finish().state["stage"] == "completed"
    lab.post(f"{STUDY}/status", status="open")
    assert site.visitor().consent().status_code == 200


def test_progress_counts_each_kind_of_run_and_keeps_sources_apart(site, database):
    site.add(steps=[1, 2], recruitment={"target": 9}, exclusion={"on": ["fast_answers"]})
    site.visitor().start().finish()
    site.visitor().start().finish(lambda _: 3)
    site.visitor().start().finish(response_ms=20)
    site.visitor().consent()
    site.visitor().start().rate(1, 2)
    site.sql("UPDATE runs SET seen_at = seen_at - 1900 WHERE id > 3")
    for row, minutes in (1, 10), (2, 12), (3, 70):
        site.sql(f"UPDATE runs SET consented_at = ended_at - {minutes * 60} WHERE id = {row}")
    site.visitor().consent(via="sona", recruiter_id="77")  # replaced by the next
    site.visitor().start(via="sona", recruiter_id="77").rate(1, 2)
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
    site.visitor().start(source="simulated", pilot_token=site.pilot_token)
    lab = Experimenter(site)

    said = words(lab.get(f"{STUDY}/"))
    for expected in (
        "Participants 6 Pilots 1 Simulated 1",
        "Completed 3 Under way 1 Dropped out 2 Flagged 2 Excluded 1 Median time 12 min",
        "2 of the target of 9",
        "The quickest took 10 min and the slowest 1 h 10 min",
        "Instructions 1 Trials 1",
        "One rating throughout 1",
        "Very fast answers 1",
        f"{participant(site, 7)} Under way 1 of 8",
    ):
        assert expected in said
    set_of = {run.id: run.assignment.get("transposition_set") for run in site.runs()}
    kept, active = [set_of[1], set_of[2]], [set_of[7]]
    rows = " ".join(f"{n} {kept.count(n)} {active.count(n)}" for n in (1, 2, 3, 4))
    assert f"Transposition set Level Kept Under way {rows} Drop-out" in said

    assert "Towards target 2 of 9 Under way 1 Started 6" in words(lab.get("/dashboard/"))
    assert "Completed 1 Under way 0" in words(lab.get(f"{STUDY}/?source=pilot"))
    for page in (f"{STUDY}/?source=simulated", "/dashboard/runs/9"):
        assert "Simulated data." in words(lab.get(page))
    flagged = lab.get(f"{STUDY}/participants?show=flagged").text
    assert re.findall(r"/runs/(\d+)", flagged) == ["3", "2"]


def test_pages_of_participants_leave_nobody_out(site, lab):
    for _ in range(51):
        site.visitor().consent()
    pages = [lab.get(f"{STUDY}/participants?page={number}").text for number in (1, 2)]
    assert re.findall(r"/runs/(\d+)", "".join(pages)) == [str(n) for n in range(51, 0, -1)]


def test_versions_are_shown_apart(site, lab):
    site.visitor().start().finish()
    site.add(tempo=300)
    assert "Nobody has begun version 2 yet" in words(lab.get(f"{STUDY}/"))
    old = words(lab.get(f"{STUDY}/?version=1"))
    assert "This is version 1. Newcomers get version 2" in old
    assert "Completed 1 " in old
    assert "Version 1 has 1 completed run" in words(lab.get(f"{STUDY}/results"))
    assert "Set <code>prolific_code</code> under" in lab.get(f"{STUDY}/").text
    assert lab.get(f"{STUDY}/?version=3").status_code == 404


def test_the_studies_and_export_pages_count_every_version(site, lab):
    site.visitor().start().finish()
    site.visitor().start()
    site.add(tempo=300)
    site.visitor().start()
    assert "Completed 1 Under way 2 Started 3" in words(lab.get("/dashboard/"))
    said = words(lab.get(f"{STUDY}/export"))
    assert "Participants 3 Pilots 0" in said
    assert "All 2 versions: 3 runs, 1 completed Only version 2: 1 run, 0 completed" in said


def test_only_a_study_without_participants_can_be_deleted(site, database, lab):
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
    assert "Delete for good" in lab.get(f"{STUDY}/").text
    assert "Nothing was deleted" in words(lab.post(f"{STUDY}/delete", confirmation="tin"))
    for _ in range(2):
        assert "tiny is deleted" in words(lab.post(f"{STUDY}/delete", confirmation="tiny"))
    assert site.sql("SELECT * FROM versions") == site.sql("SELECT * FROM runs") == []

    site.add()
    site.visitor().consent()
    assert "Delete for good" not in lab.get(f"{STUDY}/").text
    assert "has participants" in words(lab.post(f"{STUDY}/delete", confirmation="tiny"))


def test_progress_counts_each_group_against_its_target(site):
    groups = {
        "musicians": {"question": "music_training", "min": 5, "target": 3},
        "others": {"question": "music_training", "max": 1},
    }
    site.add(background=["music_training"], recruitment={"groups": groups})
    site.visitor().start({"music_training": 8}).finish()
    site.visitor().start({"music_training": 0})
    lab = Experimenter(site)
    assert "musicians 1 of 3 0 others 0 1" in words(lab.get(f"{STUDY}/"))
    assert "Group musicians" in words(lab.get("/dashboard/runs/1"))


def test_a_participants_page_shows_the_consent_that_they_saw_and_all_they_gave(site):
    keys = {"background": ["age", "gender"], "identical_checks": 1}
    site.add(**keys, consent={"text": "First wording.", "version": "A"})
    visitor = site.visitor().start({"age": 31}, via="prolific", recruiter_id="5f3a")
    device = {"browser": "Firefox", "sample_rate": 44100, "output_latency_ms": 12.5}
    visitor.send("POST", "run/device", device)
    visitor.finish(lambda _: 2, replays=1)
    site.add(**keys, consent={"text": "Second wording.", "version": "B"})
    site.sql("UPDATE runs SET consented_at = 86400, headphones_passed = true")
    site.sql("UPDATE runs SET headphone_scores = :scores", scores='{"huggins": [4, 6]}')

    said = words(Experimenter(site).get("/dashboard/runs/1"))
    for expected in (
        "Agreed to version “A” on 1970-01-02 00:00 UTC First wording.",
        "Recruiter ID 5f3a",
        f"Personal completion code {visitor.state['exit']['code']}",
        "in years? 31 What is your gender? Prefers not to say",
        "Browser Firefox Sample rate 44,100 Hz Output latency 12.5 ms",
        "Headphones Passed Huggins test 4, then 6 of 6",
        "_identical 2 failed 900 1 0 0",
    ):
        assert expected in said


def test_a_participant_is_found_by_any_id_and_none_lands_in_an_address(site, database, lab):
    site.visitor().start()
    code = site.visitor().start(via="sona", recruiter_id="04aB7").finish().state["exit"]["code"]
    for who in (participant(site, 2).lower(), " 04Ab7 ", code):
        assert lab.post("/dashboard/find", who=who).request.full_path == "/dashboard/runs/2?"
    assert "Nobody in any study" in words(lab.post("/dashboard/find", who="%"))

    site.add("second")
    site.visitor("second").start(via="sona", recruiter_id="04aB7")
    assert re.findall(r"/runs/(\d+)", lab.post("/dashboard/find", who="04aB7").text) == ["3", "2"]


def test_the_experimenters_decision_overrules_the_rules_and_reaches_the_export(site, lab):
    site.add(steps=[1, 2], exclusion={"on": ["one_rating"]})
    site.visitor().start().finish(lambda _: 3)

    def decide(decision, reason):
        form = {"participant": participant(site), "decision": decision, "reason": reason}
        said = words(lab.post("/dashboard/runs/exclusion", **form))
        return said, site.exported()[0]["excluded_reason"]

    for decision, reason, shown, exported in (
        ("restore", " ", "Give a reason", "one rating throughout"),
        ("restore", "meant it", "Restored by you: meant it", ""),
        ("exclude", "fire alarm", "Excluded by you: fire alarm", "excluded by the experimenter"),
        ("rules", "", "Excluded by the study's rules", "one rating throughout"),
    ):
        said, cell = decide(decision, reason)
        assert shown in said
        assert cell == exported


def test_a_reissued_link_opens_the_run_and_ends_the_old_one(site, lab):
    visitor = site.visitor().start()
    page = lab.post("/dashboard/runs/link", participant=participant(site))
    assert visitor.send("GET", "run").status_code == 404
    visitor.token = re.search(r'"http://localhost/s/tiny#run=(\w+)"', page.text)[1]
    assert visitor.state["stage"] == "rating"


def test_erasing_needs_confirmation_and_an_old_page_cannot_erase_somebody_else(site, database, lab):
    site.visitor().start().finish()
    who = hidden_value(lab.get("/dashboard/runs/1"), "participant")
    refused = lab.post("/dashboard/runs/erase", participant=who)
    assert (refused.request.path, "Nothing was erased" in refused.text) == (
        "/dashboard/runs/1",
        True,
    )
    assert len(site.exported()) == 4

    form = {"participant": who, "confirmation": who.lower()}
    assert "data is erased" in words(lab.post("/dashboard/runs/erase", **form))
    assert site.sql("SELECT * FROM runs") == site.sql("SELECT * FROM trials") == []
    site.visitor().start().finish()
    assert words(lab.post("/dashboard/runs/erase", **form)).count("data is erased") == 1
    assert len(site.exported()) == 4


def test_typed_text_stays_text(site):
    question = {"name": "note", "kind": "text", "prompt": MARKUP}
    site.add(title=MARKUP, consent={"text": MARKUP, "version": MARKUP}, questions=[question])
    site.visitor().start({"note": MARKUP})
    lab = Experimenter(site)
    form = {"participant": participant(site), "decision": "exclude", "reason": MARKUP}
    for page, times in (
        (lab.post("/dashboard/runs/exclusion", **form), 5),
        (lab.get("/dashboard/"), 1),
        (lab.post("/dashboard/find", who=MARKUP), 1),
    ):
        assert "<img src=x" not in page.text
        assert page.text.count(html.escape(MARKUP)) == times


def test_every_stimulus_is_shown_with_its_predictors_notation_and_sound(site, lab):
    site.add(steps=[-2, -1, 1, 2], positions=[2, 3], identical_checks=1)
    pages = [lab.get(f"{STUDY}/stimuli?page={number}") for number in (1, 2)]
    played = [sound for page in pages for sound in re.findall('data-sound="(.*?)"', page.text)]
    stored = site.sql("SELECT sha256 FROM sounds WHERE name != 'volume'")
    assert len(played) == 2 * 2 * 4 * 3 + 2
    assert sorted(played) == sorted(f"/audio/{row['sha256']}.wav" for row in stored)
    # G E D C becomes G F D C: one step up, from the third to a note outside the tonic chord.
    codes = "Transposition 0 Pitch distance 1 Pitch direction 1 Tonal stability −1"
    assert f"major1_note2_up1_t0 {codes}" in words(pages[0])
    assert 'alt="2/4 G4 F4 D4 C4. Changed: note 2"' in pages[0].text

    standard, comparison = (
        lab.get(f"{STUDY}/stimuli/major1_note2_up1_t+4/{melody}.svg").text
        for melody in ("standard", "comparison")
    )
    assert standard.count('class="note"') == comparison.count('class="note"') == 4
    assert not re.search('class="note"[^>]* color=', standard)
    assert len(re.findall('class="note"[^>]* color=', comparison)) == 1


def test_a_stimulus_is_served_in_byte_ranges_as_safari_needs(lab):
    sound = re.search('data-sound="(.*?)"', lab.get(f"{STUDY}/stimuli").text)[1]
    whole, part = lab.get(sound).data, lab.get(sound, headers={"Range": "bytes=0-1"})
    assert (part.status_code, part.data) == (206, b"RI")
    assert part.headers["Content-Range"] == f"bytes 0-1/{len(whole)}"


@pytest.mark.parametrize("task", TASKS)
def test_every_page_shows_every_task(site, task):
    add_task(site, task, between={"tempo": [300, 400]})
    site.visitor().start().finish(lambda _: 2)
    lab = Experimenter(site)
    for page in ("participants", "results", "export", "edit"):
        assert lab.get(f"{STUDY}/{page}").status_code == 200
    [run] = site.runs()
    counts = [f"{tempo} {int(tempo == run.assignment['tempo'])} 0" for tempo in (300, 400)]
    assert f"Under way {' '.join(counts)}" in words(lab.get(f"{STUDY}/"))

    answer = {"rating": "2", "same-different": "Different"}.get(task, "Melody 2")
    assert re.search(rf" {answer} (right |wrong )?900 ", words(lab.get("/dashboard/runs/1")))
    staves = re.findall(r'class="staff"[^>]* src="(.*?)"', lab.get(f"{STUDY}/stimuli").text)
    assert len(staves) >= 3
    for address in staves[:3]:
        assert lab.get(html.unescape(address)).text.count('class="note"') == 4


def test_a_new_versions_overview_shows_the_whole_studys_progress(site):
    site.add(recruitment={"target": 9})
    site.visitor().start().finish()
    site.add(recruitment={"target": 9}, tempo=200)
    said = words(Experimenter(site).get("/dashboard/studies/tiny/"))
    assert "Nobody has begun version 2 yet" in said
    assert "1 of the target of 9, in all versions" in said
    assert "No participants" not in said
