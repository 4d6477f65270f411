"""An export is whole and from one moment, says what it did, and harms no other file."""

import errno
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from experiment.store.export import disk, exporting, ratings_table
from experiment.store.runs.erasure import erase
from tests.store.export.reading import files_of, table


@pytest.fixture
def export(site, melodylab, tmp_path):
    site.add()
    (tmp_path / "out").mkdir()

    def run(out, *options, study="tiny"):
        out = tmp_path / "out" / out
        return melodylab("export", study, "--out", out, "--instance", site.folder, *options)

    return run


def test_exports_while_50_people_rate_lose_no_row(database, site, export, tmp_path):
    visitors, saved = [site.visitor().start() for _ in range(50)], []

    def rate(visitor):
        for number in range(1, 5):
            assert visitor.rate(number, number).status_code == 200
            saved.append(number)

    def check_an_export():
        before = len(saved)
        assert export("dataset").exit_code == 0
        ratings = table(tmp_path / "out/dataset", "ratings")
        counts = Counter(row["participant"] for row in ratings)
        assert len(ratings) >= before
        assert all(row["rating"] == row["trial"] for row in ratings)
        for person in table(tmp_path / "out/dataset", "participants"):
            assert int(person["trials_rated"]) == counts[person["participant"]]
            assert (person["completed"] == "true") == (person["trials_rated"] == "4")
        return len(ratings)

    with ThreadPoolExecutor(50) as pool:
        runs = [pool.submit(rate, visitor) for visitor in visitors]
        while not all(run.done() for run in runs):
            check_an_export()
    assert [run.exception() for run in runs] == [None] * 50
    assert check_an_export() == 200


def test_a_rating_that_arrives_mid_export_is_in_no_table(
    database, site, export, tmp_path, monkeypatch
):
    visitor, dataset_files = site.visitor().start(), exporting.dataset_files
    visitor.rate(1, 1)

    def rate_then_go_on(*arguments):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(visitor.finish).result()
        return dataset_files(*arguments)

    monkeypatch.setattr(exporting, "dataset_files", rate_then_go_on)
    assert "Wrote 1 rating by 1 participant of tiny" in export("dataset").stderr
    assert len(table(tmp_path / "out/dataset", "ratings")) == 1
    assert len(site.exported()) == 4


def test_with_no_ratings_it_names_the_sources_that_have_some(site, export):
    assert "no participant ratings yet. No other source has any." in export("a.csv").stderr
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
    result = export("a.csv")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "There are 4 with --source pilot." in result.stderr
    assert "Wrote 4 pilot ratings by 1 participant" in export("a.csv", "--source", "pilot").stderr


def test_exporting_again_drops_an_erased_person_and_keeps_other_files(site, export, tmp_path):
    site.visitor().start().finish()
    site.add(consent={"text": "A second form", "version": "2"})
    site.visitor().start().finish()
    export("dataset")
    dataset = tmp_path / "out/dataset"
    gone = table(dataset, "participants")[0]
    own = {"analysis/mine.R": b"1", "data/notes.txt": b"2", "paper.tex": b"3"}
    for name, data in own.items():
        (dataset / name).write_bytes(data)
    left_by_a_killed_export = dataset / ".dataset.melodylab-x.part"
    left_by_a_killed_export.mkdir()
    (left_by_a_killed_export / "export").write_text(gone["participant"])
    with site.inside():
        erase(gone["participant"])

    assert export("dataset").exit_code == 0
    export("fresh")
    assert files_of(dataset) == files_of(tmp_path / "out/fresh") | own
    assert gone["consent_file"] not in files_of(dataset)
    assert not any(gone["participant"].encode() in data for data in files_of(dataset).values())


def test_an_edited_file_is_never_replaced(export, tmp_path):
    export(".")
    (tmp_path / "out/README.md").write_text("Mine")
    before = files_of(tmp_path / "out")
    assert "README.md was edited or was not written by an export" in export(".").stderr
    assert files_of(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["payment.csv", "study.toml", ".env"])
def test_a_dataset_is_not_written_around_other_files(export, tmp_path, name):
    (tmp_path / "out/.DS_Store").write_text("")
    (tmp_path / "out" / name).write_text("Mine")
    assert f"holds other files, such as {name}" in export(".").stderr
    assert files_of(tmp_path / "out").keys() == {name, ".DS_Store"}
    (tmp_path / "out" / name).unlink()
    assert export(".").exit_code == 0


