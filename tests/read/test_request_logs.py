"""Duck's logs of model calls."""

from support import GAMES, NEW, cli, write_lines


def test_an_empty_one_is_no_play(tmp_path):
    write_lines(tmp_path / f"{NEW}_p0_requests.jsonl", [{"event": "request", "messages": []}])
    write_lines(tmp_path / f"{NEW}_p1_requests.jsonl", [])
    assert "no recording or card to score" in cli("score", tmp_path, "--environments", GAMES, status=2).output
