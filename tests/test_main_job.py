"""From `serve` to a refitted measure, by the commands alone."""

import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from experiment.cli.main import main
from tests.support.server import Server, free_port
from tests.support.studies import tiny

DOCS = Path(__file__).parents[1] / "docs"


def test_simulated_listeners_rate_through_the_server_and_are_refitted(melodylab, tmp_path):
    instance, table = ["--instance", tmp_path / "instance"], tmp_path / "ratings.csv"
    with Server(tmp_path / "instance") as server:
        simulated = melodylab(
            "simulate", "--participants", 16, "--seed", 1, "--url", server.url, *instance
        )
        assert "3,072 ratings" in simulated.stderr
        refused = melodylab("simulate", "--url", server.url, "--token", "wrong")
        assert (refused.exit_code, "pilot token" in refused.stderr) == (1, True)
        taken = melodylab("serve", "--port", server.port, *instance)
        assert (taken.exit_code, "Cannot listen" in taken.stderr) == (1, True)
    assert "it is new" in server.log.read_text()
    for name in ("replication", "replication-blocked", "evaluation", "demo"):
        assert f"{server.url}/s/{name}\n" in server.log.read_text()

    melodylab("export", "--source", "simulated", "--out", table, *instance)
    rows = list(csv.DictReader(table.read_text().splitlines()))
    cells = Counter((row["transposition_set"], row["block_order"]) for row in rows)
    assert list(cells.values()) == [2 * 192] * 8
    fit = json.loads(melodylab("fit", table, "--json").stdout)
    assert fit["same_key"]["coefficients"]["pitch_direction"] == pytest.approx(0.17, abs=0.12)
    assert fit["transposed"]["coefficients"]["contour_change"] == pytest.approx(-0.27, abs=0.17)


def test_a_study_of_ones_own_is_not_overwritten_by_the_built_in_of_its_name(site, tmp_path):
    (tmp_path / "demo.toml").write_text(tiny(title="Ours"))
    Server(site.folder, tmp_path / "demo.toml").start().kill()
    with Server(site.folder, "demo"):
        assert "<title>Ours" in site.client.get("/s/demo").text


def test_serve_says_what_the_instance_holds_and_adds_no_study_to_a_labs_own(site, tmp_path):
    site.add()
    site.visitor().start()
    with Server(site.folder) as server:
        assert site.sql("SELECT name FROM studies") == [{"name": "tiny"}]
    assert f"{site.folder}\n  holds         1 run by participants" in server.log.read_text()


def test_simulating_with_no_server_says_so(melodylab):
    result = melodylab("simulate", "--url", f"http://127.0.0.1:{free_port()}", "--token", "x")
    assert (result.exit_code, "melodylab serve" in result.stderr) == (1, True)


@pytest.mark.parametrize("name", main.commands)
def test_each_command_has_an_example_and_is_documented(melodylab, name):
    assert re.search(rf"^ +melodylab {name}\b", melodylab(name, "--help").stdout, re.MULTILINE)
    assert f"`{name}" in (DOCS / "commands.md").read_text(encoding="utf-8")


def test_help_loads_nothing_heavy():
    script = "import sys, experiment.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "flask", "pydantic", "sqlalchemy", "rich"} & set(loaded)
