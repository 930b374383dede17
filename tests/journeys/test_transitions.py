"""`arcledger export`, against a plain JSON loop."""

import random
import tarfile
from unittest import mock

import pyarrow.parquet as pq
import pytest

from arcledger.analysis import transitions
from pairs import essence, plain_loop, rows_of
from projects import QuickProject
from support import (
    DEMO,
    GAMES,
    INTO_LAVA,
    RESET,
    UP,
    cli,
    load_whole,
    random_play,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer


@pytest.fixture
def export(tmp_path):
    def run(*arguments, **options):
        output = tmp_path / "out" / "pairs.parquet"
        games = [] if "cwd" in options else ["--environments", GAMES]
        said = cli("export", *arguments, "--output", output, *games, **options).stderr
        return list(rows_of(output)) if output.exists() else None, said

    return run


def test_each_counted_action_is_exported_as_a_plain_loop_reads_it(tmp_path, export):
    chance = random.Random(3)
    dying = [*INTO_LAVA, UP, UP, RESET, RESET, *winning(), UP, RESET, UP]
    files, card = record(tmp_path / "plays", dying, *(random_play(chance) for _ in range(3)), reasoning="Go on.")
    with mock.patch.object(transitions, "_GROUP_ROWS", 16):
        rows, said = export(tmp_path / "plays")
    assert sorted(essence(rows), key=repr) == sorted((pair for file in files for pair in plain_loop(file)), key=repr)
    assert len(rows) == card.total_actions
    assert {row["thought"] for row in rows} == {"Go on."}
    assert "Left out" not in said
    layout = pq.read_metadata(tmp_path / "out" / "pairs.parquet")
    assert {layout.row_group(index).num_rows for index in range(layout.num_row_groups - 1)} == {16}


def test_interleaved_sessions_are_paired_each_with_itself(tmp_path, export):
    files, _ = record(tmp_path / "apart", winning(1), INTO_LAVA)
    mixed = [line for pair in zip(*map(read_lines, files), strict=True) for line in pair]
    rows, _ = export(write_lines(tmp_path / "mixed" / "both.jsonl", mixed))
    for run, file in enumerate(files, 1):
        assert [pair[1:] for pair in essence(row for row in rows if row["run"] == run)] == [
            pair[1:] for pair in plain_loop(file)
        ]


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("level <= runs.levels_completed", range(2, 9)),
        ("levels_completed = 1 AND score > 0 -- the step's", range(8, 11)),
        ("level IN (SELECT level FROM level_scores WHERE loss = 'stalled')", [9, 10]),
    ],
)
def test_where_chooses_actions_and_leaves_their_boards_alone(tmp_path, export, condition, lines):
    (file,), _ = record(tmp_path / "play", [*winning(1), UP, UP])
    rows, _ = export(file, "--where", condition)
    assert essence(rows) == [pair for pair in plain_loop(file) if pair[0] in lines]


@pytest.mark.parametrize(
    ("condition", "message"),
    [("levle = 1", "levle"), ("true) OR (true", "--where is a condition"), ("level = 9", "no transition")],
)
def test_a_condition_that_gives_nothing_writes_nothing(export, condition, message):
    rows, said = export(next(DEMO.glob("recordings/careful/*/*.gz")), "--where", condition, status=2)
    assert rows is None
    assert message in said


def test_the_output_is_never_a_recording(tmp_path):
    assert ".parquet" in cli("export", tmp_path, "--output", tmp_path / "play.jsonl", status=2).stderr


@pytest.mark.parametrize("lost", [3, 7, 10], ids=["within level 1", "that completed level 1", "within level 2"])
def test_no_pair_spans_a_line_that_only_the_card_misses(tmp_path, export, lost):
    (file,), card = record(tmp_path / "play", winning(3))
    (file.parent / "scorecard.json").write_text(card.model_dump_json())
    true_pairs = {pair[1:] for pair in plain_loop(file)}
    rewrite(file, lambda lines: lines.pop(lost))
    rows, said = export(tmp_path / "play")
    assert {pair[1:] for pair in essence(rows)} < true_pairs
    assert sum(row["level"] == 3 for row in rows) == len(winning(3, start=2))
    assert "the official card counts more actions" in said


def test_no_pair_spans_a_gap_in_ducks_numbers(tmp_path, export):
    (file,), _ = record(tmp_path / "play", winning(1))
    events = as_writer("duck", read_lines(file))
    del events[3]
    rows, said = export(write_lines(tmp_path / "duck" / "gt01-c0ffee02_p0_events.jsonl", events))
    assert [pair[1:] for pair in essence(rows)] == [pair[1:] for pair in plain_loop(file) if pair[0] not in (4, 5)]
    assert "1 action right after a line that is missing" in said


def test_what_is_left_out_is_said(tmp_path, export):
    def lose_actions(lines):
        for line in lines:
            line["data"]["action_input"] = {"id": 0, "data": {}}
        return lines

    record(tmp_path / "plays" / "frameless", winning(1), frames=False)
    files, _ = record(tmp_path / "originals", winning(1), [UP, *winning(1)], [UP, UP, *winning(1)])
    late, lost, bare = map(read_lines, files)
    for name, lines in {
        "late": as_writer("agents-2026", late),
        "lost": lose_actions(as_writer("agents-2026", lost)),
        "bare": as_writer("actions-only", bare),
        "broken": [{"data": {"state": "LOST"}}],
    }.items():
        write_lines(tmp_path / "plays" / name / "gt01-c0ffee02.jsonl", lines)
    rows, said = export(tmp_path / "plays")
    assert [pair[1:] for pair in essence(rows)] == [pair[1:] for pair in plain_loop(files[0])][1:]
    for words in (
        "7 actions without frames. `arcledger replay",
        "8 actions that the writer logged without",
        "1 action with no board before",
        "1 recording of actions only",
        "1 rejected recording",
    ):
        assert words in said


def test_a_project_exports_what_its_archive_does(tmp_path, export):
    with tarfile.open(archive := tmp_path / "careful.tar.gz", "w:gz") as packed:
        packed.add(DEMO / "recordings" / "careful", ".")
    project = QuickProject.make(
        tmp_path / "p", environments=[str(GAMES)], recordings={"careful": {"path": str(archive)}}
    )
    project.build()
    stored, packed = export(cwd=project.root)[0], export(archive)[0]
    assert sorted(stored, key=repr) == sorted(packed, key=repr)
    assert [(len(stored),)] == load_whole(archive).execute("SELECT sum(actions) FROM runs").fetchall()
