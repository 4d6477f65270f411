"""Whether the costs of `alignment` carry over to melodies and families that they were not tuned on.

python -m tests.benchmarks.measures_validation TUNES_FOLDER RATINGS_FOLDER...

Tune families and rated standards are dealt into two halves. From equal costs, a coordinate search
tunes on one half, and the other half is then searched and compared in full.
"""

import sys
from functools import partial
from pathlib import Path
from statistics import correlation, fmean
from unittest.mock import patch

import numpy as np

from experiment import Collection, compare
from experiment.measures.alignment import scoring
from experiment.measures.alignment.coverage import Rules
from experiment.measures.alignment.features import features_of
from experiment.measures.tunes import Tunes
from tests.benchmarks.measures import rated_pairs
from tests.benchmarks.search_data import Families

TERMS = scoring.COVERAGE.terms
START = [0.2] * len(TERMS) + [2, 2, 0.3, 0.2]  # then a late start, a jump, and two weights
STEP = 1.5
SHORTLIST = 32


def with_costs(costs):
    *of_terms, late_start, jump, better_covered, motion = costs
    terms = tuple(term._replace(cost=cost) for term, cost in zip(TERMS, of_terms, strict=True))
    rules = Rules(terms, late_start, jump)
    return patch.multiple(scoring, COVERAGE=rules, BETTER_COVERED=better_covered, MOTION=motion)


def prepared(query, tunes):
    return partial(scoring.Candidates(Tunes.of(tunes)).coverage, features_of(Tunes.of([query])))


class Searching:
    def __init__(self, collection, path):
        self.name, self.collection, self.families = path.stem, collection, Families.read(path)
        self.cases, order = self.families.queries, sorted(self.families.sizes)
        self.halves = [order.index(self.families.of[query]) % 2 for query in self.cases]

    def found(self, query, top=11):
        return [hit.name for hit in self.collection.search(self.collection.melody(query), top=top)]

    def quick_figure(self, queries):
        """A function that ranks only each query's shortlist, by the costs then in force."""
        melody, jobs = self.collection.melody, []
        for query in queries:
            names = np.array(self.found(query, SHORTLIST))
            jobs.append((query, names, prepared(melody(query), [melody(n) for n in names])))
        precision = self.families.precision
        return lambda: fmean(precision(q, names[np.argsort(-score())]) for q, names, score in jobs)

    def outcome(self, query):
        return self.families.precision(query, self.found(query))

    def figure(self, outcomes):
        return f"MAP@10 {fmean(outcomes):.3f}"


class Rating:
    def __init__(self, folder):
        self.name, self.cases = folder.name, rated_pairs(folder)
        # A standard stays in one half, in whatever key it was heard.
        shapes = [tuple(np.diff(standard.pitches)) for standard, *_ in self.cases]
        order = {shape: number for number, shape in enumerate(sorted(set(shapes)))}
        self.halves = [order[shape] % 2 for shape in shapes]

    def quick_figure(self, pairs):
        jobs = [prepared(standard, [comparison]) for standard, comparison, _ in pairs]
        return lambda: correlation([score()[0] for score in jobs], [pair[2] for pair in pairs])

    def outcome(self, pair):
        return compare(*pair[:2]).similarity, pair[2]

    def figure(self, outcomes):
        return f"r {correlation(*zip(*outcomes, strict=True)):.3f}"


def cases_in(data, half):
    return [case for case, own in zip(data.cases, data.halves, strict=True) if own == half]


def tuned(sets, half):
    with with_costs(START):
        figures = [data.quick_figure(cases_in(data, half)) for data in sets]

    def quality(costs):
        with with_costs(costs):
            return sum(figure() for figure in figures)

    best = quality(START), START
    for place in range(len(START)):
        for factor in STEP, 1 / STEP:
            costs = [cost * factor if n == place else cost for n, cost in enumerate(best[1])]
            best = max(best, (quality(costs), costs))
    return best[1]


def main(tunes, *ratings):
    labels = sorted(tunes.glob("*-families.csv"))
    collection = Collection.read(*(str(path).replace("-families.csv", ".zip") for path in labels))
    sets = [*(Searching(collection, path) for path in labels), *map(Rating, ratings)]
    outcomes = {data: [] for data in sets}
    for half in 0, 1:
        costs = tuned(sets, half)
        print("costs:", [round(cost, 2) for cost in costs], file=sys.stderr)
        with with_costs(costs):
            for data in sets:
                outcomes[data] += map(data.outcome, cases_in(data, 1 - half))
    for data in sets:
        print(f"{data.name}: held-out {data.figure(outcomes[data])}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
