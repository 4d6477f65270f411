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
from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.music.key import estimate_key
from experiment.web.explore import collection_cache
from experiment.web.explore.melodies import built_in_melodies
from experiment.web.jobs import Job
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
    assert "html" in response.json, response.json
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
    assert re.search(
        r"alignment 0\.\d+ Unrelated tunes: .* mongeau-sankoff 0\.\d+ .* Distance", text
    )
    assert response.json["html"].count("Differing notes: 4.") >= 2


def test_a_measure_that_does_not_apply_gives_its_reason(explorer):
    assert re.search(r"vempala-russo Does not apply \w+ ", words(explorer.ask(standard=TWINKLE)))


def test_a_chosen_key_changes_the_predictors(explorer):
    # A, the third of F major, gives way to G, which is outside its triad.
    assert "Tonal stability -1" in words(explorer.ask(standard_key="F major"))


def test_the_built_in_standards_need_no_key():
    assert len(built_in_melodies()) == 8 + 2
    for name, group in built_in_melodies().items():
        assert len(group) == 1 + 12
        key = str(estimate_key(parse_melody(group[name])))
        assert key == ("C major" if "major" in name else "C minor")


def test_a_files_voices_are_offered_by_name(explorer):
    duet = b'X:1\nL:1/8\nV:1 name="Fl\xc3\xbbte"\nV:2 name=Cor\nK:C\n'
    duet += b"V:1\nGFGG FEDC|\nV:2\nC,4 G,,4|\n"
    refused = explorer.ask(comparison_file=upload("duet.abc", duet)).json
    assert refused["problem"]["field"] == "comparison"
    assert "Choose one under Voice" in refused["problem"]["message"]
    _, (flute, label), _ = refused["menus"]["comparison_voice"]
    assert "Flûte" in label
    chosen = explorer.ask(comparison_file=upload("duet.abc", duet), comparison_voice=flute)
    assert parse_melody(chosen.json["notes"]["comparison"]) == parse_melody(VARIANT)


def test_a_tune_is_chosen_from_a_book_and_keeps_its_key(explorer):
    book = b"X:1\nK:C\nCDEF|\n\nX:7\nT:Air\nM:3/4\nL:1/4\nK:Ddor\nA,|D2E|F3|\n"
    refused = explorer.ask(standard_file=upload("book.abc", book)).json
    assert refused["menus"]["standard_tune"] == [["1", "1. Untitled"], ["7", "7. Air"]]
    text = words(explorer.ask(standard_file=upload("book.abc", book), standard_tune="7"))
    assert (
        "Standard: book.abc#7 Air , 4 notes, D dorian Comparison 8 notes, C major (estimated)"
        in text
    )


def test_a_pickup_can_be_stated_for_a_file(explorer):
    reply = explorer.ask(standard_file=upload("a.mid", midi("G3:1 C4:4")), standard_pickup="1")
    assert parse_melody(reply.json["notes"]["standard"]).notes[0].onset == 3


def test_melodies_that_differ_only_in_lengths_are_said_to_differ(explorer):
    assert "1 note differs" in words(explorer.ask(comparison=f"{STANDARD}:3"))
    slower = " ".join(f"{note}:1" for note in STANDARD.split())
    assert "other note values. The comparison’s notes are 2 times" in words(
        explorer.ask(comparison=slower)
    )


def test_a_shared_passage_is_shown_by_bar_and_played(explorer):
    phrase = "C4 G4 E4 A4 D4 B4 F4 C5"
    response = explorer.ask(standard=f"B3:4 {phrase}", comparison=f"F#3:4 F#5:4 F#3:4 {phrase}")
    assert "Standard, bar 2 8 notes Comparison, bar 4 8 notes" in words(response)
    assert [parse_qs(urlsplit(url).query)["notes"] for url in sounds(response)[3:]] == [
        [phrase]
    ] * 2


def test_a_shared_passage_is_counted_in_the_chosen_collection(explorer):
    files = {"star.mid": midi(f"B5:3 {TWINKLE}"), "paper.mid": midi(STANDARD)}
    pair = {"standard": f"F#3:2 {TWINKLE}", "comparison": f"{TWINKLE} B3:4"}
    text = words(explorer.ask(**pair, collection_file=upload("tunes.zip", zipped(files))))
    assert "Also in 1 of the collection’s 2 tunes: star.mid." in text


def test_unrelated_melodies_are_drawn_without_marks(explorer):
    response = explorer.ask(standard=TWINKLE, comparison="B5:3 F#3:1/3 Eb5:2/3 A2:2 r:1 C#6:1 G3:3")
    assert "do not line up" in words(response)
    assert "Differing notes" not in response.json["html"]


