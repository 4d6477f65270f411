"""A fit's results as APA-style sentences, in words that the numbers support."""

from collections.abc import Iterator, Mapping, Sequence
from math import comb, isfinite
from typing import TYPE_CHECKING

from experiment.analysis.rating.anova_layout import Layout
from experiment.analysis.rating.coding import Coded
from experiment.analysis.rating.conditions import ConditionFit, Headline
from experiment.analysis.rating.hypotheses import TRANSPOSED, Hypothesis, Tested, Tests
from experiment.analysis.report.words import (
    CONDITIONS,
    bounded,
    fixed,
    label,
    p_is,
    percent,
    spoken,
    with_interval,
)
from experiment.analysis.stats.anova import Effect
from experiment.analysis.stats.jackknife import FEWEST_STANDARDS, Estimate, holm
from experiment.analysis.stats.regression import Interval
from experiment.measures.model import Condition
from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.analysis.rating.fitting import Fit

MOST_FINDINGS = 3  # tests that are spelled out in one finding
REFERENCES = (
    "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust inference with multiway "
    "clustering. Journal of Business & Economic Statistics, 29, 238–249.",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6, 65–70.",
)


def findings(fit: "Fit") -> Iterator[str]:
    """The answer to the study's question."""
    if tested := fit.tests.of("planned"):
        yield f"Planned: {on_family(tested, fit.tests)}"
    if fit.map:
        yield f"The ratings give a similarity matrix and a map of {len(fit.map.items)} melodies."
    for condition in fit.conditions:
        one = bool(fit.ratings.ids) and not fit.coded[condition].scope.listeners
        title = CONDITIONS[condition] + ", from one listener only" * one
        yield f"{title}: {_on_slopes(fit, condition)}"
    if tested := fit.tests.of("transposition"):
        yield on_transposition(tested[0], fit.tests.of("interactions"))
    if tested := fit.tests.of("exploratory"):
        yield f"Exploratory: {on_family(tested, fit.tests)}"
    yield from fit.tests.untested
    yield from _on_narrow_levels(fit)
    if said := on_replication(fit):
        yield said
    if any(found.full_model.bootstrap for found in fit.conditions.values()):
        yield on_scope([*fit.coded.values()])


def _on_narrow_levels(fit: "Fit") -> Iterator[str]:
    narrow = [
        f"{spoken(column)} {level} ({mean.standards})"
        for column, levels in fit.tests.means.items()
        for level, mean in levels.items()
        if mean.standards < FEWEST_STANDARDS <= fit.ratings.standards.max() + 1
    ]
    if narrow:
        yield f"These levels rest on few standards, so their tests are weak: {listed(narrow)}."


def _on_slopes(fit: "Fit", condition: Condition) -> str:
    """A slope is claimed only if it stands once the number of slopes is allowed for."""
    found = fit.conditions[condition]
    headline, names = found.full_model.bootstrap, found.full_model.predictors
    if not (headline and names):
        return "there are too few different items to estimate any effect with an interval."
    adjusted = fit.adjusted_p_values[condition]
    clear = [name for name in names if adjusted[name] < 0.05]
    together = _rose_and_fell({n: (headline.coefficients[n], headline.intervals[n]) for n in clear})
    said = f"{together or 'no predictor had a clear effect'}."
    if found.alone:
        alone = _rose_and_fell(
            {
                n: (e.estimate, e.interval)
                for n, e in found.alone.items()
                if adjusted[f"{n} alone"] < 0.05
            }
        )
        said = (
            f"the predictors overlap strongly. With each taken alone, {alone or 'none was clear'}. "
            f"With the others held constant, {together or 'none was clear'}."
        )
    if unclear := [n for n, sign in _signs(headline, names).items() if sign and n not in clear]:
        count = sum(map(len, fit.adjusted_p_values.values()))
        said += (
            f" The interval excludes zero for {listed(map(spoken, unclear))}, but among "
            f"{count} slopes that is not clear evidence."
        )
    checks = [model for model in (found.random_slopes_model, found.ordinal_model) if model]
    if doubted := [n for n in clear if any(model.p_values[n] >= 0.05 for model in checks)]:
        said += f" A mixed model does not confirm the effect of {listed(map(spoken, doubted))}."
    return said


