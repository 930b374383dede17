"""Finding where two recordings part."""

import hashlib
import shutil

from projects import QuickProject
from support import (
    GAMES,
    OLD,
    RESET,
    UP,
    cli,
    cli_rows,
    read_lines,
    record,
    winning,
    write_lines,
)
from writers import as_writer


def test_diff_across_writers(tmp_path):
    (a,), _ = record(tmp_path, [RESET, *winning(2)], reasoning={"side": "a"})
    (b,), _ = record(tmp_path, [*winning(1), UP, UP, *winning(2, start=1)], reasoning={"side": "b"})
    b = write_lines(tmp_path / "b.jsonl", as_writer("agents-2026", read_lines(b)))
    rows = {row["what"]: row for row in cli_rows("diff", a, b, "--environments", GAMES)}
    actions, step = rows["actions"], len(winning(1)) + 1
    assert (actions["step"], actions["a_line"], actions["b_line"], actions["b"]) == (step, step + 2, step, "ACTION1")
    assert (actions["a_reasoning"], actions["b_reasoning"]) == ('{"side":"a"}', '{"side":"b"}')
    assert rows["frames"]["step"] == step
    assert rows["actions on level 2"]["b"] - rows["actions on level 2"]["a"] == 2


def test_diff_of_versions_and_of_frameless_files(tmp_path):
    (new,), _ = record(tmp_path, winning(1))
    (old, frameless) = (record(tmp_path, winning(1), game_id=OLD, frames=frames)[0][0] for frames in (True, False))
    done = cli("diff", new, old)
    for words in ("versions differ", "actions are the same", f"frames first differ at step {len(winning(1))}"):
        assert words in done.stderr
    assert "frames cannot be compared: B recorded none" in cli("diff", old, frameless).stderr


def test_diff_takes_ids_and_paths_inside_archives(tmp_path):
    (a, b), _ = record(tmp_path / "plays", [UP, RESET, RESET, *winning(1)], [*winning(1)[:3], UP])
    archive = shutil.make_archive(tmp_path / "packed", "zip", a.parent)
    first, second = (hashlib.sha256(file.read_bytes()).hexdigest()[:16] for file in (a, b))

    def parting(*arguments, **options):
        return cli_rows("diff", *arguments, **options)[0]["step"]

    assert parting(f"{archive}/{a.name}", f"{archive}/{b.name}") == parting(f"{first}-2", b, archive) == 4
    assert parting(f"{first}-1", f"{second}-1", tmp_path / "plays") == 1
    assert "Its run 2 went furthest" in cli("diff", a, b).stderr
    assert "holds 2 recordings. Name one, such as" in cli("diff", archive, b, status=2).stderr
    assert "no single recorded play" in cli("diff", f"{first}-3", b, archive, status=2).stderr

    project = QuickProject.make(tmp_path / "ledger", recordings={"plays": {"path": "../plays"}})
    assert "Run `dvc repro`" in cli("diff", f"{first}-2", b, cwd=project.root, status=1).stderr
    project.build()
    assert parting(f"{first}-2", f"{second}-1", cwd=project.root) == 4
