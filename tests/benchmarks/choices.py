"""How often the tests of the choice tasks find an effect that is not there.

python -m tests.benchmarks.choices [--studies N]

Simulated listeners and melodies differ in every effect, and the mean of each effect is zero.
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import experiment
from tests.analysis import sample_tables as tables
from tests.analysis.choices import studies

DESIGNS = {
    "20 listeners, 8 melodies": {"melodies": 8, "spread": 0.3},
    "40 listeners, 20 melodies": {"listeners": 40, "melodies": 20, "spread": 0.3},
    "20 listeners, 8 melodies, none differing": {"melodies": 8, "spread": 0},
}
LEANINGS = {
    "a group's d′, where only the spread of criteria differs": studies.leaning_groups,
    "the same in two-choice": partial(studies.leaning_groups, task="two-choice"),
    "a map, where listeners only favour a button": studies.button_pressers,
}


def false_findings(path, spread):
    """For each test, whether its 95% interval excludes zero."""
    found = experiment.fit(experiment.read_responses(path), "x").to_dict()
    for family, tests in found["tests"].items():
        for test in tests.values() if family != "order" else ():
            yield family, not test["interval"][0] < 0 < test["interval"][1]
    if found.get("map_validation") and not spread:  # melodies that differ do have a structure
        yield "map", found["map_validation"]["weight"]["interval"][0] > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=20)
    count = parser.parse_args().studies
    with TemporaryDirectory() as folder:
        for simulate in (studies.same_different, studies.two_choice, studies.triads):
            for name, design in DESIGNS.items():
                false, tried = Counter(), Counter()
                for seed in range(count):
                    path = tables.write_rows(Path(folder, "t.csv"), simulate(seed=seed, **design))
                    for family, is_false in false_findings(path, design["spread"]):
                        false[family] += is_false
                        tried[family] += 1
                rates = ", ".join(f"{each} {false[each] / tried[each]:.1%}" for each in tried)
                print(f"{simulate.__name__}, {name}: {rates}", flush=True)
        for name, simulate in LEANINGS.items():
            false = 0
            for seed in range(count):
                path = tables.write_rows(Path(folder, "t.csv"), simulate(seed))
                found = experiment.fit(experiment.read_responses(path)).to_dict()
                if check := found.get("map_validation"):
                    false += check["weight"]["interval"][0] > 0
                else:
                    false += any(
                        test["p"] < 0.05 for test in found["tests"]["exploratory"].values()
                    )
            print(f"{name}: {false / count:.1%}", flush=True)


if __name__ == "__main__":
    main()
