"""Whether `fit`'s intervals, tests and verdicts keep their promises, over many simulated studies.

python -m tests.benchmarks.coverage [--studies N]

Also holds `power` against the same full simulations.
"""

import argparse
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from experiment.analysis.power import power
from experiment.analysis.rating.conditions import fit_condition, up_and_down
from experiment.analysis.rating.replication import verdicts
from experiment.analysis.stats.correlation import correlations
from experiment.analysis.stats.least_squares import Rule
from experiment.measures.model import PUBLISHED
from experiment.measures.predictors import PAPER_PREDICTORS
from tests.analysis.worlds import DIFFERING, TRUE_SLOPES, World, false_findings

TARGET = 0.93
BY_STANDARD = np.array([0, 0.15, 0, 0.3, 0])  # for direction and salience
# Each has the design's keys, and then how listeners and standards differ.
SCENARIOS = {
    "22 listeners alike": ({}, {}),
    "22 listeners, slope SD 0.1": ({}, {"listener_sd": 0.1}),
    "22 listeners, slope SD 0.3": ({}, {"listener_sd": 0.3}),
    "standards differ in direction and salience": ({}, {"standard_sd": BY_STANDARD}),
    "listeners (0.3) and standards (0.15) differ": ({}, DIFFERING),
    "the same, transposed": ({"condition": "transposed"}, DIFFERING),
    "the same, rounded and cut to the scale": ({}, DIFFERING | {"cut": True}),
    "the same, 8 listeners": ({"listeners": 8}, DIFFERING),
    "the same, 100 listeners": ({"listeners": 100}, DIFFERING),
    "the same, 4 standards": ({"standards": 4}, DIFFERING),
    "the same, 60 listeners rate a quarter": ({"listeners": 60, "subsets": 4}, DIFFERING),
    "the same, 2 groups with 4 standards each": ({"listeners": 40, "standard_sets": 2}, DIFFERING),
    "8 listeners, 2 standards (about those two)": (
        {"listeners": 8, "standards": 2},
        {"listener_sd": 0.1},
    ),
}


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def line(name, *shares, met=True):
    print(f"{name:<52}{''.join(f'{share:>9.1%}' for share in shares)}{'' if met else '  MISSED'}")


def slopes(rng, studies):
    print(f"{'Coverage of the five slopes':<52}{'Mean':>9}{'Lowest':>9}")
    for name, (design, spreads) in SCENARIOS.items():
        world = World(**design)
        # Cutting ratings off flattens slopes, so that case has none.
        truth = np.zeros(5) if spreads.get("cut") else TRUE_SLOPES
        found = (
            world.draw(rng, truth, **spreads).intervals().estimates[1:] for _ in range(studies)
        )
        held = np.mean([[*map(holds, (e.interval for e in each), truth)] for each in found], axis=0)
        line(name, held.mean(), held.min(), met=held.mean() >= TARGET)


def other_intervals(rng, studies):
    print("\nCoverage of the other intervals")
    world = World(condition="transposed")
    for name, spreads in (
        ("listeners", {"listener_sd": 0.3}),
        ("listeners and standards", DIFFERING),
    ):
        found = (up_and_down(world.draw(rng, up=True, **spreads)) for _ in range(2 * studies))
        held = np.mean([holds(each.interval, 0) for each in found])
        line(f"up against down, {name} differ", held, met=held >= TARGET)
    world = World()
    for name, truth in ("no relation", np.zeros(5)), ("a strong relation", 3 * TRUE_SLOPES):
        drawn = (
            world.draw(rng, truth, **DIFFERING).on(PAPER_PREDICTORS[:2]) for _ in range(studies)
        )
        found = [correlations(each.sample, each.clusters) for each in drawn]
        for what, estimates in (
            ("r", [of_r["pitch_direction"] for of_r, _ in found]),
            ("a difference in r", [next(iter(differences.values())) for _, differences in found]),
        ):
            usual = np.mean([each.estimate for each in estimates])
            held = np.mean([holds(each.interval, usual) for each in estimates])
            line(f"{what}, {name}", held, met=held >= TARGET)


def checks(rng, studies):
    """These take a hundred times as long as the jackknife, so they get fewer studies."""
    world, held = World(), []
    for _ in range(studies // 10):
        found = fit_condition(world.draw(rng, np.zeros(5), cut=True, **DIFFERING), "all", Rule())
        models = found.random_slopes_model, found.ordinal_model
        held += [[holds(m.intervals[name], 0) for m in models] for name in PAPER_PREDICTORS]
    for name, share in zip(("linear", "ordinal"), np.mean(held, axis=0), strict=True):
        line(f"the {name} check, {len(held)} intervals", share)


def families(rng, studies):
    print("\nStudies with any false finding in a family of tests (at most 5%, give or take chance)")
    for family, share in false_findings(rng, studies).items():
        line(family, share, met=share <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / studies))


def replications(rng, studies):
    print(f"\n{'Verdicts':<52}{'Replic.':>9}{'Contrad.':>9}")
    world, paper = World(), list(PUBLISHED.equations["same_key"].slopes)
    for name, truth, spreads in (
        ("no effect", np.zeros(5), {}),
        ("no effect, all differ", np.zeros(5), DIFFERING),
        ("the published effect", TRUE_SLOPES, {"listener_sd": 0.1}),
    ):
        found = [
            verdicts(world.draw(rng, truth, **spreads).on(paper), "same_key")
            for _ in range(studies)
        ]
        for term in paper:
            said = [each[term].verdict for each in found]
            shares = [said.count(verdict) / studies for verdict in ("replicated", "contradicted")]
            line(f"{name}: {term}", *shares, met=shares[int(truth.any())] <= 0.05)


def chances(rng, studies):
    print(f"\n{'Chance of finding an effect':<52}{'power':>9}{'In full':>9}")
    for listeners, slope_sd in (22, 0.1), (60, 0.3):
        world = World(listeners=listeners)
        told = power(world.study, participants=[listeners], melodies=[8], slope_sd=slope_sd)
        spreads = {"listener_sd": slope_sd, "standard_sd": slope_sd / 2}
        drawn = (world.draw(rng, TRUE_SLOPES, **spreads).intervals() for _ in range(studies))
        signs = np.array([[each.sign for each in found.estimates[1:]] for found in drawn])
        shares = dict(
            zip(PAPER_PREDICTORS, np.mean(signs == np.sign(TRUE_SLOPES), axis=0), strict=True)
        )
        for name, effect in told.conditions["same_key"].items():
            line(f"{listeners} listeners, SD {slope_sd}: {name}", effect.power[0][0], shares[name])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500)
    studies, rng = parser.parse_args().studies, np.random.default_rng(1)
    for part in (slopes, other_intervals, checks, families, replications, chances):
        part(rng, studies)


if __name__ == "__main__":
    main()
