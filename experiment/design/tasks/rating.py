"""The rating task: how similar are two melodies, on a scale?"""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from experiment.design.columns import RATING, SCALE_COLUMNS, Column
from experiment.design.keys.fields import Section
from experiment.design.materials.items import Item
from experiment.design.stimulus import Choice, Row
from experiment.design.tasks.pairs import PairTask

if TYPE_CHECKING:
    from experiment.design.study import Study

MOST_POINTS = 11

Point = Annotated[int, Field(strict=True, ge=-100, le=100)]


class Scale(Section):
    """The points of the rating scale, and their words."""

    lowest: Point = Field(1, description="The rating for the least similar.")
    highest: Point = Field(5, description="The rating for the most similar.")
    labels: dict[int, Annotated[str, Field(min_length=1, max_length=100)]] = Field(
        {}, description="Words for any of the points, by number."
    )

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not 2 <= self.highest - self.lowest + 1 <= MOST_POINTS:
            raise ValueError(
                f"A scale has 2 to {MOST_POINTS} points, so it cannot run from {self.lowest} to "
                f"{self.highest}. Change `lowest` or `highest`."
            )
        for point in self.labels:
            if not self.lowest <= point <= self.highest:
                raise ValueError(
                    f"There is a label for {point}, but the scale runs from {self.lowest} to "
                    f"{self.highest}. Remove the label, or widen the scale."
                )
        return self


class RatingKeys(Section):
    """The keys of a study file that only this task uses."""

    scale: Scale = Scale()


class Rating(PairTask):
    """The task of Vempala and Russo (2012). The stored choice is the point on the scale."""

    name = "rating"
    answer = RATING
    keys = tuple(RatingKeys.model_fields)
    is_scale = True

    def choices(self, study: "Study") -> tuple[Choice, ...]:
        scale, words = study.scale, study.words
        ends = {scale.lowest: words["least_similar"], scale.highest: words["most_similar"]}
        points, labels = range(scale.lowest, scale.highest + 1), ends | scale.labels
        return tuple(Choice(point, labels.get(point, "")) for point in points)

    def correct(self, study: "Study", item: Item) -> tuple[int, ...]:
        """An identical pair must be rated above the middle, and an unrelated pair must not.

        So no constant answer passes both.
        """
        lowest, highest, same = study.scale.lowest, study.scale.highest, item.expects == "same"
        return tuple(p for p in range(lowest, highest + 1) if (2 * p > lowest + highest) == same)

    def answer_columns(self) -> tuple[Column, ...]:
        return SCALE_COLUMNS

    def answer_cells(self, study: "Study") -> Row:
        return {"scale_min": study.scale.lowest, "scale_max": study.scale.highest}
