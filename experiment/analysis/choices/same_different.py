"""The same-different task: signal detection for each kind of lure, and a probit mixed model.

A hit is "same" to a same trial, and a false alarm is "same" to a lure. d′ is the difference of
their z scores, with the log-linear correction of Hautus (1995).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy.special import ndtri

from experiment.analysis.choices import evaluation, planning
from experiment.analysis.choices.inference import Family
from experiment.analysis.choices.moderators import Slopes, factor_families
from experiment.analysis.choices.regression import Wanted, tests_within_listeners
from experiment.analysis.choices.result import (
    ChoiceFit,
    allowing_for,
    family_blocks,
    named,
    probit_model,
    probit_section,
)
from experiment.analysis.choices.simulation import likeness
from experiment.analysis.choices.trials import Trials, sampled
from experiment.analysis.choices.weights import fit_weights
from experiment.analysis.factors import MOST_LEVELS
from experiment.analysis.listeners import Listener
from experiment.analysis.report import drawing, words
from experiment.analysis.report.document import Chart, Section, Table
from experiment.analysis.results import Result
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.mixed import INTERCEPT, MixedFit
from experiment.analysis.tables.responses import Responses
from experiment.errors import InputError
from experiment.measures.loading import MeasureLike
from experiment.words import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAME = "same"
FORMULA = 'response == "same" ~ kind + (1 | participant) + (1 | stimulus)'
FIGURES = {
    "hit_rate": "Hits",
    "false_alarm_rate": "False alarms",
    "d_prime": "d′",
    "criterion": "Criterion",
}
MOST_KINDS = 40
_COLUMNS = ("kind", "response", "standard", "comparison", "stimulus")
_ASSUMED_D_PRIME, _ASSUMED_DIFFERENCE = 0.5, 0.3  # our own guesses, for `power`


@dataclass(frozen=True)
class Detection:
    """The FIGURES for one kind of lure. The rates are as observed, and the rest is corrected."""

    mean: dict[str, float]
    sd: dict[str, float]
    participants: dict[str, dict[str, float]]


@dataclass(frozen=True, repr=False)
class SameDifferentFit(ChoiceFit):
    """`lures` has each listener's signal detection. `own` tests d′, and its differences."""

    lures: dict[str, Detection]
    probit: MixedFit | None

    title: ClassVar = "Same or different"
    references: ClassVar = (
        *ChoiceFit.references,
        "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing effects on "
        "estimated values of d′. Behavior Research Methods, Instruments, & Computers, 27, 46–51.",
    )

    def findings(self) -> list[str]:
        detection, differences = self.own
        clear = {test.name for test in detection.found}
        ranked = sorted(detection.tests, key=lambda test: -abs(test.estimate.estimate))
        told = [test for test in ranked if test.name in clear and test.estimate.estimate > 0]
        backwards = [test for test in ranked if test.name in clear and test.estimate.estimate < 0]
        unclear = [test for test in ranked if test.name not in clear]
        told_apart = "listeners told these lures from same trials"
        doubt = f"It is not clear{allowing_for(detection)} that {told_apart}"
        sentences = [
            f"{opening}. Their d′ was: {named(tests, MOST_LEVELS)}."
            for opening, tests in (
                (told_apart.capitalize(), told),
                ('Listeners called these lures "same" more often than same trials', backwards),
                (doubt, unclear),
            )
            if tests
        ]
        if differences.found:
            sentences.append(f"Kinds of lure differed in d′: {named(differences.found)}.")
        elif differences.tests:
            doubt = f"It is not clear{allowing_for(differences)}"
            sentences.append(f"{doubt} that kinds of lure differed in d′.")
        return [*sentences, *super().findings()]

    def method(self) -> list[str]:
        return [
            'A hit was "same" to a same trial, and a false alarm "same" to a lure.',
            "For each listener and kind of lure, d′ and the criterion were worked out with the "
            "log-linear correction (Hautus, 1995).",
            "Tests used the d′ of a probit model with a criterion for each listener, fitted with "
            "Firth's (1993) reduction of bias.",
            "A probit mixed model had random intercepts for participants and stimuli.",
            *super().method(),
        ]

    def sections(self) -> Iterator[Section]:
        rows = [
            [words.label(kind), f"{len(each.participants):,}"]
            + [f"{words.fixed(each.mean[n])} ({words.fixed(each.sd[n])})" for n in FIGURES]
            for kind, each in self.lures.items()
        ]
        note = 'Means over listeners, with SDs. A negative criterion is a leaning towards "same".'
        table = Table("Signal detection", ["Lure", "Listeners", *FIGURES.values()], rows, note)
        chart = Chart(
            "Each listener's d′", "A point is a listener, and a bar the mean.", self._plot
        )
        tests = [block for family in self.own if family.tests for block in family_blocks(family)]
        yield Section("Signal detection", [table, chart, *tests])
        yield from super().sections()
        yield from probit_section(self.probit, FORMULA)

    def _plot(self, figure: "Figure") -> None:
        figure.set_size_inches(drawing.WIDTH, 1.1 + 0.5 * len(self.lures))
        axes = figure.subplots()
        axes.axvline(0, color=drawing.GREY, linewidth=0.8, linestyle=":")
        for place, each in enumerate(self.lures.values()):
            values = np.array([own["d_prime"] for own in each.participants.values()])
            drawing.strip_plot(axes, place, values)
            axes.vlines(each.mean["d_prime"], place - 0.35, place + 0.35, color=drawing.INK)
        axes.set_yticks(range(len(self.lures)), [drawing.shown(words.label(k)) for k in self.lures])
        axes.invert_yaxis()
        axes.set_xlabel("d′")

    def details(self) -> dict[str, Any]:
        probit = self.probit.to_dict() if self.probit else None
        return {"lures": self.lures, "probit": probit, **super().details()}


