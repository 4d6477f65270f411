"""`fit` beside R's lm, afex and lme4 on simulated data sets. Needs Rscript with those and jsonlite.

python -m tests.benchmarks.against_r [--fresh N] [--save]

--fresh adds N data sets with new seeds. --save keeps R's results as the tests' expected values.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from tests.analysis import sample_tables as tables
from tests.benchmarks.fit import MODELS, R

SCRIPT = Path(__file__).with_name("reference_more.R")


def compare(name, rows, folder):
    for_r = tables.write_rows(folder / "coded.csv", [row for row in rows if row["rating"] != ""])
    done = subprocess.run(["Rscript", SCRIPT, for_r], check=True, capture_output=True)
    theirs = json.loads(done.stdout)
    ours = tables.fitted(tables.write_rows(folder / "r.csv", rows, [*tables.NOTES_ONLY, "rating"]))
    found, faults = list(tables.differences(ours, theirs)), tables.unlike_r(ours, theirs)
    exact, reml = (max(by for p, by in found if tables.is_by_reml(p) == k) for k in (False, True))
    print(f"{name:<30}{len(found):>8}{exact:>16.1e}{reml:>10.1e}  {faults or 'same'}", flush=True)
    return theirs, not faults


def save_default_models():
    """What the dataset's R script gives for the jackknife, the tests and the mixed models."""
    with tempfile.TemporaryDirectory() as folder:
        table = tables.write_rows(Path(folder, "ratings.csv"), tables.unbalanced_study())
        done = subprocess.run([*R, table, MODELS, "ordinal"], check=True, capture_output=True)
    (tables.DATA / "r_default_models.json").write_bytes(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fresh", type=int, default=0)
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    kinds = list(tables.CASES.values())
    fresh = {
        f"seed {n}": kinds[n % len(kinds)] | {"seed": n} for n in range(100, 100 + options.fresh)
    }
    print(f"{'Largest difference from R':<30}{'Figures':>8}{'Least squares':>16}{'REML':>10}")
    with tempfile.TemporaryDirectory() as folder:
        results = {
            name: compare(name, tables.simulate(**case), Path(folder))
            for name, case in (tables.CASES | fresh).items()
        }
    if options.save:
        lines = [f"{json.dumps(name)}: {json.dumps(results[name][0])}" for name in tables.CASES]
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        (tables.DATA / "r_results.json").write_text(text, encoding="utf-8")
        save_default_models()
    raise SystemExit(not all(same for _, same in results.values()))


if __name__ == "__main__":
    main()
