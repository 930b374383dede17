"""Totals in words."""

from arcledger.analysis.changes.note import AS_PLAYED
from arcledger.analysis.names import short_names
from arcledger.analysis.notes import texts_on
from arcledger.analysis.ranking import Ranking
from arcledger.project.params import Params
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.terminal import count_of, passes
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.totals import SCORED_PLAYS, as_range

_MOST_LISTED = 8


def summarise_project(tables: Connection, params: Params, ranking: Ranking | None, *, is_first: bool = True) -> str:
    """What a newcomer needs at the end of `dvc repro`."""
    (counts,) = fetch(
        tables,
        f"""SELECT {SCORED_PLAYS} AS plays, count(DISTINCT game_id) FILTER (score IS NOT NULL) AS games,
            (SELECT count(*) FROM recordings) AS recordings FROM runs""",
    )
    lines = [
        f"Scored {count_of(counts['plays'], 'play')} of {count_of(counts['games'], 'game version')} "
        f"from {count_of(counts['recordings'], 'recording')}, under the {params.score.rules} rules."
    ]
    lines += _standings(ranking) if ranking else []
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


def _standings(ranking: Ranking) -> list[str]:
    """A leader or a verdict is what the reader came for, so an agent that has either is never cut."""
    rows = [
        row
        for place, row in enumerate(ranking.rows)
        if place < _MOST_LISTED or row["is_leader"] or row.get("verdict", "unclear") != "unclear"
    ]
    names, lines = short_names([row["agent"] for row in ranking.rows]), ranking.notes[:-1]
    cells = [
        (
            names[row["agent"]],
            as_range(row["mean_score"], row["score_ceiling"]),
            passes(row["passes"]),
            row.get("verdict", ""),
            ", ".join(
                ["leader"] * bool(row["is_leader"]) + ["other games"] * (row["set"] not in {1, None}) + row["notes"]
            ),
        )
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (f"{cell:{side}{width}}" for cell, side, width in zip(row, "<><<<", widths, strict=True) if width)
        lines.append(f"  {'  '.join(padded)}".rstrip())
    rest = len(ranking.rows) - len(rows)
    return [*lines, f"  and {rest:,} more, which `arcledger rank` lists"] if rest else lines


def describe_total(total: Row) -> str:
    score = f"{as_range(total['score'], total['score_ceiling'], 3)} over {count_of(total['games'], 'game')}"
    notes = f" ({', '.join(texts)})" if (texts := texts_on(total)) else ""
    return f"Scorecard {total['scorecard_id']}: {score} under the {total['rules']} rules{notes}."
