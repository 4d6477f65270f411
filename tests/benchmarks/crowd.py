"""A recruiter's crowd: 500 enrolments at once, and 1,000 participants at a human pace.

    python -m tests.benchmarks.crowd [--database postgresql] [--withdrawing]

The participants are simulated. They arrive within a minute at an instance whose audio cache is
empty, load the page with its files, enrol, and then download and rate one sound after another,
each taking as long as the sound lasts plus one to three seconds.
"""

import argparse
import asyncio
import gc
import random
import re
import time
import tomllib
from collections import Counter

import tomli_w

from experiment.study_file.loading import load_study
from experiment.study_file.publishing import study_toml
from experiment.web.server import allow_many_connections
from tests.benchmarks import load_servers
from tests.benchmarks.load_client import Participant, percentiles

AT_ONCE, TARGET = 500, 400
FETCHED_AHEAD = 6
ARRIVING_SECONDS, STAYING_SECONDS = 60, 40


async def enrol_at_once(server):
    people, began = [Participant(server.port, "crowd") for _ in range(AT_ONCE)], time.monotonic()
    # By the plain link, as Prolific keeps the count of its own places.
    outcomes = await asyncio.gather(
        *(person.enrol("link") for person in people), return_exceptions=True
    )
    seconds = time.monotonic() - began
    told = Counter(repr(o) if isinstance(o, Exception) else "admitted" for o in outcomes)
    sets = server.sql("SELECT count(*) AS n FROM runs GROUP BY CAST(assignment AS TEXT)")
    print(f"{AT_ONCE} at once, target {TARGET}: {seconds:.1f} s, {dict(told)}")
    print(f"  in each set and block order: {[row['n'] for row in sets]}")


async def at_a_human_pace(server, participants, withdrawing):
    end = time.monotonic() + ARRIVING_SECONDS + STAYING_SECONDS
    ratings, sounds, sizes = [], [], []

    async def fetch(person, trial):
        began = time.perf_counter()
        sizes.append(len(await person.fetch(trial)))
        sounds.append(time.perf_counter() - began)

    async def take_part(rng):
        await asyncio.sleep(rng.uniform(0, ARRIVING_SECONDS))
        person = Participant(server.port, "replication")
        page = (await person.send("GET", "/s/replication")).decode()
        for file in set(re.findall(r'"(/static/[^"]+)"', page)):
            await person.send("GET", file)
        trials = (await person.enrol()).trials
        for trial in trials[:FETCHED_AHEAD]:
            await fetch(person, trial)
        for trial, ahead in zip(trials, trials[FETCHED_AHEAD:], strict=False):
            await asyncio.sleep(trial["seconds"] + rng.uniform(1, 3))
            if time.monotonic() > end:
                return
            ratings.append(await person.rate(trial))
            await fetch(person, ahead)

    async def enrol_and_withdraw():
        while withdrawing and time.monotonic() < end:
            person = await Participant(server.port, "replication").enrol()
            await person.api("DELETE", "run")
            person.close()

    crowd = [take_part(random.Random(seed)) for seed in range(participants)]
    outcomes = await asyncio.gather(*crowd, enrol_and_withdraw(), return_exceptions=True)
    errors = Counter(repr(outcome) for outcome in outcomes if outcome)
    stored = server.sql("SELECT count(response) AS n FROM trials")[0]["n"]
    print(f"{participants} at a human pace: {errors.total()} errors {dict(errors) or ''}")
    print(f"  {len(ratings)} ratings ({stored} stored): {percentiles(ratings)}")
    print(f"  {len(sounds)} sounds ({sum(sizes) / 1e6:.0f} MB): {percentiles(sounds)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--participants", type=int, default=1000)
    parser.add_argument("--withdrawing", action="store_true", help="one more enrols and withdraws")
    options = parser.parse_args()
    allow_many_connections()
    gc.disable()  # or this process's own pauses, of 0.1 s, would count as the server's

    replication = tomllib.loads(study_toml(load_study("replication").study))
    study = tomli_w.dumps(replication | {"name": "crowd", "recruitment": {"target": TARGET}})
    with load_servers.melodylab(options.database, study) as server:
        asyncio.run(enrol_at_once(server))
    with load_servers.melodylab(options.database) as server:
        asyncio.run(at_a_human_pace(server, options.participants, options.withdrawing))


if __name__ == "__main__":
    main()
