"""Every measure on every data set that it is given, with 95% intervals, as a Markdown table.

python -m tests.benchmarks.measures FOLDER... [--measure MEASURE]... [--queries N]

A folder holds rated pairs, or tunes with families and excerpts, as docs/measures.md describes.
Intervals come from resampling whole families, or whole standards. A dagger marks a measure that was
tuned on the data. By default 25 queries of each set are searched; `--queries 0` searches all.
"""

import argparse
import random
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from experiment import Collection, OutOfRange, compare, load_melody
from experiment.measures.table import TABLE
from tests.benchmarks.search_data import Families, rows

TUNED_ON = {
    "alignment": {"dutch", "essen", "fragments", "heard-as-midi", "heard-as-sung", "human-ratings"},
    "opti3": {"human-ratings"},  # its authors fitted it to the experiments that these come from
}
RESAMPLES = 1000


def with_interval(statistic, values, groups):
    """`statistic` of the rows of `values`, and its interval over resampled groups."""
    values, labels = np.array(values), np.array(groups)
    if len(set(groups)) < 5:  # too few to resample, so the interval is about these groups alone
        labels = np.arange(len(values))
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    draws = np.random.default_rng(1).integers(len(members), size=(RESAMPLES, len(members)))
    again = [statistic(values[np.concatenate([members[n] for n in draw])]) for draw in draws]
    low, high = np.nanpercentile(again, [2.5, 97.5])
    return f"{statistic(values):.3f} ({low:.2f} to {high:.2f})"


def correlation(values):
    return np.corrcoef(values.T)[0, 1]


def agreement(pairs, measure):
    """Pearson's r with the mean ratings, on the pairs that the measure applies to."""
    values, standards = [], []
    for standard, comparison, rating in pairs:
        with suppress(OutOfRange):
            values.append((compare(standard, comparison, measure=measure).similarity, rating))
            standards.append(str(np.diff(standard.pitches)))
    cell = with_interval(correlation, values, standards)
    return cell if len(values) == len(pairs) else f"{cell}, {len(values)} pairs"


def mean_precision(collection, families, queries, measure):
    def precision(query):
        hits = collection.search(collection.melody(query), measure=measure, top=11)
        return families.precision(query, [hit.name for hit in hits])

    return with_interval(np.mean, [*map(precision, queries)], [families.of[q] for q in queries])


def found_first(collection, excerpts, measure):
    """The share of excerpts whose source ranks first, with ties drawn by lot."""
    shares = []
    for melody, source in excerpts:
        hits = collection.search(melody, measure=measure, top=100)
        tied = [hit.name for hit in hits if hit.score == hits[0].score]
        shares.append((source in tied) / len(tied))
    return with_interval(np.mean, shares, range(len(shares)))


def rated_pairs(folder):
    return [
        (
            *(load_melody(row[role], folder) for role in ("standard", "comparison")),
            float(row["rating"]),
        )
        for row in rows(folder / "pairs.csv")
    ]


def data_sets(folder, most):
    """Each set's name, the name of its figure, and a function from a measure to a cell."""

    def some(queries):
        return random.Random(1).sample(queries, most) if 0 < most < len(queries) else queries

    if (folder / "pairs.csv").exists():
        yield folder.name, "r", partial(agreement, rated_pairs(folder))
    labels = {
        p.name.removesuffix("-families.csv"): p for p in sorted(folder.glob("*-families.csv"))
    }
    if not labels:
        return
    tunes = Collection.read(*(folder / f"{name}.zip" for name in labels))
    for name, path in labels.items():
        families = Families.read(path)
        yield name, "MAP@10", partial(mean_precision, tunes, families, some(families.queries))
    if (folder / "fragments.csv").exists():
        cut, sources = Collection.read(folder / "fragments.zip"), rows(folder / "fragments.csv")
        excerpts = [(cut.melody(row["file"]), row["source"]) for row in some(sources)]
        yield "fragments", "first", partial(found_first, tunes, excerpts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--measure", action="append")
    parser.add_argument("--queries", type=int, default=25)
    options = parser.parse_args()
    sets = [each for folder in options.folders for each in data_sets(folder, options.queries)]
    print("| Measure |", " | ".join(f"{name}, {figure}" for name, figure, _ in sets), "|")
    print("|---" * (len(sets) + 1) + "|")
    for measure in options.measure or [n for n, m in TABLE.items() if m.applies_to_any_pair]:
        tuned = TUNED_ON.get(measure, ())
        cells = (cell(measure) + " †" * (name in tuned) for name, _, cell in sets)
        print(f"| `{measure}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
