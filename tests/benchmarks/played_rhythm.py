"""How often every onset of a real tune is recovered from a simulated performance.

python -m tests.benchmarks.played_rhythm TUNES_FOLDER [TUNES] [SEED]

The folder holds essen.zip and dutch.zip. Each file says 120 quarter notes a minute. "Silent" is
the share of wrong readings that have no warning, and "alarms" that of right ones that have one.
Doubled or halved note values count as neither.
"""

import random
import sys
import time
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

from experiment import Melody, melody_from_midi
from experiment.music.reading import read_tunes
from tests.music.midi_files import metre, midi, played

FILE_TEMPO = 120
PLAYERS = {  # seconds of jitter, the range of tempos, and the tempo's drift in a quarter note
    "to the click, 20 ms": (0.02, None, 0),
    "to the click, 30 ms": (0.03, None, 0),
    "own tempo of 90 to 150, 20 ms": (0.02, (90, 150), 0),
    "own tempo of 60 to 180, 20 ms": (0.02, (60, 180), 0),
    "own tempo that drifts 1%, 20 ms": (0.02, (90, 150), 0.01),
}


def performance(melody, rng, jitter, tempos, drift):
    """A MIDI file in which each note is held for 70 to 100% of its length."""
    stretch = FILE_TEMPO / rng.uniform(*tempos) if tempos else 1
    last = melody.notes[0].onset
    now = rng.uniform(0.5, 4) if tempos else melody.bar_length + last
    notes = []
    for pitch, onset, length in melody.notes:
        stretch *= 1 + rng.gauss(0, drift * (onset - last) ** 0.5)
        now, last = now + (onset - last) * stretch, onset
        error = rng.gauss(0, jitter * FILE_TEMPO / 60)
        notes.append((pitch, now + error, length * stretch * rng.uniform(0.7, 1)))
    return midi([metre(0, *melody.metre), *played(notes)])


def swung(melody):
    """A tune in 2/4, 3/4 or 4/4 with its pairs of eighths as 2/3 and 1/3. None for any other."""
    times = [time for note in melody.notes for time in (note.onset, note.end)]
    if melody.metre[1] > 4 or any(time % 0.5 for time in times) or not any(t % 1 for t in times):
        return None
    return retimed(melody, lambda time: time + time % 1 / 3, melody.metre)


def in_triplets(melody):
    """A tune in 6/8 as 2/4 with triplets. None for any other."""
    return retimed(melody, lambda time: time / 1.5, (2, 4)) if melody.metre == (6, 8) else None


def retimed(melody, move, signature):
    notes = [(n.pitch, move(n.onset), move(n.end) - move(n.onset)) for n in melody.notes]
    return Melody(notes, signature)


def steps(melody, factor=1):
    return [round(factor * (b.onset - a.onset), 4) for a, b in pairwise(melody.notes)]


def tunes_in(folder, count, rng):
    tunes = []
    for archive, share in ("essen.zip", 0.8), ("dutch.zip", 0.2):
        with ZipFile(folder / archive) as files:
            names = [name for name in files.namelist() if name.endswith(".mid")]
            chosen = rng.sample(names, min(len(names), round(share * count)))
            tunes += [melody_from_midi(files.read(name), name) for name in chosen]
    return tunes


def report(label, tunes, player, rng):
    files = [performance(tune, rng, *player) for tune in tunes]
    start = time.process_time()
    readings = [melody for data in files for _, melody in read_tunes(data, "played.mid")]
    each = 1000 * (time.process_time() - start) / len(tunes)
    pairs = [pair for pair in zip(tunes, readings, strict=True) if isinstance(pair[1], Melody)]
    right = [(tune, read) for tune, read in pairs if steps(tune) == steps(read)]
    wrong = [r for tune, r in pairs if steps(tune) not in (steps(r, f) for f in (0.5, 1, 2))]
    lengths = [
        abs(a.duration - b.duration) < 1e-4
        for tune, read in right
        for a, b in zip(tune.notes, read.notes, strict=True)
    ]
    silent = f"{sum(not read.warnings for read in wrong)}/{len(wrong)}"
    alarms = f"{sum(bool(read.warnings) for _, read in right)}/{len(right)}"
    print(
        f"{label:<34}{len(right) / len(tunes):6.1%}{(len(pairs) - len(wrong)) / len(tunes):12.1%}"
        f"{sum(lengths) / max(len(lengths), 1):9.1%}{silent:>9}{alarms:>9}{each:8.0f}"
    )


def main(folder, count=150, seed=1):
    rng = random.Random(int(seed))
    tunes = tunes_in(Path(folder), int(count), rng)
    print(f"{len(tunes)} tunes{'right':>31}  or doubled  lengths   silent   alarms  CPU ms")
    for label, player in PLAYERS.items():
        report(label, tunes, player, rng)
    for style, change in ("swung", swung), ("triplets", in_triplets):
        if changed := [tune for tune in map(change, tunes) if tune]:
            report(f"{style}, to the click", changed, (0.02, None, 0), rng)
            report(f"{style}, own tempo of 90 to 150", changed, (0.02, (90, 150), 0), rng)


if __name__ == "__main__":
    main(*sys.argv[1:])
