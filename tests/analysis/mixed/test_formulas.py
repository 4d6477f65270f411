"""`melodylab mixed`: formulas in lme4's notation, on tables as they are."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import experiment
from experiment.errors import InputError
from tests.analysis import sample_tables as tables
from tests.analysis.mixed import designs

DATA = Path(__file__).with_name("data")
FIVE = " + ".join(tables.FIVE)
WHO = "(1 | participant)"


@pytest.mark.parametrize(
    ("name", "family", "fixed"),
    [("cumulative_probit_slopes", "ordinal", FIVE), ("group", "linear", f"({FIVE}) * group")],
)
def test_predictors_items_and_conditions_come_from_the_notes(name, family, fixed, melodylab):
    expected = json.loads((DATA / "ordinal.expected.json").read_text("utf-8"))["same_key"][name]
    formula = f"rating ~ {fixed} + ({FIVE} || participant) + (1 | item)"
    options = "--family", family, "--only", "condition=same_key", "--json"
    found = json.loads(melodylab("mixed", DATA / "ordinal.csv", formula, *options).stdout)
    assert designs.unlike_r(found, expected) == {}


def test_same_is_the_success_and_the_first_kind(melodylab):
    data = DATA.parents[1] / "choices/data"
    expected = json.loads((data / "same-different.expected.json").read_text("utf-8"))["probit"]
    formula = f"response ~ kind + {WHO} + (1 | stimulus)"
    found = experiment.mixed(data / "same-different.csv", formula, family="binomial")
    assert designs.unlike_r(found.to_dict(), expected) == {}
    assert found.to_frame()["term"].tolist() == list(expected["coefficients"])
    assert 'Positive estimates favour "same"' in repr(found)


def test_a_measure_may_be_named_with_its_hyphen(rows, table):
    found = experiment.mixed(table(rows), f"rating ~ rhythm-contour + condition + {WHO}")
    assert list(found.coefficients) == ["intercept", "rhythm_contour", "conditiontransposed"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    rows = designs.simulate(6, 8)
    rows = [
        row | {"my x": row["x"], "half": row["z"] if n % 2 else ""} for n, row in enumerate(rows)
    ]
    return tables.write_rows(tmp_path_factory.mktemp("plain") / "plain.csv", rows)


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("`my x`", ["intercept", "my x"]),
        ("group - 1", ["groupA", "groupB", "groupC"]),
        ('relevel(group, "C")', ["intercept", *(f"relevel(group, 'C'){level}" for level in "AB")]),
        ("z:x + x", ["intercept", "x", "z:x"]),
        ("group / z", ["intercept", "groupB", "groupC", "groupA:z", "groupB:z", "groupC:z"]),
    ],
)
def test_terms_are_coded_and_named_as_in_r(terms, names, plain):
    assert list(experiment.mixed(plain, f"score ~ {terms} + {WHO}").coefficients) == names


def test_a_formula_that_forgets_the_listeners_is_warned_of(plain):
    assert "Add (1 | participant)" in experiment.mixed(plain, "score ~ (1 | item)").warnings[0]
    assert "Add (1 | participant)" not in repr(experiment.mixed(plain, f"score ~ {WHO}"))


def test_rows_without_a_value_are_counted(plain):
    found = experiment.mixed(plain, f"score ~ half + {WHO}")
    assert (found.observations, found.left_out) == (24, {"no value of half": 24})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("score ~ x", "needs random terms"),
        (f"x + {WHO}", "the response, then ~"),
        ("score ~ x + (x | participant)", r"Write \|\| in place of \|"),
        (f"score ~ {WHO} + (x || participant)", "random intercept of participant twice"),
        (f"score ~ x * {WHO}", "Join each random term"),
        (f"score ~ xx + {WHO}", "Did you mean x"),
        (f"score ~ x + + * {WHO}", "cannot be read"),
        (f"score ~ x + `my x` + {WHO}", "follows from the terms before it"),
        (f"group ~ x + {WHO}", "need numbers"),
        (f"score ~ log(z) + {WHO}", "above zero"),
        (f"score ~ (x + z + age)^99 + {WHO}", "too many interactions"),
        ("score ~ x + (1 | participant:item)", "has one response"),
        (f"score ~ alignment + {WHO}", "columns standard and comparison"),
    ],
)
def test_a_formula_that_cannot_be_fitted_gets_a_message(formula, message, plain):
    with pytest.raises(InputError, match=message):
        experiment.mixed(plain, formula)


@pytest.mark.parametrize(
    "code", ["open({!r}, 'w')", "{{open({!r}, 'w')}}", "scale(open({!r}, 'w'))"]
)
def test_a_formula_is_never_run(code, plain, tmp_path):
    with pytest.raises(InputError):
        experiment.mixed(plain, f"score ~ {code.format(str(tmp_path / 'made'))} + {WHO}")
    assert not (tmp_path / "made").exists()


@given(
    st.lists(st.sampled_from([*"+-*:/^()|~012.`'{}[],", "x", "group", "factor(", WHO]), max_size=7)
)
def test_any_formula_gives_a_result_or_a_message(plain, pieces):
    try:
        found = experiment.mixed(plain, f"score ~ {' '.join(pieces)} + (1 | item)")
    except InputError:
        return
    assert found.observations == 48
