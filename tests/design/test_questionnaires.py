import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from experiment.design.participation.questionnaires import Questionnaire
from experiment.design.participation.settings import Participation
from experiment.errors import InputError
from experiment.study_file.item_table import read_items
from experiment.study_file.loading import load_upload, read_published
from experiment.study_file.publishing import study_toml
from tests.support.studies import tiny

TABLE = """item,text,subscales,reverse,choices
01,I hum while I walk.,Daily Use; general,,
02,"Silence, for me, is best.",Daily Use,yes,
03,Bands that I have played in,general,x,0 | 1 | 2 or more
"""
FIVE = ["Never", "", "", "", "Always"]


def questionnaire(table=TABLE, **keys):
    items = [item for _, item in read_items(table.encode(), "items.csv")]
    return Questionnaire(**{"name": "q", "choices": FIVE, "items": items} | keys)


def load(table):
    study = tiny(questionnaires=[{"name": "q", "choices": FIVE, "items": "items.csv"}])
    return load_upload({"s.toml": study.encode(), "items.csv": table.encode()}).study


@pytest.mark.parametrize(
    ("keys", "daily_use", "general"),
    [
        ({}, (4 + 5) / 2, (4 + 2) / 2),
        ({"score": "sum"}, 4 + 5, 4 + 2),
        ({"score": "sum", "lowest": 0}, 4 + 3, 4 + 0),
    ],
)
def test_each_item_is_reversed_on_its_own_scale(keys, daily_use, general):
    scores = questionnaire(**keys).scores({"q_01": 4, "q_02": 1, "q_03": 2})
    assert scores == {"q_daily_use": daily_use, "q_general": general}


def test_a_subscale_with_an_unanswered_item_has_no_score():
    scores = questionnaire().scores({"q_01": 4, "q_02": 1, "q_03": None})
    assert scores == {"q_daily_use": 4.5, "q_general": None}
    assert "q_01 and q_02 (reversed)" in questionnaire().score_columns[0].meaning


@given(st.integers(-3, 1), st.integers(0, 4))
def test_the_same_point_for_an_item_and_its_reverse_scores_the_middle(lowest, step):
    answers = dict.fromkeys(["q_01", "q_02"], lowest + step)
    assert questionnaire(lowest=lowest).scores(answers)["q_daily_use"] == lowest + 2


def test_an_item_accepts_only_its_points():
    first, _, last = questionnaire(required=True).questions
    assert list(first.choices.values()) == ["Never", "2", "3", "4", "Always"]
    assert [a for a in (0.0, 1.0, 1.5, 3.0, 4.0, "1", None) if last.accepts(a)] == [1, 3]


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_items():
    saved = (
        "\ufeffMy scale;;;;;\r\nItem;Text;Subscale;Reverse-scored;Choices;Notes\r\n"
        '01;I hum while I walk. ;"Daily Use;general";FALSE;;ours\r\n;;;;;\r\n'
        "02;Silence, for me, is best.;Daily use;TRUE;;\r\n"
        "03;Bands that I have played in;General;1;0|1|2 or more;\r\n"
    )
    assert questionnaire(saved) == questionnaire()


def test_a_study_takes_the_table_and_keeps_its_items():
    study = load(TABLE)
    assert study.answer_names == ["q_01", "q_02", "q_03", "q_daily_use", "q_general"]
    assert read_published(study_toml(study)).questionnaires == (questionnaire(),)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        (",yes,", ",maybe,", r'row 3, reverse: Write "yes" or "no"'),
        ("reverse", "inverted", '"inverted" would not be used'),
        ("02,", "01,", 'named "q_01"'),
        ("I hum while I walk.", "", "items.csv, row 2"),
        ("0 | 1 | 2 or more", "0; 1; 2", "two or more points"),
        (TABLE[TABLE.index("01") :], "", "lists no items"),
    ],
)
def test_a_mistake_in_the_table_is_named(old, new, advice):
    with pytest.raises(InputError, match=advice):
        load(TABLE.replace(old, new))


def test_accents_are_folded_and_reverse_is_read_in_each_shipped_language():
    words = ["Oui", "non", "ja", "NEIN", "sí", "no", "是", "否", "VRAI", "FALSCH", "1.0", ""]
    rows = [f"{n},Text,Capacités; Größe; Cœur,{word}," for n, word in enumerate(words)]
    [loaded] = load("\n".join([TABLE.splitlines()[0], *rows])).questionnaires
    assert [item.reverse for item in loaded.items] == [True, False] * 6
    assert [c.name for c in loaded.score_columns] == ["q_capacites", "q_grosse", "q_coeur"]


def test_a_tables_mistakes_are_listed_at_once():
    table = TABLE.replace("general,,", "参与,,").replace(",yes,", ",maybe,").replace("|", ";")
    with pytest.raises(InputError) as caught:
        load(table)
    assert [line.partition(":")[0] for line in str(caught.value).splitlines()[1:]] == [
        "items.csv, row 2, subscales", "items.csv, row 3, reverse", "items.csv, row 4, choices",
    ]  # fmt: skip


def test_a_score_may_not_take_a_questions_column():
    with pytest.raises(ValidationError, match='named "q_general"'):
        Participation(
            questionnaires=[questionnaire()],
            questions=[{"name": "q_general", "kind": "text", "prompt": "?"}],
        )
