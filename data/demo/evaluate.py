"""A scripted agent to sweep over. `python evaluate.py CLUMSINESS [MOOD]` plays the demo game six times into `sweep`.

Its mood is a setting that does nothing, except to give it other luck.
"""

import random
import sys
from pathlib import Path

from make_demo import HERE, NEW, open_arcade, play

clumsiness, mood, folder = float(sys.argv[1]), "".join(sys.argv[2:]), Path("sweep")
arcade = open_arcade(HERE / "environment_files", folder)
for seed in range(6):
    card = arcade.open_scorecard(opaque={"clumsiness": clumsiness, "mood": mood, "seed": seed})
    game = arcade.make(NEW, scorecard_id=card, save_recording=True, include_frame_data=False)
    play(game, 4, clumsiness, random.Random(f"{mood} {seed}"))
    (folder / card / "scorecard.json").write_text(arcade.close_scorecard(card).model_dump_json())
