"""What every factor has in common: a name, its levels, and what a level does to a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from experiment.design.columns import Column
from experiment.design.materials.items import Item
from experiment.design.stimulus import Level

if TYPE_CHECKING:
    from experiment.design.study import Study


class Factor(ABC):
    """Something that differs between participants. A run's assignment is a level of each."""

    name: str
    # Whether the crossing with the other primary factors is evened out before all else.
    primary = False

    @abstractmethod
    def column(self, study: "Study") -> Column:
        """Its column in the tables."""

    @abstractmethod
    def levels(self, study: "Study", items: Sequence[Item]) -> tuple[Level, ...]:
        """The levels between which participants are shared. None if the study has no use for it."""

    def distribute(self, study: "Study", items: Sequence[Item]) -> Iterable[Item]:
        """The items, each marked with the levels that hear it. One may become several."""
        return items
