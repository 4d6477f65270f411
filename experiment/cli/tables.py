"""The argument and options of every command that reads a table of answers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from experiment.cli.options import importing
from experiment.errors import InputError

if TYPE_CHECKING:
    from experiment.analysis.tables.responses import Responses

Command = Callable[..., None]


def table_options(command: Command) -> Command:
    """Adds the table's argument and options, which `read_table_argument` takes."""
    for decorate in (
        click.option(
            "--scale",
            type=(float, float),
            metavar="LOW HIGH",
            help="The rating scale, for a table that does not state it.",
        ),
        click.option("--pool", is_flag=True, help="Analyse several studies or versions as one."),
        click.option(
            "--only", multiple=True, metavar="COLUMN=VALUE", help="Use only the rows that match."
        ),
        click.argument("table", type=click.Path(path_type=Path)),
    ):
        command = decorate(command)
    return command


def read_table_argument(table: Path, only: tuple[str, ...], **options: Any) -> "Responses":
    """Read the table that a command was given."""
    with importing():
        from experiment.analysis.tables.ratings import read_responses

    with _naming_options():
        return read_responses(table, only=assignments(only, "--only source=participant"), **options)


@contextmanager
def _naming_options() -> Iterator[None]:
    from experiment.analysis.tables.table import NeedsSetting

    try:
        yield
    except NeedsSetting as error:
        options = (f"--{name} {value}".strip() for name, value in error.settings.items())
        raise InputError(f"{error} For example, add {' or '.join(options)}.") from None


def assignments(texts: tuple[str, ...], example: str) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    pairs = [[part.strip() for part in text.split("=", 1)] for text in texts]
    if not all(len(pair) == 2 and all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise InputError(f"Give each name once, with its value, like this: {example}.")
    return dict(pairs)
