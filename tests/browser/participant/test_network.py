"""Networks, servers and browsers that fail in the middle of a run."""

import os
import random
import signal
from contextlib import closing

import pytest
import soundfile
from playwright.sync_api import expect

from tests.browser.participant.bad_network import FAULTS, bad_network
from tests.browser.person import Person
from tests.support.browsers import chromium_options
from tests.support.server import Server, wait_until
from tests.support.studies import tiny

WAITING = "Your ratings are safe in this browser"
SOUNDS_FETCHED = "performance.getEntriesByType('resource').filter(r => /audio/.test(r.name)).length"


def spoil_once(page, pattern, spoil):
    """Spoils the second sound that is asked for. Returns every address asked for."""
    asked = []

    def handle(route):
        asked.append(route.request.url)
        spoil(route) if len(asked) == 2 else route.continue_()

    page.route(pattern, handle)
    return asked


@pytest.mark.parametrize(
    "spoil",
    [
        lambda route: None,
        lambda route: route.fulfill(status=503),
        lambda route: route.fulfill(status=200, content_type="text/html", body="<h1>Wi-Fi</h1>"),
        lambda route: route.fulfill(body=route.fetch().body()[:9000]),
    ],
    ids=["stall", "503", "html page", "cut short"],
)
def test_a_spoiled_sound_is_fetched_again_and_the_run_goes_on(new_study, spoil):
    study = new_study()
    person = study.person()
    asked = spoil_once(person.page, "**/audio/*", spoil)
    person.begin().rate(1, 2, 3, 4).finish()

    assert study.ratings() == [1, 2, 3, 4]
    assert sum(study.rows()[0]["audio_sha256"] in address for address in asked) == 2
    durations = person.page.evaluate("played.slice(1).map(sound => sound.buffer.duration)")
    assert durations == pytest.approx([0.9 + 0.5] * len(durations), abs=1e-3)


def test_a_browser_that_cannot_decode_flac_gets_the_same_samples_as_wav(new_study):
    study = new_study()
    ordinary, without_flac = study.person(), study.person()
    without_flac.page.add_init_script("""
      const decode = BaseAudioContext.prototype.decodeAudioData;
      BaseAudioContext.prototype.decodeAudioData = function (data) {
        const isFlac = new Uint8Array(data)[0] === "f".charCodeAt(0);
        return isFlac ? Promise.reject(new Error("Unsupported")) : decode.call(this, data);
      };""")
    ordinary.begin()
    without_flac.begin().finish()
    samples = "[...played[0].buffer.getChannelData(0).slice(0, 5000)]"
    expected = pytest.approx(ordinary.page.evaluate(samples), abs=2**-15)
    assert without_flac.page.evaluate(samples) == expected
    assert len(study.ratings()) == 4


def test_ratings_given_offline_are_sent_on_return_though_the_tab_was_closed(new_study):
    study = new_study()
    person = study.person().begin()
    person.go_on()
    person.page.wait_for_load_state("networkidle")
    person.page.wait_for_function(f"() => {SOUNDS_FETCHED} > 4")
    person.page.context.set_offline(True)
    person.rate(1, 2)
    expect(person.page.get_by_role("status")).to_contain_text(WAITING)
    back = study.another_tab(person)
    person.page.close()
    assert study.ratings() == []

    back.page.context.set_offline(False)
    back.open().go_on()
    assert back.position == "3 of 4"
    back.rate(4, 5).finish()
    assert study.ratings() == [1, 2, 4, 5]
    expect(back.page.get_by_role("status", include_hidden=True)).to_be_empty()


def test_no_code_or_link_arrives_while_the_server_cannot_store_a_rating(new_study, live):
    study = new_study(recruitment={"prolific_code": "SECRET42"})
    person = study.person()
    person.page.add_init_script("""
      const send = fetch;
      window.replies = [];
      window.fetch = async (url, options) => {
        const response = await send(url, options);
        if (url.includes("api/")) replies.push(await response.clone().text());
        return response;
      };""")
    person.begin("?PROLIFIC_PID=abc").rate(1, 2, 3)
    wait_until(lambda: len(study.ratings()) == 3)
    live.sql(
        "CREATE TRIGGER no_room BEFORE UPDATE ON trials BEGIN SELECT RAISE(ABORT, 'full'); END"
    )
    try:
        person.rate(4)
        person.sees("Saving your ratings")
        expect(person.page.get_by_role("status")).to_contain_text(WAITING)
        assert "SECRET42" not in person.page.evaluate("replies.join()") + person.page.content()
    finally:
        live.sql("DROP TRIGGER no_room")
    person.sees("Thank you")
    assert person.page.inner_text("#code") == "SECRET42"
    assert "SECRET42" in person.page.evaluate("replies.join()")
    assert study.ratings() == [1, 2, 3, 4]


