"""The `tables` stage."""

import json
from contextlib import suppress
from pathlib import Path

from arcledger.analysis.changes.finding import COMPARED, changes_between
from arcledger.analysis.changes.note import summary
from arcledger.project.folders import Project
from arcledger.project.recipe import Recipe
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.writing import publish, remove_all_but, replacing
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.ledger import Ledger
from arcledger.tables.metrics import metrics_of
from arcledger.tables.publish import write_database, write_project_tables
from arcledger.tables.snapshots import UnreadableTablesError, read_snapshot
from arcledger.validate.validated import Validated


def run(project: Project) -> None:
    scratch, folder, database = project.scratch, project.data("tables"), project.data("arc.duckdb")
    recipe = Recipe.open(project.data("validated")).for_tables(project)
    with Ledger(Validated.open(project.data("validated")), project.params, scratch) as ledger:
        found = write_project_tables(ledger, project, fresh := scratch / "tables", folder)
        metrics = metrics_of(ledger.connection)
    if found and project.params.validate.strict:
        say("\n".join(describe_finding(finding, project.params) for finding in found))
        raise LedgerError(f"your checks gave {count_of(len(found), 'finding')}, and `validate.strict` is on.")
    _tell_what_moved(folder, fresh, scratch)
    count = len(list(fresh.iterdir()))
    # The database is built beside the old file and renamed, so that a reader who has that open is no obstacle.
    with replacing(database, scratch) as draft:
        write_database(fresh, draft, recipe, scratch)
        _replace_files(fresh, folder)
        database.with_name(f"{database.name}.wal").unlink(missing_ok=True)
    with replacing(project.root / "metrics.json", scratch) as draft:
        draft.write_text(json.dumps(metrics, indent=2, sort_keys=True) + "\n")
    say(f"Built {count} tables in data/tables and data/arc.duckdb.")


def _tell_what_moved(before: Path, after: Path, scratch: Path) -> None:
    with suppress(UnreadableTablesError):  # There may be no earlier build, or only a damaged one.
        changes = changes_between(read_snapshot(before, COMPARED), read_snapshot(after, COMPARED), scratch)
        if not changes.is_empty:
            say(f"Since the last build: {summary(changes)} See `arcledger changes`.")


def _replace_files(fresh: Path, folder: Path) -> None:
    files = {folder / file.relative_to(fresh): file for file in fresh.rglob("*") if file.is_file()}
    remove_all_but(folder, files.keys())
    for target, file in files.items():
        publish(file, target)
