"""Scores into samples: notes and clicks from a bank, added at exact sample positions."""

import numpy as np

from experiment.audio.bank import Bank
from experiment.audio.bank_file import RELEASE_SAMPLES
from experiment.audio.files import FULL_SCALE, RATE, Samples
from experiment.audio.score import Score
from experiment.errors import InputError

__all__ = ["MAX_SECONDS", "RATE", "mix"]

MAX_SECONDS = 600


def mix(score: Score, bank: Bank) -> Samples:
    """Mono samples from time 0 to half a second after the last bar, by when all is silent."""
    seconds = max(score.length, score.melody.end) * 60 / score.tempo
    if seconds > MAX_SECONDS:
        raise InputError(
            f"A sound would last {seconds:,.0f} s; the limit is {MAX_SECONDS} s. "
            "Shorten the melody or raise the tempo."
        )

    def samples_in(quarters: float) -> int:
        return round(quarters * 60 * RATE / score.tempo)

    end = round(seconds * RATE)
    track = np.zeros(end + RELEASE_SAMPLES, np.int32)
    for note in score.melody.notes:
        start = min(samples_in(note.onset), end)
        sound = bank.note(note.pitch, min(samples_in(note.duration), end - start))
        track[start : start + len(sound)] += sound
    for click in score.clicks:
        start = samples_in(click.onset)
        sound = bank.strong_click if click.strong else bank.weak_click
        track[start : start + len(sound)] += sound
    if max(track.max(), -track.min()) >= FULL_SCALE:
        raise InputError(
            "So many notes or clicks ring at once that the sound would clip. "
            "Lower the tempo, or lengthen the shortest notes."
        )
    return track.astype(np.int16)
