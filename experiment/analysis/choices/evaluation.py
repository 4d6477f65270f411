"""`evaluate` for choices: how well each measure predicts them, and whether two measures differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from experiment.analysis.choices.inference import Units, transformed
from experiment.analysis.choices.result import JACKKNIFE_REFERENCE, MOST_NAMED
from experiment.analysis.choices.trials import Trials, has_values
from experiment.analysis.report import drawing, words
from experiment.analysis.report.document import Chart, Section, Table
from experiment.analysis.results import Result, is_in_sample
from experiment.analysis.stats.jackknife import Estimate, holm, membership
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.sample import first_of_each
from experiment.errors import InputError
from experiment.measures.loading import MeasureLike, load_measures
from experiment.words import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BASELINE = "mongeau-sankoff"  # scored beside any others, as for ratings
DEFAULT = ("alignment", "rhythm-contour")
FEWEST_PAIRS = 5

Score = tuple[float, float, float]  # with the ends of its interval


class Scoring(NamedTuple):
    """`score` takes the similarities by trial, option and measure, and contrasts between measures.

    It gives each measure's score, and an estimate of each contrast.
    """

    key: str
    meaning: str
    score: Callable[[Trials, Floats, Floats], tuple[list[Score], list[Estimate]]]
    chance: Callable[[Trials], float]


def agreements(trials: Trials, similarity: Floats) -> Floats:
    """For each trial and measure, 1 if it ranks the chosen option first. A tie is shared."""
    best = np.isclose(similarity, similarity.max(axis=1, keepdims=True), rtol=0, atol=1e-9)
    shares: Floats = best[np.arange(len(trials)), trials.chosen] / best.sum(axis=1)
    return shares


def means(units: Units, values: Floats) -> list[Estimate]:
    """The mean of each column over the trials, with its interval."""
    noise = np.broadcast_to(values.var(axis=0) / len(values) ** 2 + 1e-18, values.shape)
    rows = np.column_stack([values, np.ones(len(values))])
    return units.estimate(lambda sums: sums[:, :-1] / np.maximum(sums[:, -1:], 1), rows, noise)


def _agreement(
    trials: Trials, similarity: Floats, contrasts: Floats
) -> tuple[list[Score], list[Estimate]]:
    shares, count = agreements(trials, similarity), len(contrasts)
    found = means(trials.units, np.hstack([shares, shares @ contrasts]))
    return [transformed(each, lambda v: min(max(v, 0), 1)) for each in found[:count]], found[count:]


def _correlation(
    trials: Trials, similarity: Floats, contrasts: Floats
) -> tuple[list[Score], list[Estimate]]:
    cases = np.column_stack([trials.units.pairs[:, 0], similarity[:, 0]])
    case = np.unique(cases, axis=0, return_inverse=True)[1]
    values, members = similarity[first_of_each(case), 0], membership(case).T
    values, count = values - values.mean(axis=0), len(contrasts)

    def statistic(sums: Floats) -> Floats:
        """Fisher's z for each measure, then the contrasts of r, over the pairs that are left."""
        yes, heard = np.split(sums, 2, axis=1)
        weight = (heard > 0.5) / np.maximum(np.sum(heard > 0.5, axis=1, keepdims=True), 1)
        rate = yes / np.maximum(heard, 1)
        rate -= np.sum(weight * rate, axis=1, keepdims=True)
        spreads = (weight @ values**2 - (weight @ values) ** 2).clip(0)
        spreads *= np.sum(weight * rate**2, axis=1, keepdims=True)
        r = np.where(spreads > 1e-20, (weight * rate) @ values / np.sqrt(spreads + 1e-300), 0)
        return np.hstack([np.arctanh(r.clip(-0.9999, 0.9999)), r @ contrasts])

    rows = csr_array(hstack([members.multiply((trials.chosen == 0)[:, None]), members]))
    # The trial noise is unknown here, so both jackknifes count it, which errs on the wide side.
    noise = np.full((len(trials), count + contrasts.shape[1]), 1e-18)
    found = trials.units.estimate(statistic, rows, noise)
    return [transformed(each, np.tanh) for each in found[:count]], found[count:]


AGREEMENT = Scoring(
    "agreement",
    "the share of choices that a measure predicts, with a tie counted in part",
    _agreement,
    lambda trials: 1 / len(trials.prefixes),
)
CORRELATION = Scoring(
    "r",
    'the correlation, over the lures, between a measure and the share of "same" answers',
    _correlation,
    lambda trials: 0.0,
)


