"""A study small and fast enough to take in a test: four trials of under a second each."""

import tomli_w

TINY = {
    "standards": [
        {"key": "C major", "notes": "2/4 G4 E4 D4 C4"},
        {"key": "C minor", "notes": "2/4 G4 F4 Eb4 C4"},
    ],
    "positions": [2],
    "steps": [1],
    "tempo": 400,
    "training": 0,
    "blocks": 1,
    "pause": 0.1,
    "background": [],
}

# For each task, the keys that turn the tiny study into one of that task.
TASKS = {
    "rating": {},
    "same-different": {"task": "same-different"},
    "two-choice": {"task": "two-choice", "steps": [1, 2]},
    "triad": {
        "task": "triad",
        "melodies": [
            f"2/4 {notes} C4" for notes in ("G4 E4 D4", "E4 F4 D4", "C5 B4 G4", "D4 E4 G4")
        ],
    },
}


def tiny(**changes):
    keys = TINY | changes
    unused = ("standards", "positions", "steps") if "melodies" in keys else ()
    return tomli_w.dumps({key: value for key, value in keys.items() if key not in unused})
