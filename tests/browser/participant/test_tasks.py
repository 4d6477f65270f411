"""Whatever the task, a trial is one sound and then one choice."""

import pytest
from playwright.sync_api import expect

from tests.support.browsers import axe_violations

PHONE = {"viewport": {"width": 320, "height": 568}}
ONE_STANDARD = {"standards": [{"key": "C major", "notes": "2/4 G4 E4 D4 C4"}]}
SHORT = {"transpositions": [0]}
TRIAD = {
    "standards": [],
    "melodies": ["2/4 G4 E4 D4 C4", "2/4 C4 D4 E4 G4", "2/4 C4 G4 C4 G4"],
}
# For each frame: seconds into the sound, and which label is lit.
WATCH_LABELS = """() => {
  window.lit = [];
  const labels = [...document.querySelectorAll("#melodies li")];
  const look = () => {
    const index = labels.findIndex((label) => getComputedStyle(label).outlineStyle === "solid");
    if (index !== lit.at(-1)) lit.push(index);
    requestAnimationFrame(look);
  };
  look();
}"""


@pytest.mark.parametrize(
    ("task", "keys", "prompt", "labels", "column", "expected"),
    [
        (
            "same-different",
            ONE_STANDARD | SHORT,
            "Were they the same tune?",
            ["Same", "Different"],
            "response",
            lambda row: "different",
        ),
        (
            "two-choice",
            ONE_STANDARD | SHORT | {"steps": [1, 2]},
            "Which melody was more like the original?",
            ["Melody 1", "Melody 2"],
            "chosen",
            lambda row: "b",
        ),
        (
            "triad",
            TRIAD,
            "Which melody was the odd one out?",
            ["Melody 1", "Melody 2", "Melody 3"],
            "odd",
            lambda row: row["b"],
        ),
    ],
)
def test_each_task_has_labelled_buttons_that_fit_a_phone(
    new_study, task, keys, prompt, labels, column, expected
):
    study = new_study(task=task, **keys)
    person = study.person(**PHONE).begin()
    assert person.go_on()
    person.sees(prompt)
    expect(person.page.locator("#choices button")).to_have_text(labels)
    assert axe_violations(person.page) == []
    assert person.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    person.press(labels[1])
    person.finish(2)
    rows = study.rows()
    assert rows
    assert [row[column] for row in rows] == list(map(expected, rows))


def test_each_melodys_label_is_lit_in_turn(new_study):
    person = new_study(task="triad", tempo=100, **TRIAD).person().open().agree().set_volume()
    person.page.evaluate(WATCH_LABELS)
    person.go_on()
    person.page.wait_for_function("() => lit.at(-1) === -1")
    assert [index for index in person.page.evaluate("lit") if index >= 0] == [0, 1, 2]


def test_practice_gives_the_right_answer_and_the_main_trials_do_not(new_study):
    same = {"standard": "2/4 C4 D4 E4 F4", "comparison": "2/4 C4 D4 E4 F4"}
    other = same | {"comparison": "2/4 C4 D4 E4 A4"}
    keys = {"task": "same-different", "feedback": True, "practice_pairs": [same, other]}
    person = new_study(**keys, **ONE_STANDARD, **SHORT).person().begin()
    message = person.page.locator("#message:not([hidden])")
    said = set()
    for _ in range(2):
        person.rate(1)
        said.add(tuple(message.locator("h1, #message-text").all_inner_texts()))
    assert said == {
        ("Correct", "The answer is: Same."),
        ("Not quite", "The right answer was: Different."),
    }
    person.rate(1)
    expect(person.page.locator("#listening")).to_be_visible()


def test_replays_are_limited_also_across_a_reload_and_are_recorded(new_study):
    study = new_study(replays=1, **SHORT)
    person = study.person().open().agree()
    expect(person.page.locator("#instructions-text")).to_contain_text("hear a trial again")
    person.set_volume().go_on()
    replay = person.page.get_by_role("button", name="Play again")
    replay.click()
    person.go_on()
    assert person.page.evaluate("played.at(-1).buffer === played.at(-2).buffer")
    expect(replay).to_be_disabled()
    person.page.reload()
    person.go_on()
    expect(replay).to_be_disabled()
    person.rate(1).go_on()
    expect(replay).to_be_enabled()
    person.finish(2)
    assert [(row["rating"], row["replays"]) for row in study.rows()] == [("1", "2"), ("2", "0")]


def test_each_listener_reads_only_their_own_instructions(new_study):
    texts = {
        "rhythm": "Attend to rhythm, from {lowest}.",
        "pitch": "Attend to pitch, from {lowest}.",
    }
    study = new_study(between={"instructions": texts}, **SHORT)
    read = []
    for _ in texts:
        person = study.person().open().agree()
        assert "Attend to" not in person.page.content()
        person.play_sample().sees("What you will do")
        read.append(person.page.inner_text("#instructions-text"))
        person.use("#understood")
        person.finish()
    assert sorted(read) == ["Attend to pitch, from 1.", "Attend to rhythm, from 1."]
    assert read == [f"Attend to {row['instructions']}, from 1." for row in study.rows()[::2]]
