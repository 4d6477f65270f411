import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import experiment
from experiment.analysis.power import planned_models, power
from experiment.analysis.rating.simulation import ITEM_SD, TRIAL_SD
from experiment.study_file.loading import load_study

STUDY = load_study("replication").study


def chances(name, **options):
    return np.array(power(STUDY, **options).conditions["same_key"][name].power, float)


def test_with_listeners_alike_it_is_about_the_power_of_a_t_test():
    # Eight standards give 7 degrees of freedom.
    # Pitch distance has variance 2/3 over 96 items, and is nearly uncorrelated with the rest.
    error = np.sqrt((ITEM_SD["same_key"] ** 2 + TRIAL_SD**2 / 22) / (96 * 2 / 3))
    textbook = stats.nct.sf(stats.t.ppf(0.975, 7), 7, 0.12 / error)
    ours = chances("pitch_distance", participants=[22], melodies=[8], slope_sd=0).item()
    assert ours == pytest.approx(textbook, abs=0.05)


def test_it_grows_with_participants_and_melodies_and_falls_as_listeners_differ():
    grid = chances("contour_change", participants=[10, 40, 160], melodies=[4, 8, 32])
    assert (np.diff(grid, axis=0) > 0).all()
    assert (np.diff(grid, axis=1) > 0).all()
    unlike = chances("contour_change", participants=[10], melodies=[32], slope_sd=0.3)
    assert unlike.item() < grid[2, 0] - 0.2


def test_an_effect_of_almost_nothing_is_found_at_about_the_error_rate():
    found = chances("rhythmic_salience", effects={"rhythmic_salience": 1e-9})
    assert found.mean() == pytest.approx(0.02, abs=0.008)


def test_the_command(melodylab):
    assert "pitch_direction (+0.17)" in melodylab("power").stdout
    options = "--participants", "6,24", "--melodies", "2", "--json"
    result = json.loads(melodylab("power", "demo", *options).stdout)
    too_few_for_12_subsets, enough = result["conditions"]["same_key"]["pitch_direction"]["power"][0]
    assert too_few_for_12_subsets is None
    assert 0 < enough < 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--participants", "1"], "whole numbers from 2"),
        (["--effect", "pitch_distance=3"], "would move ratings by 6 points"),
        (["--effect", "transposed=20"], "would move ratings by 20 points"),
        (["--effect", "contour=1"], "Did you mean contour_change?"),
        (["--effect", "contour_change=big"], "not a usable number"),
    ],
)
def test_bad_options_are_explained(options, message, melodylab):
    assert message in melodylab("power", *options).stderr


def study_from(text, tmp_path):
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    return load_study(str(tmp_path / "study.toml")).study


def test_a_factor_between_listeners_has_about_the_power_of_a_t_test_on_their_means(tmp_path):
    study = study_from('based_on = "replication"\n[between]\ntempo = [80, 160]', tmp_path)
    found = power(study, participants=[40], melodies=[8], effects={"tempo": 0.25})
    error = np.sqrt((0.35**2 + TRIAL_SD**2 / 192) * 4 / 40)
    textbook = stats.nct.sf(stats.t.ppf(0.975, 38), 38, 0.25 / error)
    tempo = found.conditions["planned"]["tempo"]
    assert tempo.power[0][0] == pytest.approx(textbook, abs=0.04)
    assert tempo.growth["twice_the_listeners"] > tempo.growth["twice_the_standards"] + 0.2
    planned = " ".join(planned_models(study))
    assert "**Planned tests.** `tempo`" in planned
    assert "`music_training:contour_change`" in planned.partition("**Exploratory tests.**")[2]


def test_for_a_slope_more_standards_beat_more_listeners():
    growth = power(STUDY).conditions["same_key"]["contour_change"].growth
    assert growth["as_planned"] < growth["twice_the_listeners"] < growth["twice_the_standards"]


def test_listed_pairs_get_the_predictors_that_fit_gives_them():
    name = str(Path(__file__).parents[2] / "docs/examples/listed-pairs.toml")
    fitted = experiment.fit(experiment.simulate(name)).conditions
    for condition, effects in power(load_study(name).study).conditions.items():
        if condition in fitted:
            assert set(effects) <= set(fitted[condition].full_model.predictors)
            assert effects
