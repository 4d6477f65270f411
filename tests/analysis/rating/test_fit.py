"""`fit` as its user meets it, on complete studies and on scraps."""

import json
import subprocess
import sys
from statistics import fmean

import pytest

import experiment
from experiment.music.formats.midi.writing import write_midi
from experiment.music.formats.note_names import parse_melody
from tests.analysis import sample_tables as tables

PAPER_PAIR = "G4 F4 G4 A4 F4 E4 D4 C4", "G4 F4 G4 A4 C4 E4 D4 C4"


def all_notes(result):
    own = [
        note for each in result.values() if isinstance(each, dict) for note in each.get("notes", [])
    ]
    return " ".join(result["notes"] + own)


def test_each_equation_is_printed_beside_the_published_one(melodylab):
    printed = melodylab("fit", tables.DATA / "simulated.csv").stdout
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    place = lines.index("Fitted 2.829 - 0.278 contour_change")
    assert lines[place + 1] == "Published 2.850 - 0.057 tonal_stability - 0.270 contour_change"
    assert "Fit R² = .298, F(3, 92) = 12.99, p < .001" in lines
    assert "These p values and intervals are not corrected for selection" in printed
    assert "The prediction intervals are our reconstruction" in " ".join(lines)
    assert lines.index("Findings") < lines.index("Full model") < lines.index("Stepwise equations")


def test_the_model_file_is_a_measure(melodylab, tmp_path):
    melodylab("fit", tables.DATA / "simulated.csv", "--model", model := tmp_path / "m.json")
    result = melodylab("compare", *PAPER_PAIR, "--key", "C major", "--measure", model, "--json")
    by_r = 3.5063878584 - 0.16459000523 - 0.18341284694 - 3 * 0.10402965945
    assert json.loads(result.stdout)[str(model)]["similarity"] == pytest.approx(by_r)


def test_the_python_api_fits_a_measure_and_evaluates_it():
    ratings = experiment.read_ratings(tables.DATA / "simulated.csv")
    result = experiment.fit(ratings, rule=experiment.Rule(enter=0.05, remove=0.10))
    by_r = json.loads((tables.DATA / "simulated.expected.json").read_text())["same_key"]
    assert result.to_dict()["same_key"]["coefficients"] == pytest.approx(by_r["coefficients"])
    own = experiment.evaluate(ratings, [result.model()]).to_dict()["same_key"]["model"]
    assert own["r"] ** 2 == pytest.approx(by_r["r_squared"])


def test_the_thresholds_can_be_set(melodylab):
    def chosen(*options):
        result = melodylab("fit", tables.DATA / "simulated.csv", "--json", *options)
        return json.loads(result.stdout)["same_key"]["predictors"]

    assert chosen("--enter", 0.01) == ["pitch_direction", "contour_change"]
    assert len(chosen("--enter", 1)) == 5
    assert chosen("--predictors", "Pitch-Distance, rhythmic_salience") == ["pitch_distance"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--predictors", "pitch_distanse"], "Did you mean pitch_distance?"),
        (["--enter", 0.2, "--remove", 0.1], "0 < enter <= remove"),
        (["--scale", 5, 1], "its lowest rating, then its highest"),
        (["--only", "source"], "like this: --only source=participant"),
        (["--only", "participant=P9"], 'No row has "P9"'),
        (["--model", "ratings.csv"], "would overwrite"),
        (["--report", "other.csv"], "is named like data"),
    ],
)
def test_bad_options_are_explained(options, message, melodylab, rows, table, monkeypatch):
    monkeypatch.chdir(table(rows).parent)
    result = melodylab("fit", "ratings.csv", *options)
    assert result.exit_code == 1
    assert message in result.stderr


def test_one_participant(rows, table):
    result = tables.fitted(table(rows[:48]))
    scope = result["same_key"]["full_model"]["bootstrap"]["generalises_over"]
    assert scope == {"listeners": False, "standards": False}
    assert (result["same_key"]["mixed_model"], result["anova"]) == (None, {})
    assert "There is one participant" in all_notes(result)


def test_one_condition(rows, table):
    result = tables.fitted(table([row for row in rows if row["transposition"] == 0]))
    assert "transposed" not in result
    assert result["same_key"] == tables.fitted(table(rows))["same_key"]
    assert "Transposed: no equation. The table has no such ratings." in result["notes"]


