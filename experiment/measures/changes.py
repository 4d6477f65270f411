"""The changed notes of a variant, coded as in Vempala and Russo (2012), section II."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import isclose
from statistics import fmean, median_low

from experiment.measures.pair import OutOfRange, Pair
from experiment.music.formats.note_names import pitch_name
from experiment.music.melody import Melody

_MEAN = " With several changed notes, their mean."
_PAPER = {
    "pitch_distance": "Size of the change, in scale steps." + _MEAN,
    "pitch_direction": "1 if the note was raised, -1 if it was lowered." + _MEAN,
    "tonal_stability": "Stability of the new note minus that of the old: tonic 2, third and "
    "fifth 1, other notes 0." + _MEAN,
    "rhythmic_salience": "1 if the changed note is on a strong position, else 0." + _MEAN,
    "contour_change": "1 if the direction into or out of the changed note differs, else 0." + _MEAN,
}
_MULTI_CHANGE = {
    "changes": "Number of changed notes.",
    "primacy": "1 over the position of the first changed note: 1 for note 1, 0.5 for note 2.",
    "recency": "1 over the position of the last changed note, counted from the end.",
}
MEANINGS = _PAPER | _MULTI_CHANGE
PAPER_PREDICTORS = tuple(_PAPER)
MULTI_CHANGE_PREDICTORS = tuple(_MULTI_CHANGE)
CHANGE_PREDICTORS = tuple(MEANINGS)


class Changes:
    """The notes in which a comparison differs from its standard, once transposed back."""

    def __init__(self, pair: Pair) -> None:
        if len(pair.standard) != len(pair.comparison):
            raise OutOfRange(
                f"The standard has {len(pair.standard)} notes and the comparison "
                f"{len(pair.comparison)}; changed notes are found only in melodies of one length."
            )
        if not _same_rhythm(pair.standard, pair.comparison):
            raise OutOfRange("The rhythms differ; changed notes are found only in one rhythm.")
        self.pair = pair
        self.old = pair.standard.pitches
        self.new = tuple(pitch - pair.shift for pitch in pair.comparison.pitches)
        self.places = [place for place, old in enumerate(self.old) if old != self.new[place]]

    def code(self, name: str) -> float:
        """A predictor's value. The paper's five are means over the changed notes."""
        if name == "changes":
            return len(self.places)
        if not self.places:
            raise OutOfRange("No note is changed, so there is no change to describe.")
        if name == "primacy":
            return 1 / (self.places[0] + 1)
        if name == "recency":
            return 1 / (len(self.old) - self.places[-1])
        code_note: Callable[[int], int] = getattr(self, name)
        mean = fmean([code_note(place) for place in self.places])
        return int(mean) if mean.is_integer() else mean

    def pitch_distance(self, place: int) -> int:
        """The scale steps between the old note and the new, at one place."""
        return abs(self._step(self.new, place) - self._step(self.old, place))

    def pitch_direction(self, place: int) -> int:
        """1 if the note at this place was raised, and -1 if it was lowered."""
        return 1 if self.new[place] > self.old[place] else -1

    def tonal_stability(self, place: int) -> int:
        """The stability of the new note at this place, minus that of the old."""
        key = self.pair.home_key
        levels = {0: 2, key.scale[2]: 1, key.scale[4]: 1}
        old, new = (
            levels.get((notes[place] - key.tonic) % 12, 0) for notes in (self.old, self.new)
        )
        return new - old

    def rhythmic_salience(self, place: int) -> int:
        """1 if the note at this place is on a strong position, and otherwise 0."""
        beats = self.pair.standard.notes[place].onset / strong_pulse(self.pair.standard)
        return int(isclose(beats, round(beats), abs_tol=1e-6))

    def contour_change(self, place: int) -> int:
        """1 if the direction into or out of this note has changed, and otherwise 0."""
        around = slice(place, place + 2)
        return int(_directions(self.old)[around] != _directions(self.new)[around])

    def _step(self, pitches: tuple[int, ...], place: int) -> int:
        key = self.pair.home_key
        step = key.step_of(pitches[place])
        if step is None:  # in minor, the natural and the raised seventh are the same scale step
            step = replace(key, harmonic=not key.harmonic).step_of(pitches[place])
        if step is not None:
            return step
        advice = " That key is an estimate: give the key if it is wrong." if key.estimated else ""
        raise OutOfRange(
            f"Note {place + 1} changes to or from {pitch_name(pitches[place], key)}, which is not "
            f"in {key}, so the change has no size in scale steps.{advice}"
        )


def inter_onset_intervals(melody: Melody) -> list[float]:
    """The time from each note's onset to the next one's."""
    return [later.onset - note.onset for note, later in pairwise(melody.notes)]


def has_equal_notes(melody: Melody) -> bool:
    """Whether all notes are equally long. The last may ring on, as it does in many MIDI files."""
    lengths = [note.duration for note in melody.notes[:-1]]
    series = inter_onset_intervals(melody), lengths
    return all(isclose(value, each[0], rel_tol=1e-6) for each in series for value in each)


def _same_rhythm(standard: Melody, comparison: Melody) -> bool:
    """The same onsets, whatever note value they are written in."""
    old, new = inter_onset_intervals(standard), inter_onset_intervals(comparison)
    return all(isclose(a * new[0], b * old[0], rel_tol=1e-6) for a, b in zip(old, new, strict=True))


@lru_cache(maxsize=256)
def strong_pulse(melody: Melody) -> float:
    """The time between strong positions: the beat, or the first level slower than the notes."""
    count, unit = melody.metre
    compound = count % 3 == 0 and (count > 3 or unit >= 8)
    beats = count // 3 if compound else count
    bar = melody.bar_length
    levels = [bar / beats, bar / 2 if beats % 2 == 0 else bar, bar]
    typical = median_low(inter_onset_intervals(melody) or [0.0])
    return next((level for level in levels if level > typical + 1e-6), 2 * typical)


@lru_cache(maxsize=256)
def _directions(pitches: tuple[int, ...]) -> tuple[int, ...]:
    """The direction into each note. A repeated note carries on the direction before it."""
    directions = [0]
    for before, pitch in pairwise(pitches):
        directions.append((pitch > before) - (pitch < before) or directions[-1])
    return tuple(directions)
