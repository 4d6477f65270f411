from experiment.design.columns import table_columns
from tests.design.studies import PAPER, load, plan_of, warnings_of

TABLE = b"""standard,comparison,transposition,condition,Size (st),code,rating,
C4 E4 G4,C4 E4 A4,0,near,2,007,5,
C4 E4 G4,D4 F#4 B4,NA,NA,NA,1,4,
C4 E4 G4,C4 F4 G4,,far,"1,5",2,3,
"""


def test_further_columns_of_a_table_of_pairs_keep_their_names_and_kinds():
    plan = plan_of('pairs = "p.csv"', p_csv=TABLE)
    names = "transposition", "condition", "Size (st)", "code", "own_rating"
    assert [[s.row[name] for name in names] for s in plan.main] == [
        [0, "near", 2, "007", 5],
        [2, "NA", None, "1", 4],
        [0, "far", 1.5, "2", 3],
    ]
    columns = table_columns(plan)
    assert [columns[name].kind for name in names[1:]] == ["text", "number", "text", "integer"]


def test_a_number_that_could_be_read_in_two_ways_stays_text():
    table = b'standard,comparison,count,small\nC4 D4,C4 E4,"1,200",1e-04'
    row = plan_of('pairs = "p.csv"', p_csv=table).main[0].row
    assert (row["count"], row["small"]) == ("1,200", 0.0001)


def test_a_standards_labels_reach_all_its_variants_and_no_check():
    plan = plan_of(
        f'standards = [{{ notes = "{PAPER}", labels = {{ familiar = true }} }}, "C4 D4 E4 F4 G4"]\n'
        "identical_checks = 1"
    )
    stimuli = plan.stimuli.values()
    assert {(s.role, s.row["standard"] == PAPER, s.row["familiar"]) for s in stimuli} == {
        ("main", True, True), ("main", False, None), ("check", True, None), ("check", False, None),
    }  # fmt: skip
    assert table_columns(plan)["familiar"].kind == "boolean"


def test_the_labels_of_melodies_follow_them_to_their_places():
    entries = (f'{{ notes = "C4 {n}4", name = "{n}", labels = {{ top = "{n}" }} }}' for n in "DEF")
    for stimulus in plan_of(f'task = "triad"\nmelodies = [{", ".join(entries)}]').main:
        assert all(stimulus.row[f"{place}_top"] == stimulus.row[place] for place in "abc")


def test_a_label_never_replaces_a_column_of_melodylabs():
    text = f'standards = [{{ notes = "{PAPER}", labels = {{ Mode = "sad", age = 3 }} }}]'
    row = plan_of(text).main[0].row
    assert (row["mode"], row["own_Mode"], row["own_age"]) == ("major", "sad", 3)
    assert any("age is own_age" in warning for warning in warnings_of(text))


def test_labels_are_no_part_of_the_design():
    bare = b"\n".join(b",".join(line.split(b",")[:3]) for line in TABLE.splitlines())
    studies = [load('pairs = "p.csv"', p_csv=table).study for table in (TABLE, bare)]
    assert studies[0] != studies[1]
    assert studies[0].fingerprint() == studies[1].fingerprint()
