"""The Python interface, and the commit hook."""

import re
import sys

import numpy as np
import pytest
import yaml

import arcledger
from projects import QuickProject, copy_of_game
from support import (
    DEMO,
    GAMES,
    INTO_LAVA,
    RESET,
    ROOT,
    UP,
    cli,
    edited_json,
    load_whole,
    read_lines,
    record,
    run,
    winning,
)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    (file,), _ = record(folder / "plays", [*INTO_LAVA, UP, UP, RESET, *winning(1)])
    project = QuickProject.make(folder / "p", environments=[str(GAMES)], recordings={"a": {"path": "../plays"}})
    project.build()
    return file, project


def test_importing_the_package_loads_no_library():
    loaded = run(sys.executable, "-c", "import sys, arcledger; print(*sys.modules)").stdout.split()
    assert not {"duckdb", "numpy", "pandas", "pandera", "polars", "pyarrow"} & set(loaded)


def test_frames_has_a_board_for_each_step_from_a_path_or_the_store(played):
    file, project = played
    boards = []
    for line in read_lines(file):
        boards.append(line["data"]["frame"][-1] if line["data"]["frame"] else boards[-1])
    ((sha256, steps),) = project.rows("SELECT recording_hash, count(*) FROM steps GROUP BY ALL")
    for frames in (arcledger.frames(file), *(arcledger.frames(sha256[:end], project.root) for end in (12, 64))):
        assert (frames.dtype, frames.shape) == (np.uint8, (steps, 64, 64))
        assert frames.tolist() == boards
    with pytest.raises(arcledger.UsageError, match="no recordings have a hash"):
        arcledger.frames("0" * 12, project.root)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("hasty/*/*-19fac67a-*", "has no frames. `arcledger replay"),
        ("faulty/*/*-2385b861-*", ":4 frame-shape"),
        ("careful", "holds 4 recordings"),
    ],
)
def test_frames_says_why_it_has_none(pattern, message):
    with pytest.raises(arcledger.UsageError, match=message):
        arcledger.frames(*DEMO.glob(f"recordings/{pattern}"))


def test_a_query_becomes_any_data_frame_and_can_call_the_formula(played):
    file, project = played
    query = "SELECT *, run_score(rules, [9, 15, 24, 18], level_actions, levels_completed) AS again FROM runs"
    for tables in (load_whole(file), arcledger.connect(project.root)):
        with tables:
            assert list(tables.sql(query).df()["again"]) == [pytest.approx(3.6)]
            assert tables.sql(query).pl()["score"].to_list() == [pytest.approx(3.6)]
            assert tables.sql(query).arrow().read_all()["actions"].to_pylist() == [15]


def test_load_takes_games_splits_and_groups_and_rank_gives_a_data_frame():
    options = {"groups": {"same": ["original", "renamed"]}, "splits": {"demo": ["gt01"]}, "games": "demo"}
    tables = load_whole(DEMO / "experiments", **options)
    ranking = arcledger.rank(tables, against="same")
    assert ranking.df()[["agent", "passes", "verdict"]].values.tolist() == [
        ["look-first", 8, "better"],
        ["same", 16, "reference"],
        ["rush", 8, "worse"],
    ]
    assert tables.execute("SELECT count(*) FROM split_scores").fetchall() == [(3,)]
    assert "B is worse" in str(arcledger.compare(tables, "same", "rush"))
    with pytest.raises(arcledger.UsageError, match="measure"):
        arcledger.rank(tables, measure="speed")


def test_one_line_or_document_is_checked_in_the_callers_process(played):
    line = read_lines(played[0])[1]
    assert arcledger.check_line(line) == []
    line["data"]["frame"][0].pop()
    assert [(each.code, each.message) for each in arcledger.check_line(line)] == [
        ("frame-shape", "grid 1 has 63 rows, expected 64")
    ]
    assert arcledger.check_metadata('{"game_id": "ab01-v1", "baseline_actions": [4]}') == []
    (problem,) = arcledger.check_metadata({"game_id": "ab01-v1", "baseline_actions": [-4]})
    assert isinstance(problem, arcledger.Problem)


def test_the_commit_hook_checks_recordings_and_metadata_only(tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    record(tmp_path / "recordings", [UP], frames=False)
    metadata = copy_of_game(tmp_path / "environment_files") / "metadata.json"
    (tmp_path / "package-metadata.json").write_text("{}")
    names = [str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*")]
    command = [*hook["entry"].split()[1:], *filter(re.compile(hook["files"]).search, names)]
    assert "1 recording, 1 metadata file: 0 errors" in cli(*command, cwd=tmp_path).stderr
    with edited_json(metadata) as document:
        document["baseline_actions"][0] = -1
    assert "metadata.json" in cli(*command, cwd=tmp_path, status=1).stdout
