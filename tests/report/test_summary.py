"""Totals in words, and the trend."""

import csv
import io

import pytest

from arcledger.analysis.ranking import rank_with_control
from arcledger.project.params import Params
from arcledger.report.summary import describe_total, summarise_project
from arcledger.report.trend import trend_csv
from support import OLD, load, record, winning


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    record(folder / "weak", winning(1), frames=False)
    record(folder / "=strong", winning(3), frames=False)
    record(folder / "other", winning(2, OLD), game_id=OLD, frames=False)
    return load(*folder.iterdir())


def test_agents_are_ranked_only_among_those_that_played_the_same_games(tables):
    lines = summarise_project(tables, Params(), rank_with_control(tables, None)).split("\n\n")[0].splitlines()
    assert "1 agent played other games." in lines[1]
    rows = [(line.split()[0], "other games" in line) for line in lines if line.startswith(" ")]
    assert rows == [("=strong", False), ("weak", False), ("other", True)]


def test_a_total_says_what_keeps_it_from_being_whole():
    total = {"empty_games": 0, "interrupted_plays": 0, "is_finished": None, "is_dirty": None}
    total |= {"scorecard_id": "a", "score": 1, "score_ceiling": 1, "games": 2, "rules": "2026-04"}
    assert describe_total(total | {"budget": None, "unscored_recordings": 0, "unrecorded_runs": 0}) == (
        "Scorecard a: 1.000 over 2 games under the 2026-04 rules."
    )
    assert describe_total(total | {"budget": 5.0, "unscored_recordings": 1, "unrecorded_runs": 3}).endswith(
        "(1 unscored play, 3 unrecorded plays, budget 5×)."
    )


def test_the_trend_lists_each_scorecard_and_holds_no_formula(tables):
    rows = list(csv.DictReader(io.StringIO(trend_csv(tables).decode())))
    games = {row["agent"]: row["games"] for row in rows}
    assert games["weak"] == games["'=strong"] != games["other"]
    assert {(row["total"], row["unrecorded_runs"], row["budget"]) for row in rows} == {("whole", "0", "")}
    assert {row["agent"]: float(row["score"]) for row in rows} == {"weak": 10, "'=strong": 60, "other": 30}
