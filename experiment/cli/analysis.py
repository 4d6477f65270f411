"""The commands that analyse ratings and plan a study's size."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from experiment.errors import InputError

if TYPE_CHECKING:
    from experiment.analysis.ratings import Ratings

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON for a script to read.")
_REPORT = click.option(
    "--report", type=_OUTPUT, metavar="FILE.html", help="Write a self-contained report."
)


def _takes_ratings(command: Callable[..., None]) -> Callable[..., None]:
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
        click.argument("ratings", type=click.Path(path_type=Path)),
    ):
        command = decorate(command)
    return command


@click.command()
@click.option(
    "--predictors",
    metavar="A,B",
    help="The predictors to choose among, parts of measures included. Default: the paper's five, "
    "with changes, primacy and recency if several notes change.",
)
@_AS_JSON
@click.option(
    "--model", type=_OUTPUT, metavar="FILE.json", help="Write the equations, to use as a measure."
)
@_REPORT
@click.option("--enter", default=0.10, show_default=True, help="A predictor enters below this p.")
@click.option("--remove", type=float, help="It leaves above this p.  [default: 0.15, or --enter]")
@_takes_ratings
def fit(
    predictors: str | None,
    as_json: bool,
    model: Path | None,
    report: Path | None,
    enter: float,
    remove: float | None,
    **table: Any,
) -> None:
    """Rebuild the similarity measure from ratings, with the paper's whole analysis.

    RATINGS is a CSV, TSV or xlsx table with the columns standard, comparison and rating, or a
    dataset written by `melodylab export`.

    \b
    Example:
      melodylab fit ratings.csv --model model.json --report report.html
    """
    _check_outputs(table["ratings"], model, report)
    ratings = _read(**table)
    from experiment.analysis import fitting, results
    from experiment.analysis.report import summaries
    from experiment.analysis.stats.least_squares import Rule

    rule = Rule(enter, max(enter, Rule.remove) if remove is None else remove)
    result = fitting.fit(ratings, _words(predictors or ""), rule=rule)
    if model:
        _write(model, result.model().to_json())
    if report:
        from experiment.analysis.report.pages import fit_report

        _write(report, fit_report(result))
    click.echo(results.to_json(result.to_dict()) if as_json else summaries.fit_summary(result))


@click.command()
@click.option(
    "--measure",
    "measures",
    multiple=True,
    metavar="MEASURE",
    help="A measure's name or a model file, to set against mongeau-sankoff. Repeat it for more. "
    "Default: vempala-russo, or for free pairs, rhythm-contour and alignment.",
)
@_AS_JSON
@_REPORT
@_takes_ratings
def evaluate(measures: tuple[str, ...], as_json: bool, report: Path | None, **table: Any) -> None:
    """Score similarity measures against ratings, as in the paper's follow-up.

    RATINGS is a table or a dataset, as for `melodylab fit`.

    \b
    Example:
      melodylab evaluate ratings.csv --measure model.json --report evaluation.html
    """
    _check_outputs(table["ratings"], report)
    ratings = _read(**table)
    from experiment.analysis import evaluation, results
    from experiment.analysis.report import summaries

    result = evaluation.evaluate(ratings, measures)
    if report:
        from experiment.analysis.report.pages import evaluation_report

        _write(report, evaluation_report(result))
    click.echo(
        results.to_json(result.to_dict()) if as_json else summaries.evaluation_summary(result)
    )


@click.command()
@click.argument("study", default="replication")
@click.option(
    "--participants",
    metavar="N,N",
    help="Numbers to try.  [default: 10,22,40,80,160 and the study's target]",
)
@click.option(
    "--melodies", metavar="N,N", help="Numbers of standards.  [default: 0.5 to 4 times the study's]"
)
@click.option(
    "--effect",
    "effects",
    multiple=True,
    metavar="PREDICTOR=SLOPE",
    help="A slope to assume, in points of a 1 to 5 scale, besides or instead of a published one.",
)
@click.option(
    "--slope-sd",
    type=click.FloatRange(0, 10),
    default=0.1,
    show_default=True,
    help="How much listeners differ in each slope.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the simulation.")
@_AS_JSON
def power(
    study: str,
    participants: str | None,
    melodies: str | None,
    effects: tuple[str, ...],
    slope_sd: float,
    seed: int,
    as_json: bool,
) -> None:
    """Show the chance of finding each effect, by number of participants and of melodies.

    STUDY is a study file or a built-in, by default replication.

    \b
    Example:
      melodylab power replication --participants 22,60 --effect rhythmic_salience=-0.1
    """
    _use_one_thread()
    from experiment.analysis import results
    from experiment.analysis.power import power as simulate
    from experiment.analysis.report import summaries
    from experiment.analysis.tables import cells
    from experiment.study_file.loading import load_study

    slopes = _assignments(effects, "--effect contour_change=-0.2")
    result = simulate(
        load_study(study).study,
        participants=_counts(participants, "--participants", least=2),
        melodies=_counts(melodies, "--melodies", least=1),
        effects={name: cells.number(slope) for name, slope in slopes.items()},
        slope_sd=slope_sd,
        seed=seed,
    )
    click.echo(results.to_json(result) if as_json else summaries.power_summary(result))


def _use_one_thread() -> None:
    """On matrices this small, more threads only spin, and take cores from a running server."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _read(
    ratings: Path, only: tuple[str, ...], pool: bool, scale: tuple[float, float] | None
) -> "Ratings":
    _use_one_thread()
    from experiment.analysis.ratings import read_ratings

    chosen = _assignments(only, "--only source=participant")
    return read_ratings(ratings, only=chosen, pool=pool, scale=scale)


def _words(text: str) -> list[str]:
    return text.lower().replace(",", " ").replace("-", "_").split()


def _counts(text: str | None, option: str, least: int) -> list[int]:
    words = _words(text or "")
    usable = all(word.isdecimal() and len(word) < 7 and int(word) >= least for word in words)
    if len(words) > 12 or not usable:
        raise InputError(
            f"{option} takes up to 12 whole numbers from {least} to 999999, like 20,40,80."
        )
    return [int(word) for word in words]


def _assignments(texts: tuple[str, ...], example: str) -> dict[str, str]:
    pairs = [[part.strip() for part in text.split("=", 1)] for text in texts]
    if not all(len(pair) == 2 and all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise InputError(f"Give each name once, with its value, like this: {example}.")
    return dict(pairs)


def _check_outputs(ratings: Path, *outputs: Path | None) -> None:
    paths = [path.resolve() for path in (ratings, *outputs) if path]
    if len(set(paths)) < len(paths):
        raise InputError("One file would overwrite another. Give each output a name of its own.")
    for path in filter(None, outputs):
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".zip", ".toml"):
            raise InputError(f"{path} is named like data. End a model in .json, a report in .html.")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    click.echo(f"Wrote {path}.", err=True)


COMMANDS: list[click.Command] = [fit, evaluate, power]