def test_a_constant_predictor(table):
    result = tables.fitted(table([row for row in tables.simulate(4) if row["rhythmic_salience"]]))
    assert "no effect can be estimated: rhythmic_salience." in all_notes(result)
    assert len(result["same_key"]["mixed_model"]["coefficients"]) == 5


def test_no_significant_predictor_leaves_the_mean_and_strict_json(melodylab, table):
    rows = tables.simulate(**tables.CASES["no_effect"])
    printed = melodylab("fit", table(rows), "--json").stdout
    found = json.loads(printed, parse_constant=pytest.fail)["same_key"]
    same_key = [row["rating"] for row in rows if not row["transposition"]]
    assert found["coefficients"] == {"intercept": pytest.approx(sum(same_key) / len(same_key))}
    assert found["f"] is None
    assert "No predictor reaches p < 0.1" in found["notes"][0]


def test_too_little_data_says_what_is_missing(melodylab, rows, table):
    assert "ratings of 3 items, and needs at least" in melodylab("fit", table(rows[:6])).stderr
    flat = melodylab("fit", table([row | {"rating": 3} for row in rows]))
    assert "Every item has the same mean rating" in flat.stderr


def test_listeners_who_each_rate_a_subset(table):
    rows = tables.simulate(12)
    result = tables.fitted(table([r for n, r in enumerate(rows) if n // 2 % 5 % 3 == n // 192 % 3]))
    assert result["same_key"]["mixed_model"]["sd"]["residual"] == pytest.approx(0.9, abs=0.1)
    assert "participants who rated every variant, and none did" in all_notes(result)


def test_the_published_equation_is_stretched_to_a_known_scale_only(rows, table):
    path = table([row | {"rating": 2 * row["rating"] - 1} for row in rows])
    assert tables.fitted(path, scale=(1, 9))["transposed"]["published"] == pytest.approx(
        {"intercept": 4.7, "tonal_stability": -0.114, "contour_change": -0.54}
    )


def test_no_verdict_is_given_on_an_unknown_scale(rows, table):
    result = tables.fitted(table([row | {"rating": row["rating"] + 2} for row in rows]))
    assert (result["same_key"]["published"], result["same_key"]["replication"]) == (None, None)
    assert "The rating scale is not known" in all_notes(result)


def test_a_pair_without_codes_is_counted(rows, table):
    same = rows[0] | {"comparison": rows[0]["standard"]}
    found = tables.fitted(table([*rows, same]))["same_key"]
    assert found["items"] == 24
    assert "1 pair with 1 rating. The first: No note is changed" in found["notes"][0]


def test_the_tables_own_codes_are_used_and_a_difference_is_named(table):
    rows = tables.simulate(4, standards=2)
    ours = tables.fitted(table(rows))["same_key"]["full_model"]["coefficients"]
    result = tables.fitted(table([r | {"pitch_distance": 2 * r["pitch_distance"]} for r in rows]))
    theirs = result["same_key"]["full_model"]["coefficients"]
    assert theirs["pitch_distance"] == pytest.approx(ours["pitch_distance"] / 2)
    assert "own codes of pitch_distance were used" in all_notes(result)


def test_free_pairs_in_midi_files_are_fitted_on_a_measures_part(table, tmp_path):
    notes = ["C4", "D4", "E4", "F4", "G4", "A4", "G4", "F4", "E4", "D4", "E4", "C4"]
    for length in range(3, 13):
        (tmp_path / f"{length}.mid").write_bytes(write_midi(parse_melody(" ".join(notes[:length]))))
    rows = [{"standard": "12.mid", "comparison": f"{n}.mid", "rating": n / 2} for n in range(3, 12)]
    rows += [rows[0] | {"rating": 1}, rows[0] | {"rating": 2}]
    result = tables.fitted(table(rows), ["distance"])
    assert (result["all"]["items"], result["all"]["ratings"]) == (9, 11)
    assert result["all"]["coefficients"]["distance"] < 0
    assert "There is no participant column" in all_notes(result)


def test_plain_fitting_loads_no_heavy_library(rows, table):
    program = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
    program += "from experiment.cli.main import main; main()"
    command = [sys.executable, "-c", program, "fit", table(rows), "--json"]
    loaded = set(subprocess.run(command, check=True, capture_output=True, text=True).stderr.split())
    assert "numpy" in loaded
    assert loaded.isdisjoint({"pandas", "scipy.stats", "matplotlib", "numba", "jinja2"})


def test_with_few_standards_it_says_what_the_intervals_are_about(rows, table):
    assert (
        "The intervals are about these 2 standards only"
        in tables.fitted(table(rows))["findings"][-1]
    )
    many = tables.fitted(table(tables.simulate(4, standards=4)))["findings"]
    assert "The intervals generalise to new listeners and new standards of the same kind." in many


def test_one_standard_with_a_slope_of_its_own_makes_no_finding(table):
    rows = tables.simulate(12, slopes={}, item_sd=0)
    for row in rows:
        odd_one = row["standard"] == rows[0]["standard"]
        row["rating"] += 2 * odd_one * row["pitch_direction"]
    full = tables.fitted(table(rows), scale=(-1, 7))["same_key"]["full_model"]
    assert full["ordinary_intervals"]["pitch_direction"][0] > 0
    assert full["bootstrap"]["intervals"]["pitch_direction"][0] < 0


@pytest.mark.parametrize(
    ("direction", "verdict", "words"),
    [
        (0.17, "replicated", "Replicated: pitch direction"),
        (-0.17, "contradicted", "Contradicted: pitch direction"),
        (0.6, "contradicted", "the size, but not the direction, of pitch direction"),
    ],
)
def test_verdicts(direction, verdict, words, table):
    result = tables.fitted(
        table(tables.simulate(16, seed=3, slopes={"pitch_direction": direction}))
    )
    verdicts = result["same_key"]["replication"]
    assert verdicts["pitch_direction"]["verdict"] == verdict
    assert verdicts["contour_change"]["verdict"] != "replicated"
    assert words in " ".join(result["findings"])


def test_a_small_study_of_no_effect_is_inconclusive_and_nothing_is_said_to_differ(table):
    result = experiment.fit(
        experiment.read_ratings(table(tables.simulate(4, slopes={}, standards=4)))
    )
    assert result.conditions["same_key"].replication["contour_change"].verdict == "inconclusive"
    low, high = result.conditions["transposed"].up_and_down.interval
    assert low < 0 < high
    assert "neither clearly above nor below" in " ".join(result.summary().split())
    assert "differed" not in result.summary()


def test_a_column_is_a_predictor_and_the_model_says_that_it_needs_it(melodylab, table, tmp_path):
    rows = [row | {"IDyOM IC": 2 * row["pitch_direction"]} for row in tables.simulate(4)]
    path, model = table(rows), tmp_path / "model.json"
    printed = melodylab("fit", path, "--predictors", "idyom ic", "--model", model, "--json").stdout
    ((name, slope),) = [*json.loads(printed)["same_key"]["coefficients"].items()][1:]
    by_notes = tables.fitted(path, "pitch_direction")["same_key"]
    assert slope == pytest.approx(by_notes["coefficients"]["pitch_direction"] / 2)
    refusal = melodylab("compare", *PAPER_PAIR, "--measure", model)
    assert f"needs the column {name}" in " ".join(refusal.output.split())
    scores = json.loads(melodylab("evaluate", path, "--measure", model, "--json").stdout)
    assert scores["same_key"][str(model)]["r"] ** 2 == pytest.approx(by_notes["r_squared"])


def test_a_text_column_that_differs_between_listeners_is_a_predictor(table):
    rows = [
        row | {"hand": "left" if row["participant"] < "P004" else "right"}
        for row in tables.simulate(8)
    ]
    means = {
        hand: fmean(r["rating"] for r in rows if r["hand"] == hand and not r["transposition"])
        for hand in ("left", "right")
    }
    full = tables.fitted(table(rows), ["hand"])["same_key"]["full_model"]
    assert full["coefficients"]["hand=right"] == pytest.approx(means["right"] - means["left"])
    assert full["bootstrap"]["df"]["hand=right"] < 7


def test_results_print_briefly_and_convert_to_a_data_frame():
    result = experiment.fit(experiment.read_ratings(tables.DATA / "simulated.csv"))
    assert len(repr(result)) < 2000
    frame = result.to_frame().set_index(["analysis", "term"])
    headline = result.conditions["same_key"].full_model.bootstrap
    row = frame.loc["same_key", "pitch_direction"]
    assert (row.low, row.high) == headline.intervals["pitch_direction"]


@pytest.mark.parametrize(
    "command", [("fit", "--model"), ("fit", "--report"), ("evaluate", "--report")]
)
def test_an_output_replaces_only_its_own_kind(command, melodylab, rows, table, tmp_path):
    (other := tmp_path / "backup").write_bytes(b"SQLite format 3\0")
    refusal = melodylab(command[0], table(rows), command[1], other)
    assert (refusal.exit_code, other.read_bytes()) == (1, b"SQLite format 3\0")
    for _ in range(2):
        assert melodylab(command[0], table(rows), command[1], tmp_path / "own").exit_code == 0


def test_a_model_file_of_the_first_release_gives_the_same_prediction():
    model = experiment.load_model(tables.DATA / "model-0.1.json")
    by_r = 3.5063878584 - 0.16459000523 - 0.18341284694 - 3 * 0.10402965945
    found = experiment.compare(*PAPER_PAIR, measure=model, key="C major")
    assert found.similarity == pytest.approx(by_r)


def test_all_pairs_get_a_map_and_overlapping_predictors_are_also_given_alone(free_pairs):
    result = tables.fitted(free_pairs, ["alignment", "whole_tune", "interval-edit"])
    assert len(result["map"]) == 7
    assert result["all"]["alone"]["alignment"]["interval"][0] > 0
    assert "the predictors overlap strongly. With each taken alone" in " ".join(result["findings"])


def test_a_scale_of_two_points_gives_a_model_that_stays_on_the_scale(table):
    rows = tables.simulate(8, slopes={"pitch_distance": -0.9, "pitch_direction": 0.6}, standards=4)
    rows = [row | {"rating": int(row["rating"] > 2)} for row in rows]
    result = experiment.fit(experiment.read_ratings(table(rows), scale=(0, 1)))
    assert result.conditions["same_key"].coefficients["pitch_distance"] < -0.1
    same_key = [row for row in rows if not row["transposition"]]
    predicted = [
        experiment.compare(
            row["standard"], row["comparison"], measure=result.model(), key=row["key"]
        ).similarity
        for row in same_key[:48]
    ]
    assert 0 < min(predicted) < max(predicted) < 1
    assert fmean(predicted) == pytest.approx(fmean(row["rating"] for row in same_key), abs=0.03)


def test_a_slope_that_does_not_stand_among_all_the_slopes_is_not_claimed():
    result = experiment.fit(experiment.read_ratings(tables.DATA / "simulated.csv"))
    for (condition, found), said in zip(result.conditions.items(), result.findings(), strict=False):
        adjusted, plain = result.adjusted_p_values[condition], found.full_model.bootstrap.p_values
        for name in tables.FIVE:
            assert (f"{name.replace('_', ' ')} (b =" in said) == (adjusted[name] < 0.05)
            assert adjusted[name] >= plain[name]
    assert "among 10 slopes that is not clear evidence" in " ".join(result.findings())


def test_one_listener_or_few_standards_give_no_verdict_and_the_findings_say_so(table):
    reversed_effect = {"contour_change": 0.8}
    rows = tables.simulate(6, slopes=reversed_effect)
    result = tables.fitted(
        table([r for r in rows if not r["transposition"] or r["participant"] == "P001"])
    )
    assert result["same_key"]["replication"]["contour_change"]["verdict"] == "contradicted"
    assert {each["verdict"] for each in result["transposed"]["replication"].values()} == {
        "inconclusive"
    }
    assert result["findings"][1].startswith("Transposed, from one listener only")
    assert "Transposition was not tested" in result["findings"][2]
    few = tables.fitted(table(tables.simulate(6, slopes=reversed_effect, standards=2)))
    assert {each["verdict"] for each in few["same_key"]["replication"].values()} == {"inconclusive"}
    assert "cannot be judged from so few" in " ".join(few["findings"])