def _rose_and_fell(slopes: Mapping[str, tuple[float, Interval]]) -> str:
    ways: dict[str, list[str]] = {"rose": [], "fell": []}
    for name, (slope, ends) in slopes.items():
        ways["rose" if slope > 0 else "fell"].append(
            f"{spoken(name)} (b = {with_interval(slope, ends)})"
        )
    clear = [f"{verb} with {listed(terms)}" for verb, terms in ways.items() if terms]
    return f"ratings {', and '.join(clear)}" if clear else ""


def _signs(headline: Headline, names: Sequence[str]) -> dict[str, int]:
    return {n: (headline.intervals[n][0] > 0) - (headline.intervals[n][1] < 0) for n in names}


def on_scope(conditions: Sequence[Coded]) -> str:
    """What the intervals are about."""
    fewest = min(conditions, key=lambda coded: coded.standards)
    listeners = all(coded.scope.listeners for coded in conditions)
    if not listeners and any(coded.scope.listeners for coded in conditions):
        others = on_scope([coded for coded in conditions if coded.scope.listeners])
        return f"{others} Those from one listener are about that listener alone."
    if fewest.scope.standards and listeners:
        return "The intervals generalise to new listeners and new standards of the same kind."
    who = "new listeners" if listeners else "the same listeners"
    if fewest.scope.standards:
        return f"The intervals are about new standards of the same kind, rated by {who}."
    these = f"these {fewest.standards} standards" if fewest.standards > 1 else "this one standard"
    return (
        f"The intervals are about {these} only, with new comparisons and {who}. It takes at least "
        f"{FEWEST_STANDARDS} standards to generalise to other melodies."
    )


def on_transposition(overall: Tested, slopes: Sequence[Tested]) -> str:
    """Whether transposing changed the ratings, and whether it changed which features matter."""
    if overall.significant:
        way = "lowered" if overall.estimate < 0 else "raised"
        said = f"Transposing {way} the ratings ({_figures(overall)})."
    else:
        said = f"Transposing had no clear effect on the mean rating ({_figures(overall)})."
    if changed := [f"{spoken(t.slope_of or '')} ({_figures(t)})" for t in slopes if t.significant]:
        return f"{said} It changed the effect of {listed(changed)}."
    return said + " There is no clear evidence that it changed which features matter." * bool(
        slopes
    )


def on_family(tested: Sequence[Tested], tests: Tests) -> str:
    """The tests that stand once their number is allowed for, the strongest first."""
    clear = sorted((each for each in tested if each.significant), key=lambda each: each.p)
    unclear = dict.fromkeys(t.column for t in tested if t.column not in {c.column for c in clear})
    said = []
    for column, p in tests.overall.items():
        if own := [each for each in clear if each.column == column and not each.slope_of]:
            said.append(_on_levels(column, p, tests.means[column], own))
            clear = [each for each in clear if each not in own]
    said += [f"{_on_test(each)} ({_figures(each)})" for each in clear[:MOST_FINDINGS]]
    if more := len(clear[MOST_FINDINGS:]):
        said.append(f"the table has {counted(more, 'further clear effect')}")
    main = {each.column for each in tested if not each.slope_of}
    for kind, columns in (
        ("effect of", [column for column in unclear if column in main]),
        ("interaction with", [column for column in unclear if column not in main]),
    ):
        said += [f"there was no clear {kind} {listed(map(spoken, columns), 'or')}"] * bool(columns)
    allowed = f" This allows for {len(tested)} tests." * (len(tested) > 1)
    return f"{'; '.join(said)}.{allowed}"


def _on_levels(
    column: str, p: float, means: Mapping[str, Estimate], clear: Sequence[Tested]
) -> str:
    ranked = sorted(means, key=lambda level: -means[level].estimate)
    return (
        f"ratings depended on {spoken(column)} (overall adjusted p {p_is(p)}): the means were "
        f"{listed(f'{fixed(means[level].estimate)} for {level}' for level in ranked)}, with "
        f"{counted(len(clear), 'clear difference')} among the {comb(len(means), 2)} pairs"
    )


