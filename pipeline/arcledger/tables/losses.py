"""Where the points of a side went. `explain` and the report both show this. Points are those of its total."""

from collections.abc import Sequence
from typing import NamedTuple

from arcledger.runtime.database import Connection, Row
from arcledger.tables import totals
from arcledger.tables.totals import Sides, fetch_for_sides

TABLES = (*totals.TABLES, "level_scores", "level_waste", "level_frontier", "human_efficiency", "level_solvability")

# Each level of each run that gives a pass's score.
_LEVELS = """
    SELECT side, levels.*, points_lost * weight AS points
    FROM (SELECT side, weight, recording_hash, run FROM side_passes)
    JOIN level_scores AS levels USING (recording_hash, run)
    WHERE points_lost IS NOT NULL
"""
_WITH_WASTE = """
    LEFT JOIN (
        SELECT
            recording_hash, run, level, actions AS recorded_actions, no_effect_actions, revisit_actions,
            abandoned_actions, first_line
        FROM level_waste
    ) USING (recording_hash, run, level)
"""
# A share is of the actions for which that kind of waste is known: those seen in frames, or followed step by step.
_PLAY_FIGURES = """
    count(*) AS plays,
    count(*) FILTER (is_completed) AS completions,
    count(*) FILTER (NOT is_completed AND actions < baseline_actions) AS early_stops,
    coalesce(sum(greatest(actions, recorded_actions)), 0) AS all_actions,
    coalesce(sum(recorded_actions) FILTER (no_effect_actions IS NOT NULL), 0) AS seen_actions,
    coalesce(sum(recorded_actions) FILTER (abandoned_actions IS NOT NULL), 0) AS followed_actions,
    sum(no_effect_actions) / sum(recorded_actions) FILTER (no_effect_actions IS NOT NULL) AS idle_share,
    sum(revisit_actions) / sum(recorded_actions) FILTER (revisit_actions IS NOT NULL) AS repeated_share,
    sum(abandoned_actions) / sum(recorded_actions) FILTER (abandoned_actions IS NOT NULL) AS abandoned_share
"""
_SPLIT = f"""
    WITH lost AS (
        SELECT
            side,
            sum(points ORDER BY points) FILTER (loss = 'unreached') AS unreached,
            sum(points ORDER BY points) FILTER (loss = 'stalled') AS stalled,
            sum(points ORDER BY points) FILTER (loss = 'slow') AS slow
        FROM ({_LEVELS})
        GROUP BY side
    )
    SELECT
        side, score, score_ceiling, coalesce(unreached, 0) AS unreached, coalesce(stalled, 0) AS stalled,
        coalesce(slow, 0) AS slow, passes, games
    FROM side_totals
    LEFT JOIN lost USING (side)
    WHERE score IS NOT NULL
"""
_COSTLIEST_LEVELS = f"""
    WITH played AS MATERIALIZED ({_LEVELS}),

    behind AS (
        SELECT side, recording_hash, run, sum(points ORDER BY level) AS rest
        FROM played
        WHERE loss = 'unreached'
        GROUP BY ALL
    ),

    plays AS (FROM played LEFT JOIN behind USING (side, recording_hash, run) WHERE loss IS DISTINCT FROM 'unreached'),

    lost AS (
        SELECT
            side,
            game_id,
            level,
            sum(points ORDER BY points) AS points,
            coalesce(sum(rest ORDER BY rest) FILTER (loss = 'stalled'), 0) AS points_behind,
            coalesce(sum(points ORDER BY points) FILTER (loss = 'slow'), 0) AS slow_points
        FROM plays
        GROUP BY side, game_id, level
        HAVING max(plays.points) > 0
    ),

    ranked AS (
        -- Of levels that cost the same, one that some run got through is the likelier to give way.
        SELECT
            *,
            round(points + points_behind, 6) AS cost,
            count(*) OVER (PARTITION BY side, cost) AS ties,
            row_number() OVER (
                PARTITION BY side
                ORDER BY cost DESC, runs_completed / runs_reached DESC NULLS LAST, round(points, 6) DESC, game_id, level
            ) AS place
        FROM lost
        LEFT JOIN (
            SELECT game_id, level, nullif(runs_reached, 0) AS runs_reached, runs_completed FROM level_frontier
        ) USING (game_id, level)
        QUALIFY place <= $3
    ),

    figures AS (
        SELECT
            side,
            game_id,
            level,
            {_PLAY_FIGURES},
            any_value(baseline_actions) AS baseline_actions,
            median(actions) AS median_actions,
            first(
                {{recording_hash: recording_hash, run: run, line: first_line}}
                ORDER BY no_effect_actions + revisit_actions DESC, points DESC, actions DESC, recording_hash, run
            ) FILTER (points > 0 AND first_line IS NOT NULL) AS worst
        FROM (FROM plays SEMI JOIN ranked USING (side, game_id, level))
        {_WITH_WASTE}
        GROUP BY side, game_id, level
    ),

    people AS (
        SELECT game_id, level, reached, completed, median(actions) AS median_actions
        FROM level_solvability
        LEFT JOIN human_efficiency USING (game_id, level)
        WHERE reached > 0
        GROUP BY ALL
    )

    SELECT
        ranked.*,
        figures.* EXCLUDE (side, game_id, level, worst),
        people.reached AS human_plays,
        people.completed AS human_completions,
        people.median_actions AS human_median_actions,
        runs.recording_hash,
        runs.steps_run AS run,
        runs.path,
        worst.line
    FROM ranked
    JOIN figures USING (side, game_id, level)
    LEFT JOIN people USING (game_id, level)
    LEFT JOIN runs ON runs.recording_hash = worst.recording_hash AND runs.run = worst.run
"""


