"""Time and memory of `melodylab export` as a whole process, on simulated ratings.

python -m tests.benchmarks.export [PARTICIPANTS...]

The yardstick is a lab's own script: one SQL join into pandas, then `to_csv`.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.site import Site

PANDAS = """
import json, sqlite3, sys
import pandas as pd
with sqlite3.connect(sys.argv[1]) as database:
    [[plan]] = database.execute("SELECT plan FROM versions")
    sounds = pd.read_sql("SELECT id, name, sha256 FROM sounds", database)
    runs = pd.read_sql('''SELECT id AS run_id, participant, source, ending, assignment, answers,
        headphones_passed FROM runs''', database)
    trials = pd.read_sql("SELECT * FROM trials", database)
stimuli = pd.DataFrame(stimulus["row"] for stimulus in json.loads(plan)["stimuli"])
sounds = sounds.merge(stimuli, left_on="name", right_on="stimulus")
for column in ("assignment", "answers"):
    runs = runs.join(pd.json_normalize(list(runs.pop(column).map(json.loads))))
trials["rated_at"] = pd.to_datetime(trials["rated_at"], unit="s")
table = trials.merge(runs).merge(sounds, left_on="sound_id", right_on="id")
table.to_csv(sys.argv[2], index=False)
"""


def fill(site, participants):
    """One run through the real routes, then copies of it with other ratings and times."""
    site.add_built_in("replication")
    site.visitor("replication").start({"age": 30, "gender": "female"}).finish()
    [run], trials = site.sql("SELECT * FROM runs"), site.sql("SELECT * FROM trials")
    rng = random.Random(1)
    with site.inside() as session:
        connection = session.connection()

        def insert(table, rows):
            places = ", ".join(f":{name}" for name in rows[0])
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({places})", rows)

        for number in range(2, participants + 1):
            person = {"id": number, "participant": f"P{number}X", "token_sha256": str(number)}
            insert("runs", [run | person])
            order = rng.sample(trials, len(trials))
            copies = [
                trial
                | {"run_id": number, "number": place, "response": rng.randint(1, 5)}
                | {"response_ms": rng.randint(200, 3000), "rated_at": 2e9 + number + 8 * place}
                for place, trial in enumerate(order, start=1)
            ]
            insert("trials", copies)
        session.commit()
    return participants * len(trials)


def measure(label, *arguments):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"  {label:14} {wall:6.2f} s  {cpu:6.2f} s CPU  {usage.ru_maxrss / 1024:6.0f} MB")


def main():
    os.environ.pop("DATABASE_URL", None)
    for participants in map(int, sys.argv[1:] or [1000, 4000]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            with closing(Site(folder / "instance")) as site:
                print(f"{participants:,} participants, {fill(site, participants):,} ratings")
            command = ["-m", "experiment", "export", "--instance", site.folder, "--out"]
            for out in ("ratings.csv", "dataset", "dataset.zip"):
                measure(out, *command, folder / out)
            database = site.folder / "melodylab.sqlite"
            measure("pandas script", "-c", PANDAS, database, folder / "pandas.csv")


if __name__ == "__main__":
    main()
