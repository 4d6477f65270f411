"""Runs the R script of exported datasets, and holds its models against `fit`.

python -m tests.benchmarks.dataset_script [STUDY ...] [--participants N]

Simulated listeners take each study on a server of its own. It needs R with lme4, lmerTest,
ordinal and jsonlite. For the paper's whole design, name replication: R then takes many minutes.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.analysis.choices import studies
from tests.support.server import Server

OWN_STUDIES = {
    "closer": studies.TWO_CHOICE,
    "all-pairs": """
        melodies = ["C4 D4 E4 G4 A4", "C4 E4 G4 E4:1 C4", "G4:1 F4 E4 D4 C4", "C4 D4 E4 F4 G4:1",
                    "E4 D4 C4:1 D4 E4", "C5 G4 E4 G4 C5", "G4 A4 G4:1.5 E4 C4"]
        training = 0
    """,
}
# Prints the models' figures under the keys of `fit --json`.
PRINT = """
suppressMessages(source("analysis/models.R", encoding = "UTF-8"))
figures <- function(x) {
  if (inherits(x, "merMod")) list(coefficients = figures(lme4::fixef(x)))
  else if (inherits(x, "clmm")) list(coefficients = figures(x$beta))
  else if (inherits(x, "lm")) list(coefficients = figures(na.omit(coef(x))))
  else if (is.data.frame(x)) NULL
  else if (is.list(x)) lapply(x, figures)
  else if (is.null(names(x))) unclass(x)
  else as.list(setNames(c(x), sub("(Intercept)", "intercept", names(x), fixed = TRUE)))
}
cat(jsonlite::toJSON(figures(models), auto_unbox = TRUE, digits = 8, null = "null"))
"""


def melodylab(*arguments):
    command = [sys.executable, "-m", "experiment", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exported(study, participants, folder):
    if study in OWN_STUDIES:
        (path := folder / f"{study}.toml").write_text(OWN_STUDIES[study], encoding="utf-8")
        study = path
    server, instance = Server(folder / "instance", study), ("--instance", folder / "instance")
    try:
        server.start()
        melodylab("simulate", study, "--url", server.url, "--participants", participants, *instance)
    finally:
        server.kill()
    melodylab("export", study, "--source", "simulated", "--out", folder / "dataset", *instance)
    return folder / "dataset"


def beside_r(ours, theirs):
    """Each model's name, with our figures and R's."""

    def both(own, other):
        names = [name for name in other if name != "intercept" or name in own]
        return [own[name] for name in names], [other[name] for name in names]

    for condition in {"same_key", "transposed", "all"} & theirs.keys():
        for model, figures in theirs[condition].items():
            if figures and ours[condition][model]:
                own = ours[condition][model]["coefficients"]
                yield f"{condition} {model}", *both(own, figures["coefficients"])
    for lure, figures in theirs.get("lures", {}).items():
        yield lure, *both(ours["lures"][lure]["mean"], figures)
    if "d_prime" in theirs:
        own = {lure: test["estimate"] for lure, test in ours["tests"]["d_prime"].items()}
        yield "tested d′", *both(own, theirs["d_prime"])
    if "probit" in theirs:
        yield "probit", *(list(each["probit"]["coefficients"].values()) for each in (ours, theirs))
    if weights := theirs.get("weights"):
        yield "weights", *both(ours["coefficients"], weights.get("coefficients", weights))
    for name in {"similarity", "triplet_log_likelihood"} & theirs.keys():
        yield name, ours[name], theirs[name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    everything = ["contour-and-interval", "triads", *OWN_STUDIES]
    parser.add_argument("studies", nargs="*", default=everything)
    parser.add_argument("--participants", type=int, default=12)
    options, worst = parser.parse_args(), 0
    for study in options.studies:
        with TemporaryDirectory() as folder:
            dataset = exported(study, options.participants, Path(folder))
            ours = json.loads(melodylab("fit", dataset, "--json"))
            Path(folder, "print.R").write_text(PRINT, encoding="utf-8")
            command = ["Rscript", Path(folder, "print.R")]
            printed = subprocess.run(command, cwd=dataset, check=True, stdout=subprocess.PIPE)
        for name, own, other in beside_r(ours, json.loads(printed.stdout)):
            by = np.nanmax(np.abs(np.array(own, float) - np.array(other, float)))
            print(f"{study}, {name}: differs from R by {by:.0e}", flush=True)
            worst = max(worst, by)
    raise SystemExit(bool(worst > 0.02))


if __name__ == "__main__":
    main()
