"""Erased data is gone from the files, as a search of their bytes shows."""

import random
import struct
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psycopg
import pytest
from sqlalchemy import text

from experiment.store.database import snapshot, writing
from experiment.store.runs import secure_erase
from experiment.store.runs.erasure import erase
from experiment.store.runs.secure_erase import scrub
from experiment.store.runs.tokens import token_hash
from tests.operations.contents import ANSWER, files_holding
from tests.support.crowd import Caller, Crowd, stored_ratings
from tests.support.forked_server import ForkedServer
from tests.support.server import wait_until
from tests.support.site import Site

QUESTIONS = [ANSWER[0] | {"name": f"comment{number}"} for number in range(12)]


@pytest.fixture(params=["sqlite", "postgresql"])
def lab(request, tmp_path, monkeypatch):
    """A Site whose database's files are all in `lab.files`."""
    files = tmp_path / "instance"
    if request.param == "postgresql":
        postgres = request.getfixturevalue("documented_postgres")
        files = postgres.folder
        with psycopg.connect(postgres.url("melodylab"), autocommit=True) as admin:
            admin.execute(
                "DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION melodylab"
            )
        monkeypatch.setenv("DATABASE_URL", postgres.url("melodylab").replace("lab@", "melodylab@"))
    with closing(Site(tmp_path / "instance")) as site:
        site.files, site.on_postgresql = files, request.param == "postgresql"
        yield site


def take_part(lab, rng):
    """With answers long enough for overflow pages and TOAST. Gives what would betray the person."""
    words = [rng.randbytes(rng.randrange(12, 240)).hex() for _ in QUESTIONS]
    answers = {question["name"]: word for question, word in zip(QUESTIONS, words, strict=True)}
    recruiter_id = rng.randbytes(12).hex()
    person = lab.visitor().start(answers, via="prolific", recruiter_id=recruiter_id).finish()
    times = lab.sql("SELECT max(rated_at) AS at FROM trials")[0]["at"]
    rated_at = struct.pack("=d" if lab.on_postgresql else ">d", times)
    texts = [recruiter_id, token_hash(person.token), *(word[:24] for word in words)]
    person.traces = [*map(str.encode, texts), *([] if b"\n" in rated_at else [rated_at])]
    return person


@contextmanager
def reading(site, query="SELECT * FROM runs, trials WHERE id = run_id"):
    """As an export does. It must see the same to its end."""
    with closing(Site(site.folder)) as other, other.inside() as session, snapshot():
        before = session.execute(text(query)).all()
        yield
        assert session.execute(text(query)).all() == before


def test_nothing_of_those_who_withdrew_is_in_any_file(lab):
    lab.add(questions=QUESTIONS)
    rng = random.Random(3)
    people = [take_part(lab, rng) for _ in range(24)]
    if lab.on_postgresql:
        lab.sql("ANALYZE runs, trials")
        lab.sql("CHECKPOINT")
    traces = [trace for person in people[::2] for trace in person.traces]
    assert len(files_holding(lab.files, traces)) >= (5 if lab.on_postgresql else 1)

    assert people[0].send("DELETE", "run").status_code == 200
    assert files_holding(lab.files, people[0].traces) == []
    for person in people[2::2]:
        assert person.send("DELETE", "run").status_code == 200
    with lab.inside():
        scrub()
    assert files_holding(lab.files, traces) == []
    assert all(files_holding(lab.files, person.traces[:1]) for person in people[1:6:2])
    assert len(lab.exported()) == 12 * 4


def test_an_export_or_a_crash_only_puts_it_off(lab):
    lab.add(questions=QUESTIONS)
    leaver, stayer = (take_part(lab, random.Random(seed)) for seed in (4, 5))
    with reading(lab):
        assert leaver.send("DELETE", "run").status_code == 200
        assert leaver.state["refused"] == "erased"
        assert take_part(lab, random.Random(6)).state["stage"] == "completed"
        assert lab.sql("SELECT id FROM erasures")
    with ForkedServer(lab.folder, "tiny") as server:
        wait_until(lambda: not lab.sql("SELECT id FROM erasures"))
        assert files_holding(lab.files, leaver.traces) == []
        assert files_holding(lab.files, stayer.traces)
    assert "write-ahead log" not in server.log.read_text()


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_snapshot_that_has_locked_nothing_yet_puts_it_off_too(database, site):
    site.add()
    leaver = site.visitor().start()
    with reading(site, "SELECT 1"):
        leaver.send("DELETE", "run")
        assert site.sql("SELECT id FROM erasures")


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_serve_says_so_if_the_write_ahead_log_is_out_of_reach(database, server):
    assert "Erased data will stay in PostgreSQL's write-ahead log" in server.log.read_text()


@pytest.fixture
def clock(monkeypatch):
    """By this clock a rewrite takes half a second."""
    clock = SimpleNamespace(now=1.0, rewrites=[], monotonic=lambda: clock.now)

    def timed_scrub():
        clock.rewrites.append(clock.now)
        clock.now += 0.5
        return scrub()

    monkeypatch.setattr(secure_erase, "scrub", timed_scrub)
    monkeypatch.setattr(secure_erase, "time", clock)
    return clock


def test_a_loop_of_withdrawals_gets_one_rewrite_in_ten_seconds_and_none_is_forgotten(site, clock):
    site.add()
    for _ in range(7):
        assert site.visitor().start().send("DELETE", "run").status_code == 200
        clock.now += 2
    assert clock.rewrites == [1.0, 11.5]
    assert (site.sql("SELECT id FROM runs"), len(site.sql("SELECT id FROM erasures"))) == ([], 1)
    clock.now += 10
    with site.inside():
        secure_erase.scrub_if_due()
    assert site.sql("SELECT id FROM erasures") == []


def test_the_copies_that_sqlite_leaves_as_rows_grow_and_move_are_gone_too(site):
    site.add()
    site.visitor().start()
    rng, [run] = random.Random(1), site.sql("SELECT * FROM runs")
    ids = [rng.randbytes(12).hex() for _ in range(3000)]
    insert = text(f"INSERT INTO runs VALUES ({', '.join(f':{name}' for name in run)})")
    with site.inside() as session, writing():
        for row, name in enumerate(ids, start=2):
            unique = dict.fromkeys(["participant", "token_sha256", "recruiter_id"], name)
            session.execute(insert, run | unique | {"id": row})
            growth = {"note": "x" * rng.randrange(200), "id": row - rng.randrange(100)}
            session.execute(text("UPDATE runs SET exclusion_note = :note WHERE id = :id"), growth)
        gone = [{"id": name} for name in ids[::3]]
        session.execute(text("DELETE FROM runs WHERE participant = :id"), gone[1:])
    with site.inside():
        erase(ids[0])
    assert files_holding(site.folder, [name.encode() for name in ids[::3]]) == []


def test_others_rate_on_through_withdrawals_and_rewrites(database, site, server, pool):
    with Crowd(server.url, site) as crowd:
        for _ in range(5):
            crowd.wait_for(20)
            assert Caller(pool, server.url).start().send("DELETE", "run").status == 200
            with site.inside():
                scrub()
    assert stored_ratings(site) == sorted(crowd.acknowledged)
