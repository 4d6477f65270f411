"""Results as APA-style sentences, for the terminal and the report."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import isfinite
from typing import TYPE_CHECKING

from experiment.analysis.report.words import (
    bounded,
    equation,
    fixed,
    interval,
    label,
    p_is,
    percent,
)
from experiment.design.quality import FLAGS
from experiment.measures.model import PUBLISHED, Condition
from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.analysis.anova_layout import Layout
    from experiment.analysis.conditions import ConditionFit
    from experiment.analysis.evaluation import Evaluation, Score
    from experiment.analysis.ratings import Ratings
    from experiment.analysis.replication import Verdict
    from experiment.analysis.stats.anova import Effect
    from experiment.analysis.tables.participants import Participants, Spread

ANOTHER_SELECTION = (
    "It is normal for stepwise selection to choose other predictors than the paper's: in "
    "simulated true replications with 22 listeners, it chooses exactly the paper's same-key "
    "predictors only a quarter to a third of the time. "
    "Judge a replication by its coefficients."
)
_PERFORMANCE = (
    "Performance is 1 minus the mean total error, which is the mean absolute difference between "
    "ratings and measure once each is scaled from 0 to 1. The baseline is the performance of "
    "always guessing 0.5. It is high by nature, so read performance against it, and beside r."
)
MOST_NAMED = 6  # of the genders or reasons in one sentence


def on_data(ratings: "Ratings") -> Iterator[str]:
    used = counted(len(ratings.rating), "simulated rating" if ratings.simulated else "rating")
    used += f" of {counted(len(ratings.pairs), 'pair')}"
    if people := ratings.participants:
        yield f"The analysis used {used} from {_who(people, ratings.simulated)}."
        yield from _on_participants(people)
    else:
        yield f"The analysis used {used}."
    if ratings.left_out:
        yield f"Rows left out: {_tally(ratings.left_out)}."


def _who(people: "Participants", simulated: bool) -> str:
    who = counted(people.n, "simulated listener" if simulated else "participant")
    genders = dict(people.gender)
    if genders and (silent := people.n - sum(genders.values())):
        genders["gender not given"] = silent
    by_gender = f" ({_tally(genders, '{count} {name}', ', ')})" if genders else ""
    return who + by_gender


def _on_participants(people: "Participants") -> Iterator[str]:
    if people.age:
        yield f"Their ages ranged from {_spread(people.age, people.n)}."
    if people.music_training:
        yield f"Their music training ranged from {_spread(people.music_training, people.n)}."
    if people.retest_r is not None:
        yield f"Test-retest reliability averaged r = {bounded(people.retest_r)}."
    if left_out := Counter(people.left_out.values()):
        verb = "was" if left_out.total() == 1 else "were"
        yield f"Another {left_out.total():,} {verb} left out: {_tally(left_out)}."
    kept = {id_: flags for id_, flags in people.flags.items() if id_ not in people.left_out}
    if kept:
        raised = Counter(FLAGS[flag] for flags in kept.values() for flag in flags)
        yield f"Flagged but kept: {counted(len(kept), 'participant')}, for {_tally(raised)}."


def _spread(spread: "Spread", people: int) -> str:
    sd = f", SD = {fixed(spread.sd, 1)}" if isfinite(spread.sd) else ""
    some = f", n = {spread.n}" if spread.n < people else ""
    return f"{spread.lowest:g} to {spread.highest:g} years (M = {fixed(spread.mean, 1)}{sd}{some})"


def _tally(counts: Mapping[str, int], form: str = "{name} ({count})", joint: str = "; ") -> str:
    ranked = Counter(counts).most_common()
    if rest := sum(count for _, count in ranked[MOST_NAMED:]):
        ranked[MOST_NAMED:] = [("other", rest)]
    return joint.join(form.format(name=name[:80], count=f"{count:,}") for name, count in ranked)


def published_equation(
    ratings: "Ratings", condition: Condition, found: "ConditionFit", in_words: bool = False
) -> str:
    """The paper's equation for the condition, if it has one."""
    if found.published:
        stretched = " (stretched to this scale)" * (ratings.scale.ends != PUBLISHED.scale)
        return equation(found.published, in_words) + stretched
    if own := PUBLISHED.equations.get(condition):
        return equation({"intercept": own.intercept} | own.slopes, in_words) + " (scale 1 to 5)"
    return ""


def on_stepwise(found: "ConditionFit") -> Iterator[str]:
    if not found.predictors:
        yield f"No predictor entered the stepwise regression on the {found.items:,} item means."
        return
    yield (
        f"Stepwise regression on the {found.items:,} item means selected "
        f"{listed(label(name).lower() for name in found.predictors)}. The model accounted for "
        f"{percent(found.r_squared)} of the variance, R² = {bounded(found.r_squared)}, "
        f"F({found.df[0]}, {found.df[1]}) = {fixed(found.f)}, p {p_is(found.p)}."
    )
    slopes = []
    for name in found.predictors:
        b, error = found.coefficients[name], found.standard_errors[name]
        t = fixed(b / error if error else None)
        slopes.append(
            f"{label(name).lower()}, b = {fixed(b)}, t({found.df[1]}) = {t}, "
            f"p {p_is(found.p_values[name])}"
        )
    yield f"The slopes, with tests not corrected for selection, were: {'; '.join(slopes)}."


