"""What every task has in common: one sound of one to three melodies, then one choice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from experiment.design.columns import Column
from experiment.design.materials.items import Item, Tune
from experiment.design.materials.sources import Sources
from experiment.design.participation.wording import fill
from experiment.design.stimulus import Choice, Row, Value

if TYPE_CHECKING:
    from experiment.design.study import Study


class Task(ABC):
    """Which melodies a trial plays, what the participant chooses, and how the tables show both."""

    name: str
    answer: Column  # the ratings table's column for the choice
    # The orders in which an item's tunes may be played. The first is the fixed order.
    orders: tuple[tuple[int, ...], ...]
    keys: tuple[str, ...] = ()  # of the study file, which only this task uses
    is_scale = False  # whether the choices are the points of a scale
    is_scored = False  # whether main trials have right answers
    takes_pairs = True  # whether `standards` and `pairs` make trials, as `melodies` do

    @abstractmethod
    def count(self, melodies: int) -> int:
        """How many items it makes from so many `melodies`."""

    @abstractmethod
    def items(self, sources: Sources) -> Iterable[Item]:
        """Its main trials, and those of `practice_pairs`."""

    @abstractmethod
    def choices(self, study: "Study") -> tuple[Choice, ...]:
        """Its buttons, in order."""

    @abstractmethod
    def columns(self, study: "Study") -> tuple[Column, ...]:
        """The columns that describe a stimulus, after its name."""

    @abstractmethod
    def row(self, item: Item) -> Row:
        """An item's cells in those columns. Other cells are ignored."""

    @abstractmethod
    def roles(self, item: Item) -> tuple[str, ...]:
        """The column of each of an item's tunes, in the order played."""

    @abstractmethod
    def check(self, standard: Tune, copy: Tune, unrelated: Tune, same: bool) -> tuple[Tune, ...]:
        """The tunes of an attention check: an identical one if `same`, else an unrelated one."""

    @abstractmethod
    def correct(self, study: "Study", item: Item) -> tuple[int, ...]:
        """The right choices for an item that `expects` something."""

    def cell(self, choice: int, row: Row) -> Value:
        """A stored choice as the `answer` column shows it, given the stimulus's row."""
        return choice

    def answer_columns(self) -> tuple[Column, ...]:
        """The columns that follow `answer`."""
        return ()

    def answer_cells(self, study: "Study") -> Row:
        """The cells in those columns."""
        return {}

    def melody_labels(self, study: "Study") -> tuple[str, ...]:
        """What the page calls each melody while it plays."""
        numbers = range(1, len(self.orders[0]) + 1)
        return tuple(fill(study.words["melody_label"], number=number) for number in numbers)

    def played(self, item: Item) -> tuple[Tune, ...]:
        """An item's tunes in the order played."""
        return tuple(item.tunes[index] for index in self.orders[item.order])
