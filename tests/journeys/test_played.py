"""Lists of actions, scored from what the engine returns. The toolkit's own recording of each is the truth."""

import hashlib
import json
import shutil
from random import Random

import pytest

import arcledger
from arcledger_schemas.domain import ACTIONS
from projects import QuickProject
from support import (
    DEMO,
    GAMES,
    NEW,
    OLD,
    cli,
    cli_rows,
    column,
    load_whole,
    random_play,
    read_lines,
    record,
    winning,
    write_lines,
)
from writers import as_writer

SOLUTIONS = DEMO / "mappings/solutions.sql"
RUNS = "SELECT level_actions, state, resets, score FROM runs ORDER BY path, run"
STEPS = "SELECT action, x, y, state, level, effect, frame_hash, is_counted FROM steps ORDER BY line"


def write_solutions(file, **games):
    lists = {game: [[action, *place.values()] for action, place in actions] for game, actions in games.items()}
    return write_lines(file, [lists])


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(3))
def test_a_list_gives_what_the_toolkit_recorded_and_keeps_its_identity(tmp_path, seed):
    (file,), _ = record(tmp_path / "toolkit", lambda game: _opened(game, seed))
    bare = write_lines(tmp_path / "bare/gt01.jsonl", as_writer("actions-only", read_lines(file)))
    truth, played = load_whole(file), load_whole(bare, replay=True)
    for query in (RUNS, STEPS):
        assert played.execute(query).fetchall() == truth.execute(query).fetchall()
    identity = "SELECT path, recording_hash, writer, has_frames FROM recordings"
    sha256 = hashlib.sha256(bare.read_bytes()).hexdigest()
    assert played.execute(identity).fetchall() == [(str(bare), sha256, "actions-only", True)]
    assert set(column(played, "SELECT is_verified FROM runs")) == {True}


def _opened(game, seed):
    """A list that began with RESET could not say whether that was the opening one."""
    yield 1, {}
    yield from random_play(Random(seed))(game)


def test_a_game_without_a_version_is_tried_on_each(tmp_path):
    def version(actions):
        tables = load_whole(write_solutions(tmp_path / "s.json", gt01=actions), mapping=SOLUTIONS, replay=True)
        assert "version-assumed" in column(tables, "SELECT code FROM findings")
        return tables.execute("SELECT game_id, levels_completed FROM runs").fetchall()

    assert version(winning(4, OLD)) == [(OLD, 4)]
    assert version(winning(1, OLD)) == [(NEW, 1)]


def test_the_engine_checks_what_a_log_states(tmp_path):
    log = json.loads((DEMO / "logs/results.json").read_text())
    honest = load_whole(DEMO / "logs/results.json", mapping=DEMO / "mappings/results.sql", replay=True)
    assert honest.execute("SELECT is_verified, state FROM runs").fetchall() == [(True, "NOT_FINISHED")]
    log[0]["moves"][9]["levels_completed"] = 1
    forged = load_whole(
        write_lines(tmp_path / "forged.json", [log]), mapping=DEMO / "mappings/results.sql", replay=True
    )
    assert forged.execute("SELECT code, line FROM findings").fetchall() == [("replay-mismatch", 11)]
    assert column(forged, "SELECT score FROM runs") == []


def test_without_the_engine_or_a_source_a_list_has_no_score(tmp_path):
    file = write_solutions(tmp_path / "s.json", **{"ls20-9607627b": winning(1)})
    assert column(load_whole(file, mapping=SOLUTIONS), "SELECT code FROM findings") == ["needs-replay"]
    assert column(load_whole(file, mapping=SOLUTIONS, replay=True), "SELECT code FROM findings") == [
        "needs-replay",
        "replay-failed",
    ]


def test_the_same_bytes_under_two_games_are_two_plays(tmp_path):
    lines = [{"data": {"action_input": {"id": ACTIONS[action], "data": place}}} for action, place in winning(2)]
    for game_id in (OLD, NEW):
        write_lines(tmp_path / f"{game_id}.jsonl", lines)
    found = (
        load_whole(tmp_path, replay=True).execute("SELECT game_id, levels_completed FROM runs ORDER BY 1").fetchall()
    )
    assert found == [(OLD, 1), (NEW, 2)]


def test_every_command_works_on_a_played_list(tmp_path):
    for name, actions in {"good": winning(), "bad": [(1, {})] * 9 + winning(1)}.items():
        write_solutions(tmp_path / name / "s.json", gt01=actions)
    good, bad = tmp_path / "good", tmp_path / "bad"
    reading = ["--mapping", SOLUTIONS, "--match", "*.json", "--replay", "--environments", GAMES]
    (run,) = cli_rows("score", good, "--by", "run", *reading)
    assert (run["score"], run["is_verified"]) == (100, True)
    assert cli_rows("compare", good, bad, *reading)[0]["b"] == pytest.approx(10 * (9 / 16) ** 2)
    assert "s.json#gt01:" in cli("explain", bad, *reading).stdout
    assert "Wrote 16 transitions" in cli("export", bad, "--output", tmp_path / "t.parquet", *reading).stderr
    said = cli("report", good, "--output", tmp_path / "site", *reading).stderr
    assert "1 of 1 recorded play has a viewer" in said
    cli("bundle", good, "--output", tmp_path / "b.zip", *reading)
    checks = cli_rows("verify", tmp_path / "b.zip", "--replay", "--environments", GAMES)
    assert "The engine reproduced 1 recording." in [check["message"] for check in checks]


def test_a_project_plays_again_only_the_game_that_changed(tmp_path):
    games = shutil.copytree(GAMES, tmp_path / "games")
    other = games / "gt02/v1"
    write_lines(other / "metadata.json", [{"game_id": "gt02-v1", "baseline_actions": [9, 15, 24, 18]}])
    (other / "gt02.py").write_text(source := (DEMO / "gates.py").read_text().replace("Gt01", "Gt02"))
    write_solutions(tmp_path / "logs/s.json", gt01=winning(), gt02=winning(2))
    (file,), _ = record(tmp_path / "toolkit", winning(1))
    write_lines(tmp_path / "logs/bare.jsonl", as_writer("actions-only", read_lines(file)))
    logs = {"path": "../logs", "mapping": str(SOLUTIONS), "match": "s.json"}
    project = QuickProject.make(tmp_path / "ledger", environments=["../games"], recordings={"own": logs})
    project.build()
    unplayed, scores = project.digests(), "SELECT round(score, 6) FROM runs ORDER BY path"

    project.params(validate={"replay": True})
    assert "The engine played 3 lists" in project.build()
    assert project.rows(scores) == [(10,), (100,), (30,)]
    assert "played" not in project.build()
    (sha256,) = project.rows("SELECT recording_hash FROM runs WHERE path = 'bare.jsonl'")[0]
    assert (arcledger.frames(sha256, project.root) == arcledger.frames(file)).all()

    (other / "gt02.py").write_text(
        source.replace("########/#P..#..#", "########/#P#.#..#").replace("#.~.D..#", "##~.D..#")
    )
    assert "The engine played 1 list " in project.build()
    assert project.rows(scores) == [(10,), (100,), (10,)]
    (other / "gt02.py").write_text(source)
    project.params(validate={"replay": False})
    project.build()
    assert project.rows(scores) == []
    assert project.digests()["data/tables/runs.parquet"] == unplayed["data/tables/runs.parquet"]
