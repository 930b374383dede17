"""Baselines and statistics from human plays. The plays here are scripted."""

import pytest

from support import NEW, UP, column, load, record, winning


@pytest.mark.parametrize("wasted", [(3, 0, 9, 1), (3, 0, 9, 1, 20)])
def test_four_or_five_players_give_the_third_best(tmp_path, wasted):
    record(tmp_path / "people", *([UP] * count + winning(1) for count in wasted), [UP], frames=False)
    record(tmp_path / "agent", [UP, *winning(2)], frames=False)
    tables, best, players = load(tmp_path / "agent", humans=tmp_path / "people"), len(winning(1)), len(wasted)
    first_two = "FROM human_baselines WHERE level <= 2"
    assert tables.execute(f"SELECT players, upper_median {first_two}").fetchall() == [(players, best + 3), (0, None)]
    assert tables.execute("FROM solvability").fetchall() == [(NEW, players + 1, 0, False)]
    stuck = tables.execute("SELECT reached, completed FROM level_solvability").fetchall()
    assert stuck == [(players + 1, players), (players, 0), (0, 0), (0, 0)]
    assert column(tables, "SELECT max(efficiency) FROM human_efficiency") == [9 / best]
    percentiles = column(tables, "SELECT human_percentile FROM level_scores WHERE NOT is_human")
    assert percentiles == [pytest.approx(100 * (players - 1.5) / players), None, None, None]
    assert column(tables, "SELECT agent FROM agent_scores") == ["agent"]
