"""The headphone tests, as a listener takes them."""

import json

from playwright.sync_api import expect

from experiment.audio.headphones import SOUNDS

TARGET = """() => {
  const { buffer } = played.at(-1), [left, right] = [0, 1].map((ear) => buffer.getChannelData(ear));
  const middle = (burst) => Math.round((2 * burst + 0.5) * buffer.sampleRate);
  const differs = (burst) => left.slice(middle(burst), middle(burst) + 999).some((x, i) => x !== right[middle(burst) + i]);
  return [0, 1, 2].findIndex(differs) + 1;
}"""


def test_huggins_has_a_replayable_example_and_goes_on_in_place_after_a_reload(new_study):
    study = new_study(transpositions=[0], headphones={"tests": ["huggins"]})
    person = study.person().open().agree().set_volume()
    page = person.page
    expect(page.locator("#example-text")).to_contain_text("Its answer is number 2")
    person.use("#example-done")
    expect(page.locator("#example-error")).to_have_text("Play the example first.")
    for plays in (2, 3):  # the volume sample was the first
        person.use("#example-play")
        page.wait_for_function("plays => played.length === plays", arg=plays)
    assert page.evaluate(TARGET) == SOUNDS["headphones/huggins/31"].answer == 2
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
