"""Simulated listeners who take a study through a running server's own routes."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

import urllib3

from experiment.analysis.simulation import SimulatedRun, simulated_runs
from experiment.design.plan import Plan
from experiment.design.study import Study
from experiment.errors import InputError

AT_ONCE = 8

# Like a browser, a run outlasts a restart of the server: these tries span about two minutes.
_PERSISTENT = urllib3.Retry(
    total=35,
    redirect=False,
    allowed_methods=None,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.25,
    backoff_max=4,
)


class Server:
    """A running melodylab server, reached over HTTP."""

    def __init__(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"{url} is not a server's address. Write it like http://HOST:PORT.")
        self._url = url.rstrip("/")
        self._pool = urllib3.PoolManager(maxsize=AT_ONCE, timeout=8)

    def ask(
        self, route: str, token: str, body: object = None, retries: urllib3.Retry = _PERSISTENT
    ) -> Any:
        """The JSON reply to a GET, or with a body to a POST. Raises InputError if it fails."""
        try:
            response = self._pool.request(
                "GET" if body is None else "POST",
                f"{self._url}/api/{route}",
                headers={"Authorization": f"Bearer {token}"},
                json=body,
                retries=retries,
            )
            reply = response.json()
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise InputError(
                f"No melodylab server answers at {self._url}. Start one with `melodylab serve`, "
                "or check the address."
            ) from error
        if response.status != 200:
            raise InputError(f"The server at {self._url} refused: {reply.get('message')}")
        return reply


def simulate_runs(
    url: str, name: str, pilot_token: str, participants: int, seed: int
) -> Iterator[int]:
    """Take the study as simulated listeners. Yields each one's number of ratings as they finish.

    The seed decides each listener's assignment, order of trials and answers, so the data does not
    depend on which of them reaches the server first, or on what it already holds.
    """
    server, route = Server(url), f"studies/{quote(name, safe='')}"
    hashes = server.ask(route, "", retries=_PERSISTENT.new(total=3))
    stored = server.ask(f"{route}/plan", "", {"pilot_token": pilot_token})
    plan = Plan.from_json(Study.model_validate_json(stored["study"]), stored["plan"])
    consent = hashes | {"source": "simulated", "pilot_token": pilot_token}
    typed = {each.name: "simulated" for each in plan.study.questionnaire if each.kind == "text"}

    def enrol(run: SimulatedRun) -> str:
        token = secrets.token_hex(16)
        server.ask(f"{route}/runs", token, consent | {"seed": run.seed})
        return token

    def take_part(run: SimulatedRun, token: str) -> int:
        server.ask("run/answers", token, {"answers": typed | run.answers})
        trials = server.ask("run/start", token, {"assignment": run.assignment})["trials"]
        for trial, (choice, response_ms) in zip(trials, run.responses, strict=True):
            rating = {"trial": trial["number"], "sound": trial["sound"], "rating": choice}
            server.ask("run/ratings", token, rating | {"response_ms": response_ms})
        return len(trials)

    runs = list(simulated_runs(plan, participants, seed))
    tokens = [enrol(run) for run in runs]  # one by one, as the export follows this order
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from pool.map(take_part, runs, tokens)
