"""One style for every figure, and a figure as SVG, PDF and PNG. Only drawing loads matplotlib."""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from experiment.analysis.stats.least_squares import Floats

INK, GREY, PALE, RED = "#1c2430", "#66707d", "#b9c6d6", "#a3200f"
# Told apart with any colour vision, and by their markers in black and white.
COLOURS = ("#0b5fa5", "#c4560a", "#12805c", "#9a4f96", "#8a6d00", "#3a3a3a")
MARKERS = ("o", "s", "^", "D", "v", "P")
WIDTH = 7.0  # inches: the text width of a journal's page
MOST_POINTS = 600  # in one panel; more are thinned evenly

_DPI = 300
# Each format's media type, and the metadata to leave out so that the same data give the same file.
_FORMATS = {
    "svg": ("image/svg+xml", ("Creator", "Date", "Format", "Type")),
    "pdf": ("application/pdf", ("CreationDate",)),
    "png": ("image/png", ()),
}
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text, for editing and for screen readers
    "pdf.fonttype": 42,  # TrueType, which journals ask for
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
    """A figure for a page: an <svg> element, and a data URL for each format to save it in."""

    inline: str
    downloads: dict[str, str]


def draw(name: str, plot: Callable[["Figure"], None], simulated: bool) -> Drawing:
    """Run `plot` on a new figure. `name` keeps the SVG's ids apart from those of other figures."""
    from matplotlib import style
    from matplotlib.figure import Figure

    files = {}
    with style.context(["default", _STYLE | {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in SVG, the browser sets the text
        figure = Figure(layout="constrained")
        plot(figure)
        if simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", size=9, color=RED, weight="bold")
        for suffix, (_, unset) in _FORMATS.items():
            file = BytesIO()
            figure.savefig(file, format=suffix, dpi=_DPI, metadata=dict.fromkeys(unset))
            figure.set_layout_engine(None)  # the first format's layout serves them all
            files[suffix] = file.getvalue()
    svg = files["svg"][files["svg"].index(b"<svg") :].decode()
    inline = re.sub(r"<style.*?</style>", "", re.sub(r'<g id="[^"]*"', "<g", svg), flags=re.DOTALL)
    return Drawing(
        inline,
        {
            s: f"data:{_FORMATS[s][0]};base64,{b64encode(data).decode()}"
            for s, data in files.items()
        },
    )


def intervals_plot(
    axes: "Axes",
    labels: Sequence[str],
    estimates: Sequence[float],
    intervals: Sequence[tuple[float, float] | None],
    *,
    zero: bool = True,
) -> None:
    """A point for each estimate with a line for its interval, from the top down."""
    if zero:
        axes.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
    for place, ends in enumerate(intervals):
        if ends:
            axes.plot(ends, [place] * 2, color=COLOURS[0], linewidth=1.6, zorder=3)
    axes.plot(estimates, range(len(labels)), "o", color=COLOURS[0], markersize=5, zorder=3)
    axes.set_yticks(range(len(labels)), [shown(label, 48) for label in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.locator_params(axis="x", nbins=6)


def strip_plot(axes: "Axes", place: float, values: "Floats", colour: str = COLOURS[0]) -> None:
    """A row of points, spread a little up and down so that they do not hide each other."""
    values = values[thinned(len(values))]
    heights = [place + 0.5 * ((number + 0.5) / len(values) - 0.5) for number in range(len(values))]
    axes.plot(values, heights, "o", color=colour, markersize=3.5, markeredgewidth=0, alpha=0.55)


def shown(text: str, width: int = 28) -> str:
    """A table's text as a label: printable and short."""
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= width else f"{text[: width - 1]}…"


def thinned(count: int) -> slice:
    """Every so many of `count` points, so that a panel has at most MOST_POINTS."""
    return slice(None, None, -(-count // MOST_POINTS) or 1)


def legend_below(figure: "Figure") -> None:
    """One legend for all panels."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        figure.legend([*entries.values()], [*entries], loc="outside lower center", ncols=4)