def _kinds(responses: Responses) -> tuple[list[str], Ints]:
    """The kinds, with "same" first, and each row's place among them."""
    texts, codes = responses.levels("kind")
    for name in ("kind", "stimulus"):
        if (empty := ~responses.table.read(name, bool, bool)).any():
            raise responses.table.fault(int(empty.argmax()), name, "The cell is empty. Fill it in.")
    spelling = {text.casefold(): text for text in texts} | {SAME: SAME}
    kinds = [SAME, *sorted(key for key in spelling if key != SAME)]
    kind = np.array([kinds.index(text.casefold()) for text in texts[: MOST_KINDS + 1]])
    if len(texts) > MOST_KINDS or kind.min() > 0 or len(kinds) < 2:
        raise InputError(
            f'{responses.file_name}: The column kind must hold "same" for the same trials, and '
            f"1 to {MOST_KINDS - 1} kinds of lure. It holds {listed(t[:40] for t in texts[:6])}."
        )
    return [spelling[key] for key in kinds], kind[codes]


def _trials(responses: Responses) -> Trials:
    table = responses.table
    if responses.has_pairs:
        pairs, pair, item = responses.pairs, responses.pair, responses.items[responses.pair]
        standard = responses.standards[pair]
    else:
        pairs, pair = [], table.groups([*responses.pooled, "stimulus", "kind"])
        item, standard = pair, table.groups(["standard"]) if table.has("standard") else pair
    melodies = standard[:, None]
    if table.has("comparison_name"):  # all pairs of some melodies, so both sides are sampled
        names = [table.read(f"{side}_name", str) for side in ("standard", "comparison")]
        melodies = np.unique(np.column_stack(names), return_inverse=True)[1]
    options = np.column_stack([pair, np.full(len(pair), -1)])
    noun = "standards" if table.has("standard") else "stimuli"
    units = sampled(responses.participant, melodies, item, options, noun)
    baseline = {INTERCEPT: np.outer(np.ones(len(pair)), [1, 0])}
    chosen = responses.answer.astype(np.intp) - 1
    return Trials(responses, np.arange(len(pair)), chosen, units, pairs, ("",), baseline)


def _detection(responses: Responses, kinds: list[str], kind: Ints) -> dict[str, Detection]:
    shape = responses.participant.max() + 1, len(kinds)
    cell = np.ravel_multi_index((responses.participant, kind), shape)
    yes, trials = (
        np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape).astype(float)
        for weights in (responses.answer == 1, None)
    )
    rate, z = yes / np.maximum(trials, 1), ndtri((yes + 0.5) / (trials + 1))
    found = {}
    for lure in range(1, len(kinds)):
        own = rate[:, 0], rate[:, lure], z[:, 0] - z[:, lure], -(z[:, 0] + z[:, lure]) / 2
        if len(heard := np.flatnonzero(trials[:, 0] * trials[:, lure])):
            figures = np.column_stack(own)[heard]
            sd = figures.std(axis=0, ddof=1) if len(heard) > 1 else np.full(len(FIGURES), np.nan)
            ids = [responses.ids[place] if responses.ids else "all" for place in heard]
            each = dict(zip(ids, map(_by_figure, figures), strict=True))
            found[kinds[lure]] = Detection(_by_figure(figures.mean(axis=0)), _by_figure(sd), each)
    return found


