"""The `tables` stage."""

import json
from contextlib import suppress
from pathlib import Path

import duckdb

from arcledger.analysis.changes import describe_changes, find_changes
from arcledger.project.folders import Project
from arcledger.runtime.atomic import replacing
from arcledger.runtime.terminal import say
from arcledger.tables.database import Connection, fetch
from arcledger.tables.ledger import Ledger
from arcledger.tables.publish import write_database, write_tables
from arcledger.validate.validated import Validated
from arcledger_schemas.tables import TABLES


def run(project: Project) -> None:
    params, scratch = project.params, project.scratch
    validated = Validated.open(project.data("validated"))
    ledger = Ledger(validated, params, scratch)
    fresh, folder = scratch / "tables", project.data("tables")
    write_tables(ledger, fresh, scratch)
    write_database(ledger.connection, fresh, project.data("arc.duckdb"), scratch)
    with replacing(project.root / "metrics.json", scratch) as draft:
        draft.write_text(json.dumps(_metrics(ledger.connection), indent=2, sort_keys=True) + "\n")
    # There may be no earlier build, or only part of one.
    with suppress(duckdb.IOException, duckdb.BinderException, duckdb.InvalidInputException):
        if changes := find_changes(folder, fresh, scratch):
            say(f"Since the last build: {describe_changes(changes)} See `arcledger changes`.")
    _replace_files(fresh, folder)
    say(f"Built {len(TABLES)} tables in data/tables and data/arc.duckdb.")


def _replace_files(fresh: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    kept = {file.replace(folder / file.name) for file in sorted(fresh.iterdir())}
    for stale in set(folder.iterdir()) - kept:
        stale.unlink()


def _metrics(connection: Connection) -> dict[str, object]:
    def keyed(query: str) -> dict[str, object]:
        return dict(connection.execute(query).fetchall())

    (totals,) = fetch(
        connection,
        """SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(score) FROM runs) AS scored_runs,
            (SELECT count(*) FROM recordings) AS recordings,
            (SELECT count(*) FROM recordings WHERE status = 'rejected') AS rejected_recordings""",
    )
    return {
        **totals,
        "findings": keyed("SELECT code, count(*) FROM findings GROUP BY code"),
        "agents": keyed("SELECT agent, round(mean_score, 6) FROM agent_scores"),
        "scorecards": keyed("SELECT scorecard_id, round(score, 6) FROM scorecard_scores"),
        "baseline_actions": keyed("SELECT game, list_sum(baseline_actions) FROM games WHERE is_current"),
    }
