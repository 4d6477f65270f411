"""Ratings never change meaning."""

import hashlib
import io

import pytest
import soundfile

from experiment.store import installing, sounds

pytestmark = pytest.mark.usefixtures("database")


def test_a_design_is_replaced_until_someone_has_begun_it(site):
    assert site.add() == (1, "added")
    assert site.add() == (1, "none")
    assert site.add(tempo=300) == (1, "replaced")
    under_way = site.visitor().start()
    assert site.add(tempo=300, title="Mended", recruitment={"target": 9}) == (1, "wording")
    assert site.add(tempo=200) == (2, "new_version")
    assert site.add(tempo=200, background=["age"]) == (2, "replaced")
    assert under_way.finish().state["version"] == 1
    assert "Mended" in site.client.get("/s/tiny?v=1").text


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("Years of paino lesons?", "Years of piano lessons:", "wording"),
        ("very similiar", "Very similar", "wording"),
        ("Years of lessons?", "Hours of lessons?", "new_version"),
        ("Very similar", "Very dissimilar", "new_version"),
        ("Typical", "Atypical", "new_version"),
        ("Since 2020", "Since 2021", "new_version"),
        ("Alike", "Not alike", "new_version"),
        ("非常相似", "非常不相似", "new_version"),
    ],
)
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_what_is_asked_keeps_its_version_only_through_a_typo(site, database, old, new, change):
    places = {
        "label": lambda text: {"scale": {"labels": {"5": text}}},
        "task": lambda text: {"text": {"rating_prompt": text}},
        "question": lambda text: {"questions": [{"name": "q", "kind": "text", "prompt": text}]},
    }
    for name, keys in places.items():
        site.add(name, **keys(old))
        site.visitor(name).consent()
        assert site.add(name, **keys(new)).change == change


def test_a_completer_whom_the_rules_exclude_frees_a_place_in_their_set(site):
    keys = {"steps": [1, 2], "recruitment": {"target": 4}}
    site.add(**keys, exclusion={"on": ["one_rating"]})
    site.visitor().start().finish(lambda _: 1)
    for _ in range(4):
        site.visitor().start().finish()
    sets = [run.assignment["transposition_set"] for run in site.runs()]
    assert sorted(sets[1:]) == [1, 2, 3, 4]
    assert site.visitor().consent().json["refused"] == "full"

    site.add(**keys | {"recruitment": {"target": 5}})  # without the rule, the first counts again
    assert site.visitor().consent().json["refused"] == "full"
    site.sql("UPDATE runs SET excluded = true WHERE id = 2")
    assert site.visitor().consent().status_code == 200


def test_consent_to_a_design_that_has_since_changed_is_asked_again(site):
    site.add()
    visitor = site.visitor()
    site.add(tempo=200)
    assert visitor.consent().json["refused"] == "conflict"


def test_a_release_that_sounds_different_makes_a_new_version(site, monkeypatch):
    site.add()
    site.visitor().start()
    monkeypatch.setattr(installing, "__version__", "99")
    assert site.add() == (1, "none")
    mix = sounds.mix
    monkeypatch.setattr(installing, "__version__", "100")
    monkeypatch.setattr(sounds, "mix", lambda *arguments: mix(*arguments) // 2)
    assert site.add() == (2, "new_version")


@pytest.mark.parametrize("format", ["flac", "wav"])
def test_the_stored_hash_is_of_the_samples_that_are_served(site, format):
    site.add()
    site.visitor().start().finish()
    for row in site.exported():
        served = site.client.get(f"/audio/{row['audio_sha256']}.{format}").data
        samples, rate = soundfile.read(io.BytesIO(served), dtype="int16")
        assert (rate, hashlib.sha256(samples.tobytes()).hexdigest()) == (
            48_000,
            row["audio_sha256"],
        )
