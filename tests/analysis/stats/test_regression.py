"""The numerical cores, against statsmodels, textbook formulas and known truths."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from experiment.analysis.rating.replication import paper_standard_errors
from experiment.analysis.stats.agreement import agreement
from experiment.analysis.stats.anova import mixed_anova
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.regression import (
    selection_frequency,
    separable,
    shapley_shares,
    stepwise,
)
from experiment.analysis.stats.sample import Sample
from experiment.measures.model import PUBLISHED
from tests.analysis import sample_tables as tables

X = np.array([[item[name] for name in tables.FIVE] for item in tables.items()], float)
SLOPES = np.array([tables.PAPER.get(name, 0) for name in tables.FIVE])


def sample_of(ratings, x, names=None):
    """`ratings` is participants × items."""
    ratings = np.atleast_2d(ratings)
    who, item = np.nonzero(np.ones(ratings.shape))
    names = names or tuple(f"x{place}" for place in range(x.shape[1]))
    return Sample(names, ratings[who, item], who, item, x[item])


def listeners(rng, people=22, slope_sd=0.0, slopes=SLOPES, item_sd=0.3):
    own = rng.normal(0, slope_sd, (people, 5)) @ (X - X.mean(axis=0)).T
    means = 3.56 + X @ slopes + rng.normal(0, item_sd, len(X))
    return rng.normal(means + own + rng.normal(0, 0.35, (people, 1)), 0.9)


def plain_stepwise(x, y, rule):
    def p_values(places):
        return sm.OLS(y, sm.add_constant(x[:, places])).fit().pvalues[1:]

    kept = []
    while p := {n: p_values([*kept, n])[-1] for n in range(x.shape[1]) if n not in kept}:
        if min(p.values()) >= rule.enter:
            break
        kept.append(min(p, key=p.get))
        if (inside := p_values(kept)).max() > rule.remove:
            del kept[inside.argmax()]
    return [f"x{place}" for place in kept]


@given(st.integers(0, 10**6), st.integers(12, 60), st.sampled_from([Rule(), Rule(0.3, 0.3)]))
def test_stepwise_selection_equals_refitting_at_every_step(seed, items, rule):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(items, 4)) @ rng.normal(size=(4, 4))
    y = x @ rng.normal(0, 0.3, 4) + rng.normal(size=items)
    assert stepwise(sample_of(y, x), rule)[0].predictors == plain_stepwise(x, y, rule)


def test_a_stand_in_leaves_once_its_parts_have_entered():
    a, b, blur, noise = np.random.default_rng(3).normal(size=(4, 80))
    sample = sample_of(a + b + 0.2 * noise, np.column_stack([a + b + 0.6 * blur, a, b]))
    model, steps = stepwise(sample, Rule())
    assert (steps[0].predictor, steps[-1].action, steps[-1].predictor) == ("x0", "removed", "x0")
    assert sorted(model.predictors) == ["x1", "x2"]


def test_an_exact_fit_ends_the_selection():
    model, _ = stepwise(sample_of(3 + 0.5 * X[:, 1], X), Rule())
    assert (model.predictors, model.r_squared) == (["x1"], 1)


def test_a_sum_of_other_predictors_is_not_separable():
    x = np.column_stack([X[:, :2], X[:, 0] - 0.1 * X[:, 1] + 1000, X[:, 2]])
    assert separable(sample_of(X[:, 4], x)) == ["x0", "x1", "x3"]


def test_shapley_shares_of_uncorrelated_predictors_are_their_squared_correlations():
    x, y = X[:, [0, 1, 3]], listeners(np.random.default_rng(0)).mean(axis=0)
    shares = shapley_shares(sample_of(y, x), ["x0", "x1", "x2"])
    assert [*shares.values()] == pytest.approx([np.corrcoef(c, y)[0, 1] ** 2 for c in x.T])


def test_with_every_rating_present_the_noise_ceiling_is_cronbachs_alpha():
    ratings = listeners(np.random.default_rng(1), people=10)
    alpha = 10 / 9 * (1 - ratings.var(axis=1).sum() / ratings.sum(axis=0).var())
    with_others = [np.corrcoef(own, ratings.sum(axis=0) - own)[0, 1] for own in ratings]
    found = agreement(sample_of(ratings, X))
    assert found.noise_ceiling == pytest.approx(alpha, abs=1e-4)
    assert found.r_with_others == pytest.approx(np.mean(with_others))


def test_an_anova_of_two_variants_is_a_paired_t_test():
    cells = np.random.default_rng(4).normal([0, 0.5], size=(9, 1, 2))
    test = stats.ttest_rel(*cells[:, 0].T)
    ((term, effect),) = mixed_anova(cells, np.zeros(9, int)).items()
    assert (term, effect.df, effect.epsilon) == ("variant", (1, 8), pytest.approx(1))
    assert (effect.f, effect.p) == pytest.approx((test.statistic**2, test.pvalue))


def test_strong_predictors_are_selected_in_most_samples_and_idle_ones_in_few():
    ratings = listeners(np.random.default_rng(6), 200, slopes=[0, 0.5, 0, 0, 0], item_sd=0)
    ratings += X[:, 1] * 0.5 + 3 - ratings.mean(axis=0) + np.tile([0.1] * 12 + [-0.1] * 12, 4)
    shares = selection_frequency(sample_of(ratings, X[:, [0, 1, 3]]), np.arange(96) // 12, Rule())
    assert shares["x1"] == 1
    assert max(shares["x0"], shares["x2"]) < 0.3


def test_the_reconstructed_standard_errors_give_the_papers_p_values():
    def p(condition, name):
        t = PUBLISHED.equations[condition].slopes[name] / paper_standard_errors(condition)[name]
        return 2 * stats.t.sf(abs(t), 92)

    assert max(p("same_key", "pitch_distance"), p("same_key", "pitch_direction")) < 0.01
    assert p("same_key", "contour_change") == pytest.approx(0.06, abs=0.02)
    assert 0.01 < p("transposed", "tonal_stability") < 0.055
    assert p("transposed", "contour_change") < 0.001
