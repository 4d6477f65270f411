"""What `fit`, `evaluate` and `power` print for people."""

from collections.abc import Iterator, Sequence
from itertools import compress
from textwrap import fill
from typing import TYPE_CHECKING

from experiment.analysis.report import sentences
from experiment.analysis.report.words import (
    CONDITIONS,
    bounded,
    equation,
    fixed,
    interval,
    p_is,
    p_value,
    percent,
)
from experiment.words import counted

if TYPE_CHECKING:
    from experiment.analysis.conditions import ConditionFit
    from experiment.analysis.evaluation import Evaluation, Score
    from experiment.analysis.fitting import Fit
    from experiment.analysis.power import Power
    from experiment.analysis.ratings import Ratings

WIDTH = 100


def fit_summary(fit: "Fit") -> str:
    blocks = [*_data(fit.ratings)]
    for condition, found in fit.conditions.items():
        blocks.append(_heading(f"{CONDITIONS[condition]}: {counted(found.items, 'item')}"))
        blocks += _condition(found, sentences.published_equation(fit.ratings, condition, found))
    for mode, effects in fit.anova.items():
        trials = CONDITIONS[fit.anova_layout[mode].condition].lower()
        rows = [
            [
                term,
                fixed(e.f),
                "{}, {}".format(*e.df),
                p_value(e.p),
                bounded(e.epsilon),
                p_value(e.p_greenhouse_geisser),
                bounded(e.partial_eta_squared),
            ]
            for term, e in effects.items()
        ]
        header = ["Effect", "F", "df", "p", "Epsilon", "p (GG)", "Partial eta²"]
        blocks += [_heading(f"ANOVA: {mode} melodies, {trials}"), _table(header, rows)]
    if any(found.replication for found in fit.conditions.values()):
        blocks.append(fill(sentences.ANOTHER_SELECTION, WIDTH))
    return _joined([*blocks, *_notes(fit.notes)])


def _condition(found: "ConditionFit", published: str) -> Iterator[str]:
    lines = [f"Fitted     {equation(found.coefficients)}"]
    if published:
        lines.append(f"Published  {published}")
    if found.predictors:
        lines.append(
            f"R² = {bounded(found.r_squared, 3)}, F({found.df[0]}, {found.df[1]}) = "
            f"{fixed(found.f)}, p {p_is(found.p)}"
        )
    yield "\n".join(lines)
    if found.steps:
        steps = [
            [f"{n}. {step.action} {step.predictor}", p_value(step.p), bounded(step.r_squared, 3)]
            for n, step in enumerate(found.steps, start=1)
        ]
        yield _table(["Step", "p", "R²"], steps)
    rows = [
        [term, fixed(b, 3), fixed(found.standard_errors[term], 3), p_value(found.p_values[term])]
        + [interval((found.intervals or {}).get(term), 3)]
        + [
            percent(s[term]) if term in s else ""
            for s in (found.r_squared_added, found.shapley_shares)
        ]
        for term, b in found.coefficients.items()
    ]
    table = _table(["Stepwise model", "b", "SE", "p", "95% interval", "R² added", "Shapley"], rows)
    yield f"{table}\nThese p values and intervals are not corrected for selection."
    yield _full_model(found)
    if found.replication:
        rows = [
            [
                term,
                fixed(v.published, 3),
                fixed(v.estimate, 3),
                interval(v.prediction_interval, 3),
                "consistent" if v.consistent else "differs",
            ]
            for term, v in found.replication.items()
        ]
        yield _table(["Replication", "Published", "Here", "95% prediction", "Verdict"], rows)
    if said := " ".join(sentences.on_trust(found)):
        yield fill(said, WIDTH)
    yield from _notes(found.notes)


def _full_model(found: "ConditionFit") -> str:
    full, mixed, chosen = found.full_model, found.mixed_model, found.selection_frequency or {}
    intervals = full.bootstrap.intervals if full.bootstrap else {}
    rows = [
        [
            term,
            fixed(b, 3),
            interval(intervals.get(term), 3),
            percent(chosen[term], 0) if term in chosen else "",
            f"{fixed(mixed.coefficients[term], 3)} ({fixed(mixed.standard_errors[term], 3)})"
            if mixed
            else "",
        ]
        for term, b in full.coefficients.items()
    ]
    header = [
        "Full model",
        "b",
        "95% bootstrap interval",
        "Selected",
        "Mixed model (SE)",
    ]
    return _table(header, rows)


def evaluation_summary(evaluation: "Evaluation") -> str:
    blocks = [*_data(evaluation.ratings)]
    header = ["Measure", "Items", "Performance", "Baseline", "r", "Major", "Minor", "Participants"]
    for condition, scores in evaluation.tabled.items():
        rows = [_score_row(name, score) for name, score in scores.items()]
        blocks += [_heading(CONDITIONS[condition]), _table(header, rows)]
        if said := sentences.on_published_performance(scores):
            blocks.append(fill(said, WIDTH))
    return _joined(
        [*blocks, fill(sentences.on_performance(evaluation), WIDTH), *_notes(evaluation.notes)]
    )


def _score_row(name: str, score: "Score") -> list[str]:
    modes = [score.by_mode.get(mode) for mode in ("major", "minor")]
    return [
        *(name, f"{score.items:,}", percent(score.performance), percent(score.baseline)),
        bounded(score.r),
        *(percent(match.performance) if match else "" for match in modes),
        sentences.performance_range(score),
    ]


def power_summary(power: "Power") -> str:
    blocks = [
        fill(
            f"Chance that {power.study} finds each effect, in simulated studies: that the effect's "
            "95% bootstrap interval excludes zero. Slopes are in points of a 1 to 5 scale, and "
            f"differ between listeners with an SD of {power.slope_sd:g}.",
            WIDTH,
        )
    ]
    for condition, effects in power.conditions.items():
        rows = [
            [f"{name} ({chances.slope:+g})" * (melodies == power.melodies[0]), str(melodies)]
            + [percent(chance, 0) for chance in row]
            for name, chances in effects.items()
            for melodies, row in zip(power.melodies, chances.power, strict=True)
        ]
        header = ["Effect (slope)", "Melodies", *(f"N={n}" for n in power.participants)]
        blocks += [_heading(CONDITIONS[condition]), _table(header, rows)] * bool(rows)
    return _joined([*blocks, "N is the number of participants.", *_notes(power.notes)])


def _data(ratings: "Ratings") -> Iterator[str]:
    if ratings.simulated:
        yield "SIMULATED RATINGS: no person heard these melodies."
    yield fill(" ".join(sentences.on_data(ratings)), WIDTH)


def _notes(notes: list[str]) -> list[str]:
    lines = [
        fill(note, WIDTH, initial_indent="Note: ", subsequent_indent=" " * 6) for note in notes
    ]
    return ["\n".join(lines)] if lines else []


def _heading(text: str) -> str:
    return f"{text}\n{'=' * len(text)}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Names to the left, numbers to the right, and no empty columns."""
    filled = [not rows or any(row[place] for row in rows) for place in range(len(header))]
    lines = [list(compress(line, filled)) for line in (header, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in lines
    )


def _joined(blocks: list[str]) -> str:
    """Without control characters, with which a table's text could steer the terminal."""
    return "".join(c for c in "\n\n".join(blocks) if c.isprintable() or c == "\n")
