import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from experiment.store.backup import sqlite_uri
from experiment.store.runs.tokens import reissue_token
from tests.operations.contents import ANSWER, all_rows, files_holding
from tests.support.crowd import Crowd, stored_ratings
from tests.support.site import Site


def test_a_backup_made_during_a_study_is_one_moment_of_it(
    database, site, server, melodylab, tmp_path, monkeypatch
):
    backup = tmp_path / "new folder" / "copy #1?.sqlite"
    with Crowd(server.url, site) as crowd:
        crowd.wait_for(100)
        before = set(crowd.acknowledged)
        assert melodylab("backup", "--out", backup, "--instance", site.folder).exit_code == 0
        crowd.wait_for(20)
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.stat().st_mode & 0o777 == 0o600

    monkeypatch.delenv("DATABASE_URL", raising=False)
    assert melodylab("restore", backup, "--instance", tmp_path / "restored").exit_code == 0
    with closing(Site(tmp_path / "restored")) as restored:
        assert before <= set(stored_ratings(restored)) < set(crowd.acknowledged)


@pytest.mark.parametrize("target", ["sqlite", "postgresql"])
def test_a_study_goes_on_from_a_backup_on_either_database(
    database, target, site, melodylab, tmp_path, monkeypatch, request
):
    site.add(questions=ANSWER)
    site.sql("INSERT INTO banks VALUES ('bank', :data)", data=bytes(range(256)))
    site.visitor().start({"comment": "naïve \\ 'ドレミ'\n🎵"}).finish()
    site.visitor().consent()
    halfway = site.visitor().start({"comment": None})
    halfway.rate(1, 5)
    melodylab("backup", "--out", tmp_path / "copy", "--instance", site.folder)

    url = request.getfixturevalue("postgres").new_database() if target == "postgresql" else ""
    monkeypatch.setenv("DATABASE_URL", url)
    result = melodylab("restore", tmp_path / "copy", "--instance", tmp_path / "restored")
    assert result.exit_code == 0
    with closing(Site(tmp_path / "restored")) as restored:
        assert all_rows(restored) == all_rows(site)
        assert len(restored.sql("SELECT id FROM runs WHERE answers IS NULL")) == 1
        halfway.client = restored.client
        assert halfway.finish().state["exit"]["code"]
        assert restored.client.get(f"/audio/{halfway.trials[0]['sound']}.wav").status_code == 200
        restored.visitor().start({"comment": "new"}).finish()
        assert restored.add("another").change == "added"
        assert len(restored.exported()) == 12


def test_a_restore_never_overwrites(database, site, melodylab, tmp_path):
    site.add()
    melodylab("backup", "--out", tmp_path / "copy", "--instance", site.folder)
    site.visitor().start().finish()
    before = all_rows(site)
    result = melodylab("restore", tmp_path / "copy", "--instance", site.folder)
    assert (result.exit_code, "already a melodylab database" in result.stderr) == (1, True)
    assert all_rows(site) == before


def test_a_backup_overwrites_only_when_told_and_never_the_database(site, melodylab, tmp_path):
    instance, old = ["--instance", site.folder], tmp_path / "old"
    melodylab("backup", "--out", old, *instance)
    last_week = old.read_bytes()
    site.add()
    assert "--replace" in melodylab("backup", "--out", old, *instance).stderr
    assert old.read_bytes() == last_week
    assert melodylab("backup", "--out", old, "--replace", *instance).exit_code == 0
    assert old.read_bytes() != last_week

    (ratings := tmp_path / "ratings.csv").write_text("rating\n3\n")
    Site(tmp_path / "other").close()
    others = [site.folder / "melodylab.sqlite-wal", ratings, tmp_path / "other/melodylab.sqlite"]
    for file in (site.folder / "melodylab.sqlite", *others):
        before = file.stat()
        assert melodylab("backup", "--out", file, "--replace", *instance).exit_code == 1
        assert (file.stat().st_ino, file.stat().st_size) == (before.st_ino, before.st_size)


def test_a_backup_of_an_empty_or_older_instance_never_replaces_a_fuller_one(
    site, melodylab, tmp_path
):
    def replace_from(folder):
        return melodylab("backup", "--out", tmp_path / "last", "--replace", "--instance", folder)

    site.add()
    person = site.visitor().start()
    replace_from(site.folder)
    melodylab("restore", tmp_path / "last", "--instance", tmp_path / "older")
    person.finish()
    assert "1 run by participants" in replace_from(site.folder).stderr
    Site(tmp_path / "empty").close()
    for folder in ("empty", "older"):
        assert "1 participant that this instance lacks" in replace_from(tmp_path / folder).stderr
    person.send("DELETE", "run")
    assert "0 runs by participants" in replace_from(site.folder).stderr


