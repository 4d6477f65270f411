"""The R script of a dataset, which reproduces the models of `fit` with lme4 and ordinal.

R cannot work predictors out from notes, so the script carries those that the tables lack.
"""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill
from typing import NamedTuple

import numpy as np

from experiment.analysis.choices import same_different, triads, two_choice
from experiment.analysis.choices.trials import Trials
from experiment.analysis.choices.weights import usable_terms
from experiment.analysis.rating.coding import default_predictors
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables.ratings import Ratings, read_responses
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tables.variables import pair_values
from experiment.design.columns import TABLE_PREDICTORS, answer_cells
from experiment.design.plan import Plan
from experiment.errors import InputError
from experiment.files.csv_writing import write_csv
from experiment.folders import TEMPLATES

_OPENING = """\
# The models that `melodylab fit` reports, in R. It needs the packages lme4, lmerTest and ordinal.
# Run it in the dataset's folder, and look at the list `models`:
#   source("analysis/models.R", encoding = "UTF-8")
source("analysis/load.R")
analysed <- subset(analysed, study_version == main_version)  # versions are not pooled
models <- list()
predictors <- c()
"""
_LOOKUP = """\
# Each trial's predictors, for its first, second or third pair of melodies.
option <- function(trials, number) data.frame(lapply(values, function(each)
  matrix(each, length(coded_for))[match(trials$stimulus, coded_for), number]))
"""


class Predictors(NamedTuple):
    """Values by stimulus and option, and the R code that goes before and after the models."""

    stimuli: list[str]
    values: dict[str, Floats]
    before: str = ""
    after: str = ""


def _of_ratings(ratings: Responses) -> Predictors:
    assert isinstance(ratings, Ratings)
    names = default_predictors(ratings)[0]
    if set(names) <= set(TABLE_PREDICTORS):
        return Predictors([], {})
    values = {name: pair_values(ratings.pairs, name)[ratings.pair, None] for name in names}
    before = (
        "analysed[predictors] <- option(analysed, 1)\n"
        f"{_vector('items', map(str, ratings.items[ratings.pair].tolist()))}"
        "analysed$variant <- items[match(analysed$stimulus, coded_for)]\n"
    )
    after = ""
    if not ratings.are_variants:
        before += "analysed$transposition <- 0  # these pairs are all one condition\n"
        after = (
            'names(models)[1] <- "all"\n'
            "# These are left out, as the jackknife of `fit` also samples comparisons that recur.\n"
            "models$all$intervals <- models$factors <- NULL\n"
            "rm(test_factor)\n"
        )
    return Predictors(ratings.table.read("stimulus", str).tolist(), values, before, after)


def _of_choices(weighed_trials: Callable[[Responses], Trials], responses: Responses) -> Predictors:
    trials = weighed_trials(responses)
    if not (names := trials.default_predictors()):
        return Predictors([], {})
    trials, terms = usable_terms(trials, trials.terms(names)[0], named=False)
    values = {
        name: each[:, : len(trials.prefixes)]
        for name, each in terms.items()
        if name not in trials.baseline
    }
    return Predictors(trials.labels("stimulus").tolist(), values)


# For each task: its models, in templates/dataset, and the predictors that they need.
SCRIPTS: dict[str, tuple[str, Callable[[Responses], Predictors]]] = {
    "rating": ("ratings-models.R", _of_ratings),
    "same-different": (
        "same-different-models.R",
        partial(_of_choices, same_different.weighed_trials),
    ),
    "two-choice": ("two-choice-models.R", partial(_of_choices, two_choice.weighed_trials)),
    "triad": ("triad-models.R", partial(_of_choices, triads.weighed_trials)),
}


def r_script(plan: Plan) -> str:
    """The text of analysis/models.R. It is empty for a task that has no script."""
    if plan.study.task not in SCRIPTS:
        return ""
    template, describe = SCRIPTS[plan.study.task]
    found = Predictors([], {})
    with suppress(InputError):  # a study that `fit` would refuse must still be exported
        found = describe(_one_of_each(plan))
    parts = [_OPENING]
    if found.values:
        parts += [
            "# The predictors, as melodylab works them out from each stimulus's notes.\n"
            + _vector("coded_for", (json.dumps(n, ensure_ascii=False) for n in found.stimuli))
            + "values <- list()\n"
            + "".join(_vector(f"values${n}", _numbers(each)) for n, each in found.values.items())
            + "predictors <- names(values)\n",
            _LOOKUP + found.before,
        ]
    parts.append((TEMPLATES / "dataset" / template).read_text(encoding="utf-8") + found.after)
    return "\n".join(parts)


def _one_of_each(plan: Plan) -> Responses:
    """A table in which each main stimulus has had one answer, whichever."""
    study, choice = plan.study, plan.study.choices[0].value
    rows = [
        {"source": "simulated"} | each.row | answer_cells(study, each.row, None, choice, "main")
        for each in plan.main
    ]
    header = list(dict.fromkeys(name for row in rows for name in row))
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "stimuli.csv")).open("w", encoding="utf-8", newline="") as file:
            write_csv(file, header, ([row.get(name) for name in header] for row in rows))
        return read_responses(path)


def _numbers(values: Floats) -> Iterable[str]:
    return ("NA" if np.isnan(value) else f"{value:.7g}" for value in values.T.ravel().tolist())


def _vector(name: str, texts: Iterable[str]) -> str:
    """An assignment in short lines. Only the spaces that are put between elements are broken at."""
    joined = ", ".join(text.replace(" ", "\\u0020") for text in texts)
    lines = fill(joined, 98, break_long_words=False, break_on_hyphens=False).replace("\n", "\n  ")
    return f"{name} <- c(\n  {lines})\n"
