"""What `search` prints."""

import sys
from typing import NamedTuple

import click

from experiment.files.csv_writing import as_text, write_csv
from experiment.measures.passages import Passage, in_bars
from experiment.search.collection import Hit

COLUMNS = ("query", "rank", "file", "score")
PASSAGE_COLUMNS = ("query_first_bar", "query_last_bar", "first_bar", "last_bar")


class Search(NamedTuple):
    """One query's hits, each with its best passage if that was asked for and found."""

    query: str
    hits: list[Hit]
    passages: list[Passage | None]


def write_hits(searches: list[Search], *, passages: bool) -> None:
    """Print the hits as CSV."""
    columns = COLUMNS + PASSAGE_COLUMNS if passages else COLUMNS
    rows = []
    for query, hits, found in searches:
        for rank, ((name, score), passage) in enumerate(zip(hits, found, strict=True), start=1):
            bars = (*passage.standard_bars, *passage.comparison_bars) if passage else (None,) * 4
            rows.append((as_text(query), rank, as_text(name), round(score, 6), *bars))
    write_csv(sys.stdout, columns, (row[: len(columns)] for row in rows))


def show_hits(searches: list[Search], titles: dict[str, str]) -> None:
    """Print the hits for people."""
    for query, hits, found in searches:
        click.echo(query)
        for rank, ((name, score), passage) in enumerate(zip(hits, found, strict=True), start=1):
            line = f"{rank:>4}  {score:.3f}  {printable(name)}"
            if titles[name]:
                line += f"  {printable(titles[name][:80])}"
            if passage:
                ours, theirs = in_bars(passage.standard_bars), in_bars(passage.comparison_bars)
                line += f"  ({theirs}, like {ours} of the query)"
            click.echo(line)


def printable(text: str) -> str:
    """The text without control characters, as a file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
