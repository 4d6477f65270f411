import pytest
from pydantic import ValidationError

from experiment.design.participation.questions import Question
from experiment.design.participation.recruitment import Recruitment
from experiment.design.participation.settings import Participation
from experiment.design.participation.wording import fill, writing_direction


def test_the_experimenter_is_told_of_the_template_until_it_is_replaced():
    assert "template" in Participation().warnings()[0]
    assert Participation(consent={"text": "Ours."}).warnings() == []
    assert Participation(text={"consent": "Ours."}).warnings() == []


def test_a_half_translated_study_is_pointed_out():
    (warning,) = Participation(language="nl", text={"consent": "Ja."}).warnings()
    assert "still in English" in warning


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"text": {"agre": "Ja"}}, 'Did you mean "agree"'),
        ({"text": {"agree": " "}}, "is empty"),
        ({"text": {"time_left": "{minuten} min"}}, r"Use \{minutes\}"),
        ({"questions": [{"name": "age", "kind": "text", "prompt": "?"}]}, "out of `background`"),
        ({"questions": [{"name": "a", "kind": "choice", "prompt": "?"}]}, "two or more answers"),
        ({"recruitment": {"sona_url": "javascript:x?experiment_id=1&credit_token=2"}}, "https://"),
    ],
)
def test_a_mistake_gets_its_remedy(keys, advice):
    with pytest.raises(ValidationError, match=advice):
        Participation(**keys)


def test_a_question_accepts_only_what_it_offers():
    choice = Question(name="a", kind="choice", prompt="?", choices=["Yes", "No"], required=True)
    assert [choice.accepts(a) for a in ("Yes", "yes", 1.0, None)] == [True, False, False, False]
    number = Question(name="a", kind="number", prompt="?", max=10)
    assert [number.accepts(a) for a in (10.0, 10.5, "3", None)] == [True, False, False, True]


def test_a_prolific_code_may_be_pasted_as_its_link():
    link = "https://app.prolific.com/submissions/complete?cc=C1A2"
    assert Recruitment(prolific_code=link).completed("prolific", "id", "own") == ("C1A2", link)


def test_each_way_in_gets_only_its_own_reward():
    sona = "https://lab.example/webstudy_credit.aspx?experiment_id=1&credit_token=t"
    recruitment = Recruitment(prolific_code="C1A2", sona_url=sona)
    assert recruitment.completed("link", None, "own") == ("own", None)
    assert recruitment.completed("lab", None, "own") == (None, None)
    assert recruitment.completed("sona", "a+b", "own") == (None, f"{sona}&survey_code=a%2Bb")


def test_braces_in_an_experimenters_text_stay_as_they_are():
    assert fill("{a} {b} {0.__class__}", a=1) == "1 {b} {0.__class__}"


def test_the_language_sets_the_direction():
    languages = ("en", "ar", "he-IL", "az-Arab", "ar-Latn")
    assert list(map(writing_direction, languages)) == ["ltr", "rtl", "rtl", "rtl", "ltr"]
