import pytest

from experiment.design.study import Study
from experiment.study_file.built_in import SHIPPED
from experiment.study_file.loading import load_study, name_from_file
from experiment.study_file.publishing import short_toml, study_toml
from experiment.study_file.starter import starter_text
from tests.design.studies import EIGHT, ONE, load, melodies

STUDIES = [
    *(f'based_on = "{name}"' for name in SHIPPED if name != "errors-in-tunes"),
    EIGHT + 'variations = ["rhythm", { kind = "step", steps = 1 }]\npositions = [4, 5]',
    melodies(20) + 'subsets = 1\norder = "fixed"\ntraining = 6\nblocks = "mode"',
    ONE + '[between]\nclicks = ["", "X.x"]\ninstructions = ["One.\\n\\nTwo.", "Three."]',
    'pairs = [{ standard = "C4", comparison = "D4", labels = { "my size" = 1.5, old = true } }]',
]


@pytest.mark.parametrize("write", [study_toml, short_toml, starter_text])
@pytest.mark.parametrize("text", STUDIES, ids=range(len(STUDIES)))
def test_a_study_that_is_written_back_loads_as_it_was(text, write):
    study = load(text).study
    assert load(write(study)).study == study


def test_the_short_form_holds_only_what_was_set_codes_included():
    study = load(ONE + 'tempo = 90\nrecruitment.prolific_code = "C0DE"').study
    keys = [line.split(" =")[0] for line in short_toml(study).splitlines() if line[:1].isalpha()]
    assert keys == ["name", "standards", "tempo", "prolific_code"]
    assert "C0DE" in short_toml(study)


def test_files_with_different_names_make_studies_with_different_names():
    files = [
        "旋律",
        "実験",
        "опыт 1",
        "тест 1",
        "1",
        "study",
        "x" * 70 + "a",
        "x" * 70 + "b",
        "!",
        "?",
    ]
    names = [name_from_file(f"{file}.toml") for file in files]
    assert len(set(names)) == len(files)
    standards = load_study("demo").study.standards
    assert [Study(name=name, standards=standards).name for name in names] == names
