from collections import Counter
from itertools import combinations
from math import comb

import pytest

from experiment.design.columns import answer_cells, table_columns
from experiment.design.sounds import make_sounds
from tests.design.studies import EIGHT, ONE, PAPER, melodies, plan_of, refusal, runs_of, warnings_of

SAME_DIFFERENT, TWO_CHOICE, TRIAD = (
    f'task = "{task}"\n' for task in ("same-different", "two-choice", "triad")
)
CHECKS = "identical_checks = 2\nunrelated_checks = 2\npractice = 2\nrepeats = 1\n"


def answer(plan, stimulus, choice, trial_type="main"):
    return answer_cells(plan.study, stimulus.row, stimulus.correct, choice, trial_type)


@pytest.mark.parametrize("keys", ["", "subsets = 4", "standard_sets = 2\nsubsets = 3"])
def test_identical_trials_match_the_lures_in_number_standard_and_key(keys):
    plan = plan_of(SAME_DIFFERENT + EIGHT + keys)
    for run in runs_of(plan):
        same, lures = (
            Counter((s.group, s.shift) for s in run if s.expects == expects)
            for expects in ("same", "different")
        )
        assert same == lures
    for stimulus in plan.main:
        first, second = stimulus.melodies
        is_copy = first.melody.transposed(stimulus.shift) == second.melody
        assert (stimulus.row["kind"], stimulus.correct) == (
            ("same", (1,)) if is_copy else ("step", (2,))
        )


def test_the_share_of_identical_trials_can_be_set():
    plan = plan_of(SAME_DIFFERENT + EIGHT + "same_share = 0.25\nsubsets = 2")
    assert {tuple(Counter(s.expects for s in run).values()) for run in runs_of(plan)} == {(96, 32)}


def test_every_subset_of_listed_lures_has_both_answers():
    pairs = [{"standard": f"C4 D4 E4:{n}", "comparison": f"C4 F4 E4:{n}"} for n in range(1, 9)]
    text = "".join("[[pairs]]\n" + "".join(f'{k} = "{v}"\n' for k, v in p.items()) for p in pairs)
    for run in runs_of(plan_of(f"{SAME_DIFFERENT}subsets = 4\n{text}")):
        assert Counter(s.row["kind"] for s in run) == {"different": 2, "same": 2}


def test_a_lab_that_lists_identical_pairs_gets_no_more():
    plan = plan_of(
        SAME_DIFFERENT + 'pairs = [{ standard = "C4 D4 E4", comparison = "D4 E4 F#4" },'
        '{ standard = "C4 D4 E4", comparison = "D4 E4 F4", labels = { kind = "tonal" } }]'
    )
    assert [(s.row["kind"], s.correct) for s in plan.main] == [("same", (1,)), ("tonal", (2,))]


def test_a_same_different_answer_is_scored_and_is_no_attention_check():
    plan = plan_of(SAME_DIFFERENT + ONE + CHECKS)
    lure, check = plan.stimuli["major1_note4_up1_t0"], plan.stimuli["major1_identical"]
    assert [choice.label for choice in plan.study.choices] == ["Same", "Different"]
    assert answer(plan, lure, 1) == {"response": "same", "correct": False, "check_passed": None}
    assert answer(plan, check, 1, "check")["check_passed"] is True
    assert "rating" not in table_columns(plan)


def test_practice_and_blocks_hold_both_answers_equally():
    plan = plan_of(SAME_DIFFERENT + ONE + "practice = 4\nblocks = 3")
    trials = plan.schedule(plan.assignments[0], 5).trials
    counts = Counter((t.block, plan.stimuli[t.stimulus].expects) for t in trials)
    assert sorted(counts.values()) == [2, 2] + [8] * 6


@pytest.mark.parametrize(
    "keys",
    [
        EIGHT + "subsets = 2",
        ONE + 'variations = ["rhythm", "added-note"]\nwithin.tempo = [100, 200]',
        'standards = ["A4 G#4 A4 B4 C5 B4 A4 G#4 A4"]',  # the same backwards
        'melodies = ["C4 D4 E4 G4", "G4 E4 D4 C4", "C4 E4 G4 E4"]',
    ],
)
def test_practice_gives_away_no_scored_trial(keys):
    def intervals(part):
        return tuple(pitch - part.pitches[0] for pitch in part.pitches)

    plan = plan_of(SAME_DIFFERENT + "practice = 4\n" + keys)
    scored = {intervals(part) for stimulus in plan.main for part in stimulus.melodies}
    for assignment in plan.assignments:
        trials = plan.schedule(assignment, 3).trials
        practice = [plan.stimuli[t.stimulus] for t in trials if t.type == "practice"]
        assert Counter(s.expects for s in practice) == {"same": 2, "different": 2}
        for stimulus in practice:
            standard, comparison = stimulus.melodies
            assert intervals(standard) not in scored
            is_same = comparison.melody == standard.melody.transposed(stimulus.shift)
            assert is_same == (stimulus.expects == "same")
        assert sum(t.type == "main" for t in trials) == len(plan.stimuli_of(assignment))


def test_a_practice_pair_that_is_scored_later_is_named():
    pair = f'[{{ standard = "{PAPER}", comparison = "{PAPER}" }}]'
    warnings = warnings_of(f"{SAME_DIFFERENT}{ONE}practice_pairs = {pair}")
    assert any("gives their answers away: 1." in warning for warning in warnings)


