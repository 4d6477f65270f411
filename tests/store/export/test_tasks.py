"""Every task is exported with its own columns, and with a lab's labels, factors and answers."""

import pytest

from experiment.design.tasks import TASKS
from tests.store.export.reading import rows_of, table

MELODIES = [
    {"name": "=up", "notes": "2/4 C4 D4 E4 G4"},
    {"name": "down", "notes": "2/4 G4 F#4 E4 D4"},
    {"name": "arch", "notes": "2/4 C4 G4 E4 C4"},
]
KEYS_OF_TASK = {
    "rating": {},
    "same-different": {},
    "two-choice": {"steps": [1, 2]},
    "triad": {"standards": [], "melodies": MELODIES},
}
QUESTIONNAIRE = {
    "name": "q",
    "choices": ["No", "", "Yes"],
    "items": [
        {"item": "1", "text": "I sing.", "subscales": ["all"]},
        {"item": "2", "text": "I never sing.", "subscales": ["all"], "reverse": True},
    ],
}


def add_task(site, task, name="tiny", **keys):
    return site.add(name, task=task, **KEYS_OF_TASK[task] | keys)


def meanings(dataset, name):
    rows = rows_of(dataset / "documentation/codebook.csv")
    return {row["column"]: row["meaning"] for row in rows if row["table"] == name}


@pytest.mark.parametrize("task", TASKS)
def test_each_task_has_its_answer_and_a_codebook(site, export, task):
    add_task(site, task)
    site.visitor().start().finish(lambda _: 2, replays=1)
    dataset = export()
    for name in ("ratings", "participants", "stimuli"):
        assert list(table(dataset, name)[0]) == list(meanings(dataset, name))
        assert all(meanings(dataset, name).values())
    assert 'source("analysis/load.R")' in (dataset / "analysis/models.R").read_text("utf-8")
    for row in table(dataset, "ratings"):
        expected = {"rating": "2", "same-different": "different", "two-choice": "b"}
        assert row[TASKS[task].answer.name] == expected.get(task, row.get("b"))
        assert row["replays"] == "1"
        if task == "same-different":
            assert row["correct"] == ("false" if row["kind"] == "same" else "true")


def test_labels_factors_groups_and_answers_reach_the_ratings(site, export):
    site.add(
        standards=[{"key": "C major", "notes": "2/4 G4 E4 D4 C4", "labels": {"style": "=folk"}}],
        between={"tempo": [300, 400]},
        questions=[
            {"name": "hours", "kind": "number", "prompt": "Hours?"},
            {"name": "hand", "kind": "choice", "prompt": "Hand?", "choices": ["left", "right"]},
        ],
        questionnaires=[QUESTIONNAIRE],
        recruitment={"groups": {"keen": {"question": "hours", "min": 1}}},
    )
    site.visitor().start({"hours": 1.5, "hand": "left", "q_1": 3, "q_2": 2}).finish()
    [run], dataset = site.runs(), export()

    # The second item's 2 is 2 when reversed on a scale of 1 to 3, so the mean is (3 + 2) / 2.
    own = {"group": "keen", "hours": "1.5", "hand": "left", "q_all": "2.5"}
    own["tempo"] = str(run.assignment["tempo"])
    for row in table(dataset, "ratings"):
        assert {name: row[name] for name in own} == own
        assert row["style"] == "'=folk"
    [person] = table(dataset, "participants")
    assert {name: person[name] for name in own} == own
    assert (person["q_1"], person["q_2"]) == ("3", "2")
    assert {row["tempo"] for row in table(dataset, "stimuli")} == {"300", "400"}
    assert "q_2 (reversed)" in meanings(dataset, "ratings")["q_all"]
    assert "1 = No; 2; 3 = Yes" in meanings(dataset, "participants")["q_1"]


def test_versions_with_different_tasks_share_one_table(site, export):
    site.add()
    site.visitor().start().finish(lambda _: 1)
    add_task(site, "same-different")
    site.visitor().start().finish(lambda _: 1)
    dataset = export()
    found = {(r["study_version"], r["rating"], r["response"]) for r in table(dataset, "ratings")}
    assert found == {("1", "1", ""), ("2", "", "same")}
    assert meanings(dataset, "ratings")["response"].startswith("In version 2: ")


def test_notes_keep_the_spelling_that_they_were_given(site):
    pair = {"standard": "2/4 E4 G4 B4 D5", "comparison": "2/4 Fb4 G4 Cb5 D#5"}
    site.add(standards=[], pairs=[pair])
    site.visitor().start().finish()
    assert [{name: row[name] for name in pair} for row in site.exported()] == [pair]
