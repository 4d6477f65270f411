"""Simulated tables of choices, made without the code under test.

A column `x` describes each pair. Its `slope`, and the `effect` of a kind, differ between listeners
and between melodies by `spread`. Nothing depends on the columns `group` and `music_training`.
"""

from itertools import combinations
from math import dist, log
from random import Random

TWO_CHOICE = """
task = "two-choice"
based_on = "replication"
variations = [{ kind = "same-contour" }, { kind = "new-contour" }, { kind = "rhythm" }]
variants = 2
transpositions = [0]
"""


class World:
    def __init__(self, seed, spread):
        self.rng, self.spread, self.drawn = Random(seed), spread, {}

    def normal(self, *name):
        return self.drawn.setdefault(name, self.rng.gauss())

    def around(self, mean, name, *units):
        return mean + self.spread * sum(self.normal(name, unit) for unit in units)

    def people(self, count):
        for number in range(count):
            group, training = "AB"[number % 2], self.rng.randrange(15)
            yield {"participant": f"P{number}", "group": group, "music_training": training}


def same_different(listeners=20, melodies=8, seed=0, *, effect=0.0, slope=0.0, spread=0.3):
    """Each standard has six same trials, two lures of the kind near, and one of the kind far."""
    world, rows = World(seed, spread), []
    for person in world.people(listeners):
        who = person["participant"]
        for standard in (f"tune {number}" for number in range(melodies)):
            for number, kind in enumerate(["same"] * 6 + ["near", "near", "far"]):
                x, stimulus = world.normal("x", standard, number), f"{standard} {number}"
                alike = world.around(0.6, "leaning", who, standard)
                alike -= world.around(effect * (kind != "same"), kind, who, standard, stimulus)
                alike += world.around(slope, "slope", who, standard) * x
                answer = "same" if alike + world.rng.gauss() > 0 else "different"
                trial = {"standard": standard, "stimulus": stimulus, "kind": kind, "x": x}
                rows.append(person | trial | {"response": answer})
    return rows


def two_choice(listeners=20, melodies=8, seed=0, *, effect=0.0, slope=0.0, spread=0.3):
    """Each standard has two comparisons of the kind near, and two of the kind far."""
    world, rows = World(seed, spread), []
    for person in world.people(listeners):
        who = person["participant"]
        for standard in (f"tune {number}" for number in range(melodies)):
            for two in combinations(("near 1", "near 2", "far 1", "far 2"), 2):
                row, lead = person | {"standard": standard}, world.around(0.3, "first", who)
                for side, sign, name in zip("ab", (1, -1), world.rng.sample(two, 2), strict=True):
                    x, kind = world.normal("x", standard, name), name.split()[0]
                    row |= {side: name, f"{side}_kind": kind, f"{side}_x": x}
                    alike = world.around(effect, "near", who, standard) * (kind == "near")
                    alike += world.around(slope, "slope", who, standard) * x
                    lead += sign * world.around(alike, "quirk", (standard, name))
                rows.append(row | {"chosen": "ab"[lead + world.rng.gauss() < 0]})
    return rows


def triads(listeners=20, melodies=10, seed=0, *, effect=0.0, slope=0.0, spread=0.3):
    """Melodies have places, and `effect` is the weight of distance. `x` has places of its own."""
    world, rows = World(seed, spread), []

    def apart(what, pair):
        return dist(*([world.normal(what, name, axis) for axis in "xy"] for name in pair))

    for person in world.people(listeners):
        for _ in range(40):
            three = [f"tune {number}" for number in world.rng.sample(range(melodies), 3)]
            row, heard = person | dict(zip("abc", three, strict=True)), {}
            for odd, columns in zip(three, ("bc_x", "ac_x", "ab_x"), strict=True):
                pair = tuple(sorted(set(three) - {odd}))
                row[columns] = x = -apart("x", pair)
                alike = world.around(slope, "slope", person["participant"], *pair) * (x + 1.8)
                alike += world.around(-effect * apart("place", pair), "quirk", pair)
                heard[odd] = alike - log(-log(world.rng.random()))
            rows.append(row | {"odd": max(heard, key=heard.get)})
    return rows


def leaning_groups(seed=0, *, listeners=40, effect=2.0, leanings=(0.1, 0.8), task="same-different"):
    """Everybody has the same `effect`. The groups differ only in the SD of their leanings."""
    rng, rows = Random(seed), []
    for number in range(listeners):
        leaning = rng.gauss(0, leanings[number % 2])
        for trial in range(80):
            side = trial % 2 if task == "same-different" else rng.randrange(2)
            first = leaning + effect * (0.5 - side) + rng.gauss() > 0
            row = {"participant": f"P{number}", "group": "AB"[number % 2]}
            if task == "same-different":
                row |= {"stimulus": trial, "kind": ("same", "lure")[side]}
                rows.append(row | {"response": "same" if first else "different"})
            else:
                a, b = ("near", "far")[side], ("far", "near")[side]
                row |= {"standard": f"tune {trial}", "a": a, "b": b, "a_kind": a, "b_kind": b}
                rows.append(row | {"chosen": "a" if first else "b"})
    return rows


def button_pressers(seed=0, shares=(1, 1, 2)):
    """Triads in one fixed order, from listeners who only favour a button."""
    rng, names = Random(seed), [f"tune {number}" for number in range(8)]
    return [
        {"participant": f"P{number}", "a": a, "b": b, "c": c}
        | {"odd": rng.choices((a, b, c), shares)[0]}
        for number in range(20)
        for a, b, c in combinations(names, 3)
    ]
