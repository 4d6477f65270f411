"""Rewrites experiment/measures/unrelated.json: what each measure gives to unrelated tunes.

python -m tests.benchmarks.measures_unrelated COLLECTION

Tunes are drawn at random, and cut to their first notes. The shipped figures are for essen.zip.
"""

import json
import random
import sys
from itertools import combinations_with_replacement

import numpy as np

from experiment import Collection, Melody
from experiment.measures.table import TABLE
from experiment.measures.tunes import Tunes
from experiment.measures.unrelated import FIGURES, LENGTHS

STANDARDS, COMPARISONS = 60, 100


def openings(melodies, length):
    """A whole tune is left whole if it is about as long as the longest of LENGTHS."""
    if length == LENGTHS[-1]:
        return [melody for melody in melodies if length / 1.7 < len(melody) < length * 1.7]
    return [Melody(each.notes[:length], each.metre) for each in melodies if len(each) >= length]


def usual_range(measure, standards, comparisons):
    scores = [measure.score(standard, comparisons)[0] for standard in standards]
    return np.nanpercentile(scores, [5, 95]).round(2).tolist()


def main(path):
    collection = Collection.read(path)
    names = random.Random(1).sample(collection.names, 4 * COMPARISONS)
    melodies = [collection.melody(name) for name in names]
    figures = {name: {} for name, measure in TABLE.items() if measure.applies_to_any_pair}
    for shorter, longer in combinations_with_replacement(LENGTHS, 2):
        standards = openings(melodies[::2], shorter)[:STANDARDS]
        comparisons = Tunes.of(openings(melodies[1::2], longer)[:COMPARISONS])
        for name, ranges in figures.items():
            ranges[f"{shorter} and {longer}"] = usual_range(TABLE[name], standards, comparisons)
    lines = (f"  {json.dumps(name)}: {json.dumps(ranges)}" for name, ranges in figures.items())
    FIGURES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