def _on_test(tested: Tested) -> str:
    what = f"the slope of {spoken(tested.slope_of)} was" if tested.slope_of else "ratings were"
    if tested.slope_of == TRANSPOSED:
        what = "transposed minus same-key ratings were"
    elif levels := tested.slope_contrast:
        what = f"the ratings of {spoken(tested.slope_of or '')} {levels[0]} minus {levels[1]} were"
    way = f"{what} {'higher' if tested.estimate > 0 else 'lower'}"
    if not tested.contrast:
        return f"{way} with more {spoken(tested.column)}"
    return f"{way} for {spoken(tested.column)} {tested.contrast[0]} than for {tested.contrast[1]}"


def _figures(tested: Tested) -> str:
    return (
        f"b = {with_interval(tested.estimate, tested.interval)}, "
        f"{'adjusted ' * (tested.p_adjusted != tested.p)}p {p_is(tested.p_adjusted)}"
    )


def test_name(hypothesis: Hypothesis) -> str:
    """As in "Tempo: 160 − 80" and "Music training × contour change"."""
    name = label(hypothesis.column)
    if hypothesis.column == TRANSPOSED:
        name += " − same key" * (not hypothesis.slope_of)
    elif hypothesis.contrast:
        name += " ({} − {})".format(*hypothesis.contrast)
    levels = " ({} − {})".format(*hypothesis.slope_contrast) if hypothesis.slope_contrast else ""
    return f"{name} × {spoken(hypothesis.slope_of)}{levels}" if hypothesis.slope_of else name


def on_replication(fit: "Fit") -> str:
    """The verdicts on the paper's slopes. One that is replicated must stand among them all."""
    verdicts = {
        (condition, term): each
        for condition, found in fit.conditions.items()
        for term, each in (found.replication or {}).items()
        if term != "intercept"
    }
    if verdicts and not any(each.generalises for each in verdicts.values()):
        return "The paper's slopes cannot be judged from so few listeners or standards."
    titles = "Replicated", "Replicated only if judged alone", "Contradicted", "Inconclusive"
    terms: dict[str, dict[Condition, list[str]]] = {title: {} for title in titles}
    one_sided = holm([each.p / 2 for each in verdicts.values()])
    for ((condition, term), each), p in zip(verdicts.items(), one_sided, strict=True):
        title = (
            titles[1] if each.verdict == "replicated" and p >= 0.05 else each.verdict.capitalize()
        )
        larger = each.verdict == "contradicted" and each.estimate / each.published > 1
        said = "the size, but not the direction, of " * larger + spoken(term)
        terms[title].setdefault(condition, []).append(said)
    sentences = []
    for title, by_condition in terms.items():
        parts = [f"{listed(own)} ({CONDITIONS[c].lower()})" for c, own in by_condition.items()]
        sentences += [f" {title}: {'; '.join(parts)}."] * bool(parts)
    return f"The paper's smaller equations were refitted.{''.join(sentences)}" if sentences else ""


def on_up_and_down(found: ConditionFit) -> Iterator[str]:
    """Comparisons transposed up against those transposed down, if there were both."""
    if ways := found.up_and_down:
        low, high = ways.interval
        outcome = "above" if low > 0 else "below" if high < 0 else "neither clearly above nor below"
        yield (
            f"Ratings of comparisons transposed up (M = {fixed(ways.up)}) were {outcome} ratings "
            f"of those transposed down (M = {fixed(ways.down)}), "
            f"b = {with_interval(ways.difference, ways.interval)}."
        )


def on_checks(found: ConditionFit) -> Iterator[str]:
    """Whether a fit is singular, and whether an ordinal scale changes a conclusion."""
    if (linear := found.random_slopes_model) and linear.singular:
        yield (
            f"The fit is singular: the linear model estimates {len(linear.singular)} of its "
            f"{len(linear.sd)} variances as zero."
        )
    headline, ordinal = found.full_model.bootstrap, found.ordinal_model
    if not (headline and ordinal and (names := found.full_model.predictors)):
        return
    unlike = [
        f"{spoken(name)} (probit b = {with_interval(ordinal.coefficients[name], (low, high))})"
        for name, sign in _signs(headline, names).items()
        for low, high in [ordinal.intervals[name]]
        if sign != (low > 0) - (high < 0)
    ]
    if unlike:
        yield (
            "The ordinal model and the full model disagree on whether the interval excludes zero "
            f"for {listed(unlike)}, so treat that with caution."
        )
    else:
        yield "The ordinal model leads to the same conclusion as the full model for every slope."


