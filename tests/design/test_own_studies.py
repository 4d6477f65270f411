import io
import json
from collections import Counter
from hashlib import sha256

import mido
import pytest

from experiment.audio.bank import SHIPPED
from experiment.design.columns import table_columns
from experiment.design.study import Study
from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from experiment.study_file.loading import load_study, load_upload, read_published
from experiment.study_file.publishing import BANK_FILE, study_toml
from tests.design.studies import EIGHT, ONE, PAPER, cell_of, load, plan_of, refusal, score_of

WALTZ = "3/4 r:2 A3:1 D4:1.5 E4 F4:1 C#4:1 D4:2"
WALTZ_MIDI = write_midi(parse_melody(WALTZ))
SECRETS = """
[recruitment]
target = 24
completion_code = "SECRET1"
prolific_code = "SECRET2"
sona_url = "https://example.invalid/c?experiment_id=1&credit_token=SECRET3"
"""
EVERYTHING = f"""
title = 'A "quoted" \\ title'
text = {{ least_similar = "Ganz anders" }}
standards = ["{PAPER}", {{ notes = "tune.mid", key = "d harmonic minor", positions = [2, 5] }}]
pairs = [{{ standard = "C4 D4", comparison = "E4:1 r G4", transposition = 4 }}]
tempo = 92.5
clicks = "X.x"
blocks = 2
questions = [{{ name = "sings", kind = "choice", prompt = "Sing?", choices = ["Sí", "No way"] }}]
scale = {{ lowest = 0, highest = 6, labels = {{ 0 = "Not at all" }} }}
consent = {{ text = "Line one.\\n\\nLine \\"two\\"." }}
{SECRETS}"""


def comparisons(plan):
    return {stimulus.row["variant"]: stimulus.row["comparison"] for stimulus in plan.main}


def test_a_midi_standard_in_harmonic_minor_with_a_pickup():
    plan = plan_of(
        'standards = [{ notes = "tune.mid", key = "D harmonic minor" }]\n'
        "positions = 2\nsteps = [-2, -1, 7]\ntranspositions = 0\ntempo = 90",
        tune_mid=WALTZ_MIDI,
    )
    assert comparisons(plan) == {
        "note2_down2": WALTZ.replace("D4:1.5", "Bb3:1.5"),
        "note2_down1": WALTZ.replace("D4:1.5", "C#4:1.5"),
        "note2_up7": WALTZ.replace("D4:1.5", "D5:1.5"),
    }
    score = score_of(plan, "minor1_note2_down1_t0")
    assert (score.length, score.seconds) == (21, 14)  # three bars, one of rest, and three more
    assert [note.onset for note in score.melody.notes][::6] == [2, 14]
    assert [click.onset for click in score.clicks if click.strong] == list(range(21))


@pytest.mark.parametrize(
    ("keys", "length", "strong", "weak"),
    [
        ('clicks = ""', 12, [], []),
        ('clicks = "X . x x"\nrest_bars = 0', 8, [0, 4], [2, 3, 6, 7]),
        ('metre = "2/4"\nclicks = "X"\nrest_bars = 2', 12, [0, 2, 4, 6, 8, 10], []),
        (
            'metre = "9/8"\nrest_bars = 0',
            9,
            [0, 1.5, 3, 4.5, 6, 7.5],
            [0.5, 1, 2, 2.5, 3.5, 4, 5, 5.5, 6.5, 7, 8, 8.5],
        ),
    ],
)
def test_metre_click_and_rest(keys, length, strong, weak):
    score = score_of(plan_of(ONE + keys), "major1_note4_up1_t0")
    assert score.length == length
    assert [click.onset for click in score.clicks if click.strong] == strong
    assert [click.onset for click in score.clicks if not click.strong] == weak


def test_two_changed_notes():
    plan = plan_of(ONE + "positions = [2, 6]\nsteps = [-1, 2]\nchanges = 2\ntranspositions = 0")
    assert comparisons(plan) == {
        "note2_down1_note6_down1": "G4 E4 G4 A4 F4 D4 D4 C4",
        "note2_down1_note6_up2": "G4 E4 G4 A4 F4 G4 D4 C4",
        "note2_up2_note6_down1": "G4 A4 G4 A4 F4 D4 D4 C4",
        "note2_up2_note6_up2": "G4 A4 G4 A4 F4 G4 D4 C4",
    }
    stimulus = plan.main[1]
    row = stimulus.row
    assert stimulus.melodies[1].marked == (1, 5)
    assert (row["changes"], row["pitch_distance"], row["pitch_direction"]) == (2, 1.5, 0)


