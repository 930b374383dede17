"""`csv_rows`."""

import pytest

from arcledger.runtime.errors import UsageError
from scripted import Result
from support import DEMO, GAMES

TEXT = (DEMO / "logs/moves.csv").read_text()
HEADER, _, BODY = TEXT.partition("\n")


def read(tmp_path, text, query=DEMO / "mappings/csv.sql"):
    (tmp_path / "moves.csv").write_text(text)
    return Result(tmp_path / "moves.csv", games=GAMES, mapping=query)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(",", ";"),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", ", "),
        f"{HEADER.title()}\n{BODY}",
        f"My moves\n\n{TEXT}",
        "My moves, on Monday\n" + f"{HEADER},why\n".replace(",", ";") + BODY.replace(",", ";").replace("\n", ";a, b\n"),
        f"My moves,,,,,\n,,,,,\n{TEXT},,,,,\n".replace(",", ";"),
        "".join(f"{number or ''},{line}\n" for number, line in enumerate(TEXT.splitlines())),
    ],
    ids=["semicolons", "tabs", "spaces", "capitals", "a title", "commas in cells", "a spreadsheet's title", "an index"],
)
def test_a_sheet_as_people_save_it_gives_the_same_score(tmp_path, text):
    result = read(tmp_path, text)
    assert (list(result.means.values()), result.findings) == ([29.69], [])


def test_a_row_has_its_path_and_its_line(tmp_path):
    (query := tmp_path / "lines.sql").write_text(
        "SELECT 'gt01-c0ffee02' AS game, path || ':' || line AS scorecard,"
        " [1] AS level_actions, 0 AS levels_completed FROM csv_rows"
    )
    result = read(tmp_path, 'Title\n\na,b\n1,"two\n\nlines"\n\n,\n3,4\n', query)
    assert list(result.scores) == ["moves.csv:4", "moves.csv:9"]


def test_a_message_names_the_cause(tmp_path):
    with pytest.raises(UsageError, match="the header on line 1 has `x` twice"):
        read(tmp_path, TEXT.replace("x,y", "x,X"))
    with pytest.raises(UsageError, match="no line has two cells"):
        read(tmp_path, TEXT.replace(",", " "))
    (finding,) = read(tmp_path, TEXT.replace("action", "move")).findings
    assert "the file's columns are game, step, move, x, y, levels" in finding["message"]
