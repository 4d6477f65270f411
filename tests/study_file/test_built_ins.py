from collections import Counter
from hashlib import sha256
from itertools import combinations

import pytest

from experiment.design.participation.recruitment import Recruitment
from experiment.design.plan import Plan
from experiment.design.sounds import make_sounds
from experiment.measures.predictors import PAPER_PREDICTORS
from experiment.study_file.built_in import BUILT_IN, FOLDER
from experiment.study_file.checking import check_study
from experiment.study_file.loading import load_study
from tests.design.studies import PAPER, cell_of, score_of

PLAN = Plan(load_study("replication").study)


def heard(plan, cell, seed=1):
    return [(trial, plan.stimuli[trial.stimulus]) for trial in plan.schedule(cell, seed).trials]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_passes_as_a_users_file_and_holds_no_secret(name):
    as_file = load_study(str(FOLDER / f"{name}.toml"))
    assert as_file == load_study(name)
    assert as_file.study.recruitment == Recruitment()
    assert [w for w in check_study(as_file).warnings if "consent" not in w] == []


@pytest.mark.parametrize("name", ["replication", "evaluation"])
def test_standards_fit_their_keys_and_keep_the_predictors_apart(name):
    check = check_study(load_study(name))
    assert all(fit.fits and fit.ends_on_tonic for fit in check.key_fits)
    assert list(check.vifs) == list(PAPER_PREDICTORS)
    assert max(check.vifs.values()) < 1.5
    ranges = [entry.highest - entry.lowest for entry in check.predictors]
    assert ranges == [2, 2, 4 if name == "replication" else 3, 1, 1]


def test_the_ten_standards_differ_in_at_least_four_notes():
    standards = load_study("replication").study.standards + load_study("evaluation").study.standards
    tunes = [standard.notes.replace("b", "").split() for standard in standards]
    assert [len(tune) for tune in tunes] == [8] * 10
    assert all(sum(map(str.__ne__, one, other)) >= 4 for one, other in combinations(tunes, 2))


def test_the_replication_has_288_stimuli():
    rows = [stimulus.row for stimulus in PLAN.stimuli.values()]
    assert len({(row["standard"], row["comparison"]) for row in rows}) == len(rows) == 288
    assert Counter(row["transposition"] for row in rows) == {0: 96, 4: 96, -3: 96}
    assert Counter((row["key"], row["melody"]) for row in rows) == {
        (key, melody): 36 for key in ("C major", "C minor") for melody in (1, 2, 3, 4)
    }


@pytest.mark.parametrize(
    ("name", "comparison", "codes", "changed"),
    [
        ("major1_note4_down1_t0", "G4 F4 G4 G4 F4 E4 D4 C4", [1, -1, 1, 0, 0], 3),
        ("major1_note5_down3_t0", "G4 F4 G4 A4 C4 E4 D4 C4", [3, -1, 2, 1, 1], 4),
        ("major1_note5_down3_t+4", "B4 A4 B4 C#5 E4 G#4 F#4 E4", [3, -1, 2, 1, 1], 4),
        ("major1_note5_down3_t-3", "E4 D4 E4 F#4 A3 C#4 B3 A3", [3, -1, 2, 1, 1], 4),
    ],
)
def test_table_1_of_the_paper(name, comparison, codes, changed):
    row = PLAN.stimuli[name].row
    assert (row["standard"], row["comparison"]) == (PAPER, comparison)
    assert [row[predictor] for predictor in PAPER_PREDICTORS] == codes
    assert PLAN.stimuli[name].melodies[1].marked == (changed,)


def test_a_stimulus_is_three_bars_over_24_clicks():
    score = score_of(PLAN, "major1_note4_down1_t0")
    assert score.seconds == 6
    onsets = [note.onset * 2 for note in score.melody.notes]
    assert onsets == [*range(8), *range(16, 24)]
    assert [(c.onset * 2, c.strong) for c in score.clicks] == [(n, n % 2 == 0) for n in range(24)]
    assert score_of(PLAN, "volume").seconds == score_of(PLAN, "training_minor4").seconds == 2


@pytest.mark.parametrize(("number", "up"), [(1, {1, 4}), (2, {2, 3}), (3, {1, 2}), (4, {3, 4})])
def test_the_papers_four_sets(number, up):
    rows = [stimulus.row for _, stimulus in heard(PLAN, cell_of(number, 1, 1))]
    assert Counter((row["mode"], row["melody"], row["transposition"]) for row in rows) == {
        (mode, melody, shift): 12
        for mode in ("major", "minor")
        for melody in (1, 2, 3, 4)
        for shift in (0, 4 if melody in up else -3)
    }


def test_sets_are_crossed_with_the_order_of_a_major_and_a_minor_block():
    assert len(PLAN.assignments) == 8
    for cell in PLAN.assignments:
        modes = ["major", "minor"][:: 1 if cell["block_order"] == 1 else -1]
        trials = heard(PLAN, cell)
        assert [(t.block, t.type, s.pair.home_key.mode) for t, s in trials] == (
            [(1, "main", modes[0])] * 96 + [(2, "main", modes[1])] * 96
        )
        assert len({s.pair.shift for _, s in trials[:24]}) > 1


def test_the_blocked_replication_has_a_same_key_and_a_transposed_block():
    plan = Plan(load_study("replication-blocked").study)
    assert make_sounds(plan) == make_sounds(PLAN)
    for order, first in (1, False), (2, True):
        trials = heard(plan, cell_of(1, order, 1))
        assert [s.pair.shift != 0 for _, s in trials] == [first] * 96 + [not first] * 96
        assert len({s.pair.home_key for _, s in trials[:24]}) == 2


def test_the_demo_shows_every_step_in_about_two_minutes():
    plan = Plan(load_study("demo").study)
    assert plan.minutes < 2.6
    assert plan.study.questionnaire
    assert len(plan.study.headphones.tests) == 1
    for cell in plan.assignments:
        trials = heard(plan, cell)
        assert {t.type for t, _ in trials} == {"practice", "main", "check", "repeat"}
        assert {t.block for t, _ in trials} == {0, 1, 2}
        assert {s.pair.shift == 0 for t, s in trials if t.type == "main"} == {True, False}


def test_a_release_never_changes_what_a_stored_study_and_seed_mean():
    """A pin on today's output. If it fails, studies that users have stored would change."""
    schedule = PLAN.schedule(cell_of(2, 2, 1), seed=7)
    names = [*schedule.training, *(trial.stimulus for trial in schedule.trials)]
    assert sha256(" ".join(names).encode()).hexdigest()[:16] == "01b464333fb9ec56"
    assert PLAN.study.fingerprint()[:16] == "fefaea96a10c11cf"
