"""Regression models and their files: the published equations, and those that `fit` writes."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from statistics import NormalDist
from typing import Any, ClassVar, Literal, Self

import numpy as np

from experiment.errors import InputError
from experiment.measures.changes import CHANGE_PREDICTORS, Changes, has_equal_notes
from experiment.measures.pair import OutOfRange, Pair
from experiment.music.melody import Melody

Link = Literal["identity", "probit"]
Condition = Literal["same_key", "transposed", "all"]

FORMAT = "melodylab-model"
VERSION = 1
_REFIT = "Fit the model again to get a new file."


@dataclass(frozen=True)
class Equation:
    """An intercept, and a slope for each predictor."""

    intercept: float
    slopes: dict[str, float]

    def predict(self, values: Mapping[str, Any]) -> Any:
        """Takes a number or an array for each predictor."""
        return self.intercept + sum(slope * values[name] for name, slope in self.slopes.items())


@dataclass(frozen=True)
class Range:
    """The variants that listeners rated. Equations on changed notes say nothing beyond them."""

    notes: tuple[int, int]
    changes: tuple[int, int]
    largest_step: int | None  # None if a change left the scale
    equal_notes: bool

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self | None:
        """None unless every pair is a standard and a variant of it."""
        try:
            variants = [Changes(pair) for pair in set(pairs)]
        except OutOfRange:
            return None
        if not variants:
            return None
        notes = [len(variant.old) for variant in variants]
        changes = [len(variant.places) for variant in variants]
        step = None
        with suppress(OutOfRange):
            step = max(map(_largest_step, variants))
        equal = all(
            has_equal_notes(m) for v in variants for m in (v.pair.standard, v.pair.comparison)
        )
        return cls((min(notes), max(notes)), (min(changes), max(changes)), step, equal)

    def check_standard(self, standard: Melody) -> None:
        """Raise OutOfRange if no variant of this standard could be within the range."""
        if not self.notes[0] <= len(standard) <= self.notes[1]:
            raise _beyond(f"melodies of {_span(self.notes)}", f"the standard has {len(standard)}")
        if self.equal_notes and not has_equal_notes(standard):
            raise _beyond("notes of equal length", "the standard's are unequal")

    def check(self, pair: Pair) -> None:
        """Raise OutOfRange, with the reason, if the pair is outside the range."""
        self.check_standard(pair.standard)
        variant = Changes(pair)
        if self.equal_notes and not has_equal_notes(pair.comparison):
            raise _beyond("notes of equal length", "the comparison's are unequal")
        if not self.changes[0] <= len(variant.places) <= self.changes[1]:
            raise _beyond(f"changes of {_span(self.changes)}", f"here {len(variant.places)} differ")
        if self.largest_step is not None and (step := _largest_step(variant)) > self.largest_step:
            raise _beyond(
                f"changes of up to {self.largest_step} scale steps", f"here one is {step}"
            )
        if self.largest_step and not all(map(variant.pitch_distance, variant.places)):
            raise _beyond("changes to another scale step", "here a seventh is only altered")


def _largest_step(variant: Changes) -> int:
    return max(map(variant.pitch_distance, variant.places), default=0)


def _span(limits: tuple[int, int]) -> str:
    low, high = limits
    return f"{low} to {high} notes" if low < high else f"{low} note{'s' * (low != 1)}"


def _beyond(fitted: str, found: str) -> OutOfRange:
    return OutOfRange(f"The equations were fitted on {fitted}; {found}.")


@dataclass(frozen=True)
class Model:
    """Equations for the conditions that were fitted, and what is known of the rated pairs."""

    equations: dict[Condition, Equation]
    scale: tuple[float, float] | None = None  # of the ratings that it predicts
    simulated: bool = False
    about: dict[str, str | int | float] = field(default_factory=dict)
    range: Range | None = None
    columns: tuple[str, ...] = ()  # predictors whose values came from the table, not the notes
    link: Link = "identity"  # "probit" for a scale of two points
    seen: dict[str, tuple[float, float]] = field(default_factory=dict)  # each predictor's extremes

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # a misspelt "range" must not lift it

    @property
    def predictors(self) -> tuple[str, ...]:
        """Those of all its equations."""
        return tuple({name: None for each in self.equations.values() for name in each.slopes})

    @property
    def needs_variants(self) -> bool:
        """False for a model made of measures' parts alone, which applies to any pair."""
        from_notes = [name for name in self.predictors if name not in self.columns]
        return not self.predictors or any(name in CHANGE_PREDICTORS for name in from_notes)

    def condition(self, transposed: bool) -> Condition:
        """Which equation applies."""
        own: Condition = "transposed" if transposed else "same_key"
        if own in self.equations:
            return own
        if "all" not in self.equations:
            raise OutOfRange(f"The model has no equation for {own.replace('_', '-')} pairs.")
        return "all"

    def similarity(self, equation: Equation, values: Mapping[str, Any]) -> Any:
        """An equation's prediction, on the scale of the ratings. Takes numbers or arrays."""
        predicted = equation.predict(values)
        if self.link == "probit":
            low, high = self.scale or (0, 1)
            predicted = low + (high - low) * np.vectorize(NormalDist().cdf)(predicted)
        return np.round(predicted, 12)

    def caution(self, prediction: float, values: Mapping[str, float]) -> str:
        """A sentence if a pair with these predictor values is unlike the rated ones, else ""."""
        reasons = [
            f"{name} is {value:.3g}, where they had {low:.3g} to {high:.3g}"
            for name, value in values.items()
            for low, high in [self.seen.get(name, (value, value))]
            if not low - 1e-9 <= value <= high + 1e-9
        ]
        if self.scale and not self.scale[0] <= prediction <= self.scale[1]:
            low, high = self.scale
            reasons.append(f"the prediction is beyond their scale of {low:g} to {high:g}")
        if not reasons:
            return ""
        return (
            "This pair is outside the range of the pairs that the model was fitted on, so do not "
            f"rely on the prediction: {'; '.join(reasons)}."
        )

    def to_json(self) -> str:
        """The text of its model file."""
        return json.dumps({"format": FORMAT, "version": VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The inverse of `to_json`. `model_from_json` also checks the predictors' names."""
        from pydantic import TypeAdapter, ValidationError

        try:
            fields = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"It is not valid JSON ({error}). {_REFIT}") from None
        if not isinstance(fields, dict) or fields.get("format") != FORMAT:
            raise InputError(f"It is not a model file. {_REFIT}")
        if fields.get("version") != VERSION:
            raise InputError(
                f'Its "version" is not the number {VERSION}. Upgrade melodylab if a later release '
                "wrote it."
            )
        try:
            del fields["format"], fields["version"]
            model = TypeAdapter(cls).validate_python(fields)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))[:80]
            raise InputError(f"At {place}: {fault['msg']}. {_REFIT}") from None
        numbers = [n for e in model.equations.values() for n in (e.intercept, *e.slopes.values())]
        if not numbers or not all(abs(number) < 1e100 for number in numbers):
            raise InputError(f"It needs an equation, with finite coefficients. {_REFIT}")
        return model


