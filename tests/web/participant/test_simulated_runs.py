"""Simulated listeners, through a real server."""

import csv

import pytest

from experiment.web.participant.simulated_runs import simulate_runs
from tests.support.forked_server import ForkedServer
from tests.support.studies import TASKS, tiny

ANSWER_COLUMNS = dict(zip(TASKS, ["rating", "response", "chosen", "odd"], strict=True))
GROUPS = {"young": {"question": "age", "max": 29}, "old": {"question": "age", "min": 30}}


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_gives_the_same_data_each_time_and_as_in_a_file(site, melodylab, tmp_path, task):
    keys = TASKS[task] | {
        "background": ["age"],
        "between": {"tempo": [300, 400]},
        "recruitment": {"groups": GROUPS},
    }
    site.add(**keys)
    with ForkedServer(site.folder) as server:
        sizes = [sum(simulate_runs(server.url, "tiny", site.pilot_token, 4, 1)) for _ in range(2)]
    (study := tmp_path / "tiny.toml").write_text(tiny(**keys))
    melodylab("simulate", study, "--participants", 4, "--seed", 1, "--out", tmp_path / "out.csv")

    def cells(rows):
        return [
            [row[name] for name in ("group", "tempo", "stimulus", ANSWER_COLUMNS[task])]
            for row in rows
        ]

    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        expected = cells(csv.DictReader(file))
    assert sizes == [len(expected)] * 2
    assert cells(site.exported("tiny", "--source", "simulated")) == expected * 2


def test_the_plan_needs_the_pilot_token_and_holds_no_code(site):
    site.add(recruitment={"completion_code": "PAID"}, text={"end": "Enter PAID."})
    refused, given = (
        site.client.post("/api/studies/tiny/plan", json={"pilot_token": token})
        for token in ("wrong", site.pilot_token)
    )
    assert (refused.status_code, given.status_code) == (404, 200)
    assert "PAID" not in given.text
