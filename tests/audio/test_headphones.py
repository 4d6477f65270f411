import random
from collections import Counter
from hashlib import sha256

import numpy as np
import pytest
from scipy.signal import hilbert, welch

from experiment.audio.bank import load_bank
from experiment.audio.files import encode, samples_hash
from experiment.audio.headphones import SOUNDS, TESTS, installed_test
from experiment.audio.mixer import mix
from tests.audio.measuring import RATE, decibels, loudness, paper_score

ANTIPHASE, HUGGINS = TESTS["antiphase"], TESTS["huggins"]


def intervals(name):
    samples, step = SOUNDS[name].render().astype(float), round(RATE * (1 + SOUNDS[name].gap))
    return [samples[start : start + RATE] for start in (0, step, 2 * step)]


def test_the_pass_marks_are_the_papers():
    assert (ANTIPHASE.needed, ANTIPHASE.trials, ANTIPHASE.attempts) == (5, 6, 1)
    assert (HUGGINS.needed, HUGGINS.trials, HUGGINS.attempts) == (6, 6, 2)


@pytest.mark.parametrize(("test", "count", "gap"), [(ANTIPHASE, 6, 0.5), (HUGGINS, 18, 1)])
def test_sounds_are_distinct_with_balanced_answers_and_the_authors_gaps(test, count, gap):
    sounds = [SOUNDS[name].render() for name in test.pool]
    assert len({samples_hash(sound) for sound in sounds}) == count
    assert Counter(SOUNDS[name].answer for name in test.pool) == dict.fromkeys([1, 2, 3], count / 3)
    for sound in sounds:
        assert (sound.shape, sound.dtype) == (((3 + 2 * gap) * RATE, 2), np.int16)
        for start in (1, 2 + gap):
            assert not sound[int(start * RATE) - 5 : int((start + gap) * RATE) + 5].any()
    assert len(encode(sounds[0], "flac")) < 200_000


def test_huggins_draws_without_replacement_and_has_an_example_of_its_own():
    assert SOUNDS[HUGGINS.example].answer == 2
    for seed in range(200):
        drawn = HUGGINS.draw(random.Random(seed))
        assert len(set(drawn) - {HUGGINS.example}) == 6


@pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)
def test_one_answer_throughout_never_passes(test):
    for seed in range(2000):
        answers = Counter(SOUNDS[name].answer for name in test.draw(random.Random(seed)))
        assert max(answers.values()) < test.needed


@pytest.mark.parametrize(
    ("name", "count", "digest"),
    [("antiphase", 6, "3a9064c6bf0ae59d"), ("huggins", 12, "1aa44c388722da95")],
)
def test_a_study_stored_in_format_1_keeps_its_sounds(name, count, digest):
    stored = [f"headphones/{name}/{index}" for index in range(count)]
    assert list(installed_test(name, stored).sound_names) == stored
    hashes = "".join(samples_hash(SOUNDS[sound].render()) for sound in stored)
    assert sha256(hashes.encode()).hexdigest().startswith(digest)
    assert installed_test(name, TESTS[name].sound_names) == TESTS[name]


@pytest.mark.parametrize("test", TESTS.values(), ids=TESTS)
def test_the_level_suits_a_volume_set_for_the_piano(test):
    melody = mix(paper_score([67, 65, 67, 69, 65, 64, 62, 60], []), load_bank())[: 2 * RATE]
    loudest = max(loudness(interval[:, 0]) for interval in intervals(test.pool[0]))
    assert -7 < loudest - loudness(melody) < 0


@pytest.mark.parametrize("name", ANTIPHASE.pool)
def test_headphones_find_the_soft_tone_and_a_loudspeaker_does_not(name):
    tones, answer = intervals(name), SOUNDS[name].answer - 1
    for ear in (0, 1):
        levels = np.array([decibels(tone[:, ear]) for tone in tones])
        assert levels - levels.max() == pytest.approx(-6 * (np.arange(3) == answer), abs=0.01)
    cancels = [not tone.sum(axis=1).any() for tone in tones]
    assert sum(cancels) == 1
    assert not cancels[answer]


def test_the_tones_are_200_hertz_with_100_ms_ramps():
    for tone in intervals(ANTIPHASE.pool[0]):
        assert np.abs(np.fft.rfft(tone[:, 1])).argmax() == 200
        envelope = np.abs(hilbert(tone[:, 1]))
        at_ms = envelope[[48 * ms for ms in (25, 50, 100, 900, 950)]] / envelope[RATE // 2]
        assert at_ms == pytest.approx([0.146, 0.5, 1, 1, 0.5], abs=0.005)


@pytest.mark.parametrize("name", HUGGINS.sound_names)
def test_only_the_target_noise_has_its_band_inverted_in_one_ear(name):
    for place, noise in enumerate(intervals(name), start=1):
        left, right = noise.T
        if place != SOUNDS[name].answer:
            assert np.array_equal(left, right)
            continue
        cross = np.fft.rfft(left) * np.fft.rfft(right).conj()

        def correlation(low, high, cross=cross):
            return cross[low:high].real.sum() / np.abs(cross[low:high]).sum()

        assert correlation(566, 635) < -0.95
        assert max(correlation(564, 574), correlation(627, 637)) < -0.5
        assert min(correlation(550, 563), correlation(638, 650)) > 0.5
        assert min(correlation(20, 540), correlation(660, 24_000)) > 0.99


@pytest.mark.parametrize("ear", [0, 1])
def test_one_ear_alone_hears_only_white_noise(ear):
    sounds = [intervals(name) for name in HUGGINS.pool]
    assert np.ptp([decibels(noise[:, ear]) for sound in sounds for noise in sound]) < 0.2
    targets = [intervals(name)[SOUNDS[name].answer - 1][:, ear] for name in HUGGINS.pool]
    spectrum = 10 * np.log10(welch(np.array(targets), RATE, nperseg=960)[1].mean(axis=0)[2:-1])
    assert np.abs(spectrum - spectrum.mean()).max() < 0.7
