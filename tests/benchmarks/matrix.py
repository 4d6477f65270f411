"""The speed of a matrix, against a loop of `compare` and against melsim.

python -m tests.benchmarks.matrix COLLECTION [--melsim RSCRIPT]

RSCRIPT is an Rscript that has melsim 0.12.1, with the call to `browser()` taken out of
`optim_transposer_ih`. Times are for tunes that have been read, with the code already compiled.
"""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from itertools import combinations
from pathlib import Path

from experiment import Collection, compare

SIZES = (100, 2000)
LOOPED, IN_MELSIM = 30, 20  # tunes
MELSIM = """
suppressMessages(library(melsim))
notes <- read.csv(commandArgs(TRUE)[1])
tune <- function(n) melody_factory$new(tibble::as_tibble(n[-1]), name = paste0("t", n$tune[1]))
tunes <- unname(lapply(split(notes, notes$tune), tune))
took <- system.time(melsim(tunes, sim_measures = "opti3", verbose = FALSE, with_progress = FALSE))
cat(took[["elapsed"]])
"""


def pairs_of(count):
    return count * (count - 1) // 2


def timed(work):
    start, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - start, time.process_time() - cpu


def melsim_seconds(rscript, melodies):
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "notes.csv"), Path(folder, "opti3.R")
        with table.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["tune", "onset", "pitch", "duration", "bar"])
            for tune, melody in enumerate(melodies):
                for place, (pitch, onset, duration) in enumerate(melody.notes):
                    writer.writerow([tune, onset / 2, pitch, duration / 2, melody.bar_of(place)])
        script.write_text(MELSIM)
        return float(subprocess.check_output([rscript, script, table], text=True).split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection")
    parser.add_argument("--melsim", metavar="RSCRIPT")
    options = parser.parse_args()
    collection = Collection.read(options.collection)
    names = random.Random(1).sample(collection.names, min(max(SIZES), len(collection)))
    melodies = [collection.melody(name) for name in names]
    compare(*melodies[:2])
    loop, _ = timed(lambda: [compare(*pair) for pair in combinations(melodies[:LOOPED], 2)])
    peers = {"alignment": ("a loop of compare", loop / pairs_of(LOOPED)), "opti3": None}
    if options.melsim:
        seconds = melsim_seconds(options.melsim, melodies[:IN_MELSIM])
        peers["opti3"] = "melsim", seconds / pairs_of(IN_MELSIM)
    for measure, peer in peers.items():
        if peer:
            print(f"{measure} by {peer[0]}: {1000 * peer[1]:.2f} ms a pair")
        Collection.of(dict(zip(names, melodies[:3], strict=False))).matrix(measure)
        for size in SIZES:
            tunes = Collection.of(dict(zip(names, melodies[:size], strict=False)))
            wall, cpu = timed(lambda tunes=tunes, measure=measure: tunes.matrix(measure))
            each = wall / pairs_of(len(tunes))
            gain = f", {peer[1] / each:,.0f} times as fast" if peer else ""
            print(
                f"{measure}, matrix of {len(tunes):,}: {wall:.2f} s ({cpu:.2f} CPU s), "
                f"{1e6 * each:.1f} µs a pair{gain}"
            )


if __name__ == "__main__":
    main()
