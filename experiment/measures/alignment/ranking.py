"""Search by alignment: a quick pass over every tune, the full measure on the best, a re-ranking.

Variants of a tune form chains: one may be far from the query, yet close to a good hit. So a tune
is raised towards the weaker link of its best such chain. It never passes the hit that raised it.
"""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from experiment.measures.alignment.features import (
    ACCENT,
    INTERVAL,
    LENGTH,
    RATIO,
    STEP,
    features_of,
)
from experiment.measures.alignment.kernel import PITCH, Scoring, Term
from experiment.measures.alignment.scoring import EXCERPT, GAP, WHOLE, Candidates, combined
from experiment.measures.tunes import Floats, Integers, Tunes
from experiment.music.melody import Melody

QUICK_WHOLE = Scoring(
    (Term(PITCH, 0.6, 3), Term(INTERVAL, 0.35), Term(LENGTH, 0.4, 1.5), Term(ACCENT, 0.4, 2)), GAP
)
QUICK_EXCERPT = EXCERPT._replace(terms=(Term(STEP, 1.2, 2), Term(RATIO, 0.5, 0.5)))
SHORTLIST = 256
RERANKED = 128
LINKS = 4  # hits that may raise others
PULL = 0.6  # how far
COPY = 0.98  # a hit this close to the query can add nothing to it
LONGEST = 4  # times the query; longer tunes are no variants of it, and slow to chain
THREADS = 2


def rank(query: Melody, tunes: Tunes, top: int) -> Floats:
    """A score for at least the best `top` tunes, and NaN for the rest."""
    ours, everything = features_of(Tunes.of([query])), tunes.derived(_everything)
    long_enough = [b for b in everything.excerpt_blocks if b.counts[0] >= len(query)]
    # The alignments release the interpreter's lock. No thread outlives a query, so forks are safe.
    with ThreadPoolExecutor(THREADS) as threads:
        excerpt = threads.submit(everything.excerpt, ours, QUICK_EXCERPT, long_enough)
        quick = combined(everything.whole(ours, QUICK_WHOLE), excerpt.result())
        numbers = np.argsort(-quick, kind="stable")[: max(SHORTLIST, top)]
        shortlist = Candidates(tunes, numbers)
        excerpt = threads.submit(shortlist.excerpt, ours, EXCERPT)
        whole = shortlist.whole(ours, WHOLE)
        alike = tunes.counts[numbers] <= LONGEST * len(query)
        whole[alike] = _reranked(tunes, numbers[alike], whole[alike], threads)
    scores = np.full(len(tunes), np.nan)
    scores[numbers] = combined(whole, excerpt.result())
    return scores


def _reranked(tunes: Tunes, numbers: Integers, whole: Floats, threads: Executor) -> Floats:
    best = np.argsort(-whole, kind="stable")[:RERANKED]
    group, chains = Candidates(tunes, numbers[best], transpositions=2), whole.copy()

    def through(link: int) -> Floats:
        onwards = group.whole(features_of(tunes.take(numbers[[link]])), WHOLE)
        return np.asarray(np.minimum(whole[link], onwards))

    for chain in threads.map(through, best[whole[best] < COPY][:LINKS]):
        chains[best] = np.maximum(chains[best], chain)
    return np.round(whole + PULL * (chains - whole), 5)


def _everything(tunes: Tunes) -> Candidates:
    return Candidates(tunes, transpositions=1)
