"""Tables as people bring them give the clean table's result, or a message with the place."""

import re
import zipfile
from random import Random

import openpyxl
import pytest

from experiment.analysis.tables import datasets as files
from experiment.analysis.tables import table as table_module
from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tables.table import NeedsSetting
from experiment.errors import InputError
from tests.analysis import sample_tables as tables


def heard(path, **options):
    ratings = read_ratings(path, **options)
    pairs = [rated.identity for rated in ratings.pairs]
    return (
        pairs,
        ratings.ids,
        *(a.tolist() for a in (ratings.rating, ratings.pair, ratings.participant)),
    )


def header(change):
    return lambda text: change(text.split("\r\n", 1)[0]) + "\r\n" + text.split("\r\n", 1)[1]


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "Windows code page": lambda text: text.encode("cp1252"),
    "semicolons and decimal commas": semicolons,
    "separator hint": lambda text: "sep=;\n" + semicolons(text),
    "old Mac lines": lambda text: text.replace("\r\n", "\r"),
    "headers in words": header(lambda line: line.replace("_", " ").title().replace(",", " , ")),
    "unit in a header": header(lambda line: line.replace("rating", "RATING (1-5)")),
    "title and empty rows": lambda text: "Ratings, May\n\n" + text.replace("\r\n", "\n,,,\n\n"),
    "extra columns": lambda text: re.sub(r"(?m)^(?=.)", '"a, ""b""\nc",', text),
    "header twice": lambda text: text + text.split("\r\n")[0],
    "quoted cells": lambda text: re.sub(r"[^,\r\n]+", r'"\g<0>"', text),
    "typeset signs": lambda text: (
        re.sub(r"(?<=[A-G])b", "♭", text).replace("#", "♯").replace("-", "−")
    ),
    "lower-case notes": lambda text: re.sub(r"[A-G](?=[b#]?\d)", lambda m: m[0].lower(), text),
    "upper-case flats": lambda text: re.sub(r"(?<=[A-G])b", "B", text),
    "single quotes": lambda text: re.sub(r"[^,\r\n]+", r"'\g<0>'", text),
    "curly quotes": lambda text: re.sub(r"[^,\r\n]+", r"“\g<0>”", text),
    "Excel's text formulas": lambda text: re.sub(r"[^,\r\n]+", r'="\g<0>"', text),
    "Qualtrics's three headers": header(
        lambda line: (
            f"{line}\nID,Set,Key,Tune 1,Tune 2,Shift,How alike? (1-5)\n"
            + ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(7))
        )
    ),
    "jsPsych's trial_type": lambda text: re.sub(
        r"(?m)^(?=.)", "audio-button-response,", text
    ).replace("audio-button-response", "trial_type", 1),
    "repeated unknown columns": lambda text: re.sub(r"(?m)^(?=.)", "x,x,", text),
    "accents as a Mac may write them": lambda text: text.replace("ë", "e\u0308", 9),
    "Cb and B#": lambda text: text.replace("B4", "Cb5").replace("C4", "B#3"),
}


@pytest.fixture
def clean(rows, table):
    for row in rows:
        row["participant"] = row["participant"].replace("P", "Zoë ")
        row["rating"] = min(5, row["rating"] + 0.5)
    return table(rows)


@pytest.mark.parametrize("way", SAVED)
def test_ways_of_saving_give_the_same_ratings(way, clean, tmp_path):
    saved = SAVED[way](clean.read_bytes().decode())
    (tmp_path / "saved").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    assert heard(tmp_path / "saved") == heard(clean)


def workbook(rows, path, *, change=None):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("Data")
    for row in (["Ratings"], [], [None, *rows[0]], *([None, *row.values()] for row in rows)):
        sheet.append(row)
    if change:
        change(book, sheet)
    book.save(path)
    return path


