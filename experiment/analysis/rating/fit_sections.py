"""A fit's results as sections of paragraphs, tables and figures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from experiment.analysis.rating import fit_figures, fit_sentences
from experiment.analysis.rating.conditions import ConditionFit
from experiment.analysis.rating.hypotheses import Tested
from experiment.analysis.rating.mixed_checks import MixedModel
from experiment.analysis.report.document import Block, Chart, Paragraph, Rows, Section, Table
from experiment.analysis.report.words import (
    CONDITIONS,
    bounded,
    equation,
    fixed,
    interval,
    label,
    p_is,
    p_value,
    percent,
)
from experiment.measures.model import PUBLISHED, Condition
from experiment.measures.predictors import PREDICTORS

if TYPE_CHECKING:
    from experiment.analysis.rating.fitting import Fit

_TEST_HEADER = ["Test", "b", "95% CI", "df", "p", "Adjusted p"]


def sections(fit: "Fit") -> Iterator[Section]:
    """What is meant for publishing comes first, and the paper's own analysis follows."""
    factors, planned = ("Factors and groups", _factors), bool(fit.tests.of("planned"))
    if fit.map:
        yield fit.map.section()
    for title, blocks in (
        *[factors] * planned,
        ("Full model", _full_model),
        ("Transposition", _transposition),
        *[factors] * (not planned),
        ("Ratings and listeners", _listeners),
        ("Checks by mixed models", _checks),
        ("Stepwise equations", _stepwise),
        ("Replication", _replication),
        ("ANOVA", _anova),
    ):
        yield Section(title, list(blocks(fit)))


def _by_condition(fit: "Fit", rows: Callable[[ConditionFit], Rows]) -> dict[str, Rows]:
    return {CONDITIONS[condition]: rows(found) for condition, found in fit.conditions.items()}


def _paragraphs(
    fit: "Fit", sentences: Callable[[ConditionFit], Iterable[str]], detail: bool = False
) -> Iterator[Paragraph]:
    for condition, found in fit.conditions.items():
        if text := " ".join(sentences(found)):
            yield Paragraph(text, CONDITIONS[condition], detail)


def _has_slopes(fit: "Fit") -> bool:
    return any(found.full_model.predictors for found in fit.conditions.values())


def _full_model(fit: "Fit") -> Iterator[Block]:
    def rows(condition: Condition) -> Iterator[list[str]]:
        found, adjusted = fit.conditions[condition], fit.adjusted_p_values.get(condition, {})
        headline = found.full_model.bootstrap
        for term, b in found.full_model.coefficients.items():
            figures = [""] * 6
            if headline:
                spreads = headline.listener_sd, headline.standard_sd
                figures = [interval(headline.intervals[term], 3), fixed(headline.df[term], 1)]
                figures += [p_value(headline.p_values[term])]
                figures += [p_value(adjusted[term]) if term in adjusted else ""]
                figures += [fixed(sd[term]) if sd else "" for sd in spreads]
            yield [label(term), fixed(b, 3), *figures]

    if _has_slopes(fit):
        published = any(found.published for found in fit.conditions.values())
        yield Chart(
            "The effect of each predictor",
            "Lines are 95% intervals."
            + " Diamonds are the slopes of the paper's smaller equations." * published,
            partial(fit_figures.coefficients, fit),
        )
    yield Table(
        "All predictors together",
        ["Term", "b", "95% CI", "df", "p", "Adjusted p", "Listener SD", "Standard SD"],
        {CONDITIONS[condition]: list(rows(condition)) for condition in fit.conditions},
        "These are the intervals to report, as no selection came before them. Each stands alone. "
        "The adjusted p allows for all the slopes, and the findings go by it. "
        "The SDs show how much a coefficient differs between "
        "listeners and between standards, beyond trial noise. That of standards includes "
        "the quirks of their items.",
    )
    alone = _by_condition(
        fit,
        lambda found: [
            [label(name), fixed(each.estimate, 3), interval(each.interval, 3), p_value(each.p)]
            for name, each in (found.alone or {}).items()
        ],
    )
    if any(alone.values()):
        yield Table(
            "Each predictor alone",
            ["Predictor alone", "b", "95% CI", "p"],
            alone,
            "These predictors overlap strongly. In the full model a slope is only what a predictor "
            "adds to the others, so it can be unclear or change its sign.",
        )
    meanings = [
        [label(name), PREDICTORS[name].meaning if name in PREDICTORS else "A column of the table."]
        for name in fit.candidates
    ]
    yield Table("The predictors", ["Predictor", "Meaning"], meanings, detail=True, prose=True)
    if _has_slopes(fit):
        yield Chart(
            "Mean ratings by each predictor alone",
            "Small points are items. Where a predictor has few levels, a line joins their means. "
            "Other predictors are not held constant.",
            partial(fit_figures.item_means, fit),
        )


def _test_rows(tested: Sequence[Tested]) -> Rows:
    return [
        [
            fit_sentences.test_name(each),
            fixed(each.estimate, 3),
            interval(each.interval, 3),
            fixed(each.df, 1),
            p_value(each.p),
            p_value(each.p_adjusted),
        ]
        for each in tested
    ]


