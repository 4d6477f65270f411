"""The analysis of each task, and `fit` and `evaluate` for any of them.

A task's analysis is a module with the functions of `TaskAnalysis`, and one line in ANALYSES.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from experiment.analysis.choices import same_different, triads, two_choice
from experiment.analysis.factors import study_of
from experiment.analysis.listeners import Listener
from experiment.analysis.rating import task as rating
from experiment.analysis.results import Preregistration, Result, registered_tests
from experiment.analysis.stats.least_squares import Rule
from experiment.analysis.stats.power import Assumptions, Effect
from experiment.analysis.tables.responses import Responses
from experiment.measures.loading import MeasureLike
from experiment.words import listed


class TaskAnalysis(Protocol):
    """`responses` are always those of the module's own task."""

    def fit(self, responses: Any, predictors: Sequence[str], rule: Rule, /) -> Result:
        """Answer the study's question. With no `predictors`, use the task's default ones."""

    def evaluate(self, responses: Any, measures: Sequence[MeasureLike], /) -> Result:
        """Score measures against the responses. With no `measures`, use the default ones."""

    def respond(
        self, listener: Listener, columns: Mapping[str, Any], choices: Sequence[int], /
    ) -> int:
        """A simulated listener's choice on the trial that has these columns."""

    def effects(self, responses: Any, assumed: Assumptions, /) -> list[Effect]:
        """What `fit` will test, with its variances in these simulated responses."""

    def planned_models(self, responses: Any, /) -> list[str]:
        """Markdown paragraphs on what `fit` will do, given simulated responses to the study."""


ANALYSES: dict[str, TaskAnalysis] = {
    "rating": rating,
    "same-different": same_different,
    "two-choice": two_choice,
    "triad": triads,
}


def fit(
    ratings: Responses,
    predictors: str | Sequence[str] | None = None,
    *,
    rule: Rule | None = None,
    preregistration: str | PathLike[str] | None = None,
) -> Result:
    """Answer a study's question, and rebuild a similarity measure from its responses.

    Args:
        ratings: What `read_ratings` or `read_responses` gave.
        predictors: Predictors, measures, parts of measures or columns of the table. The default
            for variants is the paper's five, and for other pairs the parts of `alignment`.
        rule: The thresholds of the stepwise selection, for ratings.
        preregistration: A preregistration file, whose design is compared with that of the data.

    Returns:
        The result. `findings()` says what was found, `to_frame()` gives the estimates as a data
        frame, `to_dict()` gives everything, `report()` gives an HTML page, and `model()` gives a
        measure.

    Raises:
        InputError: If a predictor is unknown, or the data allow no analysis.

    >>> import experiment
    >>> result = experiment.fit(experiment.simulate("replication", participants=12, seed=1))
    >>> list(result.model().equations)
    ['same_key', 'transposed']
    """
    names = [predictors] if isinstance(predictors, str) else list(predictors or ())
    rule = rule or Rule()
    if not preregistration:
        return ANALYSES[ratings.task].fit(ratings, names, rule)
    from experiment.study_file.preregistration import preregistration_hash, registered_hash

    with Path(preregistration).open(encoding="utf-8", errors="replace") as file:
        text = file.read(10_000_000)
    registered, study = registered_hash(text), study_of(ratings)
    result = ANALYSES[ratings.task].fit(ratings, names, rule)
    result, missing = result.as_registered(registered_tests(text))
    departures = _departures(ratings, names, rule)
    departures += [f"registered tests could not be made: {listed(missing)}"] * bool(missing)
    matches = preregistration_hash(study) == registered if study else None
    return replace(result, preregistration=Preregistration(registered, matches, departures))


def evaluate(ratings: Responses, measures: MeasureLike | Sequence[MeasureLike] = ()) -> Result:
    """Score similarity measures against a study's responses, and test whether they differ.

    Args:
        ratings: What `read_ratings` or `read_responses` gave.
        measures: Names of measures, models, model files, or functions of two melodies.

    Returns:
        The result, with the same methods as that of `fit`, but no model.

    Raises:
        InputError: If a measure is unknown, or applies to too few of the pairs.

    >>> import experiment
    >>> ratings = experiment.simulate("evaluation", participants=6, seed=1)
    >>> list(experiment.evaluate(ratings, "alignment").to_dict()["same_key"])
    ['alignment', 'mongeau-sankoff']
    """
    several = isinstance(measures, Sequence) and not isinstance(measures, str)
    return ANALYSES[ratings.task].evaluate(ratings, measures if several else [measures])  # type: ignore[arg-type, list-item]


def fit_report(result: Result) -> str:
    """The report on a result of `fit`, as one HTML page. The same as `result.report()`."""
    return result.report()


def evaluation_report(result: Result) -> str:
    """The report on a result of `evaluate`, as one HTML page. The same as `result.report()`."""
    return result.report()


def _departures(responses: Responses, predictors: Sequence[str], rule: Rule) -> list[str]:
    """A preregistration plans the default analysis of all the data."""
    thresholds = f"the stepwise thresholds were {rule.enter:g} and {rule.remove:g}"
    return [
        *[f"the predictors were {listed(predictors)}"] * bool(predictors),
        *[thresholds] * (rule != Rule()),
        *(
            f"only rows with {column} = {value} were used"
            for column, value in responses.only.items()
        ),
        *(f"several values of {column} were pooled" for column in responses.pooled),
    ]
