import zipfile

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment.design.keys import limits
from experiment.design.plan import Plan
from experiment.design.sounds import make_sounds
from experiment.design.study import Study
from experiment.errors import InputError
from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.study_file.checking import check_study
from experiment.study_file.loading import load_study, load_upload
from experiment.study_file.starter import starter_text
from tests.design.studies import EIGHT, ONE, PAPER, load, refusal, zipped

MIDI = write_midi(parse_melody(PAPER))
STARTER = starter_text(load_study("demo").study)
LONG = " ".join(["C4 D4 E4 G4"] * 50)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_study_saved_on_windows_is_the_same_study(encoding, newline):
    text = ONE + 'consent.text = """Größe\nzwei"""\n'
    saved = text.replace("\n", newline).encode(encoding)
    assert load_upload({"my.toml": saved}) == load(text)


def test_another_encoding_is_refused_rather_than_guessed():
    with pytest.raises(InputError, match="line 2: This is not UTF-8"):
        load_upload({"my.toml": (ONE + 'title = "Größe"').encode("cp1252")})


@pytest.mark.parametrize(
    "files",
    [
        {"my.toml": b'standards = ["tunes/a.mid"]', "a.mid": MIDI},
        {"my.toml": b"standards = ['tunes\\a.mid']", "tunes.zip": zipped({"tunes/A.MID": MIDI})},
        {
            "Study.ZIP": zipped(
                {
                    "study/": b"",
                    "study/my.toml": b'standards = ["tunes/a.mid"]',
                    "study/tunes/a.mid": MIDI,
                    "study/old/a.mid": b"",
                    "__MACOSX/study/._my.toml": b"\0\5\26\7",
                }
            )
        },
    ],
)
def test_uploads_as_people_send_them(files):
    study = load_upload(files).study
    assert (study.name, study.standards[0].notes) == ("my", PAPER)


def test_two_files_of_one_name_are_never_taken_for_each_other():
    text = 'pairs = [{ standard = "old/a.mid", comparison = "new/a.mid" }]'
    assert '"new/a.mid" is not among the uploaded files' in refusal(text, a_mid=MIDI)


@pytest.mark.parametrize(
    "key", ["standards", "pairs", "practice_pairs", "text", "bank", "based_on"]
)
def test_an_upload_cannot_reach_a_file_on_the_server(key, tmp_path, monkeypatch):
    name, content = {
        "standards": ("a.mid", MIDI),
        "pairs": ("a.csv", b"standard,comparison\nC4,D4"),
        "practice_pairs": ("a.csv", b"standard,comparison\nC4,D4"),
        "text": ("a.toml", b'least_similar = "x"'),
        "bank": ("a.bank", b""),
        "based_on": ("a.toml", ONE.encode()),
    }[key]
    (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    for path in name, str(tmp_path / name), f"../{tmp_path.name}/{name}":
        keys = {"based_on": "demo", key: [path] if key == "standards" else path}
        assert ("Write one of" if key == "based_on" else "not among") in refusal(
            tomli_w.dumps(keys)
        )


def test_an_archive_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    archive = zipped({"../my.toml": ONE, str(tmp_path / "planted"): "x"})
    assert load_upload({"a.zip": archive}).study.name == "my"
    assert [path.name for path in tmp_path.rglob("*")] == ["inner"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "0 files that end in .toml"),
        ({"a.toml": b"", "b.toml": b""}, "2 files that end in .toml"),
        ({"a.zip": b"PK"}, "damaged"),
        ({"a.zip": zipped({"a.toml": ONE}, zipfile.ZIP_BZIP2)}, "ordinary compression"),
        ({"a.zip": zipped({"a.toml": b" " * (limits.TEXT_BYTES + 1)})}, "limit of 5 MB"),
        ({str(n): b"" for n in range(limits.UPLOADED_FILES + 1)}, "over 5,000 files"),
    ],
)
def test_uploads_that_are_refused(files, message):
    with pytest.raises(InputError, match=message):
        load_upload(files)