def _transposition(fit: "Fit") -> Iterator[Block]:
    if tested := fit.tests.of("transposition"):
        yield Table(
            "Transposed against same key",
            _TEST_HEADER,
            _test_rows([*tested, *fit.tests.of("interactions")]),
            "The first row is the difference in rating at the predictors' means. Each other row "
            "is the transposed slope minus the same-key slope. Judge those by the adjusted p.",
        )
    yield from _paragraphs(fit, fit_sentences.on_up_and_down)


def _factors(fit: "Fit") -> Iterator[Block]:
    groups = {
        "Planned in the study file": _test_rows(fit.tests.of("planned")),
        "Exploratory": _test_rows(fit.tests.of("exploratory")),
    }
    if any(groups.values()):
        yield Table(
            "Tests of factors, groups and moderators",
            _TEST_HEADER,
            groups,
            "b is the difference between the two levels, or the change for each unit of a number. "
            "A row with × is the same for a predictor's slope or another factor's effect. "
            "The adjusted p allows for all the "
            "tests under its heading. A test is planned only if the study file came with the data "
            "and names it.",
        )
    if fit.tests.means:
        yield Chart(
            "Mean rating at each level",
            "Lines are 95% intervals of each mean. Judge a difference by its own test.",
            partial(fit_figures.level_means, fit),
        )
        means = {
            label(column) + _overall(fit.tests.overall.get(column)): [
                [
                    name,
                    fixed(m.estimate),
                    interval(m.interval),
                    f"{m.listeners:,}",
                    f"{m.standards:,}",
                ]
                for name, m in levels.items()
            ]
            for column, levels in fit.tests.means.items()
        }
        yield Table(
            "Mean rating at each level",
            ["Level", "M", "95% CI", "Listeners", "Standards"],
            means,
            "A level that rests on few listeners or standards has a wide interval, which can pass "
            "the scale's ends."
            + " The overall p, that any levels differ, is the smallest adjusted p of their pairs."
            * bool(fit.tests.overall),
        )


def _overall(p: float | None) -> str:
    return "" if p is None else f" (overall p {p_is(p)})"


def _listeners(fit: "Fit") -> Iterator[Block]:
    yield Chart(
        "The distribution of the ratings",
        "Bars show the share of each condition's ratings.",
        partial(fit_figures.distribution, fit),
    )
    yield from _paragraphs(fit, fit_sentences.on_agreement)
    if _has_slopes(fit) and any(found.agreement for found in fit.conditions.values()):
        yield Chart(
            "Each listener's slopes",
            "Each point is a regression on one listener's ratings, so its spread includes trial "
            "noise. Bars are the slopes of the full model.",
            partial(fit_figures.listener_slopes, fit),
        )


def _checks(fit: "Fit") -> Iterator[Block]:
    def cells(model: MixedModel | None, term: str) -> list[str]:
        if not model:
            return ["", ""]
        return [fixed(model.coefficients[term], 3), interval(model.intervals[term], 3)]

    def slopes(found: ConditionFit) -> Rows:
        linear, ordinal = found.random_slopes_model, found.ordinal_model
        names = found.full_model.predictors if linear or ordinal else []
        return [[label(name), *cells(linear, name), *cells(ordinal, name)] for name in names]

    def spreads(found: ConditionFit) -> Rows:
        sds = [m.sd if m else {} for m in (found.random_slopes_model, found.ordinal_model)]
        return [
            [
                label(name).replace(":", ": "),
                *(fixed(sd[name], 3) if name in sd else "" for sd in sds),
            ]
            for name in sds[0] | sds[1]
        ]

    yield from _paragraphs(fit, fit_sentences.on_checks)
    if any((groups := _by_condition(fit, slopes)).values()):
        yield Table(
            "Mixed models with random slopes",
            ["Predictor", "Linear b", "95% CI", "Ordinal b", "95% CI"],
            groups,
            "The ordinal model treats the scale's points as ordered categories. Its slopes are in "
            "probit units. Where a variance is estimated as zero, a mixed model treats it as "
            "absent, and its intervals can then be too narrow: report those of the full model.",
        )
        yield Table(
            "Standard deviations of the random effects",
            ["Effect", "Linear", "Ordinal"],
            _by_condition(fit, spreads),
            "An SD of 0.000 is a singular fit: the data cannot tell that variance from noise. "
            "The ordinal model leaves such slopes out.",
            detail=True,
        )


