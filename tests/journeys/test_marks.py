"""A trimmed recording never passes as the agent's own."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from support import GAMES, NEW, UP, cli_rows, load_whole, read_lines, record, winning, write_lines
from writers import as_writer

TRIMMED_SCORE = 10


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A slow play, its official card, and the lines that `trim` makes of it."""
    folder = tmp_path_factory.mktemp("played")
    (file,), card = record(folder / "ann", [UP] * 20 + winning(1))
    file.with_name("scorecard.json").write_text(card.model_dump_json())
    (row,) = cli_rows("trim", folder / "ann", "--output", folder / "out", "--environments", GAMES)
    assert card.score < row["score_after"] == pytest.approx(TRIMMED_SCORE)
    return file, card, read_lines(row["output"])


def beside(file, lines):
    write_lines(file.with_name("honest.jsonl"), lines)


def in_its_place(file, lines):
    write_lines(file, lines)


def named_for_the_agent(file, lines):
    guid = read_lines(file)[0]["data"]["guid"]
    text = "".join(json.dumps(line) + "\r\n" for line in lines)
    file.with_name(f"{NEW}.ann.{guid}.recording.jsonl.gz").write_bytes(gzip.compress(text.encode()))


def with_its_guid(file, lines):
    guid = read_lines(file)[0]["data"]["guid"]
    in_its_place(file, [line | {"data": line["data"] | {"guid": guid}} for line in lines])


def split_in_two(file, lines):
    write_lines(file.with_name("a.jsonl"), lines[:4])
    write_lines(file.with_name("b.jsonl"), lines[4:])


def pretty_printed_and_restored(file, lines):
    array = file.with_name("array.json")
    array.write_text(json.dumps(lines, indent=1, sort_keys=True))
    (row,) = cli_rows("replay", array, "--output", file.parent / "restored", "--environments", GAMES)
    Path(row["output"]).rename(file.with_name("honest.jsonl"))
    array.unlink()


def scores(folder, **options):
    tables = load_whole(folder, **options)
    by_run = tables.execute("SELECT agent, max(score) FROM runs GROUP BY agent").fetchall()
    assert dict(tables.execute("SELECT agent, mean_score FROM agent_scores").fetchall()) == dict(by_run)
    return dict(by_run)


@pytest.mark.parametrize(
    "place", [beside, in_its_place, named_for_the_agent, with_its_guid, split_in_two, pretty_printed_and_restored]
)
def test_wherever_it_lies_the_agents_score_stays(tmp_path, played, place):
    file, card, lines = played
    place(shutil.copytree(file.parent, tmp_path / "ann" / card.card_id) / file.name, lines)
    assert scores(tmp_path / "ann") == pytest.approx({"ann": card.score, "ann (trimmed)": TRIMMED_SCORE})


def test_a_label_of_the_users_does_not_hide_it(tmp_path, played):
    write_lines(tmp_path / "honest.jsonl", played[2])
    rows = cli_rows("score", tmp_path, "--agent", "bob", "--by", "agent", "--environments", GAMES)
    assert [row["agent"] for row in rows] == ["bob (trimmed)"]


def test_it_is_no_pass_of_ducks_under_a_logs_name(tmp_path, played):
    file, card, lines = played
    write_lines(tmp_path / "ann" / f"{NEW}_p0_events.jsonl", as_writer("duck", read_lines(file)))
    write_lines(tmp_path / "ann" / f"{NEW}_p1_events.jsonl", lines)
    assert scores(tmp_path / "ann") == pytest.approx({"ann": card.score, "ann (trimmed)": TRIMMED_SCORE})