def test_two_choice_sets_each_two_variants_against_each_other_in_one_key():
    plan = plan_of(TWO_CHOICE + ONE + "variants = 4")
    for run in runs_of(plan):
        assert len({(s.shift, frozenset((s.row["a"], s.row["b"]))) for s in run}) == len(run) == 12
        assert Counter(s.name[-1] for s in run) == {"1": 6, "2": 6}
    rows = {(s.row["a"], s.row["b"]) for s in plan.main}
    assert rows == {(b, a) for a, b in rows}
    stimulus = plan.main[1]
    assert [part.notes for part in stimulus.melodies] == [
        stimulus.row[c] for c in ("standard", "a", "b")
    ]
    assert answer(plan, stimulus, 2)["chosen"] == "b"


def test_two_choice_crosses_the_listed_comparisons_of_each_standard():
    text = TWO_CHOICE + (
        'pairs = [{ standard = "C4 D4", comparison = "C4 E4", labels = { size = 1 } },'
        '{ standard = "C4 D4", comparison = "C4 G4", labels = { size = 3 } },'
        '{ standard = "E4 C4", comparison = "E4 D4" }]'
    )
    rows = [(s.row["a"], s.row["a_size"], s.row["b_size"]) for s in plan_of(text).main]
    assert rows == [("C4 E4", 1, 3), ("C4 G4", 3, 1)]
    assert any("never heard: 3" in warning for warning in warnings_of(text))


@pytest.mark.parametrize(
    ("task", "count", "items"),
    [("", 7, 21), ("", 20, 190), (TRIAD, 5, 10), (TRIAD, 12, 220), (TWO_CHOICE, 8, 168)],
)
def test_one_round_of_participants_hears_every_item_once_in_every_order(task, count, items):
    plan = plan_of(task + melodies(count))
    runs = runs_of(plan)
    assert Counter(Counter(s.name for run in runs for s in run).values()) == {
        1: items * len(plan.study.paradigm.orders)
    }
    assert len({tuple(part.notes for part in s.melodies) for s in plan.main}) == len(plan.main)
    assert max(map(len, runs)) <= min(100, min(map(len, runs)) + 1)
    for run in runs:
        assert len({s.name.partition("_order")[0] for s in run}) == len(run)
        heard = Counter(part.notes for s in run for part in s.melodies)
        assert len(heard) == count
        assert max(heard.values()) - min(heard.values()) <= 3


def test_each_melody_of_a_triad_takes_each_place_equally_often():
    plan = plan_of(TRIAD + melodies(6))
    assert {frozenset(s.row[c] for c in "abc") for s in plan.main} == set(
        map(frozenset, combinations([f"melody{n}" for n in range(1, 7)], 3))
    )
    assert set(Counter((c, s.row[c]) for s in plan.main for c in "abc").values()) == {comb(5, 2)}
    stimulus = plan.main[1]
    assert answer(plan, stimulus, 3)["odd"] == stimulus.row["c"]
    assert stimulus.melodies[2].notes == stimulus.row["c_notes"]


def test_the_right_answer_to_a_check_of_three_melodies_is_plain_and_moves_about():
    triads = plan_of(TRIAD + melodies(5) + CHECKS).stimuli.values()
    checks = [s for s in triads if s.role == "check"]
    assert {s.correct for s in checks} == {(1,), (2,), (3,)}
    for check in checks:
        first, second = (p for n, p in enumerate(check.melodies, 1) if (n,) != check.correct)
        assert first.notes == second.notes != check.melodies[check.correct[0] - 1].notes

    choices = plan_of(TWO_CHOICE + ONE + "variants = 3\n" + CHECKS).stimuli.values()
    checks = [s for s in choices if s.role == "check"]
    assert {s.correct for s in checks} == {(1,), (2,)}
    for check in checks:
        copy = check.melodies[check.correct[0]].melody
        assert copy == check.melodies[0].melody.transposed(check.shift)


def test_a_balanced_order_swaps_the_sound_and_not_the_columns():
    plan = plan_of(ONE + 'order = "balanced"')
    first, second = (plan.stimuli[f"major1_note4_up1_t0_order{n}"] for n in (1, 2))
    assert first.melodies == second.melodies[::-1]
    assert first.pair == second.pair
    assert {k for k in first.row if first.row[k] != second.row[k]} == {"stimulus", "order"}
    assert (first.row["order"], second.row["order"]) == ("standard", "comparison")
    for run in runs_of(plan):
        assert set(Counter((s.row["order"], s.shift) for s in run).values()) == {6}


def test_training_covers_all_of_a_studys_melodies():
    plan = plan_of(TRIAD + melodies(4) + "training = 2")
    training, sounds = plan.schedule(plan.assignments[0], 1).training, make_sounds(plan)
    assert Counter(Counter(sounds[name].notes for name in training).values()) == {2: 4}


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('task = "triads"\n' + ONE, 'line 1, task: Write "rating", "same-different"'),
        (TRIAD + ONE, "List them under `melodies`"),
        (TRIAD + melodies(2), "List 3 or more"),
        (TRIAD + melodies(40), "pass the limit of 5,000"),
        (TWO_CHOICE + ONE + "variants = 1", "no trials"),
        ('melodies = ["C4 D4", "E4 C4", "C4 D4"]', "melodies[3]: This is the same as melody 1"),
        ('melodies = [{ notes = "C4", name = "a" }, { notes = "D4", name = "A" }]', "also named"),
    ],
)
def test_mistakes(text, remedy):
    assert remedy in refusal(text)


def test_a_key_of_another_task_is_pointed_out():
    assert "does not use `scale`" in " ".join(
        warnings_of(TRIAD + melodies(3) + "scale.highest = 7")
    )
