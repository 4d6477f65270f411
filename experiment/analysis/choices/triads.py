"""The triad task: the similarity matrix, a map by maximum likelihood, and weights of predictors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from experiment.analysis.choices import evaluation, planning
from experiment.analysis.choices.moderators import factor_families, slopes_of
from experiment.analysis.choices.regression import Wanted, tests_within_listeners
from experiment.analysis.choices.result import ChoiceFit
from experiment.analysis.choices.simulation import most_alike
from experiment.analysis.choices.trials import Trials, sampled
from experiment.analysis.choices.weights import fit_weights
from experiment.analysis.listeners import Listener
from experiment.analysis.maps import FEWEST_MELODIES, MOST_MELODIES, SimilarityMap, is_connected
from experiment.analysis.report import words
from experiment.analysis.report.document import Paragraph, Section
from experiment.analysis.results import Result
from experiment.analysis.stats import scaling
from experiment.analysis.stats.jackknife import Estimate
from experiment.analysis.stats.least_squares import Ints
from experiment.analysis.stats.sample import first_of_each, renumbered
from experiment.analysis.tables.rated_pairs import RatedPair, notes_column, read_melodies
from experiment.analysis.tables.responses import Responses
from experiment.errors import InputError
from experiment.measures.loading import MeasureLike
from experiment.measures.pair import Pair
from experiment.music.melody import Melody
from experiment.words import listed

PLACES = ("a", "b", "c")
STAYING = np.array([[1, 2], [0, 2], [0, 1]])  # the places that stay together when each is odd
_UNBALANCED = 0.25
_FEWEST_TO_SPLIT = 40  # trials
_COLUMNS = (*PLACES, *(f"{place}_notes" for place in PLACES))
_PREFIXES = ("bc_", "ac_", "ab_")


@dataclass(frozen=True)
class Validation:
    """Two maps, each from half of the listeners.

    `agreement` is the share of the second half's choices that the first half's map predicts, and
    `by_place` the share that their favourite button does. `weight` is that of the map's closeness
    in a model of their choices that knows the places too. `procrustes_r` is between the two maps.
    """

    agreement: float
    by_place: float
    weight: Estimate | None
    procrustes_r: float


@dataclass(frozen=True, repr=False)
class TriadFit(ChoiceFit):
    """The matrix and the map, and whether the map holds for other listeners."""

    map: SimilarityMap
    shares_by_place: dict[str, float]
    order_is_balanced: bool
    log_likelihood: float | None = None
    validation: Validation | None = None

    title: ClassVar = "The odd one out"

    def findings(self) -> list[str]:
        sentences = []
        if check := self.validation:
            halves = "listeners" if len(self.responses.ids) > 1 else "trials"
            opening = (
                f"A map of these {len(self.map.items):,} melodies from half of the {halves} "
                f"predicted {check.agreement:.0%} of the other half's choices, and the most used "
                f"button alone predicted {check.by_place:.0%}."
            )
            if check.weight and check.weight.sign > 0:
                r, p = words.bounded(check.procrustes_r), words.p_is(check.weight.p)
                sentences.append(
                    f"The choices depend on the melodies, beyond their places (p {p}). {opening} "
                    f"The two halves' maps agree with a Procrustes r of {r}."
                )
            else:
                sentences.append(
                    "It is not clear that the choices depend on the melodies, so do not read the "
                    f"map. {opening}"
                )
        elif self.map.places is not None:
            sentences.append("There are too few choices to check the map, so it may be noise.")
        if not self.order_is_balanced:
            sentences.append(
                f"The order of playing was not balanced, so a liking for one place bends the map "
                f"and the matrix. {self._on_places}"
            )
        return [*sentences, *super().findings()]

    @property
    def _on_places(self) -> str:
        shares = listed(f"{share:.0%}" for share in self.shares_by_place.values())
        return f"The first, second and third melody were chosen in {shares} of the trials."

    def method(self) -> list[str]:
        return [
            self.map.meaning,
            f"{self.map.method} It was checked by fitting half of the listeners, and predicting "
            "the choices of the others beyond each one's liking for a place.",
            *super().method(),
        ]

    def sections(self) -> Iterator[Section]:
        yield self.map.section()
        yield Section("The order of playing", [Paragraph(self._on_places)])
        yield from super().sections()

    def details(self) -> dict[str, Any]:
        own: dict[str, Any] = {
            "triplet_log_likelihood": self.log_likelihood,
            "map_validation": self.validation,
        }
        own |= {
            "shares_by_place": self.shares_by_place,
            "order_is_balanced": self.order_is_balanced,
        }
        return self.map.to_dict() | own | super().details()

    def rows(self) -> list[dict[str, Any]]:
        """The tests, or in a table without predictors, each melody's place on the map."""
        places = self.map.to_dict()["map"] or {}
        return super().rows() or [{"item": n, "x": x, "y": y} for n, (x, y) in places.items()]


