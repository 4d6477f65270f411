"""Which rows of a table are analysed, and why the others are not."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from experiment.analysis.stats.least_squares import Bools, Floats, Ints
from experiment.analysis.stats.sample import first_of_each
from experiment.analysis.tables import cells
from experiment.analysis.tables.layouts import Layout
from experiment.analysis.tables.table import Column, Table
from experiment.design.participation.quality import FLAGS
from experiment.errors import InputError
from experiment.files.rows import cell_text, column_key
from experiment.music.reading import is_melody_file, load_melody
from experiment.words import counted, listed

ORIGIN = ("source", "study", "study_version")
TRIAL_TYPES = ("main", "practice", "check", "repeat")
MODES = ("major", "minor")
MISSING_RATING = "missing rating"
MOST_DESCRIPTIONS = 3  # rows under the header; Qualtrics writes two

_NOT_CONDITIONS = ("participant", "transposition_set", "rating")
_MANY_MISSING, _FEW_LEVELS = 10, 6
_OUR_WORDS = {"trial_type": TRIAL_TYPES, "mode": MODES}
_NOT_MAIN = re.compile("practi|train|warm|demo|example|catch|check|attention|filler", re.IGNORECASE)


def data_rows(table: Table, layout: Layout) -> Table:
    """Without empty rows, repeats of the header, and rows of descriptions under the header."""

    def repeats_heading(name: str) -> Bools:
        return table.read(name, lambda text: column_key(text) == column_key(name), bool)

    telling = layout.columns if layout.played else table.columns
    kept = np.any([table.read(name, bool, bool) for name in telling], axis=0)
    kept &= ~(repeats_heading(layout.columns[0]) & repeats_heading(layout.answer))
    for row in np.flatnonzero(kept)[:-1][:MOST_DESCRIPTIONS]:
        if not all(_describes(table[name], row) for name in layout.columns):
            break
        try:
            layout.read(table.where(np.array([row])))
        except InputError:
            kept[row] = False
    return table if kept.all() else table.where(kept)


def _describes(column: Column, row: int) -> bool:
    """Whether a cell is a text that no other row has, and is no number or melody."""
    text = column.texts[column.codes[row]]
    if not text:
        return True
    if np.sum(column.codes == column.codes[row]) > 1 or is_melody_file(text):
        return False
    for read in (cells.number, lambda text: load_melody(text, None)):
        with suppress(InputError):
            read(text)
            return False
    return True


def foreign_columns(table: Table) -> list[str]:
    """Columns that have one of our names and none of its words, as jsPsych's trial_type has."""
    return [
        name
        for name, words in _OUR_WORDS.items()
        if table.has(name)
        and not any(text.casefold() in words for text in table[name].texts)
        and not any(map(_NOT_MAIN.search, table[name].texts))
    ]


def without(table: Table, names: list[str]) -> Table:
    """The table as if it lacked these columns."""
    return replace(table, columns={n: c for n, c in table.columns.items() if n not in names})


def with_exclusions(table: Table) -> Table:
    """Fills in `excluded` for every row, and leaves a reason only where that is true.

    A table without that column, as the first release exported, excludes by any text in
    `excluded_reason`, be it "n/a" or "none".
    """
    if not table.has("excluded") and not table.has("excluded_reason"):
        return table
    texts, codes = table["excluded_reason"]
    stated = table.read("excluded", bool, bool)
    excluded = table.read("excluded", lambda text: bool(text) and cells.truth(text), bool)
    is_blank = table.read("excluded_reason", _says_nothing, bool)
    if (conflict := stated & ~excluded & ~is_blank).any():
        raise table.fault(
            int(conflict.argmax()),
            "excluded",
            "It is false, but excluded_reason gives a reason. Make it true, or empty the reason.",
        )
    filler = _filler(table)
    excluded |= ~stated & table.read("excluded_reason", lambda text: text != filler, bool)
    reason = Column.of([*texts, ""], np.where(excluded, codes, len(texts)))
    fact = Column.of(["false", "true"], excluded.astype(np.intp))
    return table.with_column("excluded", fact).with_column("excluded_reason", reason)


def _says_nothing(text: str) -> bool:
    return not cell_text(text) or cells.is_false(text)


def _filler(table: Table) -> str:
    """What stands for no reason: an empty cell, or in a column that has none, a mark such as NA."""
    texts, codes = table["excluded_reason"]
    counts = Counter(dict(zip(texts, np.bincount(codes, minlength=len(texts)), strict=True)))
    if "" in counts:
        return ""
    if table.has("audio_sha256"):  # an export, whose empty cells only R fills in
        return "NA"
    return next((text for text, _ in counts.most_common() if _says_nothing(text)), "")


def matching(table: Table, name: str, value: str) -> Bools:
    """The rows that have this text in any letter case, or this number however it is written."""
    wanted, number = value.strip().casefold(), cells.number_or_nan(value.strip())

    def matches(text: str) -> bool:
        return cells.typed_text(text).casefold() == wanted or cells.number_or_nan(text) == number

    return table.read(name, matches, bool)


