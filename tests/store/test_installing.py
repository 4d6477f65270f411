"""Installing studies: answers never change their meaning, and nothing changes unannounced."""

import hashlib
import io

import pytest
import soundfile

from experiment.design import plan
from experiment.design import sounds as designed
from experiment.errors import InputError
from experiment.store.studies import installing, sounds
from experiment.store.studies.versions import delete_study, find_version
from experiment.study_file.loading import load_upload
from experiment.study_file.publishing import study_toml
from tests.support.studies import tiny

pytestmark = pytest.mark.usefixtures("database")


def study_file(**changes):
    return load_upload({"tiny.toml": tiny(**changes).encode()})


def preview(site, **changes):
    with site.inside():
        return installing.preview_install(study_file(**changes))


def stored(site):
    with site.inside():
        return find_version("tiny").study


def test_a_design_is_replaced_until_someone_has_begun_it(site):
    assert site.add()[:2] == (1, "added")
    assert site.add()[:2] == (1, "none")
    assert site.add(tempo=300)[:2] == (1, "replaced")
    under_way = site.visitor().start()
    assert site.add(tempo=300, title="Mended", recruitment={"target": 9})[:2] == (1, "wording")
    assert site.add(tempo=200)[:2] == (2, "new_version")
    assert site.add(tempo=200, background=["age"])[:2] == (2, "replaced")
    assert under_way.finish().state["version"] == 1
    assert "Mended" in site.client.get("/s/tiny?v=1").text


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    "keys",
    [
        lambda text: {"scale": {"labels": {"5": text}}},
        lambda text: {"text": {"rating_prompt": text}},
        lambda text: {"questions": [{"name": "q", "kind": "text", "prompt": text}]},
    ],
)
def test_each_run_keeps_the_wording_that_it_saw(site, database, keys):
    site.add(**keys("Do you play?"))
    site.visitor().consent()
    assert site.add(**keys("Do you pray?")).change == "new_version"
    site.visitor().consent()
    assert site.add(**keys("Do you pray?"), title="Renamed").change == "wording"
    site.visitor().consent()
    seen = site.sql("SELECT texts FROM runs JOIN wordings ON sha256 = wording_sha256 ORDER BY id")
    assert [("you play" in row["texts"], "Renamed" in row["texts"]) for row in seen] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_undoing_an_edit_goes_back_to_the_earlier_version(site):
    site.add()
    site.visitor().start()
    site.add(tempo=200)
    assert site.add()[:2] == (1, "earlier_version")
    assert site.sql("SELECT number FROM versions") == [{"number": 1}]  # nobody began version 2
    site.add(tempo=200)
    second = site.visitor().start()
    assert site.add()[:2] == (1, "earlier_version")
    assert (site.visitor().start().state["version"], second.finish().state["version"]) == (1, 2)
    assert site.add(tempo=300)[:2] == (3, "new_version")


def test_a_preview_names_each_key_and_whom_new_rules_would_exclude(site):
    site.add(steps=[1, 2], recruitment={"prolific_code": "OLDCODE"})
    site.visitor().start().finish(lambda _: 3)
    site.visitor().start().finish()
    changes = {"exclusion": {"on": ["one_rating"]}, "recruitment": {"prolific_code": "NEWCODE"}}
    found = preview(site, steps=[1, 2], **changes)
    by_key = {difference.key: difference for difference in found.differences}
    assert by_key.keys() == {"exclusion.on", "recruitment.prolific_code"}
    assert by_key["exclusion.on"][1:3] == ("[]", '["one_rating"]')
    assert (
        f"excludes 1 participant ({site.runs()[0].participant})" in by_key["exclusion.on"].affects
    )
    assert "CODE" not in str(found)
    assert stored(site).exclusion.on == ()


