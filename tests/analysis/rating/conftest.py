from itertools import combinations
from random import Random

import pytest

NOTES = ["C4", "D4", "E4", "F4", "G4", "A4", "B4", "C5"]


@pytest.fixture
def free_pairs(table):
    """Every pair of seven melodies, each a step further from the first, rated by that distance."""
    rng, melodies = (
        Random(1),
        [[NOTES[n % 8] + ":1/2" for n in (0, 2, 1, 4, 3, 5, 7, 6, 4, 2, 1, 0)]],
    )
    for place in range(6):
        melodies.append(list(melodies[-1]))
        melodies[-1][2 * place : 2 * place + 2] = [rng.choice(NOTES) + n for n in (":3/4", ":1/4")]
        melodies[-1].append(rng.choice(NOTES) + ":1")
    return table(
        [
            {
                "participant": who,
                "standard": " ".join(melodies[a]),
                "comparison": " ".join(melodies[b]),
            }
            | {"rating": min(max(round(rng.gauss(5.5 - 0.7 * (b - a), 0.6)), 1), 5)}
            for who in "ABCDE"
            for a, b in combinations(range(7), 2)
        ]
    )
