from collections import Counter
from statistics import fmean, stdev

import pytest

from experiment.analysis.listeners import LISTENER_SD, TRIAL_SD, Population
from experiment.analysis.simulation import simulate_table
from experiment.study_file.loading import load_study
from tests.analysis import tables

ITEM = tables.items()[0] | {"transposition": 0}


def simulated(study, participants, seed=1):
    header, rows = simulate_table(load_study(study).study, participants, seed)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_over_many_populations_the_mean_rating_is_the_published_one():
    # Three steps down, with a change of contour.
    ratings = [Population(seed).listener(0).rate(ITEM, (1, 5)) for seed in range(4000)]
    assert fmean(ratings) == pytest.approx(3.56 - 3 * 0.12 - 0.17 - 0.13, abs=0.05)


def test_listener_and_trial_noise_have_their_stated_spread():
    listeners = [Population(0).listener(number) for number in range(200)]
    ratings = [[listener.rate(ITEM, (1, 5)) for _ in range(200)] for listener in listeners]
    assert fmean(map(stdev, ratings)) == pytest.approx(TRIAL_SD, abs=0.04)
    assert stdev(map(fmean, ratings)) == pytest.approx(LISTENER_SD, abs=0.05)


def test_slopes_differ_between_listeners_on_request():
    def effect_of_direction(listener):
        up, down = (ITEM | {"pitch_direction": way} for way in (1, -1))
        return (
            fmean(listener.rate(up, (1, 5)) - listener.rate(down, (1, 5)) for _ in range(150)) / 2
        )

    population = Population(0, slope_sd=0.3)
    effects = [effect_of_direction(population.listener(number)) for number in range(100)]
    assert stdev(effects) == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("scale", [(0, 1), (-3, 3), (1, 9)])
def test_any_scale_is_used_from_end_to_end(scale):
    listener, *others = map(Population(0).listener, range(1000))
    assert {other.rate(ITEM, scale) for other in others} == set(range(scale[0], scale[1] + 1))
    assert [listener.rate(ITEM, scale, expects) for expects in ("different", "same")] == [*scale]


def test_free_pairs_are_rated_by_their_likeness():
    def mean(comparison):
        pair = {"standard": "C4 D4 E4 F4 G4 A4", "comparison": comparison}
        return fmean(Population(seed).listener(0).rate(pair, (1, 7)) for seed in range(50))

    assert mean("D4 E4 F#4 G4 A4") > mean("C5 G4 E4 C4") + 3


def test_a_table_is_balanced_seeded_and_marked():
    rows = simulated("replication", 8)
    assert Counter((r["transposition_set"], r["block_order"]) for r in rows) == {
        (group, order): 192 for group in (1, 2, 3, 4) for order in (1, 2)
    }
    assert {row["source"] for row in rows} == {"simulated"}
    assert rows == simulated("replication", 8) != simulated("replication", 8, seed=2)


def test_a_simulated_study_replicates_the_paper(table):
    result = tables.fitted(table(simulated("replication", 40)))
    assert result["simulated"]
    for condition in ("same_key", "transposed"):
        assert all(each["consistent"] for each in result[condition]["replication"].values())
