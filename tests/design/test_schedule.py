from collections import Counter
from itertools import pairwise
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment.design.factors.counterbalancing import block_orders, deal
from experiment.design.sounds import make_sounds
from tests.design.studies import EIGHT, ONE, cell_of, plan_of

FIRST = cell_of(1, 1, 1)
EXTRAS = "practice = 4\nidentical_checks = 4\nunrelated_checks = 6\nrepeats = 10\n"


def test_the_seed_decides_the_order():
    plan = plan_of(EIGHT)
    assert plan.schedule(FIRST, 1) == plan_of(EIGHT).schedule(FIRST, 1)
    assert plan.schedule(FIRST, 1).trials != plan.schedule(FIRST, 2).trials
    assert sorted(plan.schedule(FIRST, 1).trials) == sorted(plan.schedule(FIRST, 2).trials)


def test_training_is_six_shuffled_rounds_with_no_tune_twice_running():
    plan = plan_of(EIGHT)
    for seed in range(20):
        training = plan.schedule(FIRST, seed).training
        rounds = [training[start : start + 8] for start in range(0, 48, 8)]
        assert len(training) == 48
        assert all(len(set(one)) == 8 for one in rounds)
        assert len(set(rounds)) > 1
        assert all(a != b for a, b in pairwise(training))
        assert set(training) <= make_sounds(plan).keys()


def test_extra_trials_leave_the_main_ones_as_they_are():
    plan = plan_of(EIGHT + EXTRAS)
    trials = plan.schedule(FIRST, 3).trials
    assert Counter(t.type for t in trials) == {
        "main": 192, "practice": 4, "check": 10, "repeat": 10,
    }  # fmt: skip
    plain = plan_of(EIGHT).schedule(FIRST, 3).trials
    assert sorted(t for t in trials if t.type == "main") == sorted(plain)
    assert [t.block for t in trials] == [0] * 4 + [1] * 106 + [2] * 106
    assert sorted(plan.stimuli[t.stimulus].pair.shift == 0 for t in trials[:4]) == [0, 0, 1, 1]
    expected = Counter(plan.stimuli[t.stimulus].expects for t in trials if t.type == "check")
    assert expected == {"same": 4, "different": 6}


def test_a_repeat_follows_its_first_hearing_but_never_directly():
    plan = plan_of(ONE + "repeats = 6")
    for seed in range(50):
        trials = plan.schedule(FIRST, seed).trials
        for place, trial in enumerate(trials):
            if trial.type == "repeat":
                assert trial._replace(type="main") in trials[: place - 1]


def test_the_place_of_a_trial_does_not_give_a_check_or_a_repeated_pair_away():
    plan = plan_of(ONE + "identical_checks = 1\nunrelated_checks = 1\nrepeats = 1")
    checks, doubles = [], []
    for seed in range(600):
        trials = plan.schedule(FIRST, seed).trials
        repeated = next(t.stimulus for t in trials if t.type == "repeat")
        checks += [place for place, t in enumerate(trials) if t.type == "check"]
        doubles += [place for place, t in enumerate(trials) if t.stimulus == repeated]
    for places in checks, doubles:
        assert set(places) == set(range(27))
        assert fmean(places) == pytest.approx(13, abs=0.7)  # three standard errors


@pytest.mark.parametrize("blocks", ["mode", "condition", "standard"])
def test_a_check_sounds_like_the_rest_of_its_block(blocks):
    plan = plan_of(f'{EIGHT}{EXTRAS}blocks = "{blocks}"')
    for seed in range(5):
        kinds = {"main": set(), "check": set(), "repeat": set(), "practice": set()}
        for trial in plan.schedule(cell_of(2, 2, 1), seed).trials:
            pair = plan.stimuli[trial.stimulus].pair
            kinds[trial.type].add((trial.block, pair.standard, pair.shift))
        assert kinds["check"] | kinds["repeat"] <= kinds["main"]


