"""Options that several commands share."""

from pathlib import Path

import click

instance_option = click.option(
    "--instance",
    type=click.Path(file_okay=False, path_type=Path),
    default="instance",
    show_default=True,
    help="The folder of the database and the audio cache.",
)


def study_name(study: str) -> str:
    """The name under which a STUDY argument, which may be a file, is kept in an instance."""
    from experiment.study_file.loading import load_study

    return load_study(study).study.name if study.lower().endswith(".toml") else study
