"""The similarity matrix and the map of some melodies, from triads or from ratings of all pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from experiment.analysis.report import drawing, words
from experiment.analysis.report.document import Block, Chart, Section, Table
from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.stats.scaling import distance_map
from experiment.analysis.tables.rated_pairs import SIDES
from experiment.analysis.tables.ratings import Ratings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_MELODIES, MOST_MELODIES = 4, 500
_MOST_LABELLED = 60  # in a figure
_MOST_IN_TABLE = 14
_LONGEST_NAME = 24
_MAP_POINTS, _LINE = (340, 235), 10  # the room that the places take, and a label's height


@dataclass(frozen=True)
class SimilarityMap:
    """`similarity` has NaN for a pair that nobody judged, and `together` counts the judgements.

    `meaning` says what a similarity is, and `method` how the places were found.
    """

    items: list[str]
    similarity: Floats
    together: Ints
    places: Floats | None
    meaning: str
    method: str
    stress: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The matrix in the order of `items`, and the map from each item to its place."""
        places = None if self.places is None else self.places.tolist()
        return {
            "items": self.items,
            "similarity": self.similarity.tolist(),
            "together": self.together.tolist(),
            "map": places and dict(zip(self.items, places, strict=True)),
        } | ({} if self.stress is None else {"stress": self.stress})

    @property
    def labels(self) -> list[str]:
        """The items' names, or their numbers if the names are long, as note names are."""
        if max(map(len, self.items)) <= _LONGEST_NAME:
            return self.items
        return [str(number + 1) for number in range(len(self.items))]

    def section(self) -> Section:
        """The map and the matrix, as figures and tables."""
        return Section("Similarity and the map", list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        labels = self.labels
        if self.places is not None:
            note = f"{self.method} Only distances have a meaning: the axes are arbitrary."
            yield Chart("The map", note, self._plot_map)
            rows = [
                [item if item == label else f"{label}. {drawing.shown(item, 70)}"]
                + [words.fixed(value) for value in place]
                for item, label, place in zip(self.items, labels, self.places, strict=True)
            ]
            is_long = len(rows) > _MOST_LABELLED
            yield Table("Places on the map", ["Melody", "x", "y"], rows, detail=is_long)
        note = f"{self.meaning} Neighbours on the map stand together. A blank pair was not judged."
        yield Chart("The similarity matrix", note, self._plot_matrix)
        if len(labels) <= _MOST_IN_TABLE:
            rows = [
                [label, *(words.bounded(v) * (n < row) for n, v in enumerate(self.similarity[row]))]
                for row, label in enumerate(labels)
            ]
            yield Table("Similarities", ["Melody", *labels], rows[1:], self.meaning, detail=True)

    def _plot_map(self, figure: "Figure") -> None:
        assert self.places is not None
        figure.set_size_inches(drawing.WIDTH, 5)
        axes = figure.subplots()
        axes.plot(*self.places.T, "o", color=drawing.COLOURS[0])
        if len(self.items) <= _MOST_LABELLED:
            labels = [drawing.shown(label) for label in self.labels]
            for label, place, height in zip(
                labels, self.places, _heights(labels, self.places), strict=True
            ):
                line = {"arrowstyle": "-", "color": drawing.PALE, "relpos": (0, 0.5)}
                axes.annotate(
                    label,
                    place,
                    (7, height),
                    textcoords="offset points",
                    va="center",
                    arrowprops=line if height else None,
                )
        axes.margins(0.15)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set(xlabel="Dimension 1", ylabel="Dimension 2")

    def _plot_matrix(self, figure: "Figure") -> None:
        from scipy.cluster.hierarchy import leaves_list, linkage

        order = np.arange(len(self.items))
        if self.places is not None:
            order = leaves_list(linkage(self.places, "average", optimal_ordering=True))
        values = self.similarity[np.ix_(order, order)]
        np.fill_diagonal(values, np.nan)
        figure.set_size_inches(drawing.WIDTH, 5.6)
        axes = figure.subplots()
        figure.colorbar(axes.imshow(values, cmap="viridis"), label="Similarity", shrink=0.8)
        shown = [drawing.shown(self.labels[n]) for n in order if len(order) <= _MOST_LABELLED]
        size = 9 if len(shown) <= 30 else 5
        axes.set_xticks(range(len(shown)), shown, rotation=90, fontsize=size)
        axes.set_yticks(range(len(shown)), shown, fontsize=size)


def _heights(labels: list[str], places: Floats) -> list[int]:
    """How many points to raise each label so that it clears the labels before it."""
    width, height = np.ptp(places, axis=0) + 1e-9
    points = places * min(_MAP_POINTS[0] / width, _MAP_POINTS[1] / height)
    taken: list[tuple[float, float, float]] = []
    heights = []
    for label, (x, y) in zip(labels, points.tolist(), strict=True):
        end = x + 6 * len(label) + 7
        beside = [other for left, right, other in taken if left < end and x < right]
        offered = sorted(range(-_LINE * len(beside), _LINE * len(beside) + 1, _LINE // 2), key=abs)
        free = (up for up in offered if all(abs(y + up - other) >= _LINE for other in beside))
        heights.append(next(free, 0))
        taken.append((x, end, y + heights[-1]))
    return heights


def is_connected(together: Ints) -> bool:
    """Whether judgements link every melody to every other, without which there is no one map."""
    return bool(connected_components(together > 0, directed=False)[0] == 1)


def ratings_map(ratings: Ratings) -> SimilarityMap | None:
    """The matrix of mean ratings and its map, if at least half of all pairs of melodies were rated.

    Both orders of a pair count as one. A distance is how far a mean is below the top of the scale.
    """
    table = ratings.table
    columns = [f"{side}_name" for side in SIDES]
    sides = [table[name] for name in (columns if all(map(table.has, columns)) else SIDES)]
    items = sorted({text for texts, _ in sides for text in texts})
    if not FEWEST_MELODIES <= (size := len(items)) <= MOST_MELODIES:
        return None
    first, second = (np.searchsorted(items, texts)[codes] for texts, codes in sides)
    sums, together = (
        np.bincount(first * size + second, weights, size**2).reshape(size, size)
        for weights in (ratings.rating, None)
    )
    sums, together = sums + sums.T, (together + together.T) * (1 - np.eye(size, dtype=np.intp))
    # Comparisons that meet only their standard are no set of melodies, however few they are.
    partners = np.sum(together > 0, axis=1)
    if partners.sum() < size * (size - 1) / 2 or partners.min() < 3 or not is_connected(together):
        return None
    similarity = np.where(together > 0, sums / np.maximum(together, 1), np.nan)
    np.fill_diagonal(similarity, ratings.scale.highest)
    places, stress = distance_map(ratings.scale.highest - similarity)
    method = f"Metric scaling of the mean ratings, with a stress of {words.bounded(stress)}."
    meaning = "A similarity is a pair's mean rating, over both orders."
    return SimilarityMap(items, similarity, together, places, meaning, method, stress)
