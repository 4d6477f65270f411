"""The servers that the load benchmarks measure, each on a free port on loopback."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from flask import Flask, request

from experiment.web.gateway import Gateway
from tests.support.postgres import Postgres
from tests.support.server import Server, free_port, wait_until
from tests.support.site import Site


@contextmanager
def melodylab(database, study="replication"):
    """Yields the running server. `study` is a built-in's name, or a study file's text."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = ""
        if database == "postgresql":
            url = stack.enter_context(closing(Postgres())).new_database()
        stack.enter_context(patch.dict(os.environ, DATABASE_URL=url))
        if "=" in study:
            (folder / "crowd.toml").write_text(study)
            study = folder / "crowd.toml"
        server = stack.enter_context(Server(folder / "instance", study))
        server.sql = stack.enter_context(closing(Site(server.instance))).sql
        yield server


@contextmanager
def _running(command, port, **options):
    def listens():
        assert process.poll() is None, f"{command} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    process = subprocess.Popen(
        command, start_new_session=True, stdout=subprocess.DEVNULL, **options
    )
    try:
        wait_until(listens)
        yield port
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


_PSITURK_PARTICIPANTS = """
import sys
from psiturk.db import db_session, init_db
from psiturk.models import Participant
import psiturk.experiment
for n in range(int(sys.argv[1])):
    db_session.add(Participant(workerid=f"w{n}", assignmentid="a", hitid="h"))
db_session.commit()
"""


@contextmanager
def psiturk(python, participants):
    """Its own example experiment on its own server, with its default settings.

    Only the experiment server runs, with no credentials, dashboard or scheduler. Its shell,
    which is the part that calls other hosts, is never started.
    """
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary) / "experiment", free_port()
        example = next(Path(python).parents[1].glob("lib/*/site-packages/psiturk/example"))
        shutil.copytree(example, folder, ignore=shutil.ignore_patterns("custom.py*"))
        (folder / "config.txt").write_text(f"[Server Parameters]\nhost=127.0.0.1\nport={port}\n")
        environment = {"HOME": temporary, "AWS_EC2_METADATA_DISABLED": "true"}
        options = {"cwd": folder, "env": environment | {"PYTHONWARNINGS": "ignore"}}
        command = [python, "-c", _PSITURK_PARTICIPANTS, str(participants)]
        subprocess.run(command, check=True, **options)
        with _running([python, "-m", "psiturk.experiment_server"], port, **options):
            yield port


def bare_app():
    """One Flask route that commits one insert, as durably and on the same server as melodylab."""
    app, lock = Flask("bare"), threading.Lock()
    database = sqlite3.connect(os.environ["BARE_DATABASE"], check_same_thread=False)
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE ratings (trial, rating)"
    )

    @app.post("/api/run/ratings")
    def save():
        rating = request.get_json()
        with lock, database:
            database.execute("INSERT INTO ratings VALUES (:trial, :rating)", rating)
        return {"saved": True}

    app.config["MAX_CONTENT_LENGTH"] = 1000
    return Gateway(app)


@contextmanager
def bare_flask():
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        command = [sys.executable, "-m", "uvicorn", "--lifespan=off", "--log-level=critical"]
        command += [f"--port={port}", "--factory", f"{__name__}:bare_app"]
        with _running(command, port, env=os.environ | {"BARE_DATABASE": f"{folder}/bare.sqlite"}):
            yield port