def narrowed(table: Table, only: Mapping[str, str]) -> Table:
    """The rows that have these values in these columns."""
    for asked, value in only.items():
        if not (name := table.find(asked)):
            raise InputError(
                f"{table.name} has no filled column {asked[:40]} to choose rows by. "
                f"It has {_some([name for name in table.columns if table.has(name)], 60)}."
            )
        if not (kept := matching(table, name, str(value))).any():
            raise InputError(
                f'{table.name}: No row has "{str(value)[:40]}" in the column {name}. '
                f"It holds {_some(table[name].texts)}."
            )
        table = table.where(kept)
    return table


def mixed_origins(table: Table) -> list[str]:
    """Which of source, study and study_version hold more than one value."""
    return [name for name in ORIGIN if len({text.casefold() for text in table[name].texts}) > 1]


def check_origin(table: Table, pool: bool) -> None:
    """Ratings from several studies, versions or sources are pooled only on request."""
    for name in mixed_origins(table):
        values = table.read(name, str.casefold)
        never = name == "source" and "simulated" in values
        if never or not pool:
            texts, codes = table[name]
            people = np.bincount(codes[first_of_each(table.groups([name, "participant"]))])
            most = np.argsort(-people, kind="stable").tolist()
            sizes = [
                f" ({counted(int(n), 'participant')})" * table.has("participant") for n in people
            ]
            mixed = [f'"{texts[n][:40]}"{sizes[n]}' for n in most[:4]] + ["more"] * (len(most) > 4)
            raise table.fault(
                int((values != values[0]).argmax()),
                name,
                f"The table mixes {listed(mixed)}. Choose one{'' if never else ', or pool them'}.",
                only=f"{name}={texts[most[0]][:40]}",
                **({} if never else {"pool": ""}),
            )


def participants_of(table: Table, played: list[str]) -> tuple[list[str], Ints]:
    """The IDs, and each row's. In pooled studies, one ID may stand for different people.

    `played` names the columns that say what a trial played.
    """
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
    _check_no_doubles(table, names, played)
    return ["/".join(cells.typed_text(table.text(n, row)) for n in names) for row in firsts], who


def _check_no_doubles(table: Table, person: list[str], played: list[str]) -> None:
    """Two exports pasted together would count the earlier ratings twice."""
    if not table.has("trial"):
        return
    trial = table.groups([*person, "trial_type", "block", "trial", *played])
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


def unfinished(table: Table) -> Bools:
    """The rows of runs that were not completed."""
    if not table.has("completed"):
        return np.zeros(len(table), bool)
    return ~table.read("completed", cells.truth, bool)


def reasons_to_leave_out(table: Table, answer: Floats) -> tuple[list[str], Ints]:
    """The reasons, of which the first is "" for a row that is used, and each row's."""
    texts, stated = table["excluded_reason"]
    reasons = ["", MISSING_RATING, *(f"{kind} trial" for kind in TRIAL_TYPES[1:])]
    kind = trial_types(table)
    reason = np.where(kind > 0, kind + 1, np.isnan(answer).astype(np.intp))
    reason[unfinished(table)] = len(reasons)
    reasons.append(FLAGS["unfinished"])
    excluded = table.read("excluded", "true".__eq__, bool)
    reason[excluded] = len(reasons) + stated[excluded]
    return [*reasons, *map(exclusion_in_words, texts)], reason


def lopsided_missing(table: Table, reason: Ints) -> list[str]:
    """Notes on the columns in one of whose levels far more answers are missing than in another."""
    asked, missing = reason <= 1, reason == 1
    notes = []
    for name, (texts, codes) in table.columns.items() if missing.sum() >= _MANY_MISSING else ():
        rows, lost = (np.bincount(codes[each], minlength=len(texts)) for each in (asked, missing))
        levels = np.flatnonzero(rows)
        if 2 <= len(levels) <= _FEW_LEVELS and all(texts) and name not in _NOT_CONDITIONS:
            shares = lost[levels] / rows[levels]
            if shares.max() > max(2 * shares.min(), shares.min() + 0.05):
                each = listed(f"{lost[n]:,} of {rows[n]:,} for {texts[n][:40]}" for n in levels)
                notes.append(f"Answers are missing unevenly by {name}, which can bias it: {each}.")
    return notes[:3]


def exclusion_in_words(reason: str) -> str:
    """How a report lists an exclusion."""
    reason = cells.typed_text(reason)
    return reason if reason.startswith("excluded") else f"excluded: {reason}".removesuffix(": ")


def _some(texts: list[str], most: int = 4) -> str:
    shown = ", ".join(f'"{text[:40]}"' for text in texts[:most])
    return shown + (" and more" if texts[most:] else "")
