"""Whether the alignment's costs carry over to tune families that they were not tuned on.

python -m tests.benchmarks.search_validation TUNES_FOLDER

The families are dealt into two halves. From equal costs, a coordinate search tunes on one half,
and the other half is then searched in full, with and without re-ranking.
"""

import sys
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from experiment import Collection
from experiment.measures.alignment import ranking
from experiment.measures.alignment.features import features_of
from experiment.measures.alignment.scoring import WHOLE, Candidates
from experiment.measures.tunes import Tunes
from tests.benchmarks.search_data import Families

START = [0.3] * len(WHOLE.terms) + [0.5]  # each term's cost, then the gap
STEPS = (2, 1.4)
SHORTLIST = 64


def scoring(costs):
    terms = (term._replace(cost=cost) for term, cost in zip(WHOLE.terms, costs, strict=False))
    return WHOLE._replace(terms=tuple(terms), gap=costs[-1])


def top_names(collection, query, top):
    return [hit.name for hit in collection.search(collection.melody(query), top=top)]


def tuned(collection, queries):
    jobs = []
    for families, query in queries:
        with patch.object(ranking, "WHOLE", scoring(START)):
            names = top_names(collection, query, SHORTLIST)
        group = Candidates(Tunes.of([collection.melody(name) for name in names]))
        ours = features_of(Tunes.of([collection.melody(query)]))
        jobs.append((families, query, np.array(names), group, ours))

    def quality(costs):
        return fmean(
            families.precision(query, names[np.argsort(-group.whole(ours, scoring(costs)))])
            for families, query, names, group, ours in jobs
        )

    best = quality(START), START
    for step in STEPS:
        for place in range(len(START)):
            for factor in step, 1 / step:
                costs = [cost * factor if n == place else cost for n, cost in enumerate(best[1])]
                best = max(best, (quality(costs), costs))
    return best[1]


def main(tunes):
    collection = Collection.read(tunes / "dutch.zip", tunes / "essen.zip")
    sets = {name: Families.read(tunes / f"{name}-families.csv") for name in ("dutch", "essen")}
    halves = [], []
    for families in sets.values():
        order = sorted(families.sizes)
        for query in families.queries:
            halves[order.index(families.of[query]) % 2].append((families, query))
    results = {}
    for training, held_out in halves, halves[::-1]:
        costs = tuned(collection, training)
        print("costs:", [round(cost, 2) for cost in costs], file=sys.stderr)
        for pull in ranking.PULL, 0:
            with patch.multiple(ranking, WHOLE=scoring(costs), PULL=pull):
                for families, query in held_out:
                    found = families.precision(query, top_names(collection, query, 11))
                    results[query, bool(pull)] = found
    for name, families in sets.items():
        reranked, plain = (fmean(results[q, on] for q in families.queries) for on in (True, False))
        print(f"{name}: held-out MAP@10 {reranked:.3f}; without re-ranking {plain:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
