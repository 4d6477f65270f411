"""The variants of a standard: which notes move, and by how many scale steps."""

from collections import Counter
from itertools import combinations, product
from math import comb
from random import Random
from typing import NamedTuple

from experiment.design.entries import Standard
from experiment.design.sampling import pick, shuffled
from experiment.design.study import Study
from experiment.music.key import Key
from experiment.music.melody import Melody

CANDIDATES = 8  # looked at for each variant of a sample


class Change(NamedTuple):
    position: int  # from 1
    step: int


Variant = tuple[Change, ...]


def variant_name(variant: Variant) -> str:
    return "_".join(f"note{at}_{'up' if step > 0 else 'down'}{abs(step)}" for at, step in variant)


def moved(pitch: int, step: int, key: Key) -> int:
    start = key.step_of(pitch)
    assert start is not None, "the loader refuses a note to change that is outside the scale"
    return key.pitch_at(start + step)


def varied(melody: Melody, variant: Variant, key: Key) -> Melody:
    pitches = list(melody.pitches)
    for position, step in variant:
        pitches[position - 1] = moved(pitches[position - 1], step, key)
    return melody.with_pitches(pitches)


def positions_of(study: Study, standard: Standard) -> tuple[int, ...]:
    return standard.positions or study.positions


def variant_counts(study: Study, standard: Standard) -> dict[int, int]:
    """How many variants there are for each number of changed notes, without making any."""
    places = len(positions_of(study, standard))
    counts = {size: _possible(places, len(study.steps), size) for size in study.changes}
    if study.variants is not None:
        left = study.variants
        for done, size in enumerate(sorted(counts, key=counts.__getitem__)):
            counts[size] = min(counts[size], left // (len(counts) - done))
            left -= counts[size]
    return counts


def variants_of(study: Study, standard: Standard, number: int) -> list[Variant]:
    """All of them, or a sample that is the same whenever this study is loaded."""
    positions, rng = positions_of(study, standard), Random(number)
    return [
        variant
        for size, count in variant_counts(study, standard).items()
        for variant in sorted(_sample(positions, study.steps, size, count, rng))
    ]


def _possible(places: int, steps: int, size: int) -> int:
    return comb(places, size) * int(steps**size)


def _sample(
    positions: tuple[int, ...], steps: tuple[int, ...], size: int, count: int, rng: Random
) -> list[Variant]:
    """Of a few random candidates at a time, takes the one whose notes and steps are least used."""
    possible = _possible(len(positions), len(steps), size)
    if possible <= 2 * CANDIDATES * count:
        everything = (
            tuple(map(Change, places, moves))
            for places in combinations(positions, size)
            for moves in product(steps, repeat=size)
        )
        pool = shuffled(everything, rng)
    else:
        drawn: dict[Variant, None] = {}
        while len(drawn) < CANDIDATES * count:
            free = list(positions)
            places = sorted(free.pop(int(rng.random() * len(free))) for _ in range(size))
            drawn[tuple(Change(place, pick(steps, rng)) for place in places)] = None
        pool = list(drawn)

    used_places: Counter[int] = Counter()
    used_steps: Counter[int] = Counter()
    chosen = []
    for turn in range(count):
        best = min(
            pool[turn::count],
            key=lambda variant: sum(used_places[at] + used_steps[step] for at, step in variant),
        )
        used_places.update(change.position for change in best)
        used_steps.update(change.step for change in best)
        chosen.append(best)
    return chosen
