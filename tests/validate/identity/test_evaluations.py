"""Which scorecard and agent a play belongs to, and what is kept about the evaluation."""

import json
from datetime import datetime

import pytest

from scripted import A, B, C, D, Play, Result, card_of, new_id, write_games, write_json
from support import cli_rows, column, fetch, load


@pytest.mark.parametrize("mark", [" (1)", " copy", " - Copy (2)"])
def test_a_file_managers_mark_leaves_the_agent_as_it_is(runs, result, mark):
    Play(1, A).save(runs, "agents-2026", agent="llm.gpt-5.4")
    file = Play(3, B).save(runs, "agents-2026", agent="llm.gpt-5.4")
    file.rename(file.with_stem(file.stem + mark))
    found = result()
    assert (found.scores_by_agent, found.codes) == ({"llm.gpt-5.4": [35]}, [])


def test_a_file_that_lost_its_agent_takes_its_neighbours(runs, result):
    Play(1, A).save(runs, "agents-2026")
    Play(3, B).save(runs, "agents-2026").rename(runs / "good.jsonl")
    assert result().scores_by_agent == {"bot": [35]}


def test_folders_with_one_scorecard_id_stay_apart(runs, result):
    card_id = new_id()
    for version, levels in {"v1": 1, "v2": 4}.items():
        Play(levels).save(runs / version / card_id)
    found = result()
    assert found.scores == {f"runs/v1/{card_id}": 10, f"runs/v2/{card_id}": 100}
    named = result(runs / "v1", runs / "v2")
    assert (named.scores_by_agent, named.codes) == ({"v1": [10], "v2": [100]}, [])


def test_the_best_run_is_taken_only_in_a_scorecards_own_folder(runs, result):
    for levels in (1, 3):
        Play(levels).save(runs / "heap")
        Play(levels).save(runs / "00000000-0000-4000-8000-000000000000")
    assert result().scores == {"00000000-0000-4000-8000-000000000000": 60, "heap/p0": 10, "heap/p1": 60}


def test_two_versions_of_a_game_count_once_in_competition(runs, tmp_path):
    games = write_games(tmp_path / "games", [B, C, D])
    for version, date in {"v1": "2026-05-01", "v2": "2026-06-01"}.items():
        metadata = {"game_id": f"aa01-{version}", "baseline_actions": [4] * 4, "date_downloaded": date}
        write_json(games / "aa01" / version / "metadata.json", metadata)
    for play in (Play(4, "aa01-v1"), Play(2, "aa01-v2"), Play(3, B)):
        play.save(runs / "00000000-0000-4000-8000-000000000000")
    (card,) = Result(runs, games=games).scorecards
    assert card["score"] == pytest.approx((100 + 30 + 60) / 3)
    assert card["competition_score"] == pytest.approx((30 + 60) / 4)


def test_runs_on_a_card_alone_are_counted_beside_every_total(runs, tmp_path):
    plays = [Play(1, A), Play(4, A), Play(2, B), Play(2, C), Play(3, D)]
    plays[0].save(runs)
    card = write_json(runs / "scorecard.json", card_of(plays))
    options = runs, "--environments", write_games(tmp_path / "games")
    (finding,) = cli_rows("check", *options)
    assert (finding["path"], finding["code"], finding["occurrences"]) == (str(card), "recording-missing", 4)
    for by, score in {"scorecard": "score", "agent": "mean_score"}.items():
        assert [(row[score], row["unrecorded_runs"]) for row in cli_rows("score", *options, "--by", by)] == [(55, 4)]


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("mine", {"mine": [10, 30, 60]}),
        ("{folder}", {"v1": [10], "v2": [30], "runs": [60]}),
        ("llm {tags}", {"llm agent,big": [10], "llm untagged": [30, 60]}),
    ],
)
def test_the_user_names_the_agent(runs, result, agent, expected):
    (tagged := Play(1)).save(runs / "v1/deep/down", "agents-2026")
    write_json(runs / "v1/deep/card.json", card_of([tagged], tags=["agent", "big"], agent="from the card"))
    Play(2).save(runs / "v2" / new_id())
    Play(3).save(runs)
    found = result(agent=agent)
    assert found.scores_by_agent == expected
    assert {run["agent"] for run in found.runs} == expected.keys()


