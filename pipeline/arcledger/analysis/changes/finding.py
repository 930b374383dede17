"""Working out what moved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from arcledger.analysis.changes.as_played import as_played
from arcledger.project.params import Score
from arcledger.runtime.database import Row, fetch
from arcledger.tables.snapshots import Snapshot, Terms, rescored
from arcledger.tables.workbench import Workbench

PARTS = ("by_baselines", "by_rules", "by_versions", "by_plays")
COLUMNS = ("change", "subject", "agent", "game_id", "old", "new", "cause", "old_score", "new_score", *PARTS)
COMPARED = (
    *("games", "baselines", "recordings", "runs"),
    *("scorecard_plays", "game_scores", "scorecard_scores", "agent_scores"),
)
_CAUSES = dict(zip(PARTS, ("baseline", "rules", "version", "plays"), strict=True))
_OF_PLAYS = {"added": "plays added", "removed": "plays removed", "recordings": "recordings", "mapping": "mapping"}


@dataclass
class Changes:
    agents: list[Row]  # Of agents.sql, with a `cause` for each that moved.
    games: list[Row]  # Of games.sql.
    details: list[Row]  # Of rows.sql.
    outdated: list[Row]  # Of outdated.sql, where this change concerns them.
    played: set[str]  # The game ids that anybody played.

    @property
    def moved(self) -> list[Row]:
        return [agent for agent in self.agents if agent["cause"]]

    @property
    def is_empty(self) -> bool:
        return not (self.moved or self.details or self.outdated)

    def rows(self) -> list[Row]:
        """All of it as one table."""
        agents = [_score_row("agent score", agent, agent["cause"]) for agent in self.moved]
        games = [_score_row("agent game score", game, ", ".join(causes_of([game]))) for game in self.games]
        again = [
            {"change": "play again", "subject": row["agent"], "old": row["game_id"], "new": row["current_id"]}
            | row
            | {"cause": "new version"}
            for row in self.outdated
        ]
        return [{name: row.get(name) for name in COLUMNS} for row in (*agents, *self.details, *games, *again)]


def causes_of(games: Sequence[Row]) -> list[str]:
    return [cause for part, cause in _CAUSES.items() if any(game[part] for game in games)]


def changes_between(old: Snapshot, new: Snapshot, scratch: Path) -> Changes:
    before, after = Terms.of(old), Terms.of(new)
    rebased = rescored(old, Terms(after.games, before.score), scratch)
    reruled = rebased if after.score == before.score else rescored(old, after, scratch)
    stages = old, rebased, reruled, new
    # A step that changed nothing gives the same snapshot again.
    games = {key: _games_of_agents(each, scratch) for key, each in {id(each): each for each in stages}.items()}
    return _changes(old, new, [games[id(each)] for each in stages], scratch)


def changes_since_played(today: Snapshot, scratch: Path) -> Changes:
    then, as_they_were, rebased = as_played(today, scratch)
    now = _games_of_agents(today, scratch)
    return _changes(then, today, [as_they_were, rebased, now, now], scratch)


def _games_of_agents(snapshot: Snapshot, scratch: Path) -> pl.DataFrame:
    with Workbench(snapshot, Score(), scratch) as bench:
        return bench.frame("side_games")


def _changes(old: Snapshot, new: Snapshot, stages: list[pl.DataFrame], scratch: Path) -> Changes:
    """`stages` are the agents' games before, with the new baselines, with the new rules too, and after."""
    given = {f"old_{name}": old[name] for name in COMPARED} | {f"new_{name}": new[name] for name in COMPARED}
    numbered = (rows.with_columns(stage=number) for number, rows in zip((0, 1, 2, 4), stages, strict=True))
    with Workbench(given | {"given_stages": pl.concat(numbered)}, Score(), scratch) as bench:
        bench.define("renamed", _query("renamed"))
        bench.define("side_games", _query("stages"))
        bench.build("side_totals")
        agents, games, details, outdated = (
            fetch(bench.connection, _query(name)) for name in ("agents", "games", "rows", "outdated")
        )
    _name_causes(agents, details)
    replaced = {row["old"] for row in details if row["change"] == "new version"}
    return Changes(
        agents,
        games,
        details,
        [row for row in outdated if not row["was_superseded"] or row["game_id"] in replaced],
        {*old["runs"]["game_id"].drop_nulls(), *new["runs"]["game_id"].drop_nulls()},
    )


def _query(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text("utf-8")


def _name_causes(agents: list[Row], details: list[Row]) -> None:
    """The scores of its games say more closely what changed in the rules, and in the plays."""
    shown = defaultdict(set)
    for row in (row for row in details if row["change"] == "game score"):
        shown[row["agent"]].update(row["cause"].split(", "))
    for agent in agents:
        own = shown[agent["agent"]]
        closer = {
            "rules": [cause for cause in ("rules", "budget") if cause in own],
            "plays": [words for cause, words in _OF_PLAYS.items() if cause in own],
        }
        agent["cause"] = ", ".join(word for cause in agent["causes"] for word in closer.get(cause) or [cause]) or None


def _score_row(change: str, row: Row, cause: str) -> Row:
    old, new = (None if row[when] is None else f"{row[when]:.3f}" for when in ("before", "after"))
    named = {"change": change, "subject": row["agent"], "old": old, "new": new, "cause": cause}
    return row | named | {"old_score": row["before"], "new_score": row["after"]}
