"""Before the data: the effects that `fit` will test in a rating study, and its planned models."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from experiment.analysis.rating import coding
from experiment.analysis.rating.coding import Coded
from experiment.analysis.rating.conditions import varying
from experiment.analysis.rating.designs import designs_for
from experiment.analysis.rating.fitting import conditions_of
from experiment.analysis.rating.hypotheses import TRANSPOSED, Design, Hypothesis
from experiment.analysis.rating.mixed_checks import formula
from experiment.analysis.rating.simulation import (
    FURTHER_CHANGE,
    HIGHEST,
    ITEM_SD,
    LISTENER_SD,
    LOWEST,
    TRIAL_SD,
)
from experiment.analysis.report.words import CONDITIONS
from experiment.analysis.results import PLANNED_TESTS
from experiment.analysis.stats.jackknife import (
    FEWEST_STANDARDS,
    effective_count,
    weights_in_estimates,
)
from experiment.analysis.stats.least_squares import Floats, Ints, Rule
from experiment.analysis.stats.power import Assumptions, Effect
from experiment.analysis.stats.regression import separable
from experiment.analysis.stats.sample import Unavailable
from experiment.analysis.tables.ratings import Ratings
from experiment.errors import InputError
from experiment.measures.model import PUBLISHED, Condition
from experiment.measures.predictors import CHANGE_PREDICTORS, is_predictor
from experiment.words import listed

# Our own guesses, in rating points, for effects on which the paper says nothing.
DIFFERENCE = 0.3  # between two levels, or for one SD of a number
SLOPE_DIFFERENCE = 0.1  # in a slope, between two levels or for one SD of a moderator


def effects(ratings: Ratings, assumed: Assumptions) -> list[Effect]:
    """Each slope and planned test of `fit` that has an assumed size, from simulated ratings."""
    conditions = _full_models(ratings, [name for name in assumed.sizes if is_predictor(name)])
    designs = designs_for(ratings, _in_every(conditions))[0] if conditions else []
    names = {name for coded in conditions.values() for name in coded.sample.names}
    names |= {each.name for design in designs for each in design.hypotheses}
    if unknown := [name for name in assumed.sizes if name not in names]:
        nearest = get_close_matches(unknown[0][:80], names, n=1)
        shown = f"It can show: {', '.join(sorted(names)) or 'none'}."
        raise InputError(
            f'This study cannot show an effect of "{unknown[0][:80]}". '
            + (f"Did you mean {nearest[0]}?" if nearest and not is_predictor(unknown[0]) else shown)
        )
    _check_sizes(assumed, conditions, designs)
    slopes = {c: _assumed_slopes(coded, c, assumed) for c, coded in conditions.items()}
    found = []
    for condition, coded in conditions.items():
        x, contrasts = coded.x, np.eye(len(coded.sample.names) + 1)[1:]
        design = Design(coded, x, coded.weights, [], contrasts, x - x.mean(axis=0), {})
        for name, effect in zip(slopes[condition], _variances(design, assumed), strict=True):
            found.append(replace(effect, group=condition, name=name, size=slopes[condition][name]))
    families = [each.family for design in designs for each in design.hypotheses]
    for design in designs:
        for each, effect in zip(design.hypotheses, _variances(design, assumed), strict=True):
            size = assumed.sizes.get(each.name, _assumed_size(each, design, slopes))
            tests = families.count(each.family)
            found.append(replace(effect, group=each.family, name=each.name, size=size, tests=tests))
    # A factor with several levels has a test for each two. The least precise stands for them all.
    hardest = {(e.group, e.name): e for e in sorted(found, key=lambda effect: effect.by_trials)}
    found = [effect for effect in found if hardest[effect.group, effect.name] is effect]
    return [effect for effect in found if effect.size]


def _check_sizes(
    assumed: Assumptions, conditions: dict[Condition, Coded], designs: Sequence[Design]
) -> None:
    """Refuse an effect that would move the ratings by more than the whole scale."""
    spans = {
        name: float(np.ptp(x))
        for coded in conditions.values()
        for name, x in zip(coded.sample.names, coded.sample.x.T, strict=True)
    }
    for design in designs:
        for each in design.hypotheses:
            numbers = (
                [0, 1] if each.contrast else design.coded.ratings.numbers(each.column, strict=False)
            )
            spans[each.name] = float(np.nanmax(numbers) - np.nanmin(numbers)) * spans.get(
                each.slope_of or "", 1
            )
    for name, size in assumed.sizes.items():
        if (points := abs(size) * spans[name]) > HIGHEST - LOWEST:
            raise InputError(
                f"An effect of {size:g} for {name} would move ratings by {points:.3g} points, on a "
                f"scale of {LOWEST} to {HIGHEST}. Give it in points of that scale, up to "
                f"{(HIGHEST - LOWEST) / spans[name]:.2g}."
            )


def _full_models(ratings: Ratings, further: Sequence[str] = ()) -> dict[Condition, Coded]:
    """Each condition as `fit` would code it, given the further predictors or only those."""
    default = coding.default_predictors(ratings)[0]
    keeps_default = set(further) <= {*default, *(CHANGE_PREDICTORS if ratings.are_variants else ())}
    names = list(dict.fromkeys([*default * keeps_default, *further]))
    conditions = {}
    for condition in conditions_of(ratings):
        if (chosen := ratings.in_condition(condition)).any():
            with suppress(Unavailable):
                coded = coding.code(ratings, chosen, names)
                coded = coded.on(separable(varying(coded.sample, [])))
                coded.intervals()  # raises if the items are too few
                conditions[condition] = coded
    return conditions


def _in_every(conditions: dict[Condition, Coded]) -> list[str]:
    first, *others = (coded.sample.names for coded in conditions.values())
    return [name for name in first if all(name in names for names in others)]


def _assumed_slopes(coded: Coded, condition: Condition, assumed: Assumptions) -> dict[str, float]:
    own = PUBLISHED.equations.get(condition)
    known = {"changes": FURTHER_CHANGE, **(own.slopes if own else {}), **assumed.sizes}
    return {
        name: known.get(name, 0.0 if name in CHANGE_PREDICTORS else round(DIFFERENCE / x.std(), 2))
        for name, x in zip(coded.sample.names, coded.sample.x.T, strict=True)
    }


def _assumed_size(
    hypothesis: Hypothesis, design: Design, slopes: dict[Condition, dict[str, float]]
) -> float:
    if hypothesis.family == "exploratory":
        return 0.0
    if hypothesis.column != TRANSPOSED:
        of_slope = hypothesis.slope_of and not hypothesis.slope_contrast
        size = SLOPE_DIFFERENCE if of_slope else DIFFERENCE
        if not hypothesis.contrast:
            size /= float(np.nanstd(design.coded.ratings.numbers(hypothesis.column, strict=False)))
        return round(size, 3)
    if not hypothesis.slope_of:
        return -DIFFERENCE
    same, transposed = (slopes.get(c, {}).get(hypothesis.slope_of, 0) for c in PUBLISHED.equations)
    return round(transposed - same, 3)


def _variances(design: Design, assumed: Assumptions) -> Iterator[Effect]:
    """An unnamed effect for each contrast. An estimate is a weighted sum of the ratings, so each
    source of noise adds the squares of its summed weights.
    """
    coded, clusters = design.coded, design.coded.clusters
    shifted = coded.ratings.shifts[coded.pair] != 0
    item_sd = np.where(shifted, ITEM_SD["transposed"], ITEM_SD["same_key"])

    def summed(group: Ints, *columns: Floats) -> float:
        return float(sum(np.sum(np.bincount(group, column) ** 2) for column in columns))

    for parts in weights_in_estimates(design.x, design.weights, design.contrasts).T:
        of_slopes = parts * design.varying.T
        yield Effect(
            "",
            "",
            0.0,
            by_listeners=summed(
                clusters.listener, LISTENER_SD * parts, *assumed.slope_sd * of_slopes
            ),
            by_standards=summed(coded.standard, *assumed.standard_sd * of_slopes),
            by_trials=TRIAL_SD**2 * float(parts @ parts),
            unit="points of a 1 to 5 scale",
            by_items=summed(coded.item, item_sd * parts),
            items=coded.sample.items,
            listener_share=_share(clusters.listener, parts),
            standard_share=_share(coded.standard, parts),
        )


def _share(group: Ints, parts: Floats) -> float:
    sizes = np.bincount(group, parts**2).astype(float)
    return float(effective_count(sizes)) / len(sizes)


def planned_models(ratings: Ratings) -> list[str]:
    """Markdown paragraphs on what `fit` will do, from simulated ratings of the study."""
    conditions = _full_models(ratings)
    if not conditions:
        return ["The study has too few different pairs for the default regression of `fit`."]
    names = list(dict.fromkeys(n for coded in conditions.values() for n in coded.sample.names))
    over_standards = all(coded.scope.standards for coded in conditions.values())
    within = listed(CONDITIONS[condition].lower() for condition in conditions)
    groups = ["participant", *["standard"] * over_standards]
    sampled = "standards, so they generalise to both."
    if not over_standards:
        sampled = f"items. With fewer than {FEWEST_STANDARDS} standards, they are about these only."
    paragraphs = [
        f"**Full model.** The mean rating of each item is regressed on {_in_code(names)} together, "
        f"for: {within}. A slope is claimed at an alpha of .05, after Holm's adjustment for all "
        "the slopes. The p values and 95% intervals come from a cluster jackknife over listeners "
        f"and {sampled}"
    ]
    hypotheses = [
        each
        for design in designs_for(ratings, _in_every(conditions))[0]
        for each in design.hypotheses
    ]
    for family, title in (
        ("transposition", "Transposed against same key"),
        ("interactions", "Whether transposing changes the slopes"),
        ("planned", PLANNED_TESTS),
        ("exploratory", "Exploratory tests"),
    ):
        if own := [each.name for each in hypotheses if each.family == family]:
            adjusted = f", with Holm's adjustment for {len(own)} tests" * (len(own) > 1)
            paragraphs.append(
                f"**{title}.** {_in_code(own)}: two-sided, by the same jackknife, at an alpha of "
                f".05{adjusted}."
            )
    if any(each.slope_of for each in hypotheses):
        paragraphs.append("A test named `a:b` is of the change in the effect of `b` with `a`.")
    random = {"item": [], **dict.fromkeys(groups, names)}
    paragraphs.append(
        "**Checks.** A linear and a cumulative probit mixed model of the single ratings, with "
        f"centred predictors: `{formula(names, random)}`. The probit model leaves out the "
        "random slopes whose variance the linear model finds to be about zero."
    )
    paragraphs.append(
        f"**The paper's analysis.** Stepwise regression on the item means, entering at p < "
        f"{Rule.enter:g} and removing at p > {Rule.remove:g}. Where the pairs are like those of "
        "Vempala and Russo (2012), a published slope is replicated if its interval excludes zero "
        "on the published side and the estimate is inside the 95% prediction interval. It is "
        "contradicted if the estimate is outside that interval, and otherwise inconclusive."
    )
    return paragraphs


def _in_code(names: Sequence[str]) -> str:
    return listed(f"`{name}`" for name in dict.fromkeys(names))
