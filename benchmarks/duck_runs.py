"""Scripted runs in the Duck harness's shape: logs with boards and thoughts, and the two kinds of card."""

import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.inputs import Sample, thoughts_of

_ACTIONS_A_TURN = 4


def fill_with_duck_runs(folder: Path, samples: list[Sample], runs: int) -> Path:
    """Each run plays the start of one sample of each game. Half of the runs have only their `benchmark.json`."""
    chance, thoughts = random.Random(0), thoughts_of(30)
    for number in range(runs):
        (artifacts := folder / f"run-{number}" / "artifacts").mkdir(parents=True)
        cards = []
        for game_id, sample in {sample.game_id: sample for sample in samples}.items():
            steps = _steps_of(sample)[: chance.randint(5, 300)]
            cards.append(card := _card(game_id, steps))
            viewer = {name: value for name, value in card.items() if name != "history"} | {"pass_index": 0}
            (artifacts / f"{game_id}_p0_viewer_data.json").write_text(json.dumps(viewer, indent=2))
            if number % 2:
                lines = (json.dumps(event) + "\n" for event in _events(steps, thoughts))
                (artifacts / f"{game_id}_p0_events.jsonl").write_text("".join(lines))
        times = {"start_time": f"2026-07-01T00:{number % 60:02}:00", "end_time": "2026-07-02T00:00:00"}
        benchmark = {"solver_label": "scripted", **times, "game_runs": cards}
        (artifacts.parent / "benchmark.json").write_text(json.dumps(benchmark, indent=2))
    return folder


def _steps_of(sample: Sample) -> list[dict[str, Any]]:
    """Without its resets, and only as long as it loses no level."""
    steps: list[dict[str, Any]] = []
    for line in sample.content.splitlines():
        step = json.loads(line)["data"]
        if steps and step["levels_completed"] < steps[-1]["levels_completed"]:
            break
        if step["action_input"]["id"] != "RESET" and step["state"] == "NOT_FINISHED":
            steps.append(step)
    return steps


def _card(game_id: str, steps: list[dict[str, Any]]) -> dict[str, Any]:
    levels = [0, *(step["levels_completed"] for step in steps)]
    spent = Counter(levels[:-1])
    history = [
        {"action": {"id": step["action_input"]["id"], "data": {"x": 1, "y": 1}}}
        | {"wallclock_seconds": 3.5 * number, "generated_tokens": 100 + number}
        for number, step in enumerate(steps, 1)
    ]
    counts = {"levels_completed": levels[-1], "actions_per_level": [spent[level] for level in range(levels[-1] + 1)]}
    return {"game_id": game_id, "state": "gave_up", **counts, "history": history}


def _events(steps: list[dict[str, Any]], thoughts: Iterator[str]) -> Iterator[dict[str, Any]]:
    def event(kind: str, number: int, **fields: object) -> dict[str, Any]:
        board = [[number % 16] * 64, *[[0] * 64] * 63]
        return {"type": kind, "action_num": number, "analysis_step": number // _ACTIONS_A_TURN, "board": board} | fields

    yield event("initial", 0, state="NOT_FINISHED", score=0)
    for number, step in enumerate(steps, 1):
        move = {"action_name": step["action_input"]["id"], "action_display": "MOUSE(row=1, col=1)"}
        yield event("action", number, state=step["state"], score=step["levels_completed"], **move)
        if not number % _ACTIONS_A_TURN:
            yield event("analysis", number, transcript=f"[THINKING]\n{next(thoughts)}")
