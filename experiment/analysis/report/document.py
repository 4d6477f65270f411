"""The parts of a result as people read it. The terminal and the HTML report show the same parts.

All text is plain. A block with `detail=True` is left out of the terminal, as is every chart.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from experiment.music.melody import Melody

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Paragraph:
    """Sentences, after an optional `lead` in bold."""

    text: str
    lead: str = ""
    detail: bool = False
    kind: ClassVar = "paragraph"


@dataclass(frozen=True)
class Table:
    """`rows` may be grouped under titles. With `prose`, cells hold sentences and not numbers."""

    title: str
    header: Sequence[str]
    rows: Rows | Mapping[str, Rows]
    note: str = ""
    detail: bool = False
    prose: bool = False
    kind: ClassVar = "table"

    @property
    def groups(self) -> dict[str, Rows]:
        """The rows under each title. The title of ungrouped rows is empty."""
        grouped = self.rows if isinstance(self.rows, Mapping) else {"": self.rows}
        return {title: rows for title, rows in grouped.items() if rows}

    @property
    def filled(self) -> list[int]:
        """The places of the columns that have something in them."""
        rows = [row for rows in self.groups.values() for row in rows]
        return [place for place in range(len(self.header)) if any(row[place] for row in rows)]


@dataclass(frozen=True)
class Chart:
    """`plot` draws on an empty matplotlib figure, and sets its size."""

    title: str
    note: str
    plot: Callable[["Figure"], None]
    detail: bool = True
    kind: ClassVar = "chart"


@dataclass(frozen=True)
class Staves:
    """Melodies in notation, each under its caption."""

    melodies: Mapping[str, "Melody"]
    detail: bool = True
    kind: ClassVar = "staves"


Block = Paragraph | Table | Chart | Staves


@dataclass(frozen=True)
class Section:
    """A heading with its blocks."""

    title: str
    blocks: Sequence[Block]
