"""Getting a measure from what a user gives: a name, a model, a model file or a function."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from os import PathLike
from pathlib import Path

from experiment.errors import InputError
from experiment.measures.measure import FunctionMeasure, Measure
from experiment.measures.model import Model
from experiment.measures.predictors import SOURCES, check_predictors
from experiment.measures.regression import Regression
from experiment.measures.table import MEASURES, TABLE
from experiment.music.melody import Melody

MeasureLike = Measure | Model | str | PathLike[str] | Callable[[Melody, Melody], float]

MAX_MODEL_BYTES = 100_000


def load_measure(measure: MeasureLike) -> Measure:
    """The measure for one of MEASURES, a model, a model file's path, or a function."""
    if isinstance(measure, Measure):
        return measure
    if isinstance(measure, Model):
        return Regression("model", _checked(measure), SOURCES)
    if callable(measure):
        return FunctionMeasure(measure)
    name = str(measure).strip().lower().replace("_", "-")
    if name.endswith(".py"):
        raise InputError(
            f"{measure}: a function of your own is a measure only in Python, as in "
            "experiment.compare(a, b, measure=my_function)."
        )
    return TABLE.get(name) or Regression(str(measure), load_model(measure), SOURCES)


def load_measures(measures: Iterable[MeasureLike]) -> dict[str, Measure]:
    """Measures by name. One given twice counts once, and others that share a name are numbered."""
    named: dict[str, Measure] = {}
    for measure in map(load_measure, measures):
        is_other = named.get(measure.name, measure) != measure
        named[f"{measure.name} {len(named) + 1}" if is_other else measure.name] = measure
    return named


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model file that `melodylab fit --model` wrote.

    Args:
        path: The model file.

    Returns:
        The model, with its `equations`, `scale`, `range`, `about` and `simulated`. It can be given
        wherever a measure is taken.

    Raises:
        InputError: If the file cannot be read, or is not a model file.

    >>> from tempfile import TemporaryDirectory
    >>> from experiment.measures.model import PUBLISHED
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "model.json").write_text(PUBLISHED.to_json())
    ...     load_model(Path(folder, "model.json")).equations["transposed"].intercept
    2.85
    """
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_MODEL_BYTES + 1)
    except (OSError, ValueError):
        nearest = get_close_matches(str(path)[:40].lower(), MEASURES, n=1)
        advice = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(MEASURES)}."
        raise InputError(
            f'"{str(path)[:200]}" is neither a measure nor a readable model file. {advice}'
        ) from None
    try:
        return model_from_json(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def model_from_json(data: bytes) -> Model:
    """The model in a model file's bytes. Raises InputError if it cannot be used."""
    if len(data) > MAX_MODEL_BYTES:
        raise InputError("It is too large to be a model file. Give the one that `fit` wrote.")
    return _checked(Model.from_json(data))


def _checked(model: Model) -> Model:
    check_predictors([name for name in model.predictors if name not in model.columns])
    return model