def test_a_match_far_into_a_long_tune_is_drawn_and_played(explorer):
    long = midi("C3:1 C#3:1 " * 400 + TWINKLE)
    response = explorer.ask("search", standard=TWINKLE, collection_file=upload("long.mid", long))
    assert "the match is in bars 201 to 202" in words(response)
    assert parse_qs(urlsplit(sounds(response)[1]).query)["notes"] == [TWINKLE]


def test_a_prediction_beyond_what_a_model_saw_says_so(explorer):
    pairs = [Pair(parse_melody(STANDARD), parse_melody(VARIANT))]
    equations = {"all": Equation(intercept=-2.0, slopes={"alignment": 7})}
    seen = {"alignment": (0.8, 1.0)}
    model = make_model(equations, pairs, scale=(1, 5), simulated=True, about={}, seen=seen)
    file = upload("mine.json", model.to_json().encode())
    html = explorer.ask(comparison="C3:3 B5:1/3 F#2:2 r:2 Bb4:4", model_file=file).json["html"]
    assert re.search(r'class="caution[^>]*>[^<]*outside', html)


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
    assert re.search(
        "3 files or tunes were skipped broken.mid: .* duet.mid: .* notes.txt: ", words(first)
    )

    known = {"collection_hash": first.json["collection_hash"]}
    again = explorer.ask("search", standard="A4 A4 G4:1 F4 F4 E4 E4 D4", **known)
    assert hits(again)[0] == "a/<b>star</b>.mid"
    assert "the match is in bars 1 to 2" in words(again)
    assert "duet.mid" in hits(explorer.ask("search", collection_voice="top", **known))


def test_a_server_that_lacks_a_collection_asks_for_it(explorer, monkeypatch):
    monkeypatch.setattr(collection_cache, "MOST_KEPT", 1)
    first = explorer.ask("search", collection_file=upload("a.mid", midi(STANDARD)))
    explorer.ask("search", collection_file=upload("b.mid", midi(TWINKLE)))
    reply = explorer.ask("search", collection_hash=first.json["collection_hash"])
    assert reply.json == {"needs_collection": True}


def test_midi_files_of_one_name_are_all_searched(explorer):
    files = [upload("../tune.mid", midi(notes)) for notes in (TWINKLE, STANDARD)]
    assert hits(explorer.ask("search", collection_file=files)) == ["../tune (2).mid", "../tune.mid"]


@pytest.mark.parametrize(
    ("task", "form", "field", "message"),
    [
        ("compare", {"standard": "G4 F"}, "standard", 'Note 2, "F", has no octave'),
        ("compare", {"comparison": ""}, "comparison", "has no notes"),
        ("compare", {"comparison": "C4 " * 2001}, "comparison", "this page takes 2,000"),
        ("compare", {"comparison_key": "H"}, "comparison", "is not a key"),
        ("compare", {"standard_file": ("a.mid", b"")}, "standard", "a.mid: "),
        ("compare", {"model_file": ("m.json", b"[]")}, "model", "m.json: "),
        ("search", {"measure": "model"}, "model", "Choose a model file"),
        ("search", {"measure": "vempala-russo", "standard": TWINKLE}, "measure", "."),
        ("search", {"collection_file": ("a.zip", b"PK")}, "collection", "not a complete zip"),
        ("search", {"collection_file": ("a.mid", b"PK")}, "collection", "no readable melody"),
        ("search", {"collection_file": ("a.txt", b"PK")}, "collection", "no melody files"),
    ],
)
def test_a_problem_names_its_field_and_no_path_of_the_server(explorer, task, form, field, message):
    form = {name: upload(*v) if isinstance(v, tuple) else v for name, v in form.items()}
    response = explorer.ask(task, **form)
    problem = response.json["problem"]
    assert (problem["field"], message in problem["message"]) == (field, True)
    assert "/collections" not in problem["message"]


def test_typed_text_never_names_a_file(explorer, tmp_path):
    path = tmp_path / "tune.mid"
    path.write_bytes(midi(STANDARD))
    assert "is not a note name" in explorer.ask(standard=str(path)).json["problem"]["message"]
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
    both, standard, *_ = sounds(explorer.ask(standard="r:3 A4:2", comparison="A5:1"))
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
    assert ("html" in response.json) != ("problem" in response.json)
    sound = explorer.get("/explore/sound.wav", query_string={"notes": comparison})
    assert sound.status_code in (200, 400)
