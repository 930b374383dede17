"""Saying where a side's points went, and what to try."""

import math
from dataclasses import dataclass

from arcledger.analysis.advice import advise
from arcledger.analysis.results import results_of
from arcledger.analysis.sides import Side
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.tables import curves, losses
from arcledger.tables.totals import as_range, fetch_for_sides

TABLES = (*losses.TABLES, *curves.TABLES, "steps")
COLUMNS = (
    *("scope", "game_id", "level", "points", "points_behind", "plays", "completions", "early_stops"),
    *("median_actions", "baseline_actions", "idle_share", "repeated_share", "abandoned_share"),
    *("all_actions", "seen_actions"),
    *("human_plays", "human_completions", "human_median_actions"),
    *("recording_hash", "run", "path", "line", "evidence", "advice", "budget"),
    *("runs_reached", "runs_completed", "thought", "last_thought"),
)
_MOST_OF_THE_SCORE = 0.9
_OUT_OF_TIME = """
    SELECT
        count(*) AS plays, count_if(ending = 'out_of_time') AS stopped,
        median(seconds) FILTER (ending = 'out_of_time') AS seconds,
        median(actions) FILTER (ending = 'out_of_time') AS actions
    FROM runs
    SEMI JOIN side_passes USING (recording_hash, run)
"""
_THOUGHTS = """
    SELECT
        (SELECT thought FROM steps WHERE recording_hash = $1 AND line = $3) AS thought,
        coalesce(
            (SELECT min(final_thought) FROM runs WHERE recording_hash = $1 AND steps_run = $2 AND stalled_level = $4),
            (SELECT arg_max(thought, line) FROM steps WHERE recording_hash = $1 AND run = $2 AND level = $4)
        ) AS last_thought
"""


@dataclass(frozen=True)
class Explanation:
    headline: str
    shares: losses.Shares
    plays: dict[str, Row]  # By the kind of loss.
    summary: list[str]
    levels: list[Row]
    limits: list[str]  # What the figures leave out, or take on trust.
    budget: float | None

    def rows(self) -> list[Row]:
        """The score and the kinds of loss, whose points add up to 100, and then the levels."""
        kinds = ("score", "unreached", "stalled", "slow", *(["unknown"] if self.shares.unknown else []))
        parts = [{"scope": kind, **self.plays.get(kind, {}), "points": getattr(self.shares, kind)} for kind in kinds]
        rows = [*parts, *({"scope": "level", **level} for level in self.levels)]
        return [{column: row.get(column) for column in COLUMNS} | {"budget": self.budget} for row in rows]


def explain(tables: Connection, side: Side, most_levels: int) -> Explanation:
    shares = losses.shares_of_side(tables, side.ids)
    if shares is None:
        raise UsageError(f"{side.name} has no score to explain. `arcledger check` says why, or the table `findings`.")
    plays = losses.plays_by_loss(tables, side.ids)
    levels = [
        level | advise(tables, side.ids, level) for level in losses.costliest_levels(tables, side.ids, most_levels)
    ]
    for level in (level for level in levels if level["line"]):
        level |= fetch(tables, _THOUGHTS, level["recording_hash"], level["run"], level["line"], level["level"])[0]
    budget = side.scorecards[0]["budget"]
    summary = (
        _summary(shares, plays)
        + _out_of_time(tables, side)
        + _flattening(curves.curves_of(tables, side.ids), curves.units_of(tables, side.ids))
    )
    limits = _limits(side, levels)
    return Explanation(_headline(side, shares, budget), shares, plays, summary, levels, limits, budget)


def _headline(side: Side, shares: losses.Shares, budget: float | None) -> str:
    mean = f", over {shares.passes:,} passes" if shares.passes > 1 else ""
    stopped = f" Each level was stopped at {budget:g} times its baseline." if budget else ""
    score = as_range(shares.score, shares.score_ceiling)
    return f"{side.name} scores {score} on {count_of(shares.games, 'game')}{mean}.{stopped}"


def _summary(shares: losses.Shares, plays: dict[str, Row]) -> list[str]:
    if not plays:
        return []
    if shares.slow > shares.stalled + shares.unreached:
        first = "Slowness costs the most. The trim command proves which actions were not needed."
        return [first, *_waste("On the slow levels", plays["slow"])]
    stalls = plays["stalled"]
    reach = shares.score + shares.stalled
    first = f"Getting further matters most. One more level in each play, at its baseline, would score {reach:.2f}."
    on_first = f", {stalls['first_levels']:,} of them on level 1" if stalls["first_levels"] else ""
    early = (
        f" {stalls['early_stops']:,} had used fewer actions there than people need." if stalls["early_stops"] else ""
    )
    stalled = f"{count_of(stalls['plays'], 'play')} stalled{on_first}.{early}"
    return [first, stalled, *_waste("On the stalled levels", stalls)]


def _out_of_time(tables: Connection, side: Side) -> list[str]:
    (found,) = fetch_for_sides(tables, _OUT_OF_TIME, {"": side.ids})
    if not found["stopped"]:
        return []
    minutes = f"{count_of(round(found['seconds'] / 60), 'minute')} and " if found["seconds"] else ""
    return [
        f"{found['stopped']:,} of {count_of(found['plays'], 'play')} ended at the time limit, after a median of "
        f"{minutes}{count_of(round(found['actions']), 'action')}."
    ]


def _flattening(found: dict[str, curves.Curve], units: dict[str, str]) -> list[str]:
    limits = [_amount(found[name].reaches(_MOST_OF_THE_SCORE), unit) for name, unit in units.items() if name in found]
    return [f"It gets {_MOST_OF_THE_SCORE:.0%} of its score within {', or '.join(limits)} a play."] if limits else []


def _amount(spent: float, unit: str) -> str:
    return f"${spent:,.2f}" if unit == "dollars" else count_of(math.ceil(spent), unit.removesuffix("s"))


def _waste(where: str, plays: Row) -> list[str]:
    if plays["idle_share"] is None:
        return []
    idle, repeated = plays["idle_share"], plays["repeated_share"]
    seen, total = plays["seen_actions"], plays["all_actions"]
    basis = f" That is of the {seen:,} of their {total:,} actions that have frames." if seen < total else ""
    return [f"{where}, {idle:.0%} of actions changed nothing and {repeated:.0%} led back to an earlier board.{basis}"]


def _limits(side: Side, levels: list[Row]) -> list[str]:
    limits = [f"Notes: {', '.join(notes)}."] if (notes := results_of([side])[0].notes) else []
    if any(level["path"] and level["seen_actions"] < level["followed_actions"] for level in levels):
        limits.append("Idle and repeated actions need frames. The replay command can restore those.")
    return limits
