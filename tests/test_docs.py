import doctest
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def python_examples(name):
    page = (ROOT / name).read_text(encoding="utf-8")
    return re.findall(r"```python\n(?!>>>)(.*?)```", page, re.DOTALL)


@pytest.mark.parametrize(
    "number", range(5), ids=["task", "variation", "factor", "format", "measure"]
)
def test_each_extension_in_the_guide_works(number):
    example = python_examples("docs/extending.md")[number]
    assert "assert " in example
    subprocess.run([sys.executable, "-c", example], check=True)  # apart, as it changes a table


def test_the_readmes_python_example_works():
    assert doctest.testfile(str(PAGES[0]), module_relative=False, encoding="utf-8") == (0, 2)


def modules_with_examples():
    for file in sorted((ROOT / "experiment").rglob("*.py")):
        if ">>> " in file.read_text(encoding="utf-8"):
            yield ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_in_docstrings_run_as_printed(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(name))
    assert (failed, tried > 0) == (0, True)
