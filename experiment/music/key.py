"""Keys: their scales, their spelling, and how well a melody fits each."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import sqrt
from operator import mul
from typing import TYPE_CHECKING, Literal, Self

from experiment.errors import InputError
from experiment.music.spelling import PATTERN, Spelling

if TYPE_CHECKING:
    from experiment.music.melody import Melody

Quality = Literal["major", "minor"]
Mode = Quality | Literal["dorian", "phrygian", "lydian", "mixolydian", "locrian"]

HARMONIC_MINOR = (0, 2, 3, 5, 7, 8, 11)

# The sharps in each mode's signature when its tonic is C. Flats count as negative sharps.
MODES: dict[Mode, int] = {
    "major": 0,
    "minor": -3,
    "dorian": -2,
    "phrygian": -4,
    "lydian": 1,
    "mixolydian": -1,
    "locrian": -5,
}
_MODE_SCALES = {
    mode: tuple(sorted(7 * fifths % 12 for fifths in range(sharps - 1, sharps + 6)))
    for mode, sharps in MODES.items()
}
SCALES = (*_MODE_SCALES.values(), HARMONIC_MINOR)
# Modes are named in full or by their first three letters, as in ABC, kern and "C maj".
MODE_NAMES: dict[str, Mode] = {mode: mode for mode in MODES}
MODE_NAMES |= {"ionian": "major", "aeolian": "minor"}
MODE_NAMES |= {name[:3]: mode for name, mode in MODE_NAMES.items()}

# Krumhansl and Kessler (1982): how well each semitone above the tonic fits the key.
PROFILES: dict[Quality, tuple[float, ...]] = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
# Most tunes end on the tonic, so that key wins unless another correlates better by this much.
FINAL_NOTE_BONUS = 0.25

_LETTERS_ABOVE_TONIC = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)
_C_FLAT = Spelling.parse("Cb").fifths
KEY_PATTERN = (  # match it ignoring case
    rf"({PATTERN})(?:[ -]?(flat|sharp))?[\s_-]*"
    rf"(?:(harmonic|natural)\s+(?=min))?({'|'.join(MODE_NAMES)})"
)
_KEY = re.compile(KEY_PATTERN, re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Key:
    """A tonic and a mode. `estimated` is true if nobody stated it, and plays no part in `==`."""

    spelling: Spelling
    mode: Mode
    harmonic: bool = False
    estimated: bool = field(default=False, compare=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a key such as "C major", "f# minor", "Bb harmonic minor" or "D dorian"."""
        match = _KEY.fullmatch(" ".join(text.split()))
        if not match:
            raise InputError(
                f'"{text[:40]}" is not a key. Write it like "C major", "F# minor", '
                '"Bb harmonic minor" or "D dorian".'
            )
        tonic, word, scale, mode = (group.lower() for group in match.groups(""))
        spelling = Spelling.parse(tonic + {"flat": "b", "sharp": "#", "": ""}[word])
        return cls(spelling, MODE_NAMES[mode], scale == "harmonic")

    @classmethod
    def on(cls, tonic: int, mode: Mode) -> Self:
        """The key on a pitch, with its usual name: F# major and Eb minor, not Gb and D#."""
        most_flats = 6 if mode == "minor" else 5
        return cls.with_signature((7 * tonic + MODES[mode] + most_flats) % 12 - most_flats, mode)

    @classmethod
    def with_signature(cls, sharps: int, mode: Mode) -> Self:
        """The key of this mode that has so many sharps. Flats count as negative sharps."""
        return cls(Spelling.from_fifths(sharps - MODES[mode]), mode)

    @property
    def tonic(self) -> int:
        """The tonic's pitch class: C is 0."""
        return self.spelling.semitones % 12

    @property
    def sharps(self) -> int:
        """The sharps in its signature. Flats count as negative sharps."""
        return self.spelling.fifths + MODES[self.mode]

    @property
    def scale(self) -> tuple[int, ...]:
        """The semitones from the tonic to each of its seven degrees."""
        return HARMONIC_MINOR if self.harmonic and self.mode == "minor" else _MODE_SCALES[self.mode]

    @property
    def quality(self) -> Quality:
        """Whether its third is major or minor: dorian is minor, and mixolydian major."""
        return "major" if self.scale[2] == 4 else "minor"

    def step_of(self, pitch: int) -> int | None:
        """A count of scale steps that is a multiple of 7 on each tonic; None outside the scale."""
        octave, semitones = divmod(pitch - self.tonic, 12)
        return 7 * octave + self.scale.index(semitones) if semitones in self.scale else None

    def pitch_at(self, step: int) -> int:
        """The inverse of `step_of`."""
        octave, degree = divmod(step, 7)
        return self.tonic + 12 * octave + self.scale[degree]

    def transposed(self, semitones: int) -> Self:
        """The same mode on another tonic, with its usual name."""
        if semitones % 12 == 0:
            return self
        return replace(self, spelling=self.on(self.tonic + semitones, self.mode).spelling)

    def spell(self, pitch: int) -> Spelling:
        """How a pitch is usually written in this key."""
        step = self.step_of(pitch)
        degree = _LETTERS_ABOVE_TONIC[(pitch - self.tonic) % 12] if step is None else step
        spelling = Spelling.on_letter(self.spelling.letter + degree, pitch)
        awkward = step is None and spelling.fifths <= _C_FLAT  # outside the scale, B is plainer
        if self != C_MAJOR and (awkward or not spelling.can_write(pitch)):
            return C_MAJOR.spell(pitch)
        return spelling

    def __str__(self) -> str:
        return f"{self.spelling} {'harmonic ' if self.harmonic else ''}{self.mode}"


