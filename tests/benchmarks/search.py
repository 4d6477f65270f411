"""Time and memory of search, on the given tunes and on a collection ten times as large.

python -m tests.benchmarks.search TUNES_FOLDER
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

from experiment import Collection
from experiment.measures.table import RECOMMENDED, TABLE
from tests.benchmarks.search_data import rows

MEASURES = {name: 8 for name, measure in TABLE.items() if measure.applies_to_any_pair}
MEASURES[RECOMMENDED] = 163  # queries for each
GROWTH = 10


def process(label, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "experiment", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, command
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{label:<52}{time.perf_counter() - start:6.2f} s  ({cpu:.2f} CPU s, {megabytes:.0f} MB)")


def queries(label, collection, melodies):
    for measure, count in MEASURES.items():
        chosen = melodies[: count if len(collection) < 10_000 else count // 4]
        collection.search(chosen[0], measure=measure)
        start, cpu = time.perf_counter(), time.process_time()
        for melody in chosen:
            collection.search(melody, measure=measure)
        wall, cpu = time.perf_counter() - start, time.process_time() - cpu
        each = 1000 / len(chosen)
        print(
            f"{f'{label}: a query by {measure}':<52}{wall * each:6.1f} ms ({cpu * each:.1f} CPU ms)"
        )


def main(tunes, scratch):
    archives = [tunes / "dutch.zip", tunes / "essen.zip"]
    with ZipFile(scratch / "large.zip", "w", ZIP_DEFLATED) as large:
        for path in archives:
            with ZipFile(path) as archive:
                archive.extractall(scratch / "folder")
                for name in archive.namelist():
                    for copy in range(GROWTH):
                        large.writestr(f"{copy}/{name}", archive.read(name))
    names = [row["file"] for row in rows(tunes / "dutch-families.csv")]
    random.Random(1).shuffle(names)
    query = scratch / "folder" / names[0]
    sources = {
        "6,065 in zips": archives,
        "6,065 in a folder": [scratch / "folder"],
        "60,650 in a zip": [scratch / "large.zip"],
    }
    for number, (label, paths) in enumerate(sources.items()):
        search = ["search", query, *(word for path in paths for word in ("--in", path))]
        process(f"{label}: first search{'' if number else ', compiling too'}", *search)
        process(f"{label}: repeated search", *search)
    process("compare, compiling too", "compare", query, query)
    process("compare", "compare", query, query)
    process("notes", "notes", query)
    # Last, as a child's peak memory includes its parent's.
    small = Collection.read(*archives)
    melodies = [small.melody(name) for name in names]
    print(f"Queries are Dutch songs, of {fmean(map(len, melodies)):.0f} notes on average.")
    queries("6,065", small, melodies)
    queries("60,650", Collection.read(scratch / "large.zip"), melodies)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        caches = {"MELODYLAB_CACHE": f"{folder}/cache", "NUMBA_CACHE_DIR": f"{folder}/numba"}
        with patch.dict(os.environ, caches):
            main(Path(sys.argv[1]), Path(folder))
