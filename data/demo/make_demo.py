"""Makes the demo: two versions of the game in `gates.py`, and scripted plays recorded by the official toolkit.

Run `uv run python data/demo/make_demo.py`. The baselines are invented, and no person or model played.
"""

import gzip
import json
import logging
import random
import shutil
from collections import deque
from pathlib import Path
from typing import Any

from arc_agi import Arcade, OperationMode
from arcengine import GameAction

import gates

HERE = Path(__file__).parent
OLD, NEW = "gt01-5a1e0001", "gt01-c0ffee02"
BASELINES = {OLD: [9, 12, 24, 18], NEW: [9, 15, 24, 18]}
DOWNLOADED = {OLD: "2026-05-01T09:00:00+00:00", NEW: "2026-06-01T09:00:00+00:00"}
# The old version differs in its second level, so a relabelled play shows there and not before.
OLD_SECOND_LEVEL = "########/#P..#..#/#.~.D..#/#.~.#.G#/#...#..#/########/########/########"
EXPERIMENTS = {"original": 0.35, "renamed": 0.35, "look-first": 0.15, "rush": 0.55}  # By how often each strays.

type Action = tuple[int, dict[str, int]]


def layout(game_id: str, level: int) -> str:
    return OLD_SECOND_LEVEL if (game_id, level) == (OLD, 1) else str(gates.LAYOUTS[level])


def write_games(folder: Path) -> None:
    source = (HERE / "gates.py").read_text()
    for game_id, baseline in BASELINES.items():
        home = folder.joinpath(*game_id.split("-"))
        home.mkdir(parents=True)
        (home / "gt01.py").write_text(source.replace(gates.LAYOUTS[1], layout(game_id, 1)))
        metadata = {
            "game_id": game_id,
            "title": "Gates",
            "tags": ["keyboard_click"],
            "baseline_actions": baseline,
            "date_downloaded": DOWNLOADED[game_id],
        }
        (home / "metadata.json").write_text(json.dumps(metadata, indent=2) + "\n")


def shortest_way(game_id: str, level: int) -> list[Action]:
    """The actions that complete a level from its start. Levels count from 0 here."""
    rows = layout(game_id, level).split("/")
    queue: deque[tuple[int, int, list[Action]]] = deque([(1, 1, [])])
    seen = {(1, 1)}
    while True:
        x, y, way = queue.popleft()
        if rows[y][x] == "G":
            return way
        for action, (right, down) in gates.MOVES.items():
            place = x + right, y + down
            if place not in seen and (tile := rows[place[1]][place[0]]) not in "#~":
                seen.add(place)
                click = {"x": place[0] * gates.CELL + 4, "y": place[1] * gates.CELL + 4}
                queue.append((*place, [*way, *([(6, click)] if tile == "D" else []), (action, {})]))


def open_arcade(environments: Path, recordings: Path) -> Any:
    quiet = logging.getLogger("demo")
    quiet.disabled = logging.getLogger("arc_agi.scorecard").disabled = True
    return Arcade(
        operation_mode=OperationMode.OFFLINE,
        environments_dir=str(environments),
        recordings_dir=str(recordings),
        logger=quiet,
    )


def play(game: Any, levels: int, clumsiness: float, chance: random.Random) -> None:
    """Follows the shortest way. At each step it may stray first, and then takes that back or starts the level again."""

    def send(action: int, data: dict[str, int], why: str) -> Any:
        return game.step(GameAction.from_id(action), data, {"scripted": why})

    for level in range(levels):
        way, done = shortest_way(game.info.game_id, level), 0
        while done < len(way):
            if done < len(way) - 1 and chance.random() < clumsiness:
                before = game.observation_space.frame[-1]
                after = send(chance.choice(list(gates.MOVES)), {}, "try a random direction")
                if after.state.name == "GAME_OVER":
                    send(0, {}, "that was lava, so start the level again")
                    done = 0
                elif (after.frame[-1] != before).any():
                    send(7, {}, "take it back")
            else:
                send(*way[done], "open the gate" if way[done][1] else "follow the shortest way")
                done += 1


