from collections import Counter
from hashlib import sha256

import pytest

from experiment.audio.bank import SHIPPED
from experiment.design.columns import table_columns
from experiment.design.sounds import make_sounds
from experiment.study_file.loading import load_study, load_upload
from experiment.study_file.publishing import published_files
from tests.design.studies import EIGHT, ONE, load, plan_of, refusal, runs_of

EXTRAS = """identical_checks = 1
unrelated_checks = 1
practice = 1
practice_pairs = [{ standard = "C4 D4", comparison = "C4 E4" }]
"""


def heard(plan, assignment):
    training, trials = plan.schedule(assignment, 1)
    sounds = make_sounds(plan)
    return [sounds[name] for name in (*training, *(trial.stimulus for trial in trials))]


def test_all_that_a_participant_hears_is_at_their_own_tempo():
    plan = plan_of(ONE + EXTRAS + "[between]\ntempo = [80, 160]")
    assert plan.factors["tempo"] == (80, 160)
    assert plan.primary_factors == ("transposition_set", "tempo")
    assert table_columns(plan)["tempo"].kind == "number"
    for assignment in plan.assignments:
        sounds = heard(plan, assignment)
        assert (len(sounds), {s.tempo for s in sounds}) == (6 + 24 + 4, {assignment["tempo"]})
        assert {s.row["tempo"] for s in plan.stimuli_of(assignment)} == {assignment["tempo"]}
    assert plan.minutes == plan_of(ONE + EXTRAS + "tempo = 80").minutes


def test_within_a_run_every_pair_is_heard_at_every_level():
    plan = plan_of(ONE + "[within]\ntempo = [80, 160]\nclicks = ['', 'Xx']")
    assert "tempo" not in plan.factors
    for run in runs_of(plan):
        assert Counter((s.row["tempo"], s.row["clicks"]) for s in run) == {
            (tempo, clicks): 24 for tempo in (80, 160) for clicks in ("no click", "Xx")
        }
    sounds = make_sounds(plan)
    assert all(bool(sounds[s.name].clicks) == (s.row["clicks"] == "Xx") for s in plan.main)


def test_training_and_instructions_differ_without_making_more_sounds():
    plan = plan_of(
        ONE + "training = 0\n[between]\ntraining = [0, 3]\n"
        'instructions = { whole = "Judge the whole.", notes = "Judge each note." }'
    )
    assert (len(plan.stimuli), len(plan.assignments)) == (36, 2 * 2 * 2)
    assert plan.study.instructions_differ
    for assignment in plan.assignments:
        assert len(plan.schedule(assignment, 1).training) == assignment["training"]
        words = plan.study.for_assignment(assignment).words["instructions"]
        assert assignment["instructions"][:4] in words


def test_a_gap_is_the_silence_between_the_last_note_and_the_next_first_note():
    plan = plan_of(
        'pairs = [{ standard = "3/4 G4:1 | C5:2", comparison = "3/4 G4:1 | D5:1" }]\n'
        "tempo = 60\n[between]\ngap = [0, 1.5]"
    )
    sound = make_sounds(plan)["pair1_gap1.5"]
    assert (sound.spans, sound.seconds) == (((0, 3), (4.5, 6.5)), 6.5)
    assert sound.notes == ((67, 0, 1), (72, 1, 2), (67, 4.5, 1), (74, 5.5, 1))
    assert [onset for onset, strong in sound.clicks if strong] == [0, 1, 2, 4.5, 5.5]
    assert make_sounds(plan)["pair1_gap0"].spans == ((0, 3), (3, 5))


def test_banks_are_levels_and_travel_with_the_published_study():
    data = SHIPPED.read_bytes()
    loaded = load(ONE + '[between]\nbank = ["piano", "sounds/flute.bank"]', flute_bank=data)
    plan, own = loaded.plan, f"sha256:{sha256(data).hexdigest()}"
    assert (plan.factors["bank"], loaded.banks) == (("piano", "flute"), {own: data})
    for assignment in plan.assignments:
        expected = {"piano": None, "flute": own}[assignment["bank"]]
        assert {sound.bank for sound in heard(plan, assignment)} == {expected}
    assert load_upload(published_files(loaded.study, loaded.banks)) == loaded


def test_each_set_of_listeners_is_trained_on_its_own_standards_as_in_the_paper():
    plan, owners = load_study("many-standards").plan, {}
    for assignment, run in zip(plan.assignments, runs_of(plan), strict=True):
        groups = {stimulus.group for stimulus in run}
        assert owners.setdefault(assignment["standard_set"], groups) == groups
        assert Counter((s.row["mode"], s.shift) for s in run) == {
            (mode, shift): 24 if shift else 48
            for mode in ("major", "minor")
            for shift in (0, 4, -3)
        }
        training = plan.schedule(assignment, 1).training
        assert Counter(training) == {f"training_{group}": 6 for group in groups}
    assert len(set().union(*owners.values())) == 32


def test_the_levels_are_part_of_the_design_and_the_order_of_the_keys_is_not():
    tables = ["tempo = [80, 160]", "tempo = [80, 161]", "tempo = [80, 160]\ngap = [1, 2]"]
    hashes = [load(f"{ONE}[between]\n{table}").study.fingerprint() for table in tables]
    assert len({*hashes, load(ONE).study.fingerprint()}) == 4
    assert (
        load(ONE + "[between]\ngap = [1.0, 2]\ntempo = [80, 160]").study.fingerprint() == hashes[2]
    )


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("[between]\ntempo = [80]", "line 3, between.tempo: List 2 or more"),
        ("[between]\ntempo = [80, 800]", "line 3, between.tempo[2]: Write 400 or less"),
        ("[between]\ntempo = [80, 80]", "listed twice"),
        ("[between]\ntempo = 80", "Write a list"),
        ("[between]\nclick = ['', 'X']", "Did you mean `clicks`?"),
        ("[between]\nclicks = [true, false]", "as text in quotes"),
        ("[between]\ninstructions = ['Same.', 'Same.']", "Two levels are the same"),
        ("[between]\nbank = ['piano', 'gone.bank']", "not among the uploaded files"),
        ("[within]\ntraining = [0, 1]", "`training` cannot vary here"),
        ("[between]\ntempo = [80, 90]\n[within]\ntempo = [70, 90]", "under [between] too"),
        ("standard_sets = 9", "Write 8 or less"),
    ],
)
def test_mistakes(keys, remedy):
    assert remedy in refusal(EIGHT + keys)