@pytest.fixture
def leaver(site, melodylab, tmp_path):
    """Is in the backup `safe/monday.sqlite` with one other, then gets a new link and withdraws."""
    site.add()
    person = site.visitor().start(via="prolific", recruiter_id="leaver1").finish()
    site.visitor().start().finish()
    melodylab("backup", "--out", tmp_path / "safe/monday.sqlite", "--instance", site.folder)
    with site.inside():
        person.token = reissue_token(site.runs()[0].participant)
    assert person.send("DELETE", "run").json == {"erased": True}
    return person


@pytest.mark.parametrize("at_hand", ["instance beside", "backup beside", "named", "nothing"])
def test_a_restore_leaves_out_those_who_withdrew(site, leaver, melodylab, tmp_path, at_hand):
    folder = tmp_path / ("restored" if at_hand == "instance beside" else "far/away/restored")
    if at_hand == "backup beside":
        melodylab("backup", "--out", tmp_path / "safe/friday.sqlite", "--instance", site.folder)
    named = ["--erasures-from", site.folder] * (at_hand == "named")
    result = melodylab("restore", tmp_path / "safe/monday.sqlite", "--instance", folder, *named)
    with closing(Site(folder)) as restored:
        if at_hand == "nothing":
            assert (len(restored.runs()), "is back" in result.stderr) == (2, True)
            return
        assert "Left out 1 erased run" in result.stderr
        assert all_rows(restored) | {"erasures": []} == all_rows(site) | {"erasures": []}
        assert files_holding(folder, [b"leaver1"]) == []


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_erasures_are_applied_when_restoring_into_postgresql(
    database, site, leaver, postgres, melodylab, tmp_path, monkeypatch
):
    melodylab("backup", "--out", tmp_path / "safe/friday.sqlite", "--instance", site.folder)
    monkeypatch.setenv("DATABASE_URL", postgres.new_database())
    melodylab("restore", tmp_path / "safe/monday.sqlite", "--instance", tmp_path / "restored")
    with closing(Site(tmp_path / "restored")) as restored:
        assert restored.runs() == site.runs()


def test_erasures_must_come_from_the_same_instance(leaver, melodylab, tmp_path):
    Site(tmp_path / "other").close()
    options = ["--instance", tmp_path / "restored", "--erasures-from", tmp_path / "other"]
    result = melodylab("restore", tmp_path / "safe/monday.sqlite", *options)
    assert (result.exit_code, "nothing was restored" in result.stderr) == (1, True)
    assert not (tmp_path / "restored").exists()


def test_a_backup_on_a_windows_network_share_opens(site, melodylab, tmp_path):
    share = PureWindowsPath(r"\\server\lab data\monday.sqlite")
    assert sqlite_uri(share) == "file:////server/lab%20data/monday.sqlite"
    assert sqlite_uri(PureWindowsPath(r"C:\lab\monday.sqlite")) == "file:///C:/lab/monday.sqlite"

    # A share may refuse every lock, as this file does while another connection holds it.
    melodylab("backup", "--out", tmp_path / "copy", "--instance", site.folder)
    with closing(sqlite3.connect(tmp_path / "copy")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert melodylab("restore", tmp_path / "copy", "--instance", tmp_path / "b").exit_code == 0


def test_there_is_no_backup_of_an_instance_that_is_not_there(database, melodylab, tmp_path):
    result = melodylab("backup", "--out", tmp_path / "copy", "--instance", tmp_path / "typo")
    assert "There is no melodylab database" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: b"rating\n3\n", lambda data: data[: len(data) // 2]]
)
def test_a_damaged_backup_is_refused_before_anything_is_made(site, melodylab, tmp_path, spoil):
    backup = tmp_path / "copy"
    melodylab("backup", "--out", backup, "--instance", site.folder)
    backup.write_bytes(spoil(backup.read_bytes()))
    result = melodylab("restore", backup, "--instance", tmp_path / "restored")
    assert f"{backup} is damaged" in result.stderr
    assert not (tmp_path / "restored").exists()


def test_a_restore_that_fails_halfway_can_be_tried_again(database, melodylab, tmp_path):
    good, bad, restored = tmp_path / "good", tmp_path / "bad", ["--instance", tmp_path / "restored"]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DATABASE_URL", raising=False)
        with closing(Site(tmp_path / "source")) as site:
            site.add()
            site.visitor().start().finish()
            for backup in (good, bad):
                melodylab("backup", "--out", backup, "--instance", site.folder)
    with closing(sqlite3.connect(bad)) as connection, connection:
        connection.execute("DELETE FROM sounds")
    assert melodylab("restore", bad, *restored).exit_code == 1
    assert melodylab("restore", good, *restored).exit_code == 0