def on_full_model(found: "ConditionFit") -> Iterator[str]:
    full = found.full_model
    if not (full.bootstrap and full.predictors):
        return
    intervals = full.bootstrap.intervals
    clear = [
        f"{label(name).lower()} (b = {fixed(full.coefficients[name])}, "
        f"95% CI {interval(intervals[name])})"
        for name in full.predictors
        if intervals[name][0] > 0 or intervals[name][1] < 0
    ]
    outcome = f"excluded zero for {listed(clear)}" if clear else "included zero for each slope"
    yield f"With all predictors in the model, the bootstrap interval {outcome}."


def on_trust(found: "ConditionFit") -> Iterator[str]:
    if found.cross_validated_r_squared is not None:
        yield (
            "Leaving out one standard at a time, and selecting anew, gave the stepwise model a "
            f"cross-validated R² = {bounded(found.cross_validated_r_squared)}."
        )
    if agreement := found.agreement:
        yield (
            f"Listeners agreed at ICC(C,1) = {bounded(agreement.icc)} (each with the others, "
            f"mean r = {bounded(agreement.r_with_others)}), which puts the noise ceiling at "
            f"R² = {bounded(agreement.noise_ceiling)}."
        )
    if mixed := found.mixed_model:
        item, participant, residual = (fixed(sd) for sd in mixed.sd.values())
        yield (
            f"In the mixed model, SD = {item} for items, {participant} for participants and "
            f"{residual} for single ratings."
        )
    if ways := found.up_and_down:
        yield (
            f"Comparisons transposed up (M = {fixed(ways.up)}) differed from those transposed down "
            f"(M = {fixed(ways.down)}) by b = {fixed(ways.difference)}, "
            f"95% CI {interval(ways.interval)}."
        )


def on_replication(verdicts: Mapping[str, "Verdict"]) -> str:
    if differing := [label(term).lower() for term, each in verdicts.items() if not each.consistent]:
        return f"Outside the paper's prediction interval: {listed(differing)}"
    return f"All {len(verdicts)} coefficients are within the paper's prediction intervals"


def on_anova(mode: str, layout: "Layout", effects: Mapping[str, "Effect"]) -> str:
    main = [_on_effect(term, each) for term, each in effects.items() if ":" not in term]
    crossed = {term: each for term, each in effects.items() if ":" in term}
    clear = [_on_effect(t, each) for t, each in crossed.items() if each.p_greenhouse_geisser < 0.05]
    on_crossed = " No interaction was significant." * bool(crossed)
    if clear:
        on_crossed = f" The significant interactions were: {'; '.join(clear)}."
    trials = "same-key" if layout.condition == "same_key" else "transposed"
    return (
        f"For {mode} melodies ({trials} trials, n = {sum(layout.set_sizes):,}), the main effects "
        f"were: {'; '.join(main)}.{on_crossed}"
    )


def _on_effect(term: str, effect: "Effect") -> str:
    name = term.replace("_", " ").replace(":", " × ")
    if not isfinite(effect.f):
        return f"{name}, undefined for lack of error variance"
    df = ", ".join(f"{each * effect.epsilon:.2f}".removesuffix(".00") for each in effect.df)
    return (
        f"{name}, F({df}) = {fixed(effect.f)}, p {p_is(effect.p_greenhouse_geisser)}, "
        f"ηp² = {bounded(effect.partial_eta_squared)}"
    )


def on_performance(evaluation: "Evaluation") -> str:
    pooled = " Over all pairs, a measure also gains by telling the two conditions apart."
    return _PERFORMANCE + pooled * (len(evaluation.tabled) > 1)


def on_scores(scores: Mapping[str, "Score"]) -> Iterator[str]:
    for name, score in scores.items():
        if not isfinite(score.performance):
            yield f"{name} has no score, as it or the ratings are constant over these items."
            continue
        ci = f", 95% CI [{', '.join(map(bounded, score.r_interval))}]" if score.r_interval else ""
        r = f", r({score.items - 2}) = {bounded(score.r)}{ci}" if isfinite(score.r) else ""
        yield (
            f"For {name}, the mean total error was {percent(score.mean_total_error)} and "
            f"performance {percent(score.performance)} (baseline {percent(score.baseline)}){r}."
        )


def on_published_performance(scores: Mapping[str, "Score"]) -> str:
    figures = [
        f"{percent(score.published_performance)} for {name}"
        for name, score in scores.items()
        if score.published_performance
    ]
    return f"On its own melodies, the paper reports {listed(figures)}." if figures else ""


def performance_range(score: "Score") -> str:
    """From the lowest to the highest performance on one participant's ratings."""
    known = [m.performance for m in score.by_participant.values() if isfinite(m.performance)]
    return f"{percent(min(known))} to {percent(max(known))}" if known else ""


def on_individuals(scores: Mapping[str, "Score"]) -> str:
    spans = {name: performance_range(score) for name, score in scores.items()}
    said = listed(f"from {span} for {name}" for name, span in spans.items() if span)
    return f"Performance ranged {said}." if said else "No participant has a score."
