"""Whatever a table holds, the outcome is a result or an InputError. Harmless faults are read."""

import json
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.analysis.results import to_json
from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tasks import evaluate, fit
from experiment.design.columns import table_columns
from experiment.errors import InputError
from experiment.study_file.loading import load_study
from tests.analysis import sample_tables as tables

COLUMNS = table_columns(load_study("replication").plan)
ROWS = tables.simulate(3, standards=2)
ODD = ["", "NA", "0", "-1", "3", "1e9", "1e-300", "1e999", "4,5", "true", "false", "main", "repeat"]
ODD += ["C4", "r C4:1024", "C minor", "minor", "x.mid", "\0", '"', "=1", "simulated", "٣", "²"]
FREE_TEXT = ["gender", "music_training", "comment", "tempo"]
CELLS = st.sampled_from(ODD) | st.text(max_size=6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("malformed")


def analyse(path, reports=False):
    """The number of ratings that each of `fit` and `evaluate` used, unless it refused."""
    used = []
    for run in fit, evaluate:
        with suppress(InputError):
            result = run(read_ratings(path))
            used.append(json.loads(to_json(result.to_dict()))["data"]["ratings"])
            assert "The analysis used" in result.summary()
            assert not reports or "</html>" in result.report()
    return used


@given(st.lists(st.tuples(st.integers(0, 143), st.sampled_from(FREE_TEXT), CELLS), max_size=5))
@settings(max_examples=15)
def test_any_text_in_a_descriptive_column_leaves_every_rating(folder, cells):
    rows = [dict.fromkeys(FREE_TEXT, "") | row for row in ROWS]
    for row, column, value in cells:
        rows[row][column] = value.replace("\0", "")
    assert analyse(tables.write_rows(folder / "text.csv", rows)) == [144, 144]


@given(st.sets(st.integers(0, 143), min_size=100))
@settings(max_examples=10)
def test_most_of_a_table_is_enough(folder, kept):
    path = tables.write_rows(folder / "most.csv", [ROWS[n] for n in kept])
    assert analyse(path) == [len(kept)] * 2


@given(
    st.dictionaries(st.sampled_from(list(COLUMNS)), CELLS, max_size=2),
    st.lists(st.tuples(st.integers(0, 143), st.sampled_from(list(COLUMNS)), CELLS), max_size=3),
)
@settings(max_examples=60)
def test_odd_cells_and_columns(folder, columns, cells):
    rows = [dict.fromkeys(COLUMNS, "") | row | columns for row in ROWS]
    for row, column, value in cells:
        rows[row][column] = value
    analyse(tables.write_rows(folder / "cells.csv", rows, escapechar="\\"))


SCRAPS = st.lists(st.tuples(st.integers(0, 143), st.integers(1, 3)), min_size=1, max_size=60)


@given(SCRAPS)
def test_any_few_ratings(folder, picks):
    analyse(tables.write_rows(folder / "few.csv", [ROWS[n] | {"rating": r} for n, r in picks]))


@given(SCRAPS)
@settings(max_examples=4)
def test_any_few_ratings_can_be_reported(folder, picks):
    rows = [ROWS[n] | {"rating": r} for n, r in picks]
    analyse(tables.write_rows(folder / "report.csv", rows), reports=True)


@pytest.fixture(scope="module")
def files(folder):
    text = tables.write_rows(folder / "whole.csv", ROWS[:30])
    with zipfile.ZipFile(folder / "whole.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(text, "data/ratings_data.csv")
    book = openpyxl.Workbook()
    for row in (ROWS[0].keys(), *(row.values() for row in ROWS[:30])):
        book.active.append(list(row))
    book.save(folder / "whole.xlsx")
    return [(folder / f"whole.{kind}").read_bytes() for kind in ("csv", "zip", "xlsx")]


def test_the_undamaged_files_are_read_whole(folder, files):
    for data in files:
        (folder / "undamaged").write_bytes(data)
        assert len(read_ratings(folder / "undamaged").rating) == 30


@given(
    st.integers(0, 2), st.floats(0, 1), st.integers(0, 3) | st.just(10**6), st.binary(max_size=4)
)
@settings(max_examples=200)
def test_damaged_bytes(folder, files, kind, place, lost, added):
    at = int(place * len(files[kind]))
    (folder / "damaged").write_bytes(files[kind][:at] + added + files[kind][at + lost :])
    with suppress(InputError):
        assert len(read_ratings(folder / "damaged").rating) <= 30


@given(st.floats(0, 1), st.integers(0, 8), st.sampled_from(["", "<", '"', "9" * 12, "-1", "ZZZZ"]))
def test_damaged_sheets(folder, files, place, lost, added):
    with zipfile.ZipFile(folder / "whole.xlsx") as old, zipfile.ZipFile(folder / "x", "w") as new:
        for name in old.namelist():
            xml = old.read(name).decode()
            at = int(place * len(xml))
            new.writestr(name, xml[:at] + added + xml[at + lost :] if "sheet1" in name else xml)
    with suppress(InputError):
        assert len(read_ratings(folder / "x").rating) <= 30
