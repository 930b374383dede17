"""What the files do not say is unknown, and never 0."""

import json

import pytest

from arcledger_schemas.domain import ACTIONS
from browsing import opened
from scripted import write_json
from support import DEMO, GAMES, NEW, RESET, UP, cli, cli_rows, column, load, record, rewrite, winning


@pytest.fixture(scope="module")
def duck(tmp_path_factory):
    """A history with two resets, whose model wrote much after its last action."""
    moves = [*winning(1), *[UP] * 3, RESET, UP, UP, RESET, UP]
    history = [
        {"action": {"id": ACTIONS[action], "data": place}, "generated_tokens": 10, "wallclock_seconds": number}
        for number, (action, place) in enumerate(moves, 1)
    ]
    run = {"game_id": NEW, "history": history, "actions_per_level": [7, 8, 0, 0], "levels_completed": 1}
    card = {"start_time": "2026-06-01T09:00:00", "game_runs": [run | {"solver_note": "tokens=252079"}]}
    return write_json(tmp_path_factory.mktemp("unknown") / "duck/benchmark.json", card).parent


def test_a_history_has_no_game_overs_to_count_or_to_advise_on(duck):
    assert load(duck).execute("SELECT game_overs, resets FROM runs").fetchall() == [(None, 2)]
    said = cli("explain", duck, "--environments", GAMES).stdout
    assert "To see if game overs forced them, add --replay." in said
    assert "by choice" not in said
    assert column(load(duck, replay=True), "SELECT game_overs FROM runs") == [0]


def test_ducks_tokens_are_those_of_the_whole_play_and_say_what_they_count(duck, tmp_path, browser):
    record(tmp_path / "other", winning(1), reasoning={"total_tokens": 5})
    tables = load(duck, tmp_path / "other")
    query = "SELECT agent, total_tokens, has_only_output_tokens, is_local_time FROM agent_scores"
    assert tables.execute(query).fetchall() == [("duck", 252_079, True, True), ("other", 5, False, False)]
    assert column(tables, "SELECT sum(output_tokens) FROM steps") == [150]
    assert "70 output tokens" in cli("explain", duck, "--environments", GAMES).stdout

    cli("report", duck, tmp_path / "other", "--environments", GAMES, "--output", site := tmp_path / "site")
    page = next(site.glob("agents/duck*")).read_text()
    assert ("Output tokens" in page, "2026-06-01 09:00 local time" in page) == (True, True)
    assert "2026-06-01T09:00:00,duck" in (site / "trend.csv").read_text()
    with opened(browser, site, "compare.html#a=duck&b=other") as page:
        assert "For A, only the model's output is counted." in page.locator("#curves").inner_text()
    (run,) = column(tables, "SELECT left(recording_hash, 16) || '-1' FROM runs WHERE agent = 'duck'")
    with opened(browser, site, f"runs/{run}.html#step=2") as page:
        assert page.locator("#thought").inner_text() == ""
        assert "10 tokens" in page.locator("body").inner_text()


def test_a_share_says_what_it_rests_on_and_a_small_part_gives_no_advice(tmp_path):
    record(tmp_path / "plays", [UP] * 10)
    assert "Tell the agent when one had no effect" in cli("explain", tmp_path / "plays", "--environments", GAMES).stdout
    record(tmp_path / "plays", [UP] * 40, frames=False)
    said = cli("explain", tmp_path / "plays", "--environments", GAMES).stdout
    for words in ("That is of the 10 of their 50 actions that have frames", "10/50", "too few frames to show why"):
        assert words in said
    assert "Tell the agent" not in said


def test_a_card_does_not_stand_in_for_a_recording_that_the_engine_disproves(tmp_path):
    (forged,), card = record(tmp_path / "plays", winning(), frames=False)
    forged.with_name("scorecard.json").write_text(card.model_dump_json())
    rewrite(forged, lambda lines: [line["data"]["action_input"].update(id="ACTION1", data={}) for line in lines[1:]])
    record(tmp_path / "plays", winning(), frames=False)
    query = "SELECT mean_score, score_ceiling, unrecorded_runs FROM agent_scores"
    assert load(tmp_path / "plays").execute(query).fetchall() == [(100, 100, 0)]
    assert load(tmp_path / "plays", replay=True).execute(query).fetchall() == [(50, 100, 0)]


def test_a_click_without_a_position_is_played_and_counted(tmp_path):
    moves = json.loads((DEMO / "logs/solutions.json").read_text())["gt01"]
    file, query = write_json(tmp_path / "moves.json", {NEW: [[6], *moves]}), DEMO / "mappings/solutions.sql"
    (run,) = cli_rows("score", file, "--mapping", query, "--replay", "--environments", GAMES, "--by", "run")
    assert (round(run["score"], 3), run["level_actions"][:2]) == (28.625, [12, 12])
    (without := tmp_path / "without.sql").write_text(f"SELECT * EXCLUDE (x, y) FROM ({query.read_text()})")
    assert "expected the columns x and y" in cli("score", file, "--mapping", without, "--replay", status=1).stderr


def test_a_duck_play_with_no_action_keeps_its_tokens(tmp_path):
    run = {"game_id": NEW, "history": [], "actions_per_level": [0] * 4, "levels_completed": 0}
    write_json(tmp_path / "benchmark.json", {"game_runs": [run | {"final_generated_tokens": 9000}]})
    assert column(load(tmp_path), "SELECT total_tokens FROM agent_scores") == [9000]
