"""Secrets are their owner's alone, and no log holds a secret, an address or a recruiter's ID."""

import subprocess
import sys
from contextlib import closing

import pytest

from tests.operations.contents import files_holding
from tests.support.crowd import Caller
from tests.support.experimenter import password_of
from tests.support.forked_server import ForkedServer
from tests.support.server import free_port
from tests.support.site import Site

RECRUITER_ID = "5f3c9a1b2d4e6f7a8b9c0d1e"


def open_to_others(folder):
    return [path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


def test_all_that_a_server_writes_is_private_even_in_an_open_folder(tmp_path, pool):
    (folder := tmp_path / "instance").mkdir()
    folder.chmod(0o777)
    with ForkedServer(folder, "demo") as server, closing(Site(folder)) as site:
        site.add()
        sound = Caller(pool, server.url).start().trials[0]["sound"]
        assert pool.request("GET", f"{server.url}/audio/{sound}.flac").status == 200
        assert len(list(folder.glob("melodylab.sqlite*"))) == 3
        assert open_to_others(folder) == []


def test_a_database_copied_with_wide_permissions_is_made_private(site, server):
    server.kill()
    (site.folder / "backups").mkdir()
    for path in (site.folder, *site.folder.iterdir()):
        path.chmod(0o777)
    server.start()
    assert open_to_others(site.folder) == []


def test_a_folder_that_is_everybodys_stays_so_and_the_database_is_private(tmp_path):
    (folder := tmp_path / "tmp").mkdir()
    folder.chmod(0o1777)
    with closing(Site(folder)):
        assert open_to_others(folder) == ["tmp"]


def test_logs_hold_nothing_personal_even_of_failures(database, site, server, pool):
    # The client has an address of its own, so that it can be told from the server's.
    pool.connection_pool_kw["source_address"] = ("127.0.0.77" if sys.platform == "linux" else "", 0)
    arrival = {"via": "prolific", "recruiter_id": RECRUITER_ID}
    person = Caller(pool, server.url).start(**arrival)
    query = f"?PROLIFIC_PID={RECRUITER_ID}&pilot={site.pilot_token}"
    for route in (f"/s/tiny{query}", f"/s/{RECRUITER_ID}", f"/dashboard/{query}"):
        pool.request("GET", server.url + route)

    site.sql("CREATE UNIQUE INDEX trap ON runs (recruiter_id)")  # PostgreSQL's error quotes the ID
    again = Caller(pool, server.url)
    assert again.send("POST", "studies/tiny/runs", site.visitor().page | arrival).status == 500
    site.sql("ALTER TABLE trials RENAME TO elsewhere")
    assert person.send("POST", "run/ratings", person.rating(1)).status == 503
    server.kill()

    log = server.log.read_text()
    assert "run.enrol failed" in log
    assert "IntegrityError" in log
    secrets = [row["value"] for row in site.sql("SELECT value FROM secrets")]
    for private in (RECRUITER_ID, "127.0.0.77", person.token, password_of(site), *secrets):
        assert private not in log
    assert files_holding(site.folder, [b"127.0.0.77", person.token.encode()]) == []


def test_a_script_reading_the_output_gets_no_secret(site, melodylab):
    instance = ["--instance", str(site.folder)]
    command = [sys.executable, "-m", "experiment", "serve", "demo", "--port", str(free_port())]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, *instance], text=True, **options) as process:
        output = "".join(process.stdout.readline() for _ in range(10))
        process.kill()
    assert "?pilot=TOKEN\n" in output
    assert site.pilot_token not in output
    assert "password      shown by" in output
    assert melodylab("password", "--pilot", *instance).stdout.strip() == site.pilot_token
    assert site.pilot_token not in melodylab("password", "--pilot", "--reset", *instance).stdout


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://lab:hunter2@127.0.0.1:{closed}/lab",
        "postgresql://lab@127.0.0.1:{closed}/lab?password=hunter2",
        "postgresql://lab:hunter2@127.0.0.1:{open}/no_such_database",
        "postgresql://lab:hunter2@127.0.0.1:{open}/postgres?no_such_option=1",
        "postgresql://lab:x@hunter2@127.0.0.1:{closed}/lab",
        "postgresql://lab:hunter2",
        "mysql://lab:hunter2@127.0.0.1:{closed}/lab",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_no_error_shows_the_databases_password(url, postgres, melodylab, monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", url.format(closed=free_port(), open=postgres.port))
    result = melodylab("serve", "--port", free_port(), "--instance", tmp_path)
    assert (result.exit_code, "DATABASE_URL" in result.stderr) == (1, True)
    assert "hunter2" not in result.output