def test_a_workbook_gives_the_same_ratings(rows, clean, tmp_path):
    assert heard(workbook(rows, tmp_path / "r.xlsx")) == heard(clean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book, sheet: book.copy_worksheet(sheet), "has 2 sheets with such a table"),
        (lambda book, sheet: sheet.cell(9, 8, "four"), 'row 9, column rating: "four"'),
        (lambda book, sheet: sheet.cell(1_000_000, 16_000, "x"), "spans over 20,000,000 cells"),
    ],
)
def test_faults_in_a_workbook(change, message, rows, tmp_path):
    with pytest.raises(InputError, match=message):
        read_ratings(workbook(rows, tmp_path / "r.xlsx", change=change))


def test_a_workbook_with_any_unusually_packed_member_is_refused(rows, tmp_path):
    with zipfile.ZipFile(workbook(rows, tmp_path / "r.xlsx"), "a", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("xl/extra.xml", "<a/>")
    with pytest.raises(InputError, match="packed in an unusual way"):
        read_ratings(tmp_path / "r.xlsx")


def test_row_order_and_packaging_change_no_figure(rows, table, tmp_path):
    expected = tables.fitted(table(rows))
    Random(0).shuffle(rows)
    (tmp_path / "set/data").mkdir(parents=True)
    inside = table(rows, name="set/data/study-x_ratings_data.csv")
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(inside, "set/data/study-x_ratings_data.csv")
        archive.writestr("__MACOSX/set/data/._study-x_ratings_data.csv", "x")
    for path in (inside, tmp_path / "set", tmp_path / "set.zip"):
        assert tables.fitted(path) == expected


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("rating", "4?", "not a usable number"),
        ("rating", "1.234,5", "not a usable number"),
        ("rating", "99", "99 looks like a code for a missing answer"),
        ("rating", "-1", "-1 looks like a code"),
        ("comparison", "G F G A", "has no octave"),
        ("comparison", "lost.mid", "no such file"),
        ("standard", "", "is empty"),
        ("key", "H dur", "is not a key"),
        ("transposition", "4", "lie 0 semitones"),
        ("transposition", "1.5", "not a whole number"),
        ("participant", "", "is empty"),
        ("participant", "p001", "also written"),
        ("transposition_set", "3", "another set"),
        ("transposition_set", "", "is empty"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(column, value, message, rows, table):
    rows[10][column] = value
    with pytest.raises(InputError, match=f"ratings.csv, row 12, column {column}: .*{message}"):
        read_ratings(table(rows))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (header(lambda line: line.replace("rating", "answer")), "row 1: .* no column rating"),
        (header(lambda line: line.replace("key", "Rating")), "Columns 3 and 7 are both named"),
        (lambda text: text.replace(".", ","), "row 2, column 8: .* more cells than the header"),
        (lambda text: text.replace(",C major", ',"C major', 1), "line 2: .* does not end"),
        (lambda text: text.split("\r\n")[0], "a header but no ratings"),
        (lambda text: "", "No row names standard or comparison or rating"),
    ],
)
def test_a_bad_layout_is_explained(change, message, clean):
    clean.write_bytes(change(clean.read_bytes().decode()).encode())
    with pytest.raises(InputError, match=message):
        read_ratings(clean)


def test_a_code_for_no_answer_is_caught_however_often_it_is_used(rows, table):
    for row in rows[::2]:
        row["rating"] = 9
    with pytest.raises(InputError, match="row 2, column rating: 9 looks like a code"):
        read_ratings(table(rows))


def test_answers_that_are_no_years_and_guessed_transpositions_are_known(rows, table):
    ages = dict(
        zip(sorted({row["participant"] for row in rows}), [20, 30, 999, "18-24"], strict=True)
    )
    rows = [row | {"age": ages[row["participant"]], "transposition": ""} for row in rows]
    rows[0] |= {"standard": "C4 D4 E4 F4 G4 F4 D4 C4", "comparison": "C4 B3 E4 D4 A4 D4 B3 C4"}
    ratings = read_ratings(table(rows))
    assert (ratings.participants.age.n, ratings.participants.age.mean) == (2, 25)
    assert 'leaves out 2 answers of age, such as "18-24"' in ratings.notes[0]
    assert sum(rated.shift_is_a_guess for rated in ratings.pairs) == 1


