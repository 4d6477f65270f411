"""Any column can choose rows or be a predictor, and the columns tell the task."""

import numpy as np
import pytest

from experiment.analysis.tables.ratings import read_ratings, read_responses
from experiment.analysis.tables.variables import variable
from experiment.errors import InputError


@pytest.fixture
def labelled(rows, table):
    for place, row in enumerate(rows):
        row |= {"Row number": place, "clicks": ("none", "all")[place % 2], "IC (mean)": "2,5"}
        row |= {"IC (max)": "." if place == 0 else place % 3, "twice": 2 * row["rating"]}
    return table(rows)


def test_a_column_stays_beside_its_rating(labelled):
    ratings = read_ratings(labelled)
    assert (variable(ratings, "twice") == 2 * ratings.rating).all()
    assert set(variable(ratings, "ic_mean")) == {2.5}


def test_none_is_a_label_among_labels_and_a_dot_is_missing_among_numbers(labelled):
    ratings = read_ratings(labelled)
    assert variable(ratings, "clicks").texts == ["all", "none"]
    assert np.isnan(variable(ratings, "IC (max)")).sum() == 1


@pytest.mark.parametrize(
    ("only", "count"),
    [({"CLICKS": "None"}, 96), ({"row_number": "7.0"}, 1), ({"condition": "transposed"}, 96)],
)
def test_any_column_chooses_rows(only, count, labelled):
    assert len(read_ratings(labelled, only=only)) == count


@pytest.mark.parametrize(
    ("name", "message"), [("ic", "Several columns"), ("pitch_distanse", "mean pitch_distance")]
)
def test_an_unclear_name_is_refused(name, message, labelled):
    with pytest.raises(InputError, match=message):
        variable(read_ratings(labelled), name)


def test_ratings_become_a_data_frame_and_print_briefly(labelled):
    ratings = read_ratings(labelled)
    frame = ratings.to_frame()
    assert frame["twice"].tolist() == (2 * frame["rating"]).tolist()
    assert frame["item"].nunique() == 48
    assert set(frame["condition"][frame["transposition"] == 0]) == {"same_key"}
    assert repr(ratings) == (
        "<Ratings of ratings.csv: 192 ratings from 4 participants, 0 rows left out>"
    )


@pytest.mark.parametrize(
    ("text", "task", "answers"),
    [
        ("Stimulus,Kind,Response\n1,same,Same\n2,none,different\n3,x,NA", "same-different", [1, 2]),
        ("standard,a,b,chosen\nC4,D4,E4,b\nC4,D4,E4,A", "two-choice", [2, 1]),
        ("standard,a,b,chosen\nC4,D4,E4,E4", "two-choice", [2]),
        ("a,b,c,odd\nx,y,z,z\nz,y,x,z", "triad", [3, 1]),
        ("a,b,c,odd\nC,A,B,A\nB,C,D,B", "triad", [2, 1]),
        ("stimulus,kind,response,standard,comparison,rating\n1,x,y,C4,D4,3", "rating", [3]),
    ],
)
def test_the_columns_tell_the_task(text, task, answers, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    responses = read_responses(tmp_path / "t.csv")
    assert (responses.task, responses.answer.tolist()) == (task, answers)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stimulus,kind,response\n1,same,1", "row 2, column response: .* neither same nor"),
        ("a,b,c,odd\nx,y,z,z\nx,y,z,w", "row 3, column odd: .* none of this trial's"),
        ("a,b,c,answer\nx,y,z,z", "has no column odd"),
    ],
)
def test_a_bad_choice_is_named(text, message, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_responses(tmp_path / "t.csv")


@pytest.mark.parametrize("column", ["ic", "pitch_distance"])
@pytest.mark.parametrize("code", ["-999", "-9", "999.0", "-98", "99"])
def test_a_code_for_no_value_is_refused_in_any_column_that_is_modelled(column, code, rows, table):
    rows = [row | {column: code if place == 5 else 1 + place % 3} for place, row in enumerate(rows)]
    with pytest.raises(InputError, match=f"row 7, column {column}: {code} looks like a code"):
        variable(read_ratings(table(rows)), column)


@pytest.mark.parametrize("code", [-99, -1, 99, 999])
def test_years_that_the_summary_leaves_out_are_in_no_test(code, rows, table):
    years = {"P001": 2, "P002": 8, "P003": 11, "P004": code}
    ratings = read_ratings(table([r | {"music_training": years[r["participant"]]} for r in rows]))
    assert ratings.participants.music_training.highest == 11
    assert ratings.levels("music_training").texts == ["", "11", "2", "8"]
    assert np.isnan(ratings.numbers("music_training")).sum() == 48


def test_the_notes_name_the_chosen_rows_and_lopsided_missing_answers(rows, table):
    rows = [row | {"group": "AB"[place // 96], "lab": "x"} for place, row in enumerate(rows)]
    rows[::4] = [row | {"rating": ""} if row["group"] == "B" else row for row in rows[::4]]
    notes = " ".join(read_ratings(table(rows), only={"lab": "x"}).notes)
    assert "Only rows with lab=x were used" in notes
    assert "by group, which can bias it: 0 of 96 for A and 24 of 96 for B" in notes
