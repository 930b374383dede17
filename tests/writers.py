"""A toolkit recording as each of the other writers would have saved it."""

import copy
from itertools import accumulate

from arcledger_schemas.domain import ACTIONS

WRITERS = ("toolkit", "server", "agents-2025", "agents-2026", "benchmarking", "actions-only", "duck")


def tally(runs, game_id):
    """The unscored card of some official runs."""
    return {
        "game_id": game_id,
        "total_plays": len(runs),
        "guids": [run.guid for run in runs],
        "levels_completed": [run.levels_completed for run in runs],
        "states": [run.state.name for run in runs],
        "actions": [run.actions for run in runs],
        "resets": [run.resets for run in runs],
        "actions_by_level": [list(enumerate(accumulate(run.level_actions[: run.levels_completed]), 1)) for run in runs],
    }


def as_writer(name, lines, card=None):
    lines = copy.deepcopy(lines)
    if name == "toolkit":
        return lines
    if name == "duck":
        played = [line["data"] for line in lines if line["data"]["win_levels"]]
        return [_duck_event(index, data) for index, data in enumerate(played)]
    game_id, guid = lines[0]["data"]["game_id"], lines[0]["data"]["guid"]
    for line in lines:
        action = line["data"]["action_input"]
        action["id"] = ACTIONS.index(action["id"])
        action["data"] = {"game_id": game_id, **action["data"]}
    runs = [run for run in card.environments[0].runs if run.guid == guid] if card else []
    if name == "actions-only":
        return [{"data": {"action_input": line["data"]["action_input"]}} for line in lines[1:]]
    if name == "server":
        last = {"won": 0, "played": 1, "api_key": "card-secret", "cards": {game_id: tally(runs, game_id)}}
        return lines + ([{"timestamp": lines[-1]["timestamp"], "data": last}] if card else [])
    for line in lines:
        line["data"]["full_reset"] = False
    if name == "agents-2025":
        lines = [line for line in lines if line["data"].pop("win_levels")]
        for line in lines:
            line["data"]["score"] = line["data"].pop("levels_completed")
        return lines + (
            [{"timestamp": lines[-1]["timestamp"], "data": {game_id: tally(runs, game_id)}}] if card else []
        )
    if name == "benchmarking":
        return [each for number, line in enumerate(lines[1:], 1) for each in (_usage(number, line), line)]
    return lines[1:]


def _usage(number, line):
    usage = {"tokens": 9, "total_tokens": 9 * number, "conversation_length": 2 * number, "assistant": f"Plan {number}"}
    return {"timestamp": line["timestamp"], "data": usage}


def _duck_event(index, data):
    action = data["action_input"]
    shown = "MOUSE(row={y}, col={x})".format(**action["data"]) if action["data"] else action["id"]
    event = {"score": data["levels_completed"], "state": data["state"], "action_num": index, "action_display": shown}
    board = {"board": data["frame"][-1]} if "frame" in data else {}
    return board | event | ({"type": "action", "action_name": action["id"]} if index else {"type": "initial"})
