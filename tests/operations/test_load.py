"""Many requests at one moment, on a real server."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import urllib3
import uvicorn
from flask import request

from experiment.store.runs import enrolment
from experiment.store.runs.responses import Rating, save_ratings
from experiment.store.studies import sounds
from experiment.web.gateway import Gateway
from experiment.web.server import listen
from tests.support.crowd import Caller, stored_ratings
from tests.support.forked_server import ForkedServer


def test_500_enrolments_at_once_keep_the_target_and_the_balance(database, site, server):
    site.add(recruitment={"target": 200})
    page = site.visitor().page

    def arrive(number):
        person = Caller(pool, (server, other)[number % 2].url)
        reply = person.send("POST", "studies/tiny/runs", page).json()
        return reply.get("refused") or person.send("POST", "run/start").json()["stage"]

    with (
        ForkedServer(site.folder, "tiny") as other,
        urllib3.PoolManager(maxsize=500) as pool,
        ThreadPoolExecutor(500) as threads,
    ):
        assert Counter(threads.map(arrive, range(500))) == {"rating": 200, "full": 300}
    sets = site.sql("SELECT count(*) AS size FROM runs GROUP BY CAST(assignment AS TEXT)")
    assert sets == [{"size": 50}] * 4


def test_rival_ratings_sent_to_two_servers_leave_one_for_each_trial(database, site, server, pool):
    first = Caller(pool, server.url).start()
    site.sql("UPDATE runs SET started_at = 0")  # long enough ago to have listened
    with ForkedServer(site.folder, "tiny") as other, ThreadPoolExecutor(40) as threads:
        second = Caller(pool, other.url)
        second.token = first.token
        tries = [(p, n, r) for n in range(1, 17) for r in (1, 2) for p in (first, second)]
        replies = threads.map(
            lambda t: t[0].send("POST", "run/ratings", first.rating(*t[1:])), tries
        )
        statuses = [reply.status for reply in replies]
    stored = {number: rating for _, number, _, rating, _ in stored_ratings(site)}
    assert statuses == [200 if stored[number] == rating else 409 for _, number, rating in tries]
    assert first.insist("GET", "run")["stage"] == "completed"


def test_one_commit_takes_repeats_and_refusals_in_their_order(database, site):
    site.add()
    person = site.visitor().start()
    given = [(1, 3), (1, 3), (1, 4), (2, 9), (2, 5), (3, 1), (4, 2), (4, 2)]
    batch = [(person.token, Rating(n, person.trials[n - 1]["sound"], r, 900)) for n, r in given]
    with site.inside():
        refusals = save_ratings([("0" * 32, batch[0][1]), *batch])
    reasons = [refusal and refusal.reason for refusal in refusals]
    assert reasons == ["bad_link", None, None, "conflict", "invalid", None, None, None, None]
    assert [row[3] for row in stored_ratings(site)] == [3, 5, 1, 2]
    assert person.state["stage"] == "completed"


def test_a_hook_on_the_app_sees_every_rating_and_sound_that_is_served(site, pool):
    site.add()
    seen = []
    site.app.before_request(lambda: seen.append(request.endpoint))
    with listen("127.0.0.1", 0) as listener, ThreadPoolExecutor(1) as thread:
        server = uvicorn.Server(uvicorn.Config(Gateway(site.app), lifespan="off", log_config=None))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.submit(server.run, [listener])
        try:
            person = Caller(pool, url).start()
            for number in (1, 2):
                assert person.send("POST", "run/ratings", person.rating(number)).status == 200
                pool.request("GET", f"{url}/audio/{person.trials[0]['sound']}.flac")
        finally:
            server.should_exit = True
    assert seen[-4:] == ["run.rate", "participant.audio"] * 2


def test_a_sound_is_rendered_once_and_cached_for_good(site, monkeypatch):
    site.add()
    route = f"/audio/{site.visitor().start().trials[0]['sound']}.flac"
    mixed, mix = [], sounds.mix
    monkeypatch.setattr(sounds, "mix", lambda *recipe: mixed.append(recipe) or mix(*recipe))
    with ThreadPoolExecutor(20) as threads:
        replies = list(threads.map(lambda _: site.app.test_client().get(route), range(20)))
    assert len(mixed) == 1
    assert len({reply.data for reply in replies}) == 1
    assert replies[0].headers["Cache-Control"] == "public, max-age=31536000, immutable"
    assert not {"Set-Cookie", "Vary"} & set(replies[0].headers.keys())

    [file] = (site.folder / "audio").iterdir()
    written = file.stat()
    with ForkedServer(site.folder, "tiny") as server:
        assert urllib3.request("GET", server.url + route).data == replies[0].data
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


def test_enrolment_past_the_rate_limit_is_refused_until_the_minute_is_over(site, monkeypatch):
    assert enrolment.ENROLMENTS_A_MINUTE >= 10 * 300  # ten classes, from however few addresses
    monkeypatch.setattr(enrolment, "ENROLMENTS_A_MINUTE", 3)
    site.add()
    early, late = [site.visitor().start() for _ in range(3)], site.visitor()
    refused = late.consent()
    assert (refused.status_code, refused.json["refused"]) == (429, "too_many")
    assert "At most 3 people" in refused.json["message"]
    assert early[0].consent().status_code == early[0].rate(1, 3).status_code == 200
    site.sql("UPDATE runs SET consented_at = consented_at - 61")
    assert late.consent().status_code == 200
