"""The headphone tests, as a listener takes them."""

import json

from playwright.sync_api import expect

from tests.support.browsers import axe_violations

# The target is the one burst that differs between the ears.
TARGET = """() => {
  const { buffer } = played.at(-1);
  const middle = (burst, ear) => {
    const from = (2 * burst + 0.5) * buffer.sampleRate;
    return buffer.getChannelData(ear).slice(from, from + 99).join();
  };
  return [0, 1, 2].findIndex((burst) => middle(burst, 0) !== middle(burst, 1)) + 1;
}"""


def test_huggins_has_a_replayable_example_and_goes_on_in_place_after_a_reload(new_study):
    study = new_study(transpositions=[0], headphones={"tests": ["huggins"]})
    person = study.person().open().agree().set_volume()
    page = person.page
    expect(page.locator("#example-text")).to_contain_text("Its answer is number 2")
    person.use("#example-done")
    expect(page.locator("#example-error")).to_have_text("Play the example first.")
    assert axe_violations(page) == []
    for plays in (2, 3):  # the volume sample was the first
        person.use("#example-play")
        page.wait_for_function("plays => played.length === plays", arg=plays)
    assert page.evaluate(TARGET) == 2
    person.use("#example-done.primary")

    for number in range(1, 7):
        person.go_on()
        assert person.position == f"{number} of 6"
        with page.expect_response("**/run/headphones"):
            page.keyboard.press(str(page.evaluate(TARGET)))
        if number == 2:
            page.reload()
            person.press("Continue")
            person.set_volume()
    person.sees("Ready to rate")
    assert json.loads(study.runs()[0]["headphone_scores"]) == {"huggins": [6]}
