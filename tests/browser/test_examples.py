"""Each shipped example, shortened to a few trials, from consent to the exported table."""

import pytest

from experiment.store.studies.installing import install
from experiment.study_file.loading import load_upload
from tests.browser.person import Person
from tests.design.studies import zipped
from tests.study_file.test_examples import generated_tunes

SHORT = """
training = 0
practice = 1
identical_checks = 0
blocks = 1
pause = 0
background = ["music_training"]
"""
FAST = "tempo = 400\ngap = 0.1\n"


@pytest.mark.parametrize(
    ("example", "keys", "column", "answers"),
    [
        ("contour-and-interval", FAST + "subsets = 44", "response", ["different"] * 2),
        ("errors-in-tunes", FAST + "subsets = 99", "rating", ["2"]),
        ("triads", FAST + "subsets = 60", "odd", None),
        ("musicians-and-tempo", "subsets = 96\nbetween.tempo = [300, 400]", "rating", ["2"] * 2),
        ("many-standards", FAST + "variants = 1\nsubsets = 8", "rating", ["2"] * 2),
    ],
)
def test_a_person_takes_an_example(example, keys, column, answers, live, new_page):
    text = f'based_on = "{example}"{SHORT}{keys}'
    files = {f"{example}.toml": text.encode(), "tunes.zip": zipped(generated_tunes(30))}
    with live.inside():
        install(load_upload(files))

    person = Person(new_page(), f"{live.url}/s/{example}").open().agree()
    person.page.locator("#questionnaire input.typed").fill("8")
    person.use("#questionnaire button")
    person.set_volume().finish(2)

    rows = [row for row in live.exported(example) if row["trial_type"] == "main"]
    assert [row[column] for row in rows] == (answers or [rows[0]["b"], rows[1]["b"]])
    assert {(row["completed"], row["excluded"]) for row in rows} == {("true", "false")}
