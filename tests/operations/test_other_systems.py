"""What Windows and PgBouncer do differently, imitated or run for real."""

import mimetypes
import os
import shutil
import subprocess
import sys
from contextlib import closing, suppress

import psycopg
import pytest

from tests.support.crowd import Crowd, stored_ratings
from tests.support.forked_server import ForkedServer
from tests.support.server import free_port, wait_until
from tests.support.site import Site


def test_scripts_keep_their_type_whatever_the_registry_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    site = Site(tmp_path / "instance")
    with closing(site), site.client.get("/static/participant/main.js") as reply:
        assert reply.mimetype == "text/javascript"


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    Site(tmp_path / "旋律").close()
    command = [sys.executable, "-m", "experiment", "serve", "demo", "--instance", tmp_path / "旋律"]
    options = {"stdout": subprocess.PIPE, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    with subprocess.Popen([*command, "--port", str(free_port())], **options) as process:
        output = process.stdout.readline() + process.stdout.readline()
        process.kill()
    assert output.decode().endswith("旋律\n")


@pytest.fixture
def pgbouncer(postgres):
    """Pools by transaction, as hosted databases do. Yields the address of an empty database."""
    if not shutil.which("pgbouncer"):
        pytest.skip("PgBouncer is not installed")
    port, name = free_port(), postgres.new_database().rpartition("/")[2]
    (settings := postgres.folder / f"{name}.ini").write_text(f"""
[databases]
lab = host=127.0.0.1 port={postgres.port} user=lab dbname={name}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
""")
    url = f"postgresql://lab@127.0.0.1:{port}/lab"

    def answers():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    with subprocess.Popen(["pgbouncer", "--quiet", settings], user=postgres.user) as process:
        try:
            wait_until(answers)
            yield url
        finally:
            process.kill()


def test_a_study_runs_through_pgbouncer(pgbouncer, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", pgbouncer)
    with closing(Site(tmp_path / "instance")) as site:
        site.add()
        with ForkedServer(site.folder) as server, Crowd(server.url, site) as crowd:
            crowd.wait_for(100)
        assert stored_ratings(site) == sorted(crowd.acknowledged)
        assert "ERROR" not in server.log.read_text()
        assert site.visitor().start().send("DELETE", "run").json == {"erased": True}
        assert site.sql("SHOW lock_timeout") == [{"lock_timeout": "0"}]
