import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from experiment.analysis.rating.conditions import up_and_down
from experiment.analysis.rating.replication import verdicts
from experiment.analysis.stats.correlation import correlations
from experiment.analysis.stats.jackknife import Clusters, holm, regression
from experiment.analysis.stats.sample import Sample
from tests.analysis.worlds import DIFFERING, TRUE_SLOPES, World


def mean_of(table):
    """The mean of a table of listeners by standards."""
    listener, standard = np.nonzero(np.ones(table.shape))
    x, weights = np.zeros((table.size, 0)), np.ones(table.size)
    return regression(x, table.ravel(), weights, Clusters(listener, standard)).estimates[0]


def test_for_one_listener_a_mean_has_the_interval_of_a_t_test():
    values = np.random.default_rng(0).normal(0.5, 1, 9)
    found, test = mean_of(values[None]), stats.ttest_1samp(values, 0)
    assert (*found.interval, found.p) == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_in_a_full_table_the_variance_is_that_of_clarks_quasi_f():
    rng = np.random.default_rng(1)
    table = rng.normal(size=(12, 1)) + rng.normal(size=7) + rng.normal(size=(12, 7))
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    error = np.sum((table - rows[:, None] - columns + table.mean()) ** 2) / (11 * 6)
    squares = 7 * rows.var(ddof=1) + 12 * columns.var(ddof=1) - error
    assert mean_of(table).standard_error ** 2 == pytest.approx(squares / table.size)


def test_holm():
    p = [0.04, 0.001, 0.03, 0.5, 0.012]
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("spreads", [{}, DIFFERING])
def test_intervals_cover_the_truth_without_being_needlessly_wide(spreads):
    rng, world = np.random.default_rng(5), World()
    found = [world.draw(rng, **spreads).intervals().estimates[1:] for _ in range(200)]
    low, high = np.array([[each.interval for each in study] for study in found]).transpose(2, 0, 1)
    assert np.mean((low <= TRUE_SLOPES) & (high >= TRUE_SLOPES)) >= 0.93
    narrowest = 2 * 1.96 * np.std((low + high) / 2, axis=0)
    assert np.mean((high - low) / narrowest) < 1.3


def test_up_against_down_allows_for_listeners_who_differ_in_that_taste():
    rng, world = np.random.default_rng(6), World(condition="transposed")
    found = [up_and_down(world.draw(rng, up=True, **DIFFERING)) for _ in range(400)]
    assert np.mean([each.interval[0] < 0 < each.interval[1] for each in found]) >= 0.93


def test_no_effect_is_seldom_called_replicated():
    rng, world = np.random.default_rng(7), World()
    paper = ["pitch_distance", "pitch_direction", "contour_change"]
    found = [verdicts(world.draw(rng, np.zeros(5)).on(paper), "same_key") for _ in range(200)]
    for term in "intercept", *paper:
        assert np.mean([each[term].verdict == "replicated" for each in found]) <= 0.05


def test_for_independent_items_the_interval_of_r_is_about_fishers():
    x, noise = np.random.default_rng(8).normal(size=(2, 2000))
    nobody, item = np.zeros(2000, int), np.arange(2000)
    sample = Sample(("x",), x + noise, nobody, item, x[:, None])
    found = correlations(sample, Clusters(nobody, item))[0]["x"]
    assert found.interval == pytest.approx(
        stats.pearsonr(x, x + noise).confidence_interval(), abs=0.002
    )


def test_pairs_that_share_a_melody_are_not_independent():
    rng, (first, second) = np.random.default_rng(9), np.triu_indices(12, 1)
    clusters, held = Clusters(np.zeros(66, int), first, second), []
    for _ in range(300):
        x, y = (
            own[first] + own[second] + rng.normal(0, 0.5, 66) for own in rng.normal(size=(2, 12))
        )
        held.append(regression(x[:, None], y, np.ones(66), clusters).estimates[1].sign == 0)
    assert np.mean(held) >= 0.93