def test_a_stated_scale_settles_a_doubtful_rating_and_refuses_one_beyond_it(rows, table):
    rows[0]["rating"] = 9
    assert read_ratings(table(rows), scale=(1, 9)).rating.max() == 9
    with pytest.raises(InputError, match="row 2, column rating: 9 is not on the scale from 1 to 7"):
        read_ratings(table([row | {"scale_min": 1, "scale_max": 7} for row in rows]))


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [(files, "MAX_BYTES", "MB, which is the limit"), (table_module, "MAX_ROWS", "over 100 rows")],
)
def test_a_table_past_a_limit_is_refused(module, limit, message, clean, monkeypatch):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(InputError, match=message):
        read_ratings(clean)


def test_a_zip_is_judged_by_its_unpacked_size_and_may_name_no_files(rows, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "d.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "data/ratings_data.csv", "standard,comparison,rating\n" + "a.mid,C4,1\n" * 999
        )
    with pytest.raises(InputError, match="a file cannot be named here"):
        read_ratings(tmp_path / "d.zip")
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="which is the limit"):
        read_ratings(tmp_path / "d.zip")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("5 - Very similar", 5),
        ("1 = not at all", 1),
        ("2 (a little)", 2),
        ("Very similar (5)", 5),
        ("<b>3</b> - Somewhat&nbsp;", 3),
        ("(4) Ähnlich", 4),
        ('{"Q0":3}', 3),
        ('{"alike":"2 - Hardly"}', 2),
        *((mark, None) for mark in ("#NULL!", "\\N", ".", "undefined", '{"Q0":""}', "9 Unsure")),
    ],
)
def test_a_rating_as_survey_tools_write_it(cell, value, rows, table):
    ratings = read_ratings(table([rows[0] | {"rating": cell}, rows[1] | {"rating": 1.5}]))
    assert sorted(ratings.rating) == sorted(filter(None, [value, 1.5]))


@pytest.mark.parametrize(
    ("cell", "message"),
    [("4 or 5", "not a usable"), ("four", "not a usable"), ('{"Q0":1,"Q1":2}', "packs 2 answers")],
)
def test_a_bad_first_row_is_not_taken_for_a_description(cell, message, rows, table):
    with pytest.raises(InputError, match=f"row 2, column rating: .*{message}"):
        read_ratings(table([rows[0] | {"rating": cell}, rows[-1]]))


@pytest.mark.parametrize(
    ("points", "code"),
    [
        *((range(1, 6), code) for code in (-9, -1, 0, 7, 9, 99)),
        *((range(1, 8), code) for code in (-9, 0, 8, 9, 999)),
        (range(0, 101, 3), -9),
        (range(0, 101, 3), 999),
        (range(-3, 4), 9),
        ([1.2, 2.5, 3.1, 4.4, 5.9, 6.8], 9),
    ],
)
def test_a_possible_code_for_no_answer_needs_the_scale(points, code, rows, table):
    path = table([row | {"rating": n} for row, n in zip(rows, [*points, code], strict=False)])
    with pytest.raises(NeedsSetting, match=f"{code} looks like a code") as caught:
        read_ratings(path)
    assert list(caught.value.settings) == ["scale"]


@pytest.mark.parametrize(
    "points",
    [
        range(1, 8),
        range(-3, 4),
        range(5),
        range(0, 101, 7),
        [1.3, 1.9, 5.5, 6.7],
        [1, 2, 3, 5, 6, 7],
        [1, 3, 4, 5, 6, 7],
    ],
)
def test_an_ordinary_scale_need_not_be_stated(points, rows, table):
    path = table([row | {"rating": n} for row, n in zip(rows, points, strict=False)])
    assert read_ratings(path).scale == (min(points), max(points), False)


def test_a_wide_table_is_told_to_reshape(rows, table):
    wide = [{"standard": row["standard"], "comparison": "C4", "S1": 4, "S2": 3} for row in rows]
    with pytest.raises(InputError, match=r"no column rating.*reshape"):
        read_ratings(table(wide))
