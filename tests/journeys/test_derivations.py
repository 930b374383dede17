"""Trimming recordings, and playing them on another version."""

import hashlib
import random
import shutil
from pathlib import Path

import pytest

from competition import record_in_competition
from support import (
    GAMES,
    INTO_LAVA,
    NEW,
    OLD,
    RESET,
    UP,
    cli,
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

LEFT, RIGHT = (3, {}), (4, {})
WASTE = [UP, *INTO_LAVA, UP, RESET, RIGHT, LEFT, UP]  # On level one, and back at its start.
SHORTEST = [len(winning(level + 1, start=level)) for level in range(4)]


def trim(*paths, output, games=GAMES, options=(), status=0):
    return cli_rows("trim", *paths, "--output", output, "--environments", games, *options, status=status)


def statuses(*paths, games=GAMES):
    return {row["status"] for row in cli_rows("replay", *paths, "--environments", games)}


def actions_in(file):
    return [line["data"]["action_input"]["id"] for line in read_lines(file)]


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.jsonl")}


def test_trim_leaves_the_shortest_way_and_the_unfinished_tail(tmp_path):
    detour = [RIGHT, RIGHT, (2, {}), (2, {}), UP, *winning(2, start=1)[3:]]
    tail = [UP, RIGHT, LEFT, RESET, UP]
    play = [*WASTE, *winning(1), *detour, *tail, RESET, RESET, UP, UP]
    (file,), card = record(tmp_path / "ann", play, frames=False, reasoning={"why": "because"})
    first, second = trim(tmp_path / "ann", output=tmp_path / "out")
    official = card.environments[0].runs
    assert (first["status"], first["level_actions_after"]) == ("trimmed", SHORTEST[:2])
    assert (first["level_actions_before"], first["actions_before"]) == (
        official[0].level_actions[:2],
        official[0].actions,
    )
    assert (first["score_before"], first["score_after"]) == pytest.approx((official[0].score, 30))
    assert (second["run"], second["status"], second["actions_after"]) == (2, "unchanged", 2)
    lines = read_lines(first["output"])
    assert actions_in(first["output"])[-len(tail) - 4 :] == actions_in(file)[-len(tail) - 4 :]
    assert all(line["data"]["frame"] for line in lines)
    assert lines[1]["data"]["action_input"]["reasoning"] == {"why": "because"}
    mark = {"from": hashlib.sha256(file.read_bytes()).hexdigest(), "agent": "ann", "how": "trimmed"}
    assert all(line["derived"] == mark for line in lines)


def test_whatever_was_played_the_result_is_verified_no_worse_and_repeatable(tmp_path):
    chance = random.Random(11)
    for number in range(4):
        record(tmp_path / "plays", random_play(chance, 80), level_only=number % 2 == 0, frames=False)
    rows = trim(tmp_path / "plays", output=tmp_path / "out", options=["--steps", 150])
    assert {row["status"] for row in rows} == {"trimmed", "unchanged"}
    for row in rows:
        pairs = zip(row["level_actions_before"], row["level_actions_after"], strict=True)
        assert all(before >= after for before, after in pairs)
        assert row["score_after"] >= row["score_before"]
    assert statuses(tmp_path / "out") == {"verified"}
    trim(tmp_path / "plays", output=tmp_path / "again", options=["--steps", 150, "--workers", 1])
    assert contents(tmp_path / "again") == contents(tmp_path / "out")


def test_a_trimmed_file_never_passes_as_the_agents_own(tmp_path):
    (file,), card = record(tmp_path / "ann", [*WASTE, *winning(1)])
    (row,) = trim(tmp_path / "ann", output=tmp_path / "ann")
    assert trim(tmp_path / "ann", output=tmp_path / "ann") == [row]
    (restored,) = cli_rows("replay", row["output"], "--output", tmp_path / "restored", "--environments", GAMES)
    assert read_lines(restored["output"]) == read_lines(row["output"])
    Path(row["output"]).rename(file.with_name("honest.jsonl"))
    assert dict(load_whole(tmp_path / "ann").execute("SELECT agent, score FROM scorecard_scores").fetchall()) == {
        "ann": pytest.approx(card.score),
        "ann (trimmed)": pytest.approx(10),
    }


def test_passes_stay_apart_and_a_refused_file_is_named(tmp_path):
    files, _ = record(tmp_path / "toolkit", [*WASTE, *winning(1)], [RESET, UP], winning(1), level_only=True)
    logs = [
        write_lines(tmp_path / "duck" / f"{NEW}_p{number}_events.jsonl", as_writer("duck", read_lines(file)))
        for number, file in enumerate(files)
    ]
    rewrite(logs[2], lambda lines: lines[3]["board"][0].__setitem__(0, 1))
    done = cli("trim", tmp_path / "duck", "--output", tmp_path / "out", "--environments", GAMES, status=1)
    assert f"{logs[2]}:4 is left out: the last grid's hash" in done.stderr
    assert f"1 completed level went from {len(WASTE) - 1 + SHORTEST[0]} actions to {SHORTEST[0]}." in done.stderr
    tables = load_whole(tmp_path / "out")
    assert column(tables, "SELECT score FROM scorecard_scores ORDER BY score") == pytest.approx([0, 10])
    assert column(tables, "SELECT actions FROM runs ORDER BY actions") == [2, SHORTEST[0]]


def test_withheld_resets_are_cut_or_written_as_what_was_sent(tmp_path):
    client, _, card = record_in_competition(tmp_path, [RESET, *winning(1), RESET, *winning(2, start=1), RESET, UP])
    assert "`resets` to level-only" in trim(client, output=tmp_path / "out", status=1)[0]["message"]
    (row,) = trim(client, output=tmp_path / "out", options=["--resets", "level-only"])
    assert (row["level_actions_before"], row["level_actions_after"]) == (card["level_actions"][:2], SHORTEST[:2])
    assert actions_in(row["output"])[-2:] == ["RESET", "ACTION1"]
    assert statuses(tmp_path / "out") == {"verified"}


def game_with(folder, rule):
    """The demo game, in which each action first runs the rule."""
    games = shutil.copytree(GAMES, folder / "games")
    source = games.joinpath(*NEW.split("-"), "gt01.py")
    text = source.read_text().replace(
        "self.act(self.action)", "rule(self, self.action.id.value) or self.act(self.action)"
    )
    source.write_text(f"{text}\nimport random\nrandom.seed(1)\n\ndef rule(game, action):\n    {rule}\n")
    return games


KNOCK = (5, {})  # It never changes the board.
KNOCKED = "game.knocks = getattr(game, 'knocks', 0) + (action == 5); "


@pytest.mark.parametrize(
    "rule",
    [
        KNOCKED + "return not game.knocks",
        KNOCKED + "return game.level_index == 1 and not game.knocks",
        KNOCKED + "assert game.knocks or action != 2",
        KNOCKED + "return not game.knocks or (action == 2 and random.getstate() != random.Random(1).getstate())",
    ],
    ids=["this level", "a later level", "a crash", "seeded chance"],
)
def test_an_action_that_changes_hidden_state_is_kept(tmp_path, rule):
    games = game_with(tmp_path, rule)
    play = [UP, KNOCK, UP, RIGHT, LEFT, *winning(1), UP, *winning(2, start=1)]
    (file,), _ = record(tmp_path / "plays", play, games=games, frames=False)
    (row,) = trim(file, output=tmp_path / "out", games=games)
    assert row["level_actions_after"] == [SHORTEST[0] + 1, SHORTEST[1]]
    assert "ACTION5" in actions_in(row["output"])


def test_the_search_keeps_to_its_steps(tmp_path):
    tally = tmp_path / "tally"
    games = game_with(tmp_path, f"open({str(tally)!r}, 'a').write('x')")
    play = [*WASTE, *winning(1)]
    (file,), _ = record(tmp_path / "plays", play, games=games, frames=False)
    tally.write_text("")
    done = cli("trim", file, "--output", tmp_path / "out", "--environments", games, "--steps", 12)
    assert "ran out of steps in 1 recording" in done.stderr
    # The original is proved once, and what is kept is played twice.
    kept = 3 + SHORTEST[0]
    assert f"actions to {kept}." in done.stderr
    assert len(tally.read_text()) <= (1 + len(play)) + 12 + 2 * (1 + kept)


def test_old_actions_are_played_on_the_current_version(tmp_path):
    (survivor, broken), _ = record(tmp_path / "ann", winning(1, OLD), [UP, RESET, RESET, *winning(3, OLD)], game_id=OLD)
    arguments = ("replay", tmp_path / "ann", "--environments", GAMES, "--as")
    rows = cli_rows(*arguments, "current", "--output", tmp_path / "out", status=1)
    found = {(Path(row["path"]), row["run"]): row for row in rows}
    facts = ("status", "levels_before", "levels_after", "line", "result_line")
    level_two = 1 + SHORTEST[0]  # The line that first shows it, and its changed board.
    assert {key: tuple(row[fact] for fact in facts) for key, row in found.items()} == {
        (survivor, 1): ("holds", 1, 1, level_two, None),
        (broken, 1): ("holds", 0, 0, None, None),
        (broken, 2): ("breaks", 3, 1, 3 + level_two, 4 + len(winning(2, OLD))),
    }
    _, card = record(tmp_path / "new", winning(3, OLD))
    assert (found[broken, 2]["as_game_id"], found[broken, 2]["score_after"]) == (NEW, pytest.approx(card.score))
    assert statuses(tmp_path / "out") == {"verified"}
    assert load_whole(tmp_path / "out").execute("SELECT DISTINCT agent, game_id FROM runs").fetchall() == [
        ("ann (replayed)", NEW)
    ]
    assert {(row["status"], row["line"], row["output"]) for row in cli_rows(*arguments, OLD)} == {("holds", None, None)}
    assert "there is no source for gt01-v9" in cli(*arguments, "gt01-v9", status=1).stderr
    assert "no recording is of the game ls20" in cli(*arguments, "ls20-9607627b", status=2).stderr
