"""What `compare` works out for a pair, as text for people and as JSON."""

from contextlib import suppress
from itertools import zip_longest
from math import floor
from textwrap import wrap
from typing import Any

from experiment.cli.hits import printable
from experiment.measures.alignment.matching import match_notes
from experiment.measures.comparing import compare_all
from experiment.measures.measure import Measure
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.passages import Passage, find_passages, in_bars
from experiment.measures.table import RECOMMENDED
from experiment.measures.unrelated import unrelated_range
from experiment.music.melody import Melody
from experiment.search.collection import Collection, Standing
from experiment.words import counted

COLUMN = 38  # characters, for each melody of a passage
MOST_NAMED = 3  # tunes that hold a passage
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
        self.standings = {}
        if among:
            for name in self.results:
                with suppress(OutOfRange):
                    self.standings[name] = among.standing(*self.melodies, measure=measures[name])

    def heading(self) -> str:
        """The two keys, with any estimate called so, and a variant's transposition."""
        lines = []
        for role, melody, key, option in (
            ("Standard:  ", self.pair.standard, self.pair.home_key, "--key"),
            ("Comparison:", self.pair.comparison, self.pair.comparison_key, "--comparison-key"),
        ):
            origin = f" (estimated; give {option} if it is wrong)" if key.estimated else ""
            lines.append(f"{role} {counted(len(melody), 'note')} in {key}{origin}")
        if self.pair.variant_shift is not None:  # other pairs may have a different one in each part
            lines.append(f"Transposition: {self.pair.variant_shift:+d} semitones")
        return "\n".join(lines)

    def scores(self, *, parts: bool) -> str:
        """A table of each measure's score, beside what unrelated tunes score."""
        width = max(22, *map(len, self.results))
        standing = f"percentile among {counted(len(self.among), 'tune')}" if self.among else ""
        lines = [f"{'measure':<{width}}{'score':>8}   {'unrelated tunes':<18}{standing}"]
        for name, result in self.results.items():
            usual = unrelated_range(name, self.pair)
            chance = f"{usual[0]:.2f} to {usual[1]:.2f}" if usual else ""
            standing = _in_words(self.standings[name]) if name in self.standings else ""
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
            ours = _bar_by_bar("standard", self.pair.standard, passage.standard)
            theirs = _bar_by_bar("comparison", self._comparison_in_key(), passage.comparison)
            sides = zip_longest(ours, theirs, fillvalue="")
            lines = (f"  {left:<{COLUMN}} {right}".rstrip() for left, right in sides)
            blocks.append("\n".join([title, *lines, *self._elsewhere(passage)]))
        return "\n\n".join(blocks) or "The melodies share no passage longer than chance gives."

    def as_dict(self, *, matches: bool, passages: bool) -> dict[str, Any]:
        """What `--json` prints."""
        document: dict[str, Any] = {}
        for name, result in self.results.items():
            standing = self.standings.get(name)
            extras = {
                "unrelated": unrelated_range(name, self.pair),
                "percentile": standing and standing.percentile,
                "rivals": standing and standing.rivals,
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
        if self.among:
            holders, near = self._holders(self.among, passage)
            fields |= {"other_tunes": len(holders), "holders": holders, "near_holders": near}
        return fields

    def _holders(self, among: Collection, passage: Passage) -> tuple[list[str], list[str]]:
        """The tunes that hold a passage, and the further ones that nearly do."""
        holders = among.holders(*self.melodies, passage)
        return holders, among.holders(*self.melodies, passage, nearly=True)[len(holders) :]

    def _elsewhere(self, passage: Passage) -> list[str]:
        if not self.among:
            return []
        holders, near = self._holders(self.among, passage)
        return [
            f"  It is also in {counted(len(holders), 'other tune')}{_first_few(holders)}",
            f"  In part or with changes, it is in {len(near):,} more{_first_few(near)}",
        ]

    def _comparison_in_key(self) -> Melody:
        return self.pair.comparison.with_key(self.pair.comparison_key)


def _in_words(standing: Standing) -> str:
    percentile = floor(10 * standing.percentile) / 10  # so that 100.0 means above them all
    rivals = f" but {standing.rivals:,}" if standing.rivals else ""
    return (
        f"{percentile:>5.1f}  (higher than all{rivals})"
        if percentile >= 95
        else f"{percentile:>5.1f}"
    )


def _first_few(names: list[str]) -> str:
    shown = ", ".join(map(printable, names[:MOST_NAMED]))
    return f": {shown}{', ...' * (len(names) > MOST_NAMED)}" if names else "."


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
