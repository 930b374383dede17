"""A scripted agent to sweep over. `python evaluate.py CLUMSINESS` plays the demo game three times into `sweep`."""

import random
import sys
from pathlib import Path

from make_demo import HERE, NEW, open_arcade, play

clumsiness, folder = float(sys.argv[1]), Path("sweep")
arcade = open_arcade(HERE / "environment_files", folder)
for seed in range(3):
    card = arcade.open_scorecard(opaque={"clumsiness": clumsiness, "seed": seed})
    game = arcade.make(NEW, scorecard_id=card, save_recording=True, include_frame_data=False)
    play(game, 4, clumsiness, random.Random(seed))
    (folder / card / "scorecard.json").write_text(arcade.close_scorecard(card).model_dump_json())
