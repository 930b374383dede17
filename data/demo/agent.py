"""A scripted agent that knows the demo game's first level, and sometimes bumps into a wall on the way."""

import logging
import random
import sys

from arc_agi import Arcade, OperationMode
from arcengine import GameAction

import arcledger

UP, DOWN, RIGHT = GameAction.ACTION1, GameAction.ACTION2, GameAction.ACTION4
bumps = int(sys.argv[1])
logging.disable(logging.INFO)
arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir="environment_files")

for seed in range(4):
    with arcledger.evaluation(arcade, agent="walker", settings={"bumps": bumps, "seed": seed}) as card_id:
        game = arcade.make("gt01-c0ffee02", scorecard_id=card_id, save_recording=True)
        for action in [UP] * (bumps + random.Random(seed).randrange(3)) + [RIGHT] * 3 + [DOWN] * 2 + [RIGHT] * 2:
            game.step(action, reasoning={"thought": f"I press {action.name}."})