def test_a_dataset_is_not_renewed_around_the_instance(site, export):
    export("dataset")
    shutil.copy(site.folder.parent / "out/dataset/melodylab-export.json", site.folder.parent)
    assert "holds the instance" in export(site.folder.parent).stderr


@pytest.mark.parametrize(
    "target", ["ratings.csv", "dataset.zip", "dataset", "--recruiter-ids", "--typed-text"]
)
def test_an_export_that_holds_more_than_the_instance_is_kept(site, export, tmp_path, target):
    is_private = target.startswith("--")

    def again():
        if not is_private:
            return export(target)
        (tmp_path / "out/a.csv").unlink(missing_ok=True)
        return export("a.csv", target, tmp_path / "out/private.csv")

    def assert_kept(message):
        before = files_of(tmp_path / "out")
        before.pop("a.csv", None)
        assert f"holds {message} that this instance does not have" in again().stderr
        assert files_of(tmp_path / "out") == before

    for recruiter_id in "123":
        site.visitor().start(via="sona", recruiter_id=recruiter_id).finish()
    site.sql("UPDATE runs SET exclusion_note = 'Phoned'")
    assert again().exit_code == 0
    with site.inside():
        erase(site.runs()[0].participant)
    assert again().exit_code == 0

    if target != "--typed-text":
        site.sql("UPDATE runs SET rated = 1 WHERE id = 2")  # as in an older backup
        assert_kept("3 answers")
    site.sql("DELETE FROM runs")  # as in a new instance
    assert_kept("2 participants")


def test_another_studys_dataset_is_not_replaced(site, export):
    site.add("other")
    export("dataset")
    assert "holds the study tiny" in export("dataset", study="other").stderr


@pytest.mark.parametrize("out", ["ratings.csv", "dataset.zip", "dataset"])
def test_participants_answers_are_replaced_only_by_their_own(site, export, tmp_path, out):
    site.add("other")
    site.visitor().start().finish()
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
    assert export(out, "--source", "pilot").exit_code == 0
    assert export(out).exit_code == export(out).exit_code == 0
    before = files_of(tmp_path / "out")
    assert export(out, "--source", "pilot").exit_code == export(out, study="other").exit_code == 1
    assert files_of(tmp_path / "out") == before


@pytest.mark.parametrize("name", ["mine.csv", "mine.zip"])
@pytest.mark.parametrize("option", [None, "--recruiter-ids", "--typed-text"])
def test_a_file_of_another_kind_is_never_replaced(export, tmp_path, name, option):
    (mine := tmp_path / "out" / name).write_text("standard,comparison,rating\nC4,D4,3\n")
    before = files_of(tmp_path / "out")
    assert (export("new.csv", option, mine) if option else export(name)).exit_code == 1
    assert files_of(tmp_path / "out") == before


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("out", ["dataset", "dataset.zip", "ratings.csv"])
@pytest.mark.parametrize("earlier", [True, False])
def test_a_failed_export_changes_nothing(site, export, tmp_path, monkeypatch, out, earlier):
    if earlier:
        export(out)
    before = files_of(tmp_path / "out")
    site.visitor().start().finish()
    monkeypatch.setattr(ratings_table, "_rows", lambda *_: map(full_disk, "x"))  # after the IDs
    result = export(out, "--recruiter-ids", tmp_path / "out/ids.csv")
    assert (result.exit_code, result.stderr) == (1, "Error: [Errno 28] No space left on device\n")
    assert files_of(tmp_path / "out") == before
    assert len(list((tmp_path / "out").iterdir())) == earlier


def test_an_export_cut_off_while_swapping_files_is_mended_by_the_next(
    site, export, tmp_path, monkeypatch
):
    export("dataset")
    site.visitor().start().finish()
    place = disk.move_into_place
    with monkeypatch.context() as patch:
        steps = iter([place] * 5)
        patch.setattr(disk, "move_into_place", lambda *paths: next(steps, full_disk)(*paths))
        assert export("dataset").exit_code == 1
    assert export("dataset").exit_code == 0
    assert len(table(tmp_path / "out/dataset", "ratings")) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ratings.xlsx"], "Name a .csv file, a .zip file or a folder"),
        (["a.csv", "--study-version", 7], "tiny has no version 7. Choose from: 1."),
        (["a.csv", "--recruiter-ids", "ids.xlsx"], "must end in .csv"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(export, tmp_path, arguments, message):
    result = export(*arguments)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert list((tmp_path / "out").iterdir()) == []