class Shares(NamedTuple):
    score: float
    score_ceiling: float
    unreached: float
    stalled: float
    slow: float
    passes: int
    games: int

    @property
    def unknown(self) -> float:
        """The points of plays that have no score. With the three kinds of loss, they make up the rest of 100."""
        return max(0.0, round(100 - self.score - self.unreached - self.stalled - self.slow, 9))


def shares_by_side(tables: Connection, sides: Sides) -> dict[str, Shares]:
    """A side with no score is absent."""
    return {row.pop("side"): Shares(**row) for row in fetch_for_sides(tables, _SPLIT, sides)}


def shares_of_side(tables: Connection, scorecard_ids: Sequence[str]) -> Shares | None:
    """None if none of the scorecards has a score."""
    return shares_by_side(tables, {"": scorecard_ids}).get("")


def plays_by_loss(tables: Connection, scorecard_ids: Sequence[str]) -> dict[str, Row]:
    """How the `stalled` levels were played, and how the `slow` ones were. A kind that does not occur is absent."""
    query = f"""
        SELECT loss, sum(points ORDER BY points) AS points, {_PLAY_FIGURES}, count(*) FILTER (level = 1) AS first_levels
        FROM ({_LEVELS}) {_WITH_WASTE}
        WHERE loss IN ('stalled', 'slow')
        GROUP BY loss
    """
    return {row.pop("loss"): row for row in fetch_for_sides(tables, query, {"": scorecard_ids})}


def costliest_levels_by_side(tables: Connection, sides: Sides, limit: int = 10) -> dict[str, list[Row]]:
    """The reached levels that lost the most points, on them and behind them, each with its most wasteful play."""
    levels: dict[str, list[Row]] = {side: [] for side in sides}
    for row in sorted(fetch_for_sides(tables, _COSTLIEST_LEVELS, sides, limit), key=lambda row: row["place"]):
        levels[row.pop("side")].append(row)
    return levels


def describe_tie(levels: list[Row]) -> str | None:
    """For the first of the costliest levels that is no costlier than another."""
    if not (tied := next((level for level in levels if level["ties"] > 1), None)):
        return None
    own = [level for level in levels if level["cost"] == tied["cost"]]
    order = (
        "Those that most plays of any agent have completed come first."
        if any(level["runs_completed"] for level in own)
        else "No play has completed any of them, so their order says little."
    )
    return f"{tied['ties']:,} levels tie, at {tied['cost']:.2f} points each. {order}"


def costliest_levels(tables: Connection, scorecard_ids: Sequence[str], limit: int = 10) -> list[Row]:
    return costliest_levels_by_side(tables, {"": scorecard_ids}, limit)[""]