def make_model(
    equations: dict[Condition, Equation],
    pairs: Sequence[Pair],
    *,
    scale: tuple[float, float] | None = None,
    simulated: bool = False,
    about: dict[str, str | int | float] | None = None,
    columns: Sequence[str] = (),
    link: Link = "identity",
    seen: Mapping[str, tuple[float, float]] | None = None,
) -> Model:
    """A model that remembers the range of the pairs it was fitted on."""
    used = {name for equation in equations.values() for name in equation.slopes}
    extremes = {
        n: (float(low), float(high)) for n, (low, high) in (seen or {}).items() if n in used
    }
    needed = tuple(name for name in columns if name in used)
    return Model(equations, scale, simulated, about or {}, Range.of(pairs), needed, link, extremes)


PUBLISHED = Model(
    {  # equations 2 and 3
        "same_key": Equation(
            3.56, {"pitch_distance": -0.12, "pitch_direction": 0.17, "contour_change": -0.13}
        ),
        "transposed": Equation(2.85, {"tonal_stability": -0.057, "contour_change": -0.27}),
    },
    scale=(1, 5),
    about={"source": "Vempala and Russo (2012)", "participants": 22},
    range=Range(notes=(8, 8), changes=(1, 1), largest_step=3, equal_notes=True),
)
