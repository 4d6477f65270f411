"""One style for every figure, and a figure as SVG for a page or a file."""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable
from io import StringIO
from typing import Any, NamedTuple

from matplotlib import style
from matplotlib.figure import Figure

INK, GREY, PALE, RED = "#1c2430", "#66707d", "#b9c6d6", "#a3200f"
# Told apart with any colour vision, and by their markers in black and white.
COLOURS = ("#0b5fa5", "#c4560a", "#12805c", "#9a4f96", "#8a6d00", "#3a3a3a")
MARKERS = ("o", "s", "^", "D", "v", "P")
WIDTH = 7.0  # inches: the text width of a journal's page
MOST_POINTS = 600  # in one panel; more are thinned evenly

_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text, for editing and for screen readers
    "text.parse_math": False,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


class Drawing(NamedTuple):
    inline: str  # an <svg> element whose ids are its own
    download: str  # a data URL
    name: str


def draw(name: str, plot: Callable[[Figure], None], simulated: bool) -> Drawing:
    with style.context(["default", _STYLE | {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's browser sets the text
        figure = Figure(layout="constrained")
        plot(figure)
        if simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", size=9, color=RED, weight="bold")
        text = StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = text.getvalue()[text.getvalue().index("<svg") :]
    download = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    inline = re.sub(r"<style.*?</style>", "", re.sub(r'<g id="[^"]*"', "<g", svg), flags=re.DOTALL)
    return Drawing(inline, download, name)


def shown(text: str, width: int = 28) -> str:
    """A table's text as a label: printable and short."""
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= width else f"{text[: width - 1]}…"


def thinned(count: int) -> slice:
    return slice(None, None, -(-count // MOST_POINTS) or 1)


def legend_below(figure: Figure) -> None:
    """One legend for all panels."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        figure.legend([*entries.values()], [*entries], loc="outside lower center", ncols=4)
