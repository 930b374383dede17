"""A plain loop over the Duck harness's logs: `json.loads`, and a NumPy check of each action's board."""

import json
import sys
from pathlib import Path

import numpy as np


def main(folder: Path) -> None:
    actions = 0
    for file in sorted(folder.rglob("*_events.jsonl")):
        with file.open() as lines:
            for event in map(json.loads, lines):
                if event["type"] in {"initial", "action"}:
                    board = np.array(event["board"])
                    if board.shape != (64, 64) or board.min() < 0 or board.max() > 15:
                        sys.exit(f"{file} has a bad board")
                    actions += event["type"] == "action"
    print(actions)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
