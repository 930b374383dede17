"""What to try on a level that loses points, and the line that shows the trouble best."""

from collections.abc import Sequence

from arcledger.tables.database import Connection, Row, fetch

_NOTABLE_SHARE = 1 / 3
_PLAYS = """
    WITH played AS (
        SELECT
            recording_hash,
            run,
            line,
            effect,
            coalesce(effect IN ('none', 'revisit'), false) AS is_stale,
            count(*) FILTER (NOT is_stale) OVER (PARTITION BY recording_hash, run ORDER BY line) AS stretch
        FROM steps
        SEMI JOIN (
            FROM level_scores
            WHERE is_best AND points_lost > 0 AND list_contains($1, scorecard_id) AND game_id = $2 AND level = $3
        ) USING (recording_hash, run, level)
        WHERE is_counted
    ),

    stretches AS (
        SELECT *, count(*) FILTER (is_stale) OVER (PARTITION BY recording_hash, run, stretch) AS length FROM played
    )

    SELECT
        recording_hash,
        run,
        path,
        count(*) AS actions,
        min(line) AS first_line,
        max(line) AS last_line,
        max(length) AS longest_stretch,
        first(line ORDER BY length DESC, line) FILTER (is_stale) AS stretch_line,
        count(*) FILTER (effect = 'loss') AS game_overs,
        min(line) FILTER (effect = 'loss') AS game_over_line,
        count(*) FILTER (effect = 'reset') AS resets,
        min(line) FILTER (effect = 'reset') AS reset_line
    FROM stretches
    JOIN (SELECT recording_hash, run, path FROM runs) USING (recording_hash, run)
    GROUP BY ALL
    ORDER BY recording_hash, run
"""


def advise(tables: Connection, scorecard_ids: Sequence[str], level: Row) -> Row:
    """The advice for a row of `costliest_levels`, by the first cause that its figures show clearly."""
    plays = fetch(tables, _PLAYS, list(scorecard_ids), level["game_id"], level["level"])
    idle, repeated, abandoned = (level[f"{kind}_share"] or 0 for kind in ("idle", "repeated", "abandoned"))
    is_slow = level["slow_points"] > level["points"] / 2

    def pointing(advice: str, line: str, evidence: str, most: str, sign: int = 1) -> Row:
        play = max(plays, key=lambda play: sign * play[most], default=None)
        if play is None or play[line] is None:
            return {"advice": advice, "evidence": None}
        place = {name: play[name] for name in ("recording_hash", "run", "path")}
        return place | {"line": play[line], "advice": advice, "evidence": evidence.format(**play)}

    if not is_slow and level["early_stops"] > level["plays"] / 2:
        advice = "Most plays end before they have used the baseline's actions. Allow more time."
        return pointing(advice, "last_line", "play ends, at action {actions} of the level", "actions", -1)
    if idle + repeated >= _NOTABLE_SHARE:
        advice = "Many actions change nothing. Tell the agent when that happens."
        if repeated > idle:
            advice = "It goes in circles. Tell the agent when it has seen a board before."
        return pointing(advice, "stretch_line", "{longest_stretch} in a row with no new board", "longest_stretch")
    if abandoned >= _NOTABLE_SHARE:
        if sum(play["game_overs"] for play in plays) >= sum(play["resets"] for play in plays) / 2:
            advice = "Game overs throw much of its play away. See whether it learns what ends the game."
            return pointing(advice, "game_over_line", "game over 1 of {game_overs}", "game_overs")
        advice = "It often starts again by choice. Read why it gives up."
        return pointing(advice, "reset_line", "reset 1 of {resets}", "resets")
    if is_slow:
        advice = "It takes a long way. The trim command looks for a shorter one."
    elif level["idle_share"] is None:
        advice = f"It does not find the goal, and there are no {'frames' if plays else 'recordings'} to show why."
    else:
        advice = "It finds new boards but not the goal. Read its thoughts."
    return pointing(advice, "first_line", "action 1 of {actions} on the level", "actions")
