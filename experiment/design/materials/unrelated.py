"""A melody that an attentive listener cannot take for the standard."""

from random import Random

from experiment.design.sampling import pick
from experiment.music.melody import Melody

LEAP = 3  # semitones


def unrelated_to(standard: Melody) -> Melody:
    """The standard's rhythm, key and register, with every note a leap away from the standard's.

    Where there is room, it also moves by leap and against the standard's direction.
    """
    old, key, rng = standard.pitches, standard.home_key, Random(0)
    low, high = min(old), max(old)
    margin = max(0, 14 - (high - low) + 1) // 2
    scale = [p for p in range(low - margin, high + margin + 1) if key.step_of(p) is not None]
    new: list[int] = []
    for index, pitch in enumerate(old):
        options = [p for p in scale if abs(p - pitch) >= LEAP]
        if new:
            options = [p for p in options if abs(p - new[-1]) >= LEAP] or options
            options = [
                p for p in options if (p - new[-1]) * (pitch - old[index - 1]) < 0
            ] or options
        new.append(pick(options, rng))
    return standard.with_pitches(new)