C_MAJOR = Key.on(0, "major")
KEYS = tuple(Key.on(tonic, mode) for mode in PROFILES for tonic in range(12))
NAMED_KEYS = tuple(
    key
    for mode in MODES
    for key in sorted(
        (Key.with_signature(sharps, mode) for sharps in range(-7, 8)), key=lambda key: key.spelling
    )
)


def _standardised(values: list[float] | tuple[float, ...]) -> list[float]:
    mean = sum(values) / len(values)
    norm = sqrt(sum((value - mean) ** 2 for value in values)) or 1.0
    return [(value - mean) / norm for value in values]


_KEY_PROFILES = [
    _standardised([PROFILES[key.quality][(pitch - key.tonic) % 12] for pitch in range(12)])
    for key in KEYS
]
_TONICS = [key.tonic for key in KEYS]


def _pitch_class_lengths(melody: "Melody") -> list[float]:
    lengths = [0.0] * 12
    for note in melody.notes:
        lengths[note.pitch % 12] += note.duration
    return lengths


def _fits(lengths: list[float]) -> list[float]:
    heard = _standardised(lengths)
    return [sum(map(mul, profile, heard)) for profile in _KEY_PROFILES]


def key_fits(melody: "Melody") -> dict[Key, float]:
    """The correlation of the time spent on each pitch class with each of the 24 key profiles."""
    return dict(zip(KEYS, _fits(_pitch_class_lengths(melody)), strict=True))


@lru_cache(maxsize=1024)
def estimate_key(melody: "Melody") -> Key:
    """The best-fitting major or minor key, favouring those whose tonic is the last note."""
    return replace(best_key(_pitch_class_lengths(melody), melody.notes[-1].pitch), estimated=True)


def estimate_mode(melody: "Melody", sharps: int) -> Key:
    """The major or the minor key with this signature, whichever fits better."""
    fits, last = key_fits(melody), melody.notes[-1].pitch % 12

    def score(key: Key) -> float:
        return fits[Key.on(key.tonic, key.mode)] + FINAL_NOTE_BONUS * (key.tonic == last)

    best = max((Key.with_signature(sharps, mode) for mode in PROFILES), key=score)
    return replace(best, estimated=True)


def best_key(lengths: list[float], last_pitch: int) -> Key:
    """The key for the time spent on each pitch class, from C upwards."""
    # Counting from the last note makes a tie fall the same way in every transposition.
    last = last_pitch % 12
    fits = _fits(lengths[last:] + lengths[:last])
    scores = [fit + FINAL_NOTE_BONUS * (t == 0) for fit, t in zip(fits, _TONICS, strict=True)]
    mode, tonic = divmod(scores.index(max(scores)), 12)
    return KEYS[12 * mode + (tonic + last) % 12]