def _melodies(responses: Responses) -> tuple[list[str], Ints]:
    """The melodies' names, and the three of each trial."""
    columns = [responses.levels(place) for place in PLACES]
    names = sorted({text for texts, _ in columns for text in texts})
    shown = np.column_stack([np.searchsorted(names, texts)[codes] for texts, codes in columns])
    faulty = (np.diff(np.sort(shown, axis=1)) == 0).any(axis=1)
    if (faulty := faulty | ((shown == 0).any(axis=1) & (names[0] == ""))).any():
        message = "A triad needs three different melodies in a, b and c. Correct or delete the row."
        raise responses.table.fault(int(faulty.argmax()), "a", message)
    if len(names) > MOST_MELODIES:
        raise InputError(f"{responses.file_name} has over {MOST_MELODIES} melodies, the limit.")
    return names, shown


def _notes(responses: Responses, shown: Ints) -> dict[int, Melody]:
    """Each melody as it was first played. It is empty if the table has only names."""
    melodies: dict[int, Melody] = {}
    for place, numbers in zip(PLACES, shown.T, strict=True):
        if not (column := notes_column(responses.table, place)):
            return {}
        rows = first_of_each(renumbered(numbers))
        read = read_melodies(responses.table.where(rows), column, responses.folder)
        melodies = dict(zip(numbers[rows].tolist(), read, strict=True)) | melodies
    return melodies


def _pair_of(*melodies: Melody) -> RatedPair:
    """A predictor may depend on which melody is first, so their notes decide, not their names."""
    first, second = sorted(melodies, key=lambda melody: (len(melody), melody.notes))
    return RatedPair(Pair(first, second), {}, False, "")


