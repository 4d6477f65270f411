"""How often the headline 95% intervals hold the true slopes, over many simulated studies.

python -m tests.benchmarks.coverage [--studies N]

Also holds `power`, the replication verdicts and the report's words on stepwise selection against
the same full simulations.
"""

import argparse
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np

from experiment.analysis.listeners import ITEM_SD, LISTENER_SD, TRIAL_SD
from experiment.analysis.power import power
from experiment.analysis.replication import replicate
from experiment.analysis.stats.bootstrap import Bootstrap
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.regression import regress, stepwise
from experiment.analysis.stats.sample import Sample
from experiment.analysis.tables.scales import Scale
from experiment.design.plan import Plan
from experiment.measures.model import PUBLISHED
from experiment.measures.predictors import PAPER_PREDICTORS, code_pair
from experiment.study_file.loading import load_study
from tests.analysis import tables

TARGET = 0.93
STUDY = load_study("replication").study
X = np.array(
    [[*code_pair(s.pair, PAPER_PREDICTORS).values()] for s in Plan(STUDY).main if not s.pair.shift]
)
SCENARIOS = {
    "22 listeners alike": {},
    "22 listeners, slope SD 0.1": {"slope_sd": 0.1},
    "22 listeners, slope SD 0.3": {"slope_sd": 0.3},
    "22 listeners, slope SD 0.3, transposed": {"slope_sd": 0.3, "condition": "transposed"},
    "8 listeners, slope SD 0.3": {"slope_sd": 0.3, "people": 8},
    "100 listeners, slope SD 0.3": {"slope_sd": 0.3, "people": 100},
    "8 listeners, 24 items, slope SD 0.1": {"slope_sd": 0.1, "people": 8, "x": X[:24]},
    "60 listeners rate a quarter, slope SD 0.3": {"slope_sd": 0.3, "people": 60, "subsets": 4},
    "22 listeners alike, cut to the scale": {"cut": True},
    "22 listeners, slope SD 0.3, cut to the scale": {"slope_sd": 0.3, "cut": True},
}


def true_slopes(condition="same_key", **_):
    return np.array([PUBLISHED.equations[condition].slopes.get(n, 0) for n in PAPER_PREDICTORS])


def study(rng, condition="same_key", people=22, slope_sd=0.0, x=X, subsets=1, cut=False):
    """Cutting ratings to 1 to 5 flattens the slopes, so that case is held to too hard a truth."""
    items = len(x)
    means = PUBLISHED.equations[condition].intercept + x @ true_slopes(condition)
    means += rng.normal(0, ITEM_SD[condition], items)
    own = rng.normal(0, slope_sd, (people, 5)) @ (x - x.mean(axis=0)).T
    ratings = rng.normal(means + own + rng.normal(0, LISTENER_SD, (people, 1)), TRIAL_SD)
    ratings = np.clip(ratings.round(), 1, 5) if cut else ratings
    who, item = np.nonzero(np.arange(people)[:, None] % subsets == rng.permutation(items) % subsets)
    return Sample(PAPER_PREDICTORS, ratings[who, item], who, item, x[item].astype(float))


def ends(intervals):
    return np.array([intervals[name] for name in PAPER_PREDICTORS]).T


def coverage(rng, studies):
    print(f"{'Coverage of the five slopes':<46}{'Headline':>9}{'Lowest':>8}{'Ordinary':>10}")
    for name, scenario in SCENARIOS.items():
        truth, held = true_slopes(**scenario), []
        for _ in range(studies):
            sample = study(rng, **scenario)
            headline = Bootstrap(sample).estimate().intervals
            ordinary = regress(sample, list(PAPER_PREDICTORS)).ordinary_intervals
            held.append(
                [(lo <= truth) & (truth <= hi) for lo, hi in map(ends, (headline, ordinary))]
            )
        ours, theirs = np.mean(held, axis=0)
        verdict = "" if ours.mean() >= TARGET else "  MISSED"
        print(f"{name:<46}{ours.mean():>9.1%}{ours.min():>8.1%}{theirs.mean():>10.1%}{verdict}")


def replications(rng, studies):
    paper = list(PUBLISHED.equations["same_key"].slopes)
    others = np.array([[item[name] for name in PAPER_PREDICTORS] for item in tables.items()])
    print("\nTrue replications that choose the paper's same-key predictors (its R² is .269):")
    for melodies, x in ("the built-in melodies", X), ("the tests' melodies", others):
        models = [stepwise(study(rng, x=x), Rule())[0] for _ in range(4 * studies)]
        same = np.mean([set(model.predictors) == set(paper) for model in models])
        print(f"  on {melodies}: {same:.0%}, mean R² {np.mean([m.r_squared for m in models]):.3f}")

    held = []
    for _ in range(studies):
        first, second = (study(rng, slope_sd=0.1).on(paper) for _ in range(2))
        as_published = regress(first, paper).coefficients
        for term, verdict in replicate(second, "same_key", Scale(1, 5, True)).items():
            margin = verdict.prediction_interval[1] - verdict.published
            held.append(abs(verdict.estimate - as_published[term]) <= margin)
    print(f"A second study falls in the first one's prediction interval: {np.mean(held):.1%}")


def chances(rng, studies):
    print(f"\n{'Chance of finding an effect':<46}{'power':>9}{'In full':>9}")
    for people, slope_sd in (22, 0.1), (60, 0.3):
        told = power(STUDY, participants=[people], melodies=[8], slope_sd=slope_sd)
        samples = (study(rng, people=people, slope_sd=slope_sd) for _ in range(studies))
        bounds = np.array([ends(Bootstrap(sample).estimate().intervals) for sample in samples])
        found = np.all(np.sign(bounds) == np.sign(true_slopes()), axis=1).mean(axis=0)
        for name, effect in told.conditions["same_key"].items():
            label, share = (
                f"{people} listeners, SD {slope_sd}: {name}",
                found[PAPER_PREDICTORS.index(name)],
            )
            print(f"{label:<46}{effect.power[0][0]:>9.0%}{share:>9.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=600)
    studies, rng = parser.parse_args().studies, np.random.default_rng(1)
    for part in (coverage, replications, chances):
        part(rng, studies)


if __name__ == "__main__":
    main()
