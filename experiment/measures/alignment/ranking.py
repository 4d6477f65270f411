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
    NEXT_RATIO,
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
STOCK = 0.04  # how much more a tune's differences count, for each unit of commonness
FEWEST_FOR_STOCK = 1000  # tunes; a smaller collection does not show which figures are common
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
        coverage = _against_stock(shortlist.mutual(ours, *sides), tunes, numbers)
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
        onwards = _against_stock(onwards, tunes, numbers[best])
        return np.asarray(np.minimum(coverage[link], onwards))

    for chain in threads.map(through, best[coverage[best] < COPY][:LINKS]):
        chains[best] = np.maximum(chains[best], chain)
    return np.round(coverage + PULL * (chains - coverage), 5)


def _against_stock(coverage: Floats, tunes: Tunes, numbers: Integers) -> Floats:
    """Lowers tunes that are made of stock figures, as they resemble every query a little."""
    if len(tunes) < FEWEST_FOR_STOCK:
        return coverage
    weights = 1 + STOCK * tunes.derived(_commonness)[numbers]
    return np.round(np.maximum(1 - (1 - coverage) * weights, 0), 5)


def _commonness(tunes: Tunes) -> Floats:
    """The mean log frequency of each tune's figures in the collection, less the mean of all.

    A figure is the intervals into and out of a note, with the ratio of its length to the next.
    """
    intervals = tunes.intervals().clip(-15, 15) + 15
    ratios = np.round(2 * tunes.derived(features_of).whole[:, NEXT_RATIO]).clip(-15, 15) + 15
    figures = (32 * intervals + np.append(intervals[1:], 15)) * 32 + ratios.astype(int)
    commonness = np.add.reduceat(np.log(np.bincount(figures)[figures]), tunes.starts[:-1])
    commonness /= tunes.counts
    return np.asarray(commonness - commonness.mean())
