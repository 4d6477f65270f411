"""Seconds that `melodylab check` takes, as a whole process, on studies of up to 5,000 stimuli.

python -m tests.benchmarks.check
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from experiment.design.variations import VARIATIONS

REPEATS = 3


def tunes(count, length):
    rng, scale = Random(count), ["C4", "D4", "E4", "F4", "G4", "A4", "B4", "C5"]
    return [" ".join(rng.choices(scale, k=length - 1)) + " C4:1" for _ in range(count)]


def standards(count, length):
    entries = (f'{{ key = "C major", notes = "{notes}" }}' for notes in tunes(count, length))
    return f"standards = [{', '.join(entries)}]\n"


STUDIES = {
    "the replication": 'based_on = "replication"',
    "138 standards": standards(138, 12) + "standard_sets = 23\ntempo = 160",
    "every variation": standards(41, 16)
    + f"variations = {list(VARIATIONS)}\nsubsets = 8\ngap = 0.2",
    "same-different": standards(34, 8)
    + 'task = "same-different"\nsubsets = 8\nbetween.tempo = [140, 180]',
    "triads of 22": f'task = "triad"\nmelodies = {tunes(22, 10)}\ngap = 0.3\ntempo = 160',
    "5,000 listed pairs": 'pairs = "pairs.csv"\nsubsets = 50\ngap = 1',
}


def measure(file):
    """The stimuli, and the seconds on the clock and of the processor."""
    command = [sys.executable, "-m", "experiment", "check", str(file), "--json"]
    used, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    clock, now = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(output)["stimuli"], clock, sum(now[:2]) - sum(used[:2])


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows = map(",".join, zip(tunes(500, 12) * 10, tunes(5000, 12), strict=True))
        Path(folder, "pairs.csv").write_text("\n".join(["standard,comparison", *rows]))
        for name, text in STUDIES.items():
            (file := Path(folder, "study.toml")).write_text(text)
            runs = zip(*(measure(file) for _ in range(REPEATS)), strict=True)
            stimuli, clock, processor = map(statistics.median, runs)
            print(f"{name:20} {stimuli:6,} stimuli  {clock:.2f} s  ({processor:.2f} s of CPU)")


if __name__ == "__main__":
    main()
