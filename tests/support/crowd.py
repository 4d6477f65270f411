"""Participants who reach a real server over HTTP, and a crowd of them that rates without pause."""

import random
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import urllib3

from experiment.store.runs.tokens import token_hash
from tests.support.server import wait_until

PATIENCE_SECONDS = 60


class Caller:
    def __init__(self, pool, url, study="tiny"):
        self.pool, self.url, self.study = pool, url, study
        self.token = secrets.token_hex(16)

    def send(self, method, route, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"{self.url}/api/{route}"
        return self.pool.request(method, url, json=body, headers=headers, retries=False, timeout=30)

    def insist(self, method, route, body=None):
        """As a browser does, through a server that is away. A 500 or a refusal fails the test."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(urllib3.exceptions.HTTPError):
                reply = self.send(method, route, body)
                if reply.status not in (502, 503):
                    assert reply.status == 200, reply.data
                    return reply.json()
            time.sleep(0.03)
        raise TimeoutError(route)

    def start(self, **arrival):
        page = self.insist("GET", f"studies/{self.study}")
        seen = {key: page[key] for key in ("design_hash", "consent_sha256")}
        self.insist("POST", f"studies/{self.study}/runs", seen | arrival)
        self.trials = self.insist("POST", "run/start")["trials"]
        return self

    def rating(self, number, rating=3, response_ms=900):
        sound = self.trials[number - 1]["sound"]
        return {"trial": number, "sound": sound, "rating": rating, "response_ms": response_ms}


class Crowd:
    """Nobody sends an acknowledged rating again, so one that the server lost stays lost.

    They are pilots, as participants who rate without listening would not be let finish.
    """

    def __init__(self, url, site, size=6, **tls):
        self.url, self.size = url, size
        self.arrival = {"source": "pilot", "pilot_token": site.pilot_token}
        self.pool = urllib3.PoolManager(maxsize=size, **tls)
        self.acknowledged, self.completed, self.stopping = [], [], False

    def __enter__(self):
        self.threads = ThreadPoolExecutor(self.size)
        self.work = [self.threads.submit(self._rate, random.Random(n)) for n in range(self.size)]
        return self

    def __exit__(self, *_):
        self.stopping = True
        self.threads.shutdown()
        self.pool.clear()
        for work in self.work:
            work.result()

    def _rate(self, rng):
        deadline = time.monotonic() + 5 * PATIENCE_SECONDS
        while not self.stopping and time.monotonic() < deadline:
            person = Caller(self.pool, self.url).start(**self.arrival)
            for trial in person.trials:
                rating = person.rating(trial["number"], rng.randint(1, 5), rng.randrange(10**6))
                assert person.insist("POST", "run/ratings", rating) == {"saved": trial["number"]}
                self.acknowledged.append((token_hash(person.token), *rating.values()))
                if self.stopping:
                    return
            assert person.insist("GET", "run")["stage"] == "completed"
            self.completed.append(person)

    def wait_for(self, ratings):
        """Until so many more are acknowledged."""
        wanted = len(self.acknowledged) + ratings
        wait_until(lambda: len(self.acknowledged) >= wanted or any(w.done() for w in self.work))


def stored_ratings(site):
    """As `Crowd.acknowledged` has them. Each run's count must agree with its rows."""
    rated = "SELECT count(response) FROM trials WHERE run_id = runs.id"
    assert site.sql(f"SELECT id FROM runs WHERE rated <> ({rated})") == []
    rows = site.sql(
        "SELECT token_sha256, number, sha256, response, response_ms FROM trials"
        " JOIN runs ON runs.id = run_id JOIN sounds ON sounds.id = sound_id WHERE response > 0"
    )
    return sorted(tuple(row.values()) for row in rows)
