"""Recordings and cards of invented games, written without the engine so that a test can afford hundreds.

Each game has four levels with a baseline of 4. Completing one to four of them at that pace scores 10, 30, 60 or 100.
"""

import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count
from pathlib import Path
from random import Random

from arcledger.sources.paths import Request, origin_of_paths
from arcledger.tables.ledger import ledger_of
from arcledger.tables.preparing import prepared
from support import write_lines
from writers import as_writer

A, B, C, D = GAME_IDS = "aa01-v1", "bb01-v1", "cc01-v1", "dd01-v1"
BASELINE = [4, 4, 4, 4]
_START = datetime(2026, 6, 1, 9, 0, 0, 1, UTC)
_serials, _ids = count(1), Random(0)


def new_id(chance=_ids):
    return str(uuid.UUID(int=chance.getrandbits(128)))


def write_games(folder, game_ids=GAME_IDS, baseline=BASELINE):
    for game_id in game_ids:
        metadata = {"game_id": game_id, "baseline_actions": baseline}
        write_lines(folder / game_id.replace("-", "/") / "metadata.json", [metadata])
    return folder


@dataclass
class Play:
    """Completes `levels` levels in `pace` actions each, then takes `after` more. No two plays click alike."""

    levels: int
    game_id: str = A
    pace: int = 4
    after: int = 2
    guid: str = field(default_factory=new_id)
    route: int = field(default_factory=_serials.__next__)

    @property
    def level_actions(self):
        return ([self.pace] * self.levels + [self.after, 0, 0, 0])[:4]

    def lines(self, writer="toolkit"):
        chance, lines = Random(self.route), []
        for number in range(sum(self.level_actions) + 1):
            levels = min(number // self.pace, self.levels)
            click = {"id": "ACTION6", "data": {"x": chance.randrange(64), "y": chance.randrange(64)}}
            data = {
                "game_id": self.game_id,
                "guid": self.guid,
                "state": "WIN" if levels == 4 else "NOT_FINISHED",
                "levels_completed": levels,
                "win_levels": 4,
                "full_reset": not number,
                "action_input": click if number else {"id": "RESET", "data": {}},
            }
            time = _START + timedelta(hours=self.route, seconds=number)
            lines.append({"timestamp": time.isoformat(), "data": data})
        lines = as_writer(writer, lines)
        return [*lines, self._card_line(writer, lines[-1])] if writer in {"server", "agents-2025"} else lines

    def _card_line(self, writer, last):
        run = self.run()
        tally = {"game_id": self.game_id, "guids": [self.guid], "states": [run["state"]], "actions": [run["actions"]]}
        tally["actions_by_level"] = [list(enumerate(accumulate(self.level_actions[: self.levels]), 1))]
        cards = {self.game_id: tally | {"levels_completed": [self.levels]}}
        return {"timestamp": last["timestamp"], "data": {"cards": cards} if writer == "server" else cards}

    def run(self):
        state = "WIN" if self.levels == 4 else "NOT_FINISHED"
        counts = {"levels_completed": self.levels, "actions": sum(self.level_actions), "resets": 0}
        return {"guid": self.guid, "state": state, "level_actions": self.level_actions, **counts}

    def name(self, writer="toolkit", agent="bot", duck_pass=0):
        return {
            "toolkit": f"{self.game_id}-{self.guid}.jsonl",
            "server": f"{self.game_id}.{self.guid}.jsonl",
            "actions-only": f"{self.game_id}.jsonl",
            "duck": f"{self.game_id}_p{duck_pass}_events.jsonl",
        }.get(writer, f"{self.game_id}.{agent}.{uuid.UUID(int=self.route)}.recording.jsonl")

    def save(self, folder, writer="toolkit", **naming):
        return write_lines(folder / self.name(writer, **naming), self.lines(writer))

    def save_with_thoughts(self, folder, duck_pass=0):
        """A Duck log in which the model says something of its own before its first action."""
        first, *rest = (line | {"analysis_step": 1} for line in self.lines("duck"))
        thought = {"type": "analysis", "action_num": 0, "analysis_step": 1, "transcript": f"Plan {self.route}"}
        return write_lines(folder / self.name("duck", duck_pass=duck_pass), [first, thought, *rest])

    def save_viewer_data(self, folder, duck_pass=0, **fields):
        """As Duck writes it when the play has ended."""
        weights = sum(range(self.levels + 1))
        document = {
            "game_id": self.game_id,
            "agent_name": "duckling",
            "pass_index": duck_pass,
            "eventCount": sum(self.level_actions) + 1,
            "levels_completed": self.levels,
            "actions_per_level": self.level_actions,
            "final_score": weights * 10 * min(1, (4 / self.pace) ** 2),
        }
        return write_lines(folder / f"{self.game_id}_p{duck_pass}_viewer_data.json", [document | fields])


def card_of(plays, **fields):
    games = {play.game_id: [each.run() for each in plays if each.game_id == play.game_id] for play in plays}
    return {"card_id": new_id(), "environments": [{"id": key, "runs": runs} for key, runs in games.items()], **fields}


def benchmark_of(plays, **fields):
    """Duck's `benchmark.json`, which lists the passes one after another."""
    runs = [
        {"game_id": play.game_id, "levels_completed": play.levels, "actions_per_level": play.level_actions}
        | {"base_actions_per_level": BASELINE}
        for play in plays
    ]
    return {"solver_label": "duckling", "game_runs": runs, **fields}


def write_json(file, document):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document, indent=2))
    return file


class Result:
    """The scorecards and findings of some paths, without the cost of the other tables."""

    def __init__(self, *paths, games, **options):
        with origin_of_paths(Request(paths, [games], **options)) as origin, ledger_of(prepared(origin)) as ledger:
            self.scorecards, self.findings = ledger.rows("scorecard_scores"), ledger.rows("findings")
            self.runs, self.agents = ledger.rows("runs"), ledger.rows("agent_scores")
            self.recordings = ledger.rows("recordings")
            self.passed_over = ledger.validated.passed_over

    @property
    def means(self):
        return {row["agent"]: row["mean_score"] and round(row["mean_score"], 2) for row in self.agents}

    @property
    def ranges(self):
        return [
            (row["mean_score"] and round(row["mean_score"], 2), round(row["score_ceiling"], 2)) for row in self.agents
        ]

    @property
    def scores(self):
        return {card["scorecard_id"]: card["score"] and round(card["score"], 6) for card in self.scorecards}

    @property
    def scores_by_agent(self):
        scores = {}
        for card in sorted(self.scorecards, key=lambda card: card["score"] or 0):
            scores.setdefault(card["agent"], []).append(card["score"] and round(card["score"], 6))
        return scores

    @property
    def codes(self):
        return sorted(finding["code"] for finding in self.findings)

    def named(self, code):
        return sorted(Path(finding["path"]) for finding in self.findings if finding["code"] == code)
