"""Starting the server, and the dashboard's password."""

import gc
import os
import stat
import sys
from pathlib import Path

import click

from experiment.cli.options import instance_option


@click.command()
@click.argument("studies", metavar="[STUDY]...", nargs=-1)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets others in.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@instance_option
def serve(studies: tuple[str, ...], host: str, port: int, instance: Path) -> None:
    """Prepare studies and serve them.

    A STUDY is a TOML file or a built-in name; with none, all the built-ins are added. Studies
    that are already in the instance are served too.

    \b
    Example:
      melodylab serve my-study.toml --port 8080
    """
    gc.disable()  # importing makes no garbage, and looking for it takes a fifth of the start
    try:
        from experiment.store.instance import opened
        from experiment.store.secure_erase import log_keeps_erased_data
        from experiment.web.server import listen, run_server
    finally:
        gc.freeze()
        gc.enable()

    listener = listen(host, port)
    with opened(instance, create=True):
        _install(studies)
        if log_keeps_erased_data():
            click.echo(
                "Erased data will stay in PostgreSQL's write-ahead log until it is overwritten. "
                "docs/data-safety.md has the settings that let melodylab remove it.",
                err=True,
            )
        _show_links(host, port)
    os.umask(0o077)  # for all that the server and its subprocesses write
    run_server(instance.resolve(), listener)


def _show_links(host: str, port: int) -> None:
    from experiment.store.credentials import secret
    from experiment.store.studies import latest_versions

    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    base = f"http://{f'[{address}]' if ':' in address else address}:{port}"
    logged = _output_is_a_log()
    token = "TOKEN" if logged else secret("pilot_token")
    for version in latest_versions():
        door = "" if version.listing.door == "open" else f" ({version.listing.door})"
        click.secho(f"{version.name}{door}", bold=True)
        click.echo(f"  participants  {base}/s/{version.name}")
        click.echo(f"  pilot         {base}/s/{version.name}?pilot={token}")
    click.secho("dashboard", bold=True)
    click.echo(f"  link          {base}/dashboard/")
    shown = secret("password") if sys.stdout.isatty() else "shown by `melodylab password`"
    click.echo(f"  password      {shown}")
    if logged:
        click.echo("  pilot TOKEN   shown by `melodylab password --pilot`")


def _output_is_a_log() -> bool:
    """A file, or the system's journal. A pipe is taken for a script that wants the links."""
    if sys.stdout.isatty():
        return False
    return "JOURNAL_STREAM" in os.environ or not stat.S_ISFIFO(os.fstat(1).st_mode)


def _install(arguments: tuple[str, ...]) -> None:
    from experiment.errors import InputError
    from experiment.store.installing import install
    from experiment.store.studies import latest_versions
    from experiment.study_file.loading import BUILT_IN, load_study

    # An experimenter's own study is never overwritten by the built-in of the same name.
    own = {version.name for version in latest_versions() if not version.listing.built_in}
    files = {name: load_study(name) for name in arguments or BUILT_IN if name not in own}
    names = [file.study.name for file in files.values()]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f'Two of these studies are named "{twice}". Change `name` in one.')
    for argument, file in files.items():
        installed = install(file, built_in=argument in BUILT_IN)
        if installed.change not in ("added", "none"):
            click.echo(f"{file.study.name}: {installed.message}", err=True)

    concerned: dict[str, list[str]] = {}
    for version in latest_versions():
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
