"""The distinct pairs of a ratings table, each read once, and the items that they form."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from experiment.analysis.stats.least_squares import Ints
from experiment.analysis.stats.sample import first_of_each
from experiment.analysis.tables import cells
from experiment.analysis.tables.table import Table
from experiment.design.columns import TABLE_PREDICTORS
from experiment.errors import InputError
from experiment.measures.changes import Changes
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import code_pair
from experiment.music.key import FINAL_NOTE_BONUS, Key, key_fits
from experiment.music.melody import Melody
from experiment.music.reading import load_melody

MAX_PAIRS = 50_000
MAX_NOTES = 2_000_000  # in all distinct pairs together
CLEAR_SHARE = 0.75  # of the notes, to show a transposition beyond doubt
PAIR_COLUMNS = ("standard", "comparison", "key", "mode", "transposition", *TABLE_PREDICTORS)


@dataclass(frozen=True)
class RatedPair:
    pair: Pair
    given: dict[str, float]  # the predictors that the table states
    key_is_given: bool
    comparison_cell: str
    variant_cell: str

    @cached_property
    def changes(self) -> Changes | None:
        """None unless the comparison is a variant: the standard with some notes changed."""
        with suppress(OutOfRange):
            changes = Changes(self.pair)
            few = 2 * len(changes.places) <= len(changes.old)
            if changes.places and (few or self.variant_cell.startswith("note")):
                return changes
        return None

    @cached_property
    def moves(self) -> tuple[tuple[int, int], ...]:
        """Each changed note's position from 1, and its move in scale steps."""
        if changes := self.changes:
            with suppress(OutOfRange):
                return tuple(
                    (place + 1, changes.pitch_direction(place) * changes.pitch_distance(place))
                    for place in changes.places
                )
        return ()

    @property
    def shift_is_a_guess(self) -> bool:
        """Whether it is not stated, and over a quarter of the notes disagree with it."""
        pair = self.pair
        if pair.transposition is not None or len(pair.standard) != len(pair.comparison):
            return False
        return _moved_by(pair, pair.shift) < CLEAR_SHARE * len(pair.standard)

    @property
    def standard(self) -> tuple[object, ...]:
        """Sorts and compares standards by what they are, however they were written."""
        key = self.pair.home_key
        return key.mode, key.tonic, self.pair.standard.metre, self.pair.standard.notes

    @cached_property
    def item(self) -> tuple[object, ...]:
        """The standard with the comparison transposed back."""
        return self.standard, self.pair.comparison.transposed(-self.pair.shift).notes

    @property
    def identity(self) -> tuple[object, ...]:
        return *self.item, self.pair.shift, self.pair.home_key.scale, *self.given.items()

    def code(self, names: Sequence[str]) -> list[float]:
        """The table's own codes, and the rest from the notes. Raises OutOfRange."""
        if absent := [name for name in names if name not in self._codes]:
            self._codes.update(code_pair(self.pair, absent))
        return [self._codes[name] for name in names]

    @cached_property
    def _codes(self) -> dict[str, float]:
        return dict(self.given)


def read_pairs(table: Table, folder: Path | None) -> tuple[list[RatedPair], Ints]:
    """The pairs in an order of their own, and each row's place among them."""
    group = table.groups(PAIR_COLUMNS)
    if group.max() >= MAX_PAIRS:
        raise InputError(f"{table.name} has over {MAX_PAIRS:,} distinct pairs, the limit.")
    first_rows = np.sort(first_of_each(group))
    pairs = _read_distinct(table.where(first_rows), folder)
    ranks = numbered([rated.identity for rated in pairs])
    rank_of_group = np.empty_like(ranks)
    rank_of_group[group[first_rows]] = ranks
    return [pairs[place] for place in first_of_each(ranks)], rank_of_group[group]


def numbered(keys: Sequence[Hashable]) -> Ints:
    """Each key's place among the distinct keys, sorted."""
    places = {key: place for place, key in enumerate(sorted(set(keys)))}  # type: ignore[type-var]
    return np.array([places[key] for key in keys], np.intp)


def _read_distinct(table: Table, folder: Path | None) -> list[RatedPair]:
    notes_read = 0

    def melody(text: str) -> Melody:
        nonlocal notes_read
        if not text:
            raise InputError("The cell is empty. Fill in the melody, or delete the row.")
        if notes_read > MAX_NOTES:
            raise InputError(f"The table's melodies pass the limit of {MAX_NOTES:,} notes.")
        read = load_melody(text, folder)
        notes_read += len(read)
        return read

    standards, comparisons = table.read("standard", melody), table.read("comparison", melody)
    modes = table.read("mode", lambda text: text and cells.one_of("major", "minor")(text))
    shifts = table.read("transposition", cells.whole_number, float)
    codes = {name: table.read(name, cells.number, float) for name in TABLE_PREDICTORS}
    pairs = []
    for row, (standard, comparison) in enumerate(zip(standards, comparisons, strict=True)):
        shift = None if np.isnan(shifts[row]) else int(shifts[row])
        pair = Pair(standard, comparison, _key(table, row, standard, modes[row]), shift)
        if not table.text("stimulus", row):  # the export's transpositions are the study's own
            _check_shift(table, row, pair)
        given = {name: float(of[row]) for name, of in codes.items() if not np.isnan(of[row])}
        texts = (table.text(name, row) for name in ("comparison", "variant"))
        pairs.append(RatedPair(pair, given, bool(table.text("key", row)), *texts))
    return pairs


def _key(table: Table, row: int, standard: Melody, mode: str) -> Key | None:
    if not (text := table.text("key", row)):
        if not mode:
            return None
        fits, final = key_fits(standard), standard.pitches[-1] % 12
        in_mode = (key for key in fits if key.mode == mode)
        return max(in_mode, key=lambda key: fits[key] + FINAL_NOTE_BONUS * (key.tonic == final))
    try:
        key = Key.parse(f"{text} {mode}" if mode and len(text) <= 2 else text)
    except InputError as error:
        raise table.fault(row, "key", str(error)) from None
    if mode and key.mode != mode:
        raise table.fault(row, "mode", f"It says {mode}, but the key is {key}. Correct one.")
    return key


def _check_shift(table: Table, row: int, pair: Pair) -> None:
    """Catches a comparison written untransposed, which would read as a change of every note."""
    notes = len(pair.standard)
    if pair.transposition is None or notes != len(pair.comparison):
        return
    shown = Pair(pair.standard, pair.comparison).shift
    if shown != pair.transposition and _moved_by(pair, shown) >= max(3, CLEAR_SHARE * notes):
        raise table.fault(
            row,
            "transposition",
            f"It says {pair.transposition}, but the comparison's notes lie {shown} semitones "
            "from the standard's. Write the comparison as it was heard, or correct the number.",
        )


def _moved_by(pair: Pair, shift: int) -> int:
    """How many notes lie exactly so far from the standard's, in melodies of one length."""
    moves = zip(pair.standard.pitches, pair.comparison.pitches, strict=True)
    return sum(after - before == shift for before, after in moves)
