"""The `melodylab` command."""

from typing import Any

import click

from experiment.cli import (
    analysis,
    audio,
    backup,
    export,
    melodies,
    serving,
    simulate,
    studies,
)
from experiment.errors import InputError
from experiment.version import __version__


class Commands(click.Group):
    """Shows what a user can mend as one message, with no traceback."""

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


for module in (serving, studies, audio, simulate, export, backup, analysis, melodies):
    for command in module.COMMANDS:
        main.add_command(command)
