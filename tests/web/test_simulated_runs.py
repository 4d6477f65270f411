"""Simulated listeners, through a real server."""

from experiment.web.participant.simulated_runs import simulate_runs
from tests.support.forked_server import ForkedServer


def test_the_same_seed_gives_the_same_data(site):
    site.add(steps=[1, 2], blocks="mode", identical_checks=1)
    with ForkedServer(site.folder) as server:
        for seed in (1, 2, 1):
            assert list(simulate_runs(server.url, "tiny", site.pilot_token, 8, seed)) == [9] * 8
    columns = "transposition_set", "block_order", "stimulus", "rating", "response_ms"
    rows = [[row[c] for c in columns] for row in site.exported("tiny", "--source", "simulated")]
    first, other, again = rows[:72], rows[72:144], rows[144:]
    assert first == again != other
    assert len({(row[0], row[1]) for row in first}) == 8