def _trials(responses: Responses, shown: Ints) -> Trials:
    size, count = shown.max() + 1, len(shown)
    ends = np.sort(shown[:, STAYING], axis=2)
    keys, pair = np.unique(ends[:, :, 0] * size + ends[:, :, 1], return_inverse=True)
    notes = _notes(responses, shown)
    pairs = [_pair_of(notes[key // size], notes[key % size]) for key in keys.tolist() if notes]
    trial = np.unique(np.sort(shown, axis=1), axis=0, return_inverse=True)[1]
    units = sampled(responses.participant, shown, trial, pair, "melodies")
    baseline = {f"odd_is_{PLACES[n]}": np.outer(np.ones(count), np.eye(3)[n]) for n in (1, 2)}
    chosen = responses.answer.astype(np.intp) - 1
    return Trials(responses, np.arange(count), chosen, units, pairs, _PREFIXES, baseline)


def _validated(trials: Trials, shown: Ints, triads: Ints) -> Validation:
    listener, size = renumbered(trials.units.listener), shown.max() + 1
    held_out = (listener if listener.max() else np.arange(len(trials))) % 2 == 1
    first, second = (scaling.triad_map(size, triads[half])[0] for half in (~held_out, held_out))
    ends = first[shown[held_out][:, STAYING]]
    closeness = -np.linalg.norm(ends[:, :, 0] - ends[:, :, 1], axis=2)
    used = trials.where(held_out)
    # A map is about its own melodies, so only the listeners count as sampled.
    units = replace(used.units, melodies=np.zeros(len(used), np.intp))
    wanted = [Wanted("map", "", 0, closeness)]
    tests = tests_within_listeners({"map": closeness}, used.baseline, used.chosen, units, wanted)
    return Validation(
        float(evaluation.agreements(used, closeness[:, :, None]).mean()),
        float(np.bincount(used.chosen).max() / len(used)),
        tests[0].estimate if tests else None,
        scaling.procrustes_r(first, second),
    )


def _fit_weights(responses: Responses, predictors: Sequence[str]) -> TriadFit:
    """All but the map, which is slow."""
    (names, shown), notes = _melodies(responses), list[str]()
    trials = _trials(responses, shown)
    weights = fit_weights(trials, predictors, notes)
    matrix = SimilarityMap(
        names,
        *scaling.triad_similarity(len(names), _odd_last(shown, trials.chosen)),
        places=None,
        meaning="A pair's similarity is the share of its triads in which the third was odd.",
        method="The map was fitted by maximum likelihood, with the chance that a pair stays "
        "together in proportion to exp(−distance).",
    )
    own_columns = [name for name in responses.column_names if name[:3] in _PREFIXES]
    factors = factor_families(slopes_of(weights), responses, [*_COLUMNS, *own_columns], notes)
    shares = np.bincount(trials.chosen, minlength=len(PLACES)) / len(trials)
    places = dict(zip(PLACES, shares.tolist(), strict=True)), _is_balanced(shown)
    return TriadFit(responses, notes, trials.units, [], weights, factors, matrix, *places)


def _is_balanced(shown: Ints) -> bool:
    """Whether a melody says little about its place, by Cramér's V beyond what chance gives."""
    counts = np.column_stack([np.bincount(place, minlength=shown.max() + 1) for place in shown.T])
    expected = counts.mean(axis=1, keepdims=True)
    excess = np.sum((counts - expected) ** 2 / expected) - 2 * len(counts)
    return bool(excess / (2 * shown.size) < _UNBALANCED**2)


def _odd_last(shown: Ints, odd: Ints) -> Ints:
    return np.take_along_axis(shown, np.column_stack([STAYING[odd], odd]), axis=1)


def fit(responses: Responses, predictors: Sequence[str], rule: object = None) -> TriadFit:
    """The matrix, the map, and weights if the table has the melodies or predictors."""
    result = _fit_weights(responses, predictors)
    if len(result.map.items) < FEWEST_MELODIES or not is_connected(result.map.together):
        result.notes.append(
            f"There is no map. It needs {FEWEST_MELODIES} melodies or more, all linked by triads."
        )
        return result
    names, shown = _melodies(responses)
    trials = _trials(responses, shown)
    triads = _odd_last(shown, trials.chosen)
    places, log_likelihood = scaling.triad_map(len(names), triads)
    return replace(
        result,
        map=replace(result.map, places=places),
        log_likelihood=log_likelihood,
        validation=_validated(trials, shown, triads) if len(trials) >= _FEWEST_TO_SPLIT else None,
    )


def weighed_trials(responses: Responses) -> Trials:
    """The trials to which weights are fitted."""
    return _trials(responses, _melodies(responses)[1])


def evaluate(responses: Responses, measures: Sequence[MeasureLike]) -> Result:
    """How often each measure picks the odd one that listeners picked."""
    return evaluation.evaluate(weighed_trials(responses), measures, evaluation.AGREEMENT)


def respond(listener: Listener, columns: Mapping[str, Any], choices: Sequence[int]) -> int:
    """A simulated answer."""
    notes = [columns[f"{place}_notes"] for place in PLACES]
    return choices[most_alike(listener, [(notes[a], notes[b]) for a, b in STAYING.tolist()])]


effects = partial(planning.effects, _fit_weights)
planned_models = partial(planning.planned_models, _fit_weights)
