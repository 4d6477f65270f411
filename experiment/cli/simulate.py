"""Simulated listeners, into a table or through a running server."""

from pathlib import Path

import click

from experiment.cli.options import importing, instance_option, study_name
from experiment.errors import InputError

MAX_PARTICIPANTS = 10_000


@click.command()
@click.argument("study", default="replication")
@click.option(
    "--participants", type=click.IntRange(1, MAX_PARTICIPANTS), default=22, show_default=True
)
@click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A CSV file to write.")
@click.option("--url", help="A running server to rate through, such as http://127.0.0.1:8000.")
@click.option("--token", help="The server's pilot token. By default it is read from the instance.")
@instance_option
def simulate(
    study: str,
    participants: int,
    seed: int,
    out: Path | None,
    url: str | None,
    token: str | None,
    instance: Path,
) -> None:
    """Let simulated listeners take a study.

    Their ratings follow the published equations, with item, listener and trial noise. The same
    seed gives the same answers.

    \b
    Examples:
      melodylab simulate --participants 22 --seed 1 --out simulated.csv
      melodylab simulate demo --url http://127.0.0.1:8000
    """
    if out and not url:
        _into_file(study, participants, seed, out)
    elif url and not out:
        _through_server(study_name(study), participants, seed, url, token or _token(instance))
    else:
        raise InputError("Give either --out FILE.csv or --url http://HOST:PORT.")


def _into_file(study: str, participants: int, seed: int, out: Path) -> None:
    with importing():
        from experiment.analysis.simulation import write_simulated
        from experiment.study_file.loading import load_study

    write_simulated(load_study(study).plan, participants, seed, out)
    click.echo(f"Wrote the answers of {participants} simulated listeners to {out}.", err=True)


def _token(instance: Path) -> str:
    from experiment.store.credentials import secret
    from experiment.store.instance import opened

    try:
        with opened(instance):
            return secret("pilot_token")
    except InputError as error:
        raise InputError(f"{error} Or give the pilot token with --token.") from error


def _through_server(name: str, participants: int, seed: int, url: str, token: str) -> None:
    from rich.console import Console
    from rich.progress import track

    from experiment.web.participant.simulated_runs import simulate_runs

    counts = simulate_runs(url, name, token, participants, seed)
    shown = track(counts, "Rating", participants, console=Console(stderr=True), transient=True)
    click.echo(
        f"{participants} simulated listeners gave {sum(shown):,} ratings. To get them:\n"
        f"  melodylab export {name} --source simulated --out simulated.csv",
        err=True,
    )


COMMANDS: list[click.Command] = [simulate]
