"""The commands that analyse a study's responses and plan its size."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from experiment.cli.options import importing
from experiment.cli.tables import assignments, read_table_argument, table_options
from experiment.errors import InputError
from experiment.files.writing import FileKind

if TYPE_CHECKING:
    from experiment.analysis.results import Result

_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
_AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON for a script to read.")
_REPORT = click.option(
    "--report", type=_OUTPUT, metavar="FILE.html", help="Write a self-contained report."
)
_START = 1000  # bytes in which each of these files names itself
MODEL_FILE = FileKind("a model file", lambda file: b'"melodylab-model"' in file.read(_START))
REPORT_FILE = FileKind(
    "a melodylab report", lambda file: b'name="generator" content="melodylab' in file.read(_START)
)


@click.command()
@click.option(
    "--predictors",
    metavar="A,B",
    help="Predictors, measures, parts of measures or columns. Default: the paper's five for "
    "variants, and the parts of alignment for other pairs.",
)
@_AS_JSON
@click.option(
    "--model", type=_OUTPUT, metavar="FILE.json", help="Write the equations, to use as a measure."
)
@_REPORT
@click.option(
    "--preregistration",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.md",
    help="Say whether the data's design is the one in this file from `melodylab check`.",
)
@click.option("--enter", default=0.10, show_default=True, help="A predictor enters below this p.")
@click.option("--remove", type=float, help="It leaves above this p.  [default: 0.15, or --enter]")
@table_options
def fit(
    predictors: str | None,
    as_json: bool,
    model: Path | None,
    report: Path | None,
    preregistration: Path | None,
    enter: float,
    remove: float | None,
    **table: Any,
) -> None:
    """Answer a study's question, and rebuild a similarity measure from its responses.

    TABLE is a CSV, TSV or xlsx table, or a dataset written by `melodylab export`. The task is told
    from its columns: ratings need standard, comparison and rating.

    \b
    Example:
      melodylab fit ratings.csv --model model.json --report report.html
    """
    _check_outputs(table["table"], (MODEL_FILE, model), (REPORT_FILE, report))
    responses = read_table_argument(**table)
    with importing():
        from experiment.analysis import tasks
        from experiment.analysis.stats.least_squares import Rule

    rule = Rule(enter, max(enter, Rule.remove) if remove is None else remove)
    names = _names(predictors or "", keep_whole=responses.find)
    result = tasks.fit(responses, names, rule=rule, preregistration=preregistration)
    if model:
        _write(MODEL_FILE, model, result.model().to_json())
    _show(result, as_json, report)


@click.command()
@click.option(
    "--measure",
    "measures",
    multiple=True,
    metavar="MEASURE",
    help="A measure's name or a model file, to set against mongeau-sankoff. Repeat it for more. "
    "Default: vempala-russo for variants, and every other measure for other pairs.",
)
@_AS_JSON
@_REPORT
@table_options
def evaluate(measures: tuple[str, ...], as_json: bool, report: Path | None, **table: Any) -> None:
    """Score similarity measures against responses, and test whether they differ.

    TABLE is a table or a dataset, as for `melodylab fit`.

    \b
    Example:
      melodylab evaluate ratings.csv --measure model.json --report evaluation.html
    """
    _check_outputs(table["table"], (REPORT_FILE, report))
    responses = read_table_argument(**table)
    with importing():
        from experiment.analysis import tasks

    _show(tasks.evaluate(responses, measures), as_json, report)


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
    metavar="NAME=SIZE",
    help="A size to assume for a predictor, a factor, or FACTOR:PREDICTOR. For ratings, it is in "
    "points of a 1 to 5 scale.",
)
@click.option(
    "--slope-sd",
    type=click.FloatRange(0, 10),
    default=0.1,
    show_default=True,
    help="How much listeners differ in each slope.",
)
@click.option(
    "--standard-sd",
    type=click.FloatRange(0, 10),
    help="How much standards differ in each slope.  [default: half of --slope-sd]",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The seed of the simulation.")
@_AS_JSON
def power(
    study: str,
    participants: str | None,
    melodies: str | None,
    effects: tuple[str, ...],
    slope_sd: float,
    standard_sd: float | None,
    seed: int,
    as_json: bool,
) -> None:
    """Show the chance of finding each effect, by number of participants and of melodies.

    STUDY is a study file or a built-in, by default replication.

    \b
    Example:
      melodylab power replication --participants 22,60 --effect rhythmic_salience=-0.1
    """
    with importing():
        from experiment.analysis.power import power as chances
        from experiment.analysis.results import to_json
        from experiment.analysis.tables import cells
        from experiment.study_file.loading import load_study

    sizes = assignments(effects, "--effect contour_change=-0.2")
    result = chances(
        load_study(study).study,
        participants=_counts(participants, "--participants", least=2),
        melodies=_counts(melodies, "--melodies", least=1),
        effects={name: cells.number(size) for name, size in sizes.items()},
        slope_sd=slope_sd,
        standard_sd=standard_sd,
        seed=seed,
    )
    click.echo(to_json(result) if as_json else result.summary())


def _names(text: str, keep_whole: Callable[[str], object]) -> list[str]:
    """Names between commas or spaces. A column's name may itself have spaces."""
    parts = filter(None, map(str.strip, text.split(",")))
    return [name for part in parts for name in ([part] if keep_whole(part) else part.split())]


def _counts(text: str | None, option: str, least: int) -> list[int]:
    words = (text or "").replace(",", " ").split()
    usable = all(word.isdecimal() and len(word) < 7 and int(word) >= least for word in words)
    if len(words) > 12 or not usable:
        raise InputError(
            f"{option} takes up to 12 whole numbers from {least} to 999999, like 20,40,80."
        )
    return [int(word) for word in words]


def _check_outputs(table: Path, *outputs: tuple[FileKind, Path | None]) -> None:
    """Refuse before the slow work."""
    named = [(kind, path) for kind, path in outputs if path]
    if len({table.resolve(), *(path.resolve() for _, path in named)}) <= len(named):
        raise InputError("One file would overwrite another. Give each output a name of its own.")
    for kind, path in named:
        kind.check(path)
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".zip", ".toml"):
            raise InputError(f"{path} is named like data. End a model in .json, a report in .html.")


def _show(result: "Result", as_json: bool, report: Path | None) -> None:
    from experiment.analysis.results import to_json

    if report:
        _write(REPORT_FILE, report, result.report())
    click.echo(to_json(result.to_dict()) if as_json else result.summary())


def _write(kind: FileKind, path: Path, text: str) -> None:
    kind.write(path, text)
    click.echo(f"Wrote {path}.", err=True)


COMMANDS: list[click.Command] = [fit, evaluate, power]
