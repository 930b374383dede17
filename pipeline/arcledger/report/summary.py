"""Totals in words."""

from arcledger.project.params import Params
from arcledger.runtime.terminal import count_of
from arcledger.tables.database import Connection, Row, fetch
from arcledger.tables.findings import describe_finding

_MOST_LISTED = 8


def summarise_project(tables: Connection, params: Params) -> str:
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
    agents = fetch(tables, "FROM agent_scores ORDER BY mean_score DESC NULLS LAST, agent")
    width = max((len(agent["agent"]) for agent in agents[:_MOST_LISTED]), default=0)
    for agent in agents[:_MOST_LISTED]:
        score = "  none" if agent["mean_score"] is None else f"{agent['mean_score']:6.2f}"
        unscored = agent["unscored_recordings"]
        lines.append(
            f"  {agent['agent']:{width}}  {score}  mean of {count_of(agent['scorecards'], 'scorecard')}"
            + f", without {count_of(unscored, 'unscored recording')}" * bool(unscored)
        )
    lines += _rest(len(agents))

    errors = fetch(tables, "FROM findings WHERE severity = 'error'")
    if errors:
        lines += ["", f"Rejected {count_of(len({(row['source'], row['path']) for row in errors}), 'file')}:"]
        lines += [f"  {describe_finding(row, params)}" for row in errors[:_MOST_LISTED]] + _rest(len(errors))
        lines.append("  Deleting a file does not drop it from the ledger. Its source's `exclude` in params.yaml does.")
    if warnings := fetch(
        tables, "SELECT code, count(*) n FROM findings WHERE severity = 'warning' GROUP BY 1 ORDER BY 1"
    ):
        lines += ["", "Warnings: " + ", ".join(f"{row['code']} ({row['n']})" for row in warnings)]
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


def describe_total(total: Row) -> str:
    score = "no score" if total["score"] is None else f"{total['score']:.3f} over {count_of(total['games'], 'game')}"
    unscored = total["unscored_recordings"]
    gap = f", without {count_of(unscored, 'unscored recording')}" * bool(unscored)
    return f"Scorecard {total['scorecard_id']}: {score} under the {total['rules']} rules{gap}."
