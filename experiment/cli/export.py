"""Getting ratings out of an instance, and the job behind the explore page."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from experiment.cli.options import instance_option, study_name

if TYPE_CHECKING:
    from experiment.store.models import Source


@click.command()
@click.argument("study", default="replication")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="A .csv file for the ratings table; a folder or a .zip file for the whole dataset.",
)
@click.option(
    "--source",
    type=click.Choice(["participant", "pilot", "simulated"]),
    default="participant",
    show_default=True,
    help="Whose ratings.",
)
@click.option("--study-version", type=int, metavar="N", help="One version.  [default: all]")
@click.option(
    "--recruiter-ids",
    type=click.Path(path_type=Path),
    metavar="FILE.csv",
    help="Also write Prolific and SONA IDs to this file, for payment. Do not publish it.",
)
@instance_option
def export(
    study: str,
    out: Path,
    source: "Source",
    study_version: int | None,
    recruiter_ids: Path | None,
    instance: Path,
) -> None:
    """Write a study's ratings, or a Psych-DS dataset that is ready to publish.

    It is safe to run while people are rating.

    \b
    Examples:
      melodylab export replication --out ratings.csv
      melodylab export replication --out dataset.zip --recruiter-ids payment.csv
    """
    from experiment.store.export.exporting import export_study
    from experiment.store.instance import opened

    name = study_name(study)
    with opened(instance):
        messages = export_study(
            name, out, source=source, version=study_version, recruiter_ids=recruiter_ids
        )
    click.echo("\n".join(messages), err=True)


COMMANDS: list[click.Command] = [export]