def test_a_restart_never_undoes_an_upload(site):
    def restart(**keys):
        with site.inside():
            return installing.install_at_start(study_file(**keys))

    old, new = {"target": 5, "prolific_code": "OLD"}, {"target": 9, "prolific_code": "NEW"}
    restart(recruitment=old)
    site.add(recruitment=old)  # an upload that changes nothing
    assert restart(recruitment=old, title="First").change == "wording"
    site.add(recruitment=new, title="First")
    assert restart(recruitment=old, title="First").change == "kept"
    [note] = restart(recruitment=old, title="Second").notes
    assert all(key in note for key in ("title", "recruitment.target", "recruitment.prolific_code"))
    assert (stored(site).title, stored(site).recruitment.prolific_code) == ("First", "NEW")
    assert restart(recruitment=new, title="First").change == "none"  # the file has caught up
    assert restart(recruitment=new, title="Third").change == "wording"


def test_a_corrected_code_reaches_people_in_every_version(site):
    site.add(recruitment={"prolific_code": "WRONG"})
    visitor = site.visitor().start(via="prolific", recruiter_id="a" * 24)
    changes = {"tempo": 200, "recruitment": {"prolific_code": "RIGHT"}}
    by_key = {each.key: each.affects for each in preview(site, **changes).differences}
    assert by_key["recruitment.prolific_code"].startswith("Everybody who finishes")
    assert site.add(**changes).change == "new_version"
    assert visitor.finish().state["exit"]["code"] == "RIGHT"


def test_a_studys_own_export_keeps_its_codes(site):
    site.add(recruitment={"prolific_code": "C1A2B3"}, text={"end": "Enter C1A2B3, please."})
    before = stored(site)
    exported = study_toml(before).replace("C1A2B3", "[removed]")
    with site.inside():
        assert installing.install(load_upload({"study.toml": exported.encode()})).change == "none"
    assert stored(site) == before
    site.add(recruitment={"prolific_code": ""})
    assert stored(site).recruitment.secrets() == {}


def test_only_a_study_without_participants_can_be_deleted(site):
    for name in ("tiny", "used"):
        site.add(name)
    site.visitor().start(source="pilot", pilot_token=site.pilot_token).finish()
    site.visitor("used").consent()
    with site.inside():
        delete_study("tiny")
        with pytest.raises(InputError, match="has participants"):
            delete_study("used")
    assert site.sql("SELECT name FROM versions") == [{"name": "used"}]
    assert len(site.runs()) == 1
    assert site.add()[:2] == (1, "added")


def test_consent_to_a_design_that_has_since_changed_is_asked_again(site):
    site.add()
    visitor = site.visitor()
    site.add(tempo=200)
    assert visitor.consent().json["refused"] == "conflict"


def test_a_stored_study_derives_nothing_again(site, monkeypatch):
    site.add(training=1, identical_checks=1)
    for module, function in (plan, "make_materials"), (designed, "lay_out"):
        monkeypatch.delattr(module, function)
    visitor = site.visitor().start()
    for sound in visitor.state["training"] + visitor.trials:
        assert site.client.get(f"/audio/{sound['sound']}.wav").status_code == 200
    assert visitor.finish().state["stage"] == "completed"
    assert site.client.get("/s/tiny").status_code == 200
    assert len(site.exported()) == 5


def test_a_mended_label_reaches_the_ratings_that_are_collected(site):
    def standards(label):
        return [{"key": "C major", "notes": "2/4 G4 E4 D4 C4", "labels": {"origin": label}}]

    site.add(standards=standards("flok"))
    site.visitor().start().finish()
    assert site.add(standards=standards("folk"))[:2] == (1, "wording")
    assert {row["origin"] for row in site.exported()} == {"folk"}


def test_a_release_that_sounds_different_makes_a_new_version(site, monkeypatch):
    site.add()
    site.visitor().start()
    monkeypatch.setattr(sounds, "__version__", "99")
    assert site.add()[:2] == (1, "none")
    mix = sounds.mix
    monkeypatch.setattr(sounds, "__version__", "100")
    monkeypatch.setattr(sounds, "mix", lambda *arguments: mix(*arguments) // 2)
    assert site.add()[:2] == (2, "new_version")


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


@pytest.mark.parametrize("kept", [0, 3, 1000, -1])
@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_cut_off_file_in_the_cache_is_made_again(site, database, kept):
    site.add()
    address = f"/audio/{site.visitor().start().trials[0]['sound']}.flac"
    whole = site.client.get(address).data
    [file] = (site.folder / "audio").iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert site.client.get(address).data == whole
