"""`melodylab render` as a whole process, beside the fluidsynth command on each of its MIDI files.

python -m tests.benchmarks.render [STUDY] [--soundfont FILE.sf2] [--every N]

Also times, in a fresh process, the audio work of a server's first start and a page of notation.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TARGET = 10
RUNS = 5
PEERS = {
    "fluidsynth, default settings": [],
    "fluidsynth, no effects, samples on demand": [
        *("-R", "0", "-C", "0"),
        *("-o", "synth.dynamic-sample-loading=1", "-o", "synth.lock-memory=0"),
    ],
}
IN_A_FRESH_PROCESS = """
import sys, time
def lap(label, since=[time.process_time()]):
    print(f"{label:<46}{time.process_time() - since[0]:>17.2f}")
    since[0] = time.process_time()
from experiment.audio.bank import load_bank
from experiment.audio.files import samples_hash
from experiment.audio.mixer import mix
load_bank()
lap("import audio and load the shipped bank")
from experiment.study_file.loading import load_study
from experiment.design.plan import Plan
from experiment.design.sounds import make_sounds
file = load_study(sys.argv[1])
plan, bank = Plan(file.study), file.loaded_banks[file.study.bank]
scores, stimuli = [s.score for s in make_sounds(plan).values()], list(plan.stimuli.values())[:100]
lap("load and plan the study")
for score in scores:
    samples_hash(mix(score, bank))
lap(f"mix and hash {len(scores)} sounds")
from experiment.music.notation.engraving import staff_svg
for stimulus in stimuli:
    staff_svg(stimulus.pair.comparison, marked=stimulus.melodies[1].marked)
lap(f"import verovio and engrave {len(stimuli)} melodies")
"""


def timed(commands):
    """Wall and CPU seconds to run the commands one after another."""
    start, before = time.perf_counter(), os.times()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system
    return time.perf_counter() - start, cpu - before.children_user - before.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", default="replication")
    parser.add_argument("--soundfont", default="/usr/share/sounds/sf2/FluidR3_GM.sf2")
    parser.add_argument("--every", type=int, default=1, help="give fluidsynth every Nth file")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        render = [sys.executable, "-m", "experiment", "render", options.study, "--out"]
        runs = [timed([[*render, out / str(run)]]) for run in range(RUNS)]
        wall, cpu = map(median, zip(*runs, strict=True))
        files = sorted((out / "0").rglob("*.mid"))
        sample = files[:: options.every]
        print(f"{len(files)} stimuli; fluidsynth is timed on {len(sample)}, and scaled to all")
        print(f"{'':<46}{'wall s':>8}{'CPU s':>9}   render is faster by (target {TARGET}×)")
        print(f"{f'melodylab render, median of {RUNS}':<46}{wall:>8.2f}{cpu:>9.2f}")
        for name, settings in PEERS.items():
            command = ["fluidsynth", "-niq", "-r", "48000", *settings, "-F"]
            times = timed([*command, out / f"{f.stem}.wav", options.soundfont, f] for f in sample)
            peer_wall, peer_cpu = (seconds * len(files) / len(sample) for seconds in times)
            ratios = f"{peer_wall / wall:.1f}× wall, {peer_cpu / cpu:.1f}× CPU"
            print(f"{name:<46}{peer_wall:>8.2f}{peer_cpu:>9.2f}   {ratios}", flush=True)
    subprocess.run([sys.executable, "-c", IN_A_FRESH_PROCESS, options.study], check=True)


if __name__ == "__main__":
    main()