def test_the_agent_option_joins_agents_but_not_their_evaluations(runs, tmp_path):
    for agent, levels in {"a": 1, "b": 3}.items():
        Play(levels).save(runs, "agents-2026", agent=agent)
    games = write_games(tmp_path / "games")
    (row,) = cli_rows("score", runs, "--environments", games, "--agent", "mine", "--by", "agent")
    assert (row["agent"], row["scorecards"], row["mean_score"]) == ("mine", 2, 35)


def test_the_agent_option_joins_names_that_differ_by_game(runs, result):
    for game_id, levels in {A: 1, B: 3}.items():
        Play(levels, game_id).save(runs, "agents-2026", agent=f"solver-{levels}")
    assert result(agent="mine").means == {"mine": 35}


def everything_in(tables):
    return str([fetch(tables, f"FROM {table}") for table in column(tables, "SHOW TABLES")])


def test_what_a_card_says_is_kept_without_its_credentials(runs, tmp_path):
    (play := Play(2)).save(runs)
    key = "0b5e55ed-hush-4000-8000-000000000001"
    own = {"seed": 7, "sort_key": "v2", "author": "ada", "checkpoint": "/home/ada/run/7.pt"}
    opaque = own | {"note": f"with {key}", "llm": {"OPENAI_API_KEY": "hush"}, "accessToken": "hush"}
    opaque |= {
        "headers": [{"Authorization": "Bearer hush"}],
        "command": "play --api-key hush1Zq7Zq7Zq7Zq7Zq7 --steps=5 HF_TOKEN=hush2Zq7Zq7Zq7Zq7Zq7",
    }
    card = card_of([play], tags=["agent", "v2"], opaque=opaque, open_at="2026-05-01T11:00:00+02:00")
    card |= {"api_key": key, "user_name": "hush-ada", "user_id": "hush-17"}
    card["source_url"] = "https://ada:hush@example.org/ada/agent?token=hush3Zq7Zq7Zq7Zq7Zq7&ref=main"
    write_json(runs / "results.json", {"agent": "planner", "model": "gpt-5.4", "scorecard": card})
    tables = load(runs, environments=write_games(tmp_path / "games"))
    (row,) = fetch(tables, "FROM scorecard_scores")
    assert (row["agent"], row["score"], row["started_at"]) == ("planner", 30, datetime(2026, 5, 1, 9))
    assert (row["tags"], row["source_url"]) == (["agent", "v2"], "https://…@example.org/ada/agent?token=…&ref=main")
    config = json.loads(row["config"])
    assert (config["model"], {key: config["opaque"][key] for key in own}) == ("gpt-5.4", own)
    assert config["opaque"]["command"] == "play --api-key … --steps=5 HF_TOKEN=…"
    assert "hush" not in everything_in(tables)


def test_ducks_settings_go_to_every_pass_without_their_credentials(runs, tmp_path):
    settings = {"agent": "inference", "model": "org/Model-27B", "generated_at": "2026-06-02T11:22:45"}
    write_json(runs / "run_config.json", settings | {"server": {"api_key": "hush", "port": 8000}})
    for number in range(2):
        Play(number + 1).save(runs / "artifacts", "duck", duck_pass=number)
    tables = load(runs, environments=write_games(tmp_path / "games"))
    cards = fetch(tables, "FROM scorecard_scores")
    assert [(card["agent"], card["started_at"]) for card in cards] == [
        ("inference", datetime(2026, 6, 2, 11, 22, 45))
    ] * 2
    config = json.loads(cards[1]["config"])
    assert (config["model"], config["server"]) == ("org/Model-27B", {"api_key": None, "port": 8000})
    assert "hush" not in everything_in(tables)
