"""Who and what is analysed: nobody is dropped, and nothing pooled, in silence."""

import pytest

from experiment.analysis.tables.ratings import read_ratings
from experiment.design.participation.quality import FLAGS
from experiment.errors import InputError
from tests.analysis import sample_tables as tables

RUN = {"completed": "true", "excluded_reason": "", "trial_type": "main", "response_ms": 900}


def people(*changes):
    """One listener's 48 ratings for each dictionary of changed columns."""
    blank = dict.fromkeys((name for change in changes for name in change), "")
    rows = tables.simulate(len(changes), standards=2)
    return [blank | RUN | row | changes[place // 48] for place, row in enumerate(rows)]


def test_only_main_trials_of_completed_included_runs_count(table):
    rows = people({}, {}, {"completed": "FALSE"}, {"excluded_reason": "'=phone rang"})
    expected = tables.fitted(table(rows[2:96]))["same_key"]
    rows[0]["rating"], rows[1]["trial_type"] = "NA", "Practice"
    result = tables.fitted(table(rows))
    assert result["same_key"] == expected
    assert result["data"]["left_out"] == {
        "missing rating": 1,
        "practice trial": 1,
        "unfinished run": 48,
        "excluded: =phone rang": 48,
    }
    assert result["participants"]["left_out"] == {
        "P003": "unfinished run",
        "P004": "excluded: =phone rang",
    }


def test_flags_are_reported_but_exclude_nobody(table):
    rows = people(
        {"response_ms": "1,250"},
        {"rating": 3},
        {"response_ms": 100},
        {"headphones_passed": "false", "check_passed": ""},
        {"completed": "no"},
    )
    rows.append(rows[150] | {"trial_type": "check", "check_passed": "false"})
    found = read_ratings(table(rows)).participants
    assert found.n == 4
    assert found.flags == {
        "P002": ["one_rating"],
        "P003": ["fast_answers"],
        "P004": ["failed_checks", "failed_headphones"],
        "P005": ["unfinished"],
    }


def test_a_datasets_study_file_sets_the_thresholds_of_the_flags(table, tmp_path):
    rows = people({"check_passed": ""}, {})
    rows.append(rows[0] | {"trial_type": "check", "check_passed": "false"})
    (tmp_path / "data").mkdir()
    assert read_ratings(table(rows, name="data/ratings_data.csv")).participants.flags
    (tmp_path / "study.toml").write_text("[exclusion]\nallowed_failed_checks = 1")
    assert not read_ratings(tmp_path).participants.flags


def test_the_participant_summary_reads_like_the_papers(table):
    rows = people(
        {"age": 18, "gender": "Female", "music_training": 0},
        {"age": 20, "gender": "female", "music_training": "4,5"},
        {"age": 28, "gender": "male"},
        {"age": 70, "gender": "male", "completed": "false"},
    )
    found = read_ratings(table(rows)).participants
    assert (found.n, found.gender) == (3, {"female": 2, "male": 1})
    assert (found.age.lowest, found.age.highest, found.age.mean) == (18, 28, 22)
    assert found.age.sd == pytest.approx(28**0.5)
    assert (found.music_training.n, found.music_training.mean) == (2, 2.25)


def test_repeats_give_the_retest_correlation(table):
    rows = people({})
    for row, first, again in zip(rows[:3], (1, 2, 3), (1, 3, 2), strict=True):
        row["rating"] = first
        rows.append(row | {"trial_type": "repeat", "rating": again})
    assert read_ratings(table(rows)).participants.retest_r == pytest.approx(0.5)


@pytest.mark.parametrize("column", ["study", "study_version", "source"])
def test_mixed_origins_need_a_choice(column, table):
    path = table(people({column: 1}, {column: 1}, {column: 2, "participant": "P001"}))
    with pytest.raises(InputError, match=f"row 98, column {column}: .*or pool them") as caught:
        read_ratings(path)
    assert caught.value.settings == {"only": f"{column}=1", "pool": ""}
    assert '"1" (2 participants) and "2" (1 participant)' in str(caught.value)
    chosen = read_ratings(path, only={column: "1"})
    assert (chosen.participants.n, chosen.left_out) == (2, {"not chosen by --only": 48})
    assert read_ratings(path, pool=True).ids == ["1/P001", "1/P002", "2/P001"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"source": "participant"}, {"source": "simulated"}, "Choose one.$"),
        ({"scale_min": 1, "scale_max": 5}, {"scale_min": 1, "scale_max": 7}, "mixes rating scales"),
    ],
)
def test_some_things_are_never_pooled(first, second, message, table):
    with pytest.raises(InputError, match=message):
        read_ratings(table(people(first, second)), pool=True)


