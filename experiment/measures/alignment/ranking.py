"""Search by alignment: a quick pass over every tune, the full measure on the best, a re-ranking.

Variants of a tune form chains: one may be far from the query, yet close to a good hit. So a tune
is raised towards the weaker link of its best such chain. It never passes the hit that raised it.
"""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from experiment.measures.alignment.features import (
    ACCENT,
    GAP,
    INTERVAL,
    LENGTH,
    RATIO,
    STEP,
    features_of,
    features_of_one,
)
from experiment.measures.alignment.kernel import PITCH, Scoring, Term
from experiment.measures.alignment.scoring import EXCERPT, Candidates, as_excerpt
from experiment.measures.tunes import Floats, Integers, Tunes
from experiment.music.melody import Melody

QUICK_WHOLE = Scoring(
    (Term(PITCH, 0.6, 3), Term(INTERVAL, 0.35), Term(LENGTH, 0.4, 1.5), Term(ACCENT, 0.4, 2)), GAP
)
QUICK_EXCERPT = EXCERPT._replace(terms=(Term(STEP, 1.2, 2), Term(RATIO, 0.5, 0.5)))
SHORTLIST = 256
RERANKED = 48
LINKS = 6  # hits that may raise others
PULL = 0.65  # how far
COPY = 0.98  # a hit this close to the query can add nothing to it
LONGEST = 4  # times the query; longer tunes are no variants of it, and slow to chain
THREADS = 2


def rank(query: Melody, tunes: Tunes, top: int) -> Floats:
    """A score for at least the best `top` tunes, and NaN for the rest."""
    ours, everything = features_of(Tunes.of([query])), tunes.derived(Candidates)
    longer = tunes.counts > len(query)  # only in these can it be an excerpt, however short it is
    # The alignments release the interpreter's lock. No thread outlives a query, so forks are safe.
    with ThreadPoolExecutor(THREADS) as threads:
        excerpt = threads.submit(everything.quick_excerpt, ours, QUICK_EXCERPT)
        whole = everything.whole(ours, QUICK_WHOLE, transpositions=1)
        quick = np.maximum(whole, as_excerpt(excerpt.result() * longer))
        numbers = np.argsort(-quick, kind="stable")[: max(SHORTLIST, top)]
        shortlist = Candidates(tunes, numbers)
        excerpt = threads.submit(shortlist.excerpt, ours)
        sides = threads.map(lambda side: shortlist.covered(ours, of_query=side), (True, False))
        coverage = shortlist.mutual(ours, *sides)
        alike = tunes.counts[numbers] <= LONGEST * len(query)
        coverage[alike] = _reranked(tunes, numbers[alike], coverage[alike], threads)
    scores = np.full(len(tunes), np.nan)
    scores[numbers] = np.maximum(coverage, as_excerpt(excerpt.result() * longer[numbers]))
    return scores


def _reranked(tunes: Tunes, numbers: Integers, coverage: Floats, threads: Executor) -> Floats:
    best = np.argsort(-coverage, kind="stable")[:RERANKED]
    group, chains = Candidates(tunes, numbers[best]), coverage.copy()

    def through(link: int) -> Floats:
        onwards = group.coverage(features_of_one(tunes, numbers[link]))
        return np.asarray(np.minimum(coverage[link], onwards))

    for chain in threads.map(through, best[coverage[best] < COPY][:LINKS]):
        chains[best] = np.maximum(chains[best], chain)
    return np.round(coverage + PULL * (chains - coverage), 5)