LIMITS = {
    "stimuli; the limit is 5,000": f'standards = ["{LONG}"]\npositions = {list(range(1, 201))}\n'
    "changes = [100]",
    "the limit is 180 s": f'standards = ["{LONG}"]\ntempo = 60',
    "the limit is 200,000 notes": f'standards = ["{LONG}"]\npositions = {list(range(1, 41))}',
    "Shorten it to 500": f'standards = ["{LONG} {LONG} {LONG}"]',
    "The limit is 200 entries": f"standards = {[PAPER] * 201}",
    "the limit is 2,000": EIGHT + "training = 300",
    "groups of participants; the limit is 1,000": EIGHT + "subsets = 200",
    "nested too deeply": "a = " + "[" * 100_000,
    "Is this a study file?": "a" + ".a" * 1_000_000 + " = 1",
    "too many digits": "tempo = " + "9" * 100_000,
    "over 30 mistakes": "".join(f"key{n} = 1\n" for n in range(1000)),
}


@pytest.mark.parametrize("message", LIMITS)
def test_limits(message):
    assert message in refusal(LIMITS[message])


def run_or_refuse(files):
    """Anything that loads must also check and schedule."""
    try:
        study_file = load_upload(files)
    except InputError as error:
        return bool(str(error))
    plan = Plan(study_file.study)
    training, trials = plan.schedule(plan.assignments[-1], 1)
    names = {*training, *(trial.stimulus for trial in trials)}
    return check_study(study_file).minutes > 0 and names <= make_sounds(plan).keys()


KEYS = st.sampled_from([*Study.model_fields, "based_on", "notes", "key", "voice", "standard", ""])
WORDS = st.sampled_from(["C4", PAPER, "a.mid", "a.csv", "mode", "C minor", "3/8", "X.", "sha256:"])
VALUES = st.recursive(
    st.integers(-3, 9)
    | st.integers()
    | st.floats()
    | st.booleans()
    | st.text()
    | st.dates()
    | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS | WORDS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.dictionaries(KEYS, VALUES, min_size=1, max_size=3))
def test_any_value_for_any_key(keys):
    text = tomli_w.dumps({"standards": [PAPER]} | keys)
    assert run_or_refuse({"my.toml": text.encode(), "a.mid": MIDI})


def some(numbers):
    return st.lists(numbers, min_size=1, max_size=3, unique=True)


NOTE = st.sampled_from(["C4", "D4:1", "E4:1/3", "G3", "A4:3", "r C5", "C8", "A0"])
TUNE = st.lists(NOTE, min_size=3, max_size=6).map(" ".join)


@settings(max_examples=100)
@given(
    st.fixed_dictionaries(
        {"standards": some(TUNE), "positions": some(st.integers(1, 3))},
        optional={
            "steps": some(st.sampled_from([-7, -1, 1, 2])),
            "changes": st.sampled_from([1, [1, 2]]),
            "variants": st.integers(1, 5),
            "transpositions": some(st.integers(-5, 5)),
            "pairs": st.lists(st.fixed_dictionaries({"standard": TUNE, "comparison": NOTE})),
            "metre": st.sampled_from(["1/32", "5/8", "3/1"]),
            "clicks": st.sampled_from(["", ".", "xX"]),
            "blocks": st.sampled_from(["condition", "standard", 2]),
            "subsets": st.integers(1, 3),
            **dict.fromkeys(["identical_checks", "unrelated_checks", "repeats"], st.integers(0, 2)),
        },
    )
)
def test_any_mix_of_sensible_values(keys):
    assert run_or_refuse({"my.toml": tomli_w.dumps(keys).encode()})


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("my.toml", STARTER.encode()),
        ("a.zip", zipped({"my.toml": 'standards = ["a.mid"]', "a.mid": MIDI})),
        ("a.csv", b'standard,comparison,key,transposition\n"C4 D4",C4 E4,C major,0\n'),
    ],
    ids=["study", "archive", "table"],
)
@given(place=st.floats(0, 1), length=st.integers(0, 20), junk=st.binary(max_size=4))
def test_any_damage_to_a_file(name, data, place, length, junk):
    start = int(place * len(data))
    files = {"my.toml": b'pairs = "a.csv"'} if name == "a.csv" else {}
    assert run_or_refuse(files | {name: data[:start] + junk + data[start + length :]})
