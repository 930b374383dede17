"""The bare engine, stepped over the actions of toolkit recordings. It prints the CPU seconds of the stepping alone."""

import json
import sys
import time
import types
from pathlib import Path

from arcengine import ActionInput, GameAction


def main(recordings: Path, environments: Path) -> None:
    seconds = 0.0
    for file in sorted(recordings.rglob("*.jsonl")):
        steps = [json.loads(line)["data"] for line in file.read_text().splitlines()]
        game, _, version = steps[0]["game_id"].partition("-")
        source = (environments / game / version / f"{game}.py").read_text()
        start = time.process_time()
        module = sys.modules[game] = types.ModuleType(game)
        exec(source, vars(module))
        engine = getattr(module, game.capitalize())()
        for step in steps:
            action = step["action_input"]
            engine.perform_action(ActionInput(id=GameAction[action["id"]], data=action["data"]), raw=True)
        seconds += time.process_time() - start
    print(seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
