"""Files that are no play are passed over unparsed, with the result that parsing them gives."""

import json
from unittest import mock

import pytest

from arcledger.formats import layouts, lines
from arcledger.read import recordings
from arcledger.sources import discover
from scripted import Play, Result, card_of, write_games, write_json
from support import write_lines

CALL = {"event": "request", "messages": [{"role": "user", "content": 'The "board" is in this "state". ' * 40}]}
STATE = {"history": [{"action": "UP", "frame": {"grid": [[0] * 64] * 64, "step": 1}}] * 3}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(layouts, "_BLOCK_BYTES", 10_000)


def test_side_files_are_not_parsed(tmp_path):
    write_lines(tmp_path / "runs/aa01-v1_p0_requests.jsonl", [CALL] * 50)
    write_json(tmp_path / "runs/aa01-v1_p0_tool_runtime_state.json", STATE)
    Play(2).save(tmp_path / "runs")
    with (
        mock.patch.object(lines, "parse_fields", wraps=lines.parse_fields) as parse_line,
        mock.patch.object(discover, "read_scorecard", side_effect=AssertionError),
    ):
        result = Result(tmp_path / "runs", games=write_games(tmp_path / "games"))
    assert (result.means, result.passed_over) == ({"runs": 30}, 1)
    assert parse_line.call_count == 3


@pytest.mark.sampled
@pytest.mark.parametrize("before", [[CALL], [{"data": {"note": "x" * 900}}], [{"data": {"note": "x" * 900}}] * 9 + [7]])
@pytest.mark.parametrize("end", ["nothing", "steps", "card", "card in a string", "broken step"])
def test_what_follows_many_other_lines_is_read_as_without_the_shortcut(tmp_path, before, end):
    play, games = Play(2), write_games(tmp_path / "games")
    last = {
        "nothing": [],
        "steps": play.lines(),
        "card": [card_of([play])],
        "card in a string": [{"result": json.dumps(card_of([play]))}],
        "broken step": [{"action_num": 3}],
    }
    write_lines(tmp_path / "runs" / play.name(), before * 30 + last[end])
    quick = Result(tmp_path / "runs", games=games)
    with mock.patch.object(recordings, "may_be_of_a_play", return_value=True):
        plain = Result(tmp_path / "runs", games=games)
    assert (quick.runs, quick.recordings, quick.ranges) == (plain.runs, plain.recordings, plain.ranges)
    assert quick.codes == plain.codes != []
    assert end == "nothing" or quick.findings == plain.findings
