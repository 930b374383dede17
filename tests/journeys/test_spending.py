"""From a score to the commit, the settings and the spending behind it."""

import json
from functools import partial

import pytest

from arcledger.tables.curves import curves_of
from scripted import A, B, Play, Result, benchmark_of, card_of, new_id, write_games, write_json
from support import cli, cli_rows, column, load

FIRST, SECOND = "1a2b3c4" + "0" * 33, "5d6e7f8" + "0" * 33


@pytest.fixture
def games(tmp_path):
    return "--environments", write_games(tmp_path / "games")


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def result(runs, games):
    return partial(Result, runs, games=games[1])


def evaluate(folder, *levels, **fields):
    plays = [Play(count, game_id) for count, game_id in zip(levels, (A, B), strict=False)]
    card = card_of(plays, **fields)
    for play in plays:
        play.save(folder / card["card_id"])
    write_json(folder / card["card_id"] / "scorecard.json", card)


@pytest.fixture
def history(runs):
    evaluate(runs, 3, 3, model="small", opaque={"commit": FIRST, "llm": {"temperature": 0.2}, "seed": 1})
    evaluate(runs, 4, 1, model="small", opaque={"commit": SECOND, "llm": {"temperature": 1.0}, "seed": 2})
    return runs


@pytest.mark.parametrize(
    "fields",
    [{"opaque": {"git_sha": FIRST}}, {"source_url": f"https://example.org/a/tree/{FIRST}"}, {"tags": [f"git:{FIRST}"]}],
)
def test_a_card_names_its_commit(runs, result, fields):
    evaluate(runs, 1, **fields)
    assert [card["commit"] for card in result().scorecards] == [FIRST]


def test_duck_names_its_commit_and_model(runs, result, games, tmp_path):
    Play(2).save(runs / "artifacts", "duck")
    write_json(runs / "run_config.json", {"model": "org/small"})
    (runs / "git_info.txt").write_text(f"commit: {FIRST}\r\n")
    assert [(card["commit"], card["model"]) for card in result().scorecards] == [(FIRST, "org/small")]
    cli("bundle", "1a2b", runs, *games, "--output", tmp_path / "a.zip")
    assert "runs scores 30.000" in cli("verify", tmp_path / "a.zip").stdout


def test_the_benchmarking_harness_names_its_model_beside_each_recording(runs, result):
    for agent in ("big", "small"):
        for game_id in (A, B):
            Play(2, game_id).save(runs, "benchmarking", agent=agent)
            meta = {"agent_name": f"{game_id}.{agent}", "model": f"org/{agent}", "run_id": new_id(), "total_steps": 9}
            write_json(runs / f"{game_id}.{agent}.{meta['run_id']}/run_meta.json", meta)
    assert sorted((card["agent"], card["model"]) for card in result().scorecards) == [
        ("big", "org/big"),
        ("small", "org/small"),
    ]


def test_a_label_takes_the_commit_the_model_and_a_setting(history, result, games):
    agents = result(agent="bot-{commit} {model} {config.llm.temperature} {config.absent}").agents
    assert [(row["agent"], row["family"]) for row in agents] == [
        ("bot-1a2b3c4 small 0.2 unknown", "bot"),
        ("bot-5d6e7f8 small 1.0 unknown", "bot"),
    ]
    assert "--agent has {sha}" in cli("score", history, *games, "--agent", "{sha}", status=2).stderr


@pytest.mark.parametrize(
    ("a", "b", "scores"),
    [("1a2b", SECOND, (60, 55)), ("llm.temperature=0.2", "llm.temperature=1", (60, 55)), ("1a2b", "runs", (60, 57.5))],
)
def test_a_side_is_a_commit_a_setting_or_a_family(history, games, a, b, scores):
    overall = cli_rows("compare", a, b, history, *games)[0]
    assert (overall["a"], overall["b"]) == scores


def test_compare_gives_its_verdict_first_and_then_what_differs(history, games):
    said = cli("compare", "1a2b", "5d6e", history, *games, "--games", "bb01", "--max-drop", 5, status=1).stderr
    assert said.startswith("The gate fails: B lost 50.00 points")
    assert f"From A to B: commit {FIRST} → {SECOND}, llm.temperature 0.2 → 1.0.\n" in said
    assert "cc99, which is no game" in cli("score", history, *games, "--games", "cc99", status=2).stderr


def test_two_games_of_one_pass_give_no_interval(runs, games):
    evaluate(runs / "a", 4, 4)
    evaluate(runs / "b", 1, 1)
    done = cli("compare", runs / "a", runs / "b", *games, "--format", "json")
    assert json.loads(done.stdout)[0]["high"] is None
    assert "B is worse" not in done.stderr


def test_ducks_history_gives_curves_that_end_at_the_score(runs, games):
    plays = [Play(2, A), Play(1, B, pace=2)]
    benchmark = benchmark_of(plays)
    for run in benchmark["game_runs"]:
        steps = range(1, sum(run["actions_per_level"]) + 1)
        run["history"] = [
            {"generated_tokens": 9, "uncached_input_tokens": 1, "wallclock_seconds": 2 * n} for n in steps
        ]
    write_json(runs / "benchmark.json", benchmark)
    for play in plays:
        play.save(runs / "artifacts", "duck")
        play.save_viewer_data(runs / "artifacts")
    tables = load(runs, environments=games[1])
    assert tables.execute("SELECT mean_score, total_tokens, seconds FROM agent_scores").fetchall() == [(20, 140, 28)]
    assert curves_of(tables, ["runs"]) == {
        "actions": ([2, 4, 8], [5, 10, 20]),
        "seconds": ([4, 8, 16], [5, 10, 20]),
        "total_tokens": ([20, 40, 80], [5, 10, 20]),
    }
    assert (
        "90% of its score within 8 actions, or 16 seconds, or 80 tokens a play" in cli("explain", runs, *games).stdout
    )


def test_a_curve_ends_at_the_score_though_plays_are_damaged(runs, games):
    Play(4, A).save(runs)
    Play(3, B).save(runs).write_text("")
    (runs / "lost.zip").write_bytes(b"PK")
    tables = load(runs, environments=games[1])
    curve = curves_of(tables, column(tables, "SELECT scorecard_id FROM scorecard_scores"))["actions"]
    assert [curve.scores[-1]] == pytest.approx(column(tables, "SELECT mean_score FROM agent_scores"))


def test_latex_is_a_booktabs_table_in_which_text_stays_text(history, games):
    query = r"SELECT '[a_b] & \input{x} 5%' AS my_name, 1.23456::DOUBLE AS score, NULL AS low"
    assert cli("sql", query, history, *games, "--format", "latex").stdout.splitlines() == [
        r"\begin{tabular}{lrl}",
        r"\toprule",
        r"my\_name & score & low \\",
        r"\midrule",
        r"{[}a\_b] \& \textbackslash{}input\{x\} 5\% & 1.235 & -- \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
