"""`melodylab fit --json` beside R fitting the same models, as whole processes on the same tables.

python -m tests.benchmarks.fit [--ordinal] [--participants N ...]

R runs the dataset's script. It gets no stepwise selection, ANOVA, cross-validation or agreement to
do, and no ordinal models unless --ordinal is given, which takes many minutes. Where R finishes, its
figures are compared with ours. Also times the other analysis commands.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Timer

from experiment.folders import TEMPLATES
from tests.analysis import sample_tables as tables

R = ["Rscript", Path(__file__).with_name("same_models.R")]
MODELS = TEMPLATES / "dataset/ratings-models.R"
MELODYLAB = [sys.executable, "-m", "experiment"]
TARGET = 2  # times as fast as R
PATIENCE = 30  # seconds for R, unless it has the ordinal models to fit


def run(label, command, limit=None):
    """Prints the times and peak MB. Returns wall and CPU seconds, and the output if it ended."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        timer = Timer(limit or 1e6, process.terminate)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        stopped = bool(limit) and wall >= limit
        assert stopped or process.returncode == 0, command
        remark = "  stopped unfinished" * stopped
        print(
            f"{label:<44}{wall:>8.2f}{cpu:>8.2f}{usage.ru_maxrss / 1024:>7.0f}{remark}", flush=True
        )
        output.seek(0)
        return wall, cpu, None if stopped else output.read()


def side_by_side(label, table, ordinal):
    *ours, printed = run(f"{label}: fit --json", [*MELODYLAB, "fit", table, "--json"])
    limit = None if ordinal else max(PATIENCE, 1.5 * TARGET * ours[0])
    *theirs, by_r = run(f"{label}: R", [*R, table, MODELS, *["ordinal"] * ordinal], limit)
    wall, cpu = (r / own for r, own in zip(theirs, ours, strict=True))
    verdict = f"target {TARGET}x {'met' if min(wall, cpu) >= TARGET else 'MISSED'}"
    print(f"{'  R over fit' + ', at least' * (not by_r):<44}{wall:>8.1f}{cpu:>8.1f}  {verdict}")
    largest = {}
    for path, by in tables.differences(json.loads(printed), json.loads(by_r)) if by_r else ():
        model = path[0] if path[0] == "tests" else path[1]
        largest[model] = max(by, largest.get(model, 0))
    for model, by in largest.items():
        print(f"  largest difference from R in {model}: {by:.1e}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, nargs="+", default=[22, 220])
    parser.add_argument("--ordinal", action="store_true")
    options = parser.parse_args()
    if not shutil.which("Rscript"):
        sys.exit("This needs Rscript with lmerTest, ordinal and jsonlite.")
    print(f"{'':<44}{'Wall s':>8}{'CPU s':>8}{'MB':>7}")
    with tempfile.TemporaryDirectory() as folder:
        table, report = f"{folder}/ratings.csv", f"{folder}/report.html"
        for people in options.participants:
            label = f"{people} participants"
            run(
                f"{label}: simulate",
                [*MELODYLAB, "simulate", f"--participants={people}", "--out", table],
            )
            side_by_side(label, table, options.ordinal)
            for name, *rest in (
                ["fit", "--report", report],
                ["evaluate", "--json"],
                ["evaluate", "--report", report],
            ):
                run(f"{label}: {name} {rest[0]}", [*MELODYLAB, name, table, *rest])
    run("power", [*MELODYLAB, "power"])


if __name__ == "__main__":
    main()
