"""The `melodylab` command."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from experiment.cli import (
    analysis,
    audio,
    backup,
    export,
    melodies,
    mixed,
    notes,
    serving,
    simulate,
    studies,
)
from experiment.errors import InputError
from experiment.version import __version__


class Commands(click.Group):
    """Shows what a user can mend as one message, with no traceback."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Windows would write redirected output in a code page that lacks most characters.
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has seen enough
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="melodylab")
def main() -> None:
    """Run melodic-similarity experiments, refit the measure, and search melodies with it."""


for module in (serving, studies, audio, simulate, export, backup, analysis, mixed, melodies, notes):
    for command in module.COMMANDS:
        main.add_command(command)