def test_an_export_pasted_in_twice_is_refused(table):
    rows = [row | {"trial": place % 48} for place, row in enumerate(people({}, {}))]
    with pytest.raises(InputError, match="row 98, column trial: This trial is in row 2 too"):
        read_ratings(table(rows + rows[:48]))


def test_a_table_with_nothing_to_use_says_why(table):
    with pytest.raises(InputError, match=r"no rating to analyse yet.*unfinished run: 48"):
        read_ratings(table(people({"completed": "false"})))


@pytest.mark.parametrize("reason", ["n/a", "none", "no", ".", "NA", "0", "false", "-"])
@pytest.mark.parametrize("has_the_fact", [True, False])
def test_a_run_is_excluded_whatever_its_reason_says(reason, has_the_fact, table):
    facts = [{"excluded": fact} if has_the_fact else {} for fact in ("false", "true")]
    path = table(people(facts[0], facts[1] | {"excluded_reason": reason}))
    assert read_ratings(path).participants.left_out == {"P002": f"excluded: {reason}"}
    with pytest.raises(InputError, match="no rating to analyse"):
        read_ratings(path, only={"participant": "P002"})


def test_exclusion_needs_no_reason_and_a_reason_may_not_contradict_it(table):
    rows = people({"excluded": "FALSE", "excluded_reason": "NA"}, {"excluded": "TRUE"})
    assert read_ratings(table(rows)).left_out == {"excluded": 48}
    rows[3]["excluded_reason"] = "asleep"
    with pytest.raises(InputError, match="row 5, column excluded: It is false, but"):
        read_ratings(table(rows))


def test_an_export_that_r_has_saved_again_keeps_its_participants(table):
    kept, out = ({"audio_sha256": "ab", "excluded_reason": why} for why in ("NA", "none"))
    assert list(read_ratings(table(people(kept, out, out))).participants.left_out) == [
        "P002",
        "P003",
    ]


def test_a_run_that_was_too_fast_is_flagged_and_not_analysed(table):
    rushed = {"excluded": "true", "excluded_reason": FLAGS["too_fast"]}
    ratings = read_ratings(table(people({"excluded": "false"}, rushed)))
    assert (len(ratings), ratings.participants.flags) == (48, {"P002": ["too_fast"]})


def test_people_who_gave_no_rating_are_among_those_left_out(table, tmp_path):
    (tmp_path / "data").mkdir()
    table(people({}), name="data/x-ratings_data.csv")
    runs = {"P001": "completed", "A": "unfinished", "B": "screened_out", "C": "replaced"}
    table(
        [
            {"participant": name, "status": status, "trials_rated": 48 * (name == "P001")}
            for name, status in runs.items()
        ],
        name="data/x-participants_data.csv",
    )
    left_out = read_ratings(tmp_path).participants.left_out
    assert left_out == {"A": "no rating given", "B": "screened out"}


def test_another_tools_trial_types_are_refused_if_some_may_be_practice(table):
    with pytest.raises(InputError, match="column trial_type"):
        read_ratings(table(people({"trial_type": "test"}, {"trial_type": "training"})))