def test_where_storage_is_blocked_the_page_says_so_and_a_reload_loses_nothing(new_study):
    study = new_study()
    person = study.person()
    page = person.page
    page.add_init_script("""
      for (const name of ["localStorage", "sessionStorage"]) {
        Object.defineProperty(window, name, { get() { throw new Error("Blocked"); } });
      }""")
    person.begin().rate(1)
    wait_until(study.ratings)
    page.route("**/ratings", lambda route: route.abort())
    person.rate(2).go_on()
    expect(page.get_by_role("status")).to_contain_text("this browser cannot store them")
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    assert warnings == ["beforeunload"]
    page.unroute("**/ratings")
    person.rate(3, 4).finish()
    assert study.ratings() == [1, 2, 3, 4]


def test_offline_past_the_fetched_sounds_the_page_says_that_it_is_waiting(new_study):
    study = new_study(steps=[1, 2])  # eight trials, and six sounds are fetched ahead
    person = study.person().begin()
    person.go_on()
    person.page.wait_for_function(f"() => {SOUNDS_FETCHED} > 6")
    person.page.context.set_offline(True)
    person.rate(*[1] * 6).sees("Waiting for the next sound")
    person.page.context.set_offline(False)
    person.sees("The sound is ready")
    person.finish(2)
    assert study.ratings() == [1] * 6 + [2] * 2


def test_trials_that_a_restore_has_lost_are_repeated_with_an_explanation(new_study, live):
    study = new_study(transpositions=[0])
    person = study.person().begin().rate(1)
    wait_until(study.ratings)
    run = study.runs()[0]["id"]
    live.sql("UPDATE trials SET response = NULL WHERE run_id = :run", run=run)
    live.sql("UPDATE runs SET rated = 0 WHERE id = :run", run=run)
    person.rate(2).sees("Some trials must be repeated")
    person.finish(3)
    assert study.ratings() == [3, 2]


def test_a_killed_browser_goes_on_at_the_next_trial(new_study, playwright, tmp_path):
    study = new_study()
    first = playwright.chromium.launch_persistent_context(tmp_path, **chromium_options())
    person = Person(first.pages[0], study.url).begin("?survey_code=4711").rate(1, 2)
    address, token = person.page.url, person.private_link[-32:].encode()
    stored = tmp_path / "Default" / "Local Storage" / "leveldb"
    wait_until(lambda: any(token in file.read_bytes() for file in stored.glob("*.log")))
    processes = first.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    (browser,) = [p["id"] for p in processes["processInfo"] if p["type"] == "browser"]
    with first.expect_event("close"):
        os.kill(browser, signal.SIGKILL)

    again = playwright.chromium.launch_persistent_context(tmp_path, **chromium_options())
    with closing(again):
        person = Person(again.pages[0], address).open()
        person.go_on()
        assert person.position == "3 of 4"
        person.rate(4, 5).finish()
    assert study.ratings() == [1, 2, 4, 5]


def test_each_rating_is_stored_once_against_what_was_heard_whatever_fails(
    site, new_page, melodylab, tmp_path
):
    study_file = tmp_path / "chaos.toml"
    study_file.write_text(tiny(steps=[-2, -1, 1, 2], blocks="mode"))
    assert melodylab("render", study_file, "--out", tmp_path / "sounds").exit_code == 0
    rng, given, heard = random.Random(7), [], []
    with (
        Server(site.folder, study_file) as server,
        bad_network(server.port, seed=7) as (address, caused),
    ):
        person = Person(new_page(), f"{address}/s/chaos")
        person.page.add_init_script("window.sampleRate = 48000")
        person.begin()
        while person.go_on():
            samples = "[...played.at(-1).buffer.getChannelData(0).filter((_, i) => i % 97 == 0)]"
            heard.append(person.page.evaluate(samples))
            given.append(rng.randint(1, 5))
            person.page.keyboard.press(str(given[-1]))
            if len(given) in (5, 11):
                server.kill()
                server.start()
            if len(given) in (3, 5, 8, 14, 16):
                person.page.reload()

    assert set(caused) >= set(FAULTS)
    rows = site.exported("chaos")
    assert [(int(row["trial"]), int(row["rating"])) for row in rows] == list(enumerate(given, 1))
    assert len({row["stimulus"] for row in rows}) == 16
    for row, samples in zip(rows, heard, strict=True):
        rendered, _ = soundfile.read(tmp_path / "sounds" / f"{row['stimulus']}.wav")
        assert samples == pytest.approx(rendered[::97], abs=2**-14)
