"""A mapped play lies where its file lies, and the six rules treat it as any other."""

import pytest

from mapped import STEPS, SUMMARIES, query_of, rows, scored, summary
from scripted import A, B
from support import cli

EITHER = pytest.mark.parametrize(
    ("query", "play"), [(STEPS, rows), (SUMMARIES, lambda *a, **k: [summary(*a, **k)])], ids=["actions", "summaries"]
)


def test_each_row_of_a_summary_is_a_play(tmp_path):
    files = {"monday.json": [summary(A, 4), summary(B, 0)], "tuesday.json": [summary(A, 0), summary(B, 4)]}
    result = scored(tmp_path, SUMMARIES, files)
    assert (result.scores, result.means) == ({"logs/p0": 50, "logs/p1": 50}, {"logs": 50})
    result = scored(tmp_path, SUMMARIES, {"wednesday.json": [summary(A, 0), summary(B, 0)] * 3})
    assert (list(result.scores.values()), result.means) == ([50, 50, 0, 0, 0], {"logs": 20})


@EITHER
def test_folders_tell_agents_and_passes_apart(tmp_path, query, play):
    files = {"good/a.json": play(A, 4), "bad/a.json": play(A, 1)}
    assert scored(tmp_path, query, files, agent="{folder}").means == {"bad": 10, "good": 100}
    assert scored(tmp_path, query, {}).scores == {"bad": 10, "good": 100}
    assert scored(tmp_path, query, {}, exclude=["bad"]).means == {"logs": 100}


@EITHER
def test_only_a_shared_scorecard_takes_the_best_and_it_may_span_folders(tmp_path, query, play):
    files = {
        "x/a.json": play(A, 4, scorecard="s/1"),
        "y/a.json": play(A, 1, scorecard="s/1") + play(B, 2, scorecard="s/1"),
    }
    assert scored(tmp_path, query, files).scores == {"s/1": 65}


@EITHER
def test_one_play_of_a_file_can_be_excluded(tmp_path, query, play):
    assert scored(tmp_path, query, {"a.json": play(A, 4) + play(B, 1)}, exclude=[f"*#{B}"]).means == {"logs": 100}


def test_a_log_names_its_agent_model_and_commit_as_a_card_would(tmp_path):
    files = {"a.json": [summary(A, 4, agent="planner", scorecard="a.json")], "b.json": [summary(A, 0, agent="random")]}
    result = scored(tmp_path, SUMMARIES, files)
    assert (result.means, result.scores) == ({"planner": 100, "random": 0}, {"a.json": 100, "logs": 0})
    files = {"b.json": [summary(A, 1, agent="random", model="x"), summary(A, 2, agent="random", model="y")]}
    assert scored(tmp_path, SUMMARIES, files).means == {"planner": 100, "random (x)": 10, "random (y)": 30}
    query = f"SELECT *, if(step = '2', play, NULL) AS commit FROM ({STEPS})"
    files = {"a.json": rows(A, 4, play="ABCDEF12"), "b.json": rows(A, 1, play="1234567a")}
    assert scored(tmp_path, query, files).means == {"logs (1234567)": 10, "logs (abcdef1)": 100}


def test_a_summary_that_lists_no_counts_scores_0_and_the_tally_counts_files(tmp_path):
    result = scored(tmp_path, SUMMARIES, {"a.json": [summary(A, 1), summary(B, 1)], "b.json": [summary(A, 0)]})
    assert result.ranges == [(7.5, 7.5)]
    assert [each["path"] for each in result.findings if "b.json" in each["path"]] == []
    reading = "--mapping", tmp_path / "logs.sql", "--match", "*.json", "--environments", tmp_path / "games"
    assert "Checked 2 card files" in cli("score", tmp_path / "logs", *reading).stderr


def test_metadata_alone_is_nothing_to_score(tmp_path):
    scored(tmp_path, STEPS, {"a.json": rows(A, 1)})
    assert "--mapping mapping.sql" in cli("score", tmp_path, status=2).stderr


def test_an_empty_log_among_several_agents_is_unknown_to_each(tmp_path):
    files = {f"{agent}.json": [summary(A, 4, agent=agent), summary(B, 4, agent=agent)] for agent in ("ann", "bob")}
    ann, bob = scored(tmp_path, SUMMARIES, files | {"cy.json": []}).ranges
    assert ann == bob == (66.67, 100)


def test_plays_without_a_time_are_in_the_order_of_their_numbers(tmp_path):
    log = [row for play, levels in ((10, 0), (1, 2), (2, 4)) for row in rows(A, levels, play=play)]
    assert scored(tmp_path, STEPS, {"a.json": log}).scores == {"logs/p0": 30, "logs/p1": 100, "logs/p2": 0}


def test_a_play_with_no_action_keeps_what_it_spent(tmp_path):
    query = query_of("game TEXT, step INT, action TEXT, levels_completed INT, total_tokens INT, cost_usd DOUBLE")
    log = [*rows(A, 1, total_tokens=10, cost_usd=0.25), {"game": B, "total_tokens": 5000, "cost_usd": 1}]
    (agent,) = scored(tmp_path, query, {"a.json": log}).agents
    assert (agent["total_tokens"], agent["cost_usd"]) == (5050, 2.25)