def test_a_sample_of_variants_is_even_and_needs_no_expansion():
    notes = " ".join(["C4 D4 E4 G4"] * 10)
    plan = plan_of(
        f'standards = [{{ notes = "{notes}", key = "C major" }}]\ntranspositions = 0\n'
        f"positions = {list(range(1, 41))}\nchanges = [1, 5, 20]\nvariants = 120"
    )
    assert len(set(comparisons(plan).values())) == 120
    assert Counter(len(stimulus.melodies[1].marked) for stimulus in plan.main) == {
        1: 40,
        5: 40,
        20: 40,
    }
    assert max(map(len, plan.stimuli)) < 120
    places = Counter(place for stimulus in plan.main for place in stimulus.melodies[1].marked)
    assert 20 <= min(places.values()) <= max(places.values()) <= 32  # 26 if perfectly even


def test_a_sample_gives_what_one_size_cannot_use_to_the_others():
    plan = plan_of(ONE + "changes = [1, 2]\nvariants = 40\ntranspositions = 0")
    assert Counter(len(stimulus.melodies[1].marked) for stimulus in plan.main) == {1: 12, 2: 28}


def test_listed_pairs_are_played_as_they_are_in_one_block_without_training():
    plan = plan_of(
        'pairs = [{ standard = "C4 E4 G4 C4", comparison = "D4 F#4 B4 D4", key = "C major" },'
        '{ standard = "tune.mid", comparison = "C4 D4" }]',
        tune_mid=WALTZ_MIDI,
    )
    assert plan.assignments == (cell_of(1, 1, 1),)
    training, trials = plan.schedule(plan.assignments[0], 1)
    assert (training, sorted(trials)) == ((), [("pair1", 1, "main"), ("pair2", 1, "main")])
    variant, free = (stimulus.row for stimulus in plan.main)
    assert (variant["transposition"], variant["pitch_distance"]) == (2, 1)
    assert (free["standard"], free["comparison"], free["pitch_distance"]) == (WALTZ, "C4 D4", None)
    assert score_of(plan, "pair2").length == 9 + 3 + 4


@pytest.mark.parametrize(
    "table",
    [
        b"standard,comparison,transposition,rating\ntune.mid,C4 D4,-3,1.5\n",
        b"\xef\xbb\xbfPairs\r\n\r\nRating;Comparison ;Standard;transposition\r\n"
        b"1,5;C4 D4; tune.mid;-3,0\r\n;;;\r\n",
        '"standard"\t"comparison"\ttransposition\ntune.mid\t"C4, D4"\t−3'.encode("utf-16"),
    ],
)
def test_pairs_from_a_table_find_their_files_beside_it(tmp_path, table):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/pairs.csv").write_bytes(table)
    (tmp_path / "lists/tune.mid").write_bytes(WALTZ_MIDI)
    (tmp_path / "my.toml").write_text('pairs = "lists/pairs.csv"')
    study = load_study(str(tmp_path / "my.toml")).study
    (pair,) = map(study.pair, study.pairs)
    assert (pair.standard, pair.comparison.pitches) == (parse_melody(WALTZ), (60, 62))
    assert pair.shift == -3


def test_a_stimulus_fills_its_columns_of_the_table():
    plan = plan_of(EVERYTHING.replace("blocks", "identical_checks"), tune_mid=WALTZ_MIDI)
    names = tuple(column.name for column in plan.stimulus_columns)
    for stimulus in plan.stimuli.values():
        assert tuple(json.loads(json.dumps(stimulus.row))) == names
    assert set(names) < table_columns(plan).keys()


def test_a_study_is_self_contained_and_publishable():
    study = load(EVERYTHING, tune_mid=WALTZ_MIDI).study
    assert Study.model_validate(study.model_dump(mode="json")) == study
    published = study_toml(study)
    assert "SECRET" not in published
    again = load_upload({"study.toml": published.encode()}).study
    assert again.recruitment.target == 24
    assert again.model_copy(update={"recruitment": study.recruitment}) == study


