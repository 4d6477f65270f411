"""Comparing melodies as users give them. The commands, the pages and the API all call these."""

from collections.abc import Iterable
from os import PathLike

from experiment.measures.alignment.matching import Matching, match_notes
from experiment.measures.loading import MeasureLike as MeasureLike
from experiment.measures.loading import load_measure, load_measures
from experiment.measures.measure import Result
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.passages import Passage, find_passages
from experiment.measures.table import MEASURES, RECOMMENDED
from experiment.measures.unrelated import unrelated_range
from experiment.music.key import Key
from experiment.music.melody import Melody
from experiment.music.reading import load_melody

MelodyLike = Melody | str | PathLike[str]
KeyLike = Key | str | None


def as_melody(melody: MelodyLike, *, voice: str | None = None) -> Melody:
    """A melody from note names or a file's path. Text from the web must not come here."""
    return melody if isinstance(melody, Melody) else load_melody(melody, voice=voice)


def as_key(key: KeyLike) -> Key | None:
    """A key from its name."""
    return Key.parse(key) if isinstance(key, str) else key


def as_pair(
    standard: MelodyLike,
    comparison: MelodyLike,
    key: KeyLike = None,
    comparison_key: KeyLike = None,
) -> Pair:
    """Two melodies, each in the key given for it, if any."""
    home, other = as_key(key), as_key(comparison_key)
    return Pair(as_melody(standard).with_key(home), as_melody(comparison).with_key(other), home)


def compare(
    standard: MelodyLike,
    comparison: MelodyLike,
    *,
    measure: MeasureLike = RECOMMENDED,
    key: KeyLike = None,
    comparison_key: KeyLike = None,
) -> Result:
    """Score the similarity of two melodies.

    Args:
        standard, comparison: Each a `Melody`, note names or a file's path.
        measure: One of `MEASURES`, a model or its file, or a function of two `Melody` values.
        key, comparison_key: The key of each, such as "F# minor", if its own is wrong or unknown.

    Returns:
        The `similarity`, the dict of its `parts`, and a `caution` that is usually empty.

    Raises:
        OutOfRange: If the measure does not apply to the pair.
        InputError: If a melody, a key or the measure cannot be read.

    >>> compare("C4 D4 E4 C4:1", "G4:1 A4:1 B4:1 G4:2").similarity
    1.0
    >>> compare("C4 D4 E4", "C4 D4", measure=lambda one, other: -abs(len(one) - len(other)))
    Result(similarity=-1.0, parts={})
    """
    return load_measure(measure).compare(as_pair(standard, comparison, key, comparison_key))


def compare_all(
    standard: MelodyLike,
    comparison: MelodyLike,
    *,
    measures: Iterable[MeasureLike] = MEASURES,
    key: KeyLike = None,
    comparison_key: KeyLike = None,
) -> dict[str, Result | str]:
    """Score two melodies by several measures. The other arguments are those of `compare`.

    Returns:
        By each measure's name, its result, or the reason why it does not apply.

    >>> results = compare_all("C4 D4 E4", "C4 D4 F4", measures=["interval-edit", "ukkonen"])
    >>> results["interval-edit"].similarity, results["ukkonen"]
    (0.5, 'Each melody needs at least 4 notes, to have three intervals in a row.')
    """
    pair = as_pair(standard, comparison, key, comparison_key)
    results: dict[str, Result | str] = {}
    for name, measure in load_measures(measures).items():
        try:
            results[name] = measure.compare(pair)
        except OutOfRange as reason:
            results[name] = str(reason)
    return results


def usual_range(
    standard: MelodyLike, comparison: MelodyLike, *, measure: str = RECOMMENDED
) -> tuple[float, float] | None:
    """What a measure gives by chance to melodies about as long as these two.

    Returns:
        The range that holds 90% of its scores for unrelated folk tunes, or None for a model.

    >>> low, high = usual_range("C4 D4 E4 F4 G4 A4 B4 C5", "C4 E4 G4 C5 G4 E4 C4 G3")
    >>> 0 <= low < high < 1
    True
    """
    return unrelated_range(measure, as_pair(standard, comparison))


def match(standard: MelodyLike, comparison: MelodyLike) -> Matching:
    """Find which notes of two melodies belong together, and which differ.

    Returns:
        `pairs` of note indices, counted from 0; the `shift` in semitones; and the indices
        `standard_differs` and `comparison_differs`, of notes with no partner or with another pitch
        or length. `stretch` is 2 if the comparison is written in notes twice as long throughout,
        which makes no single note differ.

    Raises:
        OutOfRange: If both melodies have over 5,000 notes.

    >>> matching = match("C4 D4 E4 F4 G4", "D4 E4 G4 G4 A4:2")
    >>> matching.shift, matching.comparison_differs
    (2, (2, 4))
    """
    return match_notes(as_pair(standard, comparison))


def passages(standard: MelodyLike, comparison: MelodyLike) -> list[Passage]:
    """Find the passages that two melodies share, in any key and tempo and through small changes.

    Returns:
        Up to ten passages, best first. Each has a `score`, which is about its number of matching
        intervals; `standard` and `comparison`, as ranges of note indices; the first and last bar
        in each, as `standard_bars` and `comparison_bars`; and the `shift` in semitones.

    Raises:
        OutOfRange: If both melodies have over 5,000 notes.

    >>> (found,) = passages("B3 B3 C4 E4 G4 F4 D4 G3 C4", "D4 F#4 A4 G4 E4 A3 D4 D5 D5")
    >>> found.standard, found.comparison, found.shift
    (range(2, 9), range(0, 7), 2)
    """
    return find_passages(as_pair(standard, comparison))
