from math import inf

import numpy as np
import pytest

from experiment.analysis.power import planned_models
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
        (EIGHT + 'moderators = ["age:hieght"]', 'moderator "hieght" is not a column'),
        (EIGHT + "tempo = 40", "Raise `subsets`"),
        (EIGHT + 'exclusion.on = ["failed_checks"]', "there are none"),
        (EIGHT + 'exclusion.on = ["failed_headphones"]', "there is no test"),
        ('pairs = [{ standard = "C4 E4 G4", comparison = "D4 F#4 A4 A4" }]', "pairs: 1 (+2)"),
        (EIGHT + "subsets = 6\nrecruitment.target = 20", "need 24"),
        ('pairs = [{ standard = "C4 D4", comparison = "C4" }]', "will use the parts of a measure"),
        ('steps = 1\npairs = [{ standard = "C4", comparison = "D4" }]', "`steps` does nothing"),
        ('[[pairs]]\nstandard = "C4"\ncomparison = "D4"\n' * 2, "Pair 2 is the same as pair 1"),
    ],
)
def test_warnings(text, warning):
    assert any(warning in given for given in warnings_of(text))


def test_the_papers_click_spelt_out_raises_no_warning():
    assert warnings_of(EIGHT + 'clicks = "Xx Xx Xx Xx"') == []


def test_no_vifs_are_given_for_predictors_that_fit_will_not_use():
    entry = '[[pairs]]\nstandard = "{}"\ncomparison = "{}"\ntransposition = 0\n'
    one_changed = "C4 D4 F4 C4 G4:2", "C4 E4 E4 C4 G4:2", "C4 D4 E4 D4 G4:2"
    most_changed = "C4 B3 A3 D4 G4:2", "C4 G4 A4 B4 G4:2", "E4 F4 G4 C4 C4:2", "D4 D4 C4 F4 A4:2"
    rhythms = "C4:1 D4 E4 C4 G4:1.5", "C4 D4:1 E4 C4 G4:1.5", "C4 D4 E4:2 C4 G4"
    comparisons = *one_changed, *most_changed, *rhythms
    study_file = load("".join(entry.format("C4 D4 E4 C4 G4:2", each) for each in comparisons))
    check = check_study(study_file)
    assert "whole_tune" in " ".join(planned_models(study_file.study))
    assert check.predictors == []
    assert not any("too few" in warning for warning in check.warnings)


def test_groups_screening_and_questionnaires_are_summarised():
    study_file = load(
        EIGHT
        + """
        recruitment.groups.trained = { question = "music_training", min = 6, max = 20, target = 12 }
        recruitment.screen_out = [{ question = "gender", answers = ["male", "other"] }]
        [[questionnaires]]
        name = "q"
        choices = ["No", "Yes"]
        items = [{ item = 1, text = "?", subscales = ["use"], reverse = true }]
        """
    )
    check, rule = check_study(study_file), "music_training is at least 6 and at most 20"
    assert check.groups == [f"trained: {rule} (target 12)"]
    assert check.screening == ["gender is male or other", "no group fits"]
    assert check.questionnaires == ["q: 1 item, 1 reversed; scores: q_use"]
    assert f"trained if {rule}." in study_file.study.recruitment.group_meaning
