"""CPU time to read MusicXML, kern and ABC, beside music21 on the same files of its own corpus.

python -m tests.benchmarks.scores PYTHON_WITH_MUSIC21 [FILES_OF_EACH_FORMAT]

Each side reads every file once after a warm-up, and music21's cache of parsed files is off.
"""

import random
import subprocess
import sys
import time
from pathlib import Path

from experiment import Melody
from experiment.music.reading import read_tunes

LARGEST = {".xml": 150_000, ".mxl": 6_000, ".krn": 8_000, ".abc": 2_000}  # bytes
CORPUS = "import music21; print(music21.common.getCorpusFilePath())"
PEER = """
import sys, time
from music21 import converter
for paths in sys.argv[1:2], sys.argv[1:]:
    start = time.process_time()
    for path in paths:
        converter.parse(path, forceSource=True, storePickle=False)
print(time.process_time() - start)
"""


def run(python, program, *arguments):
    command = [python, "-W", "ignore", "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def our_seconds(paths):
    for chosen in paths[:1], paths:
        start = time.process_time()
        tunes = [t for p in chosen for _, t in read_tunes(p.read_bytes(), p.name, voice="top")]
    return time.process_time() - start, sum(isinstance(tune, Melody) for tune in tunes)


def main(python, count=25):
    corpus = Path(run(python, CORPUS))
    print(f"{'':<6}{'files':>6}{'read':>6}{'music21, ms a file':>20}{'ours':>8}{'ratio':>8}")
    for suffix, largest in LARGEST.items():
        paths = sorted(p for p in corpus.rglob(f"*{suffix}") if p.stat().st_size <= largest)
        paths = random.Random(1).sample(paths, min(int(count), len(paths)))
        theirs, (ours, read) = float(run(python, PEER, *paths)), our_seconds(paths)
        print(
            f"{suffix:<6}{len(paths):>6}{read:>6}{1000 * theirs / len(paths):>20.1f}"
            f"{1000 * ours / len(paths):>8.2f}{theirs / ours:>7.0f}×"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
