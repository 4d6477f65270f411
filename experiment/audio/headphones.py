"""Two tests of whether a listener wears headphones. Each sound has three intervals, one the answer.

Antiphase: Woods, Siegel, Traer and McDermott (2017), doi:10.3758/s13414-017-1361-2.
Huggins pitch: Milne et al. (2021), doi:10.3758/s13428-020-01514-0, with the procedure of the
authors' own ChaitLabUCL/HeadphoneCheck_Test.
"""

import random
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations

import numpy as np

from experiment.audio.files import RATE, Samples, Signal

TONE_HERTZ = 200
TONE_AMPLITUDE = 2600  # about as loud as the melodies
SOFT, PLAIN, ANTIPHASE = (10 ** (-6 / 20),) * 2, (1, 1), (1, -1)  # left and right gains

HUGGINS_BAND = slice(564, 637)  # 600 Hz ± 6%; the bins of a 1 s spectrum are whole hertz
NOISE_RMS = 730  # 4 dB under the melodies, as broadband noise seems louder than it measures
NOISE_STEP = 16  # FLAC drops unused low bits; rounding to this adds white noise 44 dB down


@dataclass(frozen=True)
class HeadphoneSound:
    """Three intervals of 1 s, `gap` seconds apart. `answer` is the right one: 1, 2 or 3."""

    name: str
    answer: int
    gap: float
    intervals: Callable[[], list[Samples]]

    @property
    def seconds(self) -> float:
        """The length of the whole sound."""
        return 3 + 2 * self.gap

    def render(self) -> Samples:
        """The sound in stereo, with shape (n, 2)."""
        first, second, third = self.intervals()
        gap = np.zeros((round(RATE * self.gap), 2), np.int16)
        return np.concatenate([first, gap, second, gap, third])


@dataclass(frozen=True)
class HeadphoneTest:
    """A listener passes with `needed` right answers in `trials`, in any of `attempts` attempts."""

    name: str
    trials: int
    needed: int
    attempts: int
    pool: tuple[str, ...]  # the names of the sounds that trials are drawn from
    with_replacement: bool
    example: str | None = None  # a sound that can be played at will, with its answer given

    @property
    def sound_names(self) -> tuple[str, ...]:
        """Every sound that a study with this test must store."""
        return (*self.pool, self.example) if self.example else self.pool

    def draw(self, rng: random.Random) -> list[str]:
        """The sounds of one attempt. Giving one answer throughout never passes."""
        pick = rng.choices if self.with_replacement else rng.sample
        while True:
            names = pick(self.pool, k=self.trials)
            if max(Counter(SOUNDS[name].answer for name in names).values()) < self.needed:
                return names


def _tones(gains: tuple[tuple[float, ...], ...]) -> list[Samples]:
    """Which tone is softest? From loudspeakers the antiphase one cancels, and seems so."""
    tone = TONE_AMPLITUDE * np.sin(2 * np.pi * TONE_HERTZ * np.arange(RATE) / RATE)
    tone *= _ramps(0.1)
    return [np.rint(np.outer(tone, ears)).astype(np.int16) for ears in gains]


def _noises(seed: int, answer: int) -> list[Samples]:
    """Which noise hides a tone? Each ear alone gets plain white noise."""
    # RandomState, unlike Generator, promises the same numbers in every numpy release.
    noises = np.random.RandomState(seed).standard_normal((3, RATE))
    envelope = _ramps(0.02) * NOISE_RMS / NOISE_STEP
    intervals = []
    for place, noise in enumerate(noises, start=1):
        right = _with_band_inverted(noise) if place == answer else noise
        ears = np.column_stack([noise * envelope, right * envelope])
        intervals.append((NOISE_STEP * np.rint(ears)).astype(np.int16))
    return intervals


def _with_band_inverted(noise: Signal) -> Signal:
    spectrum = np.fft.rfft(noise)
    spectrum[HUGGINS_BAND] *= -1
    return np.fft.irfft(spectrum)


def _ramps(seconds: float) -> Signal:
    """An envelope of 1 s that rises and falls in half a Hann window."""
    from_edge = np.minimum(np.arange(RATE), np.arange(RATE)[::-1]) / (seconds * RATE)
    envelope: Signal = np.sin(np.pi / 2 * np.minimum(from_edge, 1)) ** 2
    return envelope


def _huggins_sound(seed: int, gap: float) -> HeadphoneSound:
    answer = seed % 3 + 1
    return HeadphoneSound(f"headphones/huggins/{seed}", answer, gap, partial(_noises, seed, answer))


def _names(sounds: list[HeadphoneSound]) -> tuple[str, ...]:
    return tuple(sound.name for sound in sounds)


_ANTIPHASE_POOL = [
    HeadphoneSound(f"headphones/antiphase/{i}", gains.index(SOFT) + 1, 0.5, partial(_tones, gains))
    for i, gains in enumerate(permutations([SOFT, PLAIN, ANTIPHASE]))
]
_FORMAT_1_HUGGINS_POOL = [_huggins_sound(seed, gap=0.5) for seed in range(12)]
_HUGGINS_POOL = [_huggins_sound(seed, gap=1) for seed in range(12, 30)]
_HUGGINS_EXAMPLE = _huggins_sound(31, gap=1)  # its answer is 2, as in the authors' example

SOUNDS = {
    sound.name: sound
    for sound in (*_ANTIPHASE_POOL, *_FORMAT_1_HUGGINS_POOL, *_HUGGINS_POOL, _HUGGINS_EXAMPLE)
}
TESTS = {
    "antiphase": HeadphoneTest(
        "antiphase",
        trials=6,
        needed=5,
        attempts=1,
        pool=_names(_ANTIPHASE_POOL),
        with_replacement=True,
    ),
    "huggins": HeadphoneTest(
        "huggins",
        trials=6,
        needed=6,
        attempts=2,
        pool=_names(_HUGGINS_POOL),
        with_replacement=False,
        example=_HUGGINS_EXAMPLE.name,
    ),
}
_FORMAT_1_HUGGINS = replace(
    TESTS["huggins"], pool=_names(_FORMAT_1_HUGGINS_POOL), with_replacement=True, example=None
)


def installed_test(name: str, stored_sounds: Container[str]) -> HeadphoneTest:
    """The test as a stored study has it, given the names of that study's sounds.

    A study stored in format 1 keeps its Huggins test, so that all its listeners take the same one.
    """
    tests = (*TESTS.values(), _FORMAT_1_HUGGINS)
    return next(test for test in tests if test.name == name and test.pool[0] in stored_sounds)
