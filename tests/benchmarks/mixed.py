"""`melodylab mixed` beside R, as whole processes. Needs R with lmerTest, ordinal and jsonlite.

python -m tests.benchmarks.mixed speed [--listeners 24,240] [--slopes]
python -m tests.benchmarks.mixed growth
python -m tests.benchmarks.mixed agreement [--seed N] [--save]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.analysis import sample_tables as tables
from tests.analysis.mixed import designs

SCRIPT = Path(__file__).with_suffix(".R")
SAVED = Path(designs.__file__).with_name("data") / "r_results.json"
INTERCEPTS = f"rating ~ {' + '.join(tables.FIVE)} + (1 | participant) + (1 | item)"
SLOPES = INTERCEPTS + "".join(f" + (0 + {name} | participant)" for name in tables.FIVE)


def run(*command):
    """The JSON that a process prints, and its seconds of wall clock and of CPU."""
    start, before = time.perf_counter(), os.times()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return json.loads(printed), time.perf_counter() - start, cpu


def ours(path, family, formula):
    command = "mixed", path, formula, "--family", family, "--json"
    return run(sys.executable, "-m", "experiment", *command)


def in_r(path, family, formula, *options):
    return run("Rscript", SCRIPT, path, family, formula, *options)


def speed(path, options):
    """The paper's same-key condition, with its five predictors. `--slopes` slows clmm much."""
    for listeners in map(int, options.listeners.split(",")):
        rows = tables.simulate(listeners, options.seed, slope_sd=0.15)
        rows = [row | {"item": row["comparison"], "yes": int(row["rating"] > 3)} for row in rows]
        tables.write_rows(path, [row for row in rows if not row["transposition"]])
        for family, formula in (
            ("linear", SLOPES),
            ("binomial", INTERCEPTS.replace("rating", "yes")),
            ("ordinal", SLOPES if options.slopes else INTERCEPTS),
        ):
            _, wall, cpu = min((ours(path, family, formula) for _ in range(3)), key=lambda r: r[1])
            _, r_wall, r_cpu = in_r(path, family, formula)
            print(
                f"{listeners:4} listeners, {family:8}: {wall:.2f} s, R {r_wall:.2f} s: "
                f"{r_wall / wall:.1f} times as fast ({r_cpu / cpu:.1f} by CPU time)",
                flush=True,
            )


def growth(path, options):
    """The cost of each rating must not rise with the number of listeners."""
    formula = f"rating ~ x + z + (1 | standard) + {designs.SLOPES}"
    for sharing, design in ((None, "shared items"), (1, "own items"), (4, "items shared by four")):
        for listeners in (100, 1000):
            rows = designs.simulate(listeners, 48, options.seed, sharing=sharing)
            again = designs.simulate(listeners, 48, options.seed + 1, sharing=sharing)
            repeats = [
                row | {"rating": (row["rating"] + other["rating"]) // 2}
                for row, other in zip(rows, again, strict=True)
            ]
            tables.write_rows(path, rows + repeats)
            for family in ("linear", "ordinal"):
                cpu = ours(path, family, formula)[2]
                print(
                    f"{design}, {listeners:4} listeners, {family:7}: {cpu:5.2f} s of CPU, "
                    f"{1e6 * cpu / (2 * len(rows)):4.0f} µs for each rating",
                    flush=True,
                )


def agreement(path, options):
    """Fresh data for each case. `--save`, with seed 0, writes the figures that the tests use."""
    results = {}
    for name, (design, family, formula) in designs.CASES.items():
        rows = designs.simulate(**design | {"seed": design["seed"] + 100 * options.seed})
        tables.write_rows(path, rows)
        found = ours(path, family, formula)[0]
        results[name] = in_r(path, family, formula, "tight")[0]
        by = designs.differences(found, results[name])
        verdict = "DIFFERS" if designs.unlike_r(found, results[name]) else "agrees"
        print(f"{name}: {verdict};", ", ".join(f"{k} {v:.0e}" for k, v in by.items()), flush=True)
    if options.save:
        SAVED.write_text(json.dumps(results) + "\n", encoding="utf-8")


def main():
    parts = {part.__name__: part for part in (speed, growth, agreement)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, nargs="?", default="speed")
    parser.add_argument("--listeners", default="24")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slopes", action="store_true")
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        parts[options.part](Path(folder) / "table.csv", options)


if __name__ == "__main__":
    main()
