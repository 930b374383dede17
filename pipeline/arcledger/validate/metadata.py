"""Checking every revision of every `metadata.json`."""

from pathlib import PurePosixPath

import polars as pl

from arcledger.project.params import API_SOURCE
from arcledger.read.documents import line_of_key
from arcledger.read.inputs import Input, Opener
from arcledger.read.metadata import game_id_of_folder, read_metadata
from arcledger.read.timestamps import parse_timestamps
from arcledger.runtime.problems import Problem, UnreadableError, once_per_code
from arcledger.validate.schemas import failures
from arcledger_schemas.metadata import Metadata

_COLUMNS = pl.Schema(
    {
        "file": pl.Int32(),
        "source": pl.String(),
        "path": pl.String(),
        "line": pl.Int32(),
        "is_api": pl.Boolean(),
        "game_id": pl.String(),
        "folder_game_id": pl.String(),
        "title": pl.String(),
        "tags": pl.List(pl.String),
        "baseline_actions": pl.List(pl.Int32),
        "class_name": pl.String(),
        "date_text": pl.String(),
    }
)


def check_metadata(revisions: list[Input]) -> tuple[pl.DataFrame, list[tuple[Input, Problem]]]:
    """The sound revisions, oldest first as given, and the problems of each file's newest one."""
    texts: dict[int, bytes] = {}
    problems: dict[int, list[Problem]] = {}
    rows = []
    with Opener() as opener:
        for number, item in enumerate(revisions):
            try:
                text = texts[number] = opener.document(item)
                game = read_metadata(text)
            except UnreadableError as error:
                problems[number] = [error.problem]
                continue
            place = item.source, item.path, line_of_key(text, "baseline_actions"), item.source == API_SOURCE
            folder_game_id = game_id_of_folder(str(PurePosixPath(item.source, item.path)), game.game_id)
            fields = game.title, game.tags or [], game.baseline_actions or [], game.class_name, game.date_downloaded
            rows.append((number, *place, game.game_id, folder_game_id, *fields))
    table = pl.DataFrame(rows, _COLUMNS, orient="row")
    table = table.with_columns(date_downloaded=parse_timestamps(table["date_text"]))
    for file, key, problem in failures(Metadata, table):
        problems.setdefault(file, []).append(Problem(problem.code, problem.message, line_of_key(texts[file], key)))

    newest = {(item.source, item.path): number for number, item in enumerate(revisions)}
    current = [(revisions[n], problem) for n in newest.values() for problem in once_per_code(problems.get(n, []))]
    sound = table.filter(~pl.col("file").is_in(list(problems))).rename({"file": "position"})
    return sound.drop("folder_game_id", "date_text"), current
