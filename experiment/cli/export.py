"""Getting ratings out of an instance."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from experiment.cli.options import instance_option, study_name
from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.design.plan import Plan
    from experiment.store.export.exporting import Exported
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
@click.option(
    "--typed-text",
    type=click.Path(path_type=Path),
    metavar="FILE.csv",
    help="Also write typed answers and your exclusion notes to this file. Do not publish it.",
)
@instance_option
def export(
    study: str,
    out: Path,
    source: "Source",
    study_version: int | None,
    recruiter_ids: Path | None,
    typed_text: Path | None,
    instance: Path,
) -> None:
    """Write a study's ratings, or a Psych-DS dataset that is ready to publish.

    It is safe to run while people are rating.

    \b
    Examples:
      melodylab export replication --out ratings.csv
      melodylab export replication --out dataset.zip --recruiter-ids payment.csv
      melodylab export replication --out dataset --typed-text comments.csv
    """
    from experiment.store.export.exporting import export_study
    from experiment.store.instance import opened

    name = study_name(study)
    with opened(instance):
        exported = export_study(
            name,
            out,
            source=source,
            version=study_version,
            recruiter_ids=recruiter_ids,
            typed_text=typed_text,
            models_script=_models_script,
        )
    messages = _describe(exported, name, source, out)
    if recruiter_ids:
        people = counted(exported.recruited, "recruiter ID")
        messages.append(f"Wrote {people} to {recruiter_ids}. Do not publish that file.")
    texts = f"typed answers and notes of {counted(exported.with_typed_text, 'participant')}"
    if typed_text:
        messages.append(f"Wrote the {texts} to {typed_text}. Do not publish that file.")
    elif exported.with_typed_text:
        messages.append(f"The {texts} are left out. --typed-text FILE.csv writes them.")
    click.echo("\n".join(messages), err=True)


def _models_script(plan: "Plan") -> str:
    from experiment.analysis.r_script import r_script  # loads scipy, which a table does without

    return r_script(plan)


def _describe(exported: "Exported", name: str, source: "Source", out: Path) -> list[str]:
    ratings = counted(exported.ratings, "rating" if source == "participant" else f"{source} rating")
    raters = counted(exported.raters, "participant")
    form = "" if out.suffix.lower() == ".csv" else ", as a Psych-DS dataset"
    messages = [f"Wrote {ratings} by {raters} of {name} to {out}{form}."]
    if not exported.ratings:
        others = exported.ratings_by_source.items()
        found = listed(f"{count:,} with --source {other}" for other, count in others)
        advice = f"There are {found}." if found else "No other source has any."
        messages.append(f"There are no {source} ratings yet. {advice}")
    if len(exported.versions) > 1:
        messages.append(
            f"They come from versions {listed(exported.versions)} of the design; "
            "--study-version exports one."
        )
    return messages


COMMANDS: list[click.Command] = [export]
