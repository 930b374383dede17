"""`arcledger explain`, and the split of the points behind it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcledger.analysis.explain import explain
from arcledger.analysis.sides import Side
from arcledger.tables.losses import costliest_levels, shares_of_side
from scripted import GAME_IDS, Play, benchmark_of, write_games, write_json
from support import GAMES, INTO_LAVA, NEW, RESET, UP, cli, cli_rows, fetch, load, record, rewrite, winning

RIGHT, LEFT, DOWN = (4, {}), (3, {}), (2, {})
BASELINES = {"aa01-v1": [9, 15, 24, 18], "bb01-v1": [40], "cc01-v1": [5, 5, 300, 7, 61, 20, 11]}


@st.composite
def official_runs(draw):
    game_id = draw(st.sampled_from(list(BASELINES)))
    levels = len(BASELINES[game_id])
    completed = draw(st.integers(0, levels))
    played = min(levels, completed + draw(st.booleans()))
    actions = [draw(st.integers(1, 3 * baseline)) for baseline in BASELINES[game_id][:played]]
    return game_id, completed, actions + [0] * (levels - played)


def write_card(folder, card_id, runs):
    games = {}
    for number, (game_id, completed, actions) in enumerate(runs):
        run = {"guid": f"{card_id}-{number}", "levels_completed": completed, "level_actions": actions}
        games.setdefault(game_id, []).append(run | {"actions": sum(actions), "state": "NOT_FINISHED"})
    card = {"card_id": card_id, "environments": [{"id": game_id, "runs": runs} for game_id, runs in games.items()]}
    (folder / card_id).mkdir(parents=True)
    (folder / card_id / "scorecard.json").write_text(json.dumps(card))


@settings(max_examples=6)
@given(
    cards=st.lists(st.lists(official_runs(), min_size=1, max_size=5), min_size=12, max_size=12),
    rules=st.sampled_from(["2026-04", "2026-04", "2026-03", "2026-01"]),
    budget=st.sampled_from([None, 1.5, 0.9]),
)
def test_the_parts_add_up_to_what_the_score_lacks(tmp_path_factory, cards, rules, budget):
    folder = tmp_path_factory.mktemp("cards")
    for game_id, baseline in BASELINES.items():
        (folder / "games" / game_id).mkdir(parents=True)
        metadata = {"game_id": game_id, "baseline_actions": baseline}
        (folder / "games" / game_id / "metadata.json").write_text(json.dumps(metadata))
    for number, runs in enumerate(cards):
        write_card(folder / "agent", f"card{number:02}", runs)
    tables = load(folder / "agent", environments=folder / "games", rules=rules, budget=budget)
    card_ids = [f"card{number:02}" for number in range(len(cards))]
    by_game = "SELECT avg(score) FROM game_scores WHERE list_contains(?, scorecard_id) GROUP BY game_id"
    for ids in (card_ids, *(card_ids[start : start + 1 + start % 3] for start in range(0, 12, 2))):
        split, levels = shares_of_side(tables, ids), costliest_levels(tables, ids, 99)
        means = [mean for (mean,) in tables.execute(by_game, [ids]).fetchall()]
        assert split.score == pytest.approx(sum(means) / len(means), abs=1e-9)
        assert split.unreached + split.stalled + split.slow == pytest.approx(100 - split.score, abs=1e-9)
        assert sum(level["points"] for level in levels) == pytest.approx(split.stalled + split.slow, abs=1e-9)
        assert sum(level["points_behind"] for level in levels) == pytest.approx(split.unreached, abs=1e-9)


def test_the_shares_of_side_one_run_by_hand(tmp_path):
    """Level 1 takes twice its baseline of 9, and level 2 is given up. The worse run does not count."""
    (file, _), _ = record(tmp_path / "mine", [UP] * 11 + winning(1) + [UP] * 20, [UP])
    record(tmp_path / "people", winning(1), winning(2), frames=False)
    arguments = "explain", "mine", tmp_path / "mine", "--environments", GAMES, "--humans", tmp_path / "people"
    *parts, second, first = cli_rows(*arguments)
    assert {row["scope"]: row["points"] for row in parts} == {"score": 2.5, "unreached": 70, "stalled": 20, "slow": 7.5}
    assert (second["level"], second["points"], second["points_behind"], second["idle_share"]) == (2, 20, 70, 1)
    assert (second["human_plays"], second["human_completions"], second["human_median_actions"]) == (2, 1, 12)
    assert (second["path"], second["line"], second["evidence"]) == (str(file), 20, "20 in a row with no new board")
    assert (first["level"], first["points"], first["idle_share"]) == (1, 7.5, pytest.approx(11 / 18))

    assert "at its baseline, would score 22.50." in cli(*arguments).stdout

    score, unreached, stalled, *_ = cli_rows(*arguments, "--budget", 1.5)
    assert (score["points"], unreached["points"], stalled["points"], score["budget"]) == (0, 90, 10, 1.5)


def test_a_level_that_blocks_a_game_comes_before_a_slow_one(tmp_path):
    record(tmp_path / "mine", [*winning(3), *[UP] * 40, *winning(start=3)], frames=False)
    record(tmp_path / "mine", [UP], frames=False)
    *_, blocking, slow = cli_rows("explain", tmp_path / "mine", "--environments", GAMES)
    assert (blocking["level"], slow["level"]) == (1, 4)
    assert blocking["points"] < slow["points"]


ADVICE = {
    "Allow more time": ([RIGHT, RIGHT], 3),
    "change nothing, mostly ACTION1": ([RIGHT, *[UP] * 9], 3),
    "in circles": ([RIGHT, *[LEFT, RIGHT] * 5], 3),
    "Game overs throw away": ([*INTO_LAVA, RESET] * 2, 8),
    "by choice": ([RIGHT, RIGHT, RIGHT, RESET] * 3, 5),
    "not the goal": ([RIGHT, RIGHT, RIGHT, DOWN, DOWN, LEFT, UP, UP, RIGHT, RIGHT], 2),
}


def test_the_advice_fits_the_play_and_points_at_its_line(tmp_path):
    plays = {words: play for words, (play, _) in ADVICE.items()} | {"no frames": [UP] * 10}
    for words, play in plays.items():
        record(tmp_path / words, play, frames=words != "no frames")
    tables = load(*tmp_path.iterdir())
    for words, (_, line) in (ADVICE | {"no frames": (None, 2)}).items():
        side = Side(words, fetch(tables, "FROM scorecard_scores WHERE agent = ?", words), tables)
        (level,) = explain(tables, side, 5).levels
        assert words in level["advice"]
        assert level["line"] == line


@pytest.mark.parametrize("format_name", ["table", "markdown", "csv"])
def test_a_budget_and_the_range_are_stated(tmp_path, format_name):
    Play(2, NEW, pace=100).save(tmp_path)
    (tmp_path / Play(1, NEW).name()).write_text("")
    said = cli("explain", tmp_path, "--environments", GAMES, "--budget", 5, "--format", format_name).output
    assert "stopped at 5 times its baseline" in said
    assert "scores 0.00 to 50.00 on 1 game" in said
    assert format_name != "table" or len(said.splitlines()) <= 30


def test_a_level_that_was_finished_past_the_budget_is_called_slow(tmp_path):
    record(tmp_path / "late", [UP] * 11 + winning(1), frames=False)
    *_, level = cli_rows("explain", tmp_path / "late", "--environments", GAMES, "--budget", 1.5)
    assert "by a long way" in level["advice"]


def test_a_perfect_score_and_no_score(tmp_path):
    record(tmp_path / "perfect", winning(), frames=False)
    assert "lost no points" in cli("explain", tmp_path / "perfect", "--environments", GAMES).stdout
    assert "no score to explain" in cli("explain", tmp_path / "perfect", status=2).stderr


def test_it_prints_the_thought_at_its_line_and_the_last_one(tmp_path):
    def think(lines):
        for number, line in enumerate(lines[1:], 2):
            line["data"]["action_input"]["reasoning"] = {"why": f"Line\n{number} " + "and so on " * 40 + "Done."}

    (file,), _ = record(tmp_path, [*winning(1), *[UP] * 20], frames=False)
    rewrite(file, think)
    *_, level = cli_rows("explain", tmp_path, "--environments", GAMES)
    assert [level[name].split()[1] for name in ("thought", "last_thought")] == [str(level["line"]), "28"]
    said = cli("explain", tmp_path, "--environments", GAMES).stdout
    assert f"It thought: Line {level['line']} and so on" in said
    assert "Its last thought on the level: Line 28 and so on" in said
    (file,), _ = record(tmp_path / "slow", [*[UP] * 9, *winning(1), UP], frames=False)
    rewrite(file, think)
    levels = [row for row in cli_rows("explain", file, "--environments", GAMES) if row["scope"] == "level"]
    assert {row["level"]: row["last_thought"].split()[1] for row in levels} == {1: "17", 2: "18"}


def test_of_levels_that_tie_those_that_others_passed_come_first(tmp_path):
    for game_id, levels in zip(GAME_IDS, (0, 0, 2, 0), strict=True):
        Play(0, game_id).save(tmp_path / "stuck")
        Play(levels, game_id).save(tmp_path / "other")
    command = "explain", "stuck", tmp_path / "stuck", tmp_path / "other", "--environments", write_games(tmp_path / "g")
    assert "4 levels tie, at 25.00 points each. Those that most plays" in cli(*command).stdout
    first = next(row for row in cli_rows(*command) if row["scope"] == "level")
    assert (first["game_id"], first["runs_completed"], first["runs_reached"]) == (GAME_IDS[2], 1, 2)


def test_it_says_when_plays_ended_at_the_time_limit(tmp_path):
    plays = [Play(1, game_id) for game_id in GAME_IDS[:3]]
    document = benchmark_of(plays, end_time="2026-07-01T10:00:00")
    for run, seconds in zip(document["game_runs"], (599.5, 601, 120), strict=True):
        run |= {"state": "gave_up", "final_wallclock_seconds": seconds}
    write_json(tmp_path / "run/benchmark.json", document)
    command = "explain", tmp_path / "run", "--environments", write_games(tmp_path / "games")
    assert "time limit" not in cli(*command).stdout
    write_json(tmp_path / "run/run_config.json", {"max_runtime_minutes_per_game": 10})
    assert "2 of 3 plays ended at the time limit, after a median of 6 actions." in cli(*command).stdout
    for run in document["game_runs"]:
        times = [run["final_wallclock_seconds"] * number / 6 for number in range(1, 7)]
        run["history"] = [{"action": {"id": "ACTION1"}, "wallclock_seconds": seconds} for seconds in times]
    write_json(tmp_path / "run/benchmark.json", document)
    assert "at the time limit, after a median of 10 minutes and 6 actions." in cli(*command).stdout
