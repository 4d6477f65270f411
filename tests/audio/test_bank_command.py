import os
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import numpy as np
import pytest

from experiment.audio.bank import load_bank
from experiment.audio.making.soundfont_bank import make_bank
from experiment.errors import InputError
from tests.audio.measuring import RATE, cents, decibels, lone_note, loudness
from tests.audio.soundfont import soundfont

FLUID_R3 = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
needs_fluidsynth = pytest.mark.skipif(
    not find_library("fluidsynth"), reason="the FluidSynth library is not installed"
)
needs_fluid_r3 = pytest.mark.skipif(not FLUID_R3.exists(), reason="FluidR3 is not installed")


@pytest.fixture
def font(tmp_path):
    path = tmp_path / "flûte douce.sf2"
    path.write_bytes(soundfont())
    return path


def run_after(setup, *arguments):
    """Runs `bank` in a process of its own, so that what the C library prints is seen too."""
    program = f"{setup}; from experiment.cli.main import main; main()"
    command = [sys.executable, "-c", program, "bank", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CI": "1"})


@needs_fluidsynth
def test_a_sharp_soundfont_gives_a_tuned_and_level_bank(font, tmp_path):
    out = tmp_path / "new" / "sine.bank"
    result = run_after("pass", font, "--program", "0", "--seconds", "1", "--out", out)
    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.endswith("37 keys from C2 to C5, each held for up to 1 s.\n")
    assert result.stderr.count("\n") == 1
    bank = load_bank(out.read_bytes())
    notes = {pitch: lone_note(bank, pitch, 0.6) for pitch in range(36, 73)}
    assert max(abs(cents(note[: RATE // 2], pitch)) for pitch, note in notes.items()) < 1
    assert np.ptp([loudness(note) for note in notes.values()]) < 0.1
    assert all(note[0] != 0 for note in notes.values())


@needs_fluidsynth
def test_the_same_soundfont_gives_the_same_file(font):
    first, second = (make_bank(font, 0, seconds=1, keys=[60, 61]) for _ in range(2))
    assert first == second


@needs_fluidsynth
@needs_fluid_r3
def test_the_shipped_bank_is_the_fluid_r3_piano():
    made, shipped = load_bank(make_bank(FLUID_R3, 0, seconds=2, keys=[55, 60, 81])), load_bank()
    for pitch in made.pitches:
        note = lone_note(shipped, pitch)
        assert decibels(lone_note(made, pitch) - note + 1e-9) < decibels(note) - 20
    assert np.abs(made.strong_click - shipped.strong_click).max() < 100


@needs_fluidsynth
@needs_fluid_r3
def test_a_scooping_violin_is_tuned_on_the_body_of_its_notes():
    bank = load_bank(make_bank(FLUID_R3, 40, seconds=1, keys=range(60, 85, 4)))
    for pitch in range(60, 85, 4):
        note = lone_note(bank, pitch, 1)[:RATE]
        power = np.abs(np.fft.rfft(note * np.hanning(RATE))[1:]) ** 2
        semitones = 69 + 12 * np.log2(np.arange(1, len(power) + 1) / 440) - pitch
        assert abs(100 * np.average(semitones, weights=power * (abs(semitones) < 1))) < 8


@needs_fluidsynth
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a SoundFont"),
        (b"PK\3\4 a zipped download", "is not a SoundFont"),
        (soundfont()[:-300], "is cut short"),
        (
            soundfont([(0, 3), (0, 24), (128, 0)]),
            "no program 0 in its bank 0. Choose one of: 3, 24.",
        ),
        (soundfont([(0, 0)]), "--shipped-click"),
        (soundfont(keys=(60, 72)), "--shipped-click"),
    ],
    ids=["empty", "zip", "cut short", "no preset", "no drum kit", "no side stick"],
)
def test_an_unusable_soundfont_gets_one_message(melodylab, font, capfd, content, message):
    font.write_bytes(content)
    result = melodylab("bank", font, "--out", font.with_suffix(".bank"))
    assert result.exit_code == 1
    assert message in result.stderr
    assert font.name in result.stderr
    assert capfd.readouterr() == ("", "")
    assert not font.with_suffix(".bank").exists()


@needs_fluidsynth
def test_a_soundfont_that_fluidsynth_cannot_load_is_called_damaged(font):
    font.write_bytes(soundfont().replace(b"phdr", b"oops"))
    with pytest.raises(InputError, match="may be damaged"):
        make_bank(font, 0)


@needs_fluidsynth
def test_a_soundfont_without_drums_can_borrow_the_click(melodylab, font, tmp_path):
    font.write_bytes(soundfont([(0, 7)], keys=(60, 62)))
    out = tmp_path / "sine.bank"
    melodylab("bank", font, "--program", 7, "--seconds", 1, "--shipped-click", "--out", out)
    bank = load_bank(out.read_bytes())
    assert (bank.program, bank.pitches) == (7, (60, 61, 62))
    assert np.array_equal(bank.strong_click, load_bank().strong_click)


@needs_fluidsynth
def test_a_noise_is_not_taken_for_an_instrument(font):
    font.write_bytes(soundfont(wave=np.random.default_rng(1).normal(0, 5000, 90_000)))
    with pytest.raises(InputError, match="pitched instrument"):
        make_bank(font, 0, seconds=1, keys=range(60, 64))


def test_the_soundfont_is_never_overwritten(melodylab, font):
    assert "is not a note bank" in melodylab("bank", font, "--out", font).stderr
    assert font.read_bytes() == soundfont()


def test_without_fluidsynth_it_says_how_to_install_it(font, tmp_path):
    hide = "import ctypes.util, os; ctypes.util.find_library = lambda name: None"
    hide += "; import soundfile; os.environ.pop('HOMEBREW_PREFIX', None)"
    result = run_after(hide, font, "--out", tmp_path / "sine.bank")
    assert result.returncode == 1
    assert "apt install libfluidsynth3" in result.stderr
    assert "Traceback" not in result.stderr