def test_checks_are_plainly_the_same_or_plainly_different():
    checks = [s for s in plan_of(EIGHT + EXTRAS).stimuli.values() if s.role == "check"]
    assert len(checks) == 8 + 8 * 3
    for check in checks:
        old = check.pair.standard.pitches
        new = [pitch - check.pair.shift for pitch in check.pair.comparison.pitches]
        distances = [abs(a - b) for a, b in zip(old, new, strict=True)]
        assert max(distances) == 0 if check.expects == "same" else min(distances) >= 3
        assert None not in map(check.pair.home_key.step_of, new)


@pytest.mark.parametrize(
    ("lowest", "highest", "same"), [(1, 5, {4, 5}), (1, 4, {3, 4}), (0, 1, {1}), (-3, 3, {1, 2, 3})]
)
def test_no_constant_answer_passes_both_kinds_of_check(lowest, highest, same):
    scale = f"scale = {{ lowest = {lowest}, highest = {highest} }}"
    stimuli = plan_of(ONE + EXTRAS + scale).stimuli
    assert set(stimuli["major1_identical"].correct) == same
    assert set(stimuli["major1_unrelated_t0"].correct) == set(range(lowest, highest + 1)) - same


def test_practice_pairs_of_ones_own_come_first_and_only_there():
    plan = plan_of(ONE + 'practice_pairs = [{ standard = "C4 D4", comparison = "C4 E4" }]')
    first, *rest = plan.schedule(FIRST, 1).trials
    assert (first, plan.stimuli[first.stimulus].role) == (("practice1", 0, "practice"), "practice")
    assert [trial.type for trial in rest] == ["main"] * 24


def test_numbered_blocks_share_the_conditions_equally():
    plan = plan_of(EIGHT + "blocks = 3")
    assert len(plan.assignments) == 4
    trials = plan.schedule(FIRST, 1).trials
    shares = Counter((t.block, plan.stimuli[t.stimulus].pair.shift == 0) for t in trials)
    assert list(shares.values()) == [32] * 6


@pytest.mark.parametrize("count", range(1, 9))
def test_block_orders_balance_places_and_neighbours(count):
    orders = block_orders(count)
    assert all(sorted(order) == list(range(count)) for order in orders)
    places = Counter(entry for order in orders for entry in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(neighbours)) == (count**2, count * (count - 1))
    assert len({*places.values(), *neighbours.values()}) == 1


@pytest.mark.parametrize(
    ("keys", "sets", "trials"),
    [
        ("transpositions = [0]", 1, 96),
        ("transpositions = [7]", 1, 96),
        ("transpositions = [0, 2, 5, -4]", 3, 192),
        ("sets = [[4], [-3]]", 2, 192),
        ("all_transpositions = true", 1, 288),
        ("subsets = 3", 4, 64),
        ("subsets = 8\ntranspositions = [1, -1]", 4, 12),
    ],
)
def test_one_participant_in_each_cell_covers_the_pairs_evenly(keys, sets, trials):
    plan = plan_of(EIGHT + keys)
    assert max(cell["transposition_set"] for cell in plan.assignments) == sets
    runs = [plan.schedule(cell, 1).trials for cell in plan.assignments]
    assert {len(run) for run in runs} == {trials}
    times = Counter(trial.stimulus for run in runs for trial in run)
    assert times.keys() == plan.stimuli.keys()
    for transposed in True, False:
        counts = {
            n for name, n in times.items() if bool(plan.stimuli[name].pair.shift) == transposed
        }
        assert len(counts) <= 1


def test_each_subset_holds_every_kind_of_variant():
    plan = plan_of(EIGHT + "subsets = 4")
    for subset in range(1, 5):
        variants = Counter(
            stimulus.row["variant"] for stimulus in plan.stimuli_of(cell_of(1, 1, subset))
        )
        assert list(variants.values()) == [4] * 12


@given(st.lists(st.integers(1, 15), min_size=1, max_size=10), st.integers(1, 8))
def test_subsets_differ_in_size_by_one_at_most(sizes, subsets):
    groups = [[(group, item) for item in range(size)] for group, size in enumerate(sizes)]
    dealt = deal(groups, subsets)
    for items in (*groups, dealt):
        counts = [sum(dealt[item] == n for item in items) for n in range(1, subsets + 1)]
        assert sum(counts) == len(items)
        assert max(counts) - min(counts) <= 1
