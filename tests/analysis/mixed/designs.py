"""Simulated tables for mixed models, made without the code under test."""

from bisect import bisect
from random import Random

CUTS = (-1.5, -0.6, 0.2, 0.9, 1.6, 2.4)
SLOPES = "(1 | item) + (1 | participant) + (0 + x | participant) + (0 + z | participant)"


def simulate(listeners=20, items=40, seed=0, *, kept=1.0, sharing=None, unused=None, slope_sd=0.3):
    """Rows with a rating from 1 to 7, a yes or no, and a score.

    Each listener answers about the share `kept` of the items, some far more than others. Groups of
    `sharing` listeners have items of their own. Nobody gives the rating `unused`.
    """
    rng, rows, made = Random(seed), [], {}
    of_standard = [(rng.gauss(0, 0.3), rng.gauss(0, 0.2)) for _ in range(8)]
    for listener in range(listeners):
        own = rng.gauss(0, 0.5), rng.gauss(0, slope_sd), rng.gauss(0, slope_sd)
        share = 1 if kept == 1 else kept * rng.uniform(0.4, 1.6)
        group, age = "ABC"[listener % 3], rng.randint(18, 70)
        for number in range(items):
            item = f"I{listener // (sharing or listeners)}-{number}"
            if item not in made:
                made[item] = rng.randint(1, 3), round(rng.gauss(), 2), rng.gauss(0, 0.4)
            (x, z, quirk), (level, slope) = made[item], of_standard[number % 8]
            mean = 0.9 + own[0] + quirk + level + (own[1] - 0.3) * x + (own[2] + slope + 0.2) * z
            score = mean + 0.3 * (group == "B") * z + rng.gauss()
            rating = bisect(CUTS, score) + 1
            row = {"participant": f"P{listener}", "item": item, "standard": f"S{number % 8}"}
            row |= {"x": x, "z": z, "group": group, "age": age, "score": round(50 + 12 * score, 1)}
            row |= {"rating": rating + (rating == unused), "yes": int(score > 0)}
            if rng.random() < share:
                rows.append(row | ({"rating": "NA"} if kept < 1 and rng.random() < 0.05 else {}))
    return rows


# The keywords of `simulate`, the family and the formula. R's results are in data/r_results.json.
CASES = {
    "unbalanced": ({"kept": 0.6, "seed": 1}, "linear", f"rating ~ x + z * group + age + {SLOPES}"),
    "three groupings": (
        {"seed": 2, "kept": 0.9},
        "linear",
        "score ~ factor(x) + scale(age) * z + (x + z || participant) + (z || standard) + (1|item)",
    ),
    "no intercept": ({"seed": 3}, "linear", "score ~ 0 + group + group:z + (1 | standard/item)"),
    "own items": (
        {"listeners": 45, "items": 32, "sharing": 3, "seed": 4},
        "linear",
        f"score ~ x + z + (1 | standard) + {SLOPES}",
    ),
    "no slope variance": ({"slope_sd": 0, "seed": 5}, "linear", f"score ~ x + z + {SLOPES}"),
    "unused point": (
        {"unused": 4, "kept": 0.7, "seed": 6},
        "ordinal",
        f"rating ~ x + z * group + {SLOPES}",
    ),
    "ordinal with own items": (
        {"listeners": 30, "items": 28, "sharing": 2, "seed": 7},
        "ordinal",
        "rating ~ x + z + (1 | item) + (1 | participant)",
    ),
    "binomial": ({"kept": 0.8, "seed": 8}, "binomial", f"yes ~ x + z * group + {SLOPES}"),
}


def differences(ours, theirs):
    """The largest difference from R in each kind of figure: relative for errors and df."""
    found = {}
    for kind, figures in theirs.items():
        if isinstance(figures, list):
            pairs = zip(ours[kind], figures, strict=True)
        elif isinstance(figures, dict):
            assert ours[kind].keys() == figures.keys()
            pairs = [(ours[kind][name], value) for name, value in figures.items()]
        else:
            pairs = [(ours[kind], figures)]
        is_relative = kind == "df" or kind.endswith("standard_errors")
        found[kind] = max(abs(our - their) / (their if is_relative else 1) for our, their in pairs)
    return found


def unlike_r(ours, theirs):
    """The kinds of figure that differ by over 0.001, 0.5% for errors, or 2% for df."""
    allowed = {"df": 0.02, "standard_errors": 0.005, "threshold_standard_errors": 0.005}
    found = differences(ours, theirs)
    return {kind: by for kind, by in found.items() if not by <= allowed.get(kind, 0.001)}
