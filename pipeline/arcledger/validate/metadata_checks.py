"""Checking every revision of every `metadata.json`."""

import polars as pl

from arcledger.formats.documents import line_of_key
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.metadata import game_id_of_folder, is_another_programs, read_metadata
from arcledger.project.params import API_SOURCE
from arcledger.read.timestamps import parse_timestamps
from arcledger.runtime.models import failures
from arcledger.runtime.problems import Problem, UnreadableError, once_per_code
from arcledger_schemas.metadata import MetadataFile


def check_revisions(revisions: list[Input]) -> tuple[pl.DataFrame, list[tuple[Input, Problem]]]:
    """The sound revisions, oldest first as given, and the problems of those that are still there."""
    texts: dict[int, tuple[Input, bytes]] = {}
    unopened: dict[int, list[Problem]] = {}
    with Opener() as opener:
        for number, item in enumerate(revisions):
            try:
                if not is_another_programs(text := opener.document(item)):
                    texts[number] = item, text
            except UnreadableError as error:
                unopened[number] = [error.problem]
    sound, problems = check_texts(texts)
    newest = {(item.source, item.path): number for number, item in enumerate(revisions) if item.is_present}
    problems |= unopened
    return sound, [(revisions[number], problem) for number in newest.values() for problem in problems.get(number, [])]


def check_texts(texts: dict[int, tuple[Input, bytes]]) -> tuple[pl.DataFrame, dict[int, list[Problem]]]:
    problems: dict[int, list[Problem]] = {}
    rows = []
    for number, (item, text) in texts.items():
        try:
            rows.append(_row(number, item, text))
        except UnreadableError as error:
            problems[number] = [error.problem]
    table = pl.DataFrame(rows, MetadataFile.polars_schema())
    table = table.with_columns(date_downloaded=parse_timestamps(table["date_text"]))
    for file, key, problem in failures(MetadataFile, table):
        problems.setdefault(file, []).append(Problem(problem.code, problem.message, line_of_key(texts[file][1], key)))
    sound = table.filter(~pl.col("file").is_in(list(problems)))
    return sound, {number: once_per_code(found) for number, found in problems.items()}


def _row(number: int, item: Input, text: bytes) -> dict[str, object]:
    game = read_metadata(text)
    return {
        "file": number,
        "source": item.source,
        "path": item.path,
        "line": line_of_key(text, "baseline_actions"),
        "is_api": item.source == API_SOURCE,
        "is_present": item.is_present,
        "is_from_card": False,
        "game_id": game.game_id,
        "folder_game_id": game_id_of_folder(f"{item.source}/{item.path}", game.game_id),
        "title": game.title,
        "tags": game.tags or [],
        "baseline_actions": game.baseline_actions or [],
        "class_name": game.class_name,
        "pulled_at": item.pulled_at and item.pulled_at.replace(tzinfo=None),
        "date_text": None if game.date_downloaded is None else str(game.date_downloaded),
    }
