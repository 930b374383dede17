"""Totals in words."""

from itertools import groupby

from arcledger.project.params import Params
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.terminal import count_of
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.totals import as_range

_MOST_LISTED = 8


def agents_by_game_set(tables: Connection) -> list[list[Row]]:
    """Agents in groups that were scored on the same games, the widest first. Only a group's own order is a ranking."""
    agents = fetch(tables, "FROM agent_scores ORDER BY games DESC, game_set, mean_score DESC NULLS LAST, agent")
    return [list(group) for _, group in groupby(agents, lambda agent: agent["game_set"])]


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
    lines += _standings(agents_by_game_set(tables))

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


def _standings(groups: list[list[Row]]) -> list[str]:
    listed = [(agent, group) for group in groups for agent in group][:_MOST_LISTED]
    width = max((len(agent["agent"]) for agent, _ in listed), default=0)
    lines = ["Agents are ranked only among those that played the same games."] if len(groups) > 1 else []
    for agent, group in listed:
        if agent is group[0] and len(groups) > 1:
            lines.append(f"On {count_of(agent['games'], 'game')}:")
        score = as_range(agent["mean_score"], agent["score_ceiling"]).rjust(6)
        unlike = " that differ in their games" if agent["has_same_games"] is False else ""
        mean = f"over {count_of(agent['scorecards'], 'scorecard')}{unlike}"
        lines.append(f"  {agent['agent']:{width}}  {score}  {mean}{_caveats(agent)}")
    return lines + _rest(sum(map(len, groups)))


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
    )
    return "".join(f", {caveat}" for caveat in caveats if caveat)
