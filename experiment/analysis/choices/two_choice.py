"""The two-choice task: which kinds of comparison, and which predictors, count as closer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy.special import ndtr

from experiment.analysis.choices import evaluation, planning
from experiment.analysis.choices.inference import Family, Test, transformed
from experiment.analysis.choices.moderators import Slopes, factor_families, slopes_of
from experiment.analysis.choices.regression import (
    ChoiceRegression,
    Wanted,
    estimable,
    tests_within_listeners,
)
from experiment.analysis.choices.result import (
    MOST_NAMED,
    ChoiceFit,
    allowing_for,
    family_blocks,
    probit_model,
    probit_section,
)
from experiment.analysis.choices.simulation import most_alike
from experiment.analysis.choices.trials import Trials, sampled
from experiment.analysis.choices.weights import fit_weights
from experiment.analysis.factors import MOST_LEVELS
from experiment.analysis.listeners import Listener
from experiment.analysis.report import words
from experiment.analysis.report.document import Section, Table
from experiment.analysis.results import Result
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.mixed import INTERCEPT, MixedFit
from experiment.analysis.tables import screening
from experiment.analysis.tables.rated_pairs import RatedPair, notes_column, numbered, read_pairs
from experiment.analysis.tables.responses import Responses
from experiment.measures.loading import MeasureLike
from experiment.words import listed

SIDES = ("a", "b")
FORMULA = 'chosen == "a" ~ the kind of a less that of b + (1 | participant) + (1 | stimulus)'
_ASSUMED = 0.25  # probits, or 60% of choices: our own guess, for `power`


@dataclass(frozen=True, repr=False)
class TwoChoiceFit(ChoiceFit):
    """`own` tests each kind of comparison against each other, and the order of playing."""

    probit: MixedFit | None
    confounded: list[str]  # pairings of kinds that were played in one order only

    title: ClassVar = "Which is closer"

    def findings(self) -> list[str]:
        kinds, order = self.own
        sentences = []
        if kinds.found:
            clearest = "; ".join(map(_as_share, kinds.found[:MOST_NAMED]))
            sentences.append(
                f"In {len(kinds.found)} of {len(kinds.tests)} pairings, one kind of comparison was "
                f"clearly heard as closer. The share of choices for {clearest}."
            )
        elif kinds.tests:
            doubt = f"It is not clear{allowing_for(kinds)}"
            sentences.append(f"{doubt} that any kind of comparison was heard as closer.")
        if self.confounded or not order.tests:
            what = listed(self.confounded[:MOST_NAMED]) or "every trial"
            sentences.append(
                f"The order of playing was fixed for {what}. A liking for a comparison cannot be "
                "told apart from a liking for its place there, so neither is tested."
            )
        if order.found:
            sentences.append(f"The order mattered: the share for {_as_share(order.tests[0])}.")
        elif not (kinds.tests or self.weights):
            sentences.append("The table has no kinds of comparison or melodies to explain choices.")
        return [*sentences, *super().findings()]

    def method(self) -> list[str]:
        return [
            "The share of choices for each kind of comparison over each other was compared with "
            "one half, in a probit model that gave each listener their own liking for the first "
            "place, with Firth's (1993) reduction of bias.",
            "A probit mixed model had random intercepts for participants and stimuli.",
            *super().method(),
        ]

    def sections(self) -> Iterator[Section]:
        rows = [
            [words.label(test.words), words.percent(share), f"[{low:.1%}, {high:.1%}]"]
            for test, (share, low, high) in self._shares()
        ]
        table = Table("Shares of choices", ["Chosen as closer", "Share", "95% CI"], rows)
        tests = family_blocks(self.own[0]) if self.own[0].tests else ()
        yield Section("Choices", [table, *tests])
        yield from super().sections()
        yield from probit_section(self.probit, FORMULA)

    def _shares(self) -> list[tuple[Test, tuple[float, float, float]]]:
        return [(test, transformed(test.estimate, ndtr)) for f in self.own for test in f.tests]

    def details(self) -> dict[str, Any]:
        shares = {
            t.name: {"share": share, "interval": ends} for t, (share, *ends) in self._shares()
        }
        probit = self.probit.to_dict() if self.probit else None
        own = {"shares": shares, "probit": probit, "confounded_with_order": self.confounded}
        return own | super().details()


def _as_share(test: Test) -> str:
    """From the side that was chosen more often."""
    (share, low, high), said = transformed(test.estimate, ndtr), test.words
    if share < 0.5:
        share, low, high = 1 - share, 1 - high, 1 - low
        sides = said.split(" over ", 1)
        said = " over ".join(sides[::-1]) if len(sides) > 1 else "the comparison played second"
    return f"{said} was {share:.0%}, 95% CI [{low:.1%}, {high:.1%}]"


def weighed_trials(responses: Responses) -> Trials:
    """The trials to which weights are fitted, which are all of them."""
    table, count = responses.table, len(responses)
    standard, *others = (notes_column(table, name) for name in ("standard", *SIDES))
    pairs: list[RatedPair] = []
    if standard and all(others):
        # The two comparisons may be in different keys, so each one's transposition is worked out.
        notes = screening.without(table, ["transposition"])
        read = [read_pairs(notes, responses.folder, (standard, str(other))) for other in others]
        every = [rated for own, _ in read for rated in own]
        number = numbered([rated.identity for rated in every])
        pairs = [every[place] for place in np.unique(number, return_index=True)[1]]
        pair = number[np.column_stack([read[0][1], len(read[0][0]) + read[1][1]])]
        melody = numbered([rated.standard for rated in pairs])[pair[:, :1]]
    else:
        melody = table.groups(["standard"])[:, None]
        name = np.unique([table.read(side, str) for side in SIDES], return_inverse=True)[1].T
        pair = np.unique(melody * (name.max() + 1) + name, return_inverse=True)[1]
    names = [table.read(n, str) for n in ("standard_name", *(f"{s}_variant" for s in SIDES))]
    if table.has("standard_name") and set(names[1]) <= set(names[0]):  # each takes every role
        melody = np.unique(np.column_stack(names), return_inverse=True)[1]
    trial = np.unique(np.sort(pair, axis=1), axis=0, return_inverse=True)[1]
    units = sampled(responses.participant, melody, trial, pair, "standards")
    baseline = {"played_first": np.outer(np.ones(count), [1, 0])}
    chosen = responses.answer.astype(np.intp) - 1
    return Trials(responses, np.arange(count), chosen, units, pairs, ("a_", "b_"), baseline)


def _kinds(trials: Trials) -> dict[str, Floats]:
    """For each kind of comparison, which options are of it."""
    if not all(trials.responses.find(f"{side}_kind") for side in SIDES):
        return {}
    labels = np.column_stack([trials.labels(f"{side}_kind") for side in SIDES])
    kinds = sorted(set(labels.ravel()) - {""})
    return {kind: (labels == kind).astype(float) for kind in kinds if len(kinds) <= MOST_LEVELS}


def _own_tests(
    trials: Trials, kinds: dict[str, Floats]
) -> tuple[list[Test], list[Test], list[str]]:
    """Each kind against each later one, the order of playing, and the pairings that have no test.

    A kind can be told from its place only if it was played in both places.
    """
    terms, wanted, confounded = {}, [], []
    pairs = trials.units.pairs
    trial = np.unique(np.sort(pairs, axis=1), axis=0, return_inverse=True)[1]
    forwards = np.bincount(trial, pairs[:, 0] < pairs[:, 1]) / np.bincount(trial)
    balanced = ((forwards > 0) & (forwards < 1))[trial]
    for a, b in combinations(kinds, 2):
        name, said = f"{a} vs {b}", f"{words.spoken(a)} over {words.spoken(b)}"
        terms[name] = kinds[a] * kinds[b][:, ::-1]
        if (orders := terms[name].any(axis=0)).all():
            wanted.append(Wanted(name, said, _ASSUMED, terms[name]))
            balanced |= terms[name].any(axis=1)
        elif orders.any():
            confounded.append(f"{words.spoken(a)} against {words.spoken(b)}")
            balanced &= ~terms[name].any(axis=1)
    if not balanced.any():
        return [], [], confounded
    used = trials.where(balanced)
    terms = {name: values[balanced] for name, values in terms.items()}
    first = Wanted("played_first", "the comparison played first", 0, used.baseline["played_first"])
    every = used.baseline | terms
    shared = ChoiceRegression(
        {n: every[n] for n in estimable(every)}, used.chosen, used.units, firth=True
    )
    wanted = [each._replace(slope_of=terms[each.name]) for each in wanted]
    of_kinds = tests_within_listeners(terms, used.baseline, used.chosen, used.units, wanted)
    return of_kinds, shared.tests([first]), confounded


def fit(responses: Responses, predictors: Sequence[str], rule: object = None) -> TwoChoiceFit:
    """The shares of choices for each kind of comparison, and the weights of predictors."""
    trials, notes = weighed_trials(responses), list[str]()
    kinds = _kinds(trials)
    of_pairings, order, confounded = _own_tests(trials, kinds)
    note = "A positive estimate means that the first kind was heard as closer."
    weights = fit_weights(trials, predictors, notes)
    terms = trials.baseline | {f"kind{name}": kinds[name] for name in list(kinds)[1:]}
    fixed = {name: terms[name] @ [1, -1] for name in estimable(terms)[1:]}
    reference, *others = list(kinds) or [""]
    closeness = {
        name: (f"closeness of {words.spoken(name)} against {words.spoken(reference)}", kinds[name])
        for name in others
    }
    of_kinds = [Slopes(trials, terms, closeness)] * (bool(others) and not confounded)
    stimulus = responses.table.groups(["standard", *SIDES])
    own_columns = [name for name in responses.column_names if name[:2] in trials.prefixes]
    return TwoChoiceFit(
        responses,
        notes,
        units=trials.units,
        own=[
            Family("kinds", "Kinds of comparison", "probits", note, of_pairings),
            Family("order", "Order of playing", "probits", "", order),
        ],
        weights=weights,
        confounded=confounded,
        factors=factor_families(
            [*of_kinds, *slopes_of(weights)], responses, ["standard", *SIDES, *own_columns], notes
        ),
        probit=probit_model(responses, {INTERCEPT: 1, **fixed}, stimulus, notes),
    )


def evaluate(responses: Responses, measures: Sequence[MeasureLike]) -> Result:
    """How often each measure picks the comparison that listeners picked."""
    return evaluation.evaluate(weighed_trials(responses), measures, evaluation.AGREEMENT)


def respond(listener: Listener, columns: Mapping[str, Any], choices: Sequence[int]) -> int:
    """A simulated answer."""
    return choices[most_alike(listener, [(columns["standard"], columns[side]) for side in SIDES])]


effects = partial(planning.effects, fit)
planned_models = partial(planning.planned_models, fit)
