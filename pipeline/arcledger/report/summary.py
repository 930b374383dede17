"""Totals in words."""

from itertools import groupby

from arcledger.analysis.changes.note import AS_PLAYED
from arcledger.analysis.doubts import passes
from arcledger.analysis.ranking import describe_leaders
from arcledger.analysis.verdicts import against_control
from arcledger.project.params import Params
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.terminal import count_of
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.totals import as_range

_MOST_LISTED = 8


def agents_by_game_set(tables: Connection) -> list[list[Row]]:
    """Agents in groups that were scored on the same games, the widest first. Its leaders open a group, by name."""
    order = "is_leader DESC NULLS LAST, CASE WHEN is_leader THEN agent END, mean_score DESC NULLS LAST, agent"
    agents = fetch(
        tables, f"FROM agent_scores ORDER BY max(games) OVER (PARTITION BY game_set) DESC, game_set, {order}"
    )
    return [list(group) for _, group in groupby(agents, lambda agent: agent["game_set"])]


def tiers_of(group: list[Row]) -> list[tuple[str | None, list[Row]]]:
    """The leaders and the rest, each under its heading."""
    leaders, rest, unscored = ([agent for agent in group if agent["is_leader"] is each] for each in (True, False, None))
    if not leaders:
        return [(None, group)]
    top = describe_leaders([agent["agent"] for agent in leaders], len(leaders + rest))
    tiers = [
        (top + (", in no order" if len(leaders) > 1 else ""), leaders),
        ("Behind", rest),
        ("With no score", unscored),
    ]
    return [(heading, agents) for heading, agents in tiers if agents]


def summarise_project(tables: Connection, params: Params, *, is_first: bool = True) -> str:
    """What a newcomer needs at the end of `dvc repro`."""
    (counts,) = fetch(
        tables,
        """SELECT count(score) AS runs, count(DISTINCT game_id) FILTER (score IS NOT NULL) AS games,
            (SELECT count(*) FROM recordings) AS recordings FROM runs""",
    )
    lines = [
        f"Scored {count_of(counts['runs'], 'run')} of {count_of(counts['games'], 'game version')} "
        f"from {count_of(counts['recordings'], 'recording')}, under the {params.score.rules} rules."
    ]
    verdicts, sentences = against_control(tables, params.control)
    lines += [*_standings(agents_by_game_set(tables), verdicts), *sentences]

    query = "FROM agent_scores WHERE round(coalesce(played_score, 0) - coalesce(mean_score, 0), 9) <> 0"
    if revised := len(fetch(tables, query)):
        lines.append(
            f"The baselines or rules have changed the scores of {count_of(revised, 'agent')} since they were played. "
            f"`{AS_PLAYED}` shows how."
        )
    errors = fetch(tables, "FROM findings WHERE severity = 'error' ORDER BY source, path, line, code")
    if errors:
        lines += ["", f"Rejected {count_of(len({(row['source'], row['path']) for row in errors}), 'file')}:"]
        lines += [f"  {describe_finding(row, params)}" for row in errors[:_MOST_LISTED]] + _rest(len(errors))
        lines.append("  Deleting a file does not drop it from the ledger. Its source's `exclude` in params.yaml does.")
    if warnings := fetch(
        tables, "SELECT code, count(*) n FROM findings WHERE severity = 'warning' GROUP BY 1 ORDER BY 1"
    ):
        lines += ["", "Warnings: " + ", ".join(f"{row['code']} ({row['n']})" for row in warnings)]
    if not is_first:
        return "\n".join(lines)
    return "\n".join(
        [
            *lines,
            "",
            "Next (put `uv run` first if you use uv):",
            '  arcledger sql "FROM game_scores"    query the tables; `FROM findings` lists every problem',
            "  data/report/index.html              open it in a browser",
            "  params.yaml                         name more recordings, then run `dvc repro` again",
        ]
    )


def _rest(total: int) -> list[str]:
    return [f"  and {total - _MOST_LISTED} more"] if total > _MOST_LISTED else []


def _standings(groups: list[list[Row]], verdicts: dict[str, Row]) -> list[str]:
    tiers = [(group, *tier) for group in groups for tier in tiers_of(group)]
    listed = [(agent, *tier) for tier in tiers for agent in tier[2]]
    # A verdict is what the reader came for, so an agent that has one is never cut.
    decided = {name for name, row in verdicts.items() if row["verdict"] != "unclear"}
    shown = [each for place, each in enumerate(listed) if place < _MOST_LISTED or each[0]["agent"] in decided]
    width = max((len(agent["agent"]) for agent, *_ in shown), default=0)
    lines = ["Agents are ranked only among those that played the same games."] if len(groups) > 1 else []
    for (agent, group, heading, tier), before in zip(shown, [(None,) * 4, *shown], strict=False):
        if group is not before[1] and len(groups) > 1:
            lines.append(f"On {count_of(agent['games'], 'game')}:")
        if tier is not before[3] and heading:
            lines.append(f"{heading}:")
        score = as_range(agent["mean_score"], agent["score_ceiling"]).rjust(6)
        unlike = " and a part of another" if agent["has_same_games"] is False else ""
        mean = f"over {passes(agent['passes'])}{unlike}"
        verdict = f"{verdicts[agent['agent']]['verdict']:9}  " if verdicts else ""
        lines.append(f"  {agent['agent']:{width}}  {score}  {verdict}{mean}{_caveats(agent)}")
    rest = len(listed) - len(shown)
    return [*lines, f"  and {rest:,} more, which `arcledger rank` lists"] if rest else lines


def describe_total(total: Row) -> str:
    score = f"{as_range(total['score'], total['score_ceiling'], 3)} over {count_of(total['games'], 'game')}"
    return f"Scorecard {total['scorecard_id']}: {score} under the {total['rules']} rules{_caveats(total)}."


def _caveats(total: Row) -> str:
    """What keeps a total from being the plain, whole score."""
    budget, unscored, unrecorded = total["budget"], total["unscored_recordings"], total["unrecorded_runs"]
    caveats = (
        budget and f"with a budget of {budget:g} times the baseline",
        unscored and f"with {count_of(unscored, 'unscored recording')}",
        unrecorded and f"with {count_of(unrecorded, 'run')} known only from a card",
        total["empty_games"] and f"with {count_of(total['empty_games'], 'empty play')}",
        total["interrupted_plays"] and f"with {count_of(total['interrupted_plays'], 'interrupted play')}",
        total.get("replaced_plays") and f"with {count_of(total['replaced_plays'], 'replaced play')}",
        total["is_finished"] is False and "unfinished",
        total["is_dirty"] and "from uncommitted code",
    )
    return "".join(f", {caveat}" for caveat in caveats if caveat)
