import re
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from experiment.design.factors import conditions_by_name
from experiment.design.study import READER_KEYS, Study
from experiment.design.tasks import TASKS
from experiment.design.variations import VARIATIONS
from experiment.study_file.built_in import BUILT_IN, EXAMPLES
from experiment.study_file.checking import check_study
from experiment.study_file.cutting import Cut
from experiment.study_file.loading import load_study
from tests.design.studies import load

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def keys_of(model):
    """Each key, and whether it is described. A table is described by its keys."""
    yield from ((key, bool(meaning)) for key, meaning in READER_KEYS.get(model, {}).items())
    for key, field in model.model_fields.items():
        kinds = field.annotation, *get_args(field.annotation)
        tables = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]
        yield key, bool(field.description or tables)
        for table in tables:
            yield from keys_of(table)


def test_every_key_has_a_meaning_and_a_place_in_the_docs():
    text = "".join(page(path.name) for path in DOCS.glob("*.md"))
    documented = set(re.findall(r"`\[*(?:\w+\.)?(\w+)\]*(?:`| = )", text))
    documented |= set(re.findall(r"(?m)^\[\w+\.(\w+)\.", text))  # a table of named tables
    assert [key for key, described in keys_of(Study) if not described] == []
    assert [key for key, _ in keys_of(Study) if key not in documented] == []


def test_every_kind_of_task_variation_and_cut_is_in_the_docs():
    text = page("designs.md")
    models = [*VARIATIONS.values(), Cut]
    names = [
        *TASKS,
        *VARIATIONS,
        *conditions_by_name(),
        *(k for m in models for k in m.model_fields),
    ]
    assert [name for name in names if not re.search(f'`"?{name}["` ]', text)] == []


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "errors-in-tunes"])
def test_the_examples_take_as_long_as_the_page_says_and_give_no_cause_for_warning(name):
    check = check_study(load_study(name))
    assert re.search(rf"`{name}` \|[^|]*\| {check.minutes:.0f} ", page("examples.md"))
    assert [w for w in check.warnings if "consent" not in w and "transl" not in w] == []


@pytest.mark.parametrize("name", ["study-files.md", "designs.md"])
def test_the_references_examples_load(name):
    examples = re.findall(r"(?s)```toml\n(.*?)```", page(name))
    assert len(examples) >= 5
    assert all(check_study(load(example)).trials for example in examples)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_page_on_the_built_ins_is_true(name):
    check, text = check_study(load_study(name)), page("replication.md")
    assert re.search(
        rf"`{name}` \|.*\| {check.stimuli} \| {check.trials} \| {check.minutes:.0f} ", text
    )
    assert all(f"| {fit.notes} | {fit.r:.2f} |" in text for fit in check.key_fits)


@pytest.mark.parametrize("name", ["notes-3-and-6", "several-notes"])
def test_the_follow_ups_are_as_long_as_the_replication_and_unconfounded(name):
    check = check_study(load_study(str(DOCS / f"examples/{name}.toml")))
    assert check.trials == 192
    assert [warning for warning in check.warnings if "consent" not in warning] == []
