"""The explore page's routes. Jobs run in this process; the browser tests run real ones."""

import html
import re
from contextlib import closing
from io import BytesIO
from urllib.parse import parse_qs, urlsplit
from zipfile import ZipFile

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.measures.model import Equation, make_model
from experiment.measures.pair import Pair
from experiment.music.formats.midi.messages import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import estimate_key
from experiment.web.dashboard.jobs import Job
from experiment.web.explore import collection_cache
from experiment.web.explore.melodies import built_in_melodies
from tests.support.experimenter import Experimenter
from tests.support.site import Site

STANDARD, VARIANT = "G4 F4 G4 A4 F4 E4 D4 C4", "G4 F4 G4 G4 F4 E4 D4 C4"
TWINKLE = "C4 C4 G4 G4 A4 A4 G4:1 F4 F4 E4 E4 D4 D4 C4:1"


def midi(notes):
    return write_midi(parse_melody(notes))


def two_voices(upper, lower):
    header = b"MThd\0\0\0\6\0\1\0\2" + midi(upper)[12:14]
    return header + b"".join(data[data.rindex(b"MTrk") :] for data in (midi(upper), midi(lower)))


def zipped(files):
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def upload(name, data):
    return BytesIO(data), name


def words(response):
    assert response.status_code == 200, response.json
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.json["html"])).split())


def hits(response):
    return [html.unescape(name) for name in re.findall(r"<bdi>(.*?)</bdi>", response.json["html"])]


def sounds(response):
    return list(map(html.unescape, re.findall(r'data-sound="([^"]+)"', response.json["html"])))


class Explorer(Experimenter):
    def ask(self, task="compare", **form):
        typed = {"task": task, "standard": STANDARD, "comparison": VARIANT}
        headers = {"X-CSRFToken": self.csrf_token}
        with self.client.post("/explore/answer", data=typed | form, headers=headers) as response:
            response.request.environ["wsgi.input"].close()
            return response


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    with (
        closing(Site(tmp_path_factory.mktemp("explore"))) as site,
        pytest.MonkeyPatch.context() as p,
    ):
        p.setattr(Job, "call", lambda _, function, *arguments: function(*arguments))
        p.setenv("MELODYLAB_CACHE", "")  # so that it is put back afterwards
        yield Explorer(site)


def test_every_route_needs_the_sign_in(site):
    for method, route in (("GET", ""), ("POST", "answer"), ("GET", "sound.wav?notes=C4")):
        response = site.client.open(f"/explore/{route}", method=method)
        assert (response.status_code, "sign-in" in response.location) == (303, True)


def test_a_comparison_shows_each_measure_with_its_parts(explorer):
    response = explorer.ask()
    text = words(response)
    assert "1 note differs" in text
    assert "vempala-russo 3.27 Pitch distance 1 Pitch direction -1 Tonal stability 1" in text
    assert re.search(r"mongeau-sankoff 0\.\d+ Distance .* Downbeat 1 .* Whole tune", text)
    assert response.json["html"].count("Differing notes: 4.") == 2


def test_a_measure_that_does_not_apply_gives_its_reason(explorer):
    assert re.search(r"vempala-russo Does not apply \w+ ", words(explorer.ask(standard=TWINKLE)))


def test_a_chosen_key_changes_the_predictors(explorer):
    # A, the third of F major, gives way to G, which is outside its triad.
    assert "Tonal stability -1" in words(explorer.ask(key="F major"))


def test_the_built_in_standards_need_no_key():
    assert len(built_in_melodies()) == 8 + 2
    for name, group in built_in_melodies().items():
        assert len(group) == 1 + 12
        key = str(estimate_key(parse_melody(group[name])))
        assert key == ("C major" if "major" in name else "C minor")


def test_a_file_with_two_voices_asks_for_one(explorer):
    duet = two_voices(VARIANT, "C3:2 G2:2")
    refused = explorer.ask(comparison_file=upload("duet.mid", duet)).json
    assert refused["field"] == "comparison"
    assert re.match(r"duet.mid: it has 2 voices: track 1.*track 2", refused["message"])
    assert "--" not in refused["message"]
    chosen = explorer.ask(
        comparison="", comparison_file=upload("d.mid", duet), comparison_voice="top"
    )
    assert chosen.json["notes"]["comparison"] == VARIANT


def test_a_fitted_model_compares_and_searches(explorer):
    pairs = [Pair(parse_melody(STANDARD), parse_melody(VARIANT))]
    equations = {"all": Equation(intercept=6.0, slopes={"downbeat": 0.5})}
    model = make_model(equations, pairs, scale=(1, 7), simulated=True, about={}).to_json().encode()
    text = words(explorer.ask(model_file=upload("mine.json", model)))
    assert "mine.json 6.50 Downbeat 1" in text
    assert "1 to 7. fitted on simulated ratings" in text
    text = words(explorer.ask("search", measure="model", model_file=upload("mine.json", model)))
    assert "fitted on simulated ratings" in text
    assert "Score 6.500" in text


def test_the_built_in_melodies_are_searched_without_an_upload(explorer):
    response = explorer.ask("search")
    assert "130 built-in melodies" in words(response)
    assert (hits(response)[0], len(hits(response))) == ("replication, major 1", 10)


