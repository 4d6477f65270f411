"""Every command as a whole process, on small input and on ten times as much.

python -m tests.benchmarks.commands

Search, the server's start and its pages have benchmarks of their own.
"""

import os
import random
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import tomli_w

from tests.benchmarks.export import fill
from tests.benchmarks.fit import MELODYLAB, run
from tests.support.site import Site

SCALE = ["A3", "B3", "C4", "D4", "E4", "F4", "G4", "A4", "B4", "C5"]
COMMANDS = {
    "--help": "--help",
    "new, 8 or 80 standards": "new copy.toml --from study.toml",
    "check, 8 or 80 standards": "check study.toml",
    "power, 8 or 80 standards": "power study.toml",
    "render, 8 or 80 standards": "render study.toml --out sounds",
    "simulate, 100 or 1,000 participants": "simulate --participants {people} --out ratings.csv",
    "fit, 100 or 1,000": "fit ratings.csv --json",
    "fit --report, 100 or 1,000": "fit ratings.csv --report fit.html",
    "evaluate, 100 or 1,000": "evaluate ratings.csv --json",
    "evaluate --report, 100 or 1,000": "evaluate ratings.csv --report evaluation.html",
    "mixed, 100 or 1,000": "mixed ratings.csv rating~pitch_distance+(1|participant)+(1|item)",
    "simulate triads, 100 or 1,000": "simulate triads --participants {people} --out triads.csv",
    "fit triads, 100 or 1,000": "fit triads.csv --json",
    "simulate same-different": "simulate contour-and-interval --participants {people} --out sd.csv",
    "fit same-different": "fit sd.csv --json",
    "export, 100 or 1,000": "export --out dataset",
    "backup, 100 or 1,000": "backup --out backup.sqlite",
    "restore, 100 or 1,000": "restore backup.sqlite --instance restored",
    "password, 100 or 1,000": "password",
    "notes, 50 or 500": "notes {first}",
    "compare, 50 or 500 notes": "compare {first} {second}",
    "compare --passages, 50 or 500": "compare {first} {second} --passages",
    "matrix, 50 or 500 tunes": "matrix book.abc --out matrix.csv",
    "matrix --report, 50 or 500": "matrix book.abc --out matrix.csv --report matrix.html",
}


def timings(size, rng):
    def tune(notes):
        return ",".join([*rng.choices(SCALE, k=notes - 1), "C4"])

    standards = [{"key": "C major", "notes": tune(8)} for _ in range(8 * size)]
    study = {"standards": standards, "subsets": size, "blocks": 2}
    inputs = {"people": 100 * size, "first": tune(50 * size), "second": tune(50 * size)}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("study.toml").write_text(tomli_w.dumps(study))
        tunes = ("".join(rng.choices("CDEFGABc", k=48)) for _ in range(50 * size))
        book = "".join(f"X:{n}\nK:C\n{notes}|]\n\n" for n, notes in enumerate(tunes, start=1))
        Path("book.abc").write_text(book)
        with closing(Site(Path(folder, "instance"))) as site:
            fill(site, inputs["people"])
        for label, line in COMMANDS.items():
            run(label, [*MELODYLAB, *line.format(**inputs).split()])


def main():
    os.environ.pop("DATABASE_URL", None)
    run("compiling the measures, once", [*MELODYLAB, "compare", "C4 D4", "C4 E4"])
    for size in (1, 10):
        print(f"{f'Input ×{size}':<44}{'Wall s':>8}{'CPU s':>8}{'MB':>7}")
        timings(size, random.Random(size))


if __name__ == "__main__":
    main()
