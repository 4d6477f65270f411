import re

import pytest

from experiment.design.participation.settings import Participation
from experiment.design.participation.wording import TRANSLATIONS, WORDING, built_in_texts, for_task

LANGUAGES = ["de", "es", "fr", "zh"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_translation_lacks_a_text_a_placeholder_or_a_paragraph(language):
    texts = built_in_texts(language)
    assert list(texts) == list(WORDING)
    for key, english in WORDING.items():
        parts = [sorted(re.findall(r"\{\w+\}|\n\n", text)) for text in (texts[key], english)]
        assert parts[0] == parts[1], key
        assert texts[key] != english or english == "Original", key


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_says_that_a_model_made_it_and_its_consent_is_still_a_template(language):
    assert "translated by a model" in TRANSLATIONS[language].read_text(encoding="utf-8")
    study = Participation(language=language)
    assert study.consent_is_template
    assert "by a model" in study.warnings()[1]


@pytest.mark.parametrize(
    ("keys", "word"),
    [
        ({"language": "de-AT"}, "Weiter"),
        ({"language": "ZH-Hans-HK"}, "继续"),
        ({"language": "zh-TW"}, "Continue"),
        ({"language": "de", "translation": False}, "Continue"),
        ({"language": "de", "text": {"continue": "Los"}}, "Los"),
    ],
)
def test_the_language_chooses_the_texts_and_a_labs_own_win(keys, word):
    assert Participation(**keys).words["continue"] == word


def test_in_another_language_each_text_that_is_still_english_is_named():
    left = ["start", "not_erased"]
    text = {key: "ja" for key in WORDING if key not in left}
    (warning,) = Participation(language="nl", text=text).warnings()
    assert "still in English: start, not_erased." in warning


def test_a_tasks_own_text_takes_the_place_of_the_plain_one():
    texts = {"title": "plain", "triad_title": "odd", "two_choice_title": "closer", "start": "Go"}
    assert for_task(texts, "two-choice") == {"title": "closer", "start": "Go"}
    assert for_task(texts, "rating") == {"title": "plain", "start": "Go"}


def test_a_copy_of_the_wording_file_keeps_the_template_consent():
    assert Participation(language="de", text=WORDING).consent_is_template