def test_a_bank_is_known_by_its_hash():
    data = SHIPPED.read_bytes()
    own = load(ONE + 'bank = "own.bank"', own_bank=data)
    study = own.study
    assert own.banks == {study.bank: data} == {f"sha256:{sha256(data).hexdigest()}": data}
    assert study.fingerprint() != load(ONE).study.fingerprint()
    published = study_toml(study)
    assert read_published(published) == study
    assert load_upload({"study.toml": published.encode(), BANK_FILE: data}) == own
    assert BANK_FILE in refusal(published)
    assert "another bank" in refusal(published, study_bank=data + b"\0")
    assert "line 2, bank:" in refusal(ONE + 'bank = "own.bank"', own_bank=b"RIFF")


@pytest.mark.parametrize("words", ['least_similar = "Anders"', '[text]\nleast_similar = "Anders"'])
def test_wording_from_a_file(words):
    study = load(ONE + 'text = "de.toml"', de_toml=words.encode()).study
    assert (study.name, study.text) == ("my", {"least_similar": "Anders"})


@pytest.mark.parametrize(
    "keys",
    [
        'name = "other"\ntitle = "Other"\nconsent.text = "Mine"',
        "positions = [5, 4]\ntempo = 120.0\npause = 1",
        'metre = "4/4"\nscale.labels = { 1 = "Low" }',
        SECRETS,
    ],
)
def test_the_fingerprint_ignores_what_does_not_touch_the_ratings(keys):
    assert load(EIGHT + keys).study.fingerprint() == load_study("replication").study.fingerprint()


def test_the_fingerprint_ignores_how_notes_are_written():
    respelt = 'standards = [{ notes = "g4, E#4 G4:0.5 A4 F4 E4 D4 B#3 |", key = "c maj" }]'
    assert load(respelt).study.fingerprint() == load(ONE).study.fingerprint()


def test_the_fingerprint_changes_with_every_design_key():
    pair = '[{ standard = "C4", comparison = "D4" }]'
    changes = (
        f"positions = 4|steps = 1|changes = 2|variants = 3|transpositions = 0|sets = [[4, -3]]|"
        f'all_transpositions = true|pairs = {pair}|tempo = 100|metre = "3/4"|clicks = ""|'
        f"rest_bars = 2|training = 0|practice = 1|practice_pairs = {pair}|blocks = 2|subsets = 2|"
        f"identical_checks = 1|unrelated_checks = 1|repeats = 1|pause = 0|scale.highest = 7|{ONE}|"
        f"{ONE.replace('C major', 'F major')}|{ONE.replace('C4', 'C4:1')}|"
    ).split("|")
    assert len({load(EIGHT + change).study.fingerprint() for change in changes}) == len(changes)


def test_a_midi_file_with_chords_needs_a_voice():
    keys = [("note_on", 60, 0), ("note_on", 67, 0), ("note_off", 60, 480), ("note_off", 67, 0)]
    file, chord = mido.MidiFile(), io.BytesIO()
    file.add_track().extend(mido.Message(kind, note=key, time=wait) for kind, key, wait in keys)
    file.save(file=chord)
    text = '[[pairs]]\nstandard = "a.mid"\ncomparison = "C4"\n'
    assert 'with voice = "top"' in refusal(text, a_mid=chord.getvalue())
    study = load(text + 'voice = "top"', a_mid=chord.getvalue()).study
    assert study.pairs[0].standard == "G4:1"


def test_the_volume_sample_of_another_bank_needs_no_further_keys():
    plan = plan_of(
        'standards = ["C2 E2 G2 E2 C2"]\nbank = "own.bank"', own_bank=SHIPPED.read_bytes()
    )
    assert set(score_of(plan, "volume").melody.pitches) == {36, 40, 43}


def test_an_exact_transposition_has_no_changes_and_no_other_predictor():
    (stimulus,) = plan_of('pairs = [{ standard = "C4 D4", comparison = "E4 F#4" }]').main
    row = stimulus.row
    assert (row["transposition"], row["changes"], row["primacy"]) == (4, 0, None)
