"""A SoundFont into a note bank: each key rendered, trimmed, tuned and levelled."""

import hashlib
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from experiment.audio.bank import load_bank
from experiment.audio.bank_file import CLICK_SAMPLES, RELEASE, RELEASE_SAMPLES, Manifest, write_bank
from experiment.audio.files import FULL_SCALE, RATE, Samples, Signal
from experiment.audio.making.levelling import level_click, level_notes
from experiment.audio.making.synth import DRUM_KIT, Preset, SoundFont, fluidsynth_version
from experiment.audio.making.tuning import cents_off
from experiment.audio.score import CLICK_KEY, STRONG_VELOCITY
from experiment.errors import InputError

PIANO_KEYS = range(21, 109)
VELOCITY = 80

_SILENCE = 1e-5  # of FluidSynth's full scale
_ONSET = 0.003  # a sound starts where it first reaches this share of its peak: -50 dB
_LONGEST_LEAD = RATE // 10
_TUNING_TRIES = 4
_IN_TUNE = 0.55  # cents; FluidSynth tunes in whole ones
_WORST_TUNING = 2.0
_PITCHED_SHARE = 0.75  # of the keys in its range; a noise can be tuned on some by chance


class NoClick(InputError):
    """A SoundFont lacks the drum that makes the click."""


def make_bank(
    soundfont: Path,
    program: int,
    *,
    seconds: int = 4,
    keys: Collection[int] = PIANO_KEYS,
    shipped_click: bool = False,
    on_key: Callable[[], object] = lambda: None,
) -> bytes:
    """A bank file. Keys that are silent, or cannot be tuned or levelled, are left out of it."""
    font, preset = SoundFont(soundfont), Preset(0, program)
    if preset not in font.presets:
        programs = ", ".join(str(p.program) for p in sorted(font.presets) if p.bank == 0)
        raise InputError(
            f"{soundfont} has no program {program} in its bank 0. "
            + (f"Choose one of: {programs}." if programs else "Use another SoundFont.")
        )
    click = load_bank().strong_click.astype(np.int16) if shipped_click else _click(font)
    rendered = {}
    for key in keys:
        note = _tuned_note(font, preset, key, seconds * RATE + RELEASE_SAMPLES)
        if note is not None:
            rendered[key] = note
        on_key()
    levelled, gains = level_notes(rendered) if rendered else ({}, {})
    headroom = FULL_SCALE - int(np.abs(click).max())
    notes = {
        key: _samples(note)
        for key, note in levelled.items()
        if np.abs(note).max() * gains[key].max() < headroom
    }
    if not notes or len(notes) < _PITCHED_SHARE * sum(min(notes) <= k <= max(notes) for k in keys):
        raise InputError(
            f"Program {program} of {soundfont} has too few keys that sound at their own pitch. "
            "Choose a pitched instrument."
        )
    manifest = Manifest(
        program=program,
        seconds=seconds,
        about=_about(soundfont),
        gains={key: [float(f"{gain:.4g}") for gain in gains[key]] for key in notes},
    )
    return write_bank(manifest, notes, click)


def _tuned_note(font: SoundFont, preset: Preset, key: int, samples: int) -> Signal | None:
    cents, best, least = 0.0, None, _WORST_TUNING
    for _ in range(_TUNING_TRIES):
        played = font.play(
            preset, key, velocity=VELOCITY, samples=samples + _LONGEST_LEAD, cents=cents
        )
        note = _from_onset(played, samples)
        if note is None or (error := cents_off(note, key)) is None:
            break
        if abs(error) < least:
            best, least = note, abs(error)
        if least < _IN_TUNE:
            break
        cents -= error
    return best


def _click(font: SoundFont) -> Samples:
    click = None
    if DRUM_KIT in font.presets:
        samples = CLICK_SAMPLES + _LONGEST_LEAD
        played = font.play(DRUM_KIT, CLICK_KEY, velocity=STRONG_VELOCITY, samples=samples)
        click = _from_onset(played, CLICK_SAMPLES)
    if click is None:
        raise NoClick(
            f"{font.path} has no drum kit with a side stick (bank 128, key {CLICK_KEY}) for the "
            "click."
        )
    fade = RELEASE[3::4]  # four times as fast as a note's release
    click[-len(fade) :] *= fade
    click = level_click(click)
    return _samples(click * min(1, FULL_SCALE / 2 / np.abs(click).max()))


def _from_onset(played: Signal, samples: int) -> Signal | None:
    """Drops the silence that FluidSynth and the recording put first; None if that is all."""
    size = np.abs(played)
    if size[:_LONGEST_LEAD].max() < _SILENCE:
        return None
    onset = np.argmax(size >= _ONSET * size[:_LONGEST_LEAD].max())
    return played[onset : onset + samples]


def _samples(signal: Signal) -> Samples:
    return np.rint(signal).astype(np.int16)


def _about(soundfont: Path) -> dict[str, str]:
    with soundfont.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {
        "soundfont": soundfont.name,
        "soundfont_sha256": digest,
        "fluidsynth": fluidsynth_version(),
    }
