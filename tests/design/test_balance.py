from collections import Counter
from itertools import product
from random import Random
from statistics import fmean

import pytest

from experiment.design.factors.balance import Peers, choose_assignment, idle_weight


def cells(*counts):
    """Factors are named by their place: 0 for the sets, 1 for block orders, 2 for subsets."""
    return [dict(enumerate(levels)) for levels in product(*map(range, counts))]


def choose_cell(design, runs, rng, primary=(0,)):
    peers = [Peers(cell, 1 if completed else idle_weight(idle)) for cell, completed, idle in runs]
    return choose_assignment(design, peers, rng, primary)


def spread(completers, design, *factors):
    """The largest group minus the smallest."""
    counts = Counter(tuple(cell[f] for f in factors) for cell in completers)
    sizes = [counts[tuple(cell[f] for f in factors)] for cell in design]
    return max(sizes) - min(sizes)


def recruit(design, wanted, rng, choose=choose_cell):
    """Somebody starts every five minutes or so. One in five leaves during the half-hour run."""
    now, runs = 0.0, []
    while sum(finishes for _, finishes, _ in runs) < wanted:
        now += rng.expovariate(1 / 300)
        seen = [(cell, finishes and end <= now, max(0, now - end)) for cell, finishes, end in runs]
        finishes = rng.random() > 0.2
        end = now + 1800 * (1 if finishes else rng.random())
        runs.append((choose(design, seen, rng), finishes, end))
    return [cell for cell, finishes, _ in runs if finishes]


def test_drop_outs_are_made_up_for():
    design = cells(4, 2, 1)
    balanced = [recruit(design, 24, Random(seed)) for seed in range(100)]
    in_rotation = [
        recruit(design, 24, Random(seed), lambda _, seen, __: design[2 * len(seen) % 8])
        for seed in range(100)
    ]
    sets = fmean(spread(completers, design, 0) for completers in balanced)
    assert sets < 1.3
    assert sets < 0.6 * fmean(spread(completers, design, 0) for completers in in_rotation)
    assert fmean(spread(completers, design, 1) for completers in balanced) < 1.3
    assert fmean(spread(completers, design, 0, 1) for completers in balanced) < 1.6


def test_subsets_stay_level_with_drop_out():
    design = cells(4, 2, 3)
    studies = [recruit(design, 48, Random(seed)) for seed in range(20)]
    for factors in (0,), (1,), (2,), (0, 2):
        assert fmean(spread(completers, design, *factors) for completers in studies) < 1.8


@pytest.mark.parametrize("shape", [(4, 2, 1), (4, 2, 3), (4, 2, 12), (1, 1, 7), (3, 6, 2)])
def test_a_crowd_that_arrives_at_once_stays_level_throughout(shape):
    design, rng, chosen = cells(*shape), Random(1), []
    for _ in range(2 * len(design)):
        chosen.append(choose_cell(design, [(cell, False, 0.0) for cell in chosen], rng))
        assert spread(chosen, design, 0) <= 1
        assert max(spread(chosen, design, 1), spread(chosen, design, 2)) <= 2
    assert spread(chosen, design, 0, 1, 2) == 0


def test_an_idle_run_gives_up_its_place_and_an_active_one_keeps_it():
    one, two = design = cells(2, 1, 1)
    runs = [(one, False, 3600.0), (one, False, 3600.0), (two, False, 10.0)]
    assert choose_cell(design, runs, Random(1)) == one
    assert choose_cell(design, [*runs, (one, True, 9e9)], Random(1)) == two


def test_the_first_participant_may_get_any_cell():
    design = cells(4, 2, 1)
    chosen = [choose_cell(design, [], Random(seed)) for seed in range(60)]
    assert all(cell in chosen for cell in design)


@pytest.mark.parametrize("seed", range(5))
def test_a_factor_between_listeners_stays_level_alone_and_crossed_with_the_sets(seed):
    design, rng, chosen = cells(4, 2, 2), Random(seed), []
    for _ in range(2 * len(design)):
        chosen.append(choose_cell(design, [(c, True, 0.0) for c in chosen], rng, primary=(0, 2)))
        assert spread(chosen, design, 0, 2) <= 1
        assert max(spread(chosen, design, 0), spread(chosen, design, 2)) <= 2
    assert spread(chosen, design, 0, 1, 2) == 0