@dataclass(frozen=True, repr=False)
class ChoiceEvaluation(Result):
    """`scores` are sorted from the best. `differences` are the first measure minus the second."""

    scoring: Scoring
    chance: float
    units: Units
    scores: dict[str, Score]
    differences: dict[tuple[str, str], tuple[Estimate, float]]  # with Holm's p
    in_sample: list[str]  # models that were fitted to these very responses

    title: ClassVar = "Measures against choices"
    references: ClassVar = (JACKKNIFE_REFERENCE,)

    def findings(self) -> list[str]:
        flattered = [
            f"{name} was fitted to these very responses. Its {self.scoring.key} of "
            f"{words.bounded(self.scores[name][0])} is in-sample, so it says nothing about new "
            "listeners or melodies, and is not tested against the others."
            for name in self.in_sample
        ]
        if not (fair := [name for name in self.scores if name not in self.in_sample]):
            return flattered
        name, (score, *ends) = fair[0], self.scores[fair[0]]
        verdict = "above" if ends[0] > self.chance else "not clearly above"
        sentences = [
            f"{'Of the others, ' * bool(flattered)}{name} had the highest "
            f"{self.scoring.key}, {words.bounded(score)}, 95% CI "
            f"{words.bounded_interval((ends[0], ends[1]))}, which is {verdict} the "
            f"{words.bounded(self.chance)} of chance. That is {self.scoring.meaning}."
        ]
        clear = [
            f"{a} did better than {b}" for (a, b), (_, p) in self.differences.items() if p < 0.05
        ]
        if clear:
            rest = f", among {len(clear)} clear differences" * (len(clear) > MOST_NAMED)
            sentences.append(f"{'; '.join(clear[:MOST_NAMED])}{rest}.")
        elif self.differences:
            sentences.append(
                "No difference between two measures was clear, allowing for their number."
            )
        return [*flattered, *sentences, self.units.scope]

    def method(self) -> list[str]:
        return [
            f"Measures were scored by {self.scoring.meaning}.",
            f"The 95% intervals come from a jackknife over listeners and {self.units.noun}.",
            "The p values of differences between measures were adjusted by Holm's method.",
        ]

    def sections(self) -> Iterator[Section]:
        scores = [
            [f"{name} (in-sample)", words.bounded(score), ""]
            if name in self.in_sample
            else [name, words.bounded(score), words.bounded_interval((low, high))]
            for name, (score, low, high) in self.scores.items()
        ]
        differences = [
            [
                f"{a} minus {b}",
                words.bounded(d.estimate),
                words.bounded_interval(d.interval),
                words.p_value(p),
            ]
            for (a, b), (d, p) in self.differences.items()
        ]
        note = f"The score is {self.scoring.meaning}."
        blocks = (
            Table("Scores", ["Measure", self.scoring.key, "95% CI"], scores, note),
            Chart("Scores", "The lines are 95% intervals, and the dotted one chance.", self._plot),
            Table("Differences", ["Measures", "Difference", "95% CI", "Holm p"], differences),
        )
        yield Section("Measures", blocks)

    def _plot(self, figure: "Figure") -> None:
        figure.set_size_inches(drawing.WIDTH, 1 + 0.35 * len(self.scores))
        axes = figure.subplots()
        values, ends = [s[0] for s in self.scores.values()], [s[1:] for s in self.scores.values()]
        drawing.intervals_plot(axes, list(self.scores), values, ends, zero=False)
        axes.axvline(self.chance, color=drawing.GREY, linewidth=0.8, linestyle=":")
        axes.set_xlabel(self.scoring.key)

    def details(self) -> dict[str, Any]:
        return {
            "all": {
                name: {self.scoring.key: score, "interval": ends, "chance": self.chance}
                for name, (score, *ends) in self.scores.items()
            },
            "in_sample": self.in_sample,
            "differences": [
                {"measures": names, **vars(estimate), "p_holm": p}
                for names, (estimate, p) in self.differences.items()
            ],
        }

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"measure": name, self.scoring.key: score, "low": low, "high": high}
            for name, (score, low, high) in self.scores.items()
        ]


def evaluate(trials: Trials, measures: Sequence[MeasureLike], scoring: Scoring) -> Result:
    """Score measures on the trials to which all of them apply."""
    similarities: dict[str, Floats] = {}
    notes, in_sample = [], []
    for name, measure in load_measures([*(measures or DEFAULT), BASELINE]).items():
        values = trials.similarity(measure)
        if _pairs(trials, values[:, :, None]) >= FEWEST_PAIRS:
            similarities[name] = values
        else:
            notes.append(f"{name} was left out: it applies to under {FEWEST_PAIRS} of the pairs.")
        if is_in_sample(measure, trials.responses):
            in_sample.append(name)
        if measure.simulated:
            notes.append(f"{name} was fitted on simulated responses.")
    if not similarities or _pairs(trials, np.dstack([*similarities.values()])) < FEWEST_PAIRS:
        raise InputError(
            f"{trials.responses.file_name} needs {FEWEST_PAIRS} or more pairs of melodies to which "
            "all the measures apply. Score other measures, or fewer at a time."
        )
    similarity = np.dstack([*similarities.values()])
    common = has_values(similarity)
    if lost := int(np.sum(~common)):
        notes.append(f"Left out for all, as a measure does not apply: {counted(lost, 'trial')}.")
    used, similarity, names = trials.where(common), similarity[common], list(similarities)
    scores = scoring.score(used, similarity, np.empty((len(names), 0)))[0]
    order = sorted(range(len(names)), key=lambda place: -scores[place][0])
    fair = [place for place in order if names[place] not in in_sample]
    pairs, unit = list(combinations(fair, 2)), np.eye(len(names))
    contrasts = np.array([unit[a] - unit[b] for a, b in pairs]).reshape(-1, len(names)).T
    found = scoring.score(used, similarity, contrasts)[1]
    adjusted = zip(found, holm([each.p for each in found]), strict=True)
    return ChoiceEvaluation(
        trials.responses,
        notes,
        scoring,
        scoring.chance(used),
        used.units,
        {names[place]: scores[place] for place in order},
        dict(zip([(names[a], names[b]) for a, b in pairs], adjusted, strict=True)),
        [name for name in in_sample if name in names],
    )


def _pairs(trials: Trials, similarity: Floats) -> int:
    """The number of pairs in the trials that have every similarity."""
    pairs = trials.units.pairs[has_values(similarity)]
    return len(np.unique(pairs[pairs >= 0]))