def on_agreement(found: ConditionFit) -> Iterator[str]:
    """How far listeners agree, and the R² that this leaves to explain."""
    if agreement := found.agreement:
        yield (
            f"Listeners agreed at ICC(C,1) = {bounded(agreement.icc)} (each with the others, "
            f"mean r = {bounded(agreement.r_with_others)}), which puts the noise ceiling at "
            f"R² = {bounded(agreement.noise_ceiling)}."
        )


def on_stepwise(found: ConditionFit) -> Iterator[str]:
    """The stepwise regression, as the paper reports it."""
    if not found.predictors:
        yield f"No predictor entered the stepwise regression on the {found.items:,} item means."
        return
    yield (
        f"Stepwise regression on the {found.items:,} item means selected "
        f"{listed(spoken(name) for name in found.predictors)}. The model accounted for "
        f"{percent(found.r_squared)} of the variance, R² = {bounded(found.r_squared)}, "
        f"F({found.df[0]}, {found.df[1]}) = {fixed(found.f)}, p {p_is(found.p)}."
    )
    slopes = []
    for name in found.predictors:
        b, error = found.coefficients[name], found.standard_errors[name]
        t = fixed(b / error if error else None)
        slopes.append(
            f"{spoken(name)}, b = {fixed(b)}, t({found.df[1]}) = {t}, "
            f"p {p_is(found.p_values[name])}"
        )
    yield f"The slopes, with tests not corrected for selection, were: {'; '.join(slopes)}."
    if found.cross_validated_r_squared is not None:
        yield (
            "Leaving out one standard at a time, and selecting anew, gave a cross-validated "
            f"R² = {bounded(found.cross_validated_r_squared)}."
        )


def on_anova(mode: str, layout: Layout, effects: Mapping[str, Effect]) -> str:
    """The main effects, and the significant interactions."""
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


def _on_effect(term: str, effect: Effect) -> str:
    name = term.replace("_", " ").replace(":", " × ")
    if not isfinite(effect.f):
        return f"{name}, undefined for lack of error variance"
    df = ", ".join(f"{each * effect.epsilon:.2f}".removesuffix(".00") for each in effect.df)
    return (
        f"{name}, F({df}) = {fixed(effect.f)}, p {p_is(effect.p_greenhouse_geisser)}, "
        f"ηp² = {bounded(effect.partial_eta_squared)}"
    )


def method(fit: "Fit") -> Iterator[str]:
    """The report's paragraph on the analysis."""
    found = list(fit.conditions.values())
    within = " within each condition" * (len(found) > 1)
    yield (
        f"Ratings were averaged for each item{within}, and regressed on "
        f"{listed(map(spoken, fit.candidates))} together."
    )
    if headlines := [each.full_model.bootstrap for each in found if each.full_model.bootstrap]:
        scope = headlines[0].generalises_over
        units = ["standard" if scope.standards else "item", *["listener"] * scope.listeners]
        yield (
            f"The 95% intervals and p values come from a cluster jackknife that left out each "
            f"{' and each '.join(units)} in turn (Cameron et al., 2011), with t on degrees of "
            "freedom that follow from the number of clusters. A slope was claimed only if it stood "
            "after Holm's (1979) adjustment for all the slopes."
        )
    if fit.tests.tested:
        yield (
            "Transposition, factors and moderators were tested by the same method, and their p "
            "values were adjusted by Holm's (1979) method within the interactions with "
            "transposition, the planned tests and the exploratory tests."
        )
    if slopes := next((e.random_slopes_model for e in found if e.random_slopes_model), None):
        formula = slopes.formula.replace(" + ".join(fit.candidates), "predictors")
        yield (
            "As a check, single ratings were fitted by a linear mixed model (REML), with centred "
            f"predictors and Satterthwaite's degrees of freedom: {formula}."
        )
    if any(each.ordinal_model for each in found):
        yield (
            "So was a cumulative probit model (Laplace approximation), with the random slopes "
            "that the linear model found to vary, and the full model's degrees of freedom."
        )
    yield (
        "Following Vempala and Russo (2012), predictors were also selected stepwise (entry at "
        f"p < {bounded(fit.rule.enter)}, removal at p > {bounded(fit.rule.remove)})."
    )
    if fit.anova:
        yield "The ANOVAs use type III sums of squares and the Greenhouse-Geisser correction."
