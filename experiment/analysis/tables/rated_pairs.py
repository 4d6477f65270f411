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
from experiment.analysis.tables.screening import MODES
from experiment.analysis.tables.table import Table
from experiment.design.columns import TABLE_PREDICTORS
from experiment.errors import InputError
from experiment.measures.changes import Changes
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import code_pair
from experiment.music.key import FINAL_NOTE_BONUS, Key, key_fits
from experiment.music.melody import Melody
from experiment.music.reading import is_melody_file, load_melody
from experiment.music.voices import VoiceNeeded

MAX_PAIRS = 50_000
MAX_NOTES = 2_000_000  # in all distinct pairs together
CLEAR_SHARE = 0.75  # of the notes, to show a transposition beyond doubt
_TRIED = 50  # cells of a column, to tell names from melodies
SIDES = ("standard", "comparison")
FILE_SETTINGS = ("voice", "pickup")  # for both melodies, or as in standard_voice for one
PAIR_COLUMNS = ("key", "mode", "transposition", *FILE_SETTINGS, *TABLE_PREDICTORS)


@dataclass(frozen=True)
class RatedPair:
    """Two melodies that listeners compared, with what the table says of them."""

    pair: Pair
    given: dict[str, float]  # the predictors that the table states
    key_is_given: bool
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
        """Equal for two rows' pairs if every analysis would treat them alike."""
        return *self.item, self.pair.shift, self.pair.home_key.scale, *self.given.items()

    def code(self, names: Sequence[str]) -> list[float]:
        """The table's own codes, and the rest from the notes. Raises OutOfRange."""
        if absent := [name for name in names if name not in self._codes]:
            self._codes.update(code_pair(self.pair, absent))
        return [self._codes[name] for name in names]

    @cached_property
    def _codes(self) -> dict[str, float]:
        return dict(self.given)


def read_pairs(
    table: Table, folder: Path | None, sides: tuple[str, str] = SIDES
) -> tuple[list[RatedPair], Ints]:
    """The distinct pairs of these two columns, sorted by their notes, and each row's place."""
    own = [f"{side}_{setting}" for side in sides for setting in FILE_SETTINGS]
    group = table.groups([*sides, *own, *PAIR_COLUMNS])
    if group.max() >= MAX_PAIRS:
        raise InputError(f"{table.name} has over {MAX_PAIRS:,} distinct pairs, the limit.")
    first_rows = np.sort(first_of_each(group))
    pairs = _read_distinct(table.where(first_rows), folder, sides)
    ranks = numbered([rated.identity for rated in pairs])
    rank_of_group = np.empty_like(ranks)
    rank_of_group[group[first_rows]] = ranks
    return [pairs[place] for place in first_of_each(ranks)], rank_of_group[group]


def numbered(keys: Sequence[Hashable]) -> Ints:
    """Each key's place among the distinct keys, sorted."""
    places = {key: place for place, key in enumerate(sorted(set(keys)))}  # type: ignore[type-var]
    return np.array([places[key] for key in keys], np.intp)


def notes_column(table: Table, name: str) -> str | None:
    """The column with the notes of the melodies in this one. It is None if there are only names."""
    if table.has(f"{name}_notes"):
        return f"{name}_notes"
    for text in table[name].texts[:_TRIED]:
        with suppress(InputError):  # a name such as A1 is also a melody of one note
            if is_melody_file(text) or len(load_melody(text, None)) > 1:
                return name
    return None


def read_melodies(table: Table, name: str, folder: Path | None) -> list[Melody]:
    """Each row's melody in this column: note names, or a file with its voice and pickup."""

    def setting(what: str, row: int) -> str | None:
        return table.text(f"{name}_{what}", row) or table.text(what, row) or None

    read: dict[tuple[str | None, ...], Melody] = {}
    melodies, notes = [], 0
    for row in range(len(table)):
        text = table.text(name, row)
        is_file = is_melody_file(text) or text.lower().endswith(".zip")
        voice, pickup = (setting(what, row) if is_file else None for what in FILE_SETTINGS)
        if (cell := (text, voice, pickup)) not in read:
            if not text:
                raise table.fault(row, name, "The cell is empty. Fill it in, or delete the row.")
            try:
                read[cell] = load_melody(text, folder, voice=voice, pickup=pickup)
            except VoiceNeeded as error:
                raise table.fault(row, name, error.advice('{} in a column "voice"')) from None
            except InputError as error:
                raise table.fault(row, name, str(error)) from None
            if (notes := notes + len(read[cell])) > MAX_NOTES:
                raise table.fault(row, name, f"Its melodies pass the limit of {MAX_NOTES:,} notes.")
        melodies.append(read[cell])
    return melodies


def _read_distinct(table: Table, folder: Path | None, sides: tuple[str, str]) -> list[RatedPair]:
    standards, comparisons = (read_melodies(table, side, folder) for side in sides)
    modes = table.read("mode", lambda text: text and cells.one_of(*MODES)(text))
    shifts = table.read("transposition", cells.whole_number, float)
    codes = {n: cells.measurements(table, n) for n in TABLE_PREDICTORS if sides == SIDES}
    pairs = []
    for row, (standard, comparison) in enumerate(zip(standards, comparisons, strict=True)):
        shift = None if np.isnan(shifts[row]) else int(shifts[row])
        pair = Pair(standard, comparison, _key(table, row, standard, modes[row]), shift)
        if not table.text("stimulus", row) or not table.has("source"):  # an export's are sound
            _check_shift(table, row, pair)
        given = {name: float(of[row]) for name, of in codes.items() if not np.isnan(of[row])}
        key_is_given = bool(table.text("key", row) or standard.key)
        pairs.append(RatedPair(pair, given, key_is_given, table.text("variant", row)))
    return pairs


def _key(table: Table, row: int, standard: Melody, mode: str) -> Key | None:
    if not (text := table.text("key", row)):
        if standard.key or not mode:
            return standard.key
        fits, final = key_fits(standard), standard.pitches[-1] % 12
        in_mode = (key for key in fits if key.mode == mode)
        return max(in_mode, key=lambda key: fits[key] + FINAL_NOTE_BONUS * (key.tonic == final))
    try:
        key = Key.parse(f"{text} {mode}" if mode and len(text) <= 2 else text)
    except InputError as error:
        raise table.fault(row, "key", str(error)) from None
    if mode and key.quality != mode:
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
