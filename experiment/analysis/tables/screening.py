"""Which rows of a table are analysed, and why the others are not."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from experiment.analysis.stats.least_squares import Floats, Ints
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Table
from experiment.design.quality import FLAGS
from experiment.errors import InputError

ORIGIN = ("source", "study", "study_version")
TRIAL_TYPES = ("main", "practice", "check", "repeat")
MISSING_RATING = "missing rating"


def narrowed(table: Table, only: Mapping[str, str]) -> Table:
    """The rows that have these values in these columns."""
    for name, value in only.items():
        if not table.has(name):
            raise InputError(f"{table.name} has no filled column {name[:40]}. Check --only.")
        wanted = value.strip().casefold()
        kept = table.read(name, lambda text: text.casefold() == wanted, bool)  # noqa: B023
        if not kept.any():
            raise InputError(
                f'{table.name}: No row has "{value[:40]}" in the column {name}. '
                f"It holds {_some(table[name].texts)}."
            )
        table = table.where(kept)
    return table


def mixed_origins(table: Table) -> list[str]:
    return [name for name in ORIGIN if len({text.casefold() for text in table[name].texts}) > 1]


def check_origin(table: Table, pool: bool) -> None:
    """Ratings from several studies, versions or sources are pooled only on request."""
    for name in mixed_origins(table):
        values = table.read(name, str.casefold)
        never = name == "source" and "simulated" in values
        if never or not pool:
            choice = f"Choose one, like this: --only {name}={table[name].texts[-1][:40]}."
            raise table.fault(
                int((values != values[0]).argmax()),
                name,
                f"The table mixes {_some(table[name].texts)}. {choice}"
                + ("" if never else " To analyse them together, add --pool."),
            )


def participants_of(table: Table) -> tuple[list[str], Ints]:
    """The IDs, and each row's. In pooled studies, one ID may stand for different people."""
    if not table.has("participant"):
        return [], np.zeros(len(table), np.intp)
    spellings: dict[str, str] = {}

    def check(text: str) -> None:
        if not text:
            raise InputError("The cell is empty. Name the participant in every row.")
        if (other := spellings.setdefault(text.casefold(), text)) != text:
            raise InputError(f'"{text[:40]}" is also written "{other[:40]}". Write it one way.')

    table.read("participant", check)
    names = [*mixed_origins(table), "participant"]
    who = table.groups(names)
    firsts = np.unique(who, return_index=True)[1]
    _check_no_doubles(table, names)
    return ["/".join(cells.typed_text(table.text(n, row)) for n in names) for row in firsts], who


def _check_no_doubles(table: Table, person: list[str]) -> None:
    """Two exports pasted together would count the earlier ratings twice."""
    if not table.has("trial"):
        return
    trial = table.groups([*person, "trial_type", "block", "trial", "standard", "comparison"])
    doubled = (np.bincount(trial)[trial] > 1) & table.read("trial", bool, bool)
    if doubled.any():
        first, second = np.flatnonzero(trial == trial[doubled.argmax()])[:2]
        raise table.fault(
            int(second), "trial", f"This trial is in row {table.rows[first]} too. Delete one."
        )


def trial_types(table: Table) -> Ints:
    """Each row's place in TRIAL_TYPES."""
    if not table.has("trial_type"):
        return np.zeros(len(table), np.intp)
    parse = cells.one_of(*TRIAL_TYPES)
    return table.read("trial_type", lambda text: TRIAL_TYPES.index(parse(text)), np.intp)


def unfinished(table: Table) -> NDArray[np.bool_]:
    if not table.has("completed"):
        return np.zeros(len(table), bool)
    return ~table.read("completed", cells.truth, bool)


def reasons_to_leave_out(table: Table, rating: Floats) -> tuple[list[str], Ints]:
    """The reasons, of which the first is "" for a row that is used, and each row's."""
    texts, stated = table["excluded_reason"]
    reasons = ["", MISSING_RATING, *(f"{kind} trial" for kind in TRIAL_TYPES[1:])]
    kind = trial_types(table)
    reason = np.where(kind > 0, kind + 1, np.isnan(rating).astype(np.intp))
    reason[unfinished(table)] = len(reasons)
    reasons.append(FLAGS["unfinished"])
    excluded = table.read("excluded_reason", lambda t: bool(t) and not cells.is_false(t), bool)
    reason[excluded] = len(reasons) + stated[excluded]
    return [*reasons, *(f"excluded: {cells.typed_text(text)}" for text in texts)], reason


def _some(texts: list[str]) -> str:
    return ", ".join(f'"{text[:40]}"' for text in texts[:4]) + (" and more" if texts[4:] else "")
