"""Durably committed ratings a second at 64 connections, beside psiTurk and a bare Flask route.

    python -m venv psiturk
    psiturk/bin/pip install psiturk==3.3.1 "cryptography<38" "setuptools<80"
    python -m tests.benchmarks.load --psiturk psiturk/bin/python

One client drives all the servers, on the same machine. psiTurk's page sends the whole record of a
participant with each save, so it is measured that way, and also with a single trial in each save.
"""

import argparse
import asyncio
import json
import time
from itertools import count
from pathlib import Path

from tests.benchmarks import load_servers
from tests.benchmarks.load_client import Connection, Participant, Refusal

CONNECTIONS = 64
TRIALS = 192
RATINGS = "/api/run/ratings"
RUNS_EACH = 8  # enrolled beforehand for each connection; the clock stops if they run out


async def saves_a_second(senders, seconds):
    """Each sender yields its saves, and makes one at a time. Also counts saved and failed."""
    saved, failed, began = 0, 0, time.perf_counter()

    async def drive(saves):
        nonlocal saved, failed
        for save in saves:
            try:
                await save
                saved += 1
            except Refusal:
                failed += 1
            if time.perf_counter() - began > seconds:
                break

    await asyncio.gather(*map(drive, senders))
    return saved / (time.perf_counter() - began), saved, failed


async def melodylab(server, seconds):
    async def enrolled():
        return [await Participant(server.port, "replication").enrol() for _ in range(RUNS_EACH)]

    def sender(people):
        for person in people:
            person.close()  # so that only one of each sender's connections is in use
        return (person.rate(trial) for person in people for trial in person.trials)

    groups = await asyncio.gather(*(enrolled() for _ in range(CONNECTIONS)))
    rate, saved, failed = await saves_a_second(map(sender, groups), seconds)
    server.kill()
    assert server.sql("SELECT count(response) AS n FROM trials") == [{"n": saved}]
    return rate, saved, failed


async def psiturk(port, seconds, whole_record):
    def record(trials):
        trial = {"trialdata": {"stimulus": "1_note4_down1", "rating": 3, "rt": 1200}}
        trial |= {"uniqueid": "w0:a", "current_trial": 0, "dateTime": 1_700_000_000_000}
        return json.dumps(
            {"currenttrial": trials, "data": [trial] * (trials if whole_record else 1)}
        )

    records = [record(trials).encode() for trials in range(1, TRIALS + 1)]

    def sender(number):
        connection, along = Connection(port), count(number * TRIALS // CONNECTIONS)
        return (connection.send("PUT", f"/sync/w{number}:a", records[n % TRIALS]) for n in along)

    await asyncio.gather(*(Connection(port).send("GET", "/") for _ in range(CONNECTIONS)))
    await asyncio.sleep(5)  # for all its workers to start
    return await saves_a_second(map(sender, range(CONNECTIONS)), seconds)


async def bare_flask(port, seconds):
    def sender(connection):
        return (connection.send("POST", RATINGS, {"trial": n, "rating": 3}) for n in count())

    await Connection(port).send("POST", RATINGS, {"trial": 0, "rating": 3})
    return await saves_a_second([sender(Connection(port)) for _ in range(CONNECTIONS)], seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--psiturk", type=Path, help="the Python of a venv with psiTurk 3.3.1")
    parser.add_argument("--seconds", type=float, default=10)
    options, rates = parser.parse_args(), {}

    def measure(name, load):
        rates[name], saved, failed = asyncio.run(load)
        ratio = next(iter(rates.values())) / rates[name]
        print(f"{name:26}{rates[name]:9.0f}{saved:8}{failed:8}{ratio:19.1f}", flush=True)

    print(f"{'':26}{'a second':>9}{'saved':>8}{'failed':>8}{'SQLite is × this':>19}")
    for database in ("sqlite", "postgresql"):
        with load_servers.melodylab(database) as server:
            measure(f"melodylab, {database}", melodylab(server, options.seconds))
    with load_servers.bare_flask() as port:
        measure("bare Flask, one insert", bare_flask(port, options.seconds))
    if options.psiturk:
        with load_servers.psiturk(options.psiturk.absolute(), CONNECTIONS) as port:
            measure("psiTurk, whole record", psiturk(port, options.seconds, whole_record=True))
            measure("psiTurk, one trial", psiturk(port, options.seconds, whole_record=False))


if __name__ == "__main__":
    main()