def test_a_zip_is_searched_again_by_its_hash_and_skipped_files_are_named(explorer):
    files = {
        "a/<b>star</b>.mid": midi(TWINKLE),
        "paper.mid": midi(STANDARD),
        "duet.mid": two_voices(VARIANT, "C3:2 G2:2"),
        "broken.mid": b"no",
        "notes.txt": b"",
        "__MACOSX/._paper.mid": b"",
        ".DS_Store": b"",
    }
    first = explorer.ask("search", collection_file=upload("tunes.zip", zipped(files)))
    assert hits(first) == ["paper.mid", "a/<b>star</b>.mid"]
    assert "<b>star" not in first.json["html"]
    assert re.search("3 files were skipped broken.mid: .* duet.mid: .* notes.txt: ", words(first))

    known = {"collection_hash": first.json["collection_hash"]}
    again = explorer.ask("search", standard="A4 A4 G4:1 F4 F4 E4 E4 D4", **known)
    assert hits(again)[0] == "a/<b>star</b>.mid"
    assert "the match is in notes 5 to 12" in words(again)
    assert "duet.mid" in hits(explorer.ask("search", collection_voice="top", **known))


def test_a_server_that_lacks_a_collection_asks_for_it(explorer, monkeypatch):
    monkeypatch.setattr(collection_cache, "MOST_KEPT", 1)
    first = explorer.ask("search", collection_file=upload("a.mid", midi(STANDARD)))
    explorer.ask("search", collection_file=upload("b.mid", midi(TWINKLE)))
    assert explorer.ask("search", collection_hash=first.json["collection_hash"]).status_code == 409


def test_midi_files_of_one_name_are_all_searched(explorer):
    files = [upload("../tune.mid", midi(notes)) for notes in (TWINKLE, STANDARD)]
    assert hits(explorer.ask("search", collection_file=files)) == ["../tune (2).mid", "../tune.mid"]


@pytest.mark.parametrize(
    ("task", "form", "field", "message"),
    [
        ("compare", {"standard": "G4 F"}, "standard", 'Note 2, "F", has no octave'),
        ("compare", {"comparison": ""}, "comparison", "has no notes"),
        ("compare", {"comparison": "C4 " * 2001}, "comparison", "this page takes 2,000"),
        ("compare", {"key": "H"}, "key", "is not a key"),
        ("compare", {"standard_file": ("a.mid", b"")}, "standard", "a.mid: "),
        ("compare", {"model_file": ("m.json", b"[]")}, "model", "m.json: "),
        ("search", {"measure": "model"}, "model", "Choose a model file"),
        ("search", {"measure": "vempala-russo", "standard": TWINKLE}, "measure", "."),
        ("search", {"collection_file": ("a.zip", b"PK")}, "collection", "not a complete zip"),
        ("search", {"collection_file": ("a.mid", b"PK")}, "collection", "no readable melody"),
        ("search", {"collection_file": ("a.txt", b"PK")}, "collection", "no MIDI files"),
    ],
)
def test_a_problem_names_its_field_and_no_path_of_the_server(explorer, task, form, field, message):
    form = {name: upload(*v) if isinstance(v, tuple) else v for name, v in form.items()}
    response = explorer.ask(task, **form)
    assert (response.status_code, response.json["field"]) == (400, field)
    assert message in response.json["message"]
    assert "/collections" not in response.json["message"]


def test_typed_text_never_names_a_file(explorer, tmp_path):
    path = tmp_path / "tune.mid"
    path.write_bytes(midi(STANDARD))
    assert "is not a note name" in explorer.ask(standard=str(path)).json["message"]
    assert "Choose one of" in explorer.ask("search", measure=str(path)).json["message"]
    assert explorer.ask("search", collection_hash="../tunes").status_code == 400
    assert explorer.get("/explore/sound.wav", query_string={"notes": str(path)}).status_code == 400


def test_too_large_an_upload_is_refused_unread(explorer):
    response = explorer.client.post(
        "/explore/answer",
        content_type="multipart/form-data; boundary=x",
        environ_overrides={"CONTENT_LENGTH": "60000000"},
    )
    assert response.status_code == 413


def test_a_melody_sounds_at_its_pitch_and_length(explorer):
    both, standard, _ = sounds(explorer.ask(standard="r:3 A4:2", comparison="A5:1"))
    samples, rate = soundfile.read(BytesIO(explorer.get(standard).data))
    assert len(samples) / rate == 1 + 0.5  # two quarters at 120, and the tail
    assert np.abs(np.fft.rfft(samples[:rate])).argmax() == 440
    assert parse_qs(urlsplit(both).query)["notes"] == ["A4:2 r:2 A5:1"]


def test_what_cannot_be_played_in_full_says_so(explorer):
    response = explorer.ask(standard="C#4:1/3 D4:2/3 " * 200, comparison="C0 C4")
    assert "only its opening is played" in words(response)
    assert "beyond the piano’s range" in words(response)
    [address] = sounds(response)
    assert len(address) < 8000  # the request line that nginx allows
    assert explorer.get(address).status_code == 200


NOTES = st.sampled_from(["C4", "F#5:1/3", "Bb2:3", "r:5", "G9", "C-1:1024", "E4:0.001", "7/8", "x"])
TEXT = st.one_of(st.lists(NOTES, max_size=6).map(" ".join), st.text(max_size=8))


@settings(max_examples=40)
@given(st.lists(NOTES, min_size=1, max_size=6).map(" ".join), TEXT)
def test_any_typed_text_gets_an_answer_or_a_message(explorer, standard, comparison):
    response = explorer.ask(standard=standard, comparison=comparison)
    assert response.status_code == (200 if "html" in response.json else 400), response.json
    sound = explorer.get("/explore/sound.wav", query_string={"notes": comparison})
    assert sound.status_code in (200, 400)
