"""The demo in real time, from the link to the export."""

import re

from tests.browser.person import Person


def test_a_participant_takes_the_demo_and_their_ratings_are_in_the_export(live, new_page):
    live.add_built_in("demo")
    person = Person(new_page(), f"{live.url}/s/demo")
    addresses = []
    person.page.on("request", lambda request: addresses.append(request.url))
    person.open().agree()
    person.page.get_by_role("textbox", name="How old").fill("23")
    person.page.get_by_label("Female").check()
    person.page.get_by_role("textbox", name="music training").fill("4,5")
    person.press("Continue")
    person.set_volume().rate(*[1] * 6)  # the headphone test
    given = []
    while person.go_on():
        given.append(len(given) % 5 + 1)
        person.page.click(f"#choices button[value='{given[-1]}']")

    rows = live.exported("demo")
    assert [int(row["rating"]) for row in rows] == given
    assert {row["trial_type"] for row in rows} == {"practice", "main", "check", "repeat"}
    assert {row["transposition"] == "0" for row in rows} == {True, False}
    assert {(r["completed"], r["age"], r["gender"], r["music_training"]) for r in rows} == {
        ("true", "23", "female", "4.5")
    }
    assert rows[0]["headphones_passed"] == "false"  # recorded, yet the run went on
    assert re.fullmatch(r"C\w{7}", person.page.inner_text("#code"))
    (run,) = live.sql("SELECT * FROM runs WHERE participant = :id", id=rows[0]["participant"])
    assert run["browser"] == "Chrome"
    assert run["sample_rate"] == person.page.evaluate("audio.sampleRate")
    assert run["output_latency_ms"] > 0
    assert all(address.startswith(live.url) for address in addresses)
    assert not re.search(
        r"major|minor|note\d|transpos", " ".join(addresses) + person.page.content()
    )
