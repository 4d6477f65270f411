"""A result's sections as text for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from textwrap import fill

from experiment.analysis.report.document import Paragraph, Section, Table

_fill = partial(fill, width=100, break_on_hyphens=False)


def as_text(sections: Iterable[Section], notes: Sequence[str] = ()) -> str:
    """The sections without their charts and details, and then the notes."""
    parts = [part for section in sections for part in _section(section)]
    lines = [_fill(note, initial_indent="Note: ", subsequent_indent=" " * 6) for note in notes]
    text = "\n\n".join(filter(None, [*parts, "\n".join(lines)]))
    # A table's own text could steer the terminal with control characters.
    return "".join(c for c in text if c.isprintable() or c == "\n")


def _section(section: Section) -> Iterator[str]:
    blocks = [block for block in section.blocks if not block.detail]
    if blocks and section.title:
        yield f"{section.title}\n{'=' * len(section.title)}"
    for block in blocks:
        if isinstance(block, Paragraph):
            yield _fill(f"{block.lead}. {block.text}" if block.lead else block.text)
        elif isinstance(block, Table) and block.groups:
            yield "\n".join(filter(None, [*_table(block), _fill(block.note)]))


def _table(table: Table) -> Iterator[str]:
    """Names stand to the left and numbers to the right."""
    filled = table.filled
    indent = "  " * any(table.groups)
    groups = {
        title: [[indent * (place == 0) + row[place] for place in filled] for row in rows]
        for title, rows in table.groups.items()
    }
    header = [table.header[place] for place in filled]
    every_row = [header, *(row for rows in groups.values() for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*every_row, strict=True))
    align = str.ljust if table.prose else str.rjust

    def line(cells: list[str]) -> str:
        return "  ".join([cells[0].ljust(first), *map(align, cells[1:], widths)]).rstrip()

    yield line(header)
    for title, rows in groups.items():
        yield title
        yield from map(line, rows)
