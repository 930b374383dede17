"""Logs of the invented games in a shape of their own, and the queries that read them."""

import json

from scripted import Result, write_games, write_json


def query_of(columns):
    shape = json.dumps([dict(column.split() for column in columns.split(", "))])
    return f"SELECT unnest(from_json(text, '{shape}'), recursive := true) FROM files"


STEPS = query_of("game TEXT, play TEXT, scorecard TEXT, step TEXT, action TEXT, levels_completed INT")


def rows(game, levels, **more):
    """Four actions a level, as the invented games' baselines have it, and then one more."""
    steps = range(1, 4 * levels + 1 + (levels < 4))
    return [{"game": game, "step": step, "action": 1, "levels_completed": step // 4} | more for step in steps]


SUMMARIES = query_of("game TEXT, scorecard TEXT, agent TEXT, model TEXT, level_actions INT[], levels_completed INT")


def summary(game, levels, **more):
    return {"game": game, "level_actions": [4] * levels, "levels_completed": levels} | more


def scored(folder, query, files, **options):
    """`files` has the content of each, by its path below `logs`."""
    for name, content in files.items():
        write_json(folder / "logs" / name, content)
    (folder / "logs.sql").write_text(query)
    options = {"mapping": folder / "logs.sql", "match": "*.json"} | options
    return Result(folder / "logs", games=write_games(folder / "games"), **options)
