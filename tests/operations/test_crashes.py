"""Whatever fails, every acknowledged rating is there afterwards, once."""

import random
import shutil
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import text

from experiment.store.database import db, snapshot, writing
from experiment.store.runs.tokens import token_hash
from tests.support.crowd import Caller, Crowd, stored_ratings
from tests.support.forked_server import ForkedServer
from tests.support.server import Server, wait_until
from tests.support.site import Site


def test_fifty_kills_under_load_lose_nothing(database, site, server):
    rng = random.Random(7)
    with site.inside() as session:
        session.get_bind().dispose()  # so that each start has to recover the files by itself
    with Crowd(server.url, site) as crowd:
        for _ in range(50):
            crowd.wait_for(1)
            time.sleep(rng.uniform(0, 0.05))
            server.kill()
            server.start()
        wait_until(lambda: len(crowd.completed) > 6)
    assert stored_ratings(site) == sorted(crowd.acknowledged)
    if database == "sqlite":
        assert site.sql("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_crashes_of_the_database_lose_nothing(database, postgres, site, server):
    with Crowd(server.url, site) as crowd:
        for _ in range(3):
            crowd.wait_for(50)
            postgres.crash()
            postgres.start()
        crowd.wait_for(50)
    assert stored_ratings(site) == sorted(crowd.acknowledged)


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_the_first_request_after_a_database_restart_works(database, postgres, server, pool):
    person = Caller(pool, server.url).start()
    postgres.crash()
    postgres.start()
    assert person.send("POST", "run/ratings", person.rating(1)).status == 200

    postgres.crash()
    try:
        assert person.send("POST", "run/ratings", person.rating(2)).status == 503
        assert pool.request("GET", f"{server.url}/healthz").status == 503
    finally:
        postgres.start()
    assert person.send("POST", "run/ratings", person.rating(2)).status == 200


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_connection_that_dies_as_a_request_ends_does_not_fail_it(database, site):
    @site.app.after_request
    def cut_off(response):
        backend = db.session.scalar(text("SELECT pg_backend_pid()"))
        site.sql("SELECT pg_terminate_backend(:backend, 5000)", backend=backend)
        return response

    assert [site.client.get("/healthz").status_code for _ in range(2)] == [200, 200]


def test_commits_wait_for_the_disk_whatever_the_database_prefers(database, site):
    if database == "sqlite":
        assert site.sql("PRAGMA synchronous") == [{"synchronous": 2}]
        return
    with site.inside() as session:
        engine = session.get_bind()
    site.sql(f"ALTER DATABASE {engine.url.database} SET synchronous_commit = off")
    engine.dispose()
    with site.inside(), writing() as connection:
        assert connection.scalar(text("SHOW synchronous_commit")) == "on"


def move_to_another_disk(folder):
    shutil.copytree(folder, folder.with_name("moved"))
    shutil.rmtree(folder)


def replace_with_a_copy(folder):
    move_to_another_disk(folder)
    folder.with_name("moved").rename(folder)


def delete_the_log(folder):
    (folder / "melodylab.sqlite-wal").unlink()


@pytest.mark.parametrize(
    "mishap", [shutil.rmtree, move_to_another_disk, replace_with_a_copy, delete_the_log]
)
def test_nothing_is_acknowledged_once_the_instance_is_gone(site, server, pool, mishap):
    person, newcomer = Caller(pool, server.url).start(), site.visitor()
    assert person.send("POST", "run/ratings", person.rating(1)).status == 200
    site.close()
    mishap(site.folder)
    assert person.send("POST", "run/ratings", person.rating(2)).status == 503
    assert person.send("GET", "run").status == 503
    assert Caller(pool, server.url).send("POST", "studies/tiny/runs", newcomer.page).status == 503
    assert pool.request("GET", f"{server.url}/healthz", retries=False).status == 503
    assert "was moved or deleted while in use" in server.log.read_text()


def test_a_folder_that_is_renamed_and_put_back_has_lost_nothing(site, server, pool):
    person = Caller(pool, server.url).start()
    elsewhere = site.folder.rename(site.folder.with_name("elsewhere"))
    assert person.send("POST", "run/ratings", person.rating(1)).status == 503
    assert not site.folder.exists()
    elsewhere.rename(site.folder)
    assert person.send("POST", "run/ratings", person.rating(1)).status == 200
    assert len(stored_ratings(site)) == 1


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_database_that_can_only_be_read_is_not_healthy(database, site):
    with site.inside() as session:
        engine = session.get_bind()
    site.sql(f"ALTER DATABASE {engine.url.database} SET default_transaction_read_only = on")
    engine.dispose()
    assert site.client.get("/healthz").status_code == 503


def test_killing_the_main_process_alone_frees_the_port(site):
    site.add()
    with Server(site.folder, "tiny") as server:
        server.process.kill()
        server.process.wait()
        assert server.has_let_go()


@pytest.fixture
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=16m,mode=0755", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("a small file system cannot be mounted without root on Linux")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def cramped(request, small_disk, monkeypatch):
    """An instance whose tables and audio cache are on the small disk."""
    if request.param == "sqlite":
        with closing(Site(small_disk / "instance")) as site:
            yield site
        return
    postgres, tables = request.getfixturevalue("postgres"), small_disk / "tables"
    tables.mkdir()
    shutil.chown(tables, postgres.user)
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as admin:
        admin.execute(f"CREATE TABLESPACE small LOCATION '{tables}'")
        admin.execute("CREATE DATABASE cramped TABLESPACE small")
        monkeypatch.setenv("DATABASE_URL", postgres.url("cramped"))
        with closing(Site(small_disk / "instance")) as site:
            yield site
        admin.execute("DROP DATABASE cramped WITH (FORCE)")
        admin.execute("DROP TABLESPACE small")


def test_a_full_disk_gives_no_success_and_no_code(cramped, small_disk, pool, tmp_path, melodylab):
    cramped.add()
    server, ballast = ForkedServer(cramped.folder, "tiny"), small_disk / "ballast"
    server.log = tmp_path / "server.log"
    # An export is under way, so that no space within the files can be used again either.
    with server, cramped.inside() as session, snapshot():
        session.execute(text("SELECT count(*) FROM runs"))
        people = [Caller(pool, server.url).start() for _ in range(40)]
        cramped.sql("UPDATE runs SET started_at = 0")  # long enough ago to have listened
        with suppress(OSError):
            ballast.write_bytes(bytes(16 * 2**20))
        assert shutil.disk_usage(small_disk).free == 0

        # Ratings are accepted for as long as the files have room inside them.
        saved, kept = [], []
        for number, person in product(range(1, 5), people):
            status = person.send("POST", "run/ratings", person.rating(number)).status
            {200: saved, 503: kept}[status].append((person, person.rating(number)))
        assert kept
        assert pool.request("GET", f"{server.url}/healthz", retries=False).status == 503
        assert stored_ratings(cramped) == sorted(
            (token_hash(p.token), *r.values()) for p, r in saved
        )
        for person, _ in kept:
            assert person.send("GET", "run").json()["exit"] == {"code": None, "url": None}
        sound = pool.request("GET", f"{server.url}/audio/{people[0].trials[0]['sound']}.flac")
        assert sound.data.startswith(b"fLaC")
        backup = melodylab("backup", "--out", small_disk / "copy", "--instance", cramped.folder)
        assert (backup.exit_code, list(small_disk.glob("*copy*"))) == (1, [])

        ballast.unlink()
        assert pool.request("GET", f"{server.url}/healthz").status == 200
        for person, rating in kept:
            assert person.send("POST", "run/ratings", rating).status == 200
        assert all(person.send("GET", "run").json()["exit"]["code"] for person in people)
    assert len(stored_ratings(cramped)) == 160
    assert any(cause in server.log.read_text() for cause in ("disk is full", "No space left"))