def _equations(fit: "Fit", condition: Condition) -> Rows:
    found = fit.conditions[condition]
    rows = [["Fitted", equation(found.coefficients)]]
    if found.probit_coefficients:
        rows.append(["Probit, as saved", equation(found.probit_coefficients)])
    if found.published:
        stretched = " (stretched to this scale)" * (fit.ratings.scale.ends != PUBLISHED.scale)
        rows.append(["Published", equation(found.published) + stretched])
    elif own := PUBLISHED.equations.get(condition):
        published = equation({"intercept": own.intercept} | own.slopes)
        rows.append(["Published", f"{published} (scale 1 to 5)"])
    if found.predictors:
        test = f"F({found.df[0]}, {found.df[1]}) = {fixed(found.f)}, p {p_is(found.p)}"
        rows.append(["Fit", f"R² = {bounded(found.r_squared, 3)}, {test}"])
    if found.cross_validated_r_squared is not None:
        rows.append(["New standard", f"R² = {bounded(found.cross_validated_r_squared, 3)}"])
    return rows


def _stepwise(fit: "Fit") -> Iterator[Block]:
    def terms(found: ConditionFit) -> Rows:
        shares = found.r_squared_added, found.shapley_shares, found.selection_frequency or {}
        return [
            [label(term), fixed(b, 3), fixed(found.standard_errors[term], 3)]
            + [p_value(found.p_values[term]), interval((found.intervals or {}).get(term), 3)]
            + [percent(share[term]) if term in share else "" for share in shares]
            for term, b in found.coefficients.items()
        ]

    def steps(found: ConditionFit) -> Rows:
        return [
            [f"{n}. {label(s.predictor)} {s.action}", p_value(s.p), bounded(s.r_squared, 3)]
            for n, s in enumerate(found.steps, start=1)
        ]

    equations = {CONDITIONS[condition]: _equations(fit, condition) for condition in fit.conditions}
    note = "This is the paper's method. The fitted equations are those of the model file."
    yield Table(
        f"The equations{' (simulated data)' * fit.ratings.simulated}",
        ["Equation", "Predicted rating"],
        equations,
        note,
        prose=True,
    )
    yield from _paragraphs(fit, fit_sentences.on_stepwise, detail=True)
    yield Table(
        "The selected models",
        ["Term", "b", "SE", "p", "95% CI", "R² added", "Shapley", "Selected"],
        _by_condition(fit, terms),
        "These p values and intervals are not corrected for selection, so they overstate the "
        "evidence. SE and p also treat the items as independent. Selected is how often the "
        "predictor was chosen when the melodies were resampled.",
    )
    if any(found.steps for found in fit.conditions.values()):
        header, note = ["Step", "p", "R² after it"], "p is the predictor's, as it enters or leaves."
        yield Table("Steps of the selection", header, _by_condition(fit, steps), note, detail=True)
        yield Chart(
            "Variance explained by each selected predictor",
            "Dark bars are what a predictor added as it entered, as in Figures 2 and 3 of Vempala "
            "and Russo (2012). Pale bars average that over every order of entry.",
            partial(fit_figures.variance_shares, fit),
        )
        yield Chart(
            "Mean ratings against the selected equations",
            "Each point is an item. On the dashed line, rating and prediction are equal.",
            partial(fit_figures.predictions, fit),
        )


def _replication(fit: "Fit") -> Iterator[Block]:
    def rows(found: ConditionFit) -> Rows:
        return [
            [
                label(term),
                fixed(each.published, 3),
                fixed(each.estimate, 3),
                interval(each.interval, 3),
                interval(each.prediction_interval, 3),
                each.verdict,
            ]
            for term, each in (found.replication or {}).items()
        ]

    if any((groups := _by_condition(fit, rows)).values()):
        yield Paragraph(
            "Here the paper's own predictors are fitted to the changes of one note, whatever the "
            "selection chose. Even a true replication usually selects other predictors than the "
            "paper did, so judge it by these coefficients."
        )
        yield Table(
            "The published coefficients beside this study's",
            ["Term", "Published", "This study", "95% CI", "95% prediction", "Verdict"],
            groups,
            "Replicated: the CI excludes zero on the published side, and the estimate is inside "
            "the prediction interval. Contradicted: it is outside. Inconclusive: it is inside, but "
            "the CI does not show the effect. So is any estimate from one listener or under four "
            "standards. An intercept is replicated only with all its slopes. "
            "The prediction intervals are our reconstruction "
            "from the paper's slopes and R², as it prints no standard errors.",
        )


def _anova(fit: "Fit") -> Iterator[Block]:
    for mode, effects in fit.anova.items():
        yield Paragraph(fit_sentences.on_anova(mode, fit.anova_layout[mode], effects), detail=True)
    groups = {
        f"{mode.capitalize()} melodies, {CONDITIONS[fit.anova_layout[mode].condition].lower()}": [
            [
                label(term).replace(":", " × "),
                fixed(e.f),
                "{}, {}".format(*e.df),
                p_value(e.p),
                bounded(e.epsilon),
                p_value(e.p_greenhouse_geisser),
                bounded(e.partial_eta_squared),
            ]
            for term, e in effects.items()
        ]
        for mode, effects in fit.anova.items()
    }
    if groups:
        yield Table(
            "Analysis of variance",
            ["Effect", "F", "df", "p", "Epsilon", "Corrected p", "Partial eta²"],
            groups,
            "As in the paper, the melodies are a fixed factor, so these tests are about these "
            "melodies only. The corrected p is that of Greenhouse and Geisser.",
        )
