from pathlib import Path

import pytest
from click.testing import CliRunner

from experiment.cli.main import main

SCORES = Path(__file__).parent / "formats" / "scores"


def notes(*arguments):
    return CliRunner().invoke(main, ["notes", *map(str, arguments)])


def test_it_says_the_metre_the_pickup_and_where_the_key_comes_from():
    title, *lines = notes(SCORES / "01-pickup-accidentals.abc").stdout.splitlines()
    assert title == "Gate Latch"
    assert lines[1].startswith("G major 3/4 D4:1 | G4:1 F#4:1 C#5:1 | ")
    assert lines[0] == "12 notes in 3/4, with a pickup of 1 quarter note; key G major"
    assert lines[4].split() == ["1", "D4", "62", "0", "3", "1"]
    assert "estimated key C major" in notes("C4 E4 G4 C4").stdout
    assert "; key C lydian" in notes("C4 E4 G4 C4", "--key", "C lydian").stdout


def test_the_table_has_the_names_as_written():
    result = notes("G4:1 | Cb5:2 F##4", "--csv")
    assert result.stdout.split() == [
        "pitch,onset,duration,name",
        "67,0,1,G4",
        "71,1,2,Cb5",
        "67,3,0.5,F##4",
    ]


def test_a_bar_that_does_not_add_up_is_warned_of_apart_from_the_result():
    result = notes("C4:4 | D4:3 | E4:4", "--csv")
    assert "bar 2 has 3" in result.stderr
    assert len(result.stdout.splitlines()) == 4


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("15-two-parts.musicxml", "--voice part:1"),
        ("06-three-tunes.abc", "06-three-tunes.abc#1"),
        ("absent.mscz", "Export it as"),
    ],
)
def test_a_refusal_says_what_to_type(name, advice):
    result = notes(SCORES / name)
    assert result.exit_code == 1
    assert advice in result.stderr


def test_the_manual_shows_what_its_first_example_prints():
    blocks = (Path(__file__).parents[2] / "docs" / "melodies.md").read_text("utf-8").split("```")
    assert notes(blocks[1].split('"')[1]).stdout == blocks[3].lstrip()
