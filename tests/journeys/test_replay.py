"""Proving and restoring recordings."""

import json
import os
import random
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest

from arcledger.cli.options import Reading
from arcledger.replay.sources import game_sources
from arcledger.validate.replays import restored_frames
from competition import record_in_competition
from support import (
    GAMES,
    INTO_LAVA,
    NEW,
    OLD,
    RESET,
    UP,
    cli_rows,
    column,
    load_whole,
    random_play,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer

SECOND_LEVEL = 2 + len(winning(1))  # The line of its first action.


def replay(*arguments, games=GAMES, **options):
    return {row["path"]: row for row in cli_rows("replay", *arguments, "--environments", games, **options)}


def test_restored_frames_equal_the_originals(tmp_path):
    chance, originals = random.Random(5), {}
    for number in range(12):
        (file,), _ = record(
            tmp_path / "framed", random_play(chance, 100), level_only=number % 3 == 0, reasoning={"n": 1}
        )
        lines = read_lines(file)
        frameless = [
            line | {"data": {key: value for key, value in line["data"].items() if key != "frame"}} for line in lines
        ]
        originals[str(write_lines(tmp_path / "frameless" / file.name, frameless))] = lines
    rows = replay(tmp_path / "frameless", "--output", tmp_path / "restored")
    assert {row["status"] for row in rows.values()} == {"verified"}
    assert {row["resets"] for row in rows.values()} == {"default", "level-only"}
    assert any(line["data"]["frame"] == [] for lines in originals.values() for line in lines)
    for path, lines in originals.items():
        assert read_lines(rows[path]["output"]) == lines


def test_forgeries_are_caught_at_their_line(tmp_path):
    trimmed, forged, painted, animated, honest = record(tmp_path, *[winning(2)] * 5)[0]
    rewrite(trimmed, lambda lines: lines.pop(3))
    rewrite(forged, lambda lines: lines[SECOND_LEVEL - 3]["data"].update(levels_completed=1))
    rewrite(painted, lambda lines: lines[4]["data"]["frame"][-1][63].__setitem__(63, 1))
    rewrite(animated, lambda lines: lines[SECOND_LEVEL - 2]["data"]["frame"][0][0].__setitem__(0, 1))
    (old,), _ = record(tmp_path, winning(2, OLD), game_id=OLD)
    old.write_text(old.read_text().replace(OLD, NEW))
    (cropped,), _ = record(tmp_path, winning(1))
    rewrite(cropped, lambda lines: lines[2]["data"]["frame"][-1].pop())
    rows = replay(tmp_path, status=1)
    assert (rows[str(cropped)]["status"], rows[str(cropped)]["line"]) == ("replay-mismatch", 3)
    outcomes = [(rows[str(file)]["status"], rows[str(file)]["line"]) for file in (trimmed, forged, painted, old)]
    assert outcomes == [("replay-mismatch", line) for line in (4, SECOND_LEVEL - 2, 5, SECOND_LEVEL - 1)]
    assert "levels_completed is 1, expected 0" in rows[str(forged)]["message"]
    assert (rows[str(old)]["fits_game_id"], f"fits {OLD}" in rows[str(old)]["message"]) == (OLD, True)
    assert [(rows[str(file)]["status"], "warning" in rows[str(file)]["message"]) for file in (animated, honest)] == [
        ("verified", True),
        ("verified", False),
    ]


def test_other_writers_replay_and_an_action_list_becomes_scorable(tmp_path):
    (file,), card = record(tmp_path / "toolkit", [*INTO_LAVA, RESET, *winning()])
    for writer in ("server", "agents-2025", "agents-2026", "duck", "actions-only"):
        write_lines(tmp_path / "in" / writer / f"{NEW}_p0_events.jsonl", as_writer(writer, read_lines(file), card))
    rows = replay(tmp_path / "in", "--output", tmp_path / "out")
    statuses = {Path(path).parent.name: row["status"] for path, row in rows.items()}
    assert statuses == dict.fromkeys(statuses, "verified") | {"actions-only": "replayed"}
    assert not any("warning" in row["message"] for row in rows.values())
    tables = load_whole(tmp_path / "out/actions-only")
    assert column(tables, "SELECT level_actions FROM runs") == [card.environments[0].runs[0].level_actions]
    assert tables.execute("SELECT writer, status, has_frames FROM recordings").fetchall() == [
        ("toolkit", "valid", True)
    ]
    assert column(tables, "SELECT played_score FROM runs") == [None]  # Its steps have no day.


def test_duck_logs_are_tried_with_level_only_resets_first(tmp_path):
    (file,), _ = record(tmp_path / "toolkit", [RESET, *winning(1)], level_only=True)
    log = write_lines(tmp_path / "duck" / f"{NEW}_p0_events.jsonl", as_writer("duck", read_lines(file)))
    shutil.copy(log, log.with_name(f"{NEW}_p1_events.jsonl"))
    rewrite(log, lambda lines: lines.pop())
    assert {row["resets"] for row in replay(log.parent, "--output", tmp_path / "out").values()} == {"level-only"}
    # The passes must not merge into their best.
    assert column(load_whole(tmp_path / "out"), "SELECT score > 0 FROM scorecard_scores ORDER BY score") == [
        False,
        True,
    ]


@pytest.mark.parametrize("frames", [True, False])
def test_both_sides_of_a_competition_are_verified(tmp_path, frames):
    play = [RESET, *winning(1), RESET, RESET, *winning(2, start=1), RESET, UP, RESET, RESET, *winning(3, start=2)]
    play += [RESET, RESET, *winning(start=3)]  # Recorded as two steps to the right, where level four has lava.
    client, server, card = record_in_competition(tmp_path, play, frames=frames)
    forged = write_lines(tmp_path / "forged.jsonl", [*read_lines(client)[:-3], *read_lines(client)[-2:]])
    rows = replay(client, server, forged, "--output", tmp_path / "restored", status=1)
    assert [(rows[str(file)]["status"], rows[str(file)]["resets"]) for file in (client, server, forged)] == [
        ("verified", "competition"),
        ("verified", "default"),
        ("replay-mismatch", None),
    ]
    assert not any("warning" in row["message"] for row in rows.values())
    assert column(load_whole(rows[str(client)]["output"]), "SELECT level_actions FROM runs") == [card["level_actions"]]


def test_all_grids_are_restored_for_the_recordings_that_are_asked_for(tmp_path):
    (framed,), _ = record(tmp_path / "framed", winning(2))
    (wanted, forged, _), _ = record(tmp_path / "plays", winning(2), winning(1), winning(3), frames=False)
    rewrite(forged, lambda lines: lines.pop(3))
    with Reading([GAMES]).ledger([tmp_path / "plays"]) as (ledger, origin):
        hashes = dict(ledger.validated.files.select("path", "recording_hash").iter_rows())
        verdicts = dict(restored_frames(ledger.validated, origin, [hashes[str(wanted)], hashes[str(forged)]]))
    assert len(verdicts) == 2
    assert verdicts[hashes[str(wanted)]].grids == {
        number: np.array(line["data"]["frame"], np.uint8).tobytes() for number, line in enumerate(read_lines(framed), 1)
    }
    assert (verdicts[hashes[str(forged)]].grids, verdicts[hashes[str(forged)]].status) == ({}, "replay-mismatch")


def test_a_play_that_is_split_over_files_is_replayed_whole(tmp_path):
    (file,), _ = record(tmp_path / "toolkit", winning(2))
    lines = as_writer("agents-2026", read_lines(file))
    first = write_lines(tmp_path / "parts" / "a.jsonl", lines[:9])
    write_lines(tmp_path / "parts" / "b.jsonl", lines[9:])
    ((path, row),) = replay(tmp_path / "parts").items()
    assert (path, row["status"]) == (str(first), "verified")
    assert row["message"].endswith("2 of 4 levels")
    (trimmed,) = cli_rows("trim", tmp_path / "parts", "--output", tmp_path / "out", "--environments", GAMES)
    assert trimmed["level_actions_after"] == [len(winning(1)), len(winning(2, start=1))]
    rewrite(first.with_name("b.jsonl"), lambda lines: lines[-1]["data"]["frame"][-1][0].__setitem__(0, 1))
    assert replay(tmp_path / "parts", status=1)[str(first)]["line"] == len(lines)


def test_a_source_that_is_history_is_tried_last(tmp_path):
    with Reading([GAMES]).ledger([GAMES]) as (ledger, origin):
        present = next(item for item in origin.inputs if item.kind == "game-source" and "c0ffee02" in item.path)
        (tmp_path / "former.py").write_text("former")
        former = msgspec.structs.replace(present, file=str(tmp_path / "former.py"), is_present=False)
        sources = game_sources([present, former], ledger.validated.metadata)["gt01"]
    assert [source.code for source in sources] == [Path(present.file).read_bytes(), b"former"]
    assert {source.game_id for source in sources} == {NEW}


def test_a_group_of_zombies_is_no_error(tmp_path, monkeypatch):
    def as_on_macos(group, number, kill=os.killpg):
        kill(group, number)
        raise PermissionError

    monkeypatch.setattr(os, "killpg", as_on_macos)
    (file,), _ = record(tmp_path, winning(1))
    assert replay(file)[str(file)]["status"] == "verified"


def test_restoring_never_overwrites_an_input(tmp_path):
    (file,), _ = record(tmp_path, winning(1), frames=False)
    before = file.read_bytes()
    assert Path(replay(tmp_path, "--output", tmp_path)[str(file)]["output"]).parent == file.parent
    assert file.read_bytes() == before


MISCHIEF = {
    "crash": ("raise ValueError('boom')", "of its source: 'boom'"),
    "exit": ("__import__('os')._exit(3)", "ended its process"),
    "hang": ("__import__('time').sleep(600)", "over 2 seconds"),
    "greed": ("bytearray(3 * 2**30)", "MemoryError"),
    "print": ("print('noise' * 99999); __import__('os').write(2, b'noise')", "end in"),
    "peek": ("assert 'ARC_API_KEY' not in __import__('os').environ", "end in"),
}


def test_a_bad_game_costs_one_finding(tmp_path):
    (file,), _ = record(tmp_path / "toolkit", winning(1), frames=False)
    source = GAMES.joinpath(*NEW.split("-"), "gt01.py").read_text()
    for name in (*MISCHIEF, "sourceless"):
        home = tmp_path / "games" / name / "v1"
        home.mkdir(parents=True)
        (home / "metadata.json").write_text(json.dumps({"game_id": f"{name}-v1", "class_name": "Gt01"}))
        if name in MISCHIEF:
            (home / "gt01.py").write_text(
                source.replace("self.act(self.action)", f"self.act(self.action); {MISCHIEF[name][0]}")
            )
        (tmp_path / f"{name}.jsonl").write_text(file.read_text().replace(NEW, f"{name}-v1"))
    lost = as_writer("agents-2026", read_lines(file))
    write_lines(tmp_path / "lost.jsonl", [line | {"data": line["data"] | {"action_input": {"id": 0}}} for line in lost])
    files = sorted(tmp_path.glob("*.jsonl"))
    rows = replay(*files, "--timeout", 2, games=tmp_path / "games", status=1, env={"ARC_API_KEY": "secret"})
    expected = {name: words for name, (_, words) in MISCHIEF.items()} | {"sourceless": "no source", "lost": "lost the"}
    for name, words in expected.items():
        assert words in rows[str(tmp_path / f"{name}.jsonl")]["message"]
