"""The commands that write, check and render a study."""

import json
from dataclasses import asdict
from math import inf
from pathlib import Path
from shlex import quote
from textwrap import shorten
from typing import TYPE_CHECKING

import click

from experiment.words import counted, listed

if TYPE_CHECKING:
    from experiment.study_file.checking import Check
    from experiment.study_file.loading import StudyFile

MOST_STANDARDS_SHOWN = 40
MOST_NOTES_SHOWN = 44  # characters


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--from",
    "model",
    metavar="STUDY",
    default="replication",
    show_default=True,
    help="The built-in study, example or study file to start from.",
)
def new(file: Path, model: str) -> None:
    """Write a commented study file to edit.

    The study is named after FILE. An existing file is never overwritten. The examples are
    contour-and-interval, errors-in-tunes, triads, musicians-and-tempo and many-standards.

    \b
    Example:
      melodylab new my-study.toml --from replication
    """
    from experiment.study_file.starter import write_starter

    write_starter(file, model)
    click.echo(f"Wrote {file}. Edit it, then run: melodylab check {quote(str(file))}", err=True)


@click.command()
@click.argument("study")
@click.option("--json", "as_json", is_flag=True, help="Print JSON for a script to read.")
@click.option(
    "--preregistration",
    "document",
    metavar="FILE.md",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the design, sample, exclusion rules and planned models, with their hash.",
)
def check(study: str, as_json: bool, document: Path | None) -> None:
    """Find the mistakes in a study, and show its length, keys and predictors.

    STUDY is a study file, an example, or a built-in: replication, replication-blocked,
    evaluation or demo.

    \b
    Example:
      melodylab check my-study.toml
    """
    from experiment.study_file.checking import check_study
    from experiment.study_file.loading import load_study

    study_file = load_study(study)
    result = check_study(study_file)
    if document:
        _preregister(study_file, document)
    if as_json:
        click.echo(_as_json(result))
        return
    parts = _summary(result), _keys(result), result.provenance, _predictors(result)
    click.echo("\n\n".join(filter(None, parts)))
    for warning in result.warnings:
        click.echo(f"\nWarning: {warning}", err=True)


@click.command()
@click.argument("study", default="replication")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to write to.",
)
def render(study: str, out: Path) -> None:
    """Write a WAV and a MIDI file for each stimulus, and stimuli.csv.

    STUDY is a study file or a built-in, by default replication. The WAV files are 16-bit and
    48 kHz, and hold the samples that participants are sent.

    \b
    Example:
      melodylab render replication --out stimuli
    """
    from experiment.study_file.loading import load_study
    from experiment.study_file.rendering import render_study

    count = render_study(load_study(study), out)
    click.echo(f"Wrote {count:,} stimuli and stimuli.csv to {out}.", err=True)


def _preregister(study_file: "StudyFile", document: Path) -> None:
    from experiment.analysis.power import planned_models
    from experiment.study_file.preregistration import preregistration, write_preregistration

    write_preregistration(document, preregistration(study_file, planned_models(study_file.study)))
    click.echo(f"Wrote {document}. Add your hypotheses to it before you register it.", err=True)


def _as_json(result: "Check") -> str:
    """JSON has no infinity, so a wholly confounded predictor has a VIF of "inf"."""
    predictors = [p._asdict() | ({"vif": "inf"} if p.vif == inf else {}) for p in result.predictors]
    fits = [fit._asdict() for fit in result.key_fits]
    return json.dumps(asdict(result) | {"key_fits": fits, "predictors": predictors}, indent=2)


def _summary(result: "Check") -> str:
    trials = f"{counted(result.trials, 'trial')} in {counted(result.blocks, 'block')}"
    if len(result.trial_types) > 1:
        trials += f" ({_tally(result.trial_types)})"
    if result.training:
        trials += f", after {counted(result.training, 'training sound')}"
    factors = [
        counted(len(levels), name.replace("_", " "))
        if levels[0] == 1 and levels[-1] == len(levels)
        else f"{name} {listed(levels, 'or')}"
        for name, levels in result.factors.items()
    ]
    rows = [
        ["Task", result.task],
        ["Stimuli", f"{result.stimuli:,}"],
        ["Kinds", _tally(result.kinds)],
        ["One run", trials],
        ["Time", f"about {counted(max(1, round(result.minutes)), 'minute')}"],
        ["Factors", ", ".join(factors)],
        *_rows("Groups", result.groups),
        *_rows("Screened out if", result.screening),
        *_rows("Questionnaires", result.questionnaires),
        ["Your columns", ", ".join(result.labels)],
    ]
    return f"{result.name} has no mistakes.\n\n{_table([row for row in rows if row[1]])}"


def _rows(heading: str, lines: list[str]) -> list[list[str]]:
    return [["" if place else heading, line] for place, line in enumerate(lines)]


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _keys(result: "Check") -> str:
    rows = [["Standard", "Notes", "Key", "Key fit (r)", "Best key", "Ends on tonic", "Source"]]
    rows += [
        [
            fit.standard,
            shorten(fit.notes, MOST_NOTES_SHOWN, placeholder=" ..."),
            fit.key + " (estimated)" * fit.estimated,
            f"{fit.r:.2f}",
            fit.best_key,
            "yes" if fit.ends_on_tonic else "no",
            ": ".join(text for text in (fit.title, fit.source) if text and text != fit.standard),
        ]
        for fit in result.key_fits[:MOST_STANDARDS_SHOWN]
    ]
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    hidden = len(result.key_fits) - MOST_STANDARDS_SHOWN
    return _table(rows) + f"\n... and {hidden:,} more, which --json lists." * (hidden > 0)


def _predictors(result: "Check") -> str:
    if not 0 < len(result.predictors) < result.coded_items:  # else every VIF is infinite
        return ""
    rows = [["Predictor", "Range", "VIF", "Closest to"]]
    rows += [
        [
            name,
            f"{lowest:.3g} to {highest:.3g}",
            "constant" if vif is None else f"{vif:.2f}",
            f"{closest} (r = {r:.2f})" if closest else "",
        ]
        for name, lowest, highest, vif, closest, r in result.predictors
    ]
    return (
        f"{_table(rows)}\nOver {counted(result.coded_items, 'variant')}. A variance inflation "
        "factor (VIF) of 1 is a fully separate predictor."
    )


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


COMMANDS: list[click.Command] = [new, check, render]
