"""Simulated choices. Every size here is our own guess, and no factor or label has an effect.

Listeners find two melodies alike by the share of their steps that match, half by contour and half
by interval and rhythm. Each pair has a quirk, and listeners differ in how keenly they choose.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from math import exp
from statistics import fmean

from experiment.analysis.listeners import Listener
from experiment.music.formats.note_names import parse_melody

PAIR_SD = 0.3  # probits
_RANGE = 4.0  # probits between identical melodies and ones with nothing in common
_KEENNESS_SD = 0.2  # of its logarithm


def likeness(listener: Listener, first: str, second: str) -> float:
    """How alike two melodies seem to this listener: 0 if they are identical, and else below."""
    first, second = sorted((first, second))
    felt = _RANGE * (_match(first, second) - 1) * exp(_KEENNESS_SD * listener.trait("keenness"))
    return felt + PAIR_SD * listener.shared(f"{first} / {second}")


def most_alike(listener: Listener, pairs: Sequence[tuple[str, str]]) -> int:
    """The place of the pair that seems most alike, through noise whose differences have SD 1."""
    heard = [likeness(listener, *pair) + listener.rng.gauss(0, 0.5**0.5) for pair in pairs]
    return heard.index(max(heard))


@lru_cache(maxsize=2**14)
def _match(first: str, second: str) -> float:
    both = zip(_steps(first), _steps(second), strict=True)
    return fmean(SequenceMatcher(None, a, b, autojunk=False).ratio() for a, b in both)


@lru_cache(maxsize=2**12)
def _steps(text: str) -> tuple[list[object], list[object]]:
    """A melody's contour, and its intervals with their lengths."""
    steps = list(pairwise(parse_melody(text).notes))
    return (
        [(after.pitch > before.pitch) - (after.pitch < before.pitch) for before, after in steps],
        [(after.pitch - before.pitch, after.onset - before.onset) for before, after in steps],
    )
