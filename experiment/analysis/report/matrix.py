"""The report of `matrix`: an ordered heat map, a map of the tunes, and the most similar pairs."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from experiment.analysis.report.drawing import COLOURS, WIDTH, draw, shown
from experiment.errors import InputError
from experiment.files.writing import FileKind
from experiment.folders import TEMPLATES
from experiment.measures.measure import Measure
from experiment.measures.tunes import Floats, Integers
from experiment.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_TUNES = 3
MOST_NAMED = 50  # tunes in a figure; more names would overlap
MOST_FINELY_ORDERED = 500  # tunes; turning each branch of the tree is slow for more
PAIRS_LISTED = 20
TYPE = 7  # points, for names on the map
_MARK = b'<meta name="melodylab" content="matrix">'


def _is_report(file: BinaryIO) -> bool:
    return _MARK in file.read(1000)


MATRIX_REPORT = FileKind("a report of a similarity matrix", _is_report)


def matrix_report(names: Sequence[str], similarities: Floats, measure: Measure) -> str:
    """The report as one page of HTML. Tunes that the measure cannot score are left out."""
    apart = np.where(np.eye(len(names), dtype=bool), np.nan, similarities)
    kept = np.flatnonzero(~np.isnan(apart).all(axis=1))
    if len(kept) < FEWEST_TUNES:
        raise InputError(f"A report needs at least {FEWEST_TUNES} tunes that can be compared.")
    apart, labels = apart[np.ix_(kept, kept)], [names[number] for number in kept.tolist()]
    distances = _distances(apart, measure)
    order = cluster_order(distances)
    points, fit = classical_scaling(distances)
    ordered = [labels[number] for number in order]
    title = PurePath(measure.name).name
    plots = {
        "heat-map": partial(_heat_map, ordered, apart[np.ix_(order, order)], title),
        "map": partial(_map, labels, points),
    }
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("matrix/report.html").render(
        title=title,
        measure=measure,
        left_out=len(names) - len(kept),
        drawings={name: draw(name, plot, simulated=False) for name, plot in plots.items()},
        fit=fit,
        quartiles=np.nanpercentile(apart, [25, 50, 75]),
        pairs=[(labels[i], labels[j], apart[i, j]) for i, j in _closest_pairs(apart)],
        tunes=[(labels[n], *points[n], labels[int(np.nanargmax(apart[n]))]) for n in order],
        version=__version__,
    )


def cluster_order(distances: Floats) -> Integers:
    """An order in which similar tunes stand together: the leaves of an average-linkage tree."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    finely = len(distances) <= MOST_FINELY_ORDERED
    return np.asarray(leaves_list(linkage(squareform(distances), "average", "euclidean", finely)))


def classical_scaling(distances: Floats) -> tuple[Floats, float]:
    """A point in the plane for each tune, and the correlation of their distances with these."""
    from scipy.linalg import eigh
    from scipy.spatial.distance import pdist, squareform

    squares = distances**2
    means, count = squares.mean(axis=0), len(distances)
    centred = (means + means[:, None] - squares - means.mean()) / 2
    values, vectors = eigh(centred, subset_by_index=(count - 2, count - 1))
    points = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    drawn, true = pdist(points), squareform(distances)
    varies = min(np.ptp(drawn), np.ptp(true)) > 1e-9
    return points, float(np.corrcoef(drawn, true)[0, 1]) if varies else np.nan


def _distances(apart: Floats, measure: Measure) -> Floats:
    """How far each pair is below the top of the scale. A pair with no score is the farthest."""
    top = max(float(np.nanmax(apart)), measure.scale[1] if measure.scale else -np.inf)
    distances: Floats = top - np.nan_to_num(apart, nan=float(np.nanmin(apart)))
    np.fill_diagonal(distances, 0)
    return distances


def _closest_pairs(apart: Floats) -> list[tuple[int, int]]:
    rows, columns = np.nonzero(np.triu(~np.isnan(apart)))
    scores, count = apart[rows, columns], min(PAIRS_LISTED, len(rows))
    best = np.argpartition(-scores, count - 1)[:count]
    return [(rows[n], columns[n]) for n in sorted(best, key=lambda n: (-scores[n], n))]


def _heat_map(labels: list[str], scores: Floats, title: str, figure: "Figure") -> None:
    figure.set_size_inches(WIDTH, 0.85 * WIDTH)
    axes, count = figure.add_subplot(), len(labels)
    image = axes.imshow(scores, cmap="Blues", extent=(0.5, count + 0.5, count + 0.5, 0.5))
    figure.colorbar(image, label=f"Similarity by {shown(title)}", shrink=0.7)
    if count <= MOST_NAMED:
        names, size = [shown(label, 26) for label in labels], min(9, 300 / count)
        axes.set_xticks(range(1, count + 1), names, rotation=90, size=size)
        axes.set_yticks(range(1, count + 1), names, size=size)
    else:
        axes.set(xlabel="Place in Table 2", ylabel="Place in Table 2")


def _map(labels: list[str], points: Floats, figure: "Figure") -> None:
    figure.set_size_inches(WIDTH, 0.75 * WIDTH)
    axes, named = figure.add_subplot(), len(points) <= MOST_NAMED
    x, y = points.T
    axes.scatter(x, y, s=18 if named else 8, color=COLOURS[0], alpha=0.7, linewidths=0)
    names = [shown(label, 26) for label in labels] if named else []
    for number, rise in _room_for(names, points).items():
        axes.annotate(
            names[number], points[number], (4, rise), textcoords="offset points", size=TYPE
        )
    axes.margins(x=0.2)
    axes.set(xlabel="Dimension 1", ylabel="Dimension 2")
    axes.set_aspect("equal", adjustable="datalim")


def _room_for(names: list[str], points: Floats) -> dict[int, float]:
    """How far above its point each name goes, in points of type. One with no room is left out."""
    on_page = points * 300 / (np.ptp(points, axis=0).max() or 1)
    taken: list[tuple[float, float, float]] = []
    rises = {}
    for number, name in enumerate(names):
        left, y = on_page[number]
        right = left + 0.6 * TYPE * len(name)
        for rise in -2, TYPE - 1, -TYPE - 3:
            if not any(
                left < r and a < right and abs(y + rise - b) < TYPE + 1 for a, r, b in taken
            ):
                taken.append((left, right, y + rise))
                rises[number] = float(rise)
                break
    return rises
