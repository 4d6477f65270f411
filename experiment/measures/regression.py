"""A regression model as a measure: it codes a pair's predictors, and applies its equation."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from experiment.measures.changes import CHANGE_PREDICTORS, PAPER_PREDICTORS, Changes
from experiment.measures.measure import Measure, Result
from experiment.measures.model import Model
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.transposition import shifts_to
from experiment.measures.tunes import Floats, Scores, Tunes
from experiment.music.melody import Melody
from experiment.words import listed

Sources = Mapping[str, Measure]  # by predictor, the measure that it is, or is a part of


def code(pair: Pair, names: Sequence[str], sources: Sources) -> dict[str, float]:
    """The values of the named predictors. Each measure is run once, however many parts it gives."""
    values: dict[str, float] = {}
    if of_changes := [name for name in names if name in CHANGE_PREDICTORS]:
        changes = Changes(pair)
        values |= {name: changes.code(name) for name in of_changes}
    results: dict[str, Result] = {}
    for name in names:
        if name not in values:
            measure = sources[name]
            if measure.name not in results:
                results[measure.name] = measure.compare(pair)
            similarity, parts = results[measure.name]
            values[name] = parts.get(name, similarity)
    return {name: values[name] for name in names}


@dataclass
class Regression(Measure):
    """A model's equations, on the scale of the ratings that they were fitted to."""

    name: str
    model: Model
    sources: Sources = field(default_factory=dict, repr=False)
    meaning: str = "The prediction of a fitted model."

    def __post_init__(self) -> None:
        self.scale, self.simulated = self.model.scale, self.model.simulated
        self.thread_safe = True
        if self.model.columns:
            self.limits = _needs(self.model.columns)
        self.applies_to_any_pair = not self.model.needs_variants

    def compare(self, pair: Pair, columns: Mapping[str, float] | None = None) -> Result:
        """Predict a pair's rating. `columns` has the predictors that came from a table."""
        model = self.model
        equation = model.equations[model.condition(transposed=pair.shift != 0)]
        from_table = [name for name in equation.slopes if name in model.columns]
        if missing := [name for name in from_table if name not in (columns or {})]:
            raise OutOfRange(_needs(missing))
        if model.needs_variants and model.range:
            model.range.check(pair)
        parts = code(pair, [n for n in equation.slopes if n not in from_table], self.sources)
        if set(model.predictors) <= set(PAPER_PREDICTORS):
            with suppress(OutOfRange):  # show all five, though the equation needs fewer
                parts = code(pair, PAPER_PREDICTORS, self.sources)
        parts |= {name: value for name, value in (columns or {}).items() if name in from_table}
        result = Result(float(model.similarity(equation, parts)), parts)
        result.caution = model.caution(result.similarity, {n: parts[n] for n in equation.slopes})
        return result

    def score(self, query: Melody, tunes: Tunes) -> Scores:
        if self.model.columns:
            raise OutOfRange(self.limits)
        if self.model.needs_variants:
            return self._score_variants(query, tunes), {}
        values: dict[str, Floats] = {}
        for name in self.model.predictors:
            if name not in values:
                similarity, parts = self.sources[name].score(query, tunes)
                values |= parts | {name: parts.get(name, similarity)}
        scores, transposed = np.full(len(tunes), np.nan), shifts_to(query, tunes) != 0
        for condition in (False, True):
            with suppress(OutOfRange):
                equation = self.model.equations[self.model.condition(condition)]
                predictions = self.model.similarity(equation, values)
                scores = np.where(transposed == condition, predictions, scores)
        return scores, values

    def search_notes(self, query: Melody, hits: Iterable[Melody]) -> list[str]:
        doubtful = sum(bool(self.compare(Pair(query, hit)).caution) for hit in hits)
        note = (
            f"{self.name} was fitted on no pairs like {doubtful:,} of the hits, so do not rely on "
            "their scores. Compare a hit with the query to see why."
        )
        return [note] if doubtful else []

    def _score_variants(self, query: Melody, tunes: Tunes) -> Floats:
        """Only a tune with as many notes as the query can be a variant of it."""
        if self.model.range:
            try:
                self.model.range.check_standard(query)
            except OutOfRange as reason:
                raise OutOfRange(
                    f"{reason} Search with another measure, such as alignment."
                ) from None
        scores = np.full(len(tunes), np.nan)
        for number in np.flatnonzero(tunes.counts == len(query)).tolist():
            with suppress(OutOfRange):
                scores[number] = self.compare(Pair(query, tunes.melody(number))).similarity
        return scores


def _needs(columns: Sequence[str]) -> str:
    return (
        f"The model needs the column{'s' * (len(columns) > 1)} {listed(columns)} from a table of "
        "ratings, which two melodies alone do not give. Evaluate it on such a table, or fit it "
        "again with predictors that come from the notes."
    )
