"""A scripted agent to sweep over. `python evaluate.py CLUMSINESS [MOOD]` plays the demo game six times into `sweep`.

Its mood is a setting that does nothing, except to give it other luck.
"""

import random
import sys
from pathlib import Path

import arcledger
from make_demo import HERE, NEW, open_arcade, play

clumsiness, mood = float(sys.argv[1]), "".join(sys.argv[2:])
arcade = open_arcade(HERE / "environment_files", Path("sweep"))
for seed in range(6):
    settings = {"clumsiness": clumsiness, "mood": mood, "seed": seed}
    with arcledger.evaluation(
        arcade, agent="sweep", settings=settings, code=[__file__, HERE / "make_demo.py"]
    ) as card_id:
        game = arcade.make(NEW, scorecard_id=card_id, save_recording=True, include_frame_data=False)
        play(game, 4, clumsiness, random.Random(f"{mood} {seed}"))
