"""Simulated listeners who take a study through a running server's own routes."""

import secrets
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import Any
from urllib.parse import quote

import urllib3

from experiment.analysis.listeners import Listener, Population
from experiment.design.balance import balanced_round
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
    """Yields each listener's number of ratings as they finish.

    The seed decides each listener's assignment, order of trials and answers, so the data does not
    depend on which of them reaches the server first, or on what it already holds.
    """
    server, population, route = Server(url), Population(seed), f"studies/{quote(name, safe='')}"
    study = server.ask(route, "", retries=_PERSISTENT.new(total=3))
    study.pop("task")
    lowest, *_, highest = study.pop("choices")
    rng, cells, primary = Random(seed), study.pop("assignments"), study.pop("primary_factors")
    assignments = balanced_round(cells, participants, rng, primary)
    consent = study | {"source": "simulated", "pilot_token": pilot_token}

    def enrol() -> str:
        token = secrets.token_hex(16)
        server.ask(f"{route}/runs", token, consent | {"seed": rng.getrandbits(31)})
        return token

    def take_part(token: str, listener: Listener, assignment: object) -> int:
        trials = server.ask("run/start", token, {"assignment": assignment})["trials"]
        for trial in trials:
            rating = {
                "trial": trial["number"],
                "sound": trial["sound"],
                "rating": listener.rate(
                    trial["columns"],
                    (lowest, highest),
                    trial["passing"] and ("same" if highest in trial["passing"] else "different"),
                ),
                "response_ms": listener.response_ms(),
            }
            server.ask("run/ratings", token, rating)
        return len(trials)

    listeners = [population.listener(number) for number in range(1, participants + 1)]
    tokens = [enrol() for _ in listeners]  # one by one, as the export follows this order
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from pool.map(take_part, tokens, listeners, assignments)