def record(agent: str, game_id: str, levels: int, clumsiness: float, seed: int, *, frames: bool = True) -> Path:
    """One play on a scorecard of its own."""
    folder = HERE / "recordings" / agent
    arcade = open_arcade(HERE / "environment_files", folder)
    card: str = arcade.open_scorecard()
    game = arcade.make(game_id, scorecard_id=card, save_recording=True, include_frame_data=frames)
    play(game, levels, clumsiness, random.Random(seed))
    (folder / card / "scorecard.json").write_text(arcade.close_scorecard(card).model_dump_json(indent=2) + "\n")
    return next((folder / card).glob("*.jsonl"))


def compress(file: Path) -> None:
    file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
    file.unlink()


def without_card(file: Path, name: str) -> Path:
    """So that nothing stands in for the play once it is rejected."""
    file.with_name("scorecard.json").unlink()
    return file.rename(file.with_name(name))


def write_logs(folder: Path) -> None:
    """One scripted play of two levels, in each of the shapes that docs/reference/mappings.md reads."""
    levels: list[list[Action]] = [[(1, {})] * 4 + shortest_way(NEW, 0), shortest_way(NEW, 1)]
    moves = [
        {"action": f"ACTION{action}", **place, "levels_completed": done + (number == len(level))}
        for done, level in enumerate(levels)
        for number, (action, place) in enumerate(level, 1)
    ]
    steps = [{"step": step, **move} for step, move in enumerate(moves, 1)]
    clicks = [f"click({step['x']},{step['y']})" if "x" in step else step["action"] for step in steps]
    cells = ("step", "action", "x", "y", "levels_completed")
    texts = {
        "solutions.json": json.dumps({"gt01": [[a, *place.values()] for level in levels for a, place in level]}),
        "results.json": json.dumps([{"game_id": NEW, "moves": steps}], indent=1),
        f"{NEW}.log": "\n".join(
            f"[{s['step']}] {c} score={s['levels_completed']}" for s, c in zip(steps, clicks, strict=True)
        ),
        "moves.csv": "\n".join(
            ["game,step,action,x,y,levels"] + [",".join([NEW, *(str(s.get(c, "")) for c in cells)]) for s in steps]
        ),
        "summary.json": json.dumps({"games": [{"id": NEW, "actions": list(map(len, levels)), "levels": len(levels)}]}),
    }
    folder.mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text + "\n")


def write_experiments(folder: Path) -> None:
    """Four versions of one agent, at eight passes each. One differs from the first only in its name."""
    for name, clumsiness in EXPERIMENTS.items():
        arcade = open_arcade(HERE / "environment_files", folder / name)
        for seed in range(8):
            card = arcade.open_scorecard(opaque={"clumsiness": clumsiness, "seed": seed})
            game = arcade.make(NEW, scorecard_id=card, save_recording=True, include_frame_data=False)
            play(game, 4, clumsiness, random.Random(f"{name} {seed}"))
            document = arcade.close_scorecard(card).model_dump(mode="json") | {"agent": name}
            (folder / name / card / "scorecard.json").write_text(json.dumps(document))
            compress(next((folder / name / card).glob("*.jsonl")))


def main() -> None:
    for folder in ("environment_files", "recordings", "logs", "experiments"):
        shutil.rmtree(HERE / folder, ignore_errors=True)
    write_games(HERE / "environment_files")
    write_logs(HERE / "logs")
    write_experiments(HERE / "experiments")
    for seed in range(4):
        compress(record("careful", NEW, 4, 0.2, seed))
    for seed, levels in ((10, 4), (15, 3), (16, 2)):
        compress(record("hasty", NEW, levels, 0.45, seed))
    record("hasty", NEW, 3, 0.45, 11, frames=False)

    compress(record("faulty", OLD, 2, 0.4, 12))
    malformed = record("faulty", NEW, 1, 0, 13)
    lines = [json.loads(line) for line in malformed.read_text().splitlines()]
    lines[3]["data"]["frame"][0].pop()
    malformed.write_text("".join(json.dumps(line) + "\n" for line in lines))
    compress(without_card(malformed, malformed.name))
    mislabelled = record("faulty", OLD, 2, 0, 14, frames=False)
    without_card(mislabelled, mislabelled.name.replace(OLD, NEW))


if __name__ == "__main__":
    main()
