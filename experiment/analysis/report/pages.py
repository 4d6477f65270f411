"""The reports: one HTML page each, with its figures inside and no scripts."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from experiment.analysis.evaluation import Evaluation
from experiment.analysis.fitting import Fit
from experiment.analysis.report import evaluation_figures, fit_figures, methods, sentences, words
from experiment.analysis.report.drawing import Drawing, draw
from experiment.design.quality import FLAGS
from experiment.folders import TEMPLATES
from experiment.measures.measures import MEANINGS
from experiment.measures.predictors import PREDICTORS
from experiment.version import __version__
from experiment.words import counted, listed

_SYMBOL = re.compile(r"(?<![\w&])(?:[Ftr](?=\()|(?:SD|[bMnprR])(?=²? (?:=|&lt;|&gt;)))")
_MINUS = re.compile(r"(?<![^\s(\[])-(?=[\d. ])")


def fit_report(fit: Fit) -> str:
    return _render("fit.html", fit, figures=fit_figures)


def evaluation_report(evaluation: Evaluation) -> str:
    evaluation = _without_folders(evaluation)
    return _render("evaluation.html", evaluation, figures=evaluation_figures, meanings=MEANINGS)


def _without_folders(evaluation: Evaluation) -> Evaluation:
    """A report is for publishing, so a model file goes by its name alone."""
    short = {name: PurePath(name).name for name in evaluation.series["all"].measures}
    for number, (name, last) in enumerate(short.items(), start=1):
        if name != last and [*short.values()].count(last) > 1:
            short[name] = f"{last} ({number})"

    def renamed(by_name: dict[str, Any]) -> dict[str, Any]:
        return {short[name]: value for name, value in by_name.items()}

    def retold(note: str) -> str:
        name = next((name for name in short if note.startswith(f"{name} ")), "")
        return short.get(name, "") + note.removeprefix(name)

    return replace(
        evaluation,
        conditions={c: renamed(scores) for c, scores in evaluation.conditions.items()},
        series={c: replace(s, measures=renamed(s.measures)) for c, s in evaluation.series.items()},
        notes=[*map(retold, evaluation.notes)],
    )


def _render(template: str, result: Fit | Evaluation, **context: object) -> str:
    def drawing(plot: Callable[[Any, Figure], None]) -> Drawing:
        name = plot.__name__.replace("_", "-")
        return draw(name, partial(plot, result), result.ratings.simulated)

    pages = Environment(
        loader=FileSystemLoader(TEMPLATES / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for number in (words.fixed, words.bounded, words.percent, words.p_value, words.interval):
        pages.filters[number.__name__] = _with_minus(number)
    pages.filters.update(apa=_apa, label=words.label, counted=counted, listed=listed)
    pages.filters["flag"] = FLAGS.__getitem__
    pages.globals.update(
        result=result,
        ratings=result.ratings,
        drawing=drawing,
        next_table=count(1).__next__,
        next_figure=count(1).__next__,
        sentences=sentences,
        methods=methods,
        words=words,
        CONDITIONS=words.CONDITIONS,
        FLAGS=FLAGS,
        PREDICTORS=PREDICTORS,
        version=__version__,
        **context,
    )
    return pages.get_template(template).render()


def _with_minus(number: Callable[..., str]) -> Callable[..., str]:
    return lambda *arguments: number(*arguments).replace("-", "−")


def _apa(text: str | Iterable[str]) -> Markup:
    """Escaped, with statistical symbols in italics and real minus signs."""
    escaped = str(escape(_MINUS.sub("−", text if isinstance(text, str) else " ".join(text))))
    marked = _SYMBOL.sub(r"<i>\g<0></i>", escaped).replace("ηp²", "η<sub>p</sub>²")
    return Markup(re.sub(r"(</i>²?) (=|&lt;|&gt;) ", r"\1&nbsp;\2&nbsp;", marked))
