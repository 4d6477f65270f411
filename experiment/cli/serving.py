"""Starting the server, and the dashboard's password."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from experiment.cli.options import importing, instance_option
from experiment.errors import InputError
from experiment.words import counted


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@instance_option
def serve(studies: tuple[str, ...], host: str, port: int, instance: Path) -> None:
    """Prepare studies and serve them.

    A STUDY is a TOML file or a built-in name. Studies that are already in the instance are served
    too. A new instance that is given no STUDY gets the built-in ones.

    \b
    Example:
      melodylab serve my-study.toml --port 8080
    """
    with importing():
        from experiment.store.instance import opened
        from experiment.store.runs.secure_erase import log_keeps_erased_data
        from experiment.store.studies.versions import current_versions
        from experiment.study_file.built_in import BUILT_IN
        from experiment.web.server import listen, run_server

    listener = click.get_current_context().with_resource(listen(host, port))
    with opened(instance, create=True):
        is_new = not current_versions()
        _install(studies or (list(BUILT_IN) if is_new else []))
        if log_keeps_erased_data():
            click.echo(
                "Erased data will stay in PostgreSQL's write-ahead log until it is overwritten. "
                "docs/data-safety.md has the settings that let melodylab remove it.",
                err=True,
            )
        _show_instance(instance, is_new)
        _show_links(host, port)
    os.umask(0o077)  # for all that the server and its subprocesses write
    run_server(instance.resolve(), listener)


def _show_instance(instance: Path, is_new: bool) -> None:
    """Started from another folder, `serve` would otherwise seem to have lost every run."""
    from experiment.store.database import is_sqlite
    from experiment.store.runs.places import participant_runs

    runs = counted(participant_runs(), "run")
    click.secho("instance", bold=True)
    click.echo(f"  folder        {instance.resolve()}")
    if not is_sqlite():
        click.echo("  database      the one that DATABASE_URL names")
    click.echo(
        f"  holds         {'nothing yet: it is new' if is_new else f'{runs} by participants'}"
    )


def _show_links(host: str, port: int) -> None:
    from experiment.store.credentials import secret
    from experiment.store.studies.versions import current_versions

    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    base = f"http://{f'[{address}]' if ':' in address else address}:{port}"
    on_terminal = sys.stdout.isatty()  # anything else may end up in a log
    token = secret("pilot_token") if on_terminal else "TOKEN"
    for version in current_versions():
        status = "" if version.listing.status == "open" else f" ({version.listing.status})"
        click.secho(f"{version.name}{status}", bold=True)
        click.echo(f"  participants  {base}/s/{version.name}")
        click.echo(f"  pilot         {base}/s/{version.name}?pilot={token}")
    click.secho("dashboard", bold=True)
    click.echo(f"  link          {base}/dashboard/")
    if on_terminal:
        click.echo(f"  password      {secret('password')}")
    else:
        click.echo("  password      shown by `melodylab password`")
        click.echo("  pilot TOKEN   shown by `melodylab password --pilot`")


def _install(arguments: Sequence[str]) -> None:
    from experiment.store.studies.installing import install_at_start
    from experiment.store.studies.versions import current_versions
    from experiment.study_file.built_in import SHIPPED
    from experiment.study_file.loading import load_study

    # An experimenter's own study is never overwritten by the built-in of the same name.
    own = {version.name for version in current_versions() if not version.listing.built_in}
    files = {name: load_study(name) for name in arguments if name not in own}
    names = [file.study.name for file in files.values()]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f'Two of these studies are named "{twice}". Change `name` in one.')
    for argument, file in files.items():
        preview = install_at_start(file, built_in=argument in SHIPPED)
        if preview.change not in ("added", "none"):
            click.echo(f"{file.study.name}: {preview.message}", err=True)
            for key, old, new, affects in preview.differences:
                click.echo(f"  {key}: {old} -> {new}. {affects}", err=True)
            for note in preview.notes:
                click.echo(f"  {note}", err=True)

    concerned: dict[str, list[str]] = {}
    for version in current_versions():
        for warning in version.study.warnings():
            concerned.setdefault(warning, []).append(version.name)
    for warning, studies in concerned.items():
        click.echo(f"{', '.join(studies)}: {warning}", err=True)


@click.command()
@click.option("--reset", is_flag=True, help="Make a new one. The old one stops working.")
@click.option("--pilot", is_flag=True, help="The token in pilot links instead.")
@instance_option
def password(reset: bool, pilot: bool, instance: Path) -> None:
    """Show or reset the dashboard's password.

    \b
    Example:
      melodylab password --reset
    """
    from experiment.store.credentials import reset_secret, secret
    from experiment.store.instance import opened

    with opened(instance):
        if reset:
            reset_secret("pilot_token" if pilot else "password")
        click.echo(secret("pilot_token" if pilot else "password"))


COMMANDS: list[click.Command] = [serve, password]
