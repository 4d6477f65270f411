"""Databases of earlier, later and foreign formats."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from experiment.store import formats
from experiment.store.database import writing
from experiment.store.models import Table
from tests.operations import kept_database
from tests.operations.contents import all_rows
from tests.support.server import free_port, wait_until
from tests.support.site import Site

LATEST = formats.latest_format()
DAY = 24 * 3600

# SQLite makes this change by rebuilding the table that all ratings refer to.
FURTHER_MIGRATION = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{LATEST + 1}", "{LATEST}"

def upgrade():
    with op.batch_alter_table("runs") as runs:
        runs.add_column(sa.Column("mood", sa.Text(), server_default="calm"))
        runs.alter_column("seed", nullable=True)
"""


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def install(more=""):
        folder = shutil.copytree(formats.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / f"format_{LATEST + 1}.py").write_text(FURTHER_MIGRATION + more)
        monkeypatch.setattr(formats, "MIGRATIONS", folder)

    return install


def format_in(site):
    return int(site.sql("SELECT version_num FROM alembic_version")[0]["version_num"])


def test_the_migrations_make_exactly_the_declared_tables(database, site):
    with site.inside() as session:
        options = {"compare_type": True}
        context = MigrationContext.configure(session.connection(), opts=options)
        assert compare_metadata(context, Table.metadata) == []
    if database == "sqlite":  # which Alembic does not compare
        for row in site.sql("SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%'"):
            if row["name"] in Table.metadata.tables:
                declared = Table.metadata.tables[row["name"]].dialect_options["sqlite"]
                assert ("AUTOINCREMENT" in row["sql"]) == declared["autoincrement"]
                assert ("WITHOUT ROWID" in row["sql"]) != declared["with_rowid"]


@pytest.mark.parametrize("format", range(1, LATEST + 1))
def test_a_kept_database_of_each_format_opens_resumes_and_exports(
    database, format, tmp_path, melodylab
):
    script = kept_database.path(format).read_text(encoding="utf-8")
    folder, opening = old_instance(database, tmp_path, melodylab, script)
    assert opening.exit_code == 0, opening.output

    with closing(Site(folder)) as site:
        finished, halfway = site.visitor(), site.visitor()
        finished.token, halfway.token = kept_database.TOKENS
        assert finished.state["exit"]["code"] == "THANKS"
        halfway.trials = halfway.state["trials"]
        assert [trial["rated"] for trial in halfway.trials] == [True, True, False, False]
        assert site.client.get("/s/tiny").status_code == 200
        for trial in halfway.trials:  # the server refuses to play what it cannot mix the same
            assert site.client.get(f"/audio/{trial['sound']}.flac").status_code == 200
        assert halfway.finish(lambda number: 1).state["exit"]["code"] == "THANKS"
        site.visitor().start({"age": 40}).finish(lambda number: 3)
        rows = site.exported()
    assert "".join(row["rating"] for row in rows) == "2345" + "5411" + "3333"
    assert [row["age"] for row in rows[::4]] == ["23", "", "40"]
    assert {row["completed"] for row in rows} == {"true"}


def old_instance(database, tmp_path, melodylab, script):
    """The folder of an instance with this content, and the result of first opening it."""
    (folder := tmp_path / "instance").mkdir()
    file = folder / "melodylab.sqlite" if database == "sqlite" else tmp_path / "backup"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    command = ["password"] if database == "sqlite" else ["restore", file]
    return folder, melodylab(*command, "--instance", folder)


def test_format_1_keeps_what_this_release_would_read_differently(database, tmp_path, melodylab):
    """Bar lines, estimated keys, a language, SONA's server-side URL and the first Huggins test."""
    script = kept_database.path("1_varied").read_text(encoding="utf-8")
    folder, opening = old_instance(database, tmp_path, melodylab, script)
    assert opening.exit_code == 0, opening.output
    with closing(Site(folder)) as site:
        for row in site.sql("SELECT sha256 FROM sounds"):
            assert site.client.get(f"/audio/{row['sha256']}.wav").status_code == 200
        under_way, in_test, failed = (site.visitor("pairs") for _ in range(3))
        under_way.token, in_test.token, failed.token = "1" * 32, "2" * 32, "3" * 32
        under_way.trials = under_way.state["trials"]
        assert under_way.finish().state["exit"]["url"] == (
            "https://uni.example/webstudy_credit.aspx"
            "?experiment_id=1&credit_token=abc&survey_code=4711"
        )
        assert (under_way.state["version"], failed.state["reason"]) == (1, "headphones")
        drawn = [sound["sound"][:4] for sound in in_test.state["headphones"]["sounds"]]
        assert drawn == ["c69f", "94bf", "0de2", "fb96", "de2d", "46bc"]
        assert site.visitor("pairs").consent().json["refused"] == "paused"
        pilot = site.visitor("pairs").start(source="pilot", pilot_token=site.pilot_token)
        assert pilot.finish().state["version"] == 2
        excluded = [(row["study_version"], row["excluded"]) for row in site.exported("pairs")]
    assert excluded == [("1", "false")] * 5 + [("2", "true")] * 5


def test_a_sound_that_cannot_be_made_again_stops_the_migration(tmp_path, melodylab):
    script = kept_database.path(1).read_text(encoding="utf-8").replace("'cf9de9f1", "'00000000")
    folder, opening = old_instance("sqlite", tmp_path, melodylab, script)
    assert '"major1_note2_up1_t0" of tiny version 1' in opening.stderr
    with closing(sqlite3.connect(folder / "melodylab.sqlite")) as connection:
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [("1",)]
        assert connection.execute("SELECT count(rating) FROM trials").fetchall() == [(6,)]