def _by_figure(values: Floats) -> dict[str, float]:
    return dict(zip(FIGURES, values.tolist(), strict=True))


def _d_prime_tests(trials: Trials, kinds: list[str], kind: Ints) -> list[Family]:
    terms = {f"{name} lure": np.outer(kind == n, [-1.0, 0]) for n, name in enumerate(kinds) if n}
    each = [
        Wanted(name, words.spoken(name), _ASSUMED_D_PRIME, terms[term], {term: 1})
        for name, term in zip(kinds[1:], terms, strict=True)
    ]
    between = [
        Wanted(
            f"{b.name} vs {a.name}",
            f"{b.words} minus {a.words}",
            _ASSUMED_DIFFERENCE,
            b.slope_of,
            {f"{b.name} lure": 1, f"{a.name} lure": -1},
        )
        for a, b in combinations(each, 2)
        if len(each) <= MOST_LEVELS
    ]
    wanted = each + between
    tests = tests_within_listeners(terms, trials.baseline, trials.chosen, trials.units, wanted)
    note = "They come from one model of all listeners, each with their own criterion."
    return [
        Family("d_prime", "Tests of d′", "units of d′", note, tests[: len(each)]),
        Family("lure_differences", "Differences in d′", "units of d′", "", tests[len(each) :]),
    ]


def fit(responses: Responses, predictors: Sequence[str], rule: object = None) -> SameDifferentFit:
    """Signal detection, and weights that say which lures pass for the same tune."""
    kinds, kind = _kinds(responses)
    trials, notes = _trials(responses), list[str]()
    lures = _detection(responses, kinds, kind)
    everybody = len(np.unique(responses.participant))
    if partial_kinds := [
        name for name in kinds[1:] if name not in lures or len(lures[name].participants) < everybody
    ]:
        notes.append(
            f"Not all {counted(everybody, 'listener')} heard both same trials and these lures, so "
            f"their means are of fewer: {listed(partial_kinds)}."
        )
    of_lures = {f"kind{name}": kind == place for place, name in enumerate(kinds) if place}
    terms = trials.baseline | {name: np.outer(rows, [1, 0]) for name, rows in of_lures.items()}
    sensitivity = {
        name: (f"sensitivity (d′) to {words.spoken(name)}", np.outer(kind == place, [-1.0, 0]))
        for place, name in enumerate(kinds[:MOST_LEVELS])
        if place
    }
    stimulus = responses.table.groups([*responses.pooled, "stimulus"])
    return SameDifferentFit(
        responses,
        notes,
        units=trials.units,
        own=_d_prime_tests(trials, kinds, kind),
        weights=fit_weights(trials.where(kind > 0), predictors, notes),
        factors=factor_families([Slopes(trials, terms, sensitivity)], responses, _COLUMNS, notes),
        lures=lures,
        probit=probit_model(responses, {INTERCEPT: 1, **of_lures}, stimulus, notes),
    )


def weighed_trials(responses: Responses) -> Trials:
    """The trials to which weights are fitted: those of the lures."""
    return _trials(responses).where(_kinds(responses)[1] > 0)


def evaluate(responses: Responses, measures: Sequence[MeasureLike]) -> Result:
    """How well each measure predicts which lures are called the same."""
    return evaluation.evaluate(weighed_trials(responses), measures, evaluation.CORRELATION)


def respond(listener: Listener, columns: Mapping[str, Any], choices: Sequence[int]) -> int:
    """A simulated answer. About four same trials in five are called the same."""
    alike = 0.9 + likeness(listener, columns["standard"], columns["comparison"])
    alike += 0.3 * listener.trait("leaning") - 0.4 * (columns["kind"] != SAME)
    return choices[0 if alike + listener.rng.gauss() > 0 else 1]


effects = partial(planning.effects, fit)
planned_models = partial(planning.planned_models, fit)
