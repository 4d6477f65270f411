"""What `compare` works out for a pair, as text for people and as JSON."""

from contextlib import suppress
from itertools import zip_longest
from textwrap import wrap
from typing import Any

from experiment.measures.alignment.matching import match_notes
from experiment.measures.comparing import compare_all
from experiment.measures.measure import Measure
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.passages import Passage, find_passages, in_bars
from experiment.measures.table import RECOMMENDED
from experiment.measures.unrelated import unrelated_range
from experiment.music.melody import Melody
from experiment.search.collection import Collection
from experiment.words import counted

COLUMN = 38  # characters, for each melody of a passage
MOST_BARS_SHOWN = 16  # of one passage


class Comparison:
    """A pair's results by several measures, and its standing in a collection if one is given."""

    def __init__(self, pair: Pair, measures: dict[str, Measure], among: Collection | None) -> None:
        self.pair, self.among = pair, among
        self.melodies = pair.standard, pair.comparison
        found = compare_all(*self.melodies, measures=measures.values(), key=pair.key)
        self.results = {name: each for name, each in found.items() if not isinstance(each, str)}
        self.reasons = [f"{n} does not apply. {found[n]}" for n in found if n not in self.results]
        self.cautions = [f"{n}: {each.caution}" for n, each in self.results.items() if each.caution]
        self.percentiles = {}
        if among:
            for name in self.results:
                with suppress(OutOfRange):
                    self.percentiles[name] = among.percentile(
                        *self.melodies, measure=measures[name]
                    )

    def heading(self) -> str:
        """The two keys, with any estimate called so, and the transposition."""
        lines = []
        for role, melody, key, option in (
            ("Standard:  ", self.pair.standard, self.pair.home_key, "--key"),
            ("Comparison:", self.pair.comparison, self.pair.comparison_key, "--comparison-key"),
        ):
            origin = f" (estimated; give {option} if it is wrong)" if key.estimated else ""
            lines.append(f"{role} {counted(len(melody), 'note')} in {key}{origin}")
        return "\n".join([*lines, f"Transposition: {self.pair.shift:+d} semitones"])

    def scores(self, *, parts: bool) -> str:
        """A table of each measure's score, beside what unrelated tunes score."""
        width = max(22, *map(len, self.results))
        standing = f"percentile among {counted(len(self.among), 'tune')}" if self.among else ""
        lines = [f"{'measure':<{width}}{'score':>8}   {'unrelated tunes':<18}{standing}"]
        for name, result in self.results.items():
            usual = unrelated_range(name, self.pair)
            chance = f"{usual[0]:.2f} to {usual[1]:.2f}" if usual else ""
            standing = f"{self.percentiles[name]:.1f}" if name in self.percentiles else ""
            lines.append(f"{name:<{width}}{result.similarity:>8.3f}   {chance:<18}{standing}")
            for part, value in result.parts.items() if parts else ():
                lines.append(f"  {part:<{width - 2}}{round(value, 3):>8g}")
        return "\n".join(line.rstrip() for line in lines)

    def matches(self) -> str:
        """The notes of the two melodies, with those that belong together on one line."""
        matching = match_notes(self.pair)
        old, new = self.pair.standard.names, self._comparison_in_key().names
        lines, next_old, next_new = [f"{'standard':<12}comparison"], 0, 0
        for i, j in [*matching.pairs, (len(old), len(new))]:
            lines += [f"{n + 1:>4} {old[n]:<7}{'':<12}left out" for n in range(next_old, i)]
            lines += [f"{'':<12}{n + 1:>4} {new[n]:<7}added" for n in range(next_new, j)]
            if i < len(old):
                moved = self.pair.comparison.pitches[j] - self.pair.standard.pitches[i]
                remark = "differs in length" if moved == matching.shift else "differs"
                line = f"{i + 1:>4} {old[i]:<7}{j + 1:>4} {new[j]:<7}"
                lines.append(line + remark if i in matching.standard_differs else line.rstrip())
            next_old, next_new = i + 1, j + 1
        if matching.stretch != 1:
            lines.append(
                f"The comparison's notes are {matching.stretch:g} times as long throughout."
            )
        return "\n".join(lines)

    def passages(self) -> str:
        """Each shared passage, with its two forms side by side, a bar to a line."""
        blocks = []
        for number, passage in enumerate(find_passages(self.pair), start=1):
            title = f"Passage {number}: score {passage.score:.1f}, transposed by {passage.shift:+d}"
            if self.among:
                title += (
                    f"; also in {counted(self._holders(passage), 'other tune')} of the collection"
                )
            ours = _bar_by_bar("standard", self.pair.standard, passage.standard)
            theirs = _bar_by_bar("comparison", self._comparison_in_key(), passage.comparison)
            sides = zip_longest(ours, theirs, fillvalue="")
            lines = (f"  {left:<{COLUMN}} {right}".rstrip() for left, right in sides)
            blocks.append("\n".join([title, *lines]))
        return "\n\n".join(blocks) or "The melodies share no passage longer than chance gives."

    def as_dict(self, *, matches: bool, passages: bool) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = {}
        for name, result in self.results.items():
            extras = {
                "unrelated": unrelated_range(name, self.pair),
                "percentile": self.percentiles.get(name),
                "caution": result.caution or None,
            }
            document[name] = result._asdict() | {k: v for k, v in extras.items() if v is not None}
        if matches:
            matching = match_notes(self.pair)
            entry = document.setdefault(RECOMMENDED, {})
            entry["matches"] = matching._asdict() | {"stretch": matching.stretch}
        if passages:
            document["passages"] = [self._passage_dict(each) for each in find_passages(self.pair)]
        return document

    def _passage_dict(self, passage: Passage) -> dict[str, Any]:
        fields = {
            name: [value.start, value.stop] if isinstance(value, range) else value
            for name, value in passage._asdict().items()
        }
        return fields | {"other_tunes": self._holders(passage)} if self.among else fields

    def _holders(self, passage: Passage) -> int:
        return len(self.among.holders(*self.melodies, passage)) if self.among else 0

    def _comparison_in_key(self) -> Melody:
        return self.pair.comparison.with_key(self.pair.comparison_key)


def _bar_by_bar(role: str, melody: Melody, notes: range) -> list[str]:
    bars: dict[int, list[str]] = {}
    for index in notes:
        bars.setdefault(melody.bar_of(index), []).append(melody.names[index])
    lines = [f"{role}, {in_bars((melody.bar_of(notes[0]), melody.bar_of(notes[-1])))}"]
    lines += [
        line
        for bar, names in list(bars.items())[:MOST_BARS_SHOWN]
        for line in wrap(f"{bar:>3} | {' '.join(names)}", COLUMN, subsequent_indent=" " * 6)
    ]
    more = len(bars) - MOST_BARS_SHOWN
    return [*lines, f"      and {counted(more, 'more bar')}"] if more > 0 else lines
