"""Before the data: the power of a choice task's tests, and its planned models.

Both start from the analysis of simulated listeners, so they follow what `fit` will really do.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from experiment.analysis.choices.inference import Test
from experiment.analysis.choices.result import ChoiceFit
from experiment.analysis.choices.simulation import PAIR_SD
from experiment.analysis.stats.jackknife import effective_count
from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.stats.power import Assumptions, Effect
from experiment.analysis.tables.responses import Responses
from experiment.errors import InputError
from experiment.measures.predictors import is_predictor

Fitter = Callable[[Responses, Sequence[str]], ChoiceFit]


def effects(fit: Fitter, responses: Responses, assumed: Assumptions) -> list[Effect]:
    """Each test that has an assumed size, with the variances of its estimate."""
    result = fit(responses, [])
    own = result.weights.names if result.weights else []
    if any(name not in own for name in assumed.sizes if is_predictor(name)):
        result = fit(responses, [name for name in assumed.sizes if is_predictor(name)])
    names = [test.name for family in result.families for test in family.tests]
    if unknown := [name for name in assumed.sizes if name not in names]:
        raise InputError(
            f'This study cannot show an effect of "{unknown[0][:80]}". '
            f"It can show: {', '.join(names) or 'none'}."
        )
    # Simulated listeners are seldom wrong, which makes estimates noisier than they are near chance.
    # The task's first tests are against chance, so their power matters where listeners are near it.
    guessed = fit(_guessing(responses), []).own[0].tests if result.own else []
    near_chance = {test.name: test for test in guessed}
    return [
        Effect(
            family.key,
            test.name,
            size,
            unit=family.unit,
            tests=len(family.tests),
            **_variances(near_chance.get(test.name, test), assumed),
        )
        for family in result.families
        for test in family.tests
        if (size := assumed.sizes.get(test.name, test.assumed))
    ]


def _guessing(responses: Responses) -> Responses:
    """Each listener's answers in a random order, which keeps their leaning and no effect."""
    answer, listener = responses.answer.copy(), responses.participant
    shuffled = np.lexsort((np.random.default_rng(0).random(len(answer)), listener))
    answer[np.argsort(listener, kind="stable")] = responses.answer[shuffled]
    return replace(responses, answer=answer)


def _variances(test: Test, assumed: Assumptions) -> dict[str, Any]:
    """An estimate is close to a weighted sum, so each source adds its summed weights' squares."""
    listeners, melodies = test.units.members
    of_slope = np.sum(test.moves * test.slope_of, axis=1)
    is_pair = test.units.pairs >= 0
    of_pairs = np.bincount(test.units.pairs[is_pair], test.moves[is_pair])
    in_a_trial = melodies.nnz / melodies.shape[1]

    def share(sizes: Floats) -> float:
        return float(effective_count(sizes)) / len(sizes)

    return {
        "by_listeners": assumed.slope_sd**2 * float(np.sum((listeners @ of_slope) ** 2)),
        "by_standards": assumed.standard_sd**2 * float(np.sum((melodies @ of_slope) ** 2)),
        "by_trials": float(test.noise.sum()),
        # Where both melodies of a pair are sampled, the jackknife counts the pair twice.
        "by_items": PAIR_SD**2 * float(of_pairs @ of_pairs) * min(in_a_trial, 2),
        "items": len(of_pairs),
        "listener_share": share(listeners @ test.noise),
        "standard_share": share(melodies @ test.noise),
    }


def planned_models(fit: Fitter, responses: Responses) -> list[str]:
    """Markdown paragraphs on what `fit` will do."""
    result = fit(responses, [])
    paragraphs = [f"**Method.** {' '.join(result.method())} {result.units.scope}"]
    for family in result.families:
        names = ", ".join(f"`{test.name}`" for test in family.tests)
        paragraphs.append(
            f"**{family.title}.** {names}, in {family.unit}, at an alpha of .05 with Holm's "
            f"adjustment for {len(family.tests)} of them."
        )
    return paragraphs
