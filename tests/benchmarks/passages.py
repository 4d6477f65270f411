"""How often a passage of one real tune is found after it has been planted in another.

python -m tests.benchmarks.passages COLLECTION [SEED]

The passage has 12 notes, one of them changed, and is planted in another key and tempo.
"""

import random
import sys

import numpy as np

from experiment import Collection, Melody, Note, compare
from experiment.measures.comparing import passages

NOTES, TRIALS = 12, 1000


def planted(rng, source, host):
    """The host with the passage put into it, and the passage's notes there."""
    start, place = rng.randrange(len(source) - NOTES + 1), rng.randrange(len(host) + 1)
    shift, tempo = rng.randint(-6, 6), rng.choice([0.5, 1, 2])
    passage = [
        (p + shift, d * tempo, t * tempo) for p, d, t in spaced(source)[start : start + NOTES]
    ]
    changed = rng.randrange(NOTES)
    pitch, *timing = passage[changed]
    passage[changed] = (pitch + rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]), *timing)
    notes, time = [], 0
    for pitch, duration, until_next in spaced(host)[:place] + passage + spaced(host)[place:]:
        notes.append(Note(pitch, time, duration))
        time += until_next
    return Melody(notes), range(place, place + NOTES)


def spaced(melody):
    """Each note's pitch, its duration, and the time until the next."""
    following = [*(note.onset for note in melody.notes[1:]), melody.end]
    return [(p, d, end - t) for (p, t, d), end in zip(melody.notes, following, strict=True)]


def main(path, seed=1):
    collection, rng = Collection.read(path), random.Random(int(seed))
    tunes = [collection.melody(name) for name in collection.names]
    tunes = [tune for tune in tunes if len(tune) > NOTES]
    pairs = [rng.sample(tunes, 2) for _ in range(TRIALS)]
    chance = np.percentile([compare(*pair, measure="passage").similarity for pair in pairs], 95)
    above, located = [], []
    for source, host in pairs:
        borrower, notes = planted(rng, source, host)
        best = next(iter(passages(source, borrower)), None)
        above.append(bool(best) and best.score > chance)
        located.append(bool(best) and len(set(best.comparison) & set(notes)) >= 0.75 * NOTES)
    print(f"95% of unrelated pairs score up to {chance:.1f}. Of {TRIALS:,} planted passages:")
    print(f"{np.mean(above):.1%} score above that")
    print(f"{np.mean(located):.1%} are located: the best passage has 9 or more of the 12 notes")
    print(f"{np.mean(np.logical_and(above, located)):.1%} are both")


if __name__ == "__main__":
    main(*sys.argv[1:])
