"""The command that fits a mixed model from a formula."""

import json
from typing import TYPE_CHECKING, Any

import click

from experiment.cli.options import importing
from experiment.cli.tables import read_table_argument, table_options

if TYPE_CHECKING:
    from experiment.analysis.stats.mixed import Family


@click.command()
@table_options
@click.argument("formula")
@click.option(
    "--family",
    type=click.Choice(["linear", "ordinal", "binomial"]),
    default="linear",
    show_default=True,
    help="The ordinal and binomial families use the probit link.",
)
@click.option(
    "--small-sample",
    is_flag=True,
    help="For those two families: t tests that allow for few listeners or standards, not z tests.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON for a script to read.")
def mixed(formula: str, family: "Family", small_sample: bool, as_json: bool, **table: Any) -> None:
    """Fit a mixed model, written in lme4's notation.

    TABLE is a CSV, TSV or xlsx table, or a dataset written by `melodylab export`. FORMULA may name
    its columns, predictors, measures, item, standard and condition.

    \b
    Example:
      melodylab mixed ratings.csv "rating ~ condition + (condition || participant) + (1 | item)"
    """
    with importing():
        from experiment.analysis import mixed_models

        layouts = mixed_models.layouts_for(formula)  # which imports the formula's parser
    responses = read_table_argument(**table, layouts=layouts)
    found = mixed_models.mixed(responses, formula, family=family, small_sample=small_sample)
    click.echo(json.dumps(found.to_dict(), indent=2) if as_json else found.summary())


COMMANDS: list[click.Command] = [mixed]
