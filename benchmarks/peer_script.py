"""The usual script: `json.loads`, a NumPy check of each frame, and the toolkit's scorecard."""

import json
import sys
from pathlib import Path

import numpy as np
from arc_agi.scorecard import Scorecard
from arcengine import ActionInput, FrameDataRaw, GameAction, GameState


def main(folder: Path) -> None:
    actions = 0
    for file in sorted(folder.rglob("*.jsonl")):
        scorecard = Scorecard()
        with file.open() as lines:
            for line in lines:
                data = json.loads(line)["data"]
                if data.get("frame"):
                    frame = np.array(data["frame"])
                    if frame.shape[1:] != (64, 64) or frame.min() < 0 or frame.max() > 15:
                        sys.exit(f"{file} has a bad frame")
                if data["win_levels"]:
                    step = FrameDataRaw(
                        game_id=data["game_id"],
                        state=GameState[data["state"]],
                        levels_completed=data["levels_completed"],
                        action_input=ActionInput(id=GameAction[data["action_input"]["id"]]),
                    )
                    scorecard.update_scorecard(data["guid"], step, data["full_reset"])
        actions += sum(card.get_total_actions() for card in scorecard.cards.values())
    print(actions)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
