"""A result as one HTML page, with its figures inside and no scripts."""

import re
from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from experiment.analysis.report import methods
from experiment.analysis.report.document import Chart
from experiment.analysis.report.drawing import Drawing, draw
from experiment.folders import TEMPLATES
from experiment.music.notation.engraving import staff_html
from experiment.version import __version__
from experiment.words import counted

if TYPE_CHECKING:
    from experiment.analysis.results import Result

_SYMBOL = re.compile(r"(?<![\w&])(?:[Ftr](?=\()|(?:SD|[bMnprR])(?=²? (?:=|&lt;|&gt;)))")
_HEADING_SYMBOL = re.compile(r"\b(?:[bFMprRtz]|SD|SE|df)(?![^\W²])")
_MINUS = re.compile(r"(?<![^\s(\[])-(?=[\d. ])")


def as_html(result: "Result") -> str:
    """The findings, the result's own sections, and then the method and an account of the data."""
    responses = result.responses

    def drawn(chart: Chart, number: int) -> Drawing:
        return draw(f"figure-{number}", chart.plot, responses.simulated)

    pages = Environment(
        loader=FileSystemLoader(TEMPLATES / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(apa=_apa, heading=_heading, slug=_slug, counted=counted, drawn=drawn)
    pages.filters["staff"] = staff_html
    sections = [*result.sections(), methods.method_section(result), methods.data_quality(responses)]
    return pages.get_template("page.html").render(
        result=result,
        responses=responses,
        sections=[section for section in sections if section.blocks],
        provenance=methods.provenance(result),
        next_table=count(1).__next__,
        next_figure=count(1).__next__,
        version=__version__,
    )


def _apa(text: str | Iterable[str]) -> Markup:
    """Escaped, with statistical symbols in italics and real minus signs."""
    escaped = str(escape(_MINUS.sub("−", text if isinstance(text, str) else " ".join(text))))
    marked = _SYMBOL.sub(r"<i>\g<0></i>", escaped).replace("ηp²", "η<sub>p</sub>²")
    return Markup(re.sub(r"(</i>²?) (=|&lt;|&gt;) ", r"\1&nbsp;\2&nbsp;", marked))


def _heading(text: str) -> Markup:
    return Markup(_HEADING_SYMBOL.sub(r"<i>\g<0></i>", str(escape(text))))


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower())[:6])
