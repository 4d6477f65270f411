"""Backing an instance up, and restoring it."""

from pathlib import Path

import click

from experiment.cli.options import instance_option
from experiment.errors import InputError
from experiment.words import counted, listed


@click.command()
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A new file."
)
@click.option(
    "--replace", is_flag=True, help="Overwrite the file if it is an earlier backup of this."
)
@instance_option
def backup(out: Path, replace: bool, instance: Path) -> None:
    """Copy all of an instance's data into one file.

    People can go on rating meanwhile. The file holds personal data and the instance's secrets.

    \b
    Example:
      melodylab backup --out monday.sqlite
    """
    from experiment.store.backup import BACKUP, write_backup
    from experiment.store.instance import opened
    from experiment.store.restore import require_superseded
    from experiment.store.runs.places import participant_runs

    BACKUP.check(out)
    if out.exists() and not (replace and out.is_file()):
        raise InputError(f"{out} already exists. Choose another name, or add --replace.")
    with opened(instance):
        if out.exists() and out.stat().st_size:
            require_superseded(out)
        write_backup(out)
        runs = counted(participant_runs(), "run")
    click.echo(f"Wrote {out}: {runs} by participants, {out.stat().st_size / 1e6:.1f} MB.", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--erasures-from",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="The old instance's folder, or a later backup. Those close by are found without it.",
)
@instance_option
def restore(file: Path, erasures_from: tuple[Path, ...], instance: Path) -> None:
    """Make a new instance from a backup.

    It never overwrites: the folder must hold no database, or the PostgreSQL database that
    DATABASE_URL names must be empty. A backup from either database restores to either.
    People who withdrew since are left out, if the old instance or a later backup is at hand.

    \b
    Example:
      melodylab restore monday.sqlite --instance restored
    """
    from experiment.store.instance import DATABASE_FILE
    from experiment.store.restore import restore as restore_instance

    erased, lists = restore_instance(instance, file, erasures_from)
    click.echo(f"Restored {file} to {instance}.", err=True)
    if lists:
        runs = counted(erased, "erased run")
        click.echo(f"Left out {runs}, going by {listed(lists)}.", err=True)
    if not any(path.name == DATABASE_FILE for path in lists):
        click.echo(
            "The old instance was not found, so anyone who withdrew after the latest backup at "
            "hand is back. If you have it, or a later backup, delete the new instance and "
            "restore again with --erasures-from.",
            err=True,
        )


COMMANDS: list[click.Command] = [backup, restore]
