"""Comparing melodies as users give them. The commands, the pages and the API all call these."""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from experiment.measures.measure import Result
from experiment.measures.measures import MeasureLike as MeasureLike
from experiment.measures.measures import load_measure
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.table import MEASURES
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.reading import load_melody

if TYPE_CHECKING:
    from experiment.measures.alignment.matching import Matching

MelodyLike = Melody | str | PathLike[str]
KeyLike = Key | str | None


def as_melody(melody: MelodyLike, *, voice: str | None = None) -> Melody:
    """A melody from note names or a MIDI file's path. Text from the web must not come here."""
    return melody if isinstance(melody, Melody) else load_melody(melody, voice=voice)


def as_key(key: KeyLike) -> Key | None:
    return Key.parse(key) if isinstance(key, str) else key


def as_pair(standard: MelodyLike, comparison: MelodyLike, key: KeyLike = None) -> Pair:
    return Pair(as_melody(standard), as_melody(comparison), as_key(key))


def compare(
    standard: MelodyLike,
    comparison: MelodyLike,
    *,
    measure: MeasureLike = "alignment",
    key: KeyLike = None,
) -> Result:
    """One measure's similarity and parts. Raises OutOfRange if it does not apply to the pair."""
    return load_measure(measure).compare(as_pair(standard, comparison, key))


def compare_all(
    standard: MelodyLike,
    comparison: MelodyLike,
    *,
    measures: Iterable[MeasureLike] = MEASURES,
    key: KeyLike = None,
) -> dict[str, Result | str]:
    """By each measure's name, its result, or the reason why it does not apply."""
    pair = as_pair(standard, comparison, key)
    results: dict[str, Result | str] = {}
    for measure in [load_measure(each) for each in measures]:
        try:
            results[measure.name] = measure.compare(pair)
        except OutOfRange as reason:
            results[measure.name] = str(reason)
    return results


def match(standard: MelodyLike, comparison: MelodyLike) -> "Matching":
    """Which notes belong together, and which differ."""
    from experiment.measures.alignment.matching import match_notes

    return match_notes(as_pair(standard, comparison))
