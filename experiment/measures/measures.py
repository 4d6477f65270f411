"""Every measure, declared once, and how to get one by name, model file or model."""

from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, Protocol

from experiment.errors import InputError
from experiment.measures.model import PUBLISHED, Model
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import PAPER_PREDICTORS, code_pair
from experiment.music.key import Key
from experiment.music.melody import Melody

if TYPE_CHECKING:
    from experiment.measures.tunes import Floats, Tunes

MEANINGS = {
    "vempala-russo": "Predicted rating of a one-note change, 1 to 5 (Vempala and Russo 2012).",
    "mongeau-sankoff": "Edit distance on pitch and length, 0 to 1 (Mongeau and Sankoff 1990).",
    "rhythm-contour": "Downbeats and pitch contour, 0 to 1 (MIREX 2013).",
    "alignment": "Note-by-note alignment in any key and tempo, for tunes and excerpts, 0 to 1.",
}
MEASURES = tuple(MEANINGS)
MAX_MODEL_BYTES = 100_000


class Result(NamedTuple):
    similarity: float
    parts: dict[str, float]


class Measure(Protocol):
    @property
    def name(self) -> str: ...

    def compare(self, pair: Pair) -> Result:
        """Raises OutOfRange, with the reason, for a pair that the measure does not apply to."""

    def search(self, query: Melody, key: Key | None, tunes: "Tunes", top: int) -> "Floats":
        """A score for each tune, right for at least the best `top`; NaN for one out of range."""


@dataclass(frozen=True)
class Algorithm:
    """A measure with a module of its own name, which is imported on first use."""

    name: str

    def compare(self, pair: Pair) -> Result:
        return Result(*self._module().compare(pair))

    def search(self, query: Melody, key: Key | None, tunes: "Tunes", top: int) -> "Floats":
        if self.name == "alignment":
            from experiment.search.ranking import rank

            return rank(query, tunes, top)
        similarity: Floats = self._module().rank(query, key, tunes, top)
        return similarity

    def _module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.name.replace('-', '_')}")


@dataclass(frozen=True)
class Regression:
    """A model's equations, on the scale of the ratings that they were fitted to."""

    name: str
    model: Model

    def compare(self, pair: Pair) -> Result:
        model = self.model
        equation = model.equations[model.condition(transposed=pair.shift != 0)]
        if model.needs_variants and model.range:
            model.range.check(pair)
        parts = code_pair(pair, list(equation.slopes))
        if set(model.predictors) <= set(PAPER_PREDICTORS):
            with suppress(OutOfRange):  # show all five, though the equation needs fewer
                parts = code_pair(pair, PAPER_PREDICTORS)
        return Result(round(equation.predict(parts), 12), parts)

    def search(self, query: Melody, key: Key | None, tunes: "Tunes", top: int) -> "Floats":
        from experiment.search.model_search import part_scores, variant_scores

        if not self.model.needs_variants:
            return part_scores(self.model, query, key, tunes)
        if self.model.range:
            self.model.range.check_standard(query)
        return variant_scores(query, tunes, lambda tune: self.compare(Pair(query, tune, key))[0])


def load_measure(measure: str | PathLike[str] | Model) -> Measure:
    """One of MEASURES, the path of a model file, or a model."""
    if isinstance(measure, Model):
        return Regression("model", measure)
    name = str(measure).strip().lower().replace("_", "-")
    if name == "vempala-russo":
        return Regression(name, PUBLISHED)
    if name in MEASURES:
        return Algorithm(name)
    return Regression(str(measure), load_model(measure))


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model file that `melodylab fit --model` wrote."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_MODEL_BYTES + 1)
    except (OSError, ValueError):
        nearest = get_close_matches(str(path)[:40].lower(), MEASURES, n=1)
        advice = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(MEASURES)}."
        raise InputError(
            f'"{str(path)[:200]}" is neither a measure nor a readable model file. {advice}'
        ) from None
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{path}: It is too large to be a model file. Give the one `fit` wrote.")
    try:
        return Model.from_json(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