def test_a_migration_keeps_the_data_and_first_backs_it_up(
    database, site, next_release, melodylab, tmp_path, monkeypatch
):
    site.add()
    site.visitor().start().finish()
    before = all_rows(site)
    assert not (site.folder / "backups").exists()
    this_release = formats.MIGRATIONS
    next_release()
    assert len(site.exported()) == len(site.exported()) == 4
    assert (format_in(site), all_rows(site)) == (LATEST + 1, before)
    assert site.sql("SELECT mood FROM runs") == [{"mood": "calm"}]
    [backup] = (site.folder / "backups").iterdir()
    assert backup.stat().st_mode & 0o077 == backup.parent.stat().st_mode & 0o077 == 0

    monkeypatch.setattr(formats, "MIGRATIONS", this_release)
    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert melodylab("restore", backup, "--instance", tmp_path / "rolled back").exit_code == 0
    with closing(Site(tmp_path / "rolled back")) as old:
        assert (format_in(old), all_rows(old)) == (LATEST, before)


def test_a_migration_that_fails_changes_nothing(database, site, next_release, melodylab):
    site.add()
    site.visitor().start().finish()
    before = all_rows(site)
    next_release('    op.execute("DELETE FROM trials")\n    op.execute("SELECT nothing_there")')
    assert melodylab("password", "--instance", site.folder).exit_code == 1
    assert (format_in(site), all_rows(site)) == (LATEST, before)
    assert "mood" not in site.sql("SELECT * FROM runs")[0]


def test_a_migrations_backup_expires_after_30_days(site, server, melodylab):
    def backup(name, days):
        (site.folder / "backups").mkdir(exist_ok=True)
        (file := site.folder / "backups" / name).touch()
        os.utime(file, (time.time() - days * DAY,) * 2)
        return file

    kept = [backup("format-1-20300102T000000Z.sqlite", 29), backup("my own.sqlite", 400)]
    while_serving = backup("format-1-20300101T000000Z.sqlite", 31)
    wait_until(lambda: not while_serving.exists())
    server.kill()
    backup("format-1-20300101T000000Z.sqlite", 31)
    melodylab("password", "--instance", site.folder)
    assert sorted((site.folder / "backups").iterdir()) == kept


def refusals(melodylab, folder):
    instance, out = ["--instance", folder], ["--out", folder.parent / "out.csv"]
    commands = [["serve", "--port", free_port()], ["export", *out], ["backup", *out], ["password"]]
    results = [melodylab(*command, *instance) for command in commands]
    assert [result.exit_code for result in results] == [1] * len(commands)
    [message] = {result.stderr for result in results}
    return message


@pytest.mark.parametrize("left", ["closed", "closed, without a log", "crashed"])
def test_a_newer_sqlite_database_is_refused_byte_for_byte(site, melodylab, tmp_path, left):
    site.sql(f"UPDATE alembic_version SET version_num = '{LATEST + 1}'")
    if left != "crashed":
        site.close()
    folder = shutil.copytree(site.folder, tmp_path / "newer")
    if left == "closed, without a log":
        with closing(sqlite3.connect(folder / "melodylab.sqlite")) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")

    def contents():  # the -shm file is an index of the log, which any reader rebuilds
        return {f.name: f.name.endswith("-shm") or f.read_bytes() for f in folder.iterdir()}

    before = contents()
    assert ("melodylab.sqlite-wal" in before) == (left == "crashed")
    assert f"format {LATEST + 1}, from a newer melodylab" in refusals(melodylab, folder)
    restored = melodylab("restore", folder / "melodylab.sqlite", "--instance", tmp_path / "new")
    assert "from a newer melodylab" in restored.stderr
    assert contents() == before


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_newer_postgresql_database_is_refused_without_a_write(database, site, melodylab):
    site.sql(f"UPDATE alembic_version SET version_num = '{LATEST + 1}'")
    name = site.sql("SELECT current_database() AS name")[0]["name"]
    site.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    assert "from a newer melodylab" in refusals(melodylab, site.folder)


def test_another_programs_database_is_refused(database, site, melodylab):
    site.sql("DROP TABLE alembic_version")
    assert "another program's tables" in refusals(melodylab, site.folder)


def test_a_file_that_is_no_database_is_refused_untouched(melodylab, tmp_path):
    (folder := tmp_path / "instance").mkdir()
    (folder / "melodylab.sqlite").write_text("participant,rating\n" * 50)
    assert "file is not a database" in refusals(melodylab, folder)
    assert (folder / "melodylab.sqlite").read_text() == "participant,rating\n" * 50


def test_export_and_backup_neither_wait_for_a_writer_nor_import_the_server(database, site):
    site.add()
    site.visitor().start().finish()
    with site.inside(), writing():
        for words in (["export", "tiny", "--out", "out.csv"], ["backup", "--out", "copy"]):
            command = [sys.executable, "-X", "importtime", "-m", "experiment", *words]
            result = subprocess.run(command, cwd=site.folder.parent, capture_output=True, text=True)
            assert result.returncode == 0
            imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
            assert not imported & {"granian", "scipy", "pandas", "numba", "matplotlib"}
            assert "alembic" not in imported or (database, words[0]) == ("postgresql", "backup")
