"""What a name in a formula or a list of predictors stands for: a column, or a predictor."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

import numpy as np

from experiment.analysis.stats.least_squares import Floats
from experiment.analysis.tables.rated_pairs import RatedPair
from experiment.analysis.tables.responses import Responses
from experiment.analysis.tables.table import Column
from experiment.design.columns import TABLE_PREDICTORS
from experiment.errors import InputError
from experiment.measures.pair import OutOfRange
from experiment.measures.predictors import PREDICTORS, is_predictor


def pair_values(pairs: Sequence[RatedPair], name: str) -> Floats:
    """A predictor, a measure or a part of one, for each pair. It is NaN where it has no value."""
    values = np.full(len(pairs), np.nan)
    for place, rated in enumerate(pairs):
        with suppress(OutOfRange):
            values[place] = rated.code([name])[0]
    return values


def is_column(responses: Responses, name: str) -> bool:
    """Whether the name's values come from the table alone, so that new melodies would lack them."""
    return bool(responses.find(name)) and not (name in TABLE_PREDICTORS and responses.has_pairs)


def variable(responses: Responses, name: str) -> Floats | Column:
    """Each row's value: numbers, with NaN for none, or a column of labels, with "" for none.

    A table's own column comes before a predictor of the same name.
    """
    if is_column(responses, name):
        return responses.numbers(name) if responses.is_numeric(name) else responses.levels(name)
    if not is_predictor(name):
        known = [*responses.column_names, *PREDICTORS]
        nearest = get_close_matches(name[:40], known, n=1)
        columns = f"The columns are {', '.join(responses.column_names[:60])}."
        raise InputError(
            f'"{name[:40]}" is neither a filled column of {responses.file_name} nor a predictor. '
            + (f"Did you mean {nearest[0]}?" if nearest else columns)
        )
    if not responses.has_pairs:
        raise InputError(
            f"{name} is worked out from the columns standard and comparison, which "
            f"{responses.file_name} lacks. Add them, or a column named {name}."
        )
    return pair_values(responses.pairs, name)[responses.pair]
