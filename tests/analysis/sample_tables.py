"""Simulated ratings tables for tests, made without the code under test."""

import csv
import json
from pathlib import Path
from random import Random

from experiment.analysis.tables.ratings import read_ratings
from experiment.analysis.tasks import fit

DATA = Path(__file__).with_name("data")
FIVE = (
    "pitch_distance",
    "pitch_direction",
    "tonal_stability",
    "rhythmic_salience",
    "contour_change",
)
PAPER = {"pitch_distance": -0.12, "pitch_direction": 0.17, "contour_change": -0.13}
NOTES_ONLY = ("participant", "transposition_set", "key", "standard", "comparison", "transposition")
UP = ((1, 4), (2, 3), (1, 2), (3, 4))  # the melodies that each set hears transposed up

_NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]

# Keywords for `simulate`. R's results for each are in data/r_results.json.
CASES = {
    "other_model": {"slopes": {"tonal_stability": 0.2, "rhythmic_salience": -0.4}, "seed": 1},
    "no_effect": {"slopes": {}, "seed": 7, "participants": 12},
    "missing_ratings": {"missing": 0.01, "seed": 3, "participants": 30},
    "no_item_variance": {"item_sd": 0, "seed": 4, "participants": 12},
    "no_listener_variance": {"listener_sd": 0, "seed": 8, "participants": 12},
    "unequal_sets": {"sets": (1, 1, 1, 1, 2, 2, 3, 4), "seed": 6, "participants": 16},
    "not_spherical": {"slope_sd": 0.3, "seed": 2, "participants": 44},
    "more_listeners_than_items": {"seed": 8, "participants": 110, "missing": 0.002},
}


def read_rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, columns=None, **dialect):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def fitted(path, predictors=None, **options):
    return fit(read_ratings(path, **options), predictors).to_dict()


def transposed(notes, semitones):
    flat = {"Db": "C#", "Gb": "F#"}
    pitches = [12 * int(n[-1]) + _NAMES.index(flat.get(n[:-1], n[:-1])) for n in notes.split()]
    return " ".join(f"{_NAMES[(p + semitones) % 12]}{(p + semitones) // 12}" for p in pitches)


def items():
    """96 variants of 8 standards with their predictors, and the factors that R needs."""
    rows, standards = read_rows(DATA / "predictors.csv"), {}
    for row in rows:
        row |= {name: int(row[name]) for name in FIVE}
        row["mode"] = row["key"].split()[1]
        numbers = standards.setdefault(row["mode"], {})
        row["melody"] = numbers.setdefault(row["standard"], len(numbers) + 1)
        way = "up" if row["pitch_direction"] > 0 else "down"
        row["variant"] = f"note{4 + row['rhythmic_salience']}_{way}{row['pitch_distance']}"
    return rows


def simulate(
    participants=8,
    seed=0,
    slopes=PAPER,
    *,
    item_sd=0.3,
    listener_sd=0.35,
    slope_sd=0.0,
    missing=0.0,
    sets=(1, 2, 3, 4),
    standards=8,
):
    """Rows of the paper's design, with normal noise that is rounded and cut to the scale."""
    rng, rows = Random(seed), []
    variants = [item for item in items() if 2 * item["melody"] <= standards]
    quirks = [[rng.gauss(0, item_sd) for _ in range(2)] for _ in variants]
    heard = [{s: transposed(item["comparison"], s) for s in (0, 4, -3)} for item in variants]
    for number in range(participants):
        group, leniency = sets[number % len(sets)], rng.gauss(0, listener_sd)
        own = {name: slopes.get(name, 0) + rng.gauss(0, slope_sd) for name in FIVE}
        for item, quirk, notes in zip(variants, quirks, heard, strict=True):
            mean = 3.3 + leniency + sum(own[name] * item[name] for name in FIVE)
            for shift in (0, 4 if item["melody"] in UP[group - 1] else -3):
                rating = min(5, max(1, round(rng.gauss(mean + quirk[shift != 0], 0.9))))
                rows.append(
                    {"participant": f"P{number + 1:03}", "transposition_set": group}
                    | item
                    | {"comparison": notes[shift], "transposition": shift}
                    | {"rating": "" if rng.random() < missing else rating}
                )
    return rows


def unbalanced_study():
    """Listeners who differ in slopes and training, with ratings missing."""
    rows = simulate(10, seed=5, slope_sd=0.25, missing=0.1, standards=6)
    return [
        row | {"music_training": int(row["participant"][1:]) % 6} for row in rows if row["rating"]
    ]


def differences(ours, theirs, path=()):
    """For each of R's figures: its path, and how far ours is from it."""
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            yield from differences(ours[key], value, (*path, key))
    elif isinstance(theirs, list) and theirs and len(theirs) == len(ours):
        for place, value in enumerate(theirs):
            yield from differences(ours[place], value, (*path, place))
    elif isinstance(theirs, int | float):
        is_p = {"p", "p_values", "p_greenhouse_geisser"} & set(path)
        yield path, abs(ours - theirs) / (max(theirs, 1e-300) if is_p else 1)
    elif theirs or path[-1] == "predictors":  # R has no F for a model without predictors
        yield path, float(ours != theirs)


def is_by_reml(path):
    return bool({"mixed_model", "agreement"} & set(path))


def unlike_r(ours, theirs):
    """Least squares and the ANOVA must agree to 1e-6, p values relatively; REML to 1e-3."""
    found = differences(ours, theirs)
    return [(path, by) for path, by in found if not by < (1e-3 if is_by_reml(path) else 1e-6)]


def r_results():
    return json.loads((DATA / "r_results.json").read_text(encoding="utf-8"))
