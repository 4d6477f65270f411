"""Many studies of one design, with a known truth, and listeners and standards that differ."""

from dataclasses import replace

import numpy as np

from experiment.analysis.rating.coding import code
from experiment.analysis.rating.designs import designs_for
from experiment.analysis.rating.hypotheses import run_tests
from experiment.analysis.simulation import simulated_responses
from experiment.design.plan import Plan
from experiment.measures.predictors import PAPER_PREDICTORS
from experiment.study_file.loading import load_study

TRUE_SLOPES = np.array([-0.12, 0.17, 0, 0, -0.13])
DIFFERING = {"listener_sd": 0.3, "standard_sd": 0.15}


class World:
    """The paper's design, with any other keys of a study."""

    def __init__(self, listeners=22, standards=8, condition="same_key", **keys):
        paper = load_study("replication").study
        if standards < 8 or "standard_sets" in keys:
            keys |= {"standards": paper.standards[:standards], "sets": (), "blocks": 1}
        self.study = type(paper).model_validate(paper.model_dump(exclude_defaults=True) | keys)
        self.ratings = simulated_responses(Plan(self.study), listeners, seed=0)
        self.coded = code(self.ratings, self.ratings.in_condition(condition), PAPER_PREDICTORS)
        self.item_sd = 0.2 if condition == "transposed" else 0.3

    def draw(self, rng, slopes=TRUE_SLOPES, *, up=False, cut=False, **spreads):
        """A new study's ratings. With `up`, listeners and standards also differ in that taste."""
        x = self.coded.x
        varying = np.column_stack([x, *[self.ratings.shifts[self.coded.pair] > 0] * up])
        rating = 3.56 + x @ slopes + self.noise(rng, varying, **spreads)
        return with_ratings(self.coded, np.clip(rating.round(), 1, 5) if cut else rating)

    def noise(self, rng, varying, listener_sd=0.0, standard_sd=0.0):
        coded, varying = self.coded, varying - varying.mean(axis=0)
        noise = rng.normal(0, 0.93, len(varying))
        noise += rng.normal(0, self.item_sd, coded.sample.items)[coded.item]
        for group, level_sd, slope_sd in (
            (coded.sample.participant, 0.35, listener_sd),
            (coded.standard, np.mean(standard_sd), standard_sd),
        ):
            slopes = rng.normal(0, slope_sd, (group.max() + 1, varying.shape[1]))
            noise += rng.normal(0, level_sd, group.max() + 1)[group]
            noise += np.sum(slopes[group] * varying, axis=1)
        return noise


def with_ratings(coded, rating):
    return replace(coded, sample=replace(coded.sample, rating=rating))


def false_findings(rng, studies, listeners=24):
    """For each family of tests, the share of studies with a finding though there is no effect."""
    groups = {
        "musicians": {"question": "music_training", "min": 6, "target": 1},
        "others": {"question": "music_training", "max": 5, "target": 3},
    }
    world = World(
        listeners, condition="all", between={"tempo": [80, 160]}, recruitment={"groups": groups}
    )
    designs, found = designs_for(world.ratings, PAPER_PREDICTORS)[0], []
    for _ in range(studies):
        # The first design's columns are the predictors, transposition, and their interactions.
        rating = world.coded.x @ TRUE_SLOPES + world.noise(rng, designs[0].varying, **DIFFERING)
        tests = run_tests([replace(d, coded=with_ratings(d.coded, rating)) for d in designs])
        found += {each.family for each in tests.tested if each.significant}
    return {
        name: found.count(name) / studies
        for name in ("transposition", "interactions", "planned", "exploratory")
    }
