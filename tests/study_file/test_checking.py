from math import inf

import numpy as np
import pytest

from experiment.design.plan import Plan
from experiment.study_file.checking import check_study
from experiment.study_file.loading import load_study
from tests.design.studies import EIGHT, ONE, PAPER, load, warnings_of


def standards(*tunes, key="C major"):
    entries = ", ".join(f'{{ notes = "{tune}", key = "{key}" }}' for tune in tunes)
    return f"standards = [{entries}]\n"


def test_trials_and_minutes_of_the_replication():
    check = check_study(load_study("replication"))
    assert (check.stimuli, check.trials, check.blocks, check.training) == (288, 192, 2, 48)
    listening = (192 * (6 + 1) + 48 * 2) / 60
    assert listening + 2 < check.minutes < listening + 8


def test_vifs_are_the_diagonal_of_the_inverse_correlation_matrix():
    study_file = load_study("demo")
    vifs = check_study(study_file).vifs
    rows = [s.row for s in Plan(study_file.study).main if s.pair.shift == 0]
    correlations = np.corrcoef([[row[name] for row in rows] for name in vifs])
    assert list(vifs.values()) == pytest.approx(np.diag(np.linalg.inv(correlations)))


def test_steps_that_are_small_down_and_large_up_confound_distance_with_direction():
    text = EIGHT + "steps = [-1, 3]"
    vifs = check_study(load(text)).vifs
    assert vifs["pitch_distance"] == vifs["pitch_direction"] == inf
    assert vifs["rhythmic_salience"] < 2
    assert "most with pitch_direction (r = 1.00)" in warnings_of(text)[0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (EIGHT + "positions = [3, 5]", "never varies: rhythmic_salience"),
        (ONE + "variants = 3", "3 variants are too few"),
        (standards(PAPER, key="F major"), "Standard 1 fits C major better than F major"),
        (f'standards = ["{PAPER}"]', "estimated for these standards: 1 (C major)"),
        (standards("C4 D4 E4 F4 G4", "C5 D5 E5 F5 G5"), "Standard 2 is standard 1 transposed"),
        (standards(PAPER, PAPER.replace("A4", "B4")), "major1 note4_up1 is major2"),
        (EIGHT + 'clicks = "xXxXxXxX"', "makes note 4 of standard 1 strong"),
        (standards("C4 D4 E4 F4 G4:12"), "lasts 6.0 s, but the bank holds a note for 4 s"),
        (EIGHT + "tempo = 40", "Raise `subsets`"),
        (EIGHT + 'exclusion.on = ["failed_checks"]', "there are none"),
        (EIGHT + 'exclusion.on = ["failed_headphones"]', "there is no test"),
        ('pairs = [{ standard = "C4 E4 G4", comparison = "D4 F#4 A4 A4" }]', "pairs: 1 (+2)"),
        (EIGHT + "subsets = 6\nrecruitment.target = 20", "need 24"),
        ('pairs = [{ standard = "C4 D4", comparison = "C4" }]', "Fit on the parts of a measure"),
        ('steps = 1\npairs = [{ standard = "C4", comparison = "D4" }]', "`steps` does nothing"),
        ('[[pairs]]\nstandard = "C4"\ncomparison = "D4"\n' * 2, "Pair 2 is the same as pair 1"),
    ],
)
def test_warnings(text, warning):
    assert any(warning in given for given in warnings_of(text))


def test_the_papers_click_spelt_out_raises_no_warning():
    assert warnings_of(EIGHT + 'clicks = "Xx Xx Xx Xx"') == []
