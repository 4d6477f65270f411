"""Everything in a study that can be rated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import sha256
from typing import Literal

from experiment.design.columns import TABLE_PREDICTORS
from experiment.design.entries import ListedPair
from experiment.design.study import Study
from experiment.design.unrelated import unrelated_to
from experiment.design.variants import variant_name, variants_of, varied
from experiment.measures.pair import OutOfRange, Pair
from experiment.measures.predictors import MULTI_CHANGE_PREDICTORS, PAPER_PREDICTORS, code_pair
from experiment.music.formats.note_names import format_melody
from experiment.music.key import Key
from experiment.music.melody import Melody

Expects = Literal["same", "different"]
Value = str | int | float | None

_names = lru_cache(maxsize=1024)(format_melody)


@dataclass(frozen=True)
class Stimulus:
    name: str
    role: Literal["main", "practice", "check"]
    pair: Pair
    expects: Expects | None = None
    melody: int | None = None  # the standard's number among those of its mode
    variant: str = ""
    listed: bool = False  # played as the study file lists it, whatever the transposition set

    @property
    def standard_name(self) -> str:
        return f"{self.pair.home_key.mode}{self.melody}"

    @property
    def changed(self) -> tuple[int, ...]:
        """Indices of the notes that differ, transposition aside; none if the lengths differ."""
        old, new, shift = self.pair.standard.pitches, self.pair.comparison.pitches, self.pair.shift
        if len(old) != len(new):
            return ()
        return tuple(index for index in range(len(old)) if old[index] + shift != new[index])

    def columns(self) -> dict[str, Value]:
        """The ratings table's columns that describe it. A predictor that cannot apply is None."""
        key, shift = self.pair.home_key, self.pair.shift
        codes = self._codes(PAPER_PREDICTORS) | self._codes(MULTI_CHANGE_PREDICTORS)
        codes = codes or self._codes(("changes",))  # 0 for an exact copy, which has no others
        return {
            "stimulus": self.name,
            "key": str(key),
            "mode": key.mode,
            "melody": self.melody,
            "variant": self.variant,
            "standard": _names(self.pair.standard, key),
            "comparison": _names(self.pair.comparison, key.transposed(shift)),
            "transposition": shift,
        } | {name: codes.get(name) for name in TABLE_PREDICTORS}

    def _codes(self, names: tuple[str, ...]) -> dict[str, float]:
        try:
            codes = code_pair(self.pair, names)
        except OutOfRange:
            return {}
        return {name: int(code) if code == int(code) else code for name, code in codes.items()}


def passes_check(expects: str, rating: int, lowest: int, highest: int) -> bool:
    """An identical pair must be rated above the scale's middle, and an unrelated pair must not.

    So no constant answer passes both.
    """
    return (2 * rating > lowest + highest) == (expects == "same")


def check_name(host: Stimulus, expects: Expects) -> str:
    """The attention check that sounds most like this main stimulus."""
    if expects == "same":
        return f"{host.standard_name}_identical"
    return f"{host.standard_name}_unrelated_{_shift_name(host.pair.shift)}"


def make_stimuli(study: Study) -> dict[str, Stimulus]:
    numbers = _standard_numbers(study)
    main = [*_variants(study, numbers)]
    main += [
        replace(stimulus, melody=numbers[stimulus.pair.standard, stimulus.pair.home_key])
        for stimulus in _listed(study, study.pairs, "pair", "main")
    ]
    practice = _listed(study, study.practice_pairs, "practice", "practice")
    return {stimulus.name: stimulus for stimulus in (*main, *practice, *_checks(study, main))}


def _standard_numbers(study: Study) -> dict[tuple[Melody, Key], int]:
    counts: Counter[str] = Counter()
    numbers = {}
    for melody, key in map(study.melody_and_key, study.standards + study.pairs):
        if (melody, key) not in numbers:
            counts[key.mode] += 1
            numbers[melody, key] = counts[key.mode]
    return numbers


def _variants(study: Study, numbers: dict[tuple[Melody, Key], int]) -> Iterator[Stimulus]:
    for place, standard in enumerate(study.standards):
        melody, key = study.melody_and_key(standard)
        number = numbers[melody, key]
        for variant in variants_of(study, standard, place):
            comparison, label = varied(melody, variant, key), variant_name(variant)
            short = label if len(variant) <= 8 else f"variant{_digest(label)}"
            for shift in study.transpositions:
                name = f"{key.mode}{number}_{short}_{_shift_name(shift)}"
                pair = Pair(melody, comparison.transposed(shift), key, shift)
                yield Stimulus(name, "main", pair, melody=number, variant=label)


def _listed(
    study: Study, entries: tuple[ListedPair, ...], stem: str, role: Literal["main", "practice"]
) -> Iterator[Stimulus]:
    for number, entry in enumerate(entries, start=1):
        name = f"{stem}{number}"
        yield Stimulus(name, role, study.pair(entry), variant=name, listed=True)


def _checks(study: Study, main: list[Stimulus]) -> Iterator[Stimulus]:
    wanted: dict[Expects, int] = {
        "same": study.identical_checks,
        "different": study.unrelated_checks,
    }
    for expects in filter(wanted.__getitem__, wanted):
        for name, host in {check_name(host, expects): host for host in main}.items():
            standard, key, shift = host.pair.standard, host.pair.home_key, host.pair.shift
            if expects == "same":
                pair, variant = Pair(standard, standard, key, 0), "identical"
            else:
                other = unrelated_to(standard, key).transposed(shift)
                pair, variant = Pair(standard, other, key, shift), "unrelated"
            yield Stimulus(name, "check", pair, expects, host.melody, variant)


def _shift_name(shift: int) -> str:
    return f"t{shift:+}" if shift else "t0"


def _digest(label: str) -> str:
    """Keeps the name of a variant with many changes short enough for a file."""
    return sha256(label.encode()).hexdigest()[:12]
