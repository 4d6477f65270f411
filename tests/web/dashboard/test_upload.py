import io
import zipfile

from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.web.dashboard import upload
from tests.support.experimenter import Experimenter, hidden_value, words
from tests.support.studies import tiny


def send(lab, files, **form):
    sent = [(io.BytesIO(data), name) for name, data in files.items()]
    return lab.post("/dashboard/upload", files=sent, **form)


def check_and_start(lab, files):
    check = send(lab, files)
    started = send(lab, files, checked=hidden_value(check, "checked"))
    return words(check), words(lab.get(started.json["next"]))


def test_the_check_foretells_what_starting_does(site, database):
    lab = Experimenter(site)

    def change(foretold, done, **keys):
        before, after = check_and_start(lab, {"mine.toml": tiny(**keys).encode()})
        assert foretold in before
        assert done in after

    said = words(send(lab, {"mine.toml": tiny().encode()}))
    assert "mine has no mistakes Stimuli 6 Trials in a run 4" in said
    assert "The consent form is the template" in said
    assert site.client.get("/s/mine").status_code == 404

    change("This is a new study", "The study was added")
    assert "already has exactly this" in words(send(lab, {"mine.toml": tiny().encode()}))
    change("Version 1 has no runs, so this replaces it", "replaced it", tempo=300)
    site.visitor("mine").start()
    site.sql("UPDATE versions SET software = '0.0'")  # an earlier release, with the same sound
    change("stays at version 1", "still version 1", tempo=300, consent={"text": "Mended"})
    change("becomes version 2", "newcomers get version 2", tempo=200)
    assert site.visitor("mine").start().state["version"] == 2


def test_each_differing_key_is_shown_with_whom_it_affects(site):
    site.add("mine", steps=[1, 2])
    site.visitor("mine").start().finish(lambda _: 3)
    [run] = site.runs()
    changed = tiny(steps=[1, 2], exclusion={"on": ["one_rating"]})
    said = words(send(Experimenter(site), {"mine.toml": changed.encode()}))
    assert 'exclusion.on [] ["one_rating"] Everybody in version 1' in said
    assert f"It excludes 1 participant ({run.participant})" in said


def test_reopening_a_full_study_takes_a_decision(site):
    site.add("mine", recruitment={"target": 1})
    site.visitor("mine").start().finish()
    lab, files = Experimenter(site), {"mine.toml": tiny(recruitment={"target": 2}).encode()}
    seal = hidden_value(send(lab, files), "checked")
    assert "Nothing was changed. Tick the box" in words(send(lab, files, checked=seal))
    assert site.visitor("mine").consent().json["refused"] == "full"
    send(lab, files, checked=seal, reopen="on")
    assert site.visitor("mine").consent().status_code == 200


def test_a_newcomer_does_not_undo_the_check(site):
    site.add("mine")
    site.visitor("mine").start()
    lab, files = Experimenter(site), {"mine.toml": tiny(tempo=300).encode()}
    seal = hidden_value(send(lab, files), "checked")
    site.visitor("mine").start()
    assert send(lab, files, checked=seal).json == {"next": "/dashboard/studies/mine/"}


def test_only_what_was_checked_is_started(site):
    lab = Experimenter(site)
    seal = hidden_value(send(lab, {"mine.toml": tiny().encode()}), "checked")
    again = send(lab, {"mine.toml": tiny(tempo=300).encode()}, checked=seal)
    assert "Nothing was started, because the study has changed" in words(again)
    assert site.sql("SELECT * FROM versions") == []


def test_a_study_comes_with_its_midi_files_loose_or_zipped(site):
    files = {
        "mine.toml": tiny(standards=[{"key": "C major", "notes": "tunes/a.mid"}]).encode(),
        "a.mid": write_midi(parse_melody("G4 E4 D4 C4")),
    }
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(f"folder/{name}", data)
    lab = Experimenter(site)
    assert "The study was added" in check_and_start(lab, files)[1]
    assert "already has exactly this" in words(send(lab, {"folder.zip": zipped.getvalue()}))


def test_mistakes_are_shown_as_text_and_the_servers_files_are_out_of_reach(site, tmp_path):
    (on_server := tmp_path / "a.mid").write_bytes(write_midi(parse_melody("G4 E4 D4 C4")))
    lab = Experimenter(site)
    for text, expected in (
        (tiny(temp0=90), "tempo"),
        (tiny(**{"<b>": 1}), "<b>"),
        (tiny(standards=[{"notes": str(on_server)}]), "not among the uploaded files"),
    ):
        reply = send(lab, {"mine.toml": text.encode()})
        assert reply.status_code == 422
        assert expected in words(reply)
        assert "<b>" not in reply.text
    assert "Choose a study file" in words(send(lab, {}))


def test_an_upload_may_pass_the_usual_limit_but_not_its_own(site):
    lab = Experimenter(site)
    with send(lab, {"mine.toml": tiny().encode(), "x": bytes(1_100_000)}) as reply:
        assert reply.status_code == 200
    too_large = {"CONTENT_LENGTH": str(upload.MAX_BYTES + 1)}
    reply = lab.client.post("/dashboard/upload", data={"a": "b"}, environ_overrides=too_large)
    assert reply.status_code == 413
    assert "up to 60 MB" in words(reply)


def test_a_studys_own_dataset_can_be_uploaded_and_changes_nothing(site):
    site.add("mine", recruitment={"prolific_code": "C1CODE"})
    site.visitor("mine").start().finish()
    lab = Experimenter(site)
    dataset = lab.post("/dashboard/studies/mine/export", what="dataset").data
    assert "already has exactly this study" in words(send(lab, {"mine-dataset.zip": dataset}))
