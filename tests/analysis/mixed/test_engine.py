"""The engine gives R's figures, and says so plainly when there is no sound result."""

import json
from pathlib import Path

import numpy as np
import pytest

from experiment.analysis.mixed_models import mixed
from experiment.analysis.stats.mixed import Grouping, fit_mixed_model, optimise, sparse
from experiment.analysis.stats.mixed.random_effects import RandomEffects
from experiment.analysis.stats.sample import Unavailable
from tests.analysis.mixed import designs

R_RESULTS = json.loads((Path(__file__).with_name("data") / "r_results.json").read_text("utf-8"))
WHO, ITEM = np.repeat(np.arange(12), 20), np.tile(np.arange(20), 12)
CROSSED = [Grouping("participant", WHO), Grouping("item", ITEM)]


@pytest.mark.parametrize("name", designs.CASES)
def test_every_figure_equals_rs(name, table):
    design, family, formula = designs.CASES[name]
    found = mixed(table(designs.simulate(**design)), formula, family=family)
    assert designs.unlike_r(found.to_dict(), R_RESULTS[name]) == {}


@pytest.mark.parametrize("seed", range(12))
def test_elimination_equals_dense_algebra_for_any_design(seed, monkeypatch):
    rng, rows = np.random.default_rng(seed), 150
    monkeypatch.setattr(sparse, "SMALL", 10 * (seed % 3) ** 4)
    monkeypatch.setattr(sparse, "FEW_NEIGHBOURS", 4 + seed)
    who = rng.integers(15, size=rows)
    own = who // rng.integers(1, 4) * 9 + rng.integers(9, size=rows)
    groupings = [
        Grouping("a", who, {"intercept": 1, "x": rng.normal(size=rows)}),
        Grouping("b", own if seed % 2 else rng.integers(40, size=rows)),
        Grouping("c", rng.integers(4, size=rows)),
    ][: 1 + min(seed, 2)]
    random, weights = RandomEffects(groupings, rows), rng.uniform(0.1, 2, rows)
    scales = rng.uniform(0.2, 2, len(random.names))
    z = random.matrix.toarray() * scales[random.term]
    dense = np.eye(z.shape[1]) + z.T @ (weights[:, None] * z)
    precision = random.at(scales).factorise(random.cross_products(weights))
    assert precision.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    assert precision.solve(z.T) == pytest.approx(np.linalg.solve(dense, z.T))
    leverage = np.diag(z @ np.linalg.solve(dense, z.T))
    assert precision.slopes(in_weights=True)[1] == pytest.approx(leverage)


def test_a_balanced_design_gives_the_textbook_anova():
    rng = np.random.default_rng(1)
    group = WHO % 3
    y = rng.normal(size=12)[WHO] + 0.8 * (group == 1) + rng.normal(size=len(WHO))
    found = fit_mixed_model(y, {"intercept": 1, "b": group == 1, "c": group == 2}, CROSSED[:1])
    means = y.reshape(4, 3, 20).mean(axis=2)
    f = 4 * means.mean(axis=0).var(ddof=1) / means.var(axis=0, ddof=1).mean()
    assert found.joint_test(["b", "c"])[:3] == pytest.approx((f, 2, 9), rel=1e-3)
    assert found.contrast({"b": 1, "c": -1}).estimate == pytest.approx(
        means.mean(axis=0) @ [0, 1, -1]
    )


def test_units_and_origins_change_no_test():
    rng = np.random.default_rng(2)
    x = rng.normal(size=20)[ITEM]
    y = rng.normal(size=12)[WHO] + 0.3 * x + rng.normal(size=len(x))
    for family, response in (("linear", 1e6 + 1e3 * y), ("ordinal", y.round())):
        fits = [
            fit_mixed_model(response, {"intercept": 1, "x": values}, CROSSED, family)
            for values in (x, 2020 + x / 100)
        ]
        assert fits[0].p_values["x"] == pytest.approx(fits[1].p_values["x"], rel=1e-3)


def test_a_variance_of_zero_is_named():
    y = np.random.default_rng(3).normal(size=(12, 20))
    found = fit_mixed_model((y - y.mean(axis=0)).ravel() + WHO, {"intercept": 1}, CROSSED)
    assert found.sd["item"] == 0
    assert "variance of item is estimated as zero" in found.warnings[0]


NOISE = np.random.default_rng(4).normal(size=len(WHO))


@pytest.mark.parametrize(
    ("y", "x", "family", "message"),
    [
        (NOISE > 0, NOISE, "binomial", "separation: .*x"),
        ((NOISE > 0) | (ITEM < 5), ITEM < 5, "binomial", "separation: x can"),
        (np.where(ITEM < 5, 9, NOISE.round()), ITEM < 5, "ordinal", "separation: x can"),
        (WHO % 2, NOISE, "binomial", "separation: participant"),
        (WHO + ITEM**2, NOISE, "linear", "no trial noise"),
        (2 * NOISE, NOISE, "linear", "no trial noise"),
        (NOISE, 3, "linear", "x is constant"),
        (0 * NOISE, NOISE, "ordinal", "Every response is the same"),
        (ITEM, NOISE, "binomial", "20 values, too many"),
    ],
)
def test_there_is_no_result_where_none_is_sound(y, x, family, message):
    with pytest.raises(Unavailable, match=message):
        fit_mixed_model(y, {"intercept": 1, "x": x}, CROSSED, family)


def test_a_search_that_stops_short_is_no_result(monkeypatch):
    monkeypatch.setattr(optimise, "_MOST_STEPS", 0)
    with pytest.raises(Unavailable, match="did not converge"):
        fit_mixed_model(NOISE + WHO, {"intercept": 1}, CROSSED)


def test_small_sample_tests_count_the_levels():
    y = np.random.default_rng(5).normal(size=12)[WHO] + NOISE
    fixed = {"intercept": 1, "group": WHO % 2}
    usual, careful = (
        fit_mixed_model(y.round(), fixed, CROSSED[:1], "ordinal", small_sample=small)
        for small in (False, True)
    )
    assert careful.df["group"] == pytest.approx(10, rel=0.1)
    ratio = careful.standard_errors["group"] / usual.standard_errors["group"]
    assert ratio == pytest.approx((12 / 10) ** 0.5, rel=0.03)
