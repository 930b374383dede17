"""What to try on a level that loses points, and the line that shows the trouble best."""

from collections import Counter
from collections.abc import Sequence

from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.terminal import count_of
from arcledger.tables.totals import fetch_for_sides

_NOTABLE_SHARE = 1 / 3
_PLAYS = """
    WITH played AS (
        SELECT
            recording_hash,
            run,
            line,
            action,
            effect,
            state,
            coalesce(effect IN ('none', 'revisit'), false) AS is_stale,
            count(*) FILTER (NOT is_stale) OVER (PARTITION BY recording_hash, run ORDER BY line) AS stretch
        FROM steps
        SEMI JOIN (
            FROM level_scores
            SEMI JOIN side_passes USING (recording_hash, run)
            WHERE points_lost > 0 AND game_id = $3 AND level = $4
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
        is_out_of_time,
        count(*) AS actions,
        min(line) AS first_line,
        max(line) AS last_line,
        histogram(action) FILTER (effect = 'none') AS idle_actions,
        max(length) AS longest_stretch,
        first(line ORDER BY length DESC, line) FILTER (is_stale) AS stretch_line,
        bool_or(effect = 'progress') AS is_finished,
        CASE WHEN count(state) > 0 THEN count(*) FILTER (effect = 'loss') END AS game_overs,
        min(line) FILTER (effect = 'loss') AS game_over_line,
        count(*) FILTER (effect = 'reset') AS resets,
        min(line) FILTER (effect = 'reset') AS reset_line
    FROM stretches
    JOIN (SELECT recording_hash, run, path, ending = 'out_of_time' AND stalled_level = $4 AS is_out_of_time FROM runs)
        USING (recording_hash, run)
    GROUP BY ALL
    ORDER BY recording_hash, run
"""


def advise(tables: Connection, scorecard_ids: Sequence[str], level: Row) -> Row:
    """The advice for a row of `costliest_levels`, by the first cause that its figures show clearly."""
    plays = fetch_for_sides(tables, _PLAYS, {"": scorecard_ids}, level["game_id"], level["level"])
    is_seen = is_most(level["seen_actions"], level["all_actions"])
    idle, repeated = (level["idle_share"], level["repeated_share"]) if is_seen else (0, 0)
    abandoned = level["abandoned_share"] if is_most(level["followed_actions"], level["all_actions"]) else 0
    # Under a budget, a play that finished the level too late counts as stalled.
    finished = sum(bool(play["is_finished"]) for play in plays)
    is_slow = level["slow_points"] > level["points"] / 2 or finished - level["completions"] > level["plays"] / 2

    def pointing(advice: str, line: str, evidence: str, most: str, sign: int = 1) -> Row:
        play = max(plays, key=lambda play: sign * (play[most] or 0), default=None)
        if play is None or play[line] is None:
            return {"advice": advice, "evidence": None}
        place = {name: play[name] for name in ("recording_hash", "run", "path")}
        return place | {"line": play[line], "advice": advice, "evidence": evidence.format(**play)}

    if idle + repeated >= _NOTABLE_SHARE:
        advice = f"{idle:.0%} of its actions change nothing{_mostly(plays)}. Tell the agent when one had no effect."
        if repeated > idle:
            advice = f"It goes in circles: {repeated:.0%} of its actions lead to an earlier board. Tell the agent so."
        return pointing(advice, "stretch_line", "{longest_stretch} in a row with no new board", "longest_stretch")
    if is_most(stopped := sum(bool(play["is_out_of_time"]) for play in plays), level["plays"]):
        advice = (
            f"Time ran out here in {stopped:,} of {count_of(level['plays'], 'play')}. Allow more, or think less a move."
        )
        if abandoned >= _NOTABLE_SHARE:
            advice += f" Resets also threw away {abandoned:.0%} of its actions."
        return pointing(advice, "last_line", "time runs out, at action {actions} of the level", "actions", -1)
    if abandoned >= _NOTABLE_SHARE:
        told = [play for play in plays if play["game_overs"] is not None]
        game_overs, resets = (sum(play[kind] for play in told) for kind in ("game_overs", "resets"))
        if not is_most(resets, sum(play["resets"] for play in plays)):
            advice = f"Resets throw away {abandoned:.0%} of its actions. "
            advice += f"To see if game overs forced them, {how_to_set('replay')}."
            return pointing(advice, "reset_line", "reset 1 of {resets}", "resets")
        if game_overs >= resets / 2:
            advice = f"Game overs throw away {abandoned:.0%} of its actions. Have the agent note what caused each."
            return pointing(advice, "game_over_line", "game over 1 of {game_overs}", "game_overs")
        advice = "It often starts again by choice, and the actions before a reset still count. Read why it gives up."
        return pointing(advice, "reset_line", "reset 1 of {resets}", "resets")
    if not is_slow and level["early_stops"] > level["plays"] / 2:
        stops = f"{level['early_stops']:,} of {count_of(level['plays'], 'play')}"
        advice = f"{stops} ended on fewer actions than people need. Allow more time or more actions."
        return pointing(advice, "last_line", "the play ends, at action {actions} of the level", "actions", -1)
    if is_slow:
        advice = "It gets there by a long way. The trim command looks for a shorter one."
    elif not plays:
        advice = "Only cards tell of these plays. Add their recordings to see why they stall."
    elif not is_seen:
        frames = "too few frames" if level["seen_actions"] else "no frames"
        advice = f"It does not find the goal, and there are {frames} to show why."
    else:
        advice = "It finds new boards but not the goal. Read what it thinks the goal is."
    return pointing(advice, "first_line", "action 1 of {actions} on the level", "actions")


def is_most(part: int, whole: int) -> bool:
    """No advice rests on less."""
    return 2 * part > whole


def _mostly(plays: list[Row]) -> str:
    """Names the action behind most of the idle ones, if there is one."""
    counts = sum((Counter(play["idle_actions"]) for play in plays), Counter[str]())
    return "".join(f", mostly {action}" for action, count in counts.items() if count > counts.total() / 2)
