"""Files with guids: copies, parts and conflicts."""

import shutil

import pytest

from scripted import A, B, C, Play, card_of, new_id, write_games, write_json
from support import cli_rows, write_lines


@pytest.mark.parametrize("writer", ["toolkit", "server", "agents-2025", "agents-2026", "benchmarking"])
def test_a_session_split_over_files_is_one_play(runs, result, writer):
    play = Play(2, pace=8)
    lines = play.lines(writer)
    # The second cut leaves an overlap, and the names run against the order.
    parts = [write_lines(runs / name, part) for name, part in {"c.jsonl": lines[:6], "b.jsonl": lines[6:14]}.items()]
    parts.append(write_lines(runs / "a.jsonl", lines[12:]))
    found = result()
    assert [run["level_actions"] for run in found.runs] == [[8, 8, 2, 0]]
    assert found.scores == {"runs": 7.5}
    assert (found.codes, found.named("session-split")) == (["line-repeated", *["session-split"] * 2], sorted(parts[1:]))


def test_a_split_session_that_was_also_kept_whole_counts_once(runs, result):
    play = Play(2, pace=8)
    lines, whole = play.lines("agents-2026"), play.save(runs, "agents-2026")
    write_lines(runs / "parts/1.jsonl", lines[:10])
    write_lines(runs / "parts/2.jsonl", lines[10:])
    found = result()
    assert found.scores_by_agent == {"bot": [7.5]}
    assert [run["path"] for run in found.runs] == [str(whole)]
    assert found.named("duplicate") == sorted((runs / "parts").iterdir())


def test_score_keeps_enough_of_the_steps_to_settle_parts_and_copies(runs, tmp_path):
    split, copied = Play(2, pace=8).lines("agents-2026"), Play(3, B)
    write_lines(runs / "1.jsonl", split[:10])
    write_lines(runs / "2.jsonl", split[8:])
    copied.save(runs / "mine", "agents-2026")
    copied.save(runs / "downloads", "server")
    rows = cli_rows("score", runs, "--environments", write_games(tmp_path / "games"), "--by", "run")
    assert sorted(row["score"] for row in rows) == [7.5, 60]


def test_a_later_part_alone_is_not_scored_as_a_quick_play(runs, result):
    write_lines(runs / "2.jsonl", Play(3, pace=8).lines("agents-2026")[10:])
    assert result().codes == ["actions-lost"]


def test_files_that_share_some_sessions_count_each_once(runs, result):
    first, shared, last = Play(1), Play(2), Play(3)
    write_lines(runs / "a.jsonl", first.lines() + shared.lines())
    write_lines(runs / "b.jsonl", shared.lines() + last.lines())
    found = result()
    assert sorted(run["score"] for run in found.runs) == [10, 30, 60]
    (finding,) = (each for each in found.findings if each["code"] == "duplicate")
    assert f"the play {shared.guid} is also in" in finding["message"]


def test_each_file_counts_the_session_that_it_has_more_of(runs, result):
    a, b = Play(2), Play(3)
    write_lines(runs / "1.jsonl", a.lines() + b.lines()[:6])
    write_lines(runs / "2.jsonl", a.lines()[:6] + b.lines())
    assert sorted(run["score"] for run in result().runs) == [30, 60]


def test_a_clients_and_the_servers_recording_are_one_play(runs, result):
    play = Play(2)
    play.save(runs / "mine", "agents-2026")
    play.save(runs / "downloads", "server")
    found = result()
    assert (found.scores_by_agent, found.codes) == ({"bot": [30]}, ["duplicate"])


def test_a_copied_evaluation_is_not_torn_in_two(runs, result):
    short, full = Play(1, A), Play(3, B)
    for folder in ("run", "run copy"):
        files = [play.save(runs / folder, "agents-2026") for play in (short, full)]
    # Each folder has the better file of one game.
    write_lines(files[0], short.lines("agents-2026")[:3])
    write_lines(runs / "run" / files[1].name, full.lines("agents-2026")[:9])
    assert list(result().scores.values()) == [35]


def test_a_heap_or_a_pick_of_copies_takes_nothing_from_their_evaluations(runs, result):
    for folder, levels in {"monday": (1, 4), "tuesday": (3, 2)}.items():
        for game_id, count in zip((A, B), levels, strict=True):
            play = Play(count, game_id)
            for home in (folder, "all", "best")[: 2 + (count > 2)]:
                play.save(runs / home, "agents-2026")
    found = result()
    assert (found.scores, found.means) == ({"monday": 55, "tuesday": 45, "best": 80}, {"bot": 50})


def test_a_dropped_copy_leaves_its_agents_name(runs, result):
    play = Play(2)
    write_lines(runs / "a.jsonl", play.lines("agents-2026"))
    write_lines(runs / play.name("agents-2026", agent="planner"), play.lines("agents-2026")[:5])
    assert result().scores_by_agent == {"planner": [30]}


def test_a_copy_outside_the_toolkits_folder_stays_on_its_scorecard(runs, result):
    card_id, plays = new_id(), [Play(1, A), Play(2, B), Play(3, C)]
    files = [play.save(runs / card_id) for play in plays]
    shutil.copy(files[2], runs / "a.jsonl")
    write_lines(files[2], plays[2].lines()[:3])
    found = result()
    assert (found.scores[card_id], found.means) == (pytest.approx(100 / 3), {"runs": 33.33})


def test_a_card_gathers_its_recordings_wherever_they_lie(runs, result):
    plays = [Play(1, A), Play(2, B)]
    for number, play in enumerate(plays):
        write_lines(runs / str(number) / "x.jsonl", play.lines())
    card = card_of(plays)
    write_json(runs / "cards/result.json", card)
    found = result()
    assert (found.scores, found.codes) == ({card["card_id"]: 20}, [])


@pytest.mark.parametrize("has_card", [False, True])
def test_one_guid_on_two_games_is_two_plays(runs, result, has_card):
    plays = [Play(1, A, guid="made-up"), Play(3, B, guid="made-up")]
    for play in plays:
        write_lines(runs / f"{play.game_id}.jsonl", play.lines())
    if has_card:
        write_json(runs / "card.json", card_of(plays))
    found = result()
    assert (sorted(run["score"] for run in found.runs), found.means, found.codes) == ([10, 60], {"runs": 35}, [])
