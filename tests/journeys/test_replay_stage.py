"""Replay inside `dvc repro`."""

import shutil

from support import (
    GAMES,
    NEW,
    record,
    rewrite,
    winning,
)


def test_only_replay_runs_a_game_and_only_once(tmp_path, new_project):
    games, mark = shutil.copytree(GAMES, tmp_path / "games"), tmp_path / "ran"
    source = games.joinpath(*NEW.split("-"), "gt01.py")
    source.write_text(source.read_text() + f"\nopen({str(mark)!r}, 'a').write('x')\n")
    (_, painted), _ = record(tmp_path / "plays", winning(1), winning(2))
    rewrite(painted, lambda lines: lines[4]["data"]["frame"][-1][63].__setitem__(63, 1))
    project = new_project(tmp_path / "plays", environments=games)
    project.repro()
    assert project.rows("SELECT is_verified FROM runs") == [(None,), (None,)]
    assert not mark.exists()

    project.set(validate={"replay": True})
    project.repro("tables")
    assert project.rows("SELECT is_verified, levels_completed FROM runs") == [(True, 1)]
    assert project.rows("SELECT code, line FROM findings") == [("replay-mismatch", 5)]
    record(tmp_path / "plays", winning(3))
    assert "Replayed 1 recording; 2 of 3 are verified" in project.repro("validate")
    assert mark.read_text() == "xxx"
